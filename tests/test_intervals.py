"""Intervals, against their formulas and SciPy's."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats
from sklearn import metrics as sk

from fastroc import evaluate
from fastroc.inference.jackknife import acceleration
from fastroc.inference.model import rank_model
from fastroc.inputs.cases import Column, read_cases
from fastroc.ranking.names import parse
from fastroc.ranking.registry import METRICS
from tests.strategies import ORDINARY_WEIGHTS, problems


def sample(n_positive, n_negative, shift=1.0, seed=0):
    y = np.repeat([1, 0], [n_positive, n_negative])
    return y, np.round(np.random.default_rng(seed).normal(size=len(y)) + shift * y, 1)


def skewness(influences):
    centred = [(u - u.mean()) * (len(u) - 1) / len(u) for u in influences]
    return sum(np.sum(u**3) for u in centred) / (6 * sum(np.sum(u**2) for u in centred) ** 1.5)


def value(y, s, name, w=None):
    return evaluate(y, s, metrics=name, threshold=0.5, sample_weight=w, n_resamples=0)[name].value


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("stratified", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
def test_acceleration_equals_that_of_leaving_out_each_row(name, stratified, weighted):
    y, s = sample(17, 43)
    w = np.random.default_rng(1).gamma(3, size=60) if weighted else None
    if weighted and not getattr(METRICS[name], "takes_weights", True):
        with pytest.raises(ValueError, match="defined on rows"):
            value(y, s, name, w)
        return
    if weighted:
        changed = [value(y, s, name, w * (1 + 1e-6 * row)) for row in np.eye(60)]
        influence = (np.array(changed) - value(y, s, name, w)) / 1e-6
    else:
        influence = -np.array([value(np.delete(y, i), np.delete(s, i), name) for i in range(60)])
    expected = skewness([influence[:17], influence[17:]] if stratified else [influence])
    model = rank_model(*read_cases(y, [Column(s)], w), 0.5)
    found = acceleration(model, parse(name), stratified)
    assert found == pytest.approx(expected, abs=1e-5 if weighted else 1e-10)


@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_quantile_intervals_equal_scipys_on_the_same_replicates(method):
    y, s = sample(25, 60)
    found = evaluate(y, s, method=method, stratify=True, confidence_level=0.9)["average_precision"]

    def statistic(positives, negatives):
        labels = np.repeat([1, 0], [len(positives), len(negatives)])
        return sk.average_precision_score(labels, np.append(positives, negatives))

    drawn = type("Drawn", (), {"bootstrap_distribution": found.replicates})
    theirs = stats.bootstrap(
        (s[:25], s[25:]),
        statistic,
        n_resamples=0,
        bootstrap_result=drawn,
        method=method,
        confidence_level=0.9,
    )
    assert (found.low, found.high) == pytest.approx(tuple(theirs.confidence_interval), abs=1e-9)
    assert found.standard_error == pytest.approx(theirs.standard_error)
    assert found.method == method


@pytest.mark.parametrize("n", [10, 30, 200])
def test_default_interval_of_a_proportion_covers_every_true_value(n):
    y = [1] * n + [0] * 50
    found = [
        evaluate(y, np.arange(n + 50) < hits, metrics="recall", threshold=1)["recall"]
        for hits in range(n + 1)
    ]
    for truth in np.linspace(0.001, 0.999, 300):
        holding = [hits for hits, each in enumerate(found) if each.low <= truth <= each.high]
        assert stats.binom.pmf(holding, n, truth).sum() >= 0.93


def test_class_without_a_miss_still_widens_the_metrics_it_enters():
    result = evaluate([1] * 30 + [0] * 3000, [1] * 330 + [0] * 2700, threshold=1)
    plausible = 0.07 ** (1 / 30)  # A recall that shows no miss in 30 rows 7% of the time.
    assert result["recall"].low < plausible
    assert result["balanced_accuracy"].low < (plausible + 0.9) / 2
    nothing_found = evaluate([1] * 30 + [0] * 3000, [0] * 3000 + [1] * 30, threshold=1)
    assert nothing_found["mcc"].value < 0 < nothing_found["mcc"].high


@pytest.mark.parametrize("best_rank", [99, 102.5])
def test_interval_near_the_bottom_of_the_range_stays_near_it(best_rank):
    ranks = np.concatenate([[best_rank], 120.5 + 20 * np.arange(10), np.arange(1000)])
    found = evaluate([1] * 11 + [0] * 1000, -ranks, metrics="partial_auc")["partial_auc"]
    assert found.value < 0.475 < 0.5 < found.high < 0.65


def test_default_auc_interval_of_a_large_sample_has_the_normal_width():
    y, s = sample(3000, 5000)
    s[:3000] *= 3
    found = evaluate(y, s, n_resamples=8000)["roc_auc"]
    assert found.high - found.low == pytest.approx(2 * 1.96 * found.standard_error, rel=0.02)


@pytest.mark.parametrize(("n_positive", "stratified"), [(4, True), (5, False)])
def test_classes_are_held_fixed_only_where_one_could_vanish(n_positive, stratified):
    assert evaluate(*sample(n_positive, 100)).resampling.stratified is stratified


def test_small_class_leaves_prevalence_uncertain():
    found = evaluate([1] * 7 + [0] * 13, -np.arange(20), metrics="rie")["rie"]
    assert found.low < 2 < found.value < 4 < found.high  # Nearly one over the prevalence.


def test_lead_that_chance_gives_a_useless_model_is_not_taken_for_ks():
    lows = [evaluate(*sample(50, 500, 0, seed), metrics="ks")["ks"].low for seed in range(40)]
    assert np.quantile(lows, 0.9) < 0.01


@settings(max_examples=60)
@given(problems(["f8", "i8"]) | problems(["f8"], ORDINARY_WEIGHTS))
def test_default_interval_holds_the_value_inside_the_range_or_says_why_not(problem):
    y, s, w = problem
    for name, found in evaluate(y, s, threshold=0.5, sample_weight=w, n_resamples=200).items():
        if found.method is None:
            assert found.note
            assert math.isnan(found.value) or min(y.sum(), (1 - y).sum()) == 1
        else:
            assert (-1 if name in ("mcc", "kappa") else 0) <= found.low <= found.value
            assert found.value <= found.high <= 1
            assert found.low < found.high


def test_perfect_small_sample_reaches_far_below_one():
    found = evaluate([0, 0, 1, 1], [1, 2, 3, 4])["roc_auc"]
    assert found.value == found.high == 1
    assert found.low < 0.5


@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_quantile_interval_of_a_perfect_sample_is_withheld(method):
    found = evaluate([0, 0, 1, 1], [1, 2, 3, 4], method=method)["roc_auc"]
    assert math.isnan(found.low)
    assert "auto" in found.note


def test_one_positive_gives_a_value_and_says_why_there_is_no_interval():
    found = evaluate([1, 0, 0], [3, 2, 1])["roc_auc"]
    assert found.value == 1
    assert math.isnan(found.low)
    assert "one row" in found.note
