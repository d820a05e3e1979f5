"""`evaluate` as users call it: values, curves, missing data, errors, output and interruption."""

import json
import math
import pickle
import signal
import subprocess
import sys
import time
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

from fastroc import evaluate
from tests import reference
from tests.strategies import WEIGHTS_WITH_ZEROS, problems

Y = [1, 0, 1, 0, 0, 1, 0, 1]
S = [0.9, 0.6, 0.5, 0.1, 0.5, 0.8, 0.3, 0.2]


@settings(max_examples=150)
@given(problems() | problems(weights=WEIGHTS_WITH_ZEROS), st.booleans(), st.data())
def test_values_equal_their_definitions(problem, greater_is_better, data):
    y, s, w = problem
    threshold = data.draw(
        st.sampled_from([x for x in s.tolist() if not isinstance(x, bool)] or [1])
    )
    result = evaluate(
        y,
        s,
        metrics=["roc_auc", "average_precision", "partial_auc@0.3"],
        threshold=threshold,
        sample_weight=w,
        greater_is_better=greater_is_better,
        n_resamples=0,
    )
    sign = 1 if greater_is_better else -1
    ranked = [sign * reference.exact(x) for x in s]
    expected = [
        reference.roc_auc(y, ranked, w),
        reference.average_precision(y, ranked, w),
        reference.partial_auc(y, ranked, 0.3, w),
    ]
    assert [found.value for found in result.values()] == pytest.approx(expected, abs=1e-12)
    called = [x >= sign * reference.exact(threshold) for x in ranked]
    matrix = sk.confusion_matrix(y, np.array(called, int), sample_weight=w)
    np.testing.assert_allclose(result.confusion_matrix, matrix, atol=1e-9)
    assert result.confusion_matrix.dtype == matrix.dtype


def test_threshold_metrics_equal_scikit_learns():
    called = np.array(S) >= 0.4
    expected = {
        "accuracy": sk.accuracy_score(Y, called),
        "balanced_accuracy": sk.balanced_accuracy_score(Y, called),
        "precision": sk.precision_score(Y, called),
        "recall": sk.recall_score(Y, called),
        "specificity": sk.recall_score(Y, called, pos_label=0),
        "npv": sk.precision_score(Y, called, pos_label=0),
        "f1": sk.f1_score(Y, called),
        "mcc": sk.matthews_corrcoef(Y, called),
        "kappa": sk.cohen_kappa_score(Y, called),
    }
    result = evaluate(Y, S, threshold=0.4)
    assert list(result) == ["roc_auc", "average_precision", *expected]
    assert {name: result[name].value for name in expected} == pytest.approx(expected)


@settings(max_examples=60)
@given(problems(["f2", "f4", "f8", "i2", "?"]), st.booleans())
def test_each_point_of_a_curve_is_what_its_threshold_gives(problem, greater_is_better):
    y, s, _ = problem
    result = evaluate(y, s, greater_is_better=greater_is_better, n_resamples=0)
    roc, pr = result.roc, result.pr
    for point, threshold in enumerate(roc.thresholds):
        called = s >= threshold if greater_is_better else s <= threshold
        assert (roc.x[point], roc.y[point]) == (called[y == 0].mean(), called[y == 1].mean())
        assert pr.y[point] == (y[called].mean() if called.any() else 1)
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(result["roc_auc"].value)
    assert np.diff(pr.x) @ pr.y[1:] == pytest.approx(result["average_precision"].value)


def test_threshold_is_rounded_to_the_scores_dtype():
    scores = np.array([0.7, 0.1], np.float32)  # Just below the float64 0.7.
    assert evaluate([1, 0], scores, threshold=np.float64(0.7))["recall"].value == 1


@pytest.mark.parametrize("threshold", [0.7, Decimal("0.7")])
@pytest.mark.parametrize("number", [Decimal, np.float32, np.float16])
def test_threshold_matches_a_score_typed_the_same_way(number, threshold):
    scores = [*map(number, ["0.9", "0.7", "0.2", "0.1"]), None]
    result = evaluate([1, 1, 0, 0, 0], scores, threshold=threshold, nan_policy="omit")
    assert result.confusion_matrix.tolist() == [[2, 0], [0, 2]]


def test_threshold_is_rounded_to_bfloat16():
    torch = pytest.importorskip("torch")
    scores = torch.tensor([0.7, 0.1], dtype=torch.bfloat16)
    assert evaluate([1, 0], scores, threshold=0.7)["recall"].value == 1


