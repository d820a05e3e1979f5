"""DeLong's variances and tests: by definition, and against pROC's and the paper's values."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fastroc import compare, delong_test, evaluate

DELONG = {"metrics": "roc_auc", "method": "delong", "n_resamples": 0}


def by_definition(y, scores):
    wins = np.array([np.sign(s[y][:, None] - s[~y]) / 2 + 0.5 for s in scores])
    spread = np.cov(wins.mean(2)) / y.sum() + np.cov(wins.mean(1)) / (~y).sum()
    return wins.mean((1, 2)), spread


def sample(n=80, n_models=3, decimals=1, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) < 0.3 * n
    return y, np.round(rng.normal(size=(n_models, n)) + rng.normal(size=n) + y, decimals)


@pytest.mark.parametrize("n", [7, 80, 900])
@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_covariance_and_tests_follow_the_definition(n, decimals):
    y, scores = sample(n, decimals=decimals)
    aucs, spread = by_definition(y, scores)
    found = delong_test(y, scores[0], -scores[1], scores[2], greater_is_better=[True, False, True])
    assert found.aucs == pytest.approx(aucs, abs=1e-14)
    assert found.covariance == pytest.approx(spread, abs=1e-14)
    error = evaluate(y, scores[0], **DELONG)["roc_auc"].standard_error
    assert error**2 == pytest.approx(spread[0, 0], abs=1e-14)
    if n > 7:
        contrasts = np.array([[1, -1, 0], [0, 1, -1]])
        gaps = contrasts @ aucs
        chi_square = gaps @ np.linalg.solve(contrasts @ spread @ contrasts.T, gaps)
        assert (found.statistic, found.df) == (pytest.approx(chi_square), 2)
        assert found.pvalue == pytest.approx(stats.chi2.sf(chi_square, 2))


def test_models_that_rank_alike_do_not_differ_and_add_no_freedom():
    y, (a, b, _) = sample()
    alike = delong_test(y, a, np.exp(a))
    assert (alike.statistic, alike.pvalue) == (0, 1)
    assert compare(y, {"a": a, "b": np.exp(a)}, **DELONG).difference("a", "b").pvalue == 1
    three = delong_test(y, a, b, 2 * a)
    assert (three.df, three.pvalue) == (1, pytest.approx(delong_test(y, a, b).pvalue))


@pytest.mark.parametrize(
    ("y", "note"), [([1, 1, 0, 0], "no variance"), ([1, 0, 0, 0], "one row cannot show")]
)
def test_a_test_that_cannot_be_made_says_why(y, note):
    found = delong_test(y, [4, 3, 2, 1], [1, 1, 1, 1])
    assert math.isnan(found.pvalue)
    assert note in found.note
    difference = compare(y, {"a": [4, 3, 2, 1], "b": [1, 1, 1, 1]}, **DELONG).difference("a", "b")
    assert math.isnan(difference.pvalue)
    assert difference.note


def test_missing_scores_can_rank_last():
    y, (a, b, _) = sample()
    gaps = np.arange(len(y)) % 7 == 0
    found = compare(y, {"a": np.where(gaps, np.nan, a), "b": b}, nan_policy="worst", **DELONG)
    expected = delong_test(y, np.where(gaps, -99, a), b)
    assert found.difference("a", "b").pvalue == pytest.approx(expected.pvalue)


def test_other_metrics_keep_their_default_interval():
    y, (a, *_) = sample()
    found, usual = evaluate(y, a, method="delong"), evaluate(y, a)
    assert found["average_precision"].to_dict() == usual["average_precision"].to_dict()
    assert "DeLong's" in repr(found)
    assert "resamples" in repr(found)
    assert "resamples" not in repr(evaluate(y, a, metrics="roc_auc", method="delong"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda y, s: evaluate(y, s, method="delong", groups=s), "takes no groups"),
        (lambda y, s: evaluate(y, s, method="delong", sample_weight=s), "takes no sample_weight"),
        (lambda y, s: delong_test(y, s, s, greater_is_better=[True]), "1 entries for 2 models"),
        (lambda y, s: delong_test(y, s, [1, 2, np.nan, 4]), "b is missing"),
        (lambda y, s: delong_test([1, None, 0, 0], s, s), "no label"),
        (lambda y, s: delong_test([1, 1, 1, 1], s, s), "no negative rows"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call([1, 0, 1, 0], [1, 2, 3, 4])


def unpaired(y, a, b):
    """pROC's statistic for independent samples, and Welch's degrees of freedom."""
    one, other = (evaluate(y, s, **DELONG)["roc_auc"] for s in (a, b))
    variances = np.square([one.standard_error, other.standard_error])
    df = variances.sum() ** 2 / np.sum(variances**2 / (len(y) - 1))
    return (one.value - other.value) / math.sqrt(variances.sum()), df


def partial_area(y, s, focus, ends, corrected):
    """pROC's area between two specificities or sensitivities, from areas that start at 1."""
    if focus == "sensitivity":
        y, s = ~y, -s

    def up_to(rate):
        if rate == 0:
            return 0
        name = "roc_auc" if rate == 1 else f"partial_auc@{rate}"
        scaled = evaluate(y, s, metrics=name, n_resamples=0)[name].value
        return rate**2 / 2 + (2 * scaled - 1) * (rate - rate**2 / 2)

    stop, start = (round(1 - end, 9) for end in ends)
    area, chance = up_to(stop) - up_to(start), (stop**2 - start**2) / 2
    return (1 + (area - chance) / (stop - start - chance)) / 2 if corrected else area


