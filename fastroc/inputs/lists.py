"""Lists of numbers, which `bytearray` and `struct` read two to four times as fast as NumPy does."""

import itertools
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from fastroc.kernels.runtime import Array

_PACKED_AT_ONCE = 2048


def as_int64(numbers: Sequence[Any]) -> Array | None:
    """None unless all are integers that fit."""
    with suppress(TypeError, ValueError):  # Some are not from 0 to 255.
        return np.frombuffer(bytearray(numbers), np.uint8).astype(np.int64)
    return _packed(numbers, np.empty(len(numbers), np.int64), "q")


def as_float64(values: Any) -> Array | None:
    """A list that starts with a float, or a list of such rows; None unless all are real numbers.

    This rounds fractions, so it does not do for scores.
    """
    if type(values) not in (list, tuple) or not values:
        return None
    if isinstance(values[0], float):
        return _packed(values, np.empty(len(values)), "d")
    if not (type(values[0]) is list and values[0] and isinstance(values[0][0], float)):
        return None
    if set(map(type, values)) != {list} or len(set(map(len, values))) > 1:
        return None
    cells = as_float64(list(itertools.chain.from_iterable(values)))
    return None if cells is None else cells.reshape(len(values), -1)


def _packed(numbers: Sequence[Any], array: Array, code: str) -> Array | None:
    with suppress(TypeError, struct.error):
        for start in range(0, len(numbers), _PACKED_AT_ONCE):
            some = numbers[start : start + _PACKED_AT_ONCE]
            struct.Struct(f"{len(some)}{code}").pack_into(array.data, start * array.itemsize, *some)
        return array
    return None
