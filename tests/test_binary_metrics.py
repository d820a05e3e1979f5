"""The drop-in functions on two classes, against exact fractions and against scikit-learn."""

import inspect
import warnings
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import UndefinedMetricWarning

from fastroc import metrics
from tests import reference, strategies
from tests.strategies import problems

CURVES = ["roc_curve", "precision_recall_curve"]
NAMES = ["roc_auc_score", "average_precision_score", *CURVES]
CALLS = [
    *((name, {}) for name in NAMES),
    ("roc_auc_score", {"max_fpr": 0.3}),
    ("roc_auc_score", {"max_fpr": 1, "average": None}),
    ("roc_curve", {"drop_intermediate": False}),
    ("precision_recall_curve", {"drop_intermediate": True}),
]
WEIGHTS = {
    "unweighted": None,
    "zeros": strategies.WEIGHTS_WITH_ZEROS,
    "extreme": strategies.EXTREME_WEIGHTS,
}
# scikit-learn 1.10 counts in the dtype of floating scores, so only fractions judge the others.
COUNTED_IN_FLOAT64 = [*strategies.INTEGER_DTYPES, "f8", ">f8"]
Y, S = np.array([0, 1, 1, 0, 1, 0]), np.array([0.1, 0.8, 0.4, 0.4, 0.3, 0.7])
W = np.array([1, 2, 0.5, 3, 0, 1])

every_function = pytest.mark.parametrize("name", NAMES)


