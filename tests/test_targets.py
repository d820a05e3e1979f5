"""`evaluate_targets`: each target as `evaluate` sees it, and the means over them."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from fastroc import compare, evaluate, evaluate_targets

QUICK = {"n_resamples": 200}


def stacked(n=600, n_targets=5, seed=0):
    rng = np.random.default_rng(seed)
    y, by = rng.random(n) < 0.3, rng.integers(n_targets, size=n)
    return y, rng.normal(size=(2, n)) + [[1.5], [1]] * y, by


def tasks(n=200, seed=0):
    """Labels and scores of three tasks, of which the later are the easier."""
    rng = np.random.default_rng(seed)
    y = (rng.random((n, 3)) < 0.3).astype(float)
    scores = rng.normal(size=(n, 3)) + y * [0, 1, 2]
    y[rng.random((n, 3)) < 0.2] = np.nan
    return y, scores


def aucs(result):
    return [found["roc_auc"].value for found in result.values()]


@pytest.mark.parametrize("nan_policy", ["omit", "worst"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("dtype", [float, int])
def test_each_target_is_judged_as_if_alone(nan_policy, weighted, dtype):
    y, (a, b), by = stacked()
    rows = np.arange(len(y))
    y, weights = np.ma.masked_array(y, rows % 11 == 0), rows % 7 if weighted else None
    scores = {
        "a": np.ma.masked_array((9 * a).astype(dtype), (rows % 5 == 0) & (by > 0)),
        "b": np.ma.masked_array((-9 * b).astype(dtype), rows % 13 == 0),
    }
    options = {"threshold": {"a": 5, "b": -3}, "greater_is_better": {"b": False}, **QUICK}
    options["nan_policy"] = nan_policy
    found = evaluate_targets(y, scores, by, sample_weight=weights, **options)
    assert list(found) == [0, 1, 2, 3, 4]
    for target, ours in found.items():
        own = by == target
        part = {name: s[own] for name, s in scores.items()}
        alone = compare(y[own], part, sample_weight=weights[own] if weighted else None, **options)
        assert ours.to_dict() == alone.to_dict()


def frame(kind, matrix, names, order=(0, 1, 2)):
    columns = {names[i]: matrix[:, i] for i in order}
    if kind in (pl.DataFrame, pa.table):
        columns = {k: pa.array(v, from_pandas=True) for k, v in columns.items()}
    return kind(columns)


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        *((kind, "xyz") for kind in (dict, pd.DataFrame, pl.DataFrame, pa.table)),
        *((kind, names) for kind in (dict, pd.DataFrame) for names in ([0, 1, 2], [2, 0, 1])),
    ],
)
def test_tasks_are_matched_by_name_or_else_by_position(kind, names):
    y, s = tasks()
    expected = evaluate_targets(y, s, **QUICK)
    known = ~np.isnan(y.T)
    assert aucs(expected) == pytest.approx(
        [roc_auc_score(y[rows, i], s[rows, i]) for i, rows in enumerate(known)]
    )
    assert [task.n_omitted for task in expected.values()] == (~known).sum(1).tolist()
    labels, reordered = frame(kind, y, names), frame(kind, s, names, (1, 2, 0))
    for scores in (s, s.tolist(), reordered, frame(kind, s, names, (2, 1, 0))):
        found = evaluate_targets(labels, scores, **QUICK)
        assert list(found) == list(names)
        assert [t.to_dict() for t in found.values()] == [t.to_dict() for t in expected.values()]
    both = evaluate_targets(labels, {"m": s, "n": reordered}, **QUICK)
    assert [aucs(task) for task in both.values()] == [[auc, auc] for auc in aucs(expected)]


def test_unnamed_tasks_go_by_position():
    y, s = tasks()
    expected = aucs(evaluate_targets(y, s, n_resamples=0))
    masked = np.ma.masked_array(np.nan_to_num(y, nan=7).astype(int), np.isnan(y))
    for labels, scores in [
        (masked, s),
        (y, pd.DataFrame(s, columns=[1, 2, 3])),
        (pd.DataFrame(y), pd.DataFrame(s, columns=list("xyz"))),
        (pd.DataFrame(y, columns=list("xyz")), pd.DataFrame(s)),
    ]:
        assert aucs(evaluate_targets(labels, scores, n_resamples=0)) == expected


def test_targets_of_differing_lengths_may_come_as_mappings():
    y, (s, _), by = stacked()
    labels, scores = ({t: column[by == t] for t in range(5)} for column in (y, s))
    found, expected = evaluate_targets(labels, scores, **QUICK), evaluate_targets(y, s, by, **QUICK)
    assert found.to_dict() == expected.to_dict()
    with pytest.raises(ValueError, match="differ in length"):
        evaluate_targets(labels, scores, groups=by)


def test_dates_stay_dates():
    y, (s, _), by = stacked()
    days = np.datetime64("2024-01-01", "ns") + by * np.timedelta64(1, "D")
    assert evaluate_targets(y, s, days, n_resamples=0)[days[0]].n == np.sum(by == by[0])


def test_means_and_differences_are_t_tests_that_skip_undefined_targets():
    y, (a, b), by = stacked(n_targets=7)
    y = np.ma.masked_array(y & (by != 2), by == 5)
    found = evaluate_targets(y, {"a": a, "b": b}, by, **QUICK)
    assert found.undefined == [2, 5]
    assert "in no mean: 2 of them" in " ".join(repr(found).split())
    assert (found[5]["a"].n, found[5]["a"].n_omitted) == (0, np.sum(by == 5))
    first, second = np.array([aucs(found[t]) for t in (0, 1, 3, 4, 6)]).T
    mean, difference = found.mean("roc_auc", "a"), found.difference("a", "b")
    assert (mean.value, mean.n_undefined) == (pytest.approx(first.mean()), 2)
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(first, 0).confidence_interval())
    paired = stats.ttest_rel(first, second)
    assert difference.pvalue == pytest.approx(paired.pvalue)
    assert (difference.low, difference.high) == pytest.approx(paired.confidence_interval())


def test_a_mean_says_when_its_metric_is_undefined_on_a_target():
    y, (a, b), by = stacked()
    found = evaluate_targets(y, {"a": a - 99 * (by == 0), "b": b}, by, threshold=1, **QUICK)
    assert "4 of 5 targets" in found.mean("precision", "a").note
    assert "4 of 5 targets" in found.difference("a", "b", "precision").note
    assert found.mean("precision", "b").note is None


def test_rounding_alone_is_no_difference():
    y, by = np.tile([1, 0, 1, 1, 0, 1, 1], 30), np.repeat(np.arange(30), 7)
    # The same pairs are in order under both, but their weights are summed in other orders.
    a, b = np.tile([[7, 3, 6, 5, 2, 4, 1], [4, 3, 5, 6, 2, 7, 1]], 30)
    weights = np.tile([0.1, 0.7, 0.3, 1.1, 0.9, 0.6, 1.3], 30) * (1 + by / 7)
    found = evaluate_targets(y, {"a": a, "b": b}, by, sample_weight=weights, n_resamples=0)
    assert any(each.difference("a", "b").value for each in found.values())
    assert (found.difference("a", "b").pvalue, found.difference("a", "b").method) == (1, None)


@pytest.mark.parametrize("n_methods", [1, 2])
def test_many_small_targets_do_not_depend_on_the_threads(n_methods, monkeypatch):
    monkeypatch.setattr("fastroc.inference.targets.judging.thread_count", lambda n_jobs: n_jobs)
    y, scores, by = stacked(2_000, 70)
    methods = dict(enumerate(scores[:n_methods]))
    alone, shared = (evaluate_targets(y & (by != 9), methods, by, n_jobs=n) for n in (1, 2))
    assert alone.to_dict() == shared.to_dict()


def test_targets_that_take_turns_share_their_draws(monkeypatch):
    y, (a, b), by = stacked(n_targets=7)
    arguments = y & (by > 1), {"a": a, "b": b}, by
    options = {"groups": np.arange(len(y)) // 9, **QUICK}
    at_once = evaluate_targets(*arguments, **options)
    monkeypatch.setattr("fastroc.inference.targets.judging._AT_A_TIME", 2)
    in_turns = evaluate_targets(*arguments, **options)
    assert in_turns.to_dict() == at_once.to_dict()
    ours, theirs = (found.mean(method="b", over="rows") for found in (in_turns, at_once))
    assert ours.to_dict() == theirs.to_dict()


def test_one_target_gives_no_test():
    y, (s, _), by = stacked(n_targets=1)
    found = evaluate_targets(y, {"a": s, "b": s}, by, **QUICK)
    assert math.isnan(found.difference("a", "b").pvalue)
    assert found.mean(method="a").method is None
    mean, own = found.mean(method="a", over="rows"), found[0]["a"]["roc_auc"]
    assert (mean.low, mean.high) == pytest.approx((own.low, own.high))


def test_over_rows_knows_which_targets_share_their_rows():
    y, (s, _), _ = stacked(1_000)
    alone, copies = evaluate(y, s)["roc_auc"], np.tile(np.arange(1_000), 4)
    by = np.repeat(np.arange(4), 1_000)
    for found, shrink in [
        (evaluate_targets(np.tile(y, (4, 1)).T, np.tile(s, (4, 1)).T), 1),
        (evaluate_targets(y[copies], s[copies], by, groups=copies), 1),
        (evaluate_targets(y[copies], s[copies], by), 0.5),
    ]:
        mean = found.mean(over="rows")
        assert mean.value == pytest.approx(alone.value)
        assert mean.high - mean.low == pytest.approx(shrink * (alone.high - alone.low), rel=0.08)


def test_over_rows_survives_tasks_that_lose_a_class_in_most_replicates():
    rng = np.random.default_rng(0)
    y = rng.random((60, 120)).argsort(0) < 2
    mean = evaluate_targets(y, rng.normal(size=y.shape) + y, **QUICK).mean(over="rows")
    assert mean.low < mean.value < mean.high
    assert "120 in all" in mean.note


def test_over_rows_allows_for_a_bias_that_the_targets_share():
    rng, by = np.random.default_rng(0), np.repeat(np.arange(400), 300)
    y = rng.random(len(by)) < 0.05
    scores, options = rng.normal(size=len(y)) + 1.5 * y, {"metrics": "average_precision"}
    pooled = evaluate(y, scores, n_resamples=0, **options)["average_precision"].value
    found = evaluate_targets(y, scores, by, **options, **QUICK)
    mean = found.mean("average_precision", over="rows")
    assert mean.low < pooled < mean.value - 3 * mean.standard_error


def test_stratified_tasks_keep_their_classes_and_are_not_drawn_together():
    y, s = tasks()
    found = evaluate_targets(y, s, stratify=True, **QUICK)
    assert found[1].to_dict() == evaluate(y[:, 1], s[:, 1], stratify=True, **QUICK).to_dict()
    with pytest.raises(ValueError, match="stratify=True prevents"):
        found.mean(over="rows")


def test_tasks_take_weights_and_groups():
    (y, s), rows = tasks(1_200), np.arange(1_200)
    options = {"sample_weight": rows % 5, "groups": rows // 3}
    for task, found in evaluate_targets(y, s, **options).items():
        alone = evaluate(y[:, task], s[:, task], **options)
        ours, theirs = found["roc_auc"], alone["roc_auc"]
        assert (ours.value, found.omitted) == (theirs.value, alone.omitted)
        assert ours.standard_error == pytest.approx(theirs.standard_error, rel=0.08)


@pytest.mark.parametrize("labels", ["usual", "first undefined", "one class", "none"])
@pytest.mark.parametrize(
    "options",
    [{}, {"method": "bca"}, {"method": "delong", "n_resamples": 0}, {"groups": np.arange(90) // 2}],
)
@pytest.mark.parametrize("as_tasks", [False, True])
def test_results_print_pickle_and_export(labels, options, as_tasks):
    y, (a, b), by = stacked(90, 3)
    y = {"usual": y, "first undefined": y & (by > 0), "one class": 0 * y, "none": np.nan * y}[
        labels
    ]
    names, options = np.array(["<i>", "t1", "t2"]), QUICK | options
    if as_tasks:
        y = {name: np.where(by == i, y, np.nan) for i, name in enumerate(names.tolist())}
        a, b = (np.tile(s, (3, 1)).T for s in (a, b))
    for scores in (a, {"a": a, "b": b}):
        by_name = None if as_tasks else names[by]
        found = evaluate_targets(y, scores, by_name, metrics="screen", threshold=1, **options)
        text, page = repr(found), found._repr_html_()
        assert "kappa" in text
        assert "nan" not in text
        assert max(map(len, text.splitlines())) <= 120
        assert "&lt;i&gt;" in page
        assert "<i>" not in page
        assert "rank first" in repr(found["<i>"])
        assert repr(pickle.loads(pickle.dumps(found))) == text
        stored = json.loads(json.dumps(found.to_dict(), allow_nan=False))
        assert len(stored["undefined"]) == {"usual": 0, "first undefined": 1}.get(labels, 3)
        assert len(found.to_pandas().loc["t1"]) == 13 * len(found.methods)
        mean = found.mean(method=found.methods[0], over="rows")
        assert mean.low < mean.value < mean.high or (mean.method is None and mean.note)


Y, S = np.array([[0, 1], [1, 0], [1, 1]]), np.array([[1.0, 2], [3, 4], [5, 6]])


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((Y[:, 0], S[:, 0]), {}, "a column for each task"),
        ((Y, S[:, 0]), {}, "no columns, but y_true has 2"),
        ((Y, np.hstack([S, S])), {}, "4 columns, but y_true has 2"),
        ((dict(enumerate(Y.T)), dict(enumerate(S.T, 1))), {}, "no scores for the tasks 0"),
        (({"x": Y[:, 0], "y": Y[:, 1]}, {"x": S, "y": S}), {}, "From predict_proba"),
        ((Y, np.where(Y, S, np.nan)), {}, r"y_score\[0\] is missing"),
        ((Y, S * np.nan), {"nan_policy": "worst"}, "missing on every row"),
        ((Y[:, 0], [None] * 3, [1, 1, 2]), {"nan_policy": "omit"}, "missing on every row"),
        ((Y[:, 0], [1, 2, np.inf], [1, 1, 2]), {}, "infinite"),
        ((Y[:, 0], S[:, 0], ["a", None, "b"]), {}, "by is missing"),
    ],
)
def test_bad_input_is_refused(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        evaluate_targets(*arguments, **options)


def test_tox21_in_one_call(data_dir):
    labels = pd.read_csv(data_dir / "moleculenet" / "tox21.csv.gz").iloc[:, :12]
    scores = labels.fillna(0) + np.random.default_rng(0).normal(size=labels.shape)
    found = evaluate_targets(labels, scores[labels.columns[::-1]], metrics="screen")
    for task, result in found.items():
        known = labels[task].notna()
        assert (result.n, result.n_omitted) == (known.sum(), (~known).sum())
        expected = roc_auc_score(labels[task][known], scores[task][known])
        assert result["roc_auc"].value == pytest.approx(expected)
        assert all(each.low < each.value < each.high for each in result.values())
