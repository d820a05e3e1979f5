"""Any container as a NumPy array, without importing the library that it came from."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from fastroc.inputs.errors import first_row, invalid_option
from fastroc.kernels.runtime import Array

ArrayLike: TypeAlias = Any
# The values, and which of them are nulls or masked, if any. Those hold an arbitrary value.
WithGaps: TypeAlias = tuple[Array, Array | None]


def as_array(values: ArrayLike, name: str) -> Array:
    """`values` as an array, which may share their memory. Nulls and masked entries are refused."""
    if type(values) is np.ndarray and values.ndim:
        return values
    array, missing = with_gaps(values, name)
    if missing is not None:
        gap = "hidden by its mask" if np.ma.isMaskedArray(values) else "missing"
        raise ValueError(
            f"{name} has a value {gap} at {first_row(missing)}. Drop those rows or fill them in."
        )
    return array


def with_gaps(values: ArrayLike, name: str) -> WithGaps:
    """`values` as an array, and the entries that their container marks as missing."""
    library = type(values).__module__.partition(".")[0]
    array, missing = _CONVERTERS.get(library, _from_sequence)(values, name)
    if array.ndim == 0 or isinstance(values, Mapping):
        raise invalid_option(name, type(values), "a dense array, a list or a series")
    return array, missing if missing is not None and missing.any() else None


def as_vector(array: Array, name: str) -> Array:
    """One value a row: a single column is flattened, and anything else is refused."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        two_columns = array.ndim == 2 and array.shape[1] == 2
        hint = " From predict_proba, pass the positive class's column: [:, 1]."
        raise ValueError(
            f"{name} must hold one value for each row, but its shape is {array.shape}."
            + (hint if two_columns and array.dtype.kind == "f" else "")
        )
    if len(array) == 0:
        raise ValueError(f"{name} is empty. Pass at least one row.")
    return array


def missing_entries(array: Array, marked: Array | None) -> Array | None:
    """The entries that are `marked`, NaN, None or pandas.NA; None if there are none."""
    found = marked
    if array.dtype.kind in "fO":
        is_unset = np.isnan if array.dtype.kind == "f" else np.vectorize(_is_unset, [bool])
        unset = is_unset(array)
        found = unset if marked is None else unset | marked
    return found if found is not None and found.any() else None


def _is_unset(value: object) -> bool:
    # pandas.NA is asked for by name, since comparing it gives no truth value.
    return value is None or type(value).__name__ == "NAType" or value != value


def _from_sequence(values: ArrayLike, name: str) -> WithGaps:
    if np.ma.isMaskedArray(values):
        return np.asarray(values.data), np.ma.getmaskarray(values)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of unequal length. Make it rectangular.") from error
    if array.dtype.kind == "U" and isinstance(values, list | tuple) and "nan" in array:
        array = np.array(values, object)  # NumPy has turned any NaN among the strings into one.
    return array, None


def _from_pandas(values: ArrayLike, name: str) -> WithGaps:
    if values.ndim == 2:
        return _from_columns([column for _, column in values.items()], values, name)
    if isinstance(values.dtype, np.dtype):
        return values.to_numpy(), None
    missing = np.asarray(values.isna())
    if missing.any() and not missing.all():
        # Filled with a value of its own, the column keeps its dtype, and so its exact integers.
        values = values.fillna(values.dropna().take([0]).tolist()[0])
    return np.asarray(values), missing


def _from_polars(values: ArrayLike, name: str) -> WithGaps:
    if hasattr(values, "get_columns"):
        return _from_columns(values.get_columns(), values, name)
    if not hasattr(values, "null_count") or not hasattr(values, "to_numpy"):
        return _from_sequence(values, name)
    if not values.null_count():
        return values.to_numpy(), None
    filled = values.fill_null(strategy="forward").fill_null(strategy="backward")
    return filled.to_numpy(), values.is_null().to_numpy()


def _from_arrow(values: ArrayLike, name: str) -> WithGaps:
    if hasattr(values, "columns"):
        return _from_columns(values.columns, values, name)
    if not getattr(values, "null_count", 0):
        return np.asarray(values), None
    missing = np.asarray(values.is_null())
    return np.asarray(values if missing.all() else values.fill_null(values.drop_null()[0])), missing


def _from_torch(values: ArrayLike, name: str) -> WithGaps:
    tensor = values.detach()
    # NumPy has no bfloat16; float32 holds each such value exactly.
    return (tensor.float() if str(tensor.dtype) == "torch.bfloat16" else tensor).numpy(), None


def _from_columns(columns: list[ArrayLike], frame: ArrayLike, name: str) -> WithGaps:
    if not columns:
        return np.empty((len(frame), 0)), None
    arrays, gaps = zip(*(with_gaps(column, name) for column in columns), strict=True)
    if all(gap is None for gap in gaps):
        return np.stack(arrays).T, None
    complete = np.zeros(len(frame), bool)
    return np.stack(arrays).T, np.stack([complete if gap is None else gap for gap in gaps]).T


_CONVERTERS: dict[str, Callable[[ArrayLike, str], WithGaps]] = {
    "pandas": _from_pandas,
    "polars": _from_polars,
    "pyarrow": _from_arrow,
    "torch": _from_torch,
}
