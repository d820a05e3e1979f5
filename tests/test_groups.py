"""`groups=`: whole groups are resampled."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fastroc import compare, evaluate
from fastroc.inference.jackknife import acceleration
from fastroc.ranking.names import parse
from tests.test_bootstrap import NAMES, binormal, by_definition
from tests.test_compare import QUICK, assert_drawn_as, every_draw


@pytest.mark.parametrize("weights", [None, [1, 2, 0.5, 3, 4, 1, 2]])
@pytest.mark.parametrize("n_models", [1, 2])
def test_replicates_follow_the_enumerated_bootstrap_of_groups(weights, n_models):
    y, groups = np.array([0, 1, 0, 0, 1, 1, 0], bool), np.array(list("caabadc"))
    scores = np.array([[9, 9, 7, 5, 3, 8, 3], [4, 7, 7, 8, 2, 1, 0]])[:n_models]
    w, ways = np.array(weights or [1] * 7, float), Counter()
    for drawn, n in every_draw(["abcd"]):
        rows = np.concatenate([np.flatnonzero(groups == group) for group in drawn])
        ways[sum((by_definition(y[rows], s[rows], w[rows], 6) for s in scores), ())] += n
    options = {"metrics": NAMES, "threshold": 6, "sample_weight": weights, "n_resamples": 8_000}
    assert_drawn_as(ways, compare(y, dict(enumerate(scores)), groups=groups, **options).values())


def test_copies_of_a_row_in_one_group_add_nothing():
    y, s = binormal(6_000, 0.3)
    plain, copies = evaluate(y, s), np.tile(np.arange(len(y)), 4)
    grouped = evaluate(y[copies], s[copies], groups=copies)
    assert (grouped.resampling.n_groups, grouped.resampling.stratified) == (len(y), False)
    for name, ours in grouped.items():
        assert ours.value == pytest.approx(plain[name].value)
        assert ours.high - ours.low == pytest.approx(plain[name].high - plain[name].low, rel=0.07)


@pytest.mark.parametrize(
    "convert",
    [
        list,
        pa.array,
        lambda g: g / 7,
        lambda g: g * 10**15 - 5,
        lambda g: g.astype("datetime64[D]"),
        lambda g: pd.Series([f"C{x:03}" for x in g], dtype="category"),
        lambda g: pl.Series([f"C{x:03}" for x in g]),
    ],
)
def test_neither_the_kind_of_name_nor_the_order_of_the_rows_matters(convert):
    y, s = binormal(200, 0.4, decimals=1)
    groups, order = np.arange(200) // 4, np.random.default_rng(0).permutation(200)
    found = evaluate(y[order], s[order], groups=convert(groups[order]), **QUICK)
    assert found.to_dict() == evaluate(y, s, groups=groups, **QUICK).to_dict()


@pytest.mark.parametrize("container", [pd.Series, pd.Categorical, pl.Series, pa.array])
@pytest.mark.parametrize("size", [1, 2])
def test_thousands_of_groups_may_be_named_by_text(container, size):
    y, s = binormal(5_000, 0.4)
    groups = np.arange(5_000) // size
    found = evaluate(y, s, groups=container([f"C{x:04}" for x in groups]), **QUICK)
    assert found.to_dict() == evaluate(y, s, groups=groups, **QUICK).to_dict()


def test_a_group_whose_rows_are_all_left_out_is_not_drawn():
    y, s = binormal(200, 0.4)
    groups = np.arange(200) // 4
    found = evaluate(np.ma.masked_array(y, groups < 3), s, groups=groups, **QUICK)
    expected = evaluate(y[12:], s[12:], groups=groups[12:], **QUICK)
    assert found.resampling.n_groups == 47
    assert "47 whole groups" in repr(found)
    assert found["roc_auc"].to_dict() == expected["roc_auc"].to_dict()


@pytest.mark.parametrize("method", ["auto", "percentile", "bca"])
def test_a_class_in_one_group_has_no_interval(method):
    y, s = binormal(60, 0.4)
    for groups in (np.zeros(60), np.where(y, -1, np.arange(60))):
        found = compare(y, {"a": s, "b": -s}, groups=groups, method=method, **QUICK)
        for estimate in (found["a"]["roc_auc"], found.difference("a", "b")):
            assert estimate.method is None
            assert "one group" in estimate.note


def test_few_groups_and_a_dominant_one_are_noted():
    y, s = binormal(400, 0.4)
    assert "groups" in evaluate(y, s, groups=np.arange(400) % 5, **QUICK)["roc_auc"].note
    assert "50%" in evaluate(y, s, groups=np.arange(400).clip(199), **QUICK)["roc_auc"].note


def test_bca_does_not_take_the_sizes_of_groups_for_skew():
    # With any one of 101 rows left out, the top 10% shrinks from 11 rows to 10.
    s = -np.arange(101.0)
    y = np.isin(np.arange(101), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 40, 50, 60, 70, 80, 90])
    groups = np.where(y | (s > -20), np.arange(101), -1)
    model = evaluate(y, s, groups=groups, n_resamples=0).curves.model
    members = [groups == group for group in np.unique(groups)]

    def without(row):
        rest = evaluate(np.delete(y, row), np.delete(s, row), metrics="ef@0.1", n_resamples=0)
        return rest["ef@0.1"].value

    left_out = np.array([without(row) for row in range(101)])
    influence = np.array([np.sum(left_out.mean() - left_out[rows]) for rows in members])
    skew = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)
    assert acceleration(model, parse("ef@0.1"), stratified=False) == pytest.approx(skew)


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (["a", None, "b", "b"], {}, "groups is missing"),
        ([1, np.nan, 2, 2], {}, "groups is missing"),
        (np.array(["2020", "NaT", "2021", "2021"], "datetime64[ns]"), {}, "groups is missing"),
        (np.array([1, "a", 2, 2], object), {}, "mixes"),
        ([1, 2, 3], {}, "groups"),
        ([1, 2, 3, 4], {"stratify": True}, "drawn whole"),
    ],
)
def test_bad_groups_are_refused(groups, options, message):
    with pytest.raises(ValueError, match=message):
        evaluate([0, 1, 0, 1], [1, 2, 3, 4], groups=groups, **options)
