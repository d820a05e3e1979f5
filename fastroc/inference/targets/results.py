"""What `evaluate_targets` returns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fastroc.inference import differences, display, summaries
from fastroc.inference.comparison import Comparison
from fastroc.inference.differences import Compared, Difference
from fastroc.inference.means import Averaging
from fastroc.inference.results import Estimate, Evaluation, as_frame
from fastroc.inference.targets import pooling
from fastroc.inputs.errors import listing
from fastroc.inputs.options import check_choice
from fastroc.kernels.runtime import Array
from fastroc.ranking.metric import Metric
from fastroc.ranking.names import parse

if TYPE_CHECKING:
    import pandas


# What gives the targets' results on shared draws, or why nothing can; None if no rows are shared.
Together = Callable[[], dict[Any, Comparison]] | str | None


@dataclass(frozen=True, eq=False, repr=False)
class Targets(Compared, Mapping[Any, Any]):
    """By target, an `Evaluation`; or a `Comparison`, where the scores came by method."""

    comparisons: dict[Any, Comparison]
    several_methods: bool
    together: Together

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
        method = self.methods[0]
        return [target for target, found in self.comparisons.items() if not found[method].curves]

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
        mean = self._averaging.mean(self._values(name, metric), parse(metric))
        if over == "targets":
            return mean
        apart = self.together is None
        drawn = self.comparisons if apart else self._on_shared_draws
        each = [found[name][metric] for found in drawn.values()]
        return pooling.over_rows(
            mean, each, parse(metric), self.first.resampling.seed if apart else None
        )

    @cached_property
    def _averaging(self) -> Averaging:
        return Averaging("target", self.first.resampling.confidence_level, self.n_undefined)

    @cached_property
    def _on_shared_draws(self) -> dict[Any, Comparison]:
        if not callable(self.together):
            raise ValueError(f"over='rows' needs the tasks drawn together, which {self.together}.")
        return self.together()

    @cached_property
    def differences(self) -> list[Difference]:
        """Paired t tests between the methods, across the targets."""
        return differences.all_pairs(self.methods, map(parse, self.first), self._paired_test)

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
        rows = {
            (target, method, metric): estimate
            for target, found in self.comparisons.items()
            for method, model in found.items()
            for metric, estimate in model.items()
        }
        frame = as_frame(rows, ["target", "model", "metric"])
        return frame if self.several_methods else frame.droplevel("model")

    def summary(self) -> display.Summary:
        return summaries.of_targets(self)

    def _values(self, method: str, metric: str) -> Array:
        return np.array([found[method][metric].value for found in self.comparisons.values()])

    def _paired_test(self, a: str, b: str, metric: Metric) -> Difference:
        gaps = self._values(a, metric.name) - self._values(b, metric.name)
        return self._averaging.difference(a, b, metric, gaps)
