"""Each library molecule's Tanimoto similarity to its nearest query."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fastroc.chem.jobs import worker_count
from fastroc.chem.packed import MOST_BITS, Fingerprints
from fastroc.inputs.arrays import as_plain, is_dask
from fastroc.kernels import similarity as kernels
from fastroc.kernels.runtime import Array, run_tasks
from fastroc.kernels.runtime.alignment import aligned
from fastroc.progress import Progress

Search = Callable[[Array, Array], None]

_FEWEST_FOR_PLANES = 6  # Queries, to repay slicing the library.
_QUERY_BITS_AT_ONCE = 1 << 25
# Costs are in word operations for one row, about a tenth of a nanosecond each.
_SLICING_COST = 8
_TASK_COST = 1 << 27
_WORTH_THREADS = 1 << 21
_TASK_BYTES = 1 << 24  # A mapped library may have to come from a slow disk.


def max_similarity(
    library: Any, queries: Any, *, n_jobs: int | None = None, progress: bool | str = "auto"
) -> Array:
    """The Tanimoto similarity of each row of `library` to the nearest of `queries`, as float64.

    Each is a `Fingerprints` or a uint64 array with a row of words for each molecule. The library
    may be memory-mapped, and is not copied. A library molecule that did not parse gets NaN; such
    a query raises, as do fingerprints made with differing settings. A library that is a Dask array
    gives a Dask array.
    """
    n_workers = worker_count(n_jobs, progress)
    if is_dask(library):
        return _on_dask(library, queries)
    library_words, query_words = _words("library", library), _words("queries", queries)
    if isinstance(queries, Fingerprints):
        queries.require_valid("The queries")
        if isinstance(library, Fingerprints):
            _check_same_settings(library, queries)
    if library_words.shape[1] != query_words.shape[1]:
        raise ValueError(
            f"The library has {library_words.shape[1]:,} words in a row but the queries have "
            f"{query_words.shape[1]:,}. Make both with the same settings."
        )
    if len(query_words) == 0:
        raise ValueError("queries is empty. Pass at least one fingerprint to compare with.")
    best = nearest_similarity(library_words, query_words, n_workers, progress)
    if isinstance(library, Fingerprints):
        best[list(library.failures)] = np.nan
    return best


def _on_dask(library: Any, queries: Any) -> Any:
    import dask

    if library.ndim != 2:
        raise TypeError(
            f"library must have a row of words for each molecule, not shape {library.shape}."
        )
    max_similarity(np.zeros((1, library.shape[1]), library.dtype), queries)  # Checks them, now.
    # As a node of their own, the queries travel to each worker once.
    shared = dask.delayed(_words("queries", queries), traverse=False)
    whole_rows = library.rechunk({1: -1})
    return whole_rows.map_blocks(nearest_similarity, shared, drop_axis=1, meta=np.empty(0))


def _words(name: str, given: Any) -> Array:
    words = given.words if isinstance(given, Fingerprints) else as_plain(given, name)
    is_words = words.dtype.kind == "u" and words.dtype.itemsize == 8 and words.ndim in (1, 2)
    if not is_words or np.ma.is_masked(given):
        raise TypeError(
            f"{name} must be Fingerprints, or a plain uint64 array with a row of packed words for "
            f"each molecule, not {type(given).__name__} of {words.dtype} with shape {words.shape}."
        )
    words = np.atleast_2d(words)
    if not 0 < words.shape[1] <= MOST_BITS // 64:
        raise ValueError(
            f"{name} has {words.shape[1]:,} words in a row; it may have 1 to {MOST_BITS // 64:,}."
        )
    return words


def _check_same_settings(library: Fingerprints, queries: Fingerprints) -> None:
    ours, theirs = library.settings, queries.settings
    both_known = ours.kind is not None and theirs.kind is not None
    if ours.n_bits != theirs.n_bits or (both_known and ours != theirs):
        raise ValueError(
            f"The library's fingerprints ({ours}) cannot be compared with the queries' ({theirs}). "
            "Make both with the same settings."
        )


def nearest_similarity(
    library: Array, queries: Array, n_threads: int = 1, progress: bool | str = False
) -> Array:
    """`max_similarity` on two matrices of words of one width, unchecked. Rows are independent."""
    best = np.zeros(len(library))
    with Progress("Similarity", len(library) * len(queries), progress) as bar:

        def work(search: Search, n_queries: int, rows: slice) -> None:
            search(_native(library[rows]), best[rows])
            bar.advance(len(best[rows]) * n_queries)

        for search, n_queries, row_cost in _searches(queries):
            n_used = n_threads if len(library) * row_cost > _WORTH_THREADS else 1
            most_rows = min(_TASK_COST // row_cost, _TASK_BYTES // (8 * library.shape[1]))
            n_rows = min(most_rows, len(library) // n_used)
            n_rows = (n_rows // kernels.BLOCK + 1) * kernels.BLOCK
            tasks = [slice(start, start + n_rows) for start in range(0, len(library), n_rows)]
            run_tasks(partial(work, search, n_queries), tasks, n_used)
    return best


def _searches(queries: Array) -> Iterator[tuple[Search, int, int]]:
    """For each batch of queries: what searches rows for them, how many they are, and its cost."""
    n_words = queries.shape[1]
    at_once = _QUERY_BITS_AT_ONCE // (64 * n_words)
    for start in range(0, len(queries), at_once):
        batch = _native(queries[start : start + at_once])
        sizes = np.bitwise_count(batch).sum(axis=1, dtype=np.int64)
        if len(batch) < _FEWEST_FOR_PLANES:
            yield partial(_by_rows, batch, sizes), len(batch), len(batch) * (n_words + 16)
            continue
        # An empty query is at 0 from everything.
        order = np.argsort(sizes)[np.count_nonzero(sizes == 0) :]
        sizes = sizes[order]
        batch, teams = batch[order], np.empty(len(order), np.int64)
        teams = teams[: kernels.form_teams(batch, teams)]
        run_ends = np.empty(((1 << teams) - 1).sum(), np.int64)
        places = np.empty(sizes.sum() + 8 * len(run_ends), np.int32)
        kernels.list_runs(batch, teams, places, run_ends)
        cost = _SLICING_COST * n_words + int(run_ends[-1]) // 32 + len(batch)
        yield partial(_by_planes, (sizes, teams, places, run_ends)), len(batch), cost


def _by_rows(queries: Array, sizes: Array, rows: Array, best: Array) -> None:
    kernels.nearest_by_rows(rows, queries, sizes, best)


def _by_planes(plan, rows: Array, best: Array) -> None:
    planes = aligned((rows.shape[1] + 7) * kernels.WORD_STRIDE, np.uint64, np.zeros)
    digits = aligned(8 * kernels.NUMBER, np.uint64, np.zeros).reshape(8,-1)
    kernels.nearest_by_planes(rows.ravel(), rows.shape[1], plan, planes, digits, aligned(512, np.uint64), aligned(3*512, np.uint32), best)


def _native(words: Array) -> Array:
    return np.require(words, np.uint64, ["C", "A", "E"])
