"""From the names that users write, such as "ef@1%", to metrics."""

import math
from decimal import Decimal
from typing import Any

from fastroc.inputs.options import unknown_name
from fastroc.ranking.metric import Metric, RankingMetric, ThresholdMetric
from fastroc.ranking.registry import AVERAGE_PRECISION, METRICS, ROC_AUC

_ALPHAS = 1e-3, 1e6
_OTHER_NAMES = {
    other: name
    for name, others in {
        "roc_auc": "auc auroc",
        "average_precision": "ap aupr auprc pr_auc",
        "precision": "ppv",
        "recall": "sensitivity tpr",
        "specificity": "tnr",
    }.items()
    for other in others.split()
}


def select(names: Any, with_threshold: bool, weighted: bool = False) -> list[Metric]:
    """The metrics that `evaluate`'s `metrics` argument asks for, each once."""
    at_threshold = [
        m for m in METRICS.values() if with_threshold and isinstance(m, ThresholdMetric)
    ]
    if names is None:
        return [ROC_AUC, AVERAGE_PRECISION, *at_threshold]
    screen = [ROC_AUC, AVERAGE_PRECISION, METRICS["ef@0.01"], METRICS["bedroc@20"], *at_threshold]
    listed = names_in(names)
    chosen = [m for name in listed for m in (screen if name == "screen" else [parse(name)])]
    if not chosen:
        raise ValueError("metrics is empty. Name at least one, or leave it out for the defaults.")
    for metric in chosen:
        if isinstance(metric, ThresholdMetric) and not with_threshold:
            raise ValueError(
                f"metrics includes {metric.name!r}, which is measured at a threshold. "
                "Pass a threshold too."
            )
        if weighted:
            check_takes_weights(metric)
    return list(dict.fromkeys(chosen))


def names_in(names: Any) -> list[str]:
    """One name or several, as a list."""
    try:
        return [names] if isinstance(names, str) else list(map(str, names))
    except TypeError:  # It is not a collection.
        return [str(names)]


def check_takes_weights(metric: Metric) -> None:
    if isinstance(metric, RankingMetric) and not metric.takes_weights:
        raise ValueError(
            f"{metric.name} is defined on rows, so it takes no sample_weight. Leave the "
            "weights out, or use roc_ef, log_auc or partial_auc, which take them."
        )


def parse(name: object) -> Metric:
    """The metric that a name such as "ef@1%" stands for, under its standard name."""
    base, at, written = str(name).strip().lower().partition("@")
    if not at and base in METRICS:
        return METRICS[base]
    if not at and base in _OTHER_NAMES:
        raise ValueError(f"metrics includes {name!r}, which is called {_OTHER_NAMES[base]!r} here.")
    for metric in METRICS.values():
        if isinstance(metric, RankingMetric) and metric.name.startswith(f"{base}@"):
            return with_parameter(metric, _number(written), repr(name)) if at else metric
    if base in METRICS:
        raise ValueError(f"metrics includes {name!r}, but {base} takes no parameter after '@'.")
    raise unknown_name("metrics", name, [*METRICS, "screen"])


def with_parameter(metric: RankingMetric, parameter: float, source: str) -> RankingMetric:
    """`metric` at a parameter that a user gave; an error names it as `source`."""
    base = metric.name.partition("@")[0]
    if metric.takes_alpha and not _ALPHAS[0] <= parameter <= _ALPHAS[1]:
        raise ValueError(
            f"{source}: alpha must be a number from {_ALPHAS[0]:g} to {_ALPHAS[1]:,.0f}, "
            f"as in '{metric.name}'."
        )
    if not metric.takes_alpha and not 0 < parameter < 1:
        percent = parameter if 1 <= parameter < 100 else 1
        raise ValueError(
            f"{source}: {base} takes a fraction strictly between 0 and 1. For {percent:g} "
            f"percent, that is '{base}@{percent / 100:g}', or '{base}@{percent:g}%'."
        )
    return metric.at(parameter)


def _number(written: str) -> float:
    try:
        return float(Decimal(written.removesuffix("%")) / (100 if written.endswith("%") else 1))
    except (ArithmeticError, ValueError):
        return math.nan
