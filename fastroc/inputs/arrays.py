"""Any container as a NumPy array, without importing the library that it came from."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from fastroc.inputs.errors import first_row, invalid_option
from fastroc.inputs.lists import as_float64, as_int64
from fastroc.inputs.numbering import number_by_bits, number_values
from fastroc.kernels.runtime import Array

ArrayLike: TypeAlias = Any
# The values, and which of them are nulls or masked, if any. Those hold an arbitrary value.
WithGaps: TypeAlias = tuple[Array, Array | None]
_Converter: TypeAlias = Callable[[ArrayLike, str], WithGaps]

# Below this, converting every row is quicker than finding the distinct ones first.
_ENCODED_ROWS = 2_000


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


def as_amounts(values: ArrayLike, name: str) -> Array:
    """`as_array` for numbers that will be added up, not ranked, so that a list may be rounded."""
    floats = as_float64(values)
    return as_array(values, name) if floats is None else floats


def with_gaps(values: ArrayLike, name: str) -> WithGaps:
    """`values` as an array, and the entries that their container marks as missing."""
    array, missing = _converter(values.__class__)(values, name)
    if array.ndim == 0 or isinstance(values, Mapping):
        raise invalid_option(name, type(values), "a dense array, a list or a series")
    return array, missing if missing is not None and missing.any() else None


def is_dask(values: ArrayLike) -> bool:
    return hasattr(type(values), "__dask_graph__")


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
    if array.dtype.kind == "V":
        raise ValueError(f"{name} holds records of {array.dtype}. Pass one of their fields.")
    if len(array) == 0:
        raise ValueError(f"{name} is empty. Pass at least one row.")
    return array


def missing_entries(array: Array, marked: Array | None) -> Array | None:
    """The entries that are `marked`, NaN, None or pandas.NA; None if there are none."""
    found = marked
    if array.dtype.kind in "fO":
        unset = np.isnan(array) if array.dtype.kind == "f" else _unset_objects(array)
        found = unset if marked is None else unset | marked
    return found if found is not None and found.any() else None


def _unset_objects(objects: Array) -> Array:
    sample, numbers = number_by_bits(objects.ravel())
    with np.errstate(invalid="ignore"):  # Python's own comparison of a NaN can raise that flag.
        if set(map(type, sample.tolist())) <= {bool, float, int, str}:
            unset = sample != sample
        else:
            unset = np.vectorize(_is_unset, [bool])(sample)
    return unset.take(numbers).reshape(objects.shape)


def _is_unset(value: object) -> bool:
    # pandas.NA is asked for by name, since comparing it gives no truth value.
    return value is None or type(value).__name__ == "NAType" or value != value


@lru_cache
def _converter(container: type) -> _Converter:
    names = (f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in container.__mro__)
    return next((_CONVERTERS[name] for name in names if name in _CONVERTERS), _from_any)


def _from_any(values: ArrayLike, name: str) -> WithGaps:
    return as_plain(values, name), None


def as_plain(values: ArrayLike, name: str) -> Array:
    """`np.asarray`, with an error that names the argument."""
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of unequal length. Make it rectangular.") from error


def _from_list(values: ArrayLike, name: str) -> WithGaps:
    kind = type(values[0]) if values else None
    if kind in (int, np.int64) and (integers := as_int64(values)) is not None:
        return integers, None
    if kind in (bool, np.bool_, str) and len(values) >= _ENCODED_ROWS:
        sample, numbers = number_values(np.fromiter(values, object, len(values)))
        if len(sample) < len(values):
            return _from_codes(numbers, sample.tolist(), name)
    array, _ = _from_any(values, name)
    if array.dtype.kind == "U" and "nan" in array:
        objects = np.array(values, object)  # NumPy has turned any NaN among the strings into one.
        if (objects != objects).any():
            return objects, None
    return array, None


def _from_masked(values: ArrayLike, name: str) -> WithGaps:
    return np.asarray(values.data), np.ma.getmaskarray(values)


def _from_pandas(values: ArrayLike, name: str) -> WithGaps:
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return values.to_numpy(), None
    values = getattr(values, "array", values)
    if dtype.name == "category":
        return _from_codes(values.codes, values.categories, name)
    if hasattr(dtype, "pyarrow_dtype") or getattr(dtype, "storage", None) == "pyarrow":
        return _from_arrow(values.__arrow_array__(), name)
    missing = np.asarray(values.isna())
    if missing.any() and not missing.all():
        # Filled with a value of its own, the column keeps its dtype, and so its exact integers.
        values = values.fillna(values[np.argmin(missing)])
    return np.asarray(values), missing


def _from_pandas_frame(frame: ArrayLike, name: str) -> WithGaps:
    dtypes = set(frame.dtypes)
    if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
        return frame.to_numpy(), None
    return _from_columns([column for _, column in frame.items()], frame, name)


def _from_polars(values: ArrayLike, name: str) -> WithGaps:
    if values.null_count():
        filled = values.fill_null(strategy="forward").fill_null(strategy="backward")
        return filled.to_numpy(), values.is_null().to_numpy()
    kind = type(values.dtype).__name__
    if kind in ("String", "Categorical", "Enum") and len(values) >= _ENCODED_ROWS:
        import polars

        levels = values.unique().cast(polars.String)
        if len(levels) < len(values):  # The levels come back here, and must not be encoded again.
            codes = values.cast(polars.Enum(levels)).to_physical().to_numpy()
            return _from_codes(codes, levels, name)
    return values.to_numpy(), None


def _from_arrow(values: ArrayLike, name: str) -> WithGaps:
    kind = str(values.type)
    is_text = kind in ("string", "large_string")
    if kind.startswith("dictionary") or (is_text and len(values) >= _ENCODED_ROWS):
        encoded = values.dictionary_encode()
        try:
            encoded = encoded.combine_chunks() if hasattr(encoded, "chunks") else encoded
        except ValueError:  # Arrow cannot merge dictionaries that hold nulls or outgrow the codes.
            return _from_arrow(values.cast(values.type.value_type), name)
        if not is_text or len(encoded.dictionary) < len(values):
            codes = encoded.indices.cast("int64").fill_null(-1)
            return _from_codes(np.asarray(codes), encoded.dictionary, name)
    if not values.null_count:
        return np.asarray(values), None
    missing = np.asarray(values.is_null())
    if not missing.all() and values.type.num_fields == 0 and "string" not in kind:
        values = values.fill_null(values[int(np.argmin(missing))])  # Or integers turn into floats.
    return np.asarray(values), missing


def _from_torch(values: ArrayLike, name: str) -> WithGaps:
    if not values.is_cpu:
        raise TypeError(f"{name} is a tensor on the device '{values.device}'. Pass {name}.cpu().")
    if str(values.layout) != "torch.strided":
        raise TypeError(f"{name} is a {values.layout} tensor. Pass {name}.to_dense().")
    # NumPy has no bfloat16 or 8-bit floats; float32 holds each such value exactly.
    if values.is_floating_point() and values.itemsize < 4 and str(values.dtype) != "torch.float16":
        values = values.float()
    return values.numpy(force=True), None


def _from_codes(codes: Array, levels: ArrayLike, name: str) -> WithGaps:
    """Rows given as positions in `levels`, or -1 if missing. Equal strings share one object."""
    if not len(levels):
        return np.full(len(codes), None), codes < 0
    values, unset = with_gaps(levels, name)
    return values.take(codes), codes < 0 if unset is None else (codes < 0) | unset.take(codes)


def _from_columns(columns: list[ArrayLike], frame: ArrayLike, name: str) -> WithGaps:
    if not columns:
        return np.empty((len(frame), 0)), None
    arrays, gaps = zip(*(with_gaps(column, name) for column in columns), strict=True)
    if all(gap is None for gap in gaps):
        return np.stack(arrays).T, None
    complete = np.zeros(len(frame), bool)
    return np.stack(arrays).T, np.stack([complete if gap is None else gap for gap in gaps]).T


def _from_polars_frame(frame: ArrayLike, name: str) -> WithGaps:
    return _from_columns(frame.get_columns(), frame, name)


def _from_arrow_table(table: ArrayLike, name: str) -> WithGaps:
    return _from_columns(table.columns, table, name)


_CONVERTERS: dict[str, _Converter] = {
    "builtins.list": _from_list,
    "builtins.tuple": _from_list,
    "numpy.MaskedArray": _from_masked,
    "pandas.DataFrame": _from_pandas_frame,
    "pandas.ExtensionArray": _from_pandas,
    "pandas.Index": _from_pandas,
    "pandas.Series": _from_pandas,
    "polars.DataFrame": _from_polars_frame,
    "polars.Series": _from_polars,
    "pyarrow.Array": _from_arrow,
    "pyarrow.ChunkedArray": _from_arrow,
    "pyarrow.RecordBatch": _from_arrow_table,
    "pyarrow.Table": _from_arrow_table,
    "torch.Tensor": _from_torch,
}
