"""The areas on many classes and many labels, against exact fractions and scikit-learn."""

from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from sklearn.exceptions import UndefinedMetricWarning

from fastroc import metrics
from tests import reference
from tests.test_binary_metrics import outcome

AUC, AP = "roc_auc_score", "average_precision_score"
AVERAGES = ["macro", "micro", "samples", "weighted", None]
Y = np.array([0, 1, 2, 0, 1, 2, 2])
P = np.random.default_rng(0).dirichlet([1, 1, 1], len(Y))
MARKS = np.array([[1, 0, 1], [0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 1], [0, 0, 1]])


def assert_as_sklearn(name, *args, **options):
    ours, our_warnings = outcome(metrics, name, *args, **options)
    theirs, their_warnings = outcome(sklearn.metrics, name, *args, **options)
    if options.get("multi_class") == "ovo" and isinstance(theirs, float):
        theirs = np.float64(theirs)  # As 1.9 gives it; 1.10 gives its base class.
    assert type(ours) is type(theirs), (ours, theirs)
    assert our_warnings == their_warnings
    if not isinstance(theirs, Exception):
        assert_allclose(ours, theirs, atol=1e-12, strict=True)


def weights_for(n):
    kinds = [st.sampled_from(values) for values in ([0, 0.5, 1, 3], [-0.25, 1, 2])]
    drawn = st.one_of(arrays(float, n, elements=kind, fill=st.nothing()) for kind in kinds)
    return st.none() | drawn.filter(np.sum)


def matrices(dtype, shape, lowest, highest):
    return arrays(dtype, shape, elements=st.integers(lowest, highest), fill=st.nothing())


@pytest.mark.parametrize("average", AVERAGES)
@settings(max_examples=30)
@given(data=st.data(), shape=st.tuples(st.integers(1, 7), st.integers(2, 4)))
def test_multilabel_matches_sklearn(average, data, shape):
    y, s = data.draw(matrices(int, shape, 0, 1)), data.draw(matrices(float, shape, -2, 2))
    options = {"average": average, "sample_weight": data.draw(weights_for(len(y)))}
    assert_as_sklearn(AP, y, s, **options)
    assert_as_sklearn(AUC, y, s, **options)
    assert_as_sklearn(AUC, y, s, max_fpr=0.4, **options)


@pytest.mark.parametrize("average", AVERAGES)
@settings(max_examples=25)
@given(data=st.data(), shape=st.tuples(st.integers(6, 12), st.integers(3, 4)))
def test_multiclass_matches_sklearn(average, data, shape):
    classes = np.array(data.draw(st.sampled_from([[-3, 0, 4, 900], list("abcd")])))[: shape[1]]
    codes = data.draw(matrices(int, shape[0], 0, shape[1] - 1))
    codes[:2] = 0, 2
    y, votes = classes[codes], data.draw(matrices(int, shape, 1, 3))
    p = votes / votes.sum(axis=1, keepdims=True)
    options = {"average": average, "sample_weight": data.draw(weights_for(len(y)))}
    assert_as_sklearn(AP, y, votes, **options)
    for labels in (None, classes):
        assert_as_sklearn(AUC, y, p, multi_class="ovr", labels=labels, **options)
        if average is not None:
            assert_as_sklearn(AUC, y, p, multi_class="ovo", labels=labels, average=average)


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "g", "i8", "u8", "?", "O"])
def test_each_row_ranks_exactly(dtype):
    rng = np.random.default_rng(1)
    y = rng.random((12, 40)) < 0.3
    s = rng.integers(0, 9, y.shape)
    s = (s + 2**60 if dtype in ("i8", "u8", "O") else s).astype(dtype)
    for name, options, definition in [
        (AUC, {}, reference.roc_auc),
        (AUC, {"max_fpr": 0.25}, lambda y, s: reference.partial_auc(y, s, 0.25)),
        (AP, {}, reference.average_precision),
    ]:
        right = pytest.approx(float(sum(map(definition, y, s)) / len(y)), abs=1e-14)
        assert getattr(metrics, name)(y, s, average="samples", **options) == right
        assert getattr(metrics, name)(y.T, s.T, average="macro", **options) == right


@pytest.mark.parametrize("name", [AUC, AP])
def test_rows_in_many_blocks_equal_the_columns_of_the_transpose(name):
    rng = np.random.default_rng(2)
    y, s = rng.random((700, 300)) < 0.3, rng.random((700, 300)).round(2)
    w, function = rng.random(700), getattr(metrics, name)
    right = np.average(function(y.T, s.T, average=None), weights=w)
    assert function(y, s, average="samples", sample_weight=w) == pytest.approx(right, abs=1e-14)


def test_one_vs_one_is_the_mean_over_pairs():
    pairs = [(a, (a == Y) | (b == Y)) for a, b in permutations(range(3), 2)]
    areas = [float(reference.roc_auc(Y[rows] == a, P[rows, a])) for a, rows in pairs]
    for average, weights in [("macro", None), ("weighted", [rows.sum() for _, rows in pairs])]:
        found = metrics.roc_auc_score(Y, P, multi_class="ovo", average=average)
        assert found == pytest.approx(np.average(areas, weights=weights), abs=1e-15)


