"""Hypothesis strategies for labels, scores and weights, and the containers that they come in."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from hypothesis import strategies as st
from hypothesis.extra.numpy import from_dtype

INTEGER_DTYPES = ["?", "i1", "i2", "i4", "i8", "q", "u1", "u2", "u4", "u8", ">i2", ">i8", ">u8"]
NUMBER_DTYPES = [*INTEGER_DTYPES, "f2", "f4", "f8", "g", ">f4", ">f8"]
SCORE_DTYPES = [*NUMBER_DTYPES, "O"]

ORDINARY_WEIGHTS = st.sampled_from([0.1, 0.5, 1.0, 3.0]) | st.floats(1e-3, 1e3)
WEIGHTS_WITH_ZEROS = ORDINARY_WEIGHTS | st.just(0.0)
EXTREME_WEIGHTS = st.sampled_from([5e-324, 1e-300, 1e-160, 1.0, 2.0**53, 1e160, 1e300])
# Quarters, whose sums are exact, so that no test turns on whether a total rounds to zero.
SIGNED_WEIGHTS = st.integers(-4, 12).map(lambda quarters: quarters / 4)


def numbers(dtype):
    """Finite values of `dtype`, often its extremes or neighbours that a cast would merge."""
    dtype = np.dtype(dtype).newbyteorder("=")
    if dtype.kind == "b":
        return st.booleans()
    if dtype.kind == "O":
        huge = st.sampled_from([2**53, 2**53 + 1, 2**70, 2**70 + 1])
        return huge | st.integers(-3, 3) | st.floats(-3, 3) | st.fractions(-1, 1, max_denominator=9)
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        edges = [low, low + 1, 0, 1, high // 2, high // 2 + 1, high - 1, high]
        return st.sampled_from(edges) | from_dtype(dtype)
    info, one = np.finfo(dtype), dtype.type(1)
    largest = info.max if dtype.itemsize <= 8 else dtype.type(1e308)
    edges = [0 * one, info.smallest_subnormal, info.tiny, one, one + info.eps, largest]
    width = min(64, 8 * dtype.itemsize)
    return st.sampled_from(edges + [-edge for edge in edges]) | st.floats(
        allow_nan=False, allow_infinity=False, width=width
    )


def vectors(elements, n, dtype=np.float64):
    return st.lists(elements, min_size=n, max_size=n).map(lambda values: np.array(values, dtype))


@st.composite
def scores(draw, n, dtype):
    """Drawn from a pool, so that ties are common."""
    pool = draw(st.lists(numbers(dtype), min_size=1, max_size=n))
    return draw(vectors(st.sampled_from(pool), n, dtype))


@st.composite
def problems(draw, dtypes=SCORE_DTYPES, weights=None, both_classes=True, max_rows=24):
    """`y, s, w`. With `both_classes`, each class has a row whose weight is not zero."""
    n = draw(st.integers(2 if both_classes else 1, max_rows))
    y = draw(vectors(st.integers(0, 1), n, np.int64))
    s = draw(scores(n, draw(st.sampled_from(dtypes))))
    w = None if weights is None else draw(vectors(weights, n))
    if both_classes:
        rows = draw(st.lists(st.integers(0, n - 1), min_size=2, max_size=2, unique=True))
        y[rows] = 0, 1
        if w is not None:
            w[rows] = np.where(w[rows] == 0, 1, w[rows])
    return y, s, w


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def _chunked(values):
    whole = pa.array(values)
    return pa.chunked_array([whole[:1], whole[:0], whole[1:]])


def _categorical(values):
    """With its categories in reverse, since their order must not matter."""
    levels = sorted({value for value in values if value is not None}, reverse=True)
    return pd.Series(pd.Categorical(values, levels))


def _polars_categorical(values):
    column = pl.Series(values)
    return column.cast(pl.Categorical) if column.dtype == pl.String else column


def _columns(matrix):
    return {f"c{i}": column.copy() for i, column in enumerate(matrix.T)}


# Each takes a list, in which None is a gap.
NULLABLE_CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "pandas nullable": lambda values: pd.Series(pd.array(values)),
    "pandas array": pd.array,
    "pandas index": lambda values: pd.Index(pd.array(values)),
    "pandas categorical": _categorical,
    "pandas Arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(_chunked(values))),
    "Polars": pl.Series,
    "Polars categorical": _polars_categorical,
    "Arrow": pa.array,
    "Arrow chunked": _chunked,
    "Arrow dictionary": lambda values: _chunked(values).dictionary_encode(),
}
_VIEWS = {
    "strided": lambda array: np.stack([array, array], -1)[..., 1],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "read-only": read_only,
    "masked": np.ma.array,
}
# Each takes a vector.
CONTAINERS = {
    **{
        name: lambda vector, wrap=wrap: wrap(vector.tolist())
        for name, wrap in NULLABLE_CONTAINERS.items()
    },
    **_VIEWS,
    "pandas": lambda vector: pd.Series(vector, index=np.arange(len(vector))[::-1]),
    "NumPy scalars": list,
}
# Each takes a matrix.
FRAMES = {
    **_VIEWS,
    "nested lists": np.ndarray.tolist,
    "list of rows": list,
    "by column": np.asfortranarray,
    "matrix": lambda matrix: matrix.view(np.matrix),
    "pandas": pd.DataFrame,
    "pandas nullable": lambda matrix: pd.DataFrame(dict(enumerate(map(pd.array, matrix.T)))),
    "Polars": lambda matrix: pl.DataFrame(_columns(matrix)),
    "Arrow table": lambda matrix: pa.table(_columns(matrix)),
    "Arrow batch": lambda matrix: pa.record_batch(_columns(matrix)),
}
