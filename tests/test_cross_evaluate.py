"""`cross_evaluate` against scikit-learn's folds, and the corrected t test by its formula."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fastroc import cross_evaluate

X, Y = make_classification(150, 6, weights=[0.65], flip_y=0.15, random_state=0)
GROUPS = np.arange(150) % 17
MODELS = {
    "linear": LogisticRegression(),
    "bayes": GaussianNB(),
    "tree": DecisionTreeClassifier(max_depth=2, random_state=0),
}


@pytest.mark.parametrize(
    ("model", "features", "splitting"),
    [
        (LogisticRegression(), X, {"cv": 3}),
        (GaussianNB(), pd.DataFrame(X, index=np.arange(150)[::-1]), {"cv": 3}),
        (LogisticRegression(), sparse.coo_matrix(X), {"cv": list(KFold(3).split(X))}),
        (SVC(kernel="precomputed"), X @ X.T, {"cv": ShuffleSplit(3, random_state=0)}),
        (GaussianNB(), X.tolist(), {"cv": GroupKFold(3), "groups": GROUPS}),
    ],
)
def test_folds_equal_cross_val_score(model, features, splitting):
    metrics = ["roc_auc", "average_precision", "f1"]
    found = cross_evaluate(model, features, Y, **splitting, metrics=metrics)
    assert not hasattr(model, "classes_")
    for metric in metrics:
        expected = cross_val_score(model, features, Y, **splitting, scoring=metric)
        assert found.per_fold(metric) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", ["linear", "bayes"])
def test_first_class_as_positive_with_weights_and_threshold(name):
    y, weights = np.where(Y, "active", "inactive"), 1.0 + GROUPS % 3
    options = {"pos_label": "active", "sample_weight": weights, "threshold": 0.3}
    found = cross_evaluate(MODELS[name], X, y, 3, **options)
    for fold, (train, test) in zip(found.folds, found.design.splits, strict=True):
        p = type(MODELS[name])().fit(X[train], y[train]).predict_proba(X[test])[:, 0]
        expected = average_precision_score(Y[test], p, sample_weight=weights[test])
        assert fold["average_precision"].value == pytest.approx(expected)
        assert fold["recall"].value == pytest.approx(
            np.average(p >= 0.3, weights=weights[test] * Y[test])
        )


def test_corrected_intervals_and_tests():
    cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0)
    found = cross_evaluate(MODELS, X, Y, cv)
    a, b = found["linear"].per_fold(), found["tree"].per_fold()
    factor = np.sqrt(1 / 10 + 1 / 4)
    mean = found["linear"]["roc_auc"]
    expected = stats.t.interval(0.95, 9, a.mean(), a.std(ddof=1) * factor)
    assert (mean.low, mean.high) == pytest.approx(expected)
    pvalue = 2 * stats.t.sf(abs((a - b).mean()) / ((a - b).std(ddof=1) * factor), 9)
    assert found.difference("tree", "linear").pvalue == pytest.approx(pvalue)
    least = min(found.differences[:3], key=lambda d: d.pvalue)
    assert least.pvalue_adjusted == pytest.approx(min(1, 3 * least.pvalue))

    roc = found["tree"].roc
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(b.mean(), abs=0.003)
    assert [np.trapezoid(c.y, c.x) for c in roc.folds] == pytest.approx(b)
    assert (roc.y[0], roc.y[-1], roc.std[-1]) == (0, 1, 0)
    assert found.to_pandas().loc["tree", "roc_auc"].tolist() == b.tolist()
    assert "p (Holm)" in repr(found)
    json.dumps(found.to_dict(), allow_nan=False)


def test_estimators_share_the_splits_of_an_unseeded_splitter():
    found = cross_evaluate({"a": GaussianNB(), "b": GaussianNB()}, X, Y, KFold(3, shuffle=True))
    assert found["a"].per_fold().tolist() == found["b"].per_fold().tolist()
    assert found.difference("a", "b").pvalue == 1


def test_one_fold_gives_no_test():
    twins = {"a": GaussianNB(), "b": GaussianNB()}
    found = cross_evaluate(twins, X, Y, ShuffleSplit(1, random_state=0)).difference("a", "b")
    assert found.value == 0
    assert np.isnan(found.pvalue)


def test_a_fold_of_one_class_is_counted_and_in_no_mean():
    lone = np.flatnonzero(Y == 0)[:10]
    splits = [*KFold(3).split(X), (np.setdiff1d(np.arange(150), lone), lone)]
    found = cross_evaluate(GaussianNB(), X, Y, iter(splits))
    assert found.n_undefined == found["roc_auc"].n_undefined == 1
    assert found["roc_auc"].to_dict() == (
        cross_evaluate(GaussianNB(), X, Y, splits[:3])["roc_auc"].to_dict() | {"n_undefined": 1}
    )
    assert "lack of a class" in repr(found)
    assert "under two folds" in repr(cross_evaluate(GaussianNB(), X, Y, splits[2:]))


def test_groups_stay_whole_by_default_and_a_leak_is_reported():
    for train, test in cross_evaluate(GaussianNB(), X, Y, groups=GROUPS).design.splits:
        assert not set(GROUPS[train]) & set(GROUPS[test])
    leaky = cross_evaluate(GaussianNB(), X, Y, list(KFold(3).split(X)), GROUPS)
    assert "3 splits have a group" in repr(leaky)


def test_rows_without_a_label_are_neither_trained_nor_tested_on():
    found = cross_evaluate(GaussianNB(), X, [None] * 9 + Y[9:].tolist(), 3)
    assert found.design.n_omitted == 9
    for value, (train, test) in zip(found.per_fold(), found.design.splits, strict=True):
        assert sorted([*train, *test]) == list(range(9, 150))
        scores = GaussianNB().fit(X[train], Y[train]).predict_proba(X[test])[:, 1]
        assert value == pytest.approx(roc_auc_score(Y[test], scores))


def test_processes_change_nothing():
    assert (
        cross_evaluate(MODELS, X, Y, n_jobs=2).to_dict() == cross_evaluate(MODELS, X, Y).to_dict()
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"estimators": {}}, "one or more"),
        ({"estimators": {"scores": X[:, 0]}}, "fastroc.compare"),
        ({"estimators": LinearRegression()}, "ranks no rows"),
        ({"estimators": SVC(kernel="precomputed")}, "square"),
        ({"y": np.arange(150) % 3}, "two classes"),
        ({"y": np.zeros(150)}, "both classes"),
        ({"y": Y[1:]}, "149"),
        ({"cv": []}, "no splits"),
        ({"cv": [([0, 1], [1, 2])]}, "rows that it trains on"),
        ({"cv": [([0, 1], [150])]}, "positions"),
        ({"cv": [(range(1, 150), [0])]}, "No split"),
        ({"metrics": []}, "empty"),
    ],
)
def test_bad_input(changes, message):
    with pytest.raises(ValueError, match=message):
        cross_evaluate(**{"estimators": GaussianNB(), "X": X, "y": Y, **changes})
