"""Whether a call's arguments are read in chunks, and by which driver."""

from collections.abc import Sequence

import numpy as np

from fastroc.inputs.arrays import ArrayLike, is_dask
from fastroc.inputs.errors import check_same_length
from fastroc.scale import limits, mapped
from fastroc.scale.on_dask import DaskColumns
from fastroc.scale.source import Source

LEAST_MAPPED_ROWS = 1 << 23  # Fewer are quicker ranked at once, in a few hundred megabytes.


def chunked_source(
    columns: Sequence[ArrayLike],
    names: Sequence[str],
    wants_rows: bool = False,
    n_jobs: int | None = None,
    progress: bool | str = "auto",
) -> Source | None:
    """None if the columns are to be ranked in memory.

    Dask collections never are. Large memory-mapped arrays are only if the caller `wants_rows` and
    there is room.
    """
    if any(map(is_dask, columns)):
        return DaskColumns(columns, names)
    if not any(isinstance(column, np.memmap) and column.size for column in columns):
        return None
    n_rows = len(columns[0])
    fits = n_rows * limits.BYTES_PER_ROW <= limits.memory_budget()
    if fits and (wants_rows or n_rows < LEAST_MAPPED_ROWS):
        return None
    for name, column in zip(names, columns, strict=True):
        check_same_length(n_rows, len(column), name, names[0])
    return mapped.Slices(columns, n_jobs, progress)
