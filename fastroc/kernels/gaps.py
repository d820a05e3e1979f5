"""The rare-positive route's loops: count rows into the gaps between a few sorted cuts.

A two-level look-up table finds a key's gap. The first level divides the cuts' range evenly; the
second divides each part by how many cuts it holds, which evens out skew and outliers. A key whose
bucket still holds several cuts is set aside for the caller to sort, so no input is slow.
"""

from typing import NamedTuple

from fastroc.kernels.keys import append_marked, distance, is_finite
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import load, mask_bits, ordinal, signed, trailing_zeros, unsigned

BATCH = 256  # Short enough for the hardware to fetch the next batch meanwhile.
N_PADS = 2


class Lookup(NamedTuple):
    """A key's offset from the first cut, `>> part_shift`, is its part; its bucket is
    `bases[part] + (offset >> shifts[part])`."""

    cuts: Array  # With N_PADS of any value after them.
    part_shift: int
    shifts: Array
    bases: Array
    first_cut: Array  # For each bucket: the first cut in or after it; if crowded, the last pad.


class Scratch(NamedTuple):
    """For each row of a batch."""

    keys: Array
    offsets: Array
    indices: Array
    nearest: Array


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
def fill_buckets(lookup: Lookup) -> None:
    cuts, filled = lookup.cuts, 0
    for index in range(len(cuts) - N_PADS):
        bucket = signed(_bucket(distance(cuts[0], cuts[index]), lookup))
        if bucket < filled:
            lookup.first_cut[bucket] = len(cuts) - 1
        while filled <= bucket:
            lookup.first_cut[filled] = index
            filled += 1


@kernel
def count_into_gaps(
    scores: Array,
    flip: int,
    lookup: Lookup,
    counts: Out,
    cell_of_row: Out,
    set_aside: Out,
    scratch: Scratch,
) -> tuple[int, int, bool]:
    """Count each row as in the gap ahead of a cut, or as tied with it, or else set its key aside.

    The gaps take the first half of `counts` and the ties the second, which keeps untied scores in
    half the cache. `cell_of_row`, which may be empty, gets 2k for gap k and 2k + 1 for its tie.
    Rows that are set aside count at the last pad.

    Stops before `set_aside` can overflow, and returns the rows read, the keys set aside, and
    whether all their scores were finite.
    """
    keys, offsets, indices, nearest = scratch
    cuts, crowded = lookup.cuts, len(lookup.cuts) - 1
    first, last = cuts[0], cuts[crowded - N_PADS]
    first_tie, n_set_aside = len(counts) // 2, 0
    finite = True
    for start in range(0, len(scores), BATCH):
        if n_set_aside + BATCH > len(set_aside):
            return start, n_set_aside, finite
        batch = scores[start : start + BATCH]
        # Each look-up has a loop of its own, so that cache misses overlap and the rest vectorises.
        for row in range(len(batch)):
            finite &= is_finite(batch[row])
            keys[row] = key = ordinal(batch[row]) ^ flip
            offsets[row] = distance(first, min(max(key, first), last))
        for row in range(len(batch)):
            indices[row] = lookup.first_cut[_bucket(offsets[row], lookup)]
        for row in range(len(batch)):  # Rows beyond the cuts may be most, and are never crowded.
            index = crowded - N_PADS if keys[row] > last else signed(indices[row])
            indices[row] = 0 if keys[row] < first else index
        for row in range(len(batch)):
            nearest[row] = cuts[indices[row]]
        for word in range(0, len(batch), 64):
            marks = mask_bits(load(indices, word, 64) == crowded)
            marks &= ~unsigned(0) >> unsigned(max(0, word + 64 - len(batch)))
            while marks:
                set_aside[unsigned(n_set_aside)] = keys[unsigned(word + trailing_zeros(marks))]
                n_set_aside += 1
                marks &= marks - unsigned(1)
        for row in range(min(len(batch), len(cell_of_row))):
            passed = (keys[row] >= nearest[row]) + (keys[row] > nearest[row])
            cell_of_row[start + row] = 2 * signed(indices[row]) + passed
        for row in range(len(batch)):
            indices[row] += first_tie if keys[row] == nearest[row] else keys[row] > nearest[row]
        for row in range(len(batch)):
            counts[indices[row]] += 1
    return len(scores), n_set_aside, finite


@kernel
def add_running_counts(counts: Array, ahead: Out, ahead_or_tied: Out) -> None:
    total, ties = 0, counts[len(counts) // 2 :]
    for cut in range(len(ahead)):
        total += counts[cut]
        ahead[cut] += total
        total += ties[cut]
        ahead_or_tied[cut] += total
