"""Tanimoto similarity to the nearest query: row by row, or 512 rows at once, bit-sliced.

A *plane* is one bit of each of a block's 512 rows. The bits that a query shares with every row are
the sum of the planes at its own set bits, so a query costs a few instructions per set bit for the
whole block, and no popcount. Numbers are kept the same way, a plane for each binary digit.
"""

import numpy as np

from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import (
    Lanes,
    cast,
    load,
    popcount,
    repeat,
    signed,
    store,
    trailing_zeros,
    unsigned,
    where,
)

LANES = 8
BLOCK = 64 * LANES
# A word's 64 planes, then one of zeros: it pads queries, and spreads words over the cache's sets.
WORD_STRIDE = BLOCK + LANES
ADDED_AT_ONCE = 8
MOST_DIGITS = 32

_HELD_DIGITS = 5  # The lowest digits of a sum stay in registers.
_LOW_BIT_OF_HALVES = np.uint64(1 | 1 << 32)
_LOW_HALF = np.uint64((1 << 32) - 1)


@kernel
def nearest_by_rows(library: Array, queries: Array, sizes: Array, best: Out) -> None:
    """Raise `best` to each row's similarity to any query. `sizes` counts the queries' set bits."""
    n_words = queries.shape[1]
    in_lanes = n_words - n_words % LANES
    for row in range(len(best)):
        words = library[row]
        for query in range(len(queries)):
            # One sum holds two counts: shared bits in its low half, the row's own in its high.
            asked, sums = queries[query], repeat(unsigned(0), LANES)
            for word in range(0, in_lanes, LANES):
                held = load(words, word, LANES)
                sums = sums + popcount(held & load(asked, word, LANES)) + (popcount(held) << 32)
            total = unsigned(0)
            for lane in range(LANES):
                total += sums[lane]
            for word in range(in_lanes, n_words):
                held = words[unsigned(word)]
                total += popcount(held & asked[unsigned(word)]) + (popcount(held) << unsigned(32))
            shared = signed(total & _LOW_HALF)
            either = signed(total >> unsigned(32)) + sizes[query] - shared
            best[row] = max(best[row], shared / max(either, 1))


@kernel
def list_planes(queries: Array, places: Out) -> None:
    """Where the planes of each query's set bits start, padded to a multiple of ADDED_AT_ONCE."""
    at = 0
    for query in range(len(queries)):
        for word in range(queries.shape[1]):
            bits = queries[query, word]
            while bits:
                places[at] = word * WORD_STRIDE + trailing_zeros(bits) * LANES
                bits &= bits - unsigned(1)
                at += 1
        while at % ADDED_AT_ONCE:
            places[at] = BLOCK
            at += 1


