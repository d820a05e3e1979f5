"""One model's rows, reduced to what its estimates and replicates are made from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import Cases
from fastroc.inputs.groups import encode_groups, renumbered
from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores
from fastroc.inputs.weights import check_classes_comparable
from fastroc.kernels.resampling import ClassRows
from fastroc.kernels.runtime import Array, run_tasks, spans
from fastroc.ranking import sorting
from fastroc.ranking.build import near_one, rank_table, threads_for, weigh
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.metric import Metric, RankingMetric
from fastroc.ranking.rows import ordered_classes
from fastroc.ranking.table import RankTable

_ROWS_IN_CACHE = 1 << 18
_SPARSE = 16


class Units(NamedTuple):
    """What is drawn where rows are shared or grouped. Stratified, the positives' come first."""

    of_row: Array
    total: int
    are_groups: bool = False


class ClassSize(NamedTuple):
    """A class, measured in the units that are drawn."""

    n_units: int  # Those that hold any of it.
    effective: float  # The equal units that they are worth (Kish).
    unit_weight: float  # What one more unit would add to the class.


@dataclass(frozen=True)
class Model:
    counts: RankTable  # Of rows.
    table: RankTable  # Of their weights; without any, the same table.
    called: tuple[int, int]  # The positive and the negative rows at or beyond the threshold.
    confusion: Confusion  # Of weights, scaled as the table is.
    weight_unit: float = 1.0  # What a weight of 1 in the table stands for.
    classes: tuple[ClassRows, ClassRows] | None = None  # Where replicates need the rows.
    n_units: int = 0
    grouped: bool = False

    @property
    def weighted(self) -> bool:
        return self.table is not self.counts

    @property
    def draws_own_rows(self) -> bool:
        """Its replicates are those of its table alone, whether or not others share them."""
        n_rows = self.counts.n_positive + self.counts.n_negative
        return self.classes is None or not (self.weighted or self.grouped or self.n_units > n_rows)

    def value(self, metric: Metric) -> float:
        if isinstance(metric, RankingMetric):
            return metric.of(self.table)
        return float(metric.of(self.confusion))

    @cached_property
    def sizes(self) -> list[ClassSize]:
        """Of the positives, then the negatives."""
        if self.classes is None or not (self.weighted or self.grouped):
            return [
                ClassSize(int(n), n, 1) for n in (self.counts.n_positive, self.counts.n_negative)
            ]
        return [self._size_of(rows) for rows in self.classes]

    @cached_property
    def smaller_class(self) -> float:
        return min(size.effective for size in self.sizes)

    @property
    def degrees_of_freedom(self) -> float:
        return max(self.smaller_class - 1, 1)

    @property
    def shows_variation(self) -> bool:
        """One unit cannot show how its class varies."""
        positives, negatives = self.sizes
        return positives.n_units > 1 and negatives.n_units > 1

    @property
    def rows(self) -> tuple[ClassRows, ClassRows]:
        """`classes`, of a model that has them."""
        assert self.classes is not None
        return self.classes

    def group_sizes(self) -> Array:
        return self._by_group(np.concatenate([side.units for side in self.rows]), None)

    def _size_of(self, rows: ClassRows) -> ClassSize:
        by_unit = self._by_group(rows.units, rows.weights) if self.grouped else rows.weights
        n_units, total = int(np.count_nonzero(by_unit)), float(by_unit.sum())
        effective = 1 / float(np.square(by_unit / total).sum())
        # One giant group says little about the size of the next, so groups count by their mean.
        return ClassSize(n_units, effective, total / (n_units if self.grouped else effective))

    def _by_group(self, groups: Array, weights: Array | None) -> Array:
        """The weight in each group that has any of these rows."""
        if self.n_units > _SPARSE * len(groups):  # As for one target among many.
            groups = np.sort(groups).searchsorted(groups)
        totals = np.bincount(groups, weights)
        return totals.compress(totals > 0)