def test_large_inputs_and_hundreds_of_classes():
    rng = np.random.default_rng(3)
    y, p = rng.integers(0, 3, 70_000), rng.dirichlet([1, 1, 1], 70_000)
    assert_as_sklearn(AUC, y, p, multi_class="ovo", average="weighted")
    assert_as_sklearn(AUC, y, p, multi_class="ovr", average=None)
    y, p = np.arange(600) % 300, rng.dirichlet(np.ones(300), 600)
    assert_as_sklearn(AP, y, p, average=None)
    # With classes of one size, the rest is an even mix of the others.
    by_pairs, by_rest = (metrics.roc_auc_score(y, p, multi_class=how) for how in ("ovo", "ovr"))
    assert by_pairs == pytest.approx(by_rest, abs=1e-14)


@pytest.mark.parametrize("wrap", [np.ndarray.tolist, np.asfortranarray, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("average", AVERAGES)
def test_containers_give_the_same_result(wrap, average):
    for y in (Y, MARKS):
        assert_allclose(
            metrics.average_precision_score(wrap(y), wrap(P), average=average),
            metrics.average_precision_score(y, P, average=average),
            rtol=0,
        )


@pytest.mark.parametrize("name", [AUC, AP])
def test_a_weighted_average_ignores_the_unit_of_weight_and_the_mark_of_negatives(name):
    function = getattr(metrics, name)
    right = pytest.approx(function(MARKS, P, average="weighted"))
    assert function(2 * MARKS - 1, P, average="weighted") == right
    for unit in (1e-300, 1e-12, 1e300):
        assert function(MARKS, P, average="weighted", sample_weight=[unit] * len(P)) == right


def test_one_warning_names_what_is_undefined():
    y = MARKS * [0, 1, 0]
    with pytest.warns(UndefinedMetricWarning, match="columns 0, 2 of") as caught:
        metrics.roc_auc_score(y, P)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(UserWarning, match="row 0 .*3 more"):
        metrics.average_precision_score(y, P, average="samples")


def test_one_vs_one_without_a_pair():
    options = {"multi_class": "ovo", "labels": [0, 1, 2]}
    with pytest.warns(RuntimeWarning, match="no pair"):
        assert np.isnan(metrics.roc_auc_score(Y * 0, P, **options))
    with pytest.raises(ZeroDivisionError, match="no pair"):
        metrics.roc_auc_score(Y * 0, P, average="weighted", **options)


OVR, OVO = {"multi_class": "ovr"}, {"multi_class": "ovo"}
WITH_NAN = np.where(np.arange(len(P))[:, None] == 3, np.nan, P)
REFUSED = {
    "multi_class='ovr'": (AUC, Y, P, {}),
    "max_fpr does not apply": (AUC, Y, P, {**OVR, "max_fpr": 0.5}),
    "average='samples'": (AUC, Y, P, {**OVR, "average": "samples"}),
    "average='micro'": (AUC, Y, P, {**OVO, "average": "micro"}),
    "takes no sample_weight": (AUC, Y, P, {**OVO, "sample_weight": Y + 1}),
    "add up to 1.0001 in row 0": (AUC, Y, P * 1.0001, OVR),
    "a column for each class": (AUC, Y, P[:, 0], OVR),
    "3 columns, but the classes in y_true number 2": (AUC, Y % 2, P, OVR),
    "labels must be sorted": (AUC, Y, P, {**OVR, "labels": [2, 1, 0]}),
    "no repeats": (AUC, Y, P, {**OVR, "labels": [0, 1, 1]}),
    "labels has 4 entries": (AUC, Y, P, {**OVR, "labels": [0, 1, 2, 3]}),
    "holds 2, which labels lacks": (AUC, Y, P, {**OVR, "labels": [0, 1, 3]}),
    "7 rows but y_score has 6": (AUC, Y, P[:6], OVR),
    "y_score is missing.*row 3": (AP, Y, WITH_NAN, {}),
    "missing.*row 3": (AUC, MARKS, WITH_NAN, {"average": "samples"}),
    "pos_label is 2": (AP, Y, P, {"pos_label": 2}),
    "pos_label is 0": (AP, MARKS, P, {"pos_label": 0}),
    "one score for each row and label": (AP, MARKS, P[:, 0], {}),
    "which is positive": (AUC, MARKS + 1, P, {}),
    "holds 0, 1, 2": (AP, MARKS * Y[:, None], P, {}),
    "y_true must be a dense": (AP, scipy.sparse.csr_array(MARKS), P, {}),
    "y_score must be a dense": (AUC, MARKS, scipy.sparse.csr_array(P), {}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_calls_say_why(message):
    name, y, s, options = REFUSED[message]
    with pytest.raises(ValueError, match=message):
        getattr(metrics, name)(y, s, **options)
    assert_as_sklearn(name, y, s, **options)


def test_one_vs_one_has_no_value_for_each_class():
    with pytest.raises(NotImplementedError, match="ovr"):
        metrics.roc_auc_score(Y, P, average=None, **OVO)


def test_labels_without_scores_are_not_dropped():
    with pytest.raises(ValueError, match=r"\(7, 3\).*\(7, 2\)"):
        metrics.roc_auc_score(MARKS, P[:, :2])


def test_a_fraction_in_a_label_matrix_is_named_with_its_row():
    truth = np.zeros((12, 2))
    truth[6, 0] = 0.5
    with pytest.raises(ValueError, match=r"has 0\.5 at row 6"):
        metrics.average_precision_score(truth, np.ones((12, 2)))
