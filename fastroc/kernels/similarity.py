"""Tanimoto similarity to the nearest query: row by row, or a block of rows at once, as planes.

The bits that a query shares with every row of a block are the sum of the planes at its own set
bits. Queries that overlap form a *team*, which adds each plane once however many members set it.
The planes are put in *runs* by which members set them, and the runs in Gray code order, so that
one member joins or leaves between a run and the next. One sum goes through all the runs, and a
member's count is what the sum gained while that member was in.
"""

import numpy as np

from fastroc.kernels.planes import (
    ADDED_AT_ONCE,
    BLOCK,
    COUNT_LANES,
    FEWEST_DIGITS,
    LANES,
    MOST_DIGITS,
    NUMBER,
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

import os
LARGEST_TEAM = 6
RUN_COST = int(os.environ.get("RC", 24))  # In planes added, padding included.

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
            cost = RUN_COST * ((1 << size) - 1)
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
def list_runs(queries: Array, teams: Array, places: Out, run_ends: Out) -> None:
    """List where each run's planes start, padded to a multiple of ADDED_AT_ONCE."""
    first = run = at = 0
    for team in teams:
        for step in range(1, 1 << team):
            members = step ^ (step >> 1)
            for word in range(queries.shape[1]):
                bits = ~unsigned(0)
                for member in range(team):
                    held = queries[first + member, word]
                    bits &= held if members >> member & 1 else ~held
                while bits:
                    places[at] = word * WORD_STRIDE + trailing_zeros(bits) * LANES
                    bits &= bits - unsigned(1)
                    at += 1
            while at % ADDED_AT_ONCE:
                places[at] = ZERO_PLANE
                at += 1
            run_ends[run] = at
            run += 1
        first += team


@kernel
def nearest_by_planes(
    library: Array,
    n_words: int,
    plan: tuple[Array, Array, Array, Array],
    planes: Out,
    numbers: Out,
    row_sizes: Out,
    counts: Out,
    best: Out,
) -> None:
    """As `nearest_by_rows`, on a flat library, for queries in order of size."""
    sizes, teams, places, run_ends = plan
    total, most = numbers[LARGEST_TEAM], numbers[LARGEST_TEAM + 1]
    own, shared, both = counts[:BLOCK], counts[BLOCK : 2 * BLOCK], counts[2 * BLOCK :]
    for first in range(0, len(best), BLOCK):
        slice_block(library, first * n_words, n_words, planes, row_sizes)
        for at in range(BLOCK):
            own[at], shared[at], both[at] = row_sizes[unsigned(row_at(at))], 0, 1
        query = run = start = 0
        for team in teams:
            n_digits = FEWEST_DIGITS
            while sizes[query + team - 1] >> n_digits:
                n_digits += 1
            clear(total, 0, n_digits)
            for member in range(team if team > 1 else 0):
                clear(numbers[member], 0, n_digits)
            for step in range(2, (1 << team) + 1):
                add_planes(planes, places, start, run_ends[run], n_digits, total)
                start, run = run_ends[run], run + 1
                if team > 1:
                    member = min(trailing_zeros(step), team - 1)
                    subtract_from(total, numbers[member], n_digits)
            for member in range(team):
                keep_greater(numbers[member if team > 1 else LARGEST_TEAM], most, n_digits)
                query += 1
                if query == len(sizes) or sizes[query] != sizes[query - 1]:
                    _keep_nearer(most, sizes[query - 1], own, shared, both)
        for at in range(BLOCK):
            row = first + row_at(at)
            if row < len(best):
                best[row] = max(best[row], _tanimoto(signed(shared[at]), signed(both[at])))


@helper
def _keep_nearer(most: Array, size: int, own: Array, shared: Array, both: Array) -> None:
    """Similarity rises with shared / both, and fractions compare without a division."""
    to_bytes(most)
    for vector in range(8):
        for byte in range(4):
            at = 64 * vector + COUNT_LANES * byte
            new_shared, new_both = counts_at(most, vector, byte), load(own, at, COUNT_LANES) + size
            old_shared, old_both = load(shared, at, COUNT_LANES), load(both, at, COUNT_LANES)
            nearer = new_shared * old_both > old_shared * new_both
            store(shared, at, where(nearer, new_shared, old_shared))
            store(both, at, where(nearer, new_both, old_both))
    clear(most, 0, MOST_DIGITS)
