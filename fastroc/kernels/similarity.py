"""Tanimoto similarity to the nearest query: row by row, or a block of rows at once, as planes.

The bits that a query shares with every row of a block are the sum of the planes at its own set
bits. Queries that overlap form a *team*, which adds each plane once however many members set it.
The planes are put in *runs* by which members set them, and the runs in Gray code order, so that
one member joins or leaves between a run and the next. One sum goes through all the runs, and a
member's count is what the sum gained while that member was in.
"""

from typing import NamedTuple

import numpy as np

from fastroc.kernels.planes import (
    ADDED_AT_ONCE,
    BLOCK,
    COUNT_LANES,
    LANES,
    WORD_STRIDE,
    ZERO_PLANE,
    add_planes,
    clear,
    counts_at,
    keep_greater,
    row_at,
    slice_block,
    subtract_from,
    to_bytes,
)
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import (
    load,
    popcount,
    repeat,
    signed,
    store,
    trailing_zeros,
    unsigned,
    where,
)

LARGEST_TEAM = 6
_RUN_COST = 32  # What starting and ending a run costs, in planes added.
PRODUCT_LIMIT = 1 << 32  # On a query's size times the sum of its size and a row's.

_LOW_HALF = np.uint64((1 << 32) - 1)


class Plan(NamedTuple):
    """Queries, in order of size, as the planes to add."""

    sizes: Array
    teams: Array  # How many members each has.
    places: Array  # Where each plane starts, run after run.
    run_starts: Array  # In `places`, and then its end.


class Room(NamedTuple):
    """Working memory for a block. The last three are uint32, in the order of `row_at`."""

    planes: Array  # Zeros at first, as are the numbers.
    numbers: Array  # One for each member, the sum over runs, and the most shared at one size.
    row_sizes: Array
    own: Array  # The rows' sizes again.
    shared: Array  # The bits shared with the nearest query so far,
    both: Array  # and the sum of the two sizes.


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
            both = signed(total >> unsigned(32)) + sizes[query]
            best[row] = max(best[row], _tanimoto(shared, both))


@helper
def _tanimoto(shared: int, both_sizes: int) -> float:
    return shared / max(both_sizes - shared, 1)


@kernel
def form_teams(queries: Array, teams: Out) -> int:
    """Put the size of each team of neighbouring queries in `teams`, and return how many."""
    first = n_teams = 0
    while first < len(queries):
        least = np.inf
        for size in range(1, min(LARGEST_TEAM, len(queries) - first) + 1):
            cost = _RUN_COST * ((1 << size) - 1)
            for word in range(queries.shape[1]):
                bits = unsigned(0)
                for query in range(first, first + size):
                    bits |= queries[query, word]
                cost += signed(popcount(bits))
            if cost / size >= least:
                break
            least, teams[n_teams] = cost / size, size
        first += teams[n_teams]
        n_teams += 1
    return n_teams


@kernel
def list_runs(queries: Array, teams: Array, places: Out, run_starts: Out) -> None:
    """List where each run's planes start, padded to a multiple of ADDED_AT_ONCE.

    `places` has room for that many more at its end.
    """
    first = run = at = run_starts[0] = 0
    for team in teams:
        for step in range(1, 1 << team):
            members = step ^ (step >> 1)
            for word in range(queries.shape[1]):
                bits = ~unsigned(0)
                for member in range(team):
                    held = queries[first + member, word]
                    bits &= held if members >> member & 1 else ~held
                at = _list_bits(bits, word * WORD_STRIDE, places, at)
            places[at : at + ADDED_AT_ONCE] = ZERO_PLANE
            at += -at % ADDED_AT_ONCE
            run += 1
            run_starts[run] = at
        first += team


@helper
def _list_bits(bits: int, first_plane: int, places: Array, at: int) -> int:
    """Return where the list then ends. Writing a few places too many spares a branch on each."""
    end = at + signed(popcount(bits))
    while True:
        for spot in range(4):
            places[unsigned(at + spot)] = first_plane + trailing_zeros(bits) * LANES
            bits &= bits - unsigned(1)
        at += 4
        if at >= end:
            return end


@kernel
def nearest_by_planes(library: Array, n_words: int, plan: Plan, room: Room, best: Out) -> None:
    """As `nearest_by_rows`, with the library's rows end to end."""
    sizes, most = plan.sizes, room.numbers[LARGEST_TEAM + 1]
    for first in range(0, len(best), BLOCK):
        slice_block(library, first * n_words, n_words, room.planes, room.row_sizes)
        for at in range(BLOCK):
            room.own[at] = room.row_sizes[unsigned(row_at(at))]
        room.shared[:], room.both[:] = 0, 1
        query = run = 0
        for team in plan.teams:
            n_digits = 0
            while sizes[query + team - 1] >> n_digits:
                n_digits += 1
            _count_shared(plan, run, team, n_digits, room)
            run += (1 << team) - 1
            for member in range(team):
                # Of queries of one size, the nearest shares the most bits.
                keep_greater(room.numbers[member], most, n_digits)
                query += 1
                if query == len(sizes) or sizes[query] != sizes[query - 1]:
                    _keep_nearer(most, sizes[query - 1], room)
                    clear(most)
        for at in range(BLOCK):
            row = first + row_at(at)
            if row < len(best):
                nearest = _tanimoto(signed(room.shared[at]), signed(room.both[at]))
                best[row] = max(best[row], nearest)


@helper
def _count_shared(plan: Plan, first_run: int, team: int, n_digits: int, room: Room) -> None:
    """Leave in the first of `room.numbers` the bits that each member shares with each row."""
    # A lone member's count is the total itself.
    total_at = team if team > 1 else 0
    total = room.numbers[total_at]
    for number in range(total_at + 1):
        clear(room.numbers[number])
    for step in range(1, 1 << team):
        start, stop = plan.run_starts[first_run + step - 1], plan.run_starts[first_run + step]
        add_planes(room.planes, plan.places, start, stop, n_digits, total)
        if team > 1:
            # Taken as a member joins and again as it leaves, the total leaves the gain between.
            changing = min(trailing_zeros(step + 1), team - 1)
            subtract_from(total, room.numbers[changing], n_digits)


@helper
def _keep_nearer(most: Array, size: int, room: Room) -> None:
    """Similarity rises with shared / both, and fractions compare without a division."""
    to_bytes(most)
    for vector in range(8):
        for byte in range(4):
            at = 64 * vector + COUNT_LANES * byte
            shared, both = counts_at(most, vector, byte), load(room.own, at, COUNT_LANES) + size
            old_shared = load(room.shared, at, COUNT_LANES)
            old_both = load(room.both, at, COUNT_LANES)
            nearer = shared * old_both > old_shared * both
            store(room.shared, at, where(nearer, shared, old_shared))
            store(room.both, at, where(nearer, both, old_both))
