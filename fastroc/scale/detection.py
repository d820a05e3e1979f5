"""Whether a call's arguments are read in chunks, and by which driver."""

from collections.abc import Sequence

import numpy as np

from fastroc.inputs.arrays import ArrayLike, is_dask
from fastroc.inputs.errors import check_same_length
from fastroc.ranking.build import ROWS_PER_RARE_POSITIVE
from fastroc.scale import limits, mapped
from fastroc.scale.on_dask import DaskColumns
from fastroc.scale.source import Source

LEAST_MAPPED_ROWS = 1 << 23  # Fewer are quicker ranked at once, in a few hundred megabytes.
_SAMPLED_LABELS = 1 << 10


def chunked_source(
    columns: Sequence[ArrayLike],
    names: Sequence[str],
    wants_rows: bool = False,
    n_jobs: int | None = None,
    progress: bool | str = "auto",
    bytes_per_sorted_row: int = limits.BYTES_PER_JUDGED_ROW,
) -> Source | None:
    """None if the columns are to be ranked in memory.

    Dask collections never are. Large memory-mapped arrays are only if there is room, and the
    caller `wants_rows` or neither class is rare.
    """
    if any(map(is_dask, columns)):
        return DaskColumns(columns, names)
    if not any(isinstance(column, np.memmap) and column.size for column in columns):
        return None
    n_rows, n_scores = len(columns[0]), len(columns) - 1
    room = limits.memory_budget() / max(n_rows, 1)  # In bytes a row.
    if wants_rows or n_rows < LEAST_MAPPED_ROWS:
        if room >= limits.BYTES_PER_ROW * max(1, n_scores / 2):
            return None
    elif room >= bytes_per_sorted_row * n_scores and _no_class_is_rare(columns[0]):
        return None
    for name, column in zip(names, columns, strict=True):
        check_same_length(n_rows, len(column), name, names[0])
    return mapped.Slices(columns, n_jobs, progress)


def _no_class_is_rare(labels: ArrayLike) -> bool:
    """By a sample, which can only choose between routes to the same numbers."""
    if not isinstance(labels, np.ndarray) or labels.dtype.kind not in "biufUS":
        return False
    sample = labels[np.random.default_rng(0).integers(len(labels), size=_SAMPLED_LABELS)]
    _, counts = np.unique(sample, return_counts=True)
    return bool(np.count_nonzero(counts * ROWS_PER_RARE_POSITIVE > sample.size) > 1)
