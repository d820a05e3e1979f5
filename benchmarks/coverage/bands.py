"""How often the bands around the curves hold the population's curve."""

from typing import NamedTuple

import numpy as np

import fastroc
from benchmarks.coverage.designs import Design, Effort, Groups, Rows
from benchmarks.coverage.intervals import ROUNDING
from benchmarks.coverage.populations import Population

DESIGNS: list[Design] = [
    Rows(Population("skewed right", 0.9, 0.01), 10),
    Rows(Population("narrow positives", 0.75, 0.5), 30, fixed_counts=True),
    Rows(Population("equal variances", 0.75, 0.1), 300),
    Groups(Population("equal variances", 0.75, 0.3), 50, unequal=True),
]


class Outcome(NamedTuple):
    pointwise: float  # Averaged over x.
    worst_point: float
    simultaneous: float


def simulate(design: Design, effort: Effort, curve: str) -> Outcome:
    population, rng = design.population, effort.generator(design)
    true_curve = {
        "roc": population.tpr_at,
        "pr": population.precision_at,
        "enrichment": population.found_at,
    }[curve]
    at_each_x, at_all = [], []
    for simulation in range(effort.n_simulations):
        positive, (noise,), groups = design.draw(rng)
        scores = population.scores(positive, noise)
        result = fastroc.evaluate(
            positive, scores, metrics="roc_auc", groups=groups, **effort.options(simulation)
        )
        for simultaneous in (False, True):
            x, low, high = getattr(result, curve).band(simultaneous=simultaneous)
            truth = true_curve(x)
            held = (low - ROUNDING <= truth) & (truth <= high + ROUNDING)
            if simultaneous:
                at_all.append(held.all())
            else:
                at_each_x.append(held[x >= 0.001])  # Below that, the grid depends on the sample.
    pointwise = np.mean(at_each_x, axis=0)
    return Outcome(float(pointwise.mean()), float(pointwise.min()), float(np.mean(at_all)))
