"""How far a row that the sample happened to miss could move each metric.

A bootstrap only redraws the rows it has, so it cannot know that a perfect sample may come from an
imperfect model. The default interval makes room for such a row on each side.
"""

import itertools
from typing import NamedTuple

import numpy as np

from fastroc.inference.model import Model
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.registry import Metric, RankingMetric
from fastroc.ranking.table import RankTable, count_dtype

# One row may do nothing to a metric that is read at a quantile, where a few would push it over.
_A_FEW = 3


class Reach(NamedTuple):
    """The most that one more row can lower a metric, and raise it."""

    down: float
    up: float


def reach_of_one_row(model: Model, metrics: list[Metric]) -> dict[Metric, Reach]:
    totals = model.table.n_positive, model.table.n_negative
    positive, negative = np.divide(totals, model.effective_sizes)  # The weight of a row.
    added = np.diag([negative, negative, positive, positive])
    with_one_more = Confusion(*(np.array(model.confusion)[:, None] + added))
    shifts = {
        metric: []
        if isinstance(metric, RankingMetric)
        else [*metric.of(with_one_more) - model.value(metric)]
        for metric in metrics
    }
    values = {
        metric: model.value(metric) for metric in metrics if isinstance(metric, RankingMetric)
    }
    sizes = (1, _A_FEW) if any(metric.counts_rows for metric in values) else (1,)
    for is_positive, first, rows in itertools.product((True, False), (True, False), sizes):
        weight = rows * (positive if is_positive else negative)
        table = _with_rows(model.table, is_positive, first, weight)
        for metric, value in values.items():
            if rows == 1 or metric.counts_rows:
                shifts[metric].append((metric.of(table) - value) / rows)
    return {metric: Reach(-min(0, *found), max(0, *found)) for metric, found in shifts.items()}


def _with_rows(table: RankTable, positive: bool, first: bool, weight: float) -> RankTable:
    """The table with `weight` more of a class, ranked first or last. Its cuts are not kept up."""
    tp, fp_ahead, fp, n_negative = table.tp, table.fp_ahead, table.fp, table.n_negative
    if tp.dtype.kind == "i":
        dtype = count_dtype(int(table.n_positive + n_negative + weight))
        tp, fp_ahead, fp = (column.astype(dtype, copy=False) for column in (tp, fp_ahead, fp))
    more, none, everyone = (np.array([count], tp.dtype) for count in (weight, 0, n_negative))
    if positive and first:
        tp, fp_ahead, fp = (np.concatenate([none, column]) for column in (tp + more, fp_ahead, fp))
    elif positive:
        tp = np.concatenate([tp, tp[-1:] + more])
        fp_ahead, fp = (np.concatenate([column, everyone]) for column in (fp_ahead, fp))
    elif first:
        fp_ahead, fp = fp_ahead + more, fp + more
    return RankTable(table.cuts, tp, fp_ahead, fp, n_negative + (0 if positive else weight))
