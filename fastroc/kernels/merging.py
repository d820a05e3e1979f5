"""The sorting route's loops: split the keys by class, and merge the two once they are sorted."""

from fastroc.kernels.keys import is_finite
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import (
    cast,
    load_clipped,
    ordinal,
    repeat,
    signed,
    store_clipped,
    unsigned,
    where,
)

_WIDTH = 8


@kernel
def split_by_class(
    bits: Array, scores: Array, flip: int, keys: Out, next_positive: int, next_negative: int
) -> bool:
    """Write each class's keys from its own position on, and say whether all were finite."""
    finite = True
    for word in range(len(bits)):
        labels = bits[word]
        for row in range(64 * word, min(64 * word + 64, len(scores))):
            score = scores[unsigned(row)]
            finite &= is_finite(score)
            label = signed(labels & unsigned(1))
            labels >>= unsigned(1)
            # Arithmetic, because a branch on the label would be mispredicted half the time.
            position = next_negative + ((next_positive - next_negative) & -label)
            keys[unsigned(position)] = ordinal(score) ^ flip
            next_positive += label
            next_negative += 1 - label
    return finite


@kernel
def collapse_ties(keys: Out, reached: Out) -> int:
    """Move the distinct sorted `keys` to the front, and count them.

    `reached[k + 1]` becomes the number of rows up to and including distinct key k.
    """
    reached[0] = 0
    if len(keys) == 0:
        return 0
    last = 0
    previous = keys[0]
    for row in range(len(keys)):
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
        last_cut = some_cuts[_WIDTH - 1]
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
def merge_classes(positives: Array, negatives: Array, keys: Out, tp: Out, fp: Out) -> int:
    """Write every distinct key with the rows of each class up to it, and count the keys."""
    n_positive, n_negative = len(positives), len(negatives)
    i = j = 0
    last = 0
    previous = positives[0] if n_positive else negatives[0]
    if n_positive and n_negative:
        previous = min(positives[0], negatives[0])
    while i < n_positive or j < n_negative:
        if i < n_positive and j < n_negative:
            positive, negative = positives[unsigned(i)], negatives[unsigned(j)]
            key = min(positive, negative)
            i += positive <= negative
            j += negative <= positive
        elif i < n_positive:
            key = positives[unsigned(i)]
            i += 1
        else:
            key = negatives[unsigned(j)]
            j += 1
        last += key != previous
        previous = key
        keys[unsigned(last)], tp[unsigned(last)], fp[unsigned(last)] = key, i, j
    return last + 1
