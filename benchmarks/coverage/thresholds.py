"""How near `choose_threshold`'s figures come to the truth, and how often its interval holds."""

from typing import Any, NamedTuple

import numpy as np

import fastroc
from benchmarks.coverage.designs import Effort, Rows
from benchmarks.coverage.populations import Population

DESIGNS = [
    Rows(Population("equal variances", auc, 0.3), positives)
    for auc in (0.75, 0.98)
    for positives in (15, 60, 300)
]
_SENSITIVITY, _SPECIFICITY = 0.9, 0.95
# The arguments, by the figure that they maximise or require.
AIMS: dict[str, dict[str, Any]] = {
    "youden": {},
    "sensitivity": {"objective": "specificity", "min_sensitivity": _SENSITIVITY},
    "specificity": {"objective": "sensitivity", "min_specificity": _SPECIFICITY},
}


class Outcome(NamedTuple):
    """Means over the samples. "True" is the population's figure at the chosen threshold."""

    apparent: float
    out_of_bag: float
    true: float
    falls_short: float  # The share in which the true figure is under the required one.
    coverage: float  # Of the population's best threshold. No interval counts as a miss.


def simulate(design: Rows, effort: Effort, figure: str) -> Outcome:
    population, rng, aim = design.population, effort.generator(design), AIMS[figure]
    fpr, tpr, scores = population.roc
    true_figure = {"youden": tpr - fpr, "sensitivity": tpr, "specificity": 1 - fpr}[figure]
    point = {
        "youden": np.argmax(true_figure),
        "sensitivity": np.argmax(tpr >= _SENSITIVITY),
        "specificity": np.argmax(1 - fpr < _SPECIFICITY) - 1,
    }[figure]
    best, falling, found = scores[point - 1], -scores, []
    for simulation in range(effort.n_simulations):
        positive, (noise,), _ = design.draw(rng)
        choice = fastroc.choose_threshold(
            positive, population.scores(positive, noise), **aim, **effort.options(simulation)
        )
        true = true_figure[falling.searchsorted(-choice.threshold, "right")]
        figures = choice.apparent[figure], choice.out_of_bag[figure].value, true
        short = true < aim.get(f"min_{figure}", -np.inf)
        found.append([*figures, short, choice.low <= best <= choice.high])
    return Outcome(*np.mean(found, axis=0).tolist())
