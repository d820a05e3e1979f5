"""Metrics of a two-by-two confusion matrix, each as a numerator and a denominator.

The counts may be numbers or arrays. Callers divide, since they differ on what 0 / 0 should give.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

Ratio: TypeAlias = tuple[Any, Any]


class Confusion(NamedTuple):
    """Counts or weights, as float64 so that their products cannot overflow."""

    tn: Any
    fp: Any
    fn: Any
    tp: Any


def cell_share(cell: str, c: Confusion) -> Ratio:
    return getattr(c, cell), sum(c)


def accuracy(c: Confusion) -> Ratio:
    return c.tp + c.tn, (c.tp + c.tn) + (c.fp + c.fn)


def precision(c: Confusion) -> Ratio:
    return c.tp, c.tp + c.fp


def recall(c: Confusion) -> Ratio:
    return c.tp, c.tp + c.fn


def specificity(c: Confusion) -> Ratio:
    return c.tn, c.tn + c.fp


def npv(c: Confusion) -> Ratio:
    return c.tn, c.tn + c.fn


def balanced_accuracy(c: Confusion) -> Ratio:
    (found, positives), (cleared, negatives) = recall(c), specificity(c)
    return found * negatives + cleared * positives, 2 * positives * negatives


def f1(c: Confusion) -> Ratio:
    return 2 * c.tp, 2 * c.tp + c.fp + c.fn


def mcc(c: Confusion) -> Ratio:
    actual, called = (c.tp + c.fn) * (c.tn + c.fp), (c.tp + c.fp) * (c.tn + c.fn)
    return c.tp * c.tn - c.fp * c.fn, np.sqrt(actual * called)


def kappa(c: Confusion) -> Ratio:
    disagreement_by_chance = (c.tp + c.fp) * (c.tn + c.fp) + (c.tp + c.fn) * (c.tn + c.fn)
    return 2 * (c.tp * c.tn - c.fp * c.fn), disagreement_by_chance
