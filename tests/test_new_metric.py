"""A metric is one function and one registry line: all else follows."""

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.naive_bayes import GaussianNB
from typer.testing import CliRunner

import fastroc
from fastroc.cli.app import app
from fastroc.kernels.runtime import helper
from fastroc.ranking import confusion
from fastroc.ranking.metric import RankingMetric, ThresholdMetric
from fastroc.ranking.registry import METRICS


@helper
def share_beaten(step, _):
    return (step.tp - step.tp_ahead) * (step.negatives - step.fp), step.positives * step.negatives


@pytest.mark.parametrize(
    ("metric", "by_definition"),
    [
        (RankingMetric("beaten", share_beaten), lambda y, s: np.mean(s[y][:, None] > s[~y])),
        (ThresholdMetric("iou", confusion.jaccard), lambda y, s: sk.jaccard_score(y, s >= 0.5)),
    ],
)
def test_it_has_intervals_comparisons_a_scorer_and_a_command(
    metric, by_definition, monkeypatch, tmp_path
):
    monkeypatch.setitem(METRICS, metric.name, metric)
    rng = np.random.default_rng(0)
    y = rng.random(200) < 0.4
    X = (rng.normal(size=(200, 1)) + y[:, None]).round(1)
    model = GaussianNB().fit(X, y)
    s = model.predict_proba(X)[:, 1]
    expected = by_definition(y, s)

    options = {"metrics": metric.name, "threshold": 0.5, "method": "bca"}
    found = fastroc.compare(y, {"fitted": s, "reversed": 1 - s}, **options)
    estimate = found["fitted"][metric.name]
    assert estimate.low < estimate.value == pytest.approx(expected)
    assert found.difference("fitted", "reversed", metric.name).pvalue < 0.05
    assert fastroc.get_scorer(metric.name)(model, X, y) == pytest.approx(expected)

    np.savetxt(
        tmp_path / "s.csv", np.column_stack([y, s]), delimiter=",", header="y,s", comments=""
    )
    arguments = ["--label", "y", "--score", "s", "--threshold", "0.5", "--metric", metric.name]
    printed = CliRunner().invoke(app, ["evaluate", str(tmp_path / "s.csv"), *arguments]).output
    assert f"{expected:.3f}" in printed
