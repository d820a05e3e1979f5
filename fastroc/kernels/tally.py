"""The few-distinct-scores route's loop: count each class at each score in a hash table."""

import numpy as np

from fastroc.kernels.runtime import Array, Out, kernel
from fastroc.kernels.runtime.lanes import popcount, signed, unsigned

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_LONGEST_PROBE = 24


@kernel
def tally_scores(bits: Array, patterns: Array, slots: Out, counts: Out) -> bool:
    """Count rows by bit pattern into `counts[2 * slot + label]`; False once the table is crowded.

    `slots`, whose length is a power of two, receives the patterns. Both start as zeros.
    """
    last_slot = unsigned(len(slots) - 1)
    shift = unsigned(64) - popcount(last_slot)
    for word in range(len(bits)):
        labels = bits[word]
        for row in range(64 * word, min(64 * word + 64, len(patterns))):
            pattern = patterns[unsigned(row)]
            mixed = unsigned(signed(pattern))
            slot = ((mixed ^ (mixed >> unsigned(29))) * _GOLDEN_RATIO) >> shift
            probes = 0
            while slots[slot] != pattern:
                if counts[slot + slot] == 0 and counts[slot + slot + unsigned(1)] == 0:
                    slots[slot] = pattern
                elif probes == _LONGEST_PROBE:
                    return False
                else:
                    slot = (slot + unsigned(1)) & last_slot
                    probes += 1
            counts[slot + slot + (labels & unsigned(1))] += 1
            labels >>= unsigned(1)
    return True