def test_product_of_large_counts_does_not_overflow():
    y, s = np.repeat([[1, 0, 1, 0], [1, 0, 0, 1]], [60_000, 60_000, 20_000, 20_000], axis=1)
    assert evaluate(y, s, threshold=1)["mcc"].value == 0.5


def test_positive_class_and_direction_are_never_guessed():
    y, s = ["case", "control", "case", "control"], [0.9, 0.6, 0.5, 0.1]
    with pytest.raises(ValueError, match="pos_label"):
        evaluate(y, s)
    assert evaluate(y, s, pos_label="case")["roc_auc"].value == 3 / 4
    assert evaluate([1, 1, 0, 1, 0, 0], range(6))["roc_auc"].value == 1 / 9
    assert evaluate([1, -1, 1, -1], s)["roc_auc"].value == 3 / 4
    assert evaluate([1, 0, 1, 0], s, pos_label=0)["roc_auc"].value == 1 / 4


def masked(values):
    return np.ma.array([x or 0 for x in values], mask=[x is None for x in values])


WITH_GAPS = [list, pd.Series, pd.array, pl.Series, pa.array, masked, lambda x: np.array(x, float)]


@pytest.mark.parametrize("container", WITH_GAPS)
@pytest.mark.parametrize("greater_is_better", [True, False])
@pytest.mark.parametrize("number", [int, float])
def test_missing_labels_and_scores(container, greater_is_better, number):
    scores = [number(10 * x) for x in S]
    y, s = container([*Y, None, None, 1, 0]), container([*scores, number(4), None, None, None])
    options = {"threshold": 5, "greater_is_better": greater_is_better}
    with pytest.raises(ValueError, match=r"y_score is missing.*row 10.*nan_policy"):
        evaluate(y, s)

    omitted = evaluate(y, s, nan_policy="omit", **options)
    assert (omitted.n, omitted.n_omitted, omitted.n_omitted_positive) == (8, 4, 1)
    assert omitted.to_pandas().equals(evaluate(Y, scores, **options).to_pandas())
    assert "2 without a label, 2 without a score" in " ".join(str(omitted).split())

    last = evaluate(y, s, nan_policy="worst", **options)
    filled = [*scores, *[-99 if greater_is_better else 99] * 2]
    assert (last.n, last.n_omitted, last.n_ranked_last) == (10, 2, 2)
    assert last.to_pandas().equals(evaluate([*Y, 1, 0], filled, **options).to_pandas())


def test_missing_scores_are_never_called_positive():
    scores = np.array([1, np.nan], np.float32)
    result = evaluate([1, 0], scores, nan_policy="worst", threshold=-1e300)
    assert result.confusion_matrix.tolist() == [[1, 0], [0, 1]]


def test_large_integers_stay_exact_beside_missing_ones():
    scores = pd.array([2**60 + 1, 2**60, None], "Int64")
    assert evaluate([1, 0, 0], scores, nan_policy="worst")["roc_auc"].value == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_score": [*S[:7], np.nan]}, "y_score is missing.*row 7"),
        ({"y_score": [*S[:7], -np.inf]}, "y_score is infinite at row 7"),
        ({"y_score": [np.nan, *S[:6], np.inf], "nan_policy": "omit"}, "infinite at row 7"),
        ({"y_score": [np.nan, *S[:6], np.inf], "nan_policy": "worst"}, "infinite at row 7"),
        ({"y_score": [*S[:7], np.inf], "sample_weight": range(1, 9)}, "infinite at row 7"),
        ({"y_score": list("abcdefgh")}, "y_score must hold real numbers"),
        ({"y_score": np.ones((8, 2))}, r"\[:, 1\]"),
        ({"y_score": S[:7]}, "y_true has 8 rows but y_score has 7"),
        ({"y_true": [], "y_score": []}, "y_true is empty"),
        ({"y_true": [1] * 8}, "no negative rows"),
        ({"y_true": ["a"] * 8, "pos_label": "a"}, "no negative rows"),
        ({"y_true": [None] * 8}, "no label on any row"),
        ({"y_true": [*Y[:7], 2]}, "two classes.*row 7"),
        ({"y_true": S, "y_score": Y}, "class labels.*row 0"),
        ({"pos_label": "1"}, "pos_label is '1', but y_true holds 0, 1"),
        ({"metrics": ["rocauc"]}, "metrics.*Did you mean 'roc_auc'"),
        ({"metrics": ["f1"]}, "threshold"),
        ({"metrics": "auprc"}, "called 'average_precision'"),
        ({"metrics": 5}, "metrics includes '5'"),
        ({"y_score": [np.nan] * 8, "nan_policy": "omit"}, "y_score is missing on every row"),
        ({"metrics": []}, "metrics is empty"),
        ({"metrics": "partial_auc@1"}, "partial_auc@1%"),
        ({"metrics": "roc_auc@0.1"}, "no parameter"),
        ({"sample_weight": [1] * 7 + [-1]}, "sample_weight is negative at row 7"),
        ({"sample_weight": Y}, "no negative rows once 4 are left out"),
        ({"sample_weight": np.where(Y, 1e-300, 1e300)}, "sample_weight gives one class"),
        ({"threshold": np.nan}, "threshold"),
        ({"confidence_level": 95}, "confidence_level"),
        ({"method": "basic"}, "method"),
        ({"stratify": "yes"}, "stratify"),
        ({"n_resamples": 10**12}, "n_resamples"),
        ({"random_state": -1}, "random_state"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"nan_policy": "drop"}, "nan_policy"),
        ({"greater_is_better": "no"}, "greater_is_better"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"y_true": Y, "y_score": S} | arguments)


