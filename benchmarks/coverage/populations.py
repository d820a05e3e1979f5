"""Populations of scores, and the value of every metric in them, worked out without fastroc."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import exprel, log_ndtr, ndtr, ndtri

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

_SLICES = 200_000  # Of the normal distribution, which puts errors near 1e-5.


class Shape(NamedTuple):
    """Each class's scores as a function of standard normal noise; `d` sets the classes apart."""

    negative: Callable[[Floats], Floats]
    positive: Callable[[Floats, float], Floats]


def _shifted(noise: Callable[[Floats], Floats]) -> Shape:
    return Shape(noise, lambda z, d: noise(z) + d)


def _graded(grade: Callable[[Floats], Floats]) -> Shape:
    return Shape(grade, lambda z, d: grade(z + d))


def _partly_found(z: Floats, d: float) -> Floats:
    """Some positives stand far out, and the rest score like negatives."""
    missed, u = np.exp(-d * d), ndtr(z)
    within = np.where(u < missed, u / missed, (u - missed) / (1 - missed))
    return ndtri(within.clip(1e-15, 1 - 1e-15)) + 3.5 * (u >= missed)


SHAPES = {
    "equal variances": _shifted(lambda z: z),
    "wide positives": Shape(lambda z: z, lambda z, d: 2 * z + d),
    "narrow positives": Shape(lambda z: z, lambda z, d: z / 2 + d),
    "exponential": Shape(lambda z: -log_ndtr(-z), lambda z, d: -log_ndtr(-z) * np.exp(d)),
    "whole numbers": _graded(np.floor),
    "partly found": Shape(lambda z: z, _partly_found),
    "heavy tails": _shifted(np.sinh),
    # The default interval's constants were chosen without those below.
    "skewed right": _shifted(lambda z: np.exp(z / 2)),
    "skewed left": _shifted(lambda z: -np.exp(-z / 2)),
    "bounded": _shifted(ndtr),
    "five grades": _graded(lambda x: np.digitize(x, [-0.3, 0.5, 1.2, 2.0]).astype(float)),
}


class Roc(NamedTuple):
    """From (0, 0) to (1, 1). Calling positive the scores from `scores[i]` up gives point i + 1."""

    fpr: Floats
    tpr: Floats
    scores: Floats

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.tpr, self.fpr))


def _roc(shape: Shape, d: float, slices: int) -> Roc:
    edges = np.linspace(-7, 7, slices + 1)
    z, mass = (edges[1:] + edges[:-1]) / 2, np.diff(ndtr(edges))
    scores, place = np.unique(-np.r_[shape.negative(z), shape.positive(z, d)], return_inverse=True)
    fp, tp = (np.r_[0, np.bincount(at, mass, len(scores)).cumsum()] for at in np.split(place, 2))
    return Roc(fp / fp[-1], tp / tp[-1], -scores)


@cache
def _separation(shape: str, auc: float) -> float:
    return float(brentq(lambda d: _roc(SHAPES[shape], d, 5000).area - auc, 0.01, 9, xtol=1e-4))


@dataclass(frozen=True)
class Population:
    shape: str
    auc: float  # Aimed at; `values` has the exact one.
    prevalence: float

    def scores(self, positive: Mask, noise: Floats) -> Floats:
        """Rows whose noise is correlated get correlated scores, from the same population."""
        shape = SHAPES[self.shape]
        scores = np.array(shape.negative(noise))
        scores[positive] = shape.positive(noise[positive], _separation(self.shape, self.auc))
        return scores

    @cached_property
    def roc(self) -> Roc:
        return _roc(SHAPES[self.shape], _separation(self.shape, self.auc), _SLICES)

    @cached_property
    def screened(self) -> Floats:
        return self.prevalence * self.roc.tpr + (1 - self.prevalence) * self.roc.fpr

    def threshold(self, kind: str) -> float:
        fpr, tpr, scores = self.roc
        merit = {"Youden": tpr - fpr, "strict": fpr >= 0.01, "lax": tpr >= 0.95}[kind]
        return float(scores[min(int(np.argmax(merit)) - 1, len(scores) - 2)])

    def tpr_at(self, fpr: Floats | float) -> Floats:
        return np.asarray(np.interp(fpr, self.roc.fpr, self.roc.tpr))

    def fpr_at(self, tpr: Floats | float) -> Floats:
        """Where the curve first gets that high."""
        return np.asarray(np.interp(tpr * (1 - 1e-12), self.roc.tpr, self.roc.fpr))

    def found_at(self, screened: Floats | float) -> Floats:
        return np.asarray(np.interp(screened, self.screened, self.roc.tpr))

    def precision_at(self, recall: Floats) -> Floats:
        found = self.prevalence * recall
        return found / (found + (1 - self.prevalence) * self.fpr_at(recall))

    def rie(self, alpha: float) -> float:
        weight = np.exp(-alpha * self.screened[:-1]) * exprel(-alpha * np.diff(self.screened))
        return float(np.diff(self.roc.tpr) @ weight / exprel(-alpha))

    def bedroc(self, alpha: float) -> float:
        most = exprel(-alpha * self.prevalence) / exprel(-alpha)
        least = most * np.exp(-alpha * (1 - self.prevalence))
        return float((self.rie(alpha) - least) / (most - least))

    def values(self, threshold: float) -> dict[str, float]:
        """Every metric, under fastroc's name for it."""
        found = self._of_ranking() | self._at(threshold)
        return {name: float(value) for name, value in found.items()}

    def _of_ranking(self) -> dict[str, Floats | float]:
        fpr, tpr, _ = self.roc
        midpoints = (np.arange(_SLICES) + 0.5) / _SLICES
        early_area = 0.1 * self.tpr_at(0.1 * midpoints).mean()
        return {
            "roc_auc": self.roc.area,
            "average_precision": np.diff(tpr) @ (self.prevalence * tpr[1:] / self.screened[1:]),
            "partial_auc@0.1": (1 + (early_area - 0.005) / (0.1 - 0.005)) / 2,
            "log_auc": self.tpr_at(0.001**midpoints).mean(),
            "ef@0.01": self.found_at(0.01) / 0.01,
            "roc_ef@0.01": self.tpr_at(0.01) / 0.01,
            "bedroc@20": self.bedroc(20),
            "rie@20": self.rie(20),
            "ks": np.max(tpr - fpr),
            "sensitivity@0.9": self.tpr_at(0.1),
            "specificity@0.9": 1 - self.fpr_at(0.9),
        }

    def _at(self, threshold: float) -> dict[str, Floats | float]:
        point, p = np.count_nonzero(self.roc.scores >= threshold), self.prevalence
        fpr, tpr, called = self.roc.fpr[point], self.roc.tpr[point], self.screened[point]
        accuracy, by_chance = p * tpr + (1 - p) * (1 - fpr), p * called + (1 - p) * (1 - called)
        return {
            "accuracy": accuracy,
            "balanced_accuracy": (tpr + 1 - fpr) / 2,
            "precision": p * tpr / called,
            "recall": tpr,
            "specificity": 1 - fpr,
            "npv": (1 - p) * (1 - fpr) / (1 - called),
            "f1": 2 * p * tpr / (p + called),
            "mcc": (tpr - fpr) * np.sqrt(p * (1 - p) / (called * (1 - called))),
            "kappa": (accuracy - by_chance) / (1 - by_chance),
        }
