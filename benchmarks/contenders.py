"""Each library's best documented call for the metrics of scores."""

import importlib
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness.model import Answer, Call, Contender
from benchmarks.samples import Sample

SKLEARN = "scikit-learn"


def _named(name: str, output: Any) -> Answer:
    return {name: float(output)}


read_auc = partial(_named, "roc_auc")
_read_ap = partial(_named, "average_precision")


def _on_arrays(module: str, function: str, weight_keyword: str, sample: Sample) -> Call:
    options = {} if sample.weights is None else {weight_keyword: sample.weights}
    metric = getattr(importlib.import_module(module), function)
    return partial(metric, sample.labels, sample.scores, **options)


def drop_in(function: str, read: Any) -> tuple[Contender, Contender]:
    """fastroc's and scikit-learn's function of one name."""
    return (
        Contender(
            "fastroc", partial(_on_arrays, "fastroc.metrics", function, "sample_weight"), read
        ),
        Contender(SKLEARN, partial(_on_arrays, "sklearn.metrics", function, "sample_weight"), read),
    )


def _scors(function: str, read: Any) -> Contender:
    return Contender("scors", partial(_on_arrays, "scors", function, "weights"), read)


def _rapidstats(function: str, sample: Sample) -> Call:
    import polars

    metrics = importlib.import_module("rapidstats.metrics")
    columns = [polars.Series(column) for column in sample if column is not None]
    return partial(getattr(metrics, function), *columns)


def _polars_ds(query: str, sample: Sample) -> Call:
    import polars

    polars_ds = importlib.import_module("polars_ds")
    frame = polars.DataFrame({"label": sample.labels, "score": sample.scores})
    return partial(frame.select, getattr(polars_ds, query)("label", "score"))


def _read_polars_auc(frame: Any) -> Answer:
    return read_auc(frame.item())


def _read_polars_ap(frame: Any) -> Answer:
    return _read_ap(frame.item()["avg_precision"])


def _read_roc(curve: Any) -> Answer:
    fpr, tpr, thresholds = curve
    return {"fpr": fpr, "tpr": tpr, "thresholds": thresholds, **read_auc(np.trapezoid(tpr, fpr))}


def _read_polars_roc(frame: Any) -> Answer:
    # It keeps the collinear points that scikit-learn drops, so only the areas compare.
    points = frame.to_series().struct.unnest().reverse()
    return read_auc(np.trapezoid(points["tpr"].to_numpy(), points["fpr"].to_numpy()))


def _read_pr(curve: Any) -> Answer:
    return dict(zip(["precision", "recall", "thresholds"], curve, strict=True))


AUC, SKLEARN_AUC = drop_in("roc_auc_score", read_auc)
WEIGHTED_AUC_PEERS = [
    SKLEARN_AUC,
    _scors("roc_auc", read_auc),
    Contender("rapidstats", partial(_rapidstats, "roc_auc"), read_auc),
]
AUC_PEERS = [
    *WEIGHTED_AUC_PEERS,
    Contender("polars-ds", partial(_polars_ds, "query_roc_auc"), _read_polars_auc),
]

AP, _SKLEARN_AP = drop_in("average_precision_score", _read_ap)
AP_PEERS = [
    _SKLEARN_AP,
    _scors("average_precision", _read_ap),
    Contender("rapidstats", partial(_rapidstats, "average_precision"), _read_ap),
    Contender(
        "polars-ds",
        partial(_polars_ds, "query_binary_metrics"),
        _read_polars_ap,
        note="its only call for this computes four other metrics too",
    ),
]

ROC, _SKLEARN_ROC = drop_in("roc_curve", _read_roc)
ROC_PEERS = [
    _SKLEARN_ROC,
    Contender("polars-ds", partial(_polars_ds, "query_tpr_fpr"), _read_polars_roc),
]

PR, _SKLEARN_PR = drop_in("precision_recall_curve", _read_pr)
PR_PEERS = [_SKLEARN_PR]
