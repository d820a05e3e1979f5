"""The sorting route's loops: split the keys by class, and merge the two once they are sorted."""

import numpy as np

from fastroc.kernels.keys import append_marked, first_rows, is_finite
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import (
    cast,
    load,
    load_clipped,
    mask_bits,
    repeat,
    signed,
    store,
    store_clipped,
    unsigned,
    where,
)

_WIDTH = 8
_FROM_ONE = np.arange(1, _WIDTH + 1)


@kernel
def split_by_class(bits: Array, scores: Array, flip: int, positives: Out, negatives: Out) -> bool:
    """Fill each class's array with its keys, and say whether all were finite."""
    n_positive = n_negative = 0
    finite = unsigned(0xFF)
    for word in range(len(bits)):
        rows = scores[64 * word : 64 * word + 64]
        for start in range(0, len(rows), _WIDTH):
            finite &= mask_bits(is_finite(load_clipped(rows, start, _WIDTH)))
        others = ~bits[word] & first_rows(len(rows))
        n_positive = append_marked(bits[word], rows, flip, positives, n_positive)
        n_negative = append_marked(others, rows, flip, negatives, n_negative)
    return finite == 0xFF


@kernel
def sort_if_monotone(keys: Out) -> bool:
    """Finish keys that are in order already, or in reverse, as those of a ranked file are."""
    rises = falls = 0
    for start in range(0, len(keys) - 1, _WIDTH):
        here, following = load_clipped(keys, start, _WIDTH), load_clipped(keys, start + 1, _WIDTH)
        rises |= signed(mask_bits(here < following))
        falls |= signed(mask_bits(here > following))
        if rises and falls:
            return False
    for low in range(len(keys) // 2 if falls else 0):
        high = unsigned(len(keys) - 1 - low)
        keys[low], keys[high] = keys[high], keys[low]
    return True


@kernel
def collapse_ties(keys: Out, reached: Out) -> int:
    """Move the distinct sorted `keys` to the front, and count them.

    `reached[k + 1]` becomes the number of rows up to and including distinct key k.
    """
    reached[0] = 0
    if len(keys) == 0:
        return 0
    last = 0
    # Until the first tie, which fine scores may never have, no key moves.
    while last + _WIDTH < len(keys) and not mask_bits(
        load(keys, last, _WIDTH) == load(keys, last + 1, _WIDTH)
    ):
        store(reached, last + 1, cast(load(_FROM_ONE, 0, _WIDTH) + last, reached.dtype))
        last += _WIDTH
    previous = keys[last]
    for row in range(last, len(keys)):
        key = keys[row]
        last += key != previous
        previous = key
        keys[unsigned(last)] = key
        reached[unsigned(last + 1)] = row + 1
    return last + 1


@helper
def _first_at_least(keys: Array, bound: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < bound:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def count_ahead(cuts: Array, keys: Array, ahead: Out, ahead_or_tied: Out) -> None:
    """For each of the distinct sorted `cuts`, count the sorted `keys` ahead of it.

    Each key meets eight cuts at once, which leaves one unpredictable branch per eight cuts.
    """
    row = 0
    for first in range(0, len(cuts), _WIDTH):
        if first == 0:
            row = _first_at_least(keys, cuts[0])
        some_cuts = load_clipped(cuts, first, _WIDTH)
        last_cut = cuts[unsigned(min(first + _WIDTH, len(cuts)) - 1)]
        before = repeat(signed(row), _WIDTH)
        through = before
        while row < len(keys) and keys[unsigned(row)] <= last_cut:
            key = keys[unsigned(row)]
            row += 1
            before = where(key < some_cuts, row, before)
            through = where(key <= some_cuts, row, through)
        store_clipped(ahead, first, cast(before, ahead.dtype))
        store_clipped(ahead_or_tied, first, cast(through, ahead.dtype))


@kernel
def merge_classes(
    positives: Array, negatives: Array, tp_before: int, fp_before: int, keys: Out, tp: Out, fp: Out
) -> int:
    """Write every distinct key with the rows of each class up to it, and count the keys."""
    i = j = 0
    last = -1
    previous = 0
    while i < len(positives) or j < len(negatives):
        if i < len(positives) and j < len(negatives):
            positive, negative = positives[unsigned(i)], negatives[unsigned(j)]
            key = min(positive, negative)
            i += positive <= negative
            j += negative <= positive
        elif i < len(positives):
            key = positives[unsigned(i)]
            i += 1
        else:
            key = negatives[unsigned(j)]
            j += 1
        last += (key != previous) | (last < 0)
        previous, at = key, unsigned(last)
        keys[at], tp[at], fp[at] = key, tp_before + i, fp_before + j
    return last + 1
