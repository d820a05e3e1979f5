"""The distribution of each class's scores, in bounded memory.

A rank table places every positive, and counts the negatives in each gap between them. All it lacks
is where in its gap a negative lies, and a sample of the negatives tells that.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores
from fastroc.kernels.runtime import Array
from fastroc.ranking.corners import Ranking

MOST_SAMPLED = 1 << 13
# A place in each of as many equal stretches, jittered so that no period in the rows can alias.
_PLACES = (np.arange(MOST_SAMPLED) + np.random.default_rng(0).random(MOST_SAMPLED)) / MOST_SAMPLED


class Distribution(NamedTuple):
    """Scores of one class, in no order, and the rows or the weight that each stands for."""

    scores: Array
    weights: Array
    exact: bool  # No row was passed over.


def of_rows(labels: Labels, scores: Scores, weights: Array | None = None) -> Distribution:
    """The negatives' scores: all of them, or a sample spread evenly over the rows."""
    n_negative = labels.n - labels.n_positive
    if n_negative <= max(MOST_SAMPLED, labels.n // 8):
        rows = np.flatnonzero(~labels.mask())
        rows = rows if n_negative <= MOST_SAMPLED else rows.take(_spread_over(n_negative))
    else:
        rows = _spread_over(labels.n)
        bits = labels.bits.view(np.uint8).take(rows >> 3) >> (rows.astype(np.uint8) & 7)
        rows = rows.compress(bits & 1 == 0)
    values = scores.values.take(rows)
    values = values if scores.levels is None else scores.levels[values]
    stands_for = np.full(len(rows), n_negative / max(len(rows), 1))
    if weights is not None:
        stands_for *= weights.take(rows)
    return Distribution(values.astype(float, copy=False), stands_for, n_negative <= MOST_SAMPLED)


def merge(parts: Iterable[Distribution]) -> Distribution:
    """The sample of several chunks, at least one, together. It is no larger than one chunk's."""
    each_scores, each_weights, exact = zip(*parts, strict=True)
    scores, weights = np.concatenate(each_scores), np.concatenate(each_weights)
    if len(scores) <= MOST_SAMPLED:
        return Distribution(scores, weights, all(exact))
    order = np.argsort(scores)
    running = np.cumsum(weights[order])
    quantiles = scores[order[running.searchsorted(_PLACES * running[-1])]]
    return Distribution(quantiles, np.full(MOST_SAMPLED, running[-1] / MOST_SAMPLED), False)


def by_class(ranking: Ranking, sample: Distribution) -> tuple[Distribution, Distribution]:
    """The positives, and the negatives with their exact total at and between positives' scores."""
    table, sign = ranking.table, -1 if ranking.greater_is_better else 1
    cuts, sizes = table.cuts.astype(float), table.cell_sizes(positive=False)
    keys, sampled = sign * cuts, sign * sample.scores
    gap = keys.searchsorted(sampled)
    cell = 2 * gap + (keys.take(gap, mode="clip") == sampled)
    seen = np.bincount(cell, sample.weights, len(sizes))
    # Negatives in a gap that the sample missed go to its middle; at either end, to the last cut.
    missed = np.flatnonzero((seen == 0) & (sizes > 0))
    before, after = cuts.take((missed - 1) // 2, mode="clip"), cuts.take(missed // 2, mode="clip")
    middles = np.where(np.isinf(after) & (missed % 2 == 0), before, before / 2 + after / 2)
    negatives = Distribution(
        np.concatenate([sample.scores, middles]),
        np.concatenate([sample.weights / seen[cell] * sizes[cell], sizes[missed]]),
        sample.exact,
    )
    return Distribution(cuts, table.cell_sizes(positive=True), True), negatives


def _spread_over(n_rows: int) -> Array:
    return (_PLACES * n_rows).astype(np.intp)
