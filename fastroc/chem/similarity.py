"""Each library molecule's Tanimoto similarity to its nearest query."""

from typing import Any

import numpy as np

from fastroc.chem.jobs import worker_count
from fastroc.chem.nearest import nearest_similarity
from fastroc.chem.packed import MOST_BITS, Fingerprints
from fastroc.inputs.arrays import as_plain, is_dask
from fastroc.kernels.runtime import Array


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
        if isinstance(library, Fingerprints) and not library.settings.agrees_with(queries.settings):
            raise ValueError(
                f"The library's fingerprints ({library.settings}) cannot be compared with the "
                f"queries' ({queries.settings}). Make both with the same settings."
            )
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
