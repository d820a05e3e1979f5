"""Exact multinomial draws over cells of rows, a batch of replicates and a block of cells at a time.

A large cell takes its binomial share of the draws that are left, and so do the block's small cells
together, as one pool. Within the pool each cell gets a Poisson count with a mean a little too low.
Given their sum such counts are multinomial, and they stay so as single draws top them up.
"""

import math
from typing import NamedTuple

import numpy as np

from fastroc.kernels.binomial import binomials
from fastroc.kernels.poisson import LARGEST_SIZE, SLACKS, PoissonTables, draw_poisson
from fastroc.kernels.random import next_word
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import load, repeat, signed, store, unsigned
from fastroc.kernels.sweep import BATCH

# The Poisson sum aims this many standard deviations low: topping up is cheap, overshooting is not.
_MARGIN = 2.3
_FRACTION_BITS = 40
_AHEAD = 16  # Owners are written this many at a time, and the next cell's overwrite the excess.


class Cells(NamedTuple):
    """Rows in order, cut into cells that are not empty, and those into blocks."""

    bounds: Array  # Cell c holds rows bounds[c] to bounds[c + 1].
    blocks: Array  # Block b holds cells blocks[b] to blocks[b + 1].
    pools: Array  # Its small cells hold pooled rows pools[b] to pools[b + 1].
    owners: Array  # For each pooled row, its cell's slot: 1 for the first cell of the block.


def make_cells(bounds: Array, blocks: Array) -> Cells:
    most_pooled = min(int(bounds[-1]), LARGEST_SIZE * len(bounds))
    pools, owners = np.empty(len(blocks), np.int64), np.empty(most_pooled + _AHEAD, np.uint16)
    _pool_small_cells(bounds, blocks, pools, owners)
    return Cells(bounds, blocks, pools, owners[: pools[-1]])


@kernel
def _pool_small_cells(bounds: Array, blocks: Array, pools: Out, owners: Out) -> None:
    pools[0] = n_pooled = 0
    for block in range(len(blocks) - 1):
        for cell in range(blocks[block], blocks[block + 1]):
            size = bounds[unsigned(cell + 1)] - bounds[unsigned(cell)]
            if size <= LARGEST_SIZE:
                slot = repeat(np.uint16(cell - blocks[block] + 1), _AHEAD)
                for row in range(n_pooled, n_pooled + size, _AHEAD):
                    store(owners, row, slot)
                n_pooled += size
        pools[block + 1] = n_pooled


@helper
def draw_block(
    stream: Array, tables: PoissonTables, cells: Cells, block: int, left: Array, counts: Array
) -> None:
    """Draw the block's share of the `left[lane]` draws that remain, and take it off them.

    Slot s of the block gets `counts[s * BATCH + lane]`. Slot 0 is not touched. `left` has room for
    a second BATCH of numbers, used as scratch.
    """
    first, stop = cells.blocks[block], cells.blocks[block + 1]
    owners = cells.owners[cells.pools[block] : cells.pools[block + 1]]
    rows_left = cells.bounds[-1] - cells.bounds[first]
    # Both the pool's share and the Poisson sum have a variance of up to its number of rows.
    slack = _MARGIN * math.sqrt(2 / max(len(owners), 1))
    level = min(max(round(-2 * math.log2(slack)) - 1, 0), len(SLACKS) - 1)

    pooled = load(counts, 0, BATCH) * 0
    if cells.bounds[stop] - cells.bounds[first] == stop - first:  # As untied positives are.
        for start in range(BATCH, (stop - first + 1) * BATCH, BATCH):
            pooled = pooled + draw_poisson(stream, tables, level, 1, counts, start)
        stop = first
    for cell in range(first, stop):
        size = cells.bounds[unsigned(cell + 1)] - cells.bounds[unsigned(cell)]
        start = (cell - first + 1) * BATCH
        if size <= LARGEST_SIZE:
            pooled = pooled + draw_poisson(stream, tables, level, size, counts, start)
        else:
            _take_share(stream, left, size, rows_left, counts[start:])
            rows_left -= size
    if len(owners):
        shares = left[BATCH:]
        _take_share(stream, left, len(owners), rows_left, shares)
        for lane in range(BATCH):
            _top_up(stream, owners, pooled[lane], shares[lane], counts[lane:])


@helper
def _take_share(stream: Array, left: Array, part: int, whole: int, shares: Array) -> None:
    binomials(stream, left, part, whole, shares)
    store(left, 0, load(left, 0, BATCH) - load(shares, 0, BATCH))


@helper
def _top_up(stream: Array, owners: Array, drawn: int, wanted: int, counts: Array) -> None:
    if drawn > wanted:
        for owner in owners:
            counts[owner * signed(BATCH)] = 0
        drawn = 0
    # Lemire's method: a few fractions are refused, so that every row has just as many.
    refused = (1 << _FRACTION_BITS) % len(owners)
    while drawn < wanted:
        scaled = signed(next_word(stream) >> unsigned(64 - _FRACTION_BITS)) * len(owners)
        if scaled & ((1 << _FRACTION_BITS) - 1) >= refused:
            counts[unsigned(owners[unsigned(scaled >> _FRACTION_BITS)] * signed(BATCH))] += 1
            drawn += 1
