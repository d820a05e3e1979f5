"""How samples are drawn from a population: as independent rows, or in groups."""

import itertools
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from benchmarks.coverage.populations import SHAPES, Floats, Mask, Population

PREVALENCES = 0.001, 0.01, 0.1, 0.5, 0.9, 0.99
AUCS = 0.6, 0.75, 0.9, 0.98
# Cells for each prevalence, by the rows in the smaller class. Intervals fail where those are few.
CELLS_BY_SIZE = {10: 5, 30: 3, 100: 2, 1000: 1}
_MOST_ROWS, _MOST_POSITIVES = 100_000, 10_000


class Sample(NamedTuple):
    positive: Mask
    noise: Floats  # Standard normal, with a row for each model.
    groups: NDArray[np.int64] | None = None


@dataclass(frozen=True)
class Rows:
    population: Population
    smaller_class: int  # Its expected size, where the counts are not fixed.
    fixed_counts: bool = False
    threshold: str = "Youden"

    @property
    def n(self) -> int:
        prevalence = self.population.prevalence
        return round(self.smaller_class / min(prevalence, 1 - prevalence))

    def draw(self, rng: np.random.Generator, n_models: int = 1) -> Sample:
        n, prevalence = self.n, self.population.prevalence
        n_positive = round(n * prevalence) if self.fixed_counts else rng.binomial(n, prevalence)
        if min(n_positive, n - n_positive) < 2:
            return self.draw(rng, n_models)
        return Sample(np.arange(n) < n_positive, rng.standard_normal((n_models, n)))

    def __str__(self) -> str:
        p = self.population
        return (
            f"{self.smaller_class:,} {'fixed' if self.fixed_counts else 'expected'}, "
            f"{100 * p.prevalence:g}%, {p.shape}, AUC {p.auc}"
        )


@dataclass(frozen=True)
class Groups:
    """Rows that are alike within a group, in their labels and in their scores."""

    population: Population
    n_groups: int
    unequal: bool  # Log-normal sizes, so that the largest tenth hold about 40% of the rows.
    correlation: float = 0.5  # Within a group, of the normal noise behind labels and scores.
    mean_size: int = 10
    threshold: str = "Youden"

    def draw(self, rng: np.random.Generator, n_models: int = 1) -> Sample:
        sizes = self.mean_size * rng.lognormal(-self.unequal / 2, self.unequal, self.n_groups)
        groups = np.repeat(np.arange(self.n_groups), np.ceil(sizes).astype(int))
        shared, own = (rng.standard_normal((1 + n_models, n)) for n in (len(sizes), len(groups)))
        latent = np.sqrt(self.correlation) * shared[:, groups] + np.sqrt(1 - self.correlation) * own
        positive = latent[0] < ndtri(self.population.prevalence)
        if min(len(set(groups[side])) for side in (positive, ~positive)) < 2:
            return self.draw(rng, n_models)
        return Sample(positive, latent[1:], groups)

    def __str__(self) -> str:
        sizes = "unequal" if self.unequal else "equal"
        p = self.population
        return (
            f"{self.n_groups} {sizes} groups at {self.correlation}, "
            f"{p.prevalence:.0%}, {p.shape}, AUC {p.auc}"
        )


Design = Rows | Groups


@dataclass(frozen=True)
class Effort:
    n_simulations: int = 2000
    n_resamples: int = 256
    seed: int = 1

    def generator(self, design: Design) -> np.random.Generator:
        """A cell's samples do not depend on which other cells are run."""
        return np.random.default_rng([self.seed, zlib.crc32(repr(design).encode())])

    def options(self, simulation: int) -> dict[str, Any]:
        return {
            "n_resamples": self.n_resamples,
            "random_state": simulation,
            "n_jobs": 1,
            "progress": False,
        }


GROUPED = [
    Groups(Population("equal variances", 0.75, 0.2), 10, unequal=False),
    Groups(Population("skewed right", 0.9, 0.3), 10, unequal=True, correlation=0.9),
    Groups(Population("five grades", 0.9, 0.2), 30, unequal=False, correlation=0.9),
    Groups(Population("skewed left", 0.75, 0.1), 30, unequal=True),
    Groups(Population("wide positives", 0.75, 0.5), 200, unequal=False),
    Groups(Population("equal variances", 0.9, 0.2), 200, unequal=True),
]


def grid(seed: int) -> list[Rows]:
    """Sizes crossed with prevalences; the other factors' levels are dealt evenly among those."""
    crossed = [
        (size, prevalence)
        for (size, cells), prevalence in itertools.product(CELLS_BY_SIZE.items(), PREVALENCES)
        if (n := round(size / min(prevalence, 1 - prevalence))) <= _MOST_ROWS
        and n * prevalence <= _MOST_POSITIVES
        for _ in range(cells)
    ]
    rng = np.random.default_rng(seed)

    def dealt(*levels: Any) -> list[Any]:
        return [levels[i] for _ in crossed for i in rng.permutation(len(levels))][: len(crossed)]

    others = dealt(*SHAPES), dealt(*AUCS), dealt(True, False), dealt("Youden", "strict", "lax")
    return [
        Rows(Population(shape, auc, prevalence), size, fixed, threshold)
        for (size, prevalence), shape, auc, fixed, threshold in zip(crossed, *others, strict=True)
    ]
