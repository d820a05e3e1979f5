"""Every metric that has a name: how it is computed, its range, and how its name is spelled."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from fastroc.inputs.options import unknown_name
from fastroc.kernels.runtime import Array
from fastroc.kernels.sweep import Fold, Term, add, maximum, table_sweep
from fastroc.ranking import confusion, terms
from fastroc.ranking.confusion import Confusion, Ratio
from fastroc.ranking.table import RankTable

_ROUNDING = 1e-13  # How far a sum over millions of rows can drift.
_ALPHAS = 1e-3, 1e6


def _unit_range(parameter: float) -> tuple[float, float]:
    return 0.0, 1.0


def _no_details(metric: "RankingMetric", table: RankTable) -> dict[str, float]:
    return {}


@dataclass(frozen=True)
class RankingMetric:
    """A metric of the whole ranking: a fold of `term` over the rank table."""

    name: str  # In the registry, with the parameter's default after "@".
    term: Term
    fold: Fold = add
    range_at: Callable[[float], tuple[float, float]] = _unit_range
    takes_alpha: bool = False  # Its parameter is not a fraction.
    takes_weights: bool = True
    counts_rows: bool = False  # A row counts in full or not at all, rather than by its rank.
    details: Callable[["RankingMetric", RankTable], dict[str, float]] = _no_details

    @cached_property
    def parameter(self) -> float:
        return float(self.name.partition("@")[2] or 0)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return self.range_at(self.parameter)

    def at(self, parameter: float) -> "RankingMetric":
        spelled = np.format_float_positional(parameter, trim="-")
        return replace(self, name=f"{self.name.partition('@')[0]}@{spelled}")

    def of(self, table: RankTable) -> float:
        sweep = table_sweep(self.term, self.fold)
        value = sweep(table.tp, table.fp_ahead, table.fp, table.n_negative, self.parameter)
        if self.bounds[0] <= value < self.bounds[1] * (1 - _ROUNDING):
            return value
        return float(self.within_bounds(np.float64(value)))

    def within_bounds(self, values: Any) -> Any:
        """Undo rounding: no value leaves the range, and a perfect ranking scores just the top."""
        lowest, highest = self.bounds
        return np.where(values >= highest * (1 - _ROUNDING), highest, np.maximum(values, lowest))


@dataclass(frozen=True)
class ThresholdMetric:
    """A metric of the confusion matrix at a threshold."""

    name: str
    ratio: Callable[[Confusion], Ratio]
    bounds: tuple[float, float] = (0.0, 1.0)
    counts_rows: ClassVar[bool] = True

    def of(self, counts: Confusion) -> Array:
        """NaN where the metric is undefined."""
        with np.errstate(invalid="ignore"):
            return np.divide(*self.ratio(counts))


Metric = RankingMetric | ThresholdMetric


def _mcclish_range(max_fpr: float) -> tuple[float, float]:
    return terms.mcclish(0, max_fpr), 1.0


def _enrichment_range(fraction: float) -> tuple[float, float]:
    return 0.0, 1 / fraction


def _rie_range(alpha: float) -> tuple[float, float]:
    return 0.0, alpha / -math.expm1(-alpha)


def _cut_and_ceiling(metric: RankingMetric, table: RankTable) -> dict[str, float]:
    n = table.n_positive + table.n_negative
    top = int(terms.top_rows(metric.parameter, np.float64(n)))
    return {"k": top, "max": n / max(top, table.n_positive)}


ROC_AUC = RankingMetric("roc_auc", terms.roc_auc)
AVERAGE_PRECISION = RankingMetric("average_precision", terms.average_precision)
PARTIAL_AUC = RankingMetric("partial_auc@0.1", terms.partial_auc, range_at=_mcclish_range)

METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        ROC_AUC,
        AVERAGE_PRECISION,
        PARTIAL_AUC,
        RankingMetric("log_auc", terms.log_auc),
        RankingMetric(
            "ef@0.01",
            terms.enrichment_factor,
            range_at=_enrichment_range,
            takes_weights=False,
            counts_rows=True,
            details=_cut_and_ceiling,
        ),
        RankingMetric(
            "roc_ef@0.01", terms.roc_enrichment, range_at=_enrichment_range, counts_rows=True
        ),
        RankingMetric("bedroc@20", terms.bedroc, takes_alpha=True, takes_weights=False),
        RankingMetric(
            "rie@20", terms.rie, range_at=_rie_range, takes_alpha=True, takes_weights=False
        ),
        RankingMetric("ks", terms.ks, fold=maximum, counts_rows=True),
        RankingMetric("sensitivity@0.9", terms.sensitivity, counts_rows=True),
        RankingMetric("specificity@0.9", terms.specificity, counts_rows=True),
        ThresholdMetric("accuracy", confusion.accuracy),
        ThresholdMetric("balanced_accuracy", confusion.balanced_accuracy),
        ThresholdMetric("precision", confusion.precision),
        ThresholdMetric("recall", confusion.recall),
        ThresholdMetric("specificity", confusion.specificity),
        ThresholdMetric("npv", confusion.npv),
        ThresholdMetric("f1", confusion.f1),
        ThresholdMetric("mcc", confusion.mcc, bounds=(-1.0, 1.0)),
        ThresholdMetric("kappa", confusion.kappa, bounds=(-1.0, 1.0)),
    )
}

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
# Each cell of the confusion matrix as a share of all rows, which gives the cell its interval.
CELL_SHARES: list[Metric] = [
    ThresholdMetric(cell, partial(confusion.cell_share, cell)) for cell in Confusion._fields
]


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
