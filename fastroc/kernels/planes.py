"""Bit-sliced arithmetic on a block of 512 rows at once.

A *plane* is a vector that holds one bit of each row. A number for each row is kept as a plane for
each binary digit, lowest first, and its arithmetic is modulo 2 to the power of `n_digits`.
"""

import numpy as np

from fastroc.kernels.runtime import Array, helper
from fastroc.kernels.runtime.lanes import (
    Lanes,
    load,
    load_clipped,
    popcount,
    prefetch,
    reinterpret,
    repeat,
    store,
    transpose,
    unsigned,
)

LANES = 8
BLOCK = 64 * LANES
# A word's 64 planes, then one of zeros: it pads sums, and spreads words over the cache's sets.
WORD_STRIDE = BLOCK + LANES
ZERO_PLANE = BLOCK
ADDED_AT_ONCE = 8
NUMBER = 16 * LANES  # The words that a number takes.
COUNT_LANES = 16

_HELD_DIGITS = 7  # The lowest digits of a sum stay in registers.
_BYTE_MASKS = 0x00000000FFFFFFFF, 0x0000FFFF0000FFFF, 0x00FF00FF00FF00FF
_BIT_MASKS = 0x0F0F0F0F0F0F0F0F, 0x3333333333333333, 0x5555555555555555


@helper
def slice_block(words: Array, start: int, n_words: int, planes: Array, sizes: Array) -> None:
    """Turn the rows from `words[start]` on into planes, and count each one's bits.

    Row `LANES * bit + lane` becomes that bit of that lane. `planes` has room for a multiple of
    LANES words. Rows and words beyond the real ones hold anything.
    """
    for row in range(0, BLOCK, LANES):
        for word in range(0, n_words, LANES):
            tile = _load_eight(words, start + row * n_words + word, n_words)
            _store_eight(planes, word * WORD_STRIDE + row, WORD_STRIDE, transpose(tile))
    sizes[:] = 0
    # Each lane holds a 64 x 64 matrix of bits. Swapping ever smaller corners transposes it.
    # That needs no memory traffic, so meanwhile the next block is fetched, a little at a time.
    for word in range(n_words):
        first, ahead = word * WORD_STRIDE, start + (n_words + word) * BLOCK
        for row in range(0, BLOCK, LANES):
            store(sizes, row, load(sizes, row, LANES) + popcount(load(planes, first + row, LANES)))
        for part in range(8):
            _fetch_part(words, ahead, part)
            _swap_corners(planes, first + part * LANES, 8, _BYTE_MASKS)
        for part in range(8):
            _fetch_part(words, ahead, 8 + part)
            _swap_corners(planes, first + 8 * part * LANES, 1, _BIT_MASKS)


@helper
def _fetch_part(words: Array, start: int, part: int) -> None:
    """A sixteenth of BLOCK words."""
    for line in range(4):
        prefetch(words, start + (4 * part + line) * LANES)


@helper
def to_bytes(number: Array) -> None:
    """Turn a number's digits into its low and high bytes, for `counts_at`."""
    for at in range(0, NUMBER, 8 * LANES):
        _swap_corners(number, at, 1, _BIT_MASKS)


@helper
def counts_at(number: Array, vector: int, byte: int) -> Lanes:
    """As uint32, the COUNT_LANES values that follow position `64 * vector + 16 * byte`."""
    low = reinterpret(load(number, vector * LANES, LANES), np.uint32) >> 8 * byte
    high = reinterpret(load(number, (vector + 8) * LANES, LANES), np.uint32) >> 8 * byte
    return (low & 0xFF) | ((high & 0xFF) << 8)


@helper
def row_at(position: int) -> int:
    """The row whose value `counts_at` gives at this position."""
    vector, byte, lane, half = position >> 6, position >> 4 & 3, position >> 1 & 7, position & 1
    return LANES * (32 * half + 8 * byte + vector) + lane


@helper
def _load_eight(words: Array, at: int, step: int) -> tuple[Lanes, ...]:
    return (
        load_clipped(words, at, LANES),
        load_clipped(words, at + step, LANES),
        load_clipped(words, at + 2 * step, LANES),
        load_clipped(words, at + 3 * step, LANES),
        load_clipped(words, at + 4 * step, LANES),
        load_clipped(words, at + 5 * step, LANES),
        load_clipped(words, at + 6 * step, LANES),
        load_clipped(words, at + 7 * step, LANES),
    )


@helper
def _store_eight(words: Array, at: int, step: int, vectors: tuple[Lanes, ...]) -> None:
    for index in range(8):
        store(words, at + index * step, vectors[index])


@helper
def _swap_corners(planes: Array, at: int, gap: int, masks: tuple[int, int, int]) -> None:
    """Three rounds of the transposition of bits, in registers, on eight vectors `gap` apart."""
    step, (wide, middle, narrow) = gap * LANES, masks
    a, e = _swap(load(planes, at, LANES), load(planes, at + 4 * step, LANES), 4 * gap, wide)
    b, f = _swap(load(planes, at + step, LANES), load(planes, at + 5 * step, LANES), 4 * gap, wide)
    c, g = _swap(
        load(planes, at + 2 * step, LANES), load(planes, at + 6 * step, LANES), 4 * gap, wide
    )
    d, h = _swap(
        load(planes, at + 3 * step, LANES), load(planes, at + 7 * step, LANES), 4 * gap, wide
    )
    a, c = _swap(a, c, 2 * gap, middle)
    b, d = _swap(b, d, 2 * gap, middle)
    e, g = _swap(e, g, 2 * gap, middle)
    f, h = _swap(f, h, 2 * gap, middle)
    a, b = _swap(a, b, gap, narrow)
    c, d = _swap(c, d, gap, narrow)
    e, f = _swap(e, f, gap, narrow)
    g, h = _swap(g, h, gap, narrow)
    _store_eight(planes, at, step, (a, b, c, d, e, f, g, h))


