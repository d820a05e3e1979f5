"""The two kinds of metric: of a whole ranking, and of the confusion matrix at a threshold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fastroc.kernels.runtime import Array
from fastroc.kernels.sweep import Fold, Term, add, table_sweep
from fastroc.ranking.confusion import Confusion, Ratio
from fastroc.ranking.table import RankTable

_ROUNDING = 1e-13  # How far a sum over millions of rows can drift.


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
    saturates: bool = False  # The first n / alpha rows span nearly its whole range.
    details: Callable[["RankingMetric", RankTable], dict[str, float]] = _no_details

    def __hash__(self) -> int:
        return hash(self.name)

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

    def __hash__(self) -> int:
        return hash(self.name)

    @np.errstate(invalid="ignore")
    def of(self, counts: Confusion) -> Array:
        """NaN where the metric is undefined."""
        return np.divide(*self.ratio(counts))


Metric = RankingMetric | ThresholdMetric
