"""Strategies for the arguments of a call: each kind of target, weights, and labels as options."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

TWO_CLASSES = [
    np.array(classes)
    for classes in ([0, 1], [-1, 1], [1, 2], [False, True], [0.0, 1.0], np.uint8([0, 1]))
]
MANY_CLASSES = [
    np.array(classes)
    for classes in (
        [0, 1, 2],
        [0, 1, 2, 3],
        [-3, 1, 7, 10**12],
        [1.0, 2.0, 5.0],
        np.int8([-128, 0, 127]),
    )
]
STRING_CLASSES = [
    np.array(classes, dtype)
    for classes in (["no", "yes"], ["Zebra", "ant", "antelope", "é"])
    for dtype in (str, object)
]
CLASSES = {"binary": TWO_CLASSES, "multiclass": MANY_CLASSES, "strings": STRING_CLASSES}
KINDS = [*CLASSES, "multilabel", "sparse"]

# Quarters add up exactly, so no case turns on whether a total rounds to zero.
WEIGHTS = {
    "counts": np.array([1, 0, 2, 5]),
    "flags": np.array([True, False, True]),
    "fractions": np.array([0.1, 0, 1 / 3, 1, 27.3]),
    "single precision": np.float32([0.25, 0, 1, 2.5]),
    "signed": np.array([1, 0, -0.25, -1, 0.5, 2, 3]),
}
SCORES = [
    np.array([0.5, 0, 1, 0.1, 0.3, 0.30000000000000004, 0.7, 0.9, 1e-20]),
    np.float32([0.5, 0, 1, 0.1, 0.3, 0.7]),
    np.array([0.0, -2.5, 1e9, 3, 7, 11, 12]),
    np.array([0, 1, -4, 9, 2**53]),
    np.array([False, True]),
]


@st.composite
def picks(draw, pool, *shape):
    """An array of entries of `pool`. Drawn as bytes, which is many times quicker than as a list."""
    size = int(np.prod(shape))
    drawn = np.frombuffer(draw(st.binary(min_size=size, max_size=size)), np.uint8)
    return pool[drawn % len(pool)].reshape(shape)


@st.composite
def targets(draw, kind, every_class=False):
    """`y_true`, and the classes that it was drawn from: for a multilabel target, its columns."""
    n = draw(st.integers(1, 14))
    if kind in CLASSES:
        classes = draw(st.sampled_from(CLASSES[kind]))
        y_true = draw(picks(classes, n))
        complete = every_class or draw(st.integers(0, 3)) < 3
        return np.concatenate([y_true, classes]) if complete else y_true, classes
    width = draw(st.integers(2, 4))
    y_true = draw(picks(np.array([0, 1], draw(st.sampled_from(["i8", "?", "f8", "u1"]))), n, width))
    if kind == "sparse":
        y_true = draw(st.sampled_from([sparse.csr_array, sparse.csr_matrix, sparse.csc_array]))(
            y_true
        )
    return y_true, np.arange(width)


@st.composite
def predictions(draw, y_true, classes):
    if y_true.ndim == 1:
        return np.where(
            draw(picks(np.array([False, False, True]), len(y_true))),
            y_true,
            draw(picks(classes, len(y_true))),
        )
    y_pred = draw(picks(np.array([0, 1], y_true.dtype), *y_true.shape))
    return (
        type(y_true)(y_pred) if sparse.issparse(y_true) and draw(st.integers(0, 3)) < 3 else y_pred
    )


def one_score(y_true, classes):
    return st.sampled_from(SCORES).flatmap(lambda pool: picks(pool, y_true.shape[0]))


@st.composite
def class_scores(draw, y_true, classes):
    """One score for a binary target, and otherwise mostly probabilities, a column a class."""
    if y_true.ndim == 1 and len(classes) == 2:
        return draw(one_score(y_true, classes))
    shape = y_true.shape[0], len(classes)
    if draw(st.integers(0, 5)) == 5:
        return draw(picks(draw(st.sampled_from(SCORES)), *shape))
    return draw(_rows_adding_to_one(*shape))


@st.composite
def probabilities(draw, y_true, classes):
    """Mostly valid ones: of each class, or of the second of two."""
    if draw(st.integers(0, 7)) == 7:
        return draw(class_scores(y_true, classes))
    rows = draw(_rows_adding_to_one(y_true.shape[0], len(classes)))
    return rows[:, 1] if y_true.ndim == 1 and len(classes) == 2 and draw(st.booleans()) else rows


@st.composite
def _rows_adding_to_one(draw, n, width):
    odds = draw(picks(np.array([1, 0, 2, 5], draw(st.sampled_from(["f8", "f8", "f4"]))), n, width))
    odds[odds.sum(1) == 0] = 1
    return odds / odds.sum(1, keepdims=True)


def weights(n):
    return st.none() | st.sampled_from(list(WEIGHTS.values())).flatmap(lambda pool: picks(pool, n))


def _with_a_stranger(classes):
    return [*classes.tolist(), "other" if classes.dtype.kind in "UO" else 9]


def one_label(classes):
    return st.sampled_from([*classes.tolist(), *_with_a_stranger(classes)])


def some_labels(classes):
    """All the classes in order, or any of them in any order, perhaps with one that is absent."""
    chosen = st.lists(st.sampled_from(_with_a_stranger(classes)), min_size=1, unique=True)
    return st.sampled_from([None, classes, classes.tolist(), classes[::-1]]) | chosen


def names(classes):
    return st.just([f"class number {i}" for i in range(len(classes))])
