"""How far a row that the sample happened to miss could move each metric.

A bootstrap only redraws the rows it has, so it cannot know that a perfect sample may come from an
imperfect model. The default interval makes room for such a row on each side.
"""

import itertools
from typing import NamedTuple

import numpy as np

from fastroc.inference.model import Model
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.metric import Metric, RankingMetric
from fastroc.ranking.table import RankTable, count_dtype

# The part of an unseen row, or group, to allow for. A whole one gives Clopper and Pearson's exact
# interval, which covers more than it says.
_SHARE_IF_COUNTED = 0.8
# Where credit is graded by rank, fewer rows come near the worst case: a positive that earns
# nothing does so more often than a negative leads the whole ranking.
_SHARE_OF_A_POSITIVE, _SHARE_OF_A_NEGATIVE = 0.4, 0.3
_A_FEW = 3  # About as many as a sample can plausibly have missed.


class Push(NamedTuple):
    """What a Poisson number of unseen rows, or groups, adds to a metric and to its variance."""

    shift: float = 0.0
    variance: float = 0.0

    @classmethod
    def of(cls, shift_per_unit: float, share: float) -> "Push":
        return cls(share * shift_per_unit, share * shift_per_unit**2)


class Reach(NamedTuple):
    """The pushes that lower a metric most, and raise it most."""

    down: Push
    up: Push


def reach_of_unseen_rows(model: Model, values: dict[Metric, float]) -> dict[Metric, Reach]:
    """`values` are the model's own, for the metrics that are wanted."""
    positive, negative = (size.unit_weight for size in model.sizes)
    added = np.diag([negative, negative, positive, positive])
    with_one_more = Confusion(*(np.array(model.confusion)[:, None] + added))
    n_rows = model.counts.n_positive + model.counts.n_negative
    pushes: dict[Metric, list[Push]] = {metric: [] for metric in values}
    tried: dict[RankingMetric, set[int]] = {}
    for metric, value in values.items():
        if isinstance(metric, RankingMetric):
            tried[metric] = _units_to_try(metric, n_rows)
        else:
            shifts = (metric.of(with_one_more) - value).tolist()
            pushes[metric] = [Push.of(shift, _SHARE_IF_COUNTED) for shift in shifts]
    sizes = set().union(*tried.values())
    for is_positive, first, units in itertools.product((True, False), (True, False), sizes):
        weight = units * (positive if is_positive else negative)
        table = _with_rows(model.table, is_positive, first, weight)
        if_graded = _SHARE_OF_A_POSITIVE if is_positive else _SHARE_OF_A_NEGATIVE
        for metric, wanted in tried.items():
            if units in wanted:
                share = _SHARE_IF_COUNTED if metric.counts_rows else if_graded
                pushes[metric].append(Push.of((metric.of(table) - values[metric]) / units, share))
    return {m: Reach(min(Push(), *found), max(Push(), *found)) for m, found in pushes.items()}


def _units_to_try(metric: RankingMetric, n_rows: float) -> set[int]:
    """A unit's effect is taken as the mean over this many."""
    if metric.counts_rows:  # One may do nothing at a quantile, where a few would push it over.
        return {1, _A_FEW}
    # The first would overstate the rest, unless the metric is all but a count of that one row.
    return {_A_FEW} if metric.saturates and n_rows >= metric.parameter else {1}


def _with_rows(table: RankTable, positive: bool, first: bool, weight: float) -> RankTable:
    """The table with `weight` more of a class, ranked first or last. Its cuts are not kept up."""
    tp, fp_ahead, fp, n_negative = table.tp, table.fp_ahead, table.fp, table.n_negative
    if tp.dtype.kind == "i":
        weight = round(weight)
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
