"""The rare-positive route's loops: count rows into the gaps between a few sorted cuts.

A two-level look-up table finds a key's gap. The first level divides the cuts' range evenly; the
second divides each part by how many cuts it holds, which evens out skew and outliers. A key whose
bucket still holds several cuts is set aside for the caller to sort, so no input is slow.
"""

from typing import NamedTuple

from fastroc.kernels.keys import append_marked, distance, is_finite
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import ordinal, signed, unsigned

_CROWDED = -1
_BATCH = 128  # Short enough for the hardware to fetch the next batch meanwhile.
SCRATCH_SHAPE = (2, _BATCH)


class Lookup(NamedTuple):
    """A key's offset from the first cut, `>> part_shift`, is its part; its bucket is
    `bases[part] + (offset >> shifts[part])`."""

    part_shift: int
    shifts: Array
    bases: Array
    first_cut: Array  # For each bucket: the first cut in or after it, or _CROWDED.


@kernel
def gather_positives(bits: Array, scores: Array, flip: int, keys: Out) -> None:
    found = 0
    for word in range(len(bits)):
        found = append_marked(bits[word], scores[64 * word :], flip, keys, found)


@helper
def _bucket(offset: int, lookup: Lookup) -> int:
    part = offset >> unsigned(lookup.part_shift)
    return lookup.bases[part] + (offset >> lookup.shifts[part])


@kernel
def fill_buckets(cuts: Array, lookup: Lookup) -> None:
    filled = 0
    for index in range(len(cuts)):
        bucket = signed(_bucket(distance(cuts[0], cuts[index]), lookup))
        if bucket < filled:
            lookup.first_cut[bucket] = _CROWDED
        while filled <= bucket:
            lookup.first_cut[filled] = index
            filled += 1


@kernel
def count_into_gaps(
    scores: Array,
    flip: int,
    cuts: Array,
    lookup: Lookup,
    cells: Out,
    cell_of_row: Out,
    set_aside: Out,
    scratch: Out,
) -> tuple[int, int, bool]:
    """Add each row to cell 2k, the gap ahead of cut k, or to cell 2k + 1, tied with it.

    The last cell takes the rows that are set aside instead. `cell_of_row` may be empty.
    Stops before `set_aside` can overflow, and returns the rows read, the keys set aside, and
    whether all their scores were finite.
    """
    keys, offsets = scratch[0], scratch[1]
    first, last, spare = cuts[0], cuts[-1], len(cells) - 1
    n_set_aside = 0
    finite = True
    for start in range(0, len(scores), _BATCH):
        if n_set_aside + _BATCH > len(set_aside):
            return start, n_set_aside, finite
        batch = scores[start : start + _BATCH]
        # Apart from the look-ups, this loop vectorises.
        for row in range(len(batch)):
            finite &= is_finite(batch[row])
            key = ordinal(batch[row]) ^ flip
            keys[row] = key
            offsets[row] = signed(distance(first, min(max(key, first), last)))
        # Each look-up has a loop of its own, free of branches, so that cache misses overlap.
        for row in range(len(batch)):
            offsets[row] = lookup.first_cut[_bucket(unsigned(offsets[row]), lookup)]
        for row in range(len(batch)):
            key, index = keys[row], offsets[row]
            crowded = index >> 63
            cut = cuts[unsigned(index & ~crowded)]
            offsets[row] = (2 * index + (key >= cut) + (key > cut)) & ~crowded | spare & crowded
            set_aside[unsigned(n_set_aside)] = key
            n_set_aside -= crowded
        for row in range(len(batch)):
            cells[unsigned(offsets[row])] += 1
        for row in range(min(len(batch), len(cell_of_row))):
            cell_of_row[start + row] = offsets[row]
    return len(scores), n_set_aside, finite
