"""One model's rows, reduced to what its estimates and replicates are made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastroc.inputs.cases import Cases
from fastroc.inputs.labels import from_mask
from fastroc.inputs.scores import Scores, as_scores
from fastroc.inputs.weights import check_classes_comparable
from fastroc.kernels.resampling import ClassRows
from fastroc.kernels.runtime import Array, run_tasks, spans
from fastroc.ranking import sorting
from fastroc.ranking.build import near_one, rank_table, threads_for, weigh
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.registry import Metric, RankingMetric
from fastroc.ranking.rows import ordered_classes, stable_order
from fastroc.ranking.table import RankTable

_ROWS_IN_CACHE = 1 << 18


@dataclass(frozen=True)
class Model:
    counts: RankTable  # Of rows.
    table: RankTable  # Of their weights; without any, the same table.
    called: tuple[int, int]  # The positive and the negative rows at or beyond the threshold.
    confusion: Confusion  # Of weights, scaled as the table is.
    weight_unit: float = 1.0  # What a weight of 1 in the table stands for.
    classes: tuple[ClassRows, ClassRows] | None = None  # Where replicates need the rows.

    def value(self, metric: Metric) -> float:
        if isinstance(metric, RankingMetric):
            return metric.of(self.table)
        return float(metric.of(self.confusion))

    @cached_property
    def effective_sizes(self) -> tuple[float, float]:
        """The positives and negatives; with weights, the equal rows that they are worth (Kish)."""
        if self.classes is None:
            return self.counts.n_positive, self.counts.n_negative
        positives, negatives = (rows.weights / rows.weights.max() for rows in self.classes)
        return _kish(positives), _kish(negatives)


def rank_model(cases: Cases, threshold: float | None, n_jobs: int | None) -> Model:
    if cases.weights is not None:
        return _weighted_model(cases, cases.weights, threshold, n_jobs)
    table = rank_table(cases.labels, cases.scores, n_jobs=n_jobs)
    tp, fp = _rows_called(table, cases.scores, threshold, n_jobs)
    confusion = confusion_of(table.n_positive, table.n_negative, tp, fp)
    return Model(table, table, (tp, fp), confusion)


def confusion_of(
    positives: Array | float, negatives: Array | float, tp: Array | float, fp: Array | float
) -> Confusion:
    positives, negatives, tp, fp = (np.asarray(x, float) for x in (positives, negatives, tp, fp))
    return Confusion(negatives - fp, fp, positives - tp, tp)


def _weighted_model(
    cases: Cases, weights: Array, threshold: float | None, n_jobs: int | None
) -> Model:
    # Tied rows go by weight, so that neither sums nor draws depend on the order they came in.
    n_threads = threads_for(len(weights), n_jobs)
    order = stable_order(as_scores(weights, "sample_weight"), n_threads)
    labels, scores = from_mask(cases.labels.mask()[order]), cases.scores.take(order)
    weights, unit = near_one(weights[order])

    positives, negatives = ordered_classes(labels, scores, n_threads)
    tp, fp = positives.running_weights(weights), negatives.running_weights(weights)
    check_classes_comparable(tp[-1], fp[-1])
    counts = sorting.rank_table(positives.keys, negatives.keys, n_threads)
    called = _rows_called(counts, scores, threshold, n_jobs)
    units = np.arange(labels.n)
    classes = (
        ClassRows(units[: labels.n_positive], weights[positives.rows], called[0]),
        ClassRows(units[labels.n_positive :], weights[negatives.rows], called[1]),
    )
    confusion = confusion_of(tp[-1], fp[-1], tp[called[0]], fp[called[1]])
    return Model(counts, weigh(counts, tp, fp), called, confusion, unit, classes)


def _rows_called(
    counts: RankTable, scores: Scores, threshold: float | None, n_jobs: int | None
) -> tuple[int, int]:
    if threshold is None:
        return 0, 0
    tp = int(counts.tp[scores.count_called(scores.values_of(counts.cuts), threshold)])
    n_threads = threads_for(len(scores.values) // 16, n_jobs)
    in_each_span = run_tasks(
        lambda span: scores.count_called(scores.values[slice(*span)], threshold),
        spans(len(scores.values), 1, _ROWS_IN_CACHE),
        n_threads,
    )
    return tp, sum(in_each_span) - tp


def _kish(weights: Array) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())