@kernel
def nearest_by_planes(
    library: Array,
    places: Array,
    sizes: Array,
    planes: Out,
    digits: Out,
    totals: Out,
    best: Out,
) -> None:
    """As `nearest_by_rows`, for the queries in `places`, none empty, in order of size.

    `planes`, `digits` and `totals` are room to work in; `planes` starts as zeros.
    """
    shared, most = digits[: MOST_DIGITS * LANES], digits[MOST_DIGITS * LANES :]
    row_sizes, nearest = totals[:BLOCK], totals[BLOCK:]
    for first in range(0, len(best), BLOCK):
        n_rows = min(BLOCK, len(best) - first)
        _slice_block(library[first : first + n_rows], planes, row_sizes)
        nearest[:] = 0
        start = 0
        for query in range(len(sizes)):
            size, n_digits = sizes[query], _HELD_DIGITS
            while size >> n_digits:
                n_digits += 1
            stop = start + -(-size // ADDED_AT_ONCE) * ADDED_AT_ONCE
            _add_planes(planes, places, start, stop, n_digits, shared)
            start = stop
            # Of queries of one size, the nearest shares the most bits: only that one is divided.
            _keep_greater(shared, most, n_digits, query == 0 or sizes[query - 1] != size)
            if query == len(sizes) - 1 or sizes[query + 1] != size:
                _keep_nearer(most, n_digits, size, row_sizes, nearest)
        for row in range(n_rows):
            best[first + row] = max(best[first + row], nearest[row])


@helper
def _slice_block(rows: Array, planes: Array, row_sizes: Array) -> None:
    """Turn rows into planes, in which row `LANES * bit + lane` is that bit of that lane."""
    for row in range(len(rows)):
        size = unsigned(0)
        for word in range(rows.shape[1]):
            held = rows[unsigned(row), unsigned(word)]
            planes[unsigned(word * WORD_STRIDE + row)] = held
            size += popcount(held)
        row_sizes[row] = signed(size)
    # Each lane holds a 64 x 64 matrix of bits. Swapping ever smaller corners transposes it.
    for word in range(rows.shape[1]):
        start = word * WORD_STRIDE
        for offset in range(8):
            _swap_corners(
                planes, start + offset * LANES, 8, 0xFFFFFFFF, 0xFFFF0000FFFF, 0xFF00FF00FF00FF
            )
        for offset in range(0, 64, 8):
            _swap_corners(
                planes,
                start + offset * LANES,
                1,
                0x0F0F0F0F0F0F0F0F,
                0x3333333333333333,
                0x5555555555555555,
            )


@helper
def _swap_corners(planes: Array, at: int, gap: int, wide: int, middle: int, narrow: int) -> None:
    """Three rounds of the transposition, in registers, on eight vectors `gap` apart."""
    step = gap * LANES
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
    _store_pair(planes, at, step, _swap(a, b, gap, narrow))
    _store_pair(planes, at + 2 * step, step, _swap(c, d, gap, narrow))
    _store_pair(planes, at + 4 * step, step, _swap(e, f, gap, narrow))
    _store_pair(planes, at + 6 * step, step, _swap(g, h, gap, narrow))


@helper
def _swap(upper: Lanes, lower: Lanes, shift: int, mask: int) -> tuple[Lanes, Lanes]:
    differing = ((upper >> unsigned(shift)) ^ lower) & unsigned(mask)
    return upper ^ (differing << unsigned(shift)), lower ^ differing


@helper
def _store_pair(planes: Array, at: int, step: int, pair: tuple[Lanes, Lanes]) -> None:
    store(planes, at, pair[0])
    store(planes, at + step, pair[1])


@helper
def _add_planes(
    planes: Array, places: Array, start: int, stop: int, n_digits: int, sums: Array
) -> None:
    """Count each row's bits among the planes at `places[start:stop]`, by carry-save adders."""
    ones = twos = fours = eights = sixteens = repeat(unsigned(0), LANES)
    for digit in range(_HELD_DIGITS, n_digits):
        store(sums, digit * LANES, ones)
    rest = stop - (stop - start) % 32
    for at in range(start, rest, 32):
        ones, twos, fours, a = _add_eight(planes, places, at, ones, twos, fours)
        ones, twos, fours, b = _add_eight(planes, places, at + 8, ones, twos, fours)
        eights, first = _add(eights, a, b)
        ones, twos, fours, a = _add_eight(planes, places, at + 16, ones, twos, fours)
        ones, twos, fours, b = _add_eight(planes, places, at + 24, ones, twos, fours)
        eights, second = _add(eights, a, b)
        sixteens, carry = _add(sixteens, first, second)
        _carry_into(sums, n_digits, carry)
    for at in range(rest, stop, ADDED_AT_ONCE):
        ones, twos, fours, carry = _add_eight(planes, places, at, ones, twos, fours)
        eights, carry = eights ^ carry, eights & carry
        sixteens, carry = sixteens ^ carry, sixteens & carry
        _carry_into(sums, n_digits, carry)
    _store_pair(sums, 0, LANES, (ones, twos))
    _store_pair(sums, 2 * LANES, LANES, (fours, eights))
    store(sums, 4 * LANES, sixteens)


@helper
def _carry_into(sums: Array, n_digits: int, carry: Lanes) -> None:
    for digit in range(_HELD_DIGITS, n_digits):
        held = load(sums, digit * LANES, LANES)
        store(sums, digit * LANES, held ^ carry)
        carry = held & carry


@helper
def _add_eight(
    planes: Array, places: Array, at: int, ones: Lanes, twos: Lanes, fours: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    ones, twos, first = _add_four(planes, places, at, ones, twos)
    ones, twos, second = _add_four(planes, places, at + 4, ones, twos)
    fours, carry = _add(fours, first, second)
    return ones, twos, fours, carry


@helper
def _add_four(
    planes: Array, places: Array, at: int, ones: Lanes, twos: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    ones, first = _add(ones, _plane(planes, places, at), _plane(planes, places, at + 1))
    ones, second = _add(ones, _plane(planes, places, at + 2), _plane(planes, places, at + 3))
    twos, carry = _add(twos, first, second)
    return ones, twos, carry


@helper
def _plane(planes: Array, places: Array, at: int) -> Lanes:
    return load(planes, places[unsigned(at)], LANES)


@helper
def _add(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    """A full adder on every bit: the sum and the carry."""
    return a ^ b ^ c, (a & b) | ((a ^ b) & c)


@helper
def _keep_greater(new: Array, most: Array, n_digits: int, afresh: bool) -> None:
    greater = repeat(~unsigned(0), LANES)
    if not afresh:
        greater = repeat(unsigned(0), LANES)
        for at in range(0, n_digits * LANES, LANES):  # The highest digit that differs decides.
            digit = load(new, at, LANES)
            greater = _choose(digit ^ load(most, at, LANES), digit, greater)
    for at in range(0, n_digits * LANES, LANES):
        store(most, at, _choose(greater, load(new, at, LANES), load(most, at, LANES)))


@helper
def _choose(mask: Lanes, if_set: Lanes, if_clear: Lanes) -> Lanes:
    return if_clear ^ (mask & (if_set ^ if_clear))


@helper
def _keep_nearer(most: Array, n_digits: int, size: int, row_sizes: Array, nearest: Array) -> None:
    for bit in range(32):
        counts = repeat(unsigned(0), LANES)
        for digit in range(n_digits - 1, -1, -1):
            plane = load(most, digit * LANES, LANES)
            counts = counts + counts + ((plane >> unsigned(bit)) & _LOW_BIT_OF_HALVES)
        _divide(counts, bit * LANES, size, row_sizes, nearest)
        _divide(counts >> 32, (bit + 32) * LANES, size, row_sizes, nearest)


@helper
def _divide(counts: Lanes, row: int, size: int, row_sizes: Array, nearest: Array) -> None:
    shared = cast(cast(counts, np.int32), np.float64)
    similarity = shared / (load(row_sizes, row, LANES) + size - shared)
    so_far = load(nearest, row, LANES)
    store(nearest, row, where(similarity > so_far, similarity, so_far))
