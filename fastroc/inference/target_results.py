"""What `evaluate_targets` returns."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fastroc.inference import differences, display, intervals
from fastroc.inference.comparison import Comparison
from fastroc.inference.differences import Difference
from fastroc.inference.estimation import from_replicates
from fastroc.inference.results import Estimate, Evaluation, Result
from fastroc.inputs.errors import listing
from fastroc.inputs.options import check_choice
from fastroc.kernels.runtime import Array
from fastroc.ranking.registry import Metric, parse

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Targets(Result, Mapping[Any, Any]):
    """By target, an `Evaluation`; or a `Comparison`, where the scores came by method."""

    comparisons: dict[Any, Comparison]
    several_methods: bool
    drawn_together: bool  # The targets' replicates come from the same draws.
    share_rows: bool

    @property
    def first(self) -> Evaluation:
        """One of the evaluations, for the options that they share."""
        return next(iter(next(iter(self.comparisons.values())).values()))

    @property
    def methods(self) -> list[str]:
        return list(next(iter(self.comparisons.values())))

    @property
    def undefined(self) -> list[Any]:
        """The targets that lack a class. No mean includes them."""
        return [t for t, found in self.comparisons.items() if found[self.methods[0]].curves is None]

    @property
    def n_undefined(self) -> int:
        return len(self.undefined)

    def mean(
        self, metric: str = "roc_auc", method: str | None = None, *, over: str = "targets"
    ) -> Estimate:
        """A metric's mean over the targets where it is defined; `n_undefined` counts the others.

        Args:
            metric: Its name.
            method: Whose scores, if there are several methods.
            over: What the interval speaks of: other "targets" like these, by a t interval across
                them, or these very targets on other "rows", by the bootstrap.
        """
        check_choice("over", over, ("targets", "rows"))
        if method is None and len(self.methods) > 1:
            raise ValueError(f"Name the method to average: one of {listing(self.methods)}.")
        name = self.methods[0] if method is None else method
        each = [found[name][metric] for found in self.comparisons.values()]
        bare = _across(np.array([estimate.value for estimate in each]))
        bounds, level = parse(metric).bounds, self.first.resampling.confidence_level
        if over == "rows" and not math.isnan(bare.value):
            return self._over_rows(bare, [e for e in each if not math.isnan(e.value)], bounds)
        if bare.note:
            return bare
        t = intervals.t_quantile(level, len(each) - bare.n_undefined - 1)
        low, high = intervals.around(bare.value, t * bare.standard_error, bounds)
        return replace(bare, low=low, high=high, method="t")

    @cached_property
    def differences(self) -> list[Difference]:
        """Paired t tests between the methods, across the targets."""
        return differences.all_pairs(self.methods, map(parse, self.first), self._paired_test)

    def difference(self, a: str, b: str, metric: str = "roc_auc") -> Difference:
        """The mean over targets of method `a`'s metric minus method `b`'s."""
        return differences.find(self.differences, a, b, metric)

    def __getitem__(self, target: Any) -> Any:
        if target not in self.comparisons:
            raise KeyError(f"There is no target {target!r}, only {listing(self.comparisons)}.")
        found = self.comparisons[target]
        return found if self.several_methods else found[self.methods[0]]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.comparisons)

    def __len__(self) -> int:
        return len(self.comparisons)

    def to_dict(self) -> dict[str, Any]:
        """The result in plain types, ready for strict JSON: None stands for NaN."""
        each = {str(target): found.to_dict() for target, found in self.comparisons.items()}
        shared = {key: next(iter(each.values()))[key] for key in ("seed", "version")}
        return {
            "targets": each,
            "undefined": list(map(str, self.undefined)),
            "mean": {
                method: {metric: self.mean(metric, method).to_dict() for metric in self.first}
                for method in self.methods
            },
            "differences": [found.to_dict() for found in self.differences],
            **shared,
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each target, method if there are several, and metric."""
        import pandas

        return pandas.concat({t: found.to_pandas() for t, found in self.items()}, names=["target"])

    def summary(self) -> display.Summary:
        return display.of_targets(self)

    def _paired_test(self, a: str, b: str, metric: Metric) -> Difference:
        name = metric.name
        gaps = np.array([c[a][name].value - c[b][name].value for c in self.comparisons.values()])
        across = _across(gaps)
        bare = differences.unpack(across, a, b, metric)
        if across.note:
            return differences.without_spread(bare, across.note)
        df, level = len(gaps) - across.n_undefined - 1, self.first.resampling.confidence_level
        return differences.t_test(bare, across.standard_error, df, level, metric)

    def _over_rows(
        self, bare: Estimate, each: list[Estimate], bounds: tuple[float, float]
    ) -> Estimate:
        if self.share_rows and not self.drawn_together:
            raise ValueError(
                "over='rows' needs the tasks' rows drawn together, which stratify=True prevents."
            )
        replicates = np.array([estimate.replicates for estimate in each])
        if not self.drawn_together:
            # Separate targets are independent, but drew on the same random streams.
            replicates = np.random.default_rng(self.first.resampling.seed).permuted(
                replicates, axis=1
            )
        mean = replace(
            from_replicates(bare.value, replicates.mean(axis=0)), n_undefined=bare.n_undefined
        )
        if any(estimate.method is None for estimate in each) or not len(mean.replicates):
            return replace(mean, note="No interval, as a target has none.")
        # The targets' own intervals know of unseen rows; their ends shrink as their errors do.
        apart = np.mean([estimate.standard_error for estimate in each])
        shrink = mean.standard_error / apart if apart else 1 / math.sqrt(len(each))
        low, high = np.mean([(e.low - e.value, e.high - e.value) for e in each], axis=0) * shrink
        low, high = np.clip([bare.value + low, bare.value + high], *bounds).tolist()
        return replace(mean, low=low, high=high, method="bootstrap")


def _across(values: Array) -> Estimate:
    """The mean of the defined values; it has a note if they give it no interval."""
    defined = values[~np.isnan(values)]
    bare = from_replicates(float(defined.mean()) if len(defined) else math.nan, values)
    error = bare.standard_error / math.sqrt(max(len(defined), 1))
    note = None
    if len(defined) < 2:
        note = "No interval, as under two targets have a value."
    elif error == 0:
        note = "No interval, as the value is the same on every target."
    return replace(bare, standard_error=error, replicates=np.empty(0), note=note)
