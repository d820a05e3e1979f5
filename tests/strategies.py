"""Hypothesis strategies for labels, scores and weights."""

import numpy as np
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
