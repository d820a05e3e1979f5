"""`choose_threshold` against brute force, `evaluate`'s rule, and a known population."""

import json
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri

from fastroc import choose_threshold, evaluate
from fastroc.inference.bootstrap import Bootstrap
from fastroc.inference.layout import single_units
from fastroc.kernels.sweep import BATCH

AIMS = [
    {"objective": "youden"},
    {"objective": "f1"},
    {"objective": "mcc"},
    {"objective": "cost", "miss_cost": 5},
    {"objective": "cost", "false_alarm_cost": 3},
    {"objective": "f1", "prevalence": 0.125},
    {"objective": "cost", "miss_cost": 7, "prevalence": 0.25},
    {"objective": "youden", "min_sensitivity": 0.8},
    {"objective": "mcc", "min_specificity": 0.7},
    {"objective": "specificity", "min_sensitivity": 0.6},
    {"objective": "sensitivity", "min_specificity": 0.6},
    {"objective": "f1", "min_sensitivity": 0.5, "min_specificity": 0.5},
]


def sample(n=200, shift=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.3
    return y, rng.normal(size=n) + shift * y


def cells(y, called, weights):
    return [int(weights[(y == a) & (called == b)].sum()) for a in (0, 1) for b in (0, 1)]


def merit(counts, objective, prevalence=None, miss_cost=1, false_alarm_cost=1, **least):
    """The objective in exact fractions; None if a requirement fails."""
    tn, fp, fn, tp = map(Fraction, counts)
    rates = {"sensitivity": tp / (tp + fn), "specificity": tn / (tn + fp)}
    if any(rates[name.removeprefix("min_")] < Fraction(str(x)) for name, x in least.items()):
        return None
    if prevalence:
        p, (tpr, tnr) = Fraction(prevalence), rates.values()
        tn, fp, fn, tp = (1 - p) * tnr, (1 - p) * (1 - tnr), p * (1 - tpr), p * tpr
    covariance, margins = tp * tn - fp * fn, (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
    return {
        **rates,
        "youden": sum(rates.values()),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "mcc": covariance * abs(covariance) / (margins or 1),
        "cost": -miss_cost * fn - false_alarm_cost * fp,
    }[objective]


def brute_force(y, score, weights, aim):
    """Over every score: the best merit, then the most true positives, then the fewest false."""
    found = []
    for threshold in [math.inf, *np.unique(score[weights > 0])]:
        counts = cells(y, score >= threshold, weights)
        if (value := merit(counts, **aim)) is not None:
            found.append((value, counts[3], -counts[1], threshold))
    return max(found)[-1] if found else None


@pytest.mark.parametrize("aim", AIMS, ids=str)
@given(
    rows=st.lists(st.tuples(st.booleans(), st.integers(0, 8), st.integers(1, 3)), max_size=25),
    weighted=st.booleans(),
    sign=st.sampled_from([1, -1]),
)
def test_choice_is_that_of_brute_force(aim, rows, weighted, sign):
    y, score, weights = np.array([(True, 4, 1), (False, 3, 2), *rows]).T
    options = {"greater_is_better": sign > 0, "sample_weight": weights if weighted else None}
    weights = weights if weighted else np.ones_like(weights)
    expected = brute_force(y, score, weights, aim)
    if expected is None:
        with pytest.raises(ValueError, match="No threshold has"):
            choose_threshold(y, sign * score, **aim, **options)
        return
    found = choose_threshold(y, sign * score, **aim, **options, n_resamples=0)
    assert sign * found.threshold == expected or sign * found.threshold > score.max() < expected
    assert found.confusion_matrix.ravel().tolist() == cells(y, score >= expected, weights)


@pytest.mark.parametrize("aim", AIMS, ids=str)
def test_each_replicate_is_that_of_brute_force_on_its_groups(aim):
    y, score = sample(60, shift=0.8)
    score, groups, weights = score.round(1), np.arange(60) % 20, 1 + np.arange(60) % 3
    found = choose_threshold(y, score, **aim, groups=groups, sample_weight=weights, n_resamples=32)
    ((_, drawn),) = Bootstrap(found.resampling).multiplicities([single_units(20)], (0, 1))
    for replicate, times in enumerate(drawn.reshape(20, BATCH)[groups].T):
        expected = brute_force(y, score, weights * times, aim)
        if expected is None:
            assert math.isnan(found.replicates[replicate])
            continue
        assert min(found.replicates[replicate], score.max() + 1) == min(expected, score.max() + 1)
        tn, fp, fn, tp = cells(y, score >= expected, weights * (times == 0))
        for rate, hits, total in [("sensitivity", tp, tp + fn), ("specificity", tn, tn + fp)]:
            unseen = found.out_of_bag[rate].replicates[replicate]
            assert unseen == pytest.approx(hits / total if total else math.nan, nan_ok=True)


CONVERSIONS = {
    "float16": lambda s: s.astype(np.float16),
    "float32": lambda s: s.astype(np.float32),
    "longdouble": lambda s: s.astype(np.longdouble) / 3,
    "bool": lambda s: s > 0.7,
    "int64": lambda s: (s * 10).astype(np.int64) + (1 << 62),
    "uint64": lambda s: (s * 10 + 99).astype(np.uint64) + np.uint64(1 << 63),
    "decimal": lambda s: [Decimal(f"{x:.1f}") for x in s],
    "fraction": lambda s: [Fraction(int(x * 10), 7) for x in s],
}


@pytest.mark.parametrize("kind", CONVERSIONS)
@pytest.mark.parametrize("higher", [True, False])
@pytest.mark.parametrize("aim", [{}, {"objective": "cost", "false_alarm_cost": 1e6}], ids=str)
def test_evaluate_reproduces_the_matrix(kind, higher, aim):
    y, score = sample()
    y[score.argmax()] = False  # A dear false alarm then makes it best to call nothing.
    score = CONVERSIONS[kind](score if higher else -score)
    found = choose_threshold(y, score, **aim, greater_is_better=higher, n_resamples=32)
    again = evaluate(y, score, threshold=found.threshold, greater_is_better=higher, n_resamples=0)
    assert found.confusion_matrix.tolist() == again.confusion_matrix.tolist()
    assert found.confusion_matrix[:, 1].any() != bool(aim)
    assert str(found.threshold) in repr(found)
    json.dumps(found.to_dict(), allow_nan=False)


def test_missing_scores_and_labels():
    y, score = ["a", "a", "a", "b", "b", None], [0.9, 0.6, math.nan, 0.7, 0.1, 0.5]
    options = {"objective": "cost", "miss_cost": 100, "pos_label": "a"}
    worst = choose_threshold(y, score, **options, nan_policy="worst")
    assert (worst.threshold, worst.confusion_matrix.tolist()) == (0.6, [[1, 1], [1, 2]])
    assert worst.low == 0.1
    assert choose_threshold(y, score, **options, nan_policy="omit").n_omitted == 2
    with pytest.raises(ValueError, match=r"sensitivity stops at 0\.6667"):
        choose_threshold(y, score, min_sensitivity=0.9, pos_label="a", nan_policy="worst")


def test_prevalence_follows_bayes():
    found = choose_threshold(*sample(), prevalence=0.01)
    tpr, tnr = found.apparent["sensitivity"], found.apparent["specificity"]
    assert found.threshold == choose_threshold(*sample()).threshold
    assert found.apparent["precision"] == pytest.approx(tpr / (tpr + 99 * (1 - tnr)))
    assert found.apparent["npv"] == pytest.approx(99 * tnr / (99 * tnr + 1 - tpr))


def test_neither_row_order_nor_threads_matter():
    y, score = sample(3000)
    one = choose_threshold(y, score.round(1), min_sensitivity=0.9, n_jobs=1)
    other = choose_threshold(y[::-1], score.round(1)[::-1], min_sensitivity=0.9, n_jobs=2)
    assert one.to_dict() == other.to_dict()
    assert one.low <= one.threshold <= one.high
    assert one.held["sensitivity"] == np.mean(one.out_of_bag["sensitivity"].replicates >= 0.9)
    assert "required sensitivity held" in one._repr_html_()
    assert one.to_pandas().loc["sensitivity", "apparent"] >= 0.9


def test_out_of_bag_figures_are_near_the_truth_where_apparent_ones_flatter():
    errors = []
    for seed in range(300):
        found = choose_threshold(*sample(100, 1.0, seed), n_resamples=96, random_state=seed)
        truth = ndtr(1 - found.threshold) + ndtr(found.threshold) - 1
        errors.append([found.apparent["youden"] - truth, found.out_of_bag["youden"].value - truth])
    apparent, out_of_bag = np.mean(errors, axis=0)
    assert apparent > 0.07
    assert abs(out_of_bag) < 0.025


def test_interval_holds_a_threshold_that_may_lie_past_the_last_positive():
    held = []
    for seed in range(300):
        found = choose_threshold(*sample(50, 1.0, seed), "specificity", 0.9, n_resamples=200)
        held.append(found.low <= 1 - ndtri(0.9) <= found.high)
    assert np.mean(held) >= 0.93


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_sensitivity": 0.99, "min_specificity": 0.99}, "specificity is at most 0"),
        ({"objective": "auc"}, "objective"),
        ({"objective": "specificity"}, "Pass min_sensitivity"),
        ({"min_sensitivity": 90}, "min_sensitivity"),
        ({"miss_cost": 5}, "only under objective='cost'"),
        ({"objective": "cost", "miss_cost": -1}, "miss_cost"),
        ({"prevalence": 1}, "prevalence"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        choose_threshold(*sample(), **options)
