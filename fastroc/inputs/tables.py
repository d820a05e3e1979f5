"""Tables whose columns have names."""

from collections.abc import Mapping
from typing import Any

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.errors import listing


def named_columns(table: Any, name: str) -> Mapping[Any, ArrayLike] | None:
    """The columns of a mapping, a pandas or Polars frame or an Arrow table; else None."""
    if isinstance(table, Mapping):
        return table
    if not hasattr(type(table), "columns") or getattr(table, "ndim", 2) == 1:  # A Dask series has.
        return None
    names = list(table.column_names if hasattr(type(table), "column_names") else table.columns)
    if len(set(names)) < len(names):
        raise ValueError(f"{name} repeats a column name: {listing(names)}. Give each its own.")
    return {column: table[column] for column in names}
