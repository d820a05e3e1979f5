"""`compare`: paired replicates, differences, Holm's adjustment, and what a result shows."""

import itertools
import json
import math
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

from fastroc import compare, evaluate
from fastroc.inference import differences, intervals
from fastroc.inference.differences import Difference
from fastroc.ranking.registry import ROC_AUC
from tests.test_bootstrap import NAMES, UNLIKELY, by_definition, outcome

QUICK = {"n_resamples": 200}


def sample(n=120, seed=0):
    rng = np.random.default_rng(seed)
    y, shared = rng.permutation(n) < 0.3 * n, rng.normal(size=n)
    skills = {"a": 2, "b": 1, "c": 0.8}
    return y, {name: shared + rng.normal(size=n) + skill * y for name, skill in skills.items()}


def every_draw(strata):
    """Each resample of these strata of units, with the number of ways to draw it."""
    samples = [
        Counter(tuple(sorted(x)) for x in itertools.product(g, repeat=len(g))) for g in strata
    ]
    for parts in itertools.product(*(each.items() for each in samples)):
        yield [unit for drawn, _ in parts for unit in drawn], math.prod(n for _, n in parts)


def assert_drawn_as(ways, evaluations):
    """The evaluations' replicates, taken together, have the distribution `ways`."""
    columns = [result[name].replicates for result in evaluations for name in NAMES]
    seen = Counter(map(outcome, zip(*columns, strict=True)))
    assert set(seen) <= set(ways)
    expected = np.array(list(ways.values())) * seen.total() / ways.total()
    assert stats.chisquare([seen[key] for key in ways], expected).pvalue > UNLIKELY


@pytest.mark.parametrize("stratify", [True, False])
@pytest.mark.parametrize("weights", [None, [1, 2, 0.5, 3, 4]])
def test_paired_replicates_follow_the_enumerated_bootstrap(stratify, weights):
    y, w = np.array([0, 1, 0, 0, 1], bool), np.array(weights or [1] * 5, float)
    a, b = np.array([9, 9, 7, 5, 3]), np.array([4, 1, 2, 8, 2])
    ways = Counter()
    for rows, n in every_draw([np.flatnonzero(y), np.flatnonzero(~y)] if stratify else [range(5)]):
        first = by_definition(y[rows], a[rows], w[rows], 6)
        ways[first + by_definition(y[rows], -b[rows], w[rows], -2)] += n
    found = compare(
        y,
        {"a": a, "b": b},
        metrics=NAMES,
        threshold={"a": 6, "b": 2},
        greater_is_better={"b": False},
        sample_weight=weights,
        stratify=stratify,
        n_resamples=12_000,
    )
    assert_drawn_as(ways, found.values())


def test_the_paired_error_is_delongs_in_a_large_sample():
    y, scores = sample(20_000)
    exact = compare(y, scores, metrics="roc_auc", method="delong", n_resamples=0).differences
    drawn = compare(y, scores, metrics="roc_auc").differences
    for ours, theirs in zip(drawn, exact, strict=True):
        assert ours.value == theirs.value
        assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=0.06)


def test_a_model_depends_on_neither_the_others_nor_the_threads():
    y, scores = sample(9_000)
    three = compare(y, scores, n_jobs=1, **QUICK)
    two = compare(y, {"c": scores["c"], "a": scores["a"]}, n_jobs=2, threshold=0, **QUICK)
    assert two["a"]["roc_auc"].replicates == pytest.approx(three["a"]["roc_auc"].replicates, 1e-12)
    one, other = two.difference("a", "c"), three.difference("a", "c")
    assert (one.value, one.low, one.high) == pytest.approx((other.value, other.low, other.high))


@pytest.mark.parametrize(
    ("pvalues", "adjusted"),
    [
        ([0.04, 0.01, 0.03], [0.06, 0.03, 0.06]),
        ([0.6, 0.5, 0.01], [1, 1, 0.03]),
        ([0.02, 0.02, 0.02], [0.06, 0.06, 0.06]),
        ([0.04, math.nan, 0.01], [0.04, math.nan, 0.02]),
    ],
)
def test_holms_adjustment(pvalues, adjusted):
    remaining = iter(pvalues)

    def test(a, b, metric):
        return Difference(a=a, b=b, metric=metric.name, value=0, pvalue=next(remaining))

    found = differences.all_pairs(list("abc"), [ROC_AUC], test)
    assert [each.pvalue_adjusted for each in found] == pytest.approx(adjusted, nan_ok=True)


def test_each_metric_is_a_family_of_its_own():
    y, scores = sample()
    found = compare(y, scores, **QUICK).differences
    for family in (found[:3], found[3:]):
        best = min(family, key=lambda each: each.pvalue)
        assert best.pvalue_adjusted == pytest.approx(3 * best.pvalue)


def test_the_test_and_the_interval_agree():
    y, scores = sample()
    for each in compare(y, scores, metrics="screen", threshold=1, **QUICK).differences:
        assert each.low <= each.value <= each.high
        assert (each.pvalue < 0.05) == (not each.low <= 0 <= each.high)


