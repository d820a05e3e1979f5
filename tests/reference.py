"""Slow twins of the ranking metrics, by definition and in exact fractions.

`y` is true for the positives, `s` holds the scores, and `w` the weights, if any.
"""

from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np


class Table(NamedTuple):
    cuts: list
    tp: list
    fp_ahead: list
    fp: list
    n_negative: Fraction


def exact(number):
    if isinstance(number, np.bool_ | np.integer):
        return Fraction(int(number))
    return Fraction(*number.as_integer_ratio())


def classes(y, s, w=None, greater_is_better=True):
    """The positives and the negatives, as (score, weight) pairs, without rows of no weight."""
    sign = 1 if greater_is_better else -1
    weights = [1] * len(y) if w is None else w
    rows = [(bool(a), sign * exact(b), exact(c)) for a, b, c in zip(y, s, weights, strict=True)]
    return tuple(
        [(score, weight) for label, score, weight in rows if label == wanted and weight]
        for wanted in (True, False)
    )


def total(rows):
    return sum((weight for _, weight in rows), Fraction(0))


def at_or_above(rows, threshold):
    return total(row for row in rows if row[0] >= threshold)


def roc_auc(y, s, w=None):
    """The share of pairs in which the positive is ahead, ties counting half."""
    positives, negatives = classes(y, s, w)
    won = sum(u * v * ((a > b) + (a >= b)) for a, u in positives for b, v in negatives)
    return won / (2 * total(positives) * total(negatives))


def average_precision(y, s, w=None):
    """The mean, over the positives, of the precision at each one's score."""
    positives, negatives = classes(y, s, w)
    return sum(
        weight * at_or_above(positives, score) / at_or_above(positives + negatives, score)
        for score, weight in positives
    ) / total(positives)


def roc_points(y, s, w=None):
    """(fpr, tpr) at the origin, then at each distinct score from the highest down."""
    positives, negatives = classes(y, s, w)
    thresholds = sorted({score for score, _ in positives + negatives}, reverse=True)
    return [(0, 0)] + [
        tuple(at_or_above(rows, threshold) / total(rows) for rows in (negatives, positives))
        for threshold in thresholds
    ]


def partial_auc(y, s, max_fpr, w=None):
    """The area under the ROC curve up to `max_fpr`, on McClish's scale."""
    limit, area = exact(max_fpr), 0
    for (x0, y0), (x1, y1) in pairwise(roc_points(y, s, w)):
        width = min(x1, limit) - x0
        if width > 0:
            area += width * (y0 + (y1 - y0) * width / (x1 - x0) / 2)
    chance = limit**2 / 2
    return (1 + (area - chance) / (limit - chance)) / 2


def rank_table(y, s, w=None, greater_is_better=True):
    positives, negatives = classes(y, s, w, greater_is_better)
    cuts = sorted({score for score, _ in positives}, reverse=True)
    return Table(
        [cut if greater_is_better else -cut for cut in cuts],
        [0] + [at_or_above(positives, cut) for cut in cuts],
        [total(row for row in negatives if row[0] > cut) for cut in cuts],
        [at_or_above(negatives, cut) for cut in cuts],
        total(negatives),
    )
