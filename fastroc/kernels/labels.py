"""Binary labels as one bit a row, so that later passes read a sixty-fourth of the bytes."""

from fastroc.kernels.keys import first_rows
from fastroc.kernels.runtime import Array, Out, kernel
from fastroc.kernels.runtime.lanes import load_clipped, mask_bits, popcount, signed, unsigned

_WIDTH = 16


@kernel
def pack_ones(labels: Array, bits: Out) -> int:
    """Set the bit of each label that is 1, and count them; -1 unless all others are 0."""
    n_ones = 0
    for word in range(len(bits)):
        ones, both_kinds = unsigned(0), unsigned((1 << _WIDTH) - 1)
        for offset in range(0, 64, _WIDTH):
            some = load_clipped(labels, 64 * word + offset, _WIDTH)
            ones |= mask_bits(some == 1) << unsigned(offset)
            both_kinds &= mask_bits((some == 1) | (some == 0))
        if both_kinds != (1 << _WIDTH) - 1:
            return -1
        ones &= first_rows(len(labels) - 64 * word)
        bits[word] = ones
        n_ones += signed(popcount(ones))
    return n_ones