@pytest.mark.parametrize("method", ["auto", "percentile", "bca", "delong"])
def test_identical_models_do_not_differ(method):
    y, scores = sample()
    found = compare(y, {"a": scores["a"], "twin": 2 * scores["a"]}, method=method, **QUICK)
    for each in found.differences:
        assert (each.value, each.pvalue, each.pvalue_adjusted) == (0, 1, 1)
        assert each.low < 0 < each.high or (each.note and each.method is None)
    assert "a - twin" in repr(found)


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "bedroc@20", "f1"])
def test_bca_of_a_difference_has_the_jackknifes_acceleration(metric):
    y, scores = sample(40)
    options = {"metrics": metric, "threshold": 1, "stratify": False}

    def without(row):
        rest = {name: np.delete(s, row) for name, s in scores.items()}
        found = compare(np.delete(y, row), rest, n_resamples=0, **options)
        return found.difference("a", "b", metric).value

    left_out = np.array([without(row) for row in range(len(y))])
    influence = left_out.mean() - left_out
    skew = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
    found = compare(y, scores, method="bca", **options)
    ours = found.difference("a", "b", metric)
    gaps = found["a"][metric].replicates - found["b"][metric].replicates
    assert (ours.low, ours.high) == pytest.approx(intervals.bca(ours.value, gaps, skew, 0.95))


def test_missing_scores_under_each_policy():
    y, scores = sample()
    scores["a"][:5], scores["b"][3:10] = np.nan, np.nan
    with pytest.raises(ValueError, match=r"scores\['a'\] is missing"):
        compare(y, scores)

    omitted = compare(y, scores, nan_policy="omit", **QUICK)
    complete = compare(y[10:], {name: s[10:] for name, s in scores.items()}, **QUICK)
    assert omitted.differences == complete.differences
    assert {(m.n_omitted, m.n_omitted_positive) for m in omitted.values()} == {(10, y[:10].sum())}

    options = {"greater_is_better": {"b": False}, "threshold": 1, **QUICK}
    last = compare(y, scores, nan_policy="worst", **options)
    filled = {name: np.nan_to_num(s, nan=99 if name == "b" else -99) for name, s in scores.items()}
    assert last.differences == compare(y, filled, **options).differences
    assert [model.n_ranked_last for model in last.values()] == [5, 7, 0]


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_has_a_column_for_each_model(table):
    y, scores = sample()
    assert compare(y, table(scores), **QUICK).to_dict() == compare(y, scores, **QUICK).to_dict()


def test_an_untested_difference_is_shown_as_the_tested_ones_are():
    y, scores = sample()
    found = compare(y, scores | {"c": scores["a"]}, metrics="roc_auc", method="delong")
    assert found.difference("a", "c").method is None
    lines = [line.split() for line in repr(found).splitlines()]
    shown = [words[4] for words in lines if words[:1] == ["roc_auc"] and words[2] == "-"]
    assert [len(value.partition(".")[2]) for value in shown] == [3, 3, 3]


def test_a_tiny_untested_difference_is_not_shown_as_zero():
    ranks = -np.arange(10_000)
    y = np.isin(ranks, [-4999, -9999])  # An average precision of 2e-4, and of 3e-4 under `b`.
    b = np.where(y, 2 * ranks // 3, ranks)
    found = compare(y, {"a": ranks, "b": b}, method="delong", n_resamples=0)
    gap = found.difference("a", "b", "average_precision").value
    assert gap == pytest.approx(-1e-4, rel=0.01)
    assert f"{gap:.4g}" in repr(found).split()


def test_an_unknown_option_is_named():
    with pytest.raises(TypeError, match=r"compare has no option 'resamples'.*n_resamples"):
        compare(*sample(), resamples=10)


def test_one_model_is_an_evaluation():
    y, scores = sample()
    found = compare(y, {"model": scores["a"]}, **QUICK)
    assert found.to_dict() == evaluate(y, scores["a"], **QUICK).to_dict()


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([1, 2, 3], {}, "must map each model's name"),
        ({}, {}, "must map each model's name"),
        ({1: [1, 2, 3], "1": [1, 2, 3]}, {}, "repeats a name"),
        ({"a": [1, 2, 3], "b": [1, 2]}, {}, r"scores\['b'\]"),
        ({"a": [1, 2, 3]}, {"greater_is_better": {"A": False}}, "names 'A'"),
        ({"a": [1, 2, 3], "b": [1, 2, 3]}, {"threshold": {"a": 1}}, "no value for 'b'"),
        (
            {"a": [1, 2, 3], "b": [None] * 3},
            {"nan_policy": "worst"},
            r"\['b'\] is missing on every",
        ),
    ],
)
def test_bad_input_is_refused(scores, options, message):
    with pytest.raises(ValueError, match=message):
        compare([1, 0, 1], scores, **options)


@pytest.mark.parametrize("method", ["auto", "percentile", "bca", "delong"])
@pytest.mark.parametrize("n_resamples", [0, 1, 200])
def test_results_print_pickle_and_export(method, n_resamples):
    y, scores = sample()
    scores = {"<b>": scores["a"], 2: scores["b"], "never": scores["c"] - 99}
    options = {"metrics": "screen", "threshold": 1, "method": method, "n_resamples": n_resamples}
    found = compare(y, scores, **options)
    text, page = repr(found), found._repr_html_()
    assert "<b> - 2" in text
    assert "nan" not in text
    assert max(map(len, text.splitlines())) <= 120
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert repr(pickle.loads(pickle.dumps(found))) == text
    stored = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert stored["models"]["never"]["metrics"]["precision"]["value"] is None
    assert len(stored["differences"]) == 3 * len(found[2])
    assert found.to_pandas().value["2", "roc_auc"] == found[2]["roc_auc"].value
    assert found.difference(2, "<b>", "ef@1%").value == -found.difference("<b>", 2, "ef@0.01").value
