"""How far a row that the sample happened to miss could move each metric.

A bootstrap only redraws the rows it has, so it cannot know that a perfect sample may come from an
imperfect model. The default interval makes room for such a row on each side.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fastroc.inference.model import Model
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.metric import Metric, RankingMetric, ThresholdMetric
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

    shift: float
    variance: float


class Reach(NamedTuple):
    """The pushes that lower a metric most, and raise it most."""

    down: Push
    up: Push


def reach_of_unseen_rows(model: Model, values: dict[Metric, float]) -> dict[Metric, Reach]:
    """`values` are the model's own, for the metrics that are wanted."""
    positive, negative = (size.unit_weight for size in model.sizes)
    n_rows = model.counts.n_positive + model.counts.n_negative
    # For each metric, what a unit of each kind adds to it, and the part of one to allow for.
    effects: dict[Metric, list[tuple[float, float]]] = {metric: [] for metric in values}
    tried = {m: _units_to_try(m, n_rows) for m in values if isinstance(m, RankingMetric)}
    for units in set().union(*tried.values()):
        wanted = [metric for metric, sizes in tried.items() if units in sizes]
        for table, if_graded in _with_rows(model.table, units * positive, units * negative):
            for metric in wanted:
                share = _SHARE_IF_COUNTED if metric.counts_rows else if_graded
                effects[metric].append(((metric.of(table) - values[metric]) / units, share))
    if at_threshold := [metric for metric in values if isinstance(metric, ThresholdMetric)]:
        added = np.diag([negative, negative, positive, positive])
        with_one_more = Confusion(*(np.array(model.confusion)[:, None] + added))
        for counted in at_threshold:
            changed, value = counted.of(with_one_more).tolist(), values[counted]
            effects[counted] = [(each - value, _SHARE_IF_COUNTED) for each in changed]
    return {metric: _reach(found) for metric, found in effects.items()}


def _reach(effects: list[tuple[float, float]]) -> Reach:
    """No push at all comes first, so that one that is NaN never wins."""
    pushes = [(0.0, 0.0), *[(share * shift, share * shift**2) for shift, share in effects]]
    return Reach(Push(*min(pushes)), Push(*max(pushes)))


def _units_to_try(metric: RankingMetric, n_rows: float) -> set[int]:
    """A unit's effect is taken as the mean over this many."""
    if metric.counts_rows:  # One may do nothing at a quantile, where a few would push it over.
        return {1, _A_FEW}
    # The first would overstate the rest, unless the metric is all but a count of that one row.
    return {_A_FEW} if metric.saturates and n_rows >= metric.parameter else {1}


def _with_rows(
    table: RankTable, positives: float, negatives: float
) -> Iterator[tuple[RankTable, float]]:
    """The table with this much more of each class, ranked first and last, and that class's share.

    Each one overwrites the one before, and none keeps its cuts up.
    """
    dtype, n_negative = table.tp.dtype, table.n_negative
    if dtype.kind == "i":
        positives, negatives = round(positives), round(negatives)
        dtype = np.dtype(
            count_dtype(int(table.n_positive + n_negative + max(positives, negatives)))
        )
    # With a spare row at each end.
    columns = np.empty((3, len(table.cuts) + 3), dtype)
    tp, fp_ahead, fp = columns[0], columns[1, :-1], columns[2, :-1]
    tp[0] = fp_ahead[0] = fp[0] = 0
    tp[1:-1], fp_ahead[1:-1], fp[1:-1] = table.tp, table.fp_ahead, table.fp
    tp[-1], fp_ahead[-1], fp[-1] = table.n_positive + positives, n_negative, n_negative
    yield RankTable(table.cuts, tp[1:], fp_ahead[1:], fp[1:], n_negative), _SHARE_OF_A_POSITIVE
    tp[1:-1] += positives
    yield RankTable(table.cuts, tp[:-1], fp_ahead[:-1], fp[:-1], n_negative), _SHARE_OF_A_POSITIVE
    tp[1:-1] = table.tp
    own_rows = RankTable(table.cuts, tp[1:-1], fp_ahead[1:-1], fp[1:-1], n_negative + negatives)
    yield own_rows, _SHARE_OF_A_NEGATIVE
    columns[1:, 1:-2] += negatives
    yield own_rows, _SHARE_OF_A_NEGATIVE
