"""Chooses the quickest route from rows to counts. Every route gives the same counts."""

import numpy as np

from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores
from fastroc.kernels.curves import weigh_counts
from fastroc.kernels.runtime import Array, run_tasks, thread_count
from fastroc.ranking import few_scores, rare, sorting
from fastroc.ranking.rows import ordered_classes
from fastroc.ranking.table import RankTable, ScoreCounts, count_dtype

# Where one route overtakes another, as measured.
ROWS_PER_THREAD = 1 << 15
COUNTING_ROWS = 1 << 15  # Fewer rows are sorted sooner than a counting route is set up.
ROWS_PER_RARE_POSITIVE = 24
ROWS_PER_DISTINCT_SCORE = 64
MOST_DISTINCT_SCORES = 1 << 15


def threads_for(n_rows: int, n_jobs: int | None) -> int:
    if n_rows < 2 * ROWS_PER_THREAD:
        return 1
    return min(thread_count(n_jobs), n_rows // ROWS_PER_THREAD)


def rank_table(
    labels: Labels, scores: Scores, weights: Array | None = None, n_jobs: int | None = None
) -> RankTable:
    n_threads = threads_for(labels.n, n_jobs)
    if weights is not None:
        weights, _ = near_one(weights)
        (positives, tp), (negatives, fp) = _weighted_classes(labels, scores, weights, n_threads)
        return weigh(sorting.rank_table(positives, negatives, n_threads), tp, fp)
    if labels.n >= COUNTING_ROWS:
        if 0 < labels.n_positive * ROWS_PER_RARE_POSITIVE <= labels.n:
            return rare.rank_table(labels, scores, n_threads)
        if counts := _count_if_few(labels, scores, n_threads, count_dtype(labels.n)):
            return counts.rank_table()
    return sorting.rank_table(*sorting.sorted_classes(labels, scores, n_threads), n_threads)


def score_counts(labels: Labels, scores: Scores, weights: Array | None = None) -> ScoreCounts:
    """The float64 counts at every distinct score, from which scikit-learn's curves come."""
    n_threads = threads_for(labels.n, None)
    if weights is not None:
        (positives, tp), (negatives, fp) = _weighted_classes(labels, scores, weights, n_threads)
        counts = sorting.score_counts(positives, negatives, n_threads)
        weigh_counts(counts.tp, tp)
        weigh_counts(counts.fp, fp)
        return counts
    if labels.n >= COUNTING_ROWS and (
        found := _count_if_few(labels, scores, n_threads, np.float64)
    ):
        return found
    return sorting.score_counts(*sorting.sorted_classes(labels, scores, n_threads), n_threads)


def weigh(table: RankTable, tp: Array, fp: Array) -> RankTable:
    """A table of counts as one of weights, given each class's running weight, best first."""
    return RankTable(
        table.cuts, tp.take(table.tp), fp.take(table.fp_ahead), fp.take(table.fp), fp[-1].item()
    )


def near_one(weights: Array) -> tuple[Array, float]:
    """The weights in a unit that keeps their sums and products in range, and that unit.

    It is a power of two, so no ratio changes.
    """
    exponent = int(np.frexp(weights.max())[1]) - 1
    return (np.ldexp(weights, -exponent), 2.0**exponent) if abs(exponent) > 64 else (weights, 1.0)


def _weighted_classes(
    labels: Labels, scores: Scores, weights: Array, n_threads: int
) -> list[tuple[Array, Array]]:
    return run_tasks(
        lambda ordered: (ordered.keys, ordered.running_weights(weights)),
        ordered_classes(labels, scores, n_threads),
        n_threads,
    )


def _count_if_few(
    labels: Labels, scores: Scores, n_threads: int, dtype: type[np.generic]
) -> ScoreCounts | None:
    n_distinct = few_scores.estimate_distinct(scores)
    if n_distinct > min(MOST_DISTINCT_SCORES, labels.n / ROWS_PER_DISTINCT_SCORE):
        return None
    return few_scores.score_counts(labels, scores, n_threads, n_distinct, dtype)
