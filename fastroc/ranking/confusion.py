"""Metrics of a confusion matrix, each as a numerator and a denominator.

The counts may be numbers or arrays. Callers divide, since they differ on what 0 / 0 should give.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from fastroc.kernels.runtime import Array

Ratio: TypeAlias = tuple[Any, Any]


class Confusion(NamedTuple):
    """Counts or weights, as float64 so that their products cannot overflow."""

    tn: Any
    fp: Any
    fn: Any
    tp: Any

    @classmethod
    def of(cls, table: Array) -> Self:
        """From an array with the four along its first axis. Unpacking it takes thrice as long."""
        return (
            cls(*table.tolist()) if table.ndim == 1 else cls(table[0], table[1], table[2], table[3])
        )


class OneVsRest(Confusion):
    """Any number of classes: along the first axis, each one's counts against all the others."""

    __slots__ = ()


def over_classes(term: Callable[[Confusion], Any], c: Confusion) -> Any:
    """The sum of `term` with each class in turn as the positive one."""
    if isinstance(c, OneVsRest):
        return np.add.reduce(term(c))
    return term(c) + term(Confusion(*c[::-1]))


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


def jaccard(c: Confusion) -> Ratio:
    return c.tp, c.tp + c.fp + c.fn


def fbeta(beta: float, c: Confusion) -> Ratio:
    square = beta * beta
    if square == np.inf:
        return recall(c)
    hits = (1 + square) * c.tp
    return hits, hits + c.fp + square * c.fn


def f1(c: Confusion) -> Ratio:
    return fbeta(1.0, c)


def positive_likelihood(c: Confusion) -> Ratio:
    return c.tp * (c.tn + c.fp), c.fp * (c.tp + c.fn)


def negative_likelihood(c: Confusion) -> Ratio:
    return c.fn * (c.tn + c.fp), c.tn * (c.tp + c.fn)


def balanced_accuracy(c: Confusion) -> Ratio:
    n_classes = len(c.tp) if isinstance(c, OneVsRest) else 2
    return over_classes(lambda one: np.divide(*recall(one)), c), n_classes


def mcc(c: Confusion) -> Ratio:
    actual = over_classes(lambda one: (one.tp + one.fn) * (one.tn + one.fp), c)
    called = over_classes(lambda one: (one.tp + one.fp) * (one.tn + one.fn), c)
    return over_classes(_covariance, c), np.sqrt(actual * called)


def kappa(c: Confusion) -> Ratio:
    disagreement_by_chance = over_classes(lambda one: (one.tp + one.fp) * (one.tn + one.fp), c)
    return over_classes(_covariance, c), disagreement_by_chance


def graded_kappa(first: Array, second: Array, weights: Array, n_grades: int, power: int) -> Ratio:
    """Kappa of rows graded twice, where grades d apart disagree by d to the `power`."""
    costs = np.abs(np.arange(1.0 - n_grades, n_grades)) ** power
    observed = np.bincount(first - second + (n_grades - 1), weights, len(costs))
    totals = [np.bincount(grades, weights, n_grades) for grades in (first, second)]
    by_chance = np.convolve(totals[0], totals[1][::-1]) @ costs
    return by_chance - observed.sum() * (observed @ costs), by_chance


def _covariance(c: Confusion) -> Any:
    return c.tp * c.tn - c.fp * c.fn
