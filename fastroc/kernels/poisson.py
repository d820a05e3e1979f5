"""Poisson counts with small means, a batch at a time, from sixteen random bits each.

Sixteen bits cannot express the probabilities, so each is rounded down to a multiple of 2**-16.
The draws that this leaves over, about one in ten thousand, are spent on what rounding took off.
"""

import functools
from typing import NamedTuple

import numpy as np

from fastroc.kernels.random import next_words, uniform
from fastroc.kernels.runtime import Array, helper
from fastroc.kernels.runtime.lanes import (
    Lanes,
    cast,
    load,
    mask_bits,
    reinterpret,
    repeat,
    store,
    trailing_zeros,
    unsigned,
    where,
)
from fastroc.kernels.sweep import BATCH

LARGEST_SIZE = 64
# A cell of `size` rows has the mean size * (1 - SLACKS[level]).
SLACKS = 2.0 ** (-np.arange(1, 17) / 2)
_COUNTS = 160  # At a mean of 64, higher counts have a chance below 1e-22.
_UNROLLED = 8


class PoissonTables(NamedTuple):
    """Row `level * (LARGEST_SIZE + 1) + size` of each table describes one distribution."""

    shapes: Array  # The lowest count, the number of steps, and the first draw that is left over.
    steps: Array  # Each step that a draw reaches adds one to the count.
    remainders: Array  # The distribution function of what rounding took off.


@functools.cache
def poisson_tables() -> PoissonTables:
    means = np.outer(1 - SLACKS, np.arange(LARGEST_SIZE + 1).clip(1)).reshape(-1, 1)
    ratios = np.hstack([np.exp(-means), means / np.arange(1, _COUNTS)])
    rounded_off, whole = np.modf(np.cumprod(ratios, axis=1) * 2**16)
    lowest, n_steps = np.argmax(whole > 0, axis=1), np.count_nonzero(whole, axis=1) - 1
    reached = np.cumsum(whole, axis=1).astype(np.uint16)
    from_lowest = (lowest[:, None] + np.arange(_COUNTS)).clip(max=_COUNTS - 1)
    remainders = np.cumsum(rounded_off, axis=1)
    return PoissonTables(
        np.column_stack([lowest, n_steps, reached[:, -1]]),
        np.take_along_axis(reached, from_lowest, axis=1),
        remainders / remainders[:, -1:],
    )


@helper
def draw_poisson(
    stream: Array, tables: PoissonTables, level: int, size: int, counts: Array, start: int
) -> Lanes:
    """Store BATCH counts from `counts[start]` on, and return them."""
    row = unsigned(level * (LARGEST_SIZE + 1) + size)
    draws = reinterpret(next_words(stream), np.uint16)
    drawn = repeat(np.uint16(tables.shapes[row, 0]), BATCH)
    # A single row's steps fit one round; saying so lets a loop over single rows be unrolled.
    for first in range(0, _UNROLLED if size == 1 else tables.shapes[row, 1], _UNROLLED):
        for step in range(_UNROLLED):
            drawn = where(draws >= tables.steps[row, unsigned(first + step)], drawn + 1, drawn)
    store(counts, start, cast(drawn, counts.dtype))
    left_over = mask_bits(draws >= tables.shapes[row, 2])
    while left_over:
        count, position = 0, uniform(stream)
        while tables.remainders[row, count] < position:
            count += 1
        counts[start + trailing_zeros(left_over)] = count
        left_over &= left_over - unsigned(1)
    return load(counts, start, BATCH)
