"""Early-recognition metrics, against their definitions, every order of tied rows, and RDKit."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import fastroc
from fastroc.kernels.elementary import decay, log
from fastroc.kernels.runtime import Out, kernel
from fastroc.kernels.runtime.lanes import load, store
from tests import reference
from tests.strategies import ORDINARY_WEIGHTS, problems

FRACTIONS = st.sampled_from(["0.01", "0.07", "0.1", "0.25", "0.29", "0.5", "0.75", "0.9"])


def value(y, s, name, w=None):
    return fastroc.evaluate(y, s, metrics=name, sample_weight=w, n_resamples=0)[name].value


def untied(ranks, n, fraction, alpha):
    """EF, RIE and BEDROC for positives at these ranks, from 1."""
    top, p = math.ceil(Fraction(fraction) * n), len(ranks)

    def weight(some):
        return math.fsum(math.exp(-alpha * rank / n) for rank in some)

    first, last = weight(range(1, p + 1)), weight(range(n - p + 1, n + 1))
    return (
        sum(rank <= top for rank in ranks) * n / (top * p),
        weight(ranks) / (p * weight(range(1, n + 1)) / n),
        (weight(ranks) - last) / (first - last),
    )


@settings(max_examples=80)
@given(problems(["f8", "i1"], max_rows=6), FRACTIONS, st.sampled_from([0.5, 20, 160.9]))
def test_ties_give_the_mean_over_all_orders(problem, fraction, alpha):
    y, s, _ = problem
    orders = [
        o for o in map(list, itertools.permutations(range(len(y)))) if (s[o][:-1] >= s[o][1:]).all()
    ]
    each = [untied(np.flatnonzero(y[order]) + 1, len(y), fraction, alpha) for order in orders]
    found = (
        fastroc.enrichment_factor(y, s, fraction=float(fraction)),
        fastroc.rie_score(y, s, alpha=alpha),
        fastroc.bedroc_score(y, s, alpha=alpha),
    )
    assert found == pytest.approx(np.mean(each, axis=0), rel=1e-11, abs=1e-13)


@pytest.mark.parametrize(("n", "prevalence"), [(200, 0.3), (4001, 0.02), (60_000, 0.002)])
def test_untied_values_equal_rdkits(n, prevalence):
    scoring = pytest.importorskip("rdkit.ML.Scoring.Scoring")
    rng = np.random.default_rng(n)
    y = rng.random(n) < prevalence
    s = rng.normal(size=n) + 1.5 * y
    ranked = [[label] for label in y[np.argsort(-s)].tolist()]
    for alpha in (2, 20, 160.9):
        assert fastroc.rie_score(y, s, alpha=alpha) == pytest.approx(
            scoring.CalcRIE(ranked, 0, alpha), rel=1e-9
        )
        assert fastroc.bedroc_score(y, -s, alpha=alpha, greater_is_better=False) == pytest.approx(
            scoring.CalcBEDROC(ranked, 0, alpha), rel=1e-9
        )
    fractions = [0.01, 0.05, 0.5]
    found = [fastroc.enrichment_factor(y, s, fraction=fraction) for fraction in fractions]
    assert found == pytest.approx(scoring.CalcEnrichment(ranked, 0, fractions))


def highest_y_at(points, x):
    return max(
        y1 if x0 == x1 else y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        for (x0, y0), (x1, y1) in itertools.pairwise(points)
        if min(x0, x1) <= x <= max(x0, x1)
    )


@settings(max_examples=120)
@given(problems(["f8", "u1"]) | problems(["f8"], st.sampled_from([0.5, 1.0, 3.0])), FRACTIONS)
def test_points_are_read_off_the_straight_curve(problem, written):
    y, s, w = problem
    points, at = reference.roc_points(y, s, w), Fraction(written)
    expected = {
        f"roc_ef@{written}": highest_y_at(points, at) / at,
        f"sensitivity@{written}": highest_y_at(points, 1 - at),
        f"specificity@{written}": highest_y_at([(tpr, 1 - fpr) for fpr, tpr in points], at),
        "ks": max(tpr - fpr for fpr, tpr in points),
    }
    assert {name: value(y, s, name, w) for name in expected} == pytest.approx(expected)


@settings(max_examples=40)
@given(problems(["f8"]) | problems(["f8"], ORDINARY_WEIGHTS))
def test_log_auc_equals_the_integral(problem):
    y, s, w = problem
    area = 0
    for (x0, y0), (x1, y1) in itertools.pairwise(np.array(reference.roc_points(y, s, w), float)):
        if x1 > max(x0, 0.001):
            area += integrate.quad(
                lambda x, a, b: np.interp(x, a, b) / x, max(x0, 0.001), x1, ((x0, x1), (y0, y1))
            )[0]
    assert fastroc.log_auc_score(y, s, sample_weight=w) == pytest.approx(area / math.log(1000))


def test_ks_of_a_good_ranking_is_the_two_sample_statistic():
    rng = np.random.default_rng(0)
    positives, negatives = rng.normal(1, size=70).round(1), rng.normal(size=300).round(1)
    found = value([1] * 70 + [0] * 300, [*positives, *negatives], "ks")
    assert found == pytest.approx(stats.ks_2samp(positives, negatives).statistic)


def test_constant_score_earns_nothing_for_listing_actives_first():
    y, s = [1] * 10 + [0] * 990, np.ones(1000)
    for function in (fastroc.enrichment_factor, fastroc.rie_score, fastroc.roc_enrichment):
        assert function(y, s) == pytest.approx(1, rel=1e-14)
    assert fastroc.log_auc_score(y, s) == pytest.approx(0.14462, abs=5e-6)


def test_fraction_is_the_decimal_that_was_typed():
    y = np.isin(np.arange(1, 101), [1, 2, 3, 4, 5, 6, 7, 100])
    found = fastroc.evaluate(y, -np.arange(100), metrics="ef@7%")["ef@0.07"]
    assert (found.value, found.details) == (25 / 2, {"k": 7, "max": 25 / 2})
    assert fastroc.enrichment_factor(y, -np.arange(100), fraction=np.float32(0.07)) == 25 / 2


@pytest.mark.parametrize("alpha", [0.001, 20, 710, 1e6])
def test_bedroc_spans_zero_to_one(alpha):
    y = [1, 1] + [0] * 8
    assert fastroc.bedroc_score(y, -np.arange(10), alpha=alpha) == pytest.approx(1, abs=1e-11)
    assert 0 <= fastroc.bedroc_score(y, np.arange(10), alpha=alpha) < 1e-11


@pytest.mark.parametrize("name", ["ef@0.05", "bedroc@20", "log_auc", "ks", "specificity@0.8"])
def test_replicates_match_resampled_rows(name):
    rng = np.random.default_rng(1)
    y = rng.random(600) < 0.08
    s = (rng.normal(size=600) + 1.5 * y).round(1)
    plain = [value(y[rows], s[rows], name) for rows in rng.integers(600, size=(800, 600))]
    ours = fastroc.evaluate(y, s, metrics=name)[name].replicates
    assert stats.ks_2samp(np.round(plain, 9), ours.round(9)).pvalue > 1e-4


def test_screen_adds_ef_and_bedroc():
    result = fastroc.evaluate([1, 0, 1, 0], [4, 3, 2, 1], metrics=["screen", "ef@1%", "ks"])
    assert list(result) == ["roc_auc", "average_precision", "ef@0.01", "bedroc@20", "ks"]
    assert result.to_dict()["models"]["model"]["metrics"]["ef@0.01"]["k"] == 1
    assert "takes the top 1 " in str(result)


def test_enrichment_curve():
    y, s = ["a", "d", "d", "a", "d"], [1, 2, 3, 4, 4]
    screened, found, _ = fastroc.enrichment_curve(y, s, pos_label="a", greater_is_better=False)
    assert (screened.tolist(), found.tolist()) == ([0, 0.2, 0.6, 1], [0, 0.5, 0.5, 1])
    curve = fastroc.evaluate(y, s, pos_label="a", greater_is_better=False).enrichment
    assert (curve.x.tolist(), curve.y.tolist()) == (screened.tolist(), found.tolist())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fastroc.evaluate([1, 0], [1, 0], metrics="ef@1"), "ef@1%"),
        (lambda: fastroc.evaluate([1, 0], [1, 0], metrics="bedroc@0"), "alpha"),
        (lambda: fastroc.evaluate([1, 0], [1, 0], metrics="screen", sample_weight=[1, 2]), "rows"),
        (lambda: fastroc.enrichment_factor([1, 0], [1, 0], fraction=1), "fraction=1"),
        (lambda: fastroc.enrichment_factor([1, 0], [1, 0], fraction="1%"), "fraction"),
        (lambda: fastroc.bedroc_score([1, 2], [1, 0]), "pos_label"),
        (lambda: fastroc.bedroc_score([1, 0, None], [1, 0, 2]), "no label at row 2"),
        (lambda: fastroc.rie_score([1, 0], [1, np.nan]), "y_score is missing"),
        (lambda: fastroc.log_auc_score([0, 0], [1, 0]), "one class"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@kernel
def elementary_functions(x, out: Out):
    for start in range(0, len(x), 8):
        kept, lost = decay(load(x, start, 8))
        store(out[0], start, kept)
        store(out[1], start, lost)
        store(out[2], start, log(load(x, start, 8)))


def test_exp_and_log_on_lanes():
    x, out = np.geomspace(1e-18, 690, 80_000), np.empty((3, 80_000))
    elementary_functions(x, out)
    np.testing.assert_allclose(out, [np.exp(-x), -np.expm1(-x), np.log(x)], rtol=1e-15)