def test_inputs_are_not_modified():
    arrays = np.array(Y), np.array(S), np.arange(8.0)
    for array in arrays:
        array.flags.writeable = False
    result = evaluate(*arrays[:2], sample_weight=arrays[2], threshold=0.5, method="bca")
    assert result["roc_auc"].value == pytest.approx(reference.roc_auc(Y, S, range(8)))


def test_metric_names_have_one_spelling():
    result = evaluate(Y, S, metrics=["partial_auc@7%", "partial_auc@0.07"])
    assert list(result) == ["partial_auc@0.07"]
    assert result["partial_auc@7%"] is result["partial_auc@0.07"]
    assert "f1" not in result
    with pytest.raises(KeyError, match=r"partial_auc@0\.07"):
        result["roc_auc"]


def test_fresh_seed_is_recorded():
    first = evaluate(Y, S, random_state=None)
    assert evaluate(Y, S, random_state=first.resampling.seed).to_dict() == first.to_dict()


def test_result_is_strict_json_and_pickles():
    result = evaluate(np.array(Y), S, threshold=Fraction(2), pos_label=np.int64(1), name="forest")
    stored = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert math.isnan(result["precision"].value)
    assert stored["models"]["forest"]["metrics"]["precision"]["value"] is None
    assert stored["models"]["forest"]["metrics"]["roc_auc"]["low"] == result["roc_auc"].low
    assert stored["models"]["forest"]["threshold"] == 2
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_summary_states_the_rule_and_escapes_text():
    result = evaluate(Y, S, threshold=0.5, greater_is_better=False, name="<b>&")
    assert "score <= 0.5" in str(result)
    assert "&lt;b&gt;&amp;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_progress_goes_to_standard_error_when_asked_for(capsys):
    evaluate(Y, S)
    assert capsys.readouterr() == ("", "")
    evaluate(Y, S, progress=True)
    out, err = capsys.readouterr()
    assert out == ""
    assert "Resampling [" in err


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_a_run_of_minutes_and_the_next_call_works():
    script = """
import numpy as np, fastroc
y, s = np.arange(500_000) % 2, np.random.default_rng(0).random(500_000)
expected = fastroc.evaluate(y, s, n_resamples=64).to_dict()
try:
    print(flush=True)
    fastroc.evaluate(y, s, n_resamples=2_000_000)
except KeyboardInterrupt:
    print(fastroc.evaluate(y, s, n_resamples=64).to_dict() == expected)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=20)[0].strip() == b"True"
        finally:
            child.kill()


def test_ames_forest(data_dir):
    table = pd.read_csv(data_dir / "ames" / "predictions.csv")
    result = evaluate(table["mutagenic"], table["forest"], threshold=0.5)
    auc = result["roc_auc"]
    assert (auc.value, result["average_precision"].value) == pytest.approx(
        (0.8739, 0.8888), abs=5e-5
    )
    assert (auc.low, auc.high) == pytest.approx((0.864, 0.884), abs=0.001)
