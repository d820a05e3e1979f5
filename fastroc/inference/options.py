"""The options that `evaluate` and the functions built on it share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypedDict

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.errors import listing
from fastroc.inputs.memory import check_memory
from fastroc.inputs.options import (
    check_choice,
    check_fraction,
    check_integer,
    check_n_jobs,
    check_switch,
)
from fastroc.ranking.metric import Metric
from fastroc.ranking.names import select

MOST_RESAMPLES = 10_000_000
_COUNTS_PER_REPLICATE = 8  # Held beside its metrics.
METHODS = ("auto", "percentile", "bca", "delong")
# With fewer rows in a class, over one free draw in a hundred leaves it out altogether.
_FEWEST_TO_DRAW_FREELY = 5

Switch = bool | Literal["auto"]
Seed = int | np.random.Generator | np.random.RandomState | None


class FoldKeywords(TypedDict, total=False):
    """The keywords that apply to the folds of a cross-validation too."""

    metrics: str | Iterable[str] | None
    threshold: float | Mapping[str, float] | None
    pos_label: Any
    sample_weight: ArrayLike
    nan_policy: str
    confidence_level: float
    method: str
    stratify: Switch
    n_resamples: int
    random_state: Seed
    n_jobs: int | None
    progress: Switch


class Keywords(FoldKeywords, total=False):
    """`evaluate`'s keywords, where there may be several models."""

    greater_is_better: bool | Mapping[str, bool]
    groups: ArrayLike


@dataclass(frozen=True)
class Resampling:
    """How a result's replicates were drawn and its intervals made."""

    confidence_level: float
    method: str
    stratified: bool
    n_resamples: int
    seed: int
    n_groups: int | None = None  # None where rows were drawn.


@dataclass(kw_only=True)
class Options:
    """The keywords, checked as far as that can be done without the rows."""

    metrics: Any = None
    threshold: Any = None
    pos_label: Any = None
    greater_is_better: Any = True
    sample_weight: ArrayLike = None
    groups: ArrayLike = None
    nan_policy: str = "raise"
    confidence_level: float = 0.95
    method: str = "auto"
    stratify: Switch = "auto"
    n_resamples: int = 2000
    random_state: Seed = 0
    n_jobs: int | None = None
    progress: Switch = "auto"

    def __post_init__(self) -> None:
        weighted, grouped = self.sample_weight is not None, self.groups is not None
        self.chosen: list[Metric] = select(self.metrics, self.threshold is not None, weighted)
        check_fraction("confidence_level", self.confidence_level)
        check_choice("method", self.method, METHODS)
        check_switch("stratify", self.stratify)
        check_switch("progress", self.progress)
        check_integer("n_resamples", self.n_resamples, 0, MOST_RESAMPLES)
        check_n_jobs(self.n_jobs)
        if self.method == "delong" and (weighted or grouped):
            raise ValueError(
                "method='delong' is for independent rows of equal weight, so it takes no "
                f"{'groups' if grouped else 'sample_weight'}. Use method='auto'."
            )
        if grouped and self.stratify != "auto" and self.stratify:
            raise ValueError("stratify=True cannot hold with groups, which are drawn whole.")
        self.seed = _resolve_seed(self.random_state)

    @property
    def pairs_rows(self) -> bool:
        """Whether the differences between models will be tested, which takes their rows."""
        return self.n_resamples > 0 or self.method == "delong"

    def check_room(self, n_evaluations: int) -> None:
        """Every replicate of every model, on each target or fold, is kept in the result."""
        n_resamples, n_metrics = int(self.n_resamples), len(self.chosen)
        check_memory(
            8 * n_resamples * n_evaluations * (n_metrics + _COUNTS_PER_REPLICATE),
            f"{n_resamples:,} resamples of {n_metrics:,} metrics in {n_evaluations:,} evaluations",
            "Lower n_resamples, or judge fewer metrics, models or targets at a time",
        )

    def repeatable(self) -> "Options":
        """With the metrics and the seed spelled out, where an iterator or a generator gave them."""
        return replace(self, metrics=[m.name for m in self.chosen], random_state=self.seed)

    def resampling(self, smaller_class: int, n_groups: int | None = None) -> Resampling:
        stratified = bool(self.stratify)
        if self.stratify == "auto":
            stratified = n_groups is None and smaller_class < _FEWEST_TO_DRAW_FREELY
        level, n_resamples = float(self.confidence_level), int(self.n_resamples)
        return Resampling(level, self.method, stratified, n_resamples, self.seed, n_groups)

    def by_model(self, option: Literal["threshold", "greater_is_better"], names: list[str]) -> Any:
        """An option's value for each model. One that a mapping omits ranks high scores first."""
        given = getattr(self, option)
        if not isinstance(given, Mapping):
            return [given] * len(names)
        given = {str(name): value for name, value in given.items()}
        if unknown := [name for name in given if name not in names]:
            raise ValueError(f"{option} names {listing(unknown)}; the models are {listing(names)}.")
        if option == "threshold" and (lacking := [n for n in names if given.get(n) is None]):
            raise ValueError(f"threshold has no value for {listing(lacking)}. Give each model one.")
        return [given.get(name, True) for name in names]


def check_keywords(function: str, given: Iterable[str], known: type) -> None:
    """As Python would, if `function` had the keywords that are `known` in its signature."""
    if unknown := sorted(set(given) - set(known.__annotations__)):
        choices = ", ".join(known.__annotations__)
        raise TypeError(f"{function} has no option {listing(unknown)}. Choose from: {choices}.")


def _resolve_seed(random_state: Any) -> int:
    """A number that repeats the run, drawn from `random_state` if that is not one already."""
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(1 << 32))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(1 << 31))
    check_integer("random_state", random_state, 0, (1 << 64) - 1)
    return int(random_state)
