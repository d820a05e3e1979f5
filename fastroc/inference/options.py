"""The options that say how intervals are made."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.inputs.errors import invalid_option
from fastroc.inputs.options import check_choice, check_fraction, check_integer, check_switch

MOST_RESAMPLES = 10_000_000
METHODS = ("auto", "percentile", "bca")
# With fewer rows in a class, a free draw too often leaves it out altogether.
_FEWEST_TO_DRAW_FREELY = 10


@dataclass(frozen=True)
class Resampling:
    """How the replicates were drawn and the intervals made."""

    confidence_level: float
    method: str
    stratified: bool
    n_resamples: int
    seed: int


def check_resampling(
    confidence_level: float, method: str, stratify: bool | str, n_resamples: int, n_jobs: int | None
) -> None:
    check_fraction("confidence_level", confidence_level)
    check_choice("method", method, METHODS)
    check_switch("stratify", stratify)
    check_integer("n_resamples", n_resamples, 0, MOST_RESAMPLES)
    if n_jobs is not None:
        check_integer("n_jobs", n_jobs, -(1 << 16), 1 << 16)
        if n_jobs == 0:
            raise invalid_option("n_jobs", n_jobs, "a number of threads, or -1 for all")


def resolve_stratify(stratify: bool | str, smaller_class: int) -> bool:
    return smaller_class < _FEWEST_TO_DRAW_FREELY if stratify == "auto" else bool(stratify)


def resolve_seed(random_state: Any) -> int:
    """A number that repeats the run, drawn from `random_state` if that is not one already."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(1 << 32))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(1 << 31))
    check_integer("random_state", random_state, 0, (1 << 64) - 1)
    return int(random_state)
