"""Synthetic labels and scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness.model import Draw

Floats = NDArray[np.float64]
SEPARATION = 1.2  # between the classes' means, in standard deviations: an AUC of 0.80
FEWEST_POSITIVES = 5


class Sample(NamedTuple):
    labels: NDArray[np.int64]
    scores: Floats
    weights: Floats | None = None


def probabilities(latent: Floats) -> Floats:
    return 1 / (1 + np.exp(-latent))


@dataclass(frozen=True)
class Binary:
    """Two normal classes in random order; `shape` turns their values into scores."""

    prevalence: float = 0.5
    shape: Callable[[Floats], Floats] = probabilities
    ordered: bool = False  # best score first, as a screen's output often is
    weighted: bool = False

    def __call__(self, draw: Draw) -> Sample:
        rng = np.random.default_rng(draw.seed)
        labels = (rng.random(draw.rows) < self.prevalence).astype(np.int64)
        labels[rng.choice(draw.rows, FEWEST_POSITIVES, replace=False)] = 1
        scores = self.shape(rng.standard_normal(draw.rows) + SEPARATION * labels)
        if self.ordered:
            order = np.argsort(-scores)
            labels, scores = labels[order], scores[order]
        return Sample(labels, scores, rng.uniform(0.1, 2, draw.rows) if self.weighted else None)


BALANCED = Binary()
RARE = Binary(prevalence=0.001)
