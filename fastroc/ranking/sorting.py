"""The sorting route, which suits any input: sort each class's keys, then merge."""

import itertools

import numpy as np

from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores
from fastroc.kernels.merging import collapse_ties, count_ahead, merge_classes, split_by_class
from fastroc.kernels.runtime import Array, run_tasks, spans
from fastroc.ranking.table import RankTable, ScoreCounts, count_dtype

LONGEST_SORT = 1 << 24  # About a tenth of a second, during which Ctrl-C has to wait.


def sorted_classes(labels: Labels, scores: Scores, n_threads: int) -> tuple[Array, Array]:
    """The positives' keys and the negatives' keys, each sorted."""
    keys = np.empty(labels.n, scores.key_dtype)
    positives, negatives = keys[: labels.n_positive], keys[labels.n_positive :]
    if n_threads == 1 and labels.n <= LONGEST_SORT:
        scores.require(
            split_by_class(labels.bits, scores.values, scores.flip, keys, 0, labels.n_positive)
        )
        positives.sort()
        negatives.sort()
    else:
        _split_on_threads(labels, scores, keys, n_threads)
        sort_all([positives, negatives], n_threads)
    return positives, negatives


def _split_on_threads(labels: Labels, scores: Scores, keys: Array, n_threads: int) -> None:
    chunks = spans(labels.n, n_threads)
    counts = (labels.count_positives(*chunk) for chunk in chunks[:-1])

    def split(task: tuple[tuple[int, int], int]) -> bool:
        (start, stop), positives_before = task
        return split_by_class(
            labels.words(start, stop),
            scores.values[start:stop],
            scores.flip,
            keys,
            positives_before,
            labels.n_positive + start - positives_before,
        )

    tasks = list(zip(chunks, itertools.accumulate(counts, initial=0), strict=True))
    scores.require(all(run_tasks(split, tasks, n_threads)))


def sort_all(arrays: list[Array], n_threads: int) -> None:
    """Sort each array in place, halving the long ones at their median to share out the work."""
    longest = min(LONGEST_SORT, 1 + 1.4 * sum(map(len, arrays)) / n_threads)

    def halve(piece: Array) -> list[Array]:
        piece.partition(len(piece) // 2)
        return [piece[: len(piece) // 2], piece[len(piece) // 2 :]]

    while long_pieces := [piece for piece in arrays if len(piece) > longest]:
        arrays = [piece for piece in arrays if len(piece) <= longest]
        arrays += itertools.chain(*run_tasks(halve, long_pieces, n_threads))
    run_tasks(np.ndarray.sort, sorted(arrays, key=len, reverse=True), n_threads)


def rank_table(positives: Array, negatives: Array, n_threads: int) -> RankTable:
    """The table of two sorted classes. It takes over `positives` for its cuts."""
    columns = np.empty((3, len(positives) + 1), count_dtype(len(positives) + len(negatives)))
    tp = columns[0]
    n_cuts = collapse_ties(positives, tp)
    cuts, fp_ahead, fp = positives[:n_cuts], columns[1, :n_cuts], columns[2, :n_cuts]
    if n_threads == 1:
        count_ahead(cuts, negatives, fp_ahead, fp)
    else:
        run_tasks(
            lambda part: count_ahead(cuts[part], negatives, fp_ahead[part], fp[part]),
            [slice(*span) for span in spans(n_cuts, 4 * n_threads)],
            n_threads,
        )
    return RankTable(cuts, tp[: n_cuts + 1], fp_ahead, fp, len(negatives))


def score_counts(positives: Array, negatives: Array, dtype: type[np.generic]) -> ScoreCounts:
    """The counts, as `dtype`, at every distinct key of two sorted classes."""
    n = len(positives) + len(negatives)
    keys, tp, fp = np.empty(n, positives.dtype), np.empty(n, dtype), np.empty(n, dtype)
    n_keys = merge_classes(positives, negatives, keys, tp, fp)
    return ScoreCounts(keys[:n_keys], tp[:n_keys], fp[:n_keys])
