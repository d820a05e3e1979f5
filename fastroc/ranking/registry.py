"""Every metric that has a name: how it is computed, its range, and how its name is spelled."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

import numpy as np

from fastroc.kernels.runtime import Array
from fastroc.kernels.sweep import Fold, Term, add, table_sweep
from fastroc.ranking import confusion, terms
from fastroc.ranking.confusion import Confusion, Ratio
from fastroc.ranking.table import RankTable

_WEIGHT_ROUNDING = 1e-13  # How far a sum over millions of weights can drift.


@dataclass(frozen=True)
class RankingMetric:
    """A metric of the whole ranking: a fold of `term` over the rank table."""

    name: str
    term: Term
    parameter: float = 0.0  # The value after "@"; in the registry, the default. 0: takes none.
    fold: Fold = add
    lowest: Callable[[float], float] = lambda parameter: 0.0

    def bounds(self) -> tuple[float, float]:
        return self.lowest(self.parameter), 1.0

    def of(self, table: RankTable) -> float:
        sweep = table_sweep(self.term, self.fold)
        value = sweep(table.tp, table.fp_ahead, table.fp, table.n_negative, self.parameter)
        if self.lowest(self.parameter) <= value < 1 - _WEIGHT_ROUNDING:
            return value
        return float(self.within_bounds(np.float64(value), table.tp.dtype.kind == "f"))

    def within_bounds(self, values: Any, weighted: bool) -> Any:
        """Undo rounding: no value leaves the range, and a perfect ranking scores just the top."""
        lowest, highest = self.bounds()
        perfect = values >= highest - (_WEIGHT_ROUNDING if weighted else 0)
        return np.where(perfect, highest, np.maximum(values, lowest))


@dataclass(frozen=True)
class ThresholdMetric:
    """A metric of the confusion matrix at a threshold."""

    name: str
    ratio: Callable[[Confusion], Ratio]
    lowest: float = 0.0
    is_proportion: bool = False  # Its denominator is a number of rows.

    def bounds(self) -> tuple[float, float]:
        return self.lowest, 1.0

    def of(self, counts: Confusion) -> Array:
        """NaN where the metric is undefined."""
        with np.errstate(invalid="ignore"):
            return np.divide(*self.ratio(counts))


Metric = RankingMetric | ThresholdMetric

ROC_AUC = RankingMetric("roc_auc", terms.roc_auc)
AVERAGE_PRECISION = RankingMetric("average_precision", terms.average_precision)
PARTIAL_AUC = RankingMetric("partial_auc", terms.partial_auc, 0.1, lowest=partial(terms.mcclish, 0))

METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        ROC_AUC,
        AVERAGE_PRECISION,
        PARTIAL_AUC,
        ThresholdMetric("accuracy", confusion.accuracy, is_proportion=True),
        ThresholdMetric("balanced_accuracy", confusion.balanced_accuracy),
        ThresholdMetric("precision", confusion.precision, is_proportion=True),
        ThresholdMetric("recall", confusion.recall, is_proportion=True),
        ThresholdMetric("specificity", confusion.specificity, is_proportion=True),
        ThresholdMetric("npv", confusion.npv, is_proportion=True),
        ThresholdMetric("f1", confusion.f1),
        ThresholdMetric("mcc", confusion.mcc, lowest=-1.0),
        ThresholdMetric("kappa", confusion.kappa, lowest=-1.0),
    )
}

# Each cell of the confusion matrix as a share of all rows, which gives the cell its interval.
CELL_SHARES = [
    ThresholdMetric(cell, partial(confusion.cell_share, cell), is_proportion=True)
    for cell in Confusion._fields
]


def select(names: str | Iterable[str] | None, with_threshold: bool) -> list[Metric]:
    """The metrics that `evaluate`'s `metrics` argument asks for, each once."""
    if names is None:
        at_threshold = [m for m in METRICS.values() if isinstance(m, ThresholdMetric)]
        return [ROC_AUC, AVERAGE_PRECISION, *(at_threshold if with_threshold else [])]
    chosen = list(dict.fromkeys(map(parse, [names] if isinstance(names, str) else names)))
    if not chosen:
        raise ValueError("metrics is empty. Name at least one, or leave it out for the defaults.")
    for metric in chosen:
        if isinstance(metric, ThresholdMetric) and not with_threshold:
            raise ValueError(
                f"metrics includes {metric.name!r}, which is measured at a threshold. "
                "Pass a threshold too."
            )
    return chosen


def parse(name: str) -> Metric:
    """The metric that a name such as "partial_auc@10%" stands for, under its standard name."""
    base, at, written = str(name).strip().lower().partition("@")
    if base not in METRICS:
        nearest = difflib.get_close_matches(base, METRICS, 1, 0.5)
        raise ValueError(
            f"metrics includes {name!r}, which is unknown."
            + (f" Did you mean {nearest[0]!r}?" if nearest else "")
            + f" Choose from: {', '.join(METRICS)}."
        )
    metric = METRICS[base]
    if isinstance(metric, ThresholdMetric) or not metric.parameter:
        if at:
            raise ValueError(f"metrics includes {name!r}, but {base} takes no parameter after '@'.")
        return metric
    parameter = _fraction(name, base, written) if at else metric.parameter
    return replace(metric, name=f"{base}@{_spelled(parameter)}", parameter=parameter)


def _fraction(name: str, base: str, written: str) -> float:
    try:
        number = Decimal(written.removesuffix("%"))
        fraction = float(number / 100 if written.endswith("%") else number)
    except (InvalidOperation, ValueError):
        fraction = float("nan")
    if 0 < fraction < 1:
        return fraction
    percent = fraction if 1 <= fraction < 100 and not written.endswith("%") else 1
    raise ValueError(
        f"metrics includes {name!r}, but after '@' must come a fraction strictly between 0 and 1. "
        f"For {percent:g} percent, write '{base}@{percent:g}%' or '{base}@{percent / 100:g}'."
    )


def _spelled(parameter: float) -> str:
    return np.format_float_positional(parameter, trim="-")
