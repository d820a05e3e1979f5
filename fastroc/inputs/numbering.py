"""Finds the repeats in a vector without sorting it, so that slow work is done once a value."""

import itertools
import math
from collections import defaultdict
from contextlib import suppress

import numpy as np

from fastroc.kernels.numbering import number_rows
from fastroc.kernels.runtime import Array

HASHED_ROWS = 64  # Fewer are compared sooner than a kernel is set up.
_FEW_VALUES = 1 << 9  # Their hash table stays in the cache.
_ROWS_PER_SHARED_OBJECT = 16


def number_by_bits(values: Array) -> tuple[Array, Array]:
    """A sample that has every value of a vector, and each row's position in it.

    Equal values with other bits, such as 0.0 and -0.0 or two copies of an object, may each be in
    the sample.
    """
    n = len(values)
    if n >= HASHED_ROWS and values.dtype.kind in "biufUSO":
        words, numbers = words_of(values), np.empty(n, np.intp)
        many = n // _ROWS_PER_SHARED_OBJECT if values.dtype == object else n
        for most in (_FEW_VALUES, many):
            slots, firsts = np.zeros(4 << most.bit_length(), np.intp), np.empty(most, np.intp)
            if (n_found := number_rows(words, len(words) // n, slots, firsts, numbers)) >= 0:
                return values[firsts[:n_found]], numbers
    return values, np.arange(n)


def number_values(values: Array) -> tuple[Array, Array]:
    """`number_by_bits`, but it also finds the copies of a few strings, as read from a file."""
    sample, numbers = number_by_bits(values)
    if sample is values and values.dtype == object and isinstance(values[0], str):
        number_of: dict[object, int] = defaultdict(itertools.count().__next__)
        with suppress(TypeError, ValueError):  # One has no hash, or there are over 256.
            codes = bytearray(map(number_of.__getitem__, values.tolist()))
            if all(isinstance(value, str) for value in number_of):  # Or 1 would stand for 1.0 too.
                return np.array([*number_of], object), np.frombuffer(codes, np.uint8)
    return sample, numbers


def words_of(values: Array) -> Array:
    """The bits of a vector, in the widest words that fit. Those of objects are addresses."""
    if values.dtype == object:
        return np.frombuffer(values.tobytes(), np.uintp)
    return np.ascontiguousarray(values).view(f"u{math.gcd(values.itemsize, 8)}")
