"""The rare-positive route's loops: count rows into the gaps between sorted cuts.

Keys fall into buckets, several for each cut, and a table over the buckets settles most rows. The
keys of the others are set aside for the caller to sort, so no input is slow. Each look-up has a
loop of its own over a batch of rows, so that cache misses overlap and the rest vectorises.
"""

from typing import Any, NamedTuple

import numpy as np

from fastroc.kernels.keys import append_marked, distance, first_rows, is_finite
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import (
    cast,
    load,
    mask_bits,
    ordinal,
    popcount,
    prefetch,
    signed,
    store,
    trailing_zeros,
    unsigned,
    where,
)

BATCH = 256  # Short enough to fetch the batch after next meanwhile.
N_PADS = 2
_WIDTH = 16


class Buckets(NamedTuple):
    """The cuts' range in even parts, and each part in as many buckets as its cuts call for, which
    evens out skew and outliers. Keys beyond the range share the bucket of the nearest cut."""

    cuts: Array  # With N_PADS of any value after them.
    part_shift: int
    shifts: Array
    bases: Array


class Scratch(NamedTuple):
    """For each row of a batch."""

    keys: Array
    buckets: Array
    nearest: Array
    words: Array
    cells: Array


@kernel
def gather_positives(bits: Array, scores: Array, flip: int, keys: Out) -> None:
    found = 0
    for word in range(len(bits)):
        found = append_marked(bits[word], scores[64 * word :], flip, keys, found)


@helper
def bucket_at(offset: Any, buckets: Buckets) -> Any:
    """Of the key that lies `offset` past the first cut."""
    part = offset >> unsigned(buckets.part_shift)
    return buckets.bases[part] + (offset >> buckets.shifts[part])


@helper
def _read_batch(
    batch: Array, flip: int, first: int, last: int, keys: Array, offsets: Array
) -> bool:
    for row in range(2 * BATCH, 3 * BATCH, 64 // batch.itemsize):
        prefetch(batch, row)
    finite = True
    for row in range(len(batch)):
        finite &= is_finite(batch[row])
        keys[row] = key = ordinal(batch[row]) ^ flip
        offsets[row] = distance(first, min(max(key, first), last))
    return finite


@helper
def _set_aside(marks: Any, start: int, stop: int, scratch: Scratch, keys: Array, n: int) -> int:
    """Add the keys of the marked rows, of the 64 from `start`, to the first `n`."""
    marks &= first_rows(stop - start)
    while marks:
        keys[unsigned(n)] = scratch.keys[unsigned(start + trailing_zeros(marks))]
        n += 1
        marks &= marks - unsigned(1)
    return n


@kernel
def count_by_nearest(
    scores: Array,
    flip: int,
    buckets: Buckets,
    first_cut: Array,
    counts: Out,
    cell_of_row: Out,
    set_aside: Out,
    scratch: Scratch,
) -> tuple[int, int, bool]:
    """Count each row in cell 2k, the gap ahead of cut k, or in cell 2k + 1, tied with it.

    `first_cut` has each bucket's cut, or the next one. Where a bucket has several it has the last
    pad, whose cells count the rows that are set aside. `cell_of_row` may be empty.

    Stops before `set_aside` can overflow, and returns the rows read, the keys set aside, and
    whether all their scores were finite.
    """
    keys, offsets, nearest, _, cells = scratch
    cuts, crowded = buckets.cuts, len(buckets.cuts) - 1
    first, last = cuts[0], cuts[crowded - N_PADS]
    n_set_aside, finite = 0, True
    for start in range(0, len(scores), BATCH):
        if n_set_aside + BATCH > len(set_aside):
            return start, n_set_aside, finite
        batch = scores[start : start + BATCH]
        finite &= _read_batch(batch, flip, first, last, keys, offsets)
        for row in range(len(batch)):
            cells[row] = first_cut[bucket_at(offsets[row], buckets)]
        for row in range(len(batch)):  # Rows beyond the cuts may be most, and are never crowded.
            index = crowded - N_PADS if keys[row] > last else signed(cells[row])
            cells[row] = 0 if keys[row] < first else index
        for row in range(len(batch)):
            nearest[row] = cuts[cells[row]]
        for row in range(0, len(batch), 64):
            marks = mask_bits(load(cells, row, 64) == crowded)
            n_set_aside = _set_aside(marks, row, len(batch), scratch, set_aside, n_set_aside)
        for row in range(len(batch)):
            key, cut = keys[row], nearest[row]
            cells[row] = 2 * signed(cells[row]) + (key >= cut) + (key > cut)
        for row in range(len(batch)):
            counts[cells[row]] += 1
        for row in range(min(len(batch), len(cell_of_row))):
            cell_of_row[start + row] = cells[row]
    return len(scores), n_set_aside, finite


@kernel
def count_by_sieve(
    scores: Array,
    flip: int,
    buckets: Buckets,
    sieve: Array,
    counts: Out,
    cell_of_row: Out,
    set_aside: Out,
    scratch: Scratch,
) -> tuple[int, int, bool]:
    """The same with a table that is a tenth the size, where cuts are too many for the cache.

    A row's cell is the number of occupied buckets ahead of it. Rows in such a bucket, ties among
    them, are set aside, and count in the last cell. Each word of `sieve` has a bit for each of 32
    buckets, and above those the number of bits in the words before it. `cell_of_row` is not filled.
    """
    keys, places, _, words, cells = scratch
    first, last, spare = buckets.cuts[0], buckets.cuts[-1 - N_PADS], len(counts) - 1
    n_set_aside, finite = 0, True
    for start in range(0, len(scores), BATCH):
        if n_set_aside + BATCH > len(set_aside):
            return start, n_set_aside, finite
        batch = scores[start : start + BATCH]
        finite &= _read_batch(batch, flip, first, last, keys, places)
        for row in range(len(batch)):
            places[row] = bucket = bucket_at(places[row], buckets)
            words[row] = sieve[bucket >> unsigned(5)]
        for row in range(0, len(batch), 64):
            marks = unsigned(0)
            for at in range(row, row + 64, _WIDTH):
                key, word = load(keys, at, _WIDTH), load(words, at, _WIDTH)
                # The row's own bit goes to the top, and those of later buckets fall off.
                bits = cast(word, np.uint32) << (
                    cast(load(places, at, _WIDTH), np.uint32) & 31 ^ 31
                )
                cell = where(key < first, 0, cast(word >> 32, np.uint32) + popcount(bits))
                occupied = (bits >= 1 << 31) & (key >= first) & (key <= last)
                store(cells, at, where(occupied, spare, cell))
                marks |= mask_bits(occupied) << unsigned(at - row)
            n_set_aside = _set_aside(marks, row, len(batch), scratch, set_aside, n_set_aside)
        for row in range(len(batch)):
            counts[cells[row]] += 1
    return len(scores), n_set_aside, finite
