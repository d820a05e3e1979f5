"""Divides a similarity search between the two kernels, and among threads."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from fastroc.kernels import similarity as kernels
from fastroc.kernels.planes import ADDED_AT_ONCE, BLOCK, LANES, NUMBER, WORD_STRIDE
from fastroc.kernels.runtime import Array, run_tasks
from fastroc.kernels.runtime.alignment import aligned
from fastroc.progress import Progress

_QUERY_BITS_AT_ONCE = 1 << 25
# Costs are in word operations, about a tenth of a nanosecond each.
_PAIR_COST = 16  # Of a row and a query compared by rows, beyond their words.
_SLICING_COST = 5  # For each word of a row.
_LISTING_COST = 25  # For each bit that a query sets.
_PLANES_PER_COST = 200  # Added, for one row.
_TASK_COST = 1 << 27
_WORTH_THREADS = 1 << 21
_TASK_BYTES = 1 << 24  # A mapped library may have to come from a slow disk.


class _Search(NamedTuple):
    run: Callable[[Array, Array], None]  # Takes rows, and raises their best similarities.
    n_queries: int
    row_cost: int


def nearest_similarity(
    library: Array, queries: Array, n_threads: int = 1, progress: bool | str = False
) -> Array:
    """`max_similarity` on two matrices of words of one width, unchecked. Rows are independent."""
    best = np.zeros(len(library))
    with Progress("Similarity", len(library) * len(queries), progress) as bar:

        def work(search: _Search, rows: slice) -> None:
            search.run(_native(library[rows]), best[rows])
            bar.advance(len(best[rows]) * search.n_queries)

        for search in _searches(queries, len(library)):
            n_used = n_threads if len(library) * search.row_cost > _WORTH_THREADS else 1
            most_rows = min(_TASK_COST // search.row_cost, _TASK_BYTES // (8 * library.shape[1]))
            n_rows = (min(most_rows, len(library) // n_used) // BLOCK + 1) * BLOCK
            tasks = [slice(start, start + n_rows) for start in range(0, len(library), n_rows)]
            run_tasks(partial(work, search), tasks, n_used)
    return best


def _searches(queries: Array, n_rows: int) -> Iterator[_Search]:
    """A search for each batch of queries, by the kernel that is quicker for it."""
    n_words = queries.shape[1]
    at_once = _QUERY_BITS_AT_ONCE // (64 * n_words)
    for start in range(0, len(queries), at_once):
        batch = _native(queries[start : start + at_once])
        sizes = np.bitwise_count(batch).sum(axis=1, dtype=np.int64)
        n_set, largest = int(sizes.sum()), int(sizes.max())
        by_rows = len(batch) * (n_words + _PAIR_COST)
        by_planes = _SLICING_COST * (n_words + 4) + len(batch) + n_set // _PLANES_PER_COST
        saving = n_rows * by_rows - max(n_rows, BLOCK) * by_planes
        fits = largest * (largest + 64 * n_words) < kernels.PRODUCT_LIMIT
        if fits and saving > _LISTING_COST * n_set:
            yield _Search(partial(_by_planes, _plan(batch, sizes)), len(batch), by_planes)
        else:
            yield _Search(partial(_by_rows, batch, sizes), len(batch), by_rows)


def _by_rows(queries: Array, sizes: Array, rows: Array, best: Array) -> None:
    kernels.nearest_by_rows(rows, queries, sizes, best)


def _by_planes(plan: kernels.Plan, rows: Array, best: Array) -> None:
    kernels.nearest_by_planes(rows.ravel(), rows.shape[1], plan, _room(rows.shape[1]), best)


def _plan(queries: Array, sizes: Array) -> kernels.Plan:
    order = np.argsort(sizes)
    queries, sizes, teams = queries[order], sizes[order], np.empty(len(order), np.int64)
    teams = teams[: kernels.form_teams(queries, teams)]
    n_runs = ((1 << teams) - 1).sum()
    places = np.empty(sizes.sum() + (n_runs + 1) * ADDED_AT_ONCE, np.int32)
    run_starts = np.empty(n_runs + 1, np.int64)
    kernels.list_runs(queries, teams, places, run_starts)
    return kernels.Plan(sizes, teams, places, run_starts)


def _room(n_words: int) -> kernels.Room:
    return kernels.Room(
        aligned((n_words + -n_words % LANES) * WORD_STRIDE, np.uint64, np.zeros),
        aligned((kernels.LARGEST_TEAM + 2) * NUMBER, np.uint64, np.zeros).reshape(-1, NUMBER),
        aligned(BLOCK, np.uint64),
        *aligned(3 * BLOCK, np.uint32).reshape(3, BLOCK),
    )


def _native(words: Array) -> Array:
    return np.require(words, np.uint64, ["C", "A", "E"])
