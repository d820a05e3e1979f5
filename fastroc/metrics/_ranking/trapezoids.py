"""The area under any curve that is given as points."""

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_amounts, as_vector
from fastroc.inputs.errors import check_same_length, first_row
from fastroc.inputs.scores import as_numbers
from fastroc.kernels.runtime import Array
from fastroc.kernels.trapezoids import sum_trapezoids

_READ_AS_THEY_ARE = frozenset(map(np.dtype, ["f8", "f4", "i8"]))
_EXACT_INTEGERS = 1 << 53
_COPIED_AT_ONCE = 1 << 13  # Copies of strided views are summed while they are in the cache.


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under the straight lines that join the points (x, y).

    Args:
        x: Never decreasing, or never increasing.
        y: The height at each x.
    """
    x, y = _coordinates(x, "x"), _coordinates(y, "y")
    check_same_length(len(x), len(y), "y", "x")
    if len(x) < 2:
        raise ValueError("x holds one point, and an area needs at least two.")
    return area_under(x, y, "x")


def area_under(x: Array, y: Array, x_name: str) -> float:
    if len(x) > _COPIED_AT_ONCE and not (_has_no_gaps(x) and _has_no_gaps(y)):
        starts = range(0, len(x) - 1, _COPIED_AT_ONCE)
        blocks = [slice(start, start + _COPIED_AT_ONCE + 1) for start in starts]
        areas, fell, only_fell = zip(*(_trapezoids(x[b], y[b]) for b in blocks), strict=True)
        area, falls, only_falls = sum(areas), any(fell), all(only_fell)
    else:
        area, falls, only_falls = _trapezoids(x, y)
    if falls and not only_falls:
        widths = _widths(x)
        turns = ~(widths <= 0) if widths[np.argmax(widths != 0)] < 0 else ~(widths >= 0)
        raise ValueError(
            f"{x_name} turns back after {first_row(turns)}, so it encloses no one area. "
            "It must only rise or only fall."
        )
    return float(-area if falls else area)


def _has_no_gaps(values: Array) -> bool:
    return abs(values.strides[0]) == values.itemsize


def _trapezoids(x: Array, y: Array) -> tuple[float, bool, bool]:
    if not _fits_float64(x):
        starts, stops = np.zeros(len(x) - 1), _widths(x)
    elif y.strides[0] < 0:  # Precision-recall and DET curves are reversed views: spare the copies.
        backwards, y = _for_kernel(x[::-1]), y[::-1]
        starts, stops = backwards[1:], backwards[:-1]
    else:
        forwards = _for_kernel(x)
        starts, stops = forwards[:-1], forwards[1:]
    return sum_trapezoids(starts, stops, _for_kernel(y))


def _coordinates(values: ArrayLike, name: str) -> Array:
    vector = as_vector(as_amounts(values, name), name)
    return vector if vector.dtype.kind == "f" else as_numbers(vector, name)


def _fits_float64(x: Array) -> bool:
    if x.dtype.kind in "iu":
        # The ends bound the rest, unless x turns back, and then a rounded width still shows it.
        return max(abs(int(x[0])), abs(int(x[-1]))) < _EXACT_INTEGERS
    return np.can_cast(x.dtype, np.float64)


def _for_kernel(values: Array) -> Array:
    return np.ascontiguousarray(values, None if values.dtype in _READ_AS_THEY_ARE else np.float64)


def _widths(x: Array) -> Array:
    """The steps of `x` in float64, taken before rounding so that large integers stay apart."""
    if x.dtype.kind not in "biu":
        return np.diff(x.astype(np.result_type(x, float), copy=False)).astype(float, copy=False)
    steps = np.diff(x.astype(np.uint64))  # Exact, modulo 2**64.
    return np.where(x[1:] >= x[:-1], steps, -(-steps).astype(float))