@helper
def _swap(upper: Lanes, lower: Lanes, shift: int, mask: int) -> tuple[Lanes, Lanes]:
    low, high = unsigned(mask), ~unsigned(mask)
    return (
        (upper & low) | ((lower << unsigned(shift)) & high),
        ((upper >> unsigned(shift)) & low) | (lower & high),
    )


@helper
def clear(number: Array) -> None:
    for at in range(0, NUMBER, LANES):
        store(number, at, repeat(unsigned(0), LANES))


@helper
def add_planes(
    planes: Array, places: Array, start: int, stop: int, n_digits: int, sums: Array
) -> None:
    """Add the planes at `places[start:stop]` to `sums`, by carry-save adders."""
    ones, twos, fours = _digit(sums, 0), _digit(sums, 1), _digit(sums, 2)
    eights, sixteens = _digit(sums, 3), _digit(sums, 4)
    thirty_twos, sixty_fours = _digit(sums, 5), _digit(sums, 6)
    for stretch in range(start, stop, 1 << _HELD_DIGITS):  # Each overflows at most once.
        overflow = repeat(unsigned(0), LANES)
        for first in range(stretch, min(stop, stretch + (1 << _HELD_DIGITS)), 32):
            carry = repeat(unsigned(0), LANES)
            if first + 32 <= stop:
                ones, twos, fours, a = _add_eight(planes, places, first, ones, twos, fours)
                ones, twos, fours, b = _add_eight(planes, places, first + 8, ones, twos, fours)
                eights, early = _add(eights, a, b)
                ones, twos, fours, a = _add_eight(planes, places, first + 16, ones, twos, fours)
                ones, twos, fours, b = _add_eight(planes, places, first + 24, ones, twos, fours)
                eights, late = _add(eights, a, b)
                sixteens, carry = _add(sixteens, early, late)
            else:
                for at in range(first, stop, ADDED_AT_ONCE):
                    ones, twos, fours, a = _add_eight(planes, places, at, ones, twos, fours)
                    eights, a = eights ^ a, eights & a
                    sixteens, carry = sixteens ^ a, carry | (sixteens & a)
            thirty_twos, carry = thirty_twos ^ carry, thirty_twos & carry
            sixty_fours, overflow = sixty_fours ^ carry, overflow | (sixty_fours & carry)
        for digit in range(_HELD_DIGITS, n_digits):
            held = _digit(sums, digit)
            store(sums, digit * LANES, held ^ overflow)
            overflow = held & overflow
    for digit, held in enumerate((ones, twos, fours, eights, sixteens, thirty_twos, sixty_fours)):
        store(sums, digit * LANES, held)


@helper
def _digit(number: Array, digit: int) -> Lanes:
    return load(number, digit * LANES, LANES)


@helper
def _add_eight(
    planes: Array, places: Array, at: int, ones: Lanes, twos: Lanes, fours: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """As a tree, so that each digit waits on one adder only."""
    early, a = _add_two(planes, places, at + 1, _plane(planes, places, at))
    late, b = _add_two(planes, places, at + 4, _plane(planes, places, at + 3))
    early, c = _add_two(planes, places, at + 6, early)
    ones, d = _add(ones, early, late)
    a, first = _add(c, a, b)
    twos, second = _add(twos, a, d)
    fours, carry = _add(fours, first, second)
    return ones, twos, fours, carry


@helper
def _add_two(planes: Array, places: Array, at: int, to: Lanes) -> tuple[Lanes, Lanes]:
    return _add(to, _plane(planes, places, at), _plane(planes, places, at + 1))


@helper
def _plane(planes: Array, places: Array, at: int) -> Lanes:
    return load(planes, places[unsigned(at)], LANES)


@helper
def _add(late: Lanes, a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """A full adder on every bit: the sum and the carry, each one instruction after `late`."""
    differing = a ^ b
    return differing ^ late, _choose(differing, late, a)


@helper
def subtract_from(minuend: Array, number: Array, n_digits: int) -> None:
    """`number = minuend - number`."""
    borrow = repeat(unsigned(0), LANES)
    for at in range(0, n_digits * LANES, LANES):
        taken = load(number, at, LANES)
        differing = load(minuend, at, LANES) ^ taken
        store(number, at, differing ^ borrow)
        borrow = _choose(differing, taken, borrow)


@helper
def keep_greater(new: Array, most: Array, n_digits: int) -> None:
    """`most = max(most, new)`."""
    greater = repeat(unsigned(0), LANES)
    for at in range(0, n_digits * LANES, LANES):  # The highest digit that differs decides.
        digit = load(new, at, LANES)
        greater = _choose(digit ^ load(most, at, LANES), digit, greater)
    for at in range(0, n_digits * LANES, LANES):
        store(most, at, _choose(greater, load(new, at, LANES), load(most, at, LANES)))


@helper
def _choose(mask: Lanes, if_set: Lanes, if_clear: Lanes) -> Lanes:
    return if_clear ^ (mask & (if_set ^ if_clear))
