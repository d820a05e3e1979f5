"""The DET curve, and counts and metrics at every threshold."""

from functools import partial

import numpy as np
import pytest
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from fastroc import metrics
from fastroc.metrics._ranking import thresholds
from tests import strategies
from tests.strategies import problems
from tests.test_binary_metrics import COUNTED_IN_FLOAT64, S, W, Y, outcome

COUNTS, DET = "confusion_matrix_at_thresholds", "det_curve"


def assert_as_sklearn(name, *args, **options):
    ours, our_warnings = outcome(metrics, name, *args, **options)
    theirs, their_warnings = outcome(sklearn.metrics, name, *args, **options)
    assert type(ours) is type(theirs), (ours, theirs)
    if isinstance(theirs, tuple):
        assert our_warnings - {RuntimeWarning} == their_warnings
        for our_array, their_array in zip(ours, theirs, strict=True):
            native = their_array.astype(their_array.dtype.newbyteorder("="))
            assert_array_equal(our_array, native, strict=True)


@pytest.mark.parametrize(
    "weights",
    [None, strategies.WEIGHTS_WITH_ZEROS, strategies.SIGNED_WEIGHTS],
    ids=["unweighted", "zeros", "signed"],
)
@settings(max_examples=60)
@given(data=st.data(), both_classes=st.booleans())
def test_counts_and_det_match_sklearn(weights, data, both_classes):
    y, s, w = data.draw(problems(COUNTED_IN_FLOAT64, weights, both_classes))
    assert_as_sklearn(COUNTS, y, s, sample_weight=w)
    for drop in (False, True):
        assert_as_sklearn(DET, y, s, None, w, drop)


@pytest.mark.parametrize("name", [COUNTS, DET])
@pytest.mark.parametrize("y", [Y, 2 * Y - 1, Y + 1, np.array(["a", "b"])[Y], Y + Y[::-1], Y * 0])
def test_the_positive_class_follows_sklearn(name, y):
    for pos_label in [None, 1, 2, 7, "a"]:
        assert_as_sklearn(name, y, S, pos_label=pos_label)


def test_a_det_curve_warns_of_a_class_without_weight():
    with pytest.warns(RuntimeWarning, match="no negative rows"):
        assert np.isnan(metrics.det_curve(Y, S, sample_weight=Y)[0]).all()


def test_counts_take_their_options_by_position_without_a_warning():
    by_name = metrics.confusion_matrix_at_thresholds(Y, S, pos_label=0, sample_weight=W)
    assert_array_equal(metrics.confusion_matrix_at_thresholds(Y, S, 0, W), by_name)


def what_it_was_given(y_true, y_pred, sample_weight=None, scale=1):
    weights = np.ones(len(y_true)) if sample_weight is None else sample_weight
    assert y_pred.dtype == np.int32
    given = np.array([y_true, y_pred, weights]) * scale
    y_pred[:] = 7  # No later call may see this.
    return given


@pytest.mark.parametrize(("n", "levels"), [(1, 1), (50, 4), (300, 90), (40_000, 3)])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u1", "?"])
def test_a_callback_is_given_what_sklearn_gives_it(n, levels, dtype):
    rng = np.random.default_rng(n)
    y, s = rng.integers(0, 3, n), rng.integers(0, levels, n).astype(dtype)
    for w in (None, rng.integers(0, 3, n) / 2):
        options = {"sample_weight": w, "metric_params": {"scale": 2}}
        assert_as_sklearn("metric_at_thresholds", y, s, what_it_was_given, **options)


SWEPT = [
    *((name, {}) for name in ["accuracy_score", "balanced_accuracy_score", "matthews_corrcoef"]),
    *((name, {}) for name in ["cohen_kappa_score", "confusion_matrix", "hamming_loss"]),
    ("f1_score", {"average": None}),
    ("fbeta_score", {"beta": 2, "pos_label": 0}),
    ("jaccard_score", {"average": "weighted"}),
    ("precision_score", {"average": "macro", "zero_division": 1}),
    ("zero_one_loss", {"normalize": False}),
]


@pytest.mark.parametrize(("name", "params"), SWEPT, ids=[name for name, _ in SWEPT])
@pytest.mark.parametrize("w", [None, W], ids=["unweighted", "weighted"])
def test_our_own_metrics_take_one_sweep(name, params, w, monkeypatch):
    monkeypatch.delattr(thresholds, "_call_at_each")
    ours, theirs = getattr(metrics, name), partial(getattr(sklearn.metrics, name), **params)
    right, cuts = sklearn.metrics.metric_at_thresholds(Y, S, theirs, sample_weight=w)
    for found in (
        metrics.metric_at_thresholds(Y, S, ours, sample_weight=w, metric_params=params),
        metrics.metric_at_thresholds(Y, S, partial(ours, **params), sample_weight=w),
    ):
        assert_allclose(found[0], right, atol=1e-14, strict=True)
        assert_array_equal(found[1], cuts, strict=True)


@pytest.mark.parametrize("y", [Y, Y * 0, 2 * Y - 1, Y + Y[::-1], Y == 1, Y * 1.0])
@pytest.mark.parametrize("s", [S, S * 0])
@pytest.mark.parametrize("w", [None, W, W - 1])
def test_our_own_metrics_on_any_labels(y, s, w):
    ours, theirs = (
        library.metric_at_thresholds(y, s, library.accuracy_score, sample_weight=w)
        for library in (metrics, sklearn.metrics)
    )
    assert_allclose(ours, theirs, atol=1e-14)


def test_a_sweep_keeps_light_rows():
    npv = partial(metrics.npv_score, zero_division=0)
    values, _ = metrics.metric_at_thresholds(
        [1, 0, 1, 0], [4, 3, 2, 1], npv, sample_weight=[1, 1, 1e-20, 3e-20]
    )
    assert_allclose(values, [1, 0.75, 1, 0])


@pytest.mark.parametrize("metric", [what_it_was_given, metrics.f1_score])
def test_weights_among_the_keywords_stay_with_their_rows(metric):
    right, _ = metrics.metric_at_thresholds(Y, S, metric, sample_weight=W)
    params = {"sample_weight": W}
    assert_allclose(metrics.metric_at_thresholds(Y, S, metric, metric_params=params)[0], right)
    assert_allclose(metrics.metric_at_thresholds(Y, S, partial(metric, **params))[0], right)
    assert params.keys() == {"sample_weight"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metric_func": "f1"}, "metric_func must be a function"),
        ({"metric_params": [1]}, "metric_params must be a dict"),
        ({"y_true": np.where(W, Y, np.nan)}, "y_true has no label at row 4"),
        ({"y_score": np.where(W, S, np.nan)}, "y_score is missing.*row 4"),
        ({"y_score": np.where(W, S, np.inf), "sample_weight": W}, "infinite at row 4"),
        ({"y_score": S[:5]}, "6 rows but y_score has 5"),
        ({"sample_weight": W * 0}, "sample_weight is zero"),
    ],
)
def test_bad_calls_say_why(changes, message):
    call = {"y_true": Y, "y_score": S, "metric_func": what_it_was_given, **changes}
    with pytest.raises(ValueError, match=message):
        metrics.metric_at_thresholds(**call)
    assert_as_sklearn("metric_at_thresholds", **call)
