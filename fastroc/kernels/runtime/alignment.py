"""Working memory for lanes, which take twice as long to load and store across two cache lines."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from fastroc.kernels.runtime.jit import Array

_CACHE_LINE = 64


def aligned(length: int, dtype: DTypeLike, allocate: Callable[..., Array] = np.empty) -> Array:
    """A vector that starts on a cache line."""
    spare = allocate(length + _CACHE_LINE, dtype)
    start = -spare.__array_interface__["data"][0] % _CACHE_LINE // spare.itemsize
    return spare[start : start + length]