def rank_model(
    cases: Cases, threshold: Any = None, n_jobs: int | None = None, units: Units | None = None
) -> Model:
    if units is not None or cases.weights is not None:
        return _model_with_rows(cases, threshold, n_jobs, units)
    table = rank_table(cases.labels, cases.scores, n_jobs=n_jobs)
    return model_of_table(table, rows_called(table, cases.scores, threshold, n_jobs))


def model_of_table(table: RankTable, called: tuple[int, int]) -> Model:
    return Model(table, table, called, confusion_of(table.n_positive, table.n_negative, *called))


def row_units(labels: Labels) -> Units:
    """Each row as a unit of its own."""
    positive = labels.mask()
    of_row = np.empty(labels.n, np.int64)
    of_row[np.flatnonzero(positive)] = np.arange(labels.n_positive)
    of_row[np.flatnonzero(~positive)] = np.arange(labels.n_positive, labels.n)
    return Units(of_row, labels.n)


def group_units(groups: ArrayLike, cases: Cases) -> Units:
    codes = renumbered(cases.of_rows(encode_groups(groups, "groups", cases.n_given).codes))
    return Units(codes, int(codes.max()) + 1, are_groups=True)


def confusion_of(positives: Any, negatives: Any, tp: Any, fp: Any) -> Confusion:
    positives, negatives, tp, fp = map(np.float64, (positives, negatives, tp, fp))
    return Confusion(negatives - fp, fp, positives - tp, tp)


def positives_called(counts: RankTable, scores: Scores, threshold: Any) -> int:
    if threshold is None:
        return 0
    return int(counts.tp[scores.count_called(scores.values_of(counts.cuts), threshold)])


def rows_called(
    counts: RankTable, scores: Scores, threshold: Any, n_jobs: int | None
) -> tuple[int, int]:
    if threshold is None:
        return 0, 0
    tp = positives_called(counts, scores, threshold)
    in_each_span = run_tasks(
        lambda span: scores.count_called(scores.values[slice(*span)], threshold),
        spans(len(scores.values), 1, _ROWS_IN_CACHE),
        threads_for(len(scores.values) // 16, n_jobs),
    )
    return tp, sum(in_each_span) - tp


def _model_with_rows(
    cases: Cases, threshold: Any, n_jobs: int | None, units: Units | None
) -> Model:
    """Without `units`, each row is one, numbered in ranked order."""
    n, n_threads = cases.labels.n, threads_for(cases.labels.n, n_jobs)
    weights, unit = (None, 1.0) if cases.weights is None else near_one(cases.weights)
    ordered = positives, negatives = ordered_classes(cases.labels, cases.scores, n_threads)
    if units is None and weights is not None:
        # So that neither sums nor draws depend on the order that the rows came in.
        run_tasks(lambda side: side.break_ties(weights), ordered, n_threads)
    counts = sorting.rank_table(positives.keys, negatives.keys, n_threads)
    model = model_of_table(counts, called := rows_called(counts, cases.scores, threshold, n_jobs))
    if weights is None:
        by_row = [np.ones(len(side.rows)) for side in ordered]
    else:
        by_row = [weights.take(side.rows) for side in ordered]
        tp, fp = positives.running_weights(weights), negatives.running_weights(weights)
        check_classes_comparable(tp[-1], fp[-1])
        confusion = confusion_of(tp[-1], fp[-1], tp[called[0]], fp[called[1]])
        model = Model(counts, weigh(counts, tp, fp), called, confusion, unit)
    if units is None:
        drawn = np.split(np.arange(n), [cases.labels.n_positive])
    else:
        drawn = [units.of_row.take(side.rows).astype(np.int64, copy=False) for side in ordered]
    first, second = map(ClassRows, drawn, by_row, called)
    n_units, grouped = (n, False) if units is None else units[1:]
    return replace(model, classes=(first, second), n_units=n_units, grouped=grouped)