def outcome(library, name, *args, **options):
    """The result or the exception, and the classes of the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if library is sklearn.metrics:
            warnings.simplefilter("ignore", RuntimeWarning)  # It subtracts extreme scores.
        try:
            result = getattr(library, name)(*args, **options)
        except (ValueError, TypeError) as error:
            return error, None
    return result, {warning.category for warning in caught}


def assert_as_sklearn(name, *args, **options):
    ours, our_warnings = outcome(metrics, name, *args, **options)
    theirs, their_warnings = outcome(sklearn.metrics, name, *args, **options)
    assert type(ours) is type(theirs), (ours, theirs)
    assert our_warnings == their_warnings
    if isinstance(theirs, float):
        assert_allclose(ours, theirs, rtol=1e-12, atol=1e-12)
    elif isinstance(theirs, tuple):
        for our_rates, their_rates in zip(ours[:2], theirs[:2], strict=True):
            assert_array_equal(our_rates, their_rates, strict=True)
        assert_array_equal(ours[2], theirs[2])
        if theirs[2].dtype != object:
            assert ours[2].dtype == theirs[2].dtype.newbyteorder("=")


def assert_all_as_sklearn(y, s, w=None):
    for name, options in CALLS:
        assert_as_sklearn(name, y, s, sample_weight=w, **options)


def assert_exact(y, s, w, max_fpr):
    for found, right in [
        (metrics.roc_auc_score(y, s, sample_weight=w), reference.roc_auc(y, s, w)),
        (
            metrics.roc_auc_score(y, s, sample_weight=w, max_fpr=max_fpr),
            reference.partial_auc(y, s, max_fpr, w),
        ),
        (
            metrics.average_precision_score(y, s, sample_weight=w),
            reference.average_precision(y, s, w),
        ),
    ]:
        assert type(found) is float
        assert 0 <= found <= 1
        assert found == pytest.approx(float(right), abs=1e-14 if w is None else 2e-13)
    fpr, tpr, _ = metrics.roc_curve(y, s, sample_weight=w, drop_intermediate=False)
    assert_allclose(np.c_[fpr, tpr], np.array(reference.roc_points(y, s, w), float), atol=1e-14)


# Values


@pytest.mark.parametrize("dtype", strategies.SCORE_DTYPES)
@settings(max_examples=15)
@given(data=st.data())
def test_every_dtype_of_score_ranks_exactly(dtype, data):
    weights = data.draw(st.sampled_from([None, strategies.ORDINARY_WEIGHTS]))
    y, s, w = data.draw(problems([dtype], weights))
    assert_exact(y, s, w, 0.25)
    assert metrics.roc_auc_score(y, s) == float(reference.roc_auc(y, s))
    thresholds = metrics.precision_recall_curve(y, s, sample_weight=w)[2]
    assert list(map(reference.exact, thresholds)) == sorted(set(map(reference.exact, s)))
    assert dtype == "O" or thresholds.dtype == s.dtype.newbyteorder("=")


@pytest.mark.parametrize("weights", WEIGHTS.values(), ids=WEIGHTS)
@given(data=st.data(), max_fpr=st.floats(1e-6, 1) | st.sampled_from([1e-200, 0.25, 0.5]))
def test_values_equal_exact_fractions(weights, data, max_fpr):
    assert_exact(*data.draw(problems(["f8", "i1"], weights)), max_fpr)


@pytest.mark.parametrize(
    "weights",
    [None, strategies.WEIGHTS_WITH_ZEROS, strategies.SIGNED_WEIGHTS, st.just(0.1)],
    ids=["unweighted", "zeros", "signed", "tenths"],
)
@settings(max_examples=50)
@given(data=st.data())
def test_results_errors_and_warnings_match_sklearn(weights, data):
    both_classes = data.draw(st.booleans())
    y, s, w = data.draw(problems(COUNTED_IN_FLOAT64, weights, both_classes))
    if w is not None and not w.any() and y.min() == y.max():
        w[0] = 1  # scikit-learn does not look at the weights of a single class.
    assert_all_as_sklearn(y, s, w)


@pytest.mark.parametrize("positive_weight", [5e-324, 1e-300, 1, 1e300])
@pytest.mark.parametrize("negative_weight", [5e-324, 1e-300, 1, 1e300])
def test_classes_may_differ_in_weight_by_any_factor(positive_weight, negative_weight):
    assert_exact(Y, S, np.where(Y, positive_weight, negative_weight), 0.5)


def test_a_narrow_max_fpr_does_not_narrow_the_result():
    w = [1, 1, -0.5, 1, 1, 1]
    found = metrics.roc_auc_score(Y, S, sample_weight=w, max_fpr=np.float32(0.375))
    assert type(found) is float
    assert found == pytest.approx(float(reference.partial_auc(Y, S, 0.375, w)), abs=1e-15)


def test_numpy_integers_among_objects_rank_exactly():
    s = np.array([np.int64(2**53), np.int64(2**53 + 1)], object)
    assert metrics.roc_auc_score([0, 1], s) == 1


@pytest.mark.parametrize("w", [[0, 1, 1, 0, 1, 0], [1, 0, 0, 1, 0, 1], [1, 1, 1, -1, 1, 0]])
def test_a_class_without_weight(w):
    assert_all_as_sklearn(Y, S, w)


@pytest.mark.parametrize("w", [[0, 1, 1, 0, 1, 0], [1, 1, 1, -1, 1, 0]])
def test_a_partial_area_needs_negatives_with_weight(w):
    with pytest.raises(ValueError, match="sample_weight"):
        metrics.roc_auc_score(Y, S, sample_weight=w, max_fpr=0.5)


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("zeros", [[0.0, -0.0], [-0.0, 0.0]])
def test_signed_zeros_tie_and_the_later_row_gives_the_sign(name, dtype, zeros):
    thresholds = getattr(metrics, name)([0, 1, 1], np.array([*zeros, 1], dtype))[2]
    assert np.signbit(thresholds[thresholds == 0]).tolist() == [np.signbit(zeros[1])]


@pytest.mark.parametrize("share", [0.01, 0.5, 0.7, 0.99])
@pytest.mark.parametrize("decimals", [1, 12])
def test_large_inputs_match_sklearn(share, decimals):
    rng = np.random.default_rng(0)
    y = rng.random(70_001) < share
    s = rng.normal(y).round(decimals)
    assert_all_as_sklearn(y, s)
    for name in ["roc_auc_score", "roc_curve"]:
        assert_as_sklearn(name, y, s, sample_weight=rng.integers(0, 4, len(y)) / 10)


@pytest.mark.parametrize("model", ["forest", "knn", "tree"])
def test_ames_predictions_match_sklearn(data_dir, model):
    frame = pd.read_csv(data_dir / "ames" / "predictions.csv")
    assert_all_as_sklearn(frame["mutagenic"], frame[model])


# Labels, containers and shapes


@pytest.mark.parametrize("dtype", strategies.NUMBER_DTYPES)
def test_every_dtype_of_label_and_weight(dtype):
    assert_exact(Y.astype(dtype), S, np.array([1, 2, 5, 3, 0, 1]).astype(dtype), 0.5)
    assert_exact(Y.astype(dtype), S, None, 0.5)


@pytest.mark.parametrize(
    "classes",
    [
        *map(np.array, [[0, 1], [-1, 1], [1, 2], [-1, 0], [0.0, 2.0], [-0.0, 1.0], [False, True]]),
        *map(np.array, [["a", "b"], ["0", "1"], [b"a", b"b"], [0.5, 1], [0, np.nan], [0, np.inf]]),
        *map(np.array, [[0, 0], [1, 1], [-1, -1], [2, 2], ["a", "a"], [0j, 1j]]),
        np.array([2**63, 2**63 + 1], np.uint64),
        np.array(["b", "a"], object),
        np.array([0, 1], object),
    ],
    ids=repr,
)
def test_the_positive_class_follows_sklearn(classes):
    for name in NAMES:
        assert_as_sklearn(name, classes[Y], S)
    for name in NAMES[1:]:
        for pos_label in [0, 1, 2, -1, 1.0, True, "a"]:
            assert_as_sklearn(name, classes[Y], S, pos_label=pos_label)


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("pos_label", [None, 1, 2, 7])
def test_curves_set_one_class_against_the_rest(name, pos_label):
    assert_as_sklearn(name, [0, 1, 2, 0, 1, 2], S, pos_label=pos_label)


def unaligned(values):
    return np.frombuffer(bytearray(b"\0" + values.tobytes()), values.dtype, offset=1)


def read_only(values):
    return np.frombuffer(values.tobytes(), values.dtype)


CONTAINERS = {
    "list": np.ndarray.tolist,
    "tuple": tuple,
    "column": lambda values: values[:, None],
    "strided": lambda values: values.repeat(2)[::2],
    "reversed": lambda values: values[::-1].copy()[::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "nothing masked": np.ma.array,
    "pandas": lambda values: pd.Series(values, index=np.argsort(values)),
    "pandas nullable": lambda values: pd.Series(values).convert_dtypes(),
    "pandas categorical": pd.Categorical,
    "pandas frame": pd.DataFrame,
    "polars": pl.Series,
    "polars frame": pl.DataFrame,
}


@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
@every_function
def test_containers_give_the_same_result(name, wrap):
    function = getattr(metrics, name)
    np.testing.assert_equal(function(wrap(Y), wrap(S)), function(Y, S))
    np.testing.assert_equal(
        function(wrap(Y), wrap(S), sample_weight=wrap(W + 1)), function(Y, S, sample_weight=W + 1)
    )


@pytest.mark.parametrize("n", [50, 70_000])
@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_inputs_are_neither_modified_nor_shared(n, dtype):
    rng = np.random.default_rng(1)
    for share, levels in [(0.02, 10**9), (0.5, 10), (0.9, 10**9)]:
        y, s, w = rng.random(n) < share, rng.integers(0, levels, n).astype(dtype), rng.random(n)
        y[:2] = True, False
        before = [values.tobytes() for values in (y, s, w)]
        for name, options in CALLS:
            for weights in (None, w):
                result = getattr(metrics, name)(y, s, sample_weight=weights, **options)
                for array in result if name in CURVES else ():
                    array[:] = 0
        assert [values.tobytes() for values in (y, s, w)] == before


@pytest.mark.parametrize(
    "name", [*NAMES, "auc", "det_curve", "confusion_matrix_at_thresholds", "metric_at_thresholds"]
)
def test_signatures_are_sklearns(name):
    def parameters(library):
        found = inspect.signature(getattr(library, name)).parameters.values()
        return [(parameter.name, parameter.kind, parameter.default) for parameter in found]

    assert parameters(metrics) == parameters(sklearn.metrics)


# Bad input


def with_row_3(values, bad):
    return [*values[:3].tolist(), bad, *values[4:].tolist()]


BAD_ROWS = {
    "NaN score": (Y, with_row_3(S, np.nan), None, "y_score is missing.*row 3"),
    "None score": (Y, with_row_3(S, None), None, "y_score is missing.*row 3"),
    "null score": (Y, pl.Series(with_row_3(S, None)), None, "y_score.*row 3"),
    "inf score": (Y, with_row_3(S, np.inf), None, "y_score is infinite at row 3"),
    "-inf score": (Y, with_row_3(S, -np.inf), None, "y_score is infinite at row 3"),
    "NaN longdouble": (Y, np.array(with_row_3(S, np.nan), "g"), None, "y_score.*row 3"),
    "NaN without weight": (Y, with_row_3(S, np.nan), [0, 1, 1, 0, 1, 1], "y_score.*row 3"),
    "NaN in one class": (Y * 0, with_row_3(S, np.nan), None, "y_score.*row 3"),
    "masked score": (Y, np.ma.masked_equal(with_row_3(S, 9), 9), None, "y_score.*mask at row 3"),
    "text scores": (Y, list("abcdef"), None, "y_score must hold real numbers"),
    "complex scores": (Y, S + 1j, None, "y_score must hold real numbers"),
    "two columns": (Y, np.c_[1 - S, S], None, r"y_score.*\[:, 1\]"),
    "short scores": (Y, S[:5], None, "6 rows but y_score has 5"),
    "empty": ([], [], None, "y_true is empty"),
    "NaN label": (with_row_3(Y, np.nan), S, None, "y_true has no label at row 3"),
    "None label": (["a", "b", "a", None, "b", "a"], S, None, "y_true has no label at row 3"),
    "NaN among strings": (["a", "a", "a", np.nan, "a", "a"], S, None, "y_true .* row 3"),
    "arguments swapped": (S[::-1], Y, None, "y_true must hold class labels.* row 0"),
    "mixed labels": (np.array([0, "a"] * 3, object), S, None, "y_true mixes"),
    "NaN weight": (Y, S, with_row_3(W, np.nan), "sample_weight.*row 3"),
    "inf weight": (Y, S, with_row_3(W, np.inf), "sample_weight.*row 3"),
    "short weights": (Y, S, W[:5], "6 rows but sample_weight has 5"),
    "zero weights": (Y, S, W * 0, "sample_weight is zero"),
    "complex weights": (Y, S, W + 1j, "sample_weight must hold real numbers"),
    "weights overflow": (Y, S, [1e308] * 6, "sample_weight adds up"),
}


@pytest.mark.parametrize(("y", "s", "w", "message"), BAD_ROWS.values(), ids=BAD_ROWS)
def test_bad_rows_are_named(y, s, w, message):
    for name in NAMES:
        with pytest.raises(ValueError, match=message):
            getattr(metrics, name)(y, s, sample_weight=w)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(("roc_auc_score", {"max_fpr": bad}) for bad in [0, -0.1, 1.1, np.nan, "0.1"]),
        ("roc_auc_score", {"average": "binary"}),
        ("roc_auc_score", {"multi_class": None}),
        ("average_precision_score", {"average": ["macro"]}),
        ("average_precision_score", {"pos_label": None}),
        *((name, {"drop_intermediate": "no"}) for name in CURVES),
        *((name, {"pos_label": [1]}) for name in CURVES),
        *((name, {"sample_weight": 2.0}) for name in NAMES),
    ],
    ids=str,
)
def test_bad_options_raise_sklearns_class(name, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        getattr(metrics, name)(Y, S, **options)
    assert_as_sklearn(name, Y, S, **options)


@every_function
@pytest.mark.parametrize("s", [iter(S), scipy.sparse.csr_array(S[:, None]), None, 0.5, "scores"])
def test_what_is_not_an_array_is_refused(name, s):
    with pytest.raises(TypeError, match="y_score"):
        getattr(metrics, name)(Y, s)


def test_warnings_point_at_the_caller():
    with pytest.warns(UndefinedMetricWarning) as caught:
        metrics.roc_auc_score([1, 1], [1, 2])
    assert [warning.filename for warning in caught] == [__file__]


# auc


@given(st.lists(st.tuples(st.integers(-9, 9), st.floats(-9, 9)), max_size=8), st.integers(-1, 1))
def test_auc_matches_sklearn(points, direction):
    points = sorted(points)[::direction] if direction else points
    assert_as_sklearn("auc", [x for x, _ in points], [y for _, y in points])


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i8", "u8", ">i8", "f2", "f4", "g", "O"])
@settings(max_examples=20)
@given(data=st.data(), direction=st.sampled_from([1, -1]))
def test_auc_neither_wraps_nor_rounds_its_widths(dtype, data, direction):
    elements = strategies.numbers(dtype).filter(lambda x: abs(float(x)) < 1e300)
    x = np.sort(data.draw(strategies.vectors(elements, 3, dtype)))
    y = data.draw(strategies.vectors(st.integers(0, 255), 3, np.uint8))
    points = zip(map(reference.exact, x), y.tolist(), strict=True)
    area = sum((x1 - x0) * Fraction(y0 + y1, 2) for (x0, y0), (x1, y1) in pairwise(points))
    found = metrics.auc(x[::direction], y[::direction])
    assert found == pytest.approx(float(area), rel=1e-14, abs=1e-300)


@pytest.mark.parametrize("n", [2, 16, 17, 18, 33, 5000])
@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
def test_auc_of_any_length_in_any_container(n, wrap):
    rng = np.random.default_rng(n)
    y = rng.normal(size=n)
    for x in (np.sort(rng.random(n)), np.arange(n) * 1000):
        area = pytest.approx(np.trapezoid(y, x), rel=1e-12)
        assert metrics.auc(wrap(x), wrap(y)) == area
        assert metrics.auc(wrap(x[::-1]), wrap(y[::-1])) == area


def test_auc_of_lists_that_mix_kinds_of_number():
    assert metrics.auc([0, 0.5, 1], [0.0, 1, True]) == 0.75
    assert metrics.auc([0, 2**70], [1, 1]) == 2**70
    assert metrics.auc([0, 1], [1, np.inf]) == np.inf
    with pytest.raises(ValueError, match="y must hold real numbers"):
        metrics.auc([0, 1], [0.5, "1"])


def test_auc_over_nanosecond_timestamps():
    assert metrics.auc(1_800_000_000_000_000_000 + np.array([0, 10, 30]), [1, 1, 1]) == 30


@pytest.mark.parametrize("dtype", ["f4", "f8", "g"])
def test_auc_lets_nan_through(dtype):
    with_nan = np.array([0, np.nan, 2], dtype)
    assert np.isnan(metrics.auc(with_nan, [0, 1, 2]))
    assert np.isnan(metrics.auc([0, 1, 2], with_nan))


@pytest.mark.parametrize("x", [[0, 1, 2, 1], [3, 3, 2, 4], [3, 2, 1, np.nan]])
def test_auc_names_the_row_where_x_turns(x):
    with pytest.raises(ValueError, match=r"after row 2 \(counting from 0\)"):
        metrics.auc(x, [1, 1, 1, 1])


@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve", "det_curve"])
@pytest.mark.parametrize("n", [63, 64, 65, 66, 67, 129, 130, 500])
def test_points_are_dropped_across_the_edges_of_blocks(name, n):
    y = np.random.default_rng(n).random(n) < 0.3
    found, expected = (
        getattr(library, name)(y, np.arange(n), drop_intermediate=True)
        for library in (metrics, sklearn.metrics)
    )
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
