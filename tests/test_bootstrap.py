"""Replicates have the distribution of a plain bootstrap of the rows, and depend on nothing else."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from fastroc import evaluate
from fastroc.inference import layout
from tests import reference

UNLIKELY = 1e-4
NAMES = ["roc_auc", "average_precision", "partial_auc@0.5", "recall", "specificity"]


def binormal(n, prevalence, seed=0, decimals=12):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < prevalence
    return y, np.round(rng.normal(size=n) + y, decimals)


def outcome(values):
    return tuple("undefined" if math.isnan(x) else round(float(x), 9) for x in values)


def by_definition(y, s, w, threshold):
    both = 0 < y.sum() < len(y)
    return outcome(
        [
            reference.roc_auc(y, s, w) if both else math.nan,
            reference.average_precision(y, s, w) if y.any() else math.nan,
            reference.partial_auc(y, s, 0.5, w) if both else math.nan,
            w[y & (s >= threshold)].sum() / w[y].sum() if y.any() else math.nan,
            w[~y & (s < threshold)].sum() / w[~y].sum() if not y.all() else math.nan,
        ]
    )


@pytest.mark.parametrize("stratify", [True, False])
@pytest.mark.parametrize("weights", [None, [1, 2, 0.5, 3, 1, 4]])
@pytest.mark.parametrize("block", [1, layout.BLOCK])
def test_replicates_follow_the_enumerated_bootstrap(stratify, weights, block, monkeypatch):
    monkeypatch.setattr(layout, "BLOCK", block)
    # A tie between the classes, and a threshold that splits the two negatives in one gap.
    y, s = np.array([1, 0, 0, 0, 1, 1], bool), np.array([9, 9, 7, 5, 3, 3])
    w = np.array(weights or [1] * 6, float)
    strata = [np.flatnonzero(y), np.flatnonzero(~y)] if stratify else [range(6)]
    samples = [
        Counter(tuple(sorted(x)) for x in itertools.product(g, repeat=len(g))) for g in strata
    ]
    ways = Counter()
    for parts in itertools.product(*(sample.items() for sample in samples)):
        rows = [row for drawn, _ in parts for row in drawn]
        ways[by_definition(y[rows], s[rows], w[rows], 6)] += math.prod(n for _, n in parts)

    result = evaluate(
        y,
        s,
        metrics=NAMES,
        threshold=6,
        sample_weight=weights,
        stratify=stratify,
        n_resamples=100_000,
    )
    rows, counts = np.unique(
        np.nan_to_num([result[name].replicates for name in NAMES], nan=-1).T,
        axis=0,
        return_counts=True,
    )
    seen = Counter()
    for row, count in zip(np.where(rows < 0, np.nan, rows), counts, strict=True):
        seen[outcome(row)] += count
    assert set(seen) <= set(ways)
    expected = np.array(list(ways.values())) * 100_000 / ways.total()
    assert stats.chisquare([seen[key] for key in ways], expected).pvalue > UNLIKELY
    assert result["roc_auc"].n_undefined == sum(
        n for key, n in seen.items() if key[0] == "undefined"
    )


@pytest.mark.parametrize(
    ("n", "prevalence", "decimals"), [(9000, 0.5, 12), (9000, 0.5, 1), (30_000, 0.01, 12)]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_large_tables_match_resampled_rows(n, prevalence, decimals, weighted):
    y, s = binormal(n, prevalence, decimals=decimals)
    rng = np.random.default_rng(1)
    w = rng.gamma(2, size=n) if weighted else np.ones(n)
    result = evaluate(y, s, threshold=0.75, sample_weight=w if weighted else None, n_resamples=6000)

    order = np.argsort(-s)
    y, s, w = y[order], s[order], w[order]
    ends = np.append(s[1:] != s[:-1], True)
    plain = []
    for _ in range(1000):
        drawn = np.bincount(rng.integers(n, size=n), minlength=n) * w
        tp, fp = (np.append(0, np.cumsum(drawn * rows)[ends]) for rows in (y, ~y))
        auc = np.trapezoid(tp, fp) / (tp[-1] * fp[-1])
        ap = np.diff(tp) @ (tp[1:] / np.maximum(tp + fp, 1e-9)[1:]) / tp[-1]
        plain.append([auc, ap, drawn[y & (s >= 0.75)].sum() / drawn[s >= 0.75].sum()])
    for name, theirs in zip(
        ["roc_auc", "average_precision", "precision"], np.transpose(plain), strict=True
    ):
        assert stats.ks_2samp(result[name].replicates, theirs).pvalue > UNLIKELY
        assert result[name].standard_error == pytest.approx(theirs.std(), rel=0.1)


@pytest.mark.parametrize("threshold", [-9, -1.5, 0.3, 2.2, 9])
def test_stratified_counts_at_a_threshold_are_binomial(threshold):
    y, s = binormal(20_000, 0.25)
    result = evaluate(y, s, threshold=threshold, stratify=True, n_resamples=4000)
    for name, rows in [("tp", y), ("fp", ~y)]:
        law = stats.binom(rows.sum(), np.mean(s[rows] >= threshold))
        drawn = result.confusion[name].replicates
        assert drawn.mean() == pytest.approx(law.mean(), abs=4 * law.std() / np.sqrt(4000) + 1e-9)
        assert drawn.std() == pytest.approx(law.std(), rel=0.05, abs=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("n", "prevalence"), [(300, 0.3), (70_000, 0.01), (70_000, 0.4)])
def test_replicates_depend_on_the_data_and_the_seed_alone(n, prevalence, weighted):
    y, s = binormal(n, prevalence, decimals=3)
    w = np.random.default_rng(2).random(n) if weighted else None

    def run(rows=slice(None), sign=1, **options):
        weights = w[rows] if weighted else None
        options = {"n_resamples": 100, "sample_weight": weights} | options
        found = evaluate(y[rows], sign * s[rows], **options)["average_precision"]
        return [found.value, *found.replicates[:100]]

    expected = run(n_jobs=1)
    assert run(n_jobs=2) == expected
    assert run(rows=np.random.default_rng(3).permutation(n)) == expected
    assert run(metrics=["f1", "average_precision"], threshold=0.4) == expected
    assert run(n_resamples=333) == expected
    assert run(sign=-1, greater_is_better=False) == expected
    assert not set(run(random_state=1)[1:]) & set(expected)


def test_equal_weights_change_no_value():
    y, s = binormal(500, 0.3)
    plain = evaluate(y, s, threshold=0.5)
    for weight in (1e-300, 0.1, 1e300):
        weighted = evaluate(y, s, threshold=0.5, sample_weight=np.full(500, weight))
        expected = sk.confusion_matrix(y, s >= 0.5) * weight
        np.testing.assert_allclose(weighted.confusion_matrix, expected, rtol=1e-12)
        for name, found in weighted.items():
            assert found.value == pytest.approx(plain[name].value, abs=1e-12)
            assert found.standard_error == pytest.approx(plain[name].standard_error, rel=0.1)
