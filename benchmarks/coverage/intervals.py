"""How often `evaluate`'s intervals hold the population's value, and how wide they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import fastroc
from benchmarks.coverage.designs import Design, Effort
from benchmarks.coverage.populations import Floats

ROUNDING = 1e-9


@dataclass(frozen=True)
class Outcome:
    """One metric in one cell, over the samples in which it is defined."""

    coverage: float  # A sample that is given no interval counts as a miss.
    percentile_coverage: float
    width: float  # The mean.
    spread: float  # The central 95% range of the estimate itself.
    n_defined: int


def simulate(
    design: Design, effort: Effort, metrics: Sequence[str] = (), pass_groups: bool = True
) -> dict[str, Outcome]:
    """By default, of every metric."""
    population, rng = design.population, effort.generator(design)
    threshold = population.threshold(design.threshold)
    truths = population.values(threshold)
    names = list(metrics or truths)
    found = np.empty((len(names), 5, effort.n_simulations))
    for simulation in range(effort.n_simulations):
        positive, (noise,), groups = design.draw(rng)
        result = fastroc.evaluate(
            positive,
            population.scores(positive, noise),
            metrics=names,
            threshold=threshold,
            groups=groups if pass_groups else None,
            **effort.options(simulation),
        )
        found[:, :3, simulation] = [(e.value, e.low, e.high) for e in result.values()]
        found[:, 3:, simulation] = _percentiles(np.array([e.replicates for e in result.values()]))
    return {name: _outcome(truths[name], each) for name, each in zip(names, found, strict=True)}


def _percentiles(replicates: Floats) -> Floats:
    """What method="percentile" gives, without drawing the same replicates again."""
    ends, undefined = np.quantile(replicates, [0.025, 0.975], axis=1).T, np.isnan(replicates)
    for row in np.flatnonzero(undefined.any(axis=1) & ~undefined.all(axis=1)):
        ends[row] = np.quantile(replicates[row, ~undefined[row]], [0.025, 0.975])
    return ends


def _outcome(truth: float, found: Floats) -> Outcome:
    value, low, high, *percentile = found[:, ~np.isnan(found[0])]

    def coverage(low: Floats, high: Floats) -> float:
        return float(np.mean((low - ROUNDING <= truth) & (truth <= high + ROUNDING)))

    return Outcome(
        coverage(low, high),
        coverage(*percentile),
        float(np.nanmean(high - low)),
        float(np.ptp(np.quantile(value, [0.025, 0.975]))),
        len(value),
    )