def of_one_marker(fact, y, s):
    if fact["quantity"] == "partial_auc":
        return partial_area(y, s, fact["focus"], fact["range"], fact["mcclish_corrected"])
    result = evaluate(y, s, **DELONG)
    auc, best = result["roc_auc"], np.argmax(result.roc.y - result.roc.x)
    cut = result.roc.thresholds[best]
    (tn, fp), (fn, tp) = evaluate(y, s, threshold=cut, n_resamples=0).confusion_matrix
    return {
        "auc": auc.value,
        "delong_variance": auc.standard_error**2,
        "delong_ci95_lower_auc_upper": [auc.low, auc.value, auc.high],
        "best_youden_threshold_tp_fp_tn_fn": [(cut + s[s < cut].max()) / 2, tp, fp, tn, fn],
    }[fact["quantity"]]


def of_two_markers(fact, y, a, b):
    test, (d, df) = delong_test(y, a, b), unpaired(y, a, b)
    difference = compare(y, {"a": a, "b": b}, **DELONG).difference("a", "b")
    assert difference.pvalue == pytest.approx(test.pvalue, abs=1e-13)
    return {
        "delong_covariance": test.covariance[0, 1],
        "paired_z": test.statistic,
        "paired_p_two_sided": test.pvalue,
        "paired_p_greater": stats.norm.sf(test.statistic),
        "paired_p_less": stats.norm.cdf(test.statistic),
        "paired_difference_ci95": [difference.low, difference.high],
        "unpaired_D": d,
        "unpaired_p_two_sided": 2 * stats.t.sf(abs(d), df),
        "unpaired_p_greater": stats.t.sf(d, df),
        "unpaired_p_less": stats.t.cdf(d, df),
    }[fact["quantity"]]


def test_procs_values_on_asah(data_dir):
    patients = pd.read_csv(data_dir / "asah" / "aSAH.csv")
    facts = json.loads((data_dir / "asah" / "expected.json").read_text())["facts"]
    facts = [fact for fact in facts if fact["value"] is not None]
    assert len(facts) == 62
    for fact in facts:
        rows = patients[patients.gender == "Female"] if "subset" in fact else patients
        y = (rows.outcome == "Poor").to_numpy()
        markers = [rows[name].to_numpy() for name in fact.get("predictors") or [fact["predictor"]]]
        found = (of_one_marker if len(markers) == 1 else of_two_markers)(fact, y, *markers)
        assert found == pytest.approx(fact["value"], rel=0, abs=fact["abs_tolerance"]), fact


def test_the_example_of_delong_1988(data_dir):
    rows = pd.read_csv(data_dir / "delong1988" / "ovarian.csv").dropna()
    expected = json.loads((data_dir / "delong1988" / "expected.json").read_text())
    markers = {"albumin": rows.alb, "total_protein": rows.tp, "kg_score": 10 - rows.totscore}
    found = compare(rows.popind, markers, **DELONG)
    for name, printed in expected["auc"].items():
        auc = found[name]["roc_auc"]
        ours = [auc.value, auc.standard_error, auc.low, auc.high]
        assert ours == pytest.approx(list(printed.values()), abs=5e-5)
    for name, printed in expected["contrast_minus_kg_score"].items():
        d = found.difference(name, "kg_score")
        z = delong_test(rows.popind, markers[name], markers["kg_score"]).statistic
        ours = [d.value, d.standard_error, d.low, d.high, z**2, d.pvalue]
        assert ours == pytest.approx(list(printed.values()), abs=5e-5)
    joint = delong_test(rows.popind, *markers.values())
    recomputed = expected["joint_test_recomputed_not_published"].values()
    assert [joint.statistic, joint.df, joint.pvalue] == pytest.approx(list(recomputed), abs=1e-12)
