"""The plain functions on Dask collections and large memory-mapped arrays."""

from fastroc.inputs.arrays import ArrayLike, is_dask
from fastroc.scale import limits
from fastroc.scale.detection import chunked_source
from fastroc.scale.on_dask import DaskColumns
from fastroc.scale.source import Source


def is_one_column(values: ArrayLike) -> bool:
    n_dimensions = getattr(values, "ndim", 1)
    return n_dimensions == 1 or (n_dimensions == 2 and values.shape[1] == 1)


def ranked_in_chunks(
    y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike
) -> Source | None:
    """None unless these are two vectors that call for it."""
    if not (is_one_column(y_true) and is_one_column(y_score)):
        return None
    weighted = sample_weight is not None
    source = chunked_source(
        [y_true, y_score],
        ["y_true", "y_score"],
        weighted,
        progress=False,
        bytes_per_sorted_row=limits.BYTES_PER_SORTED_ROW,
    )
    if source is not None and weighted:
        raise limits.needs_rows("sample_weight")
    return source


def on_dask(
    y_true: ArrayLike, other: ArrayLike, name: str, sample_weight: ArrayLike
) -> Source | None:
    """For metrics that add up over rows, with weights or without. None unless they are on Dask."""
    if not (is_dask(y_true) or is_dask(other)) or not is_one_column(y_true):
        return None
    given = {"y_true": y_true, name: other, "sample_weight": sample_weight}
    names = [name for name, values in given.items() if values is not None]
    return DaskColumns([given[name] for name in names], names)
