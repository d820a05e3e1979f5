"""The sorting route, which suits any input: sort each class's keys, then merge."""

import itertools

import numpy as np

from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores
from fastroc.kernels.merging import (
    collapse_ties,
    count_ahead,
    merge_classes,
    sort_if_monotone,
    split_by_class,
)
from fastroc.kernels.runtime import Array, run_tasks, spans
from fastroc.ranking.table import RankTable, ScoreCounts, count_dtype

_SHORT = 1 << 14  # Rows for which any more calls would cost more than they save.
_SAMPLED_PER_STRETCH = 64
LONGEST_SORT = 1 << 24  # About a tenth of a second, during which Ctrl-C has to wait.


def sorted_classes(labels: Labels, scores: Scores, n_threads: int) -> tuple[Array, Array]:
    """The positives' keys and the negatives' keys, each sorted."""
    keys = np.empty(labels.n, scores.key_dtype)
    positives, negatives = keys[: labels.n_positive], keys[labels.n_positive :]
    if labels.n <= _SHORT:
        scores.require(
            split_by_class(labels.bits, scores.values, scores.flip, positives, negatives)
        )
        positives.sort()
        negatives.sort()
    else:
        _split_in_spans(labels, scores, positives, negatives, n_threads)
        sort_all([positives, negatives], n_threads)
    return positives, negatives


def _split_in_spans(
    labels: Labels, scores: Scores, positives: Array, negatives: Array, n_threads: int
) -> None:
    chunks = spans(labels.n, n_threads)
    before = [0, *itertools.accumulate(labels.count_positives(*chunk) for chunk in chunks)]

    def split(index: int) -> bool:
        (start, stop), first, last = chunks[index], before[index], before[index + 1]
        parts = positives[first:last], negatives[start - first : stop - last]
        return split_by_class(
            labels.words(start, stop), scores.values[start:stop], scores.flip, *parts
        )

    scores.require(all(run_tasks(split, range(len(chunks)), n_threads)))


def sort_all(arrays: list[Array], n_threads: int) -> None:
    """Sort each array in place, halving the long ones at their median to share out the work."""
    arrays = [array for array in arrays if not sort_if_monotone(array)]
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
            [
                slice(*part)
                for part in itertools.pairwise(_stretches(cuts, negatives, n_threads)[0])
            ],
            n_threads,
        )
    return RankTable(cuts, tp[: n_cuts + 1], fp_ahead, fp, len(negatives))


def score_counts(positives: Array, negatives: Array, n_threads: int) -> ScoreCounts:
    """The float64 counts at every distinct key of two sorted classes."""
    n = len(positives) + len(negatives)
    # The allocator keeps one block for the next call, where it would hand three back to the system.
    block = np.empty((3, n + 1))
    counts = ScoreCounts(block[0].view(positives.dtype)[: n + 1], block[1], block[2])
    columns = counts.keys[1:], counts.tp[1:], counts.fp[1:]
    if n <= _SHORT:
        n_keys = merge_classes(positives, negatives, 0, 0, *columns)
    else:
        n_keys = _merge_in_stretches(positives, negatives, columns, n_threads)
    counts.keys[0], counts.tp[0], counts.fp[0] = counts.keys[1], 0, 0
    return counts.first(n_keys + 1)


def _stretches(one: Array, other: Array, n_threads: int) -> list[list[int]]:
    """Where to cut two sorted arrays at the same keys, into stretches of like total length."""
    n = len(one) + len(other)
    n_stretches = len(spans(n, n_threads))
    step = max(1, n // (_SAMPLED_PER_STRETCH * n_stretches))
    sample = np.sort(np.concatenate([one[::step], other[::step]]))
    pivots = sample[[len(sample) * k // n_stretches for k in range(1, n_stretches)]]
    return [[0, *side.searchsorted(pivots).tolist(), len(side)] for side in (one, other)]


def _merge_in_stretches(
    positives: Array, negatives: Array, columns: tuple[Array, Array, Array], n_threads: int
) -> int:
    i, j = _stretches(positives, negatives, n_threads)

    def merge(k: int) -> int:
        stretch = positives[i[k] : i[k + 1]], negatives[j[k] : j[k + 1]]
        return merge_classes(*stretch, i[k], j[k], *(column[i[k] + j[k] :] for column in columns))

    n_keys = 0
    for k, found in enumerate(run_tasks(merge, range(len(i) - 1), n_threads)):
        if (start := i[k] + j[k]) > n_keys:  # Ties have left a gap.
            for column in columns:
                column[n_keys : n_keys + found] = column[start : start + found]
        n_keys += found
    return n_keys
