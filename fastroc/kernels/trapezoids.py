"""The trapezoid rule, with the checks on its widths in the same pass."""

import numpy as np

from fastroc.kernels.runtime import Array, helper, kernel
from fastroc.kernels.runtime.lanes import (
    Lanes,
    cast,
    load,
    load_clipped,
    mask_bits,
    repeat,
    unsigned,
    where,
)

_WIDTH = 16
_LANE_NUMBERS = np.arange(_WIDTH)


@helper
def _floats(array: Array, start: int) -> Lanes:
    return cast(load_clipped(array, start, _WIDTH), np.float64)


@kernel
def sum_trapezoids(starts: Array, stops: Array, heights: Array) -> tuple[float, bool, bool]:
    """The signed area, whether any width is negative, and whether all are negative or zero."""
    sums = repeat(0.0, _WIDTH)
    any_falls, none_rises = unsigned(0), unsigned((1 << _WIDTH) - 1)
    for first in range(0, len(starts), _WIDTH):
        widths = _floats(stops, first) - _floats(starts, first)
        areas = widths * (0.5 * (_floats(heights, first) + _floats(heights, first + 1)))
        sums = sums + where(load(_LANE_NUMBERS, 0, _WIDTH) < len(starts) - first, areas, 0.0)
        any_falls |= mask_bits(widths < 0.0)
        none_rises &= mask_bits(widths <= 0.0)
    area = 0.0
    for lane in range(_WIDTH):
        area += sums[lane]
    return area, any_falls != 0, none_rises == (1 << _WIDTH) - 1
