"""Labels of any fixed width, strings included, told apart by their bits without sorting."""

import numpy as np

from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import popcount, unsigned

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@helper
def _same(words: Array, start: int, others: Array, other_start: int, width: int) -> bool:
    differences = unsigned(0)
    for offset in range(width):
        differences |= words[unsigned(start + offset)] ^ others[unsigned(other_start + offset)]
    return differences == 0


@kernel
def number_rows(words: Array, width: int, slots: Out, firsts: Out, numbers: Out) -> int:
    """Number each distinct row of `width` words as it first appears, and return how many.

    `firsts` receives the row where each appears; -1 is returned if it is too short. `slots` is a
    hash table of zeros, longer than `firsts` and a power of two.
    """
    last_slot = unsigned(len(slots) - 1)
    shift = unsigned(64) - popcount(last_slot)
    n_found = 0
    for row in range(len(numbers)):
        mixed = unsigned(0)
        for at in range(row * width, row * width + width):
            mixed = (mixed ^ (mixed >> unsigned(32)) ^ words[unsigned(at)]) * _MIXER
        slot = ((mixed ^ (mixed >> unsigned(32))) * _MIXER) >> shift
        while slots[slot] and not _same(
            words, row * width, words, firsts[unsigned(slots[slot] - 1)] * width, width
        ):
            slot = (slot + unsigned(1)) & last_slot
        if not slots[slot]:
            if n_found == len(firsts):
                return -1
            firsts[n_found] = row
            n_found += 1
            slots[slot] = n_found
        numbers[row] = slots[slot] - 1
    return n_found


@kernel
def match_rows(words: Array, wanted: Array, matches: Out) -> None:
    """Mark the rows, each of `len(wanted)` words, that equal `wanted`."""
    for row in range(len(matches)):
        matches[row] = _same(words, row * len(wanted), wanted, 0, len(wanted))
