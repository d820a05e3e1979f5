"""Scorers give scikit-learn's numbers in its model selection."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import sklearn
from sklearn import metrics as sk
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB

import fastroc
from fastroc import metrics
from fastroc.ranking.registry import METRICS

X, Y = make_classification(150, n_informative=4, flip_y=0.2, random_state=0)
WEIGHTS = np.random.default_rng(0).random(150)
OURS = [
    name
    for name in sk.get_scorer_names()
    if metrics.get_scorer(name)._score_func.__module__.startswith("fastroc")
]


def problem(name):
    if name.endswith("_samples"):
        data = make_multilabel_classification(
            150, n_labels=4, allow_unlabeled=False, random_state=0
        )
        return OneVsRestClassifier(GaussianNB()), *data
    if name.endswith(("_macro", "_micro", "_weighted", "_ovr", "_ovo")):
        return GaussianNB(), *make_classification(150, n_informative=4, n_classes=3, random_state=0)
    return GaussianNB(), X, Y + 1  # With labels 1 and 2, each metric must pick its own column.


def test_every_scorer_of_our_functions_is_ours():
    theirs = {
        sk.get_scorer(name)._score_func.__name__ for name in {*sk.get_scorer_names()} - {*OURS}
    }
    assert len(OURS) == 33
    assert not theirs & set(fastroc.__all__)
    assert repr(metrics.get_scorer("r2")) == repr(sk.get_scorer("r2"))


@pytest.mark.parametrize("name", OURS)
def test_pickled_scorer_equals_scikit_learns(name):
    model, features, labels = problem(name)
    scorer = pickle.loads(pickle.dumps(metrics.get_scorer(name)))
    found = cross_validate(model, features, labels, scoring={"ours": scorer, "theirs": name}, cv=2)
    assert np.isfinite(found["test_ours"]).all()
    np.testing.assert_allclose(found["test_ours"], found["test_theirs"], rtol=1e-12)
    assert repr(scorer) == repr(sk.get_scorer(name))


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("labels", [(0, 1), ("inactive", "active")])
def test_each_named_metric_has_a_scorer_that_agrees_with_evaluate(name, labels):
    y = np.array(labels)[Y]
    model = LogisticRegression().fit(X, y)
    scores = model.predict_proba(X)[:, list(model.classes_).index(labels[1])]
    symmetric = name in ("roc_auc", "accuracy", "balanced_accuracy", "mcc", "kappa")
    scorer = metrics.get_scorer(name, pos_label=None if symmetric else labels[1])
    (expected,) = fastroc.evaluate(Y, scores, metrics=name, threshold=0.5, n_resamples=0).values()
    assert scorer(model, X, y) == pytest.approx(expected.value)


def test_our_own_metrics_do_not_pick_the_positive_class_by_alphabet():
    y = np.array(["inactive", "active"])[Y]
    with pytest.raises(ValueError, match="pos_label"):
        metrics.get_scorer("partial_auc@5%")(GaussianNB().fit(X, y), X, y)


def test_weighted_grid_search_on_two_processes():
    def scores(scoring):
        search = GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, n_jobs=2)
        return search.fit(X, Y, sample_weight=WEIGHTS).cv_results_["mean_test_score"]

    np.testing.assert_allclose(scores(metrics.get_scorer("roc_auc")), scores("roc_auc"))


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("f1", sk.get_scorer("f1")),
        ("neg_log_loss", sk.get_scorer("neg_log_loss")),
        ("kappa", sk.make_scorer(sk.cohen_kappa_score)),
        (
            "partial_auc@0.2",
            sk.make_scorer(sk.roc_auc_score, response_method="predict_proba", max_fpr=0.2),
        ),
    ],
)
def test_routed_weights(name, theirs):
    with sklearn.config_context(enable_metadata_routing=True):
        model = GaussianNB().set_fit_request(sample_weight=False)
        found, expected = (
            cross_val_score(
                model,
                X,
                Y,
                scoring=scorer.set_score_request(sample_weight="w"),
                params={"w": WEIGHTS},
            )
            for scorer in (metrics.get_scorer(name), theirs)
        )
    np.testing.assert_allclose(found, expected)


def test_our_functions_work_in_make_scorer():
    ours = sk.make_scorer(metrics.average_precision_score, response_method="predict_proba")
    found, expected = (
        cross_val_score(GaussianNB(), X, Y + 1, scoring=s) for s in (ours, "average_precision")
    )
    np.testing.assert_allclose(found, expected)


def test_bad_requests_are_named():
    with pytest.raises(ValueError, match="Did you mean 'roc_auc'"):
        metrics.get_scorer("rocauc")
    with pytest.raises(ValueError, match="pos_label has no effect"):
        metrics.get_scorer("accuracy", pos_label=2)
    assert metrics.get_scorer(None) is None


def test_other_names_are_scikit_learns_own():
    namespace = {}
    exec("from fastroc.metrics import *", namespace)
    assert set(sk.__all__) <= set(namespace) | {"__all__"}
    assert set(sk.__all__) <= set(dir(metrics))
    assert namespace["r2_score"] is sk.r2_score
    assert namespace["f1_score"] is fastroc.f1_score is not sk.f1_score
    assert not hasattr(metrics, "no_such_score")


def test_submodules_can_be_imported_by_our_name():
    script = """
from fastroc.metrics.pairwise import cosine_similarity
from fastroc.metrics.cluster import rand_score
import sklearn.metrics as sk
assert cosine_similarity is sk.pairwise.cosine_similarity and rand_score is sk.rand_score
"""
    subprocess.run([sys.executable, "-c", script], check=True)
