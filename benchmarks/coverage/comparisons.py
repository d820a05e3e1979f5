"""How often `compare` finds a difference between two models."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import fastroc
from benchmarks.coverage.designs import Design, Effort, Groups, Rows
from benchmarks.coverage.populations import Population

DELONG = "delong"
_LEVEL = 0.05


@dataclass(frozen=True)
class Pair:
    design: Design
    correlation: float  # Of the two models' noise.
    second: Population | None = None  # Where it is not the first model's, only AUCs are tested.

    def __str__(self) -> str:
        if self.second is None:
            return str(self.design)
        return f"{self.design} against {self.second.shape}, AUC {self.second.auc}"


def _against(design: Rows, correlation: float, **changes: Any) -> Pair:
    return Pair(design, correlation, replace(design.population, **changes))


EQUALS = [
    Pair(Rows(Population("equal variances", 0.75, 0.01), 10), 0),
    Pair(Rows(Population("skewed right", 0.98, 0.01), 10, fixed_counts=True), 0.9),
    Pair(Rows(Population("five grades", 0.75, 0.5), 10), 0.5),
    Pair(Rows(Population("skewed left", 0.6, 0.9), 10, fixed_counts=True), 0),
    Pair(Rows(Population("partly found", 0.75, 0.01), 30, fixed_counts=True), 0.5),
    Pair(Rows(Population("wide positives", 0.9, 0.1), 30), 0.9),
    Pair(Rows(Population("heavy tails", 0.75, 0.1), 100), 0),
    Pair(Rows(Population("equal variances", 0.75, 0.5), 300), 0.9),
    _against(Rows(Population("wide positives", 0.9, 0.1), 10), 0.5, shape="narrow positives"),
    _against(Rows(Population("partly found", 0.9, 0.1), 30), 0, shape="skewed right"),
    _against(Rows(Population("wide positives", 0.98, 0.1), 100), 0, shape="bounded"),
    _against(Rows(Population("heavy tails", 0.9, 0.5), 30), 0.9, shape="five grades"),
    Pair(Groups(Population("equal variances", 0.75, 0.3), 10, unequal=False), 0.5),
    Pair(Groups(Population("equal variances", 0.75, 0.3), 50, unequal=True), 0.5),
]
# A test that never rejects would pass on those.
UNEQUALS = [
    _against(Rows(Population("equal variances", 0.9, 0.1), 10), 0.5, auc=0.7),
    _against(Rows(Population("equal variances", 0.9, 0.1), 30), 0.9, auc=0.86),
    _against(Rows(Population("equal variances", 0.8, 0.1), 100), 0.9, auc=0.77),
]


def rejections(pair: Pair, effort: Effort) -> dict[str, float]:
    """The share of samples with p under 0.05, by metric, and for DeLong's test."""
    first, rho = pair.design.population, pair.correlation
    second, threshold = pair.second or first, first.threshold(pair.design.threshold)
    names = ["roc_auc"] if pair.second else list(first.values(threshold))
    rng, pvalues = effort.generator(pair.design), []
    for simulation in range(effort.n_simulations):
        positive, (noise, own), groups = pair.design.draw(rng, n_models=2)
        a = first.scores(positive, noise)
        b = second.scores(positive, rho * noise + np.sqrt(1 - rho**2) * own)
        result = fastroc.compare(
            positive,
            {"a": a, "b": b},
            metrics=names,
            threshold=threshold,
            groups=groups,
            **effort.options(simulation),
        )
        delong = [fastroc.delong_test(positive, a, b).pvalue] if groups is None else []
        pvalues.append([found.pvalue for found in result.differences] + delong)
    rates = np.mean(np.array(pvalues) < _LEVEL, axis=0).tolist()
    return dict(zip([*names, DELONG], rates, strict=False))
