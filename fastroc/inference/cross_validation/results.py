"""What `cross_evaluate` returns."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

import fastroc
from fastroc.inference import differences, display
from fastroc.inference.by_model import ByModel
from fastroc.inference.cross_validation.folds import Split
from fastroc.inference.curves import Curve
from fastroc.inference.differences import Difference
from fastroc.inference.means import Averaging
from fastroc.inference.results import Estimate, Evaluation, Result, load_pandas, strict
from fastroc.kernels.runtime import Array
from fastroc.ranking.metric import Metric
from fastroc.ranking.names import parse

if TYPE_CHECKING:
    import pandas

_CURVE_POINTS = 201


@dataclass(frozen=True, eq=False, kw_only=True)
class Design:
    """The rows and the splits, which all the estimators share."""

    splits: list[Split]
    size_ratio: float  # Test rows to training rows.
    n: int
    n_positive: int
    n_omitted: int
    pos_label: Any
    n_leaking: int  # The splits that have some group on both sides.


@dataclass(frozen=True, eq=False)
class MeanCurve:
    """The folds' ROC curves, averaged at each false positive rate `x`."""

    x: Array
    y: Array
    std: Array  # Of the folds' heights: their spread, not a confidence band.
    folds: list[Curve | None]


@dataclass(frozen=True, eq=False, repr=False)
class CrossEvaluation(Result, Mapping[str, Estimate]):
    """One estimator's metrics by name, each as its mean over the folds where it is defined."""

    name: str
    folds: list[Evaluation | None]  # None where the training or the test rows lack a class.
    design: Design

    @property
    def first(self) -> Evaluation:
        """One of the folds, for the options that they share."""
        return next(fold for fold in self.folds if fold is not None)

    @property
    def n_undefined(self) -> int:
        return sum(fold is None for fold in self.folds)

    def per_fold(self, metric: str = "roc_auc") -> Array:
        """The metric in each fold; NaN where it is undefined."""
        return np.array([math.nan if fold is None else fold[metric].value for fold in self.folds])

    @cached_property
    def roc(self) -> MeanCurve:
        curves = [None if fold is None else fold.roc for fold in self.folds]
        x = np.linspace(0, 1, _CURVE_POINTS)
        heights = np.array([np.interp(x, each.x, each.y) for each in curves if each is not None])
        spread = heights.std(axis=0, ddof=1) if len(heights) > 1 else np.full(len(x), np.nan)
        # Curves may rise straight up from the origin, so x = 0 has two points.
        return MeanCurve(np.r_[0, x], np.r_[0, heights.mean(axis=0)], np.r_[0, spread], curves)

    def __getitem__(self, metric: str) -> Estimate:
        return self._averaging.mean(self.per_fold(metric), parse(metric))

    @property
    def _averaging(self) -> Averaging:
        level = self.first.resampling.confidence_level
        return Averaging("fold", level, self.n_undefined, "corrected t", self.design.size_ratio)

    def __iter__(self) -> Iterator[str]:
        return iter(self.first)

    def __len__(self) -> int:
        return len(self.first)

    def to_dict(self) -> dict[str, Any]:
        """The result in plain types, ready for strict JSON: None stands for NaN."""
        return CrossComparison({self.name: self}).to_dict()

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each fold, and a column for each metric."""
        pandas = load_pandas()
        index = pandas.RangeIndex(len(self.folds), name="fold")
        return pandas.DataFrame({metric: self.per_fold(metric) for metric in self}, index)

    def summary(self) -> display.Summary:
        return CrossComparison({self.name: self}).summary()


@dataclass(frozen=True, eq=False, repr=False)
class CrossComparison(ByModel[CrossEvaluation]):
    """Each estimator's `CrossEvaluation`, by name, and the differences between every pair."""

    models: dict[str, CrossEvaluation]

    @property
    def design(self) -> Design:
        return self._one.design

    @cached_property
    def differences(self) -> list[Difference]:
        """Corrected paired t tests, across the folds."""
        return differences.all_pairs(list(self), map(parse, self._one), self._paired_test)

    def to_dict(self) -> dict[str, Any]:
        """The result in plain types, ready for strict JSON: None stands for NaN."""
        first = self._one.first
        models = {
            name: {
                "threshold": strict(model.first.threshold),
                "metrics": {metric: mean.to_dict() for metric, mean in model.items()},
                "per_fold": {metric: _strict_list(model.per_fold(metric)) for metric in model},
                "roc": {key: _strict_list(getattr(model.roc, key)) for key in ("x", "y", "std")},
            }
            for name, model in self.items()
        }
        return {
            "models": models,
            "differences": [found.to_dict() for found in self.differences],
            "n_folds": len(self.design.splits),
            "n_undefined": self._one.n_undefined,
            **{key: strict(value) for key, value in vars(self.design).items() if key != "splits"},
            "options": {
                "confidence_level": first.resampling.confidence_level,
                "nan_policy": first.nan_policy,
                "weighted": first.weighted,
            },
            "version": fastroc.__version__,
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each estimator and fold, and a column for each metric."""
        return load_pandas().concat(
            {name: m.to_pandas() for name, m in self.items()}, names=["model"]
        )

    def summary(self) -> display.Summary:
        design, options = self.design, self._one.first.resampling
        opening = (
            f"{len(design.splits):,} folds of {design.n:,} {'weighted ' * self._one.first.weighted}"
            f"rows, {design.n_positive:,} positive (label {design.pos_label!r})."
        )
        if design.n_omitted:
            opening += f" Left out: {design.n_omitted:,} without a label."
        means = {(metric, name): self[name][metric] for metric in self._one for name in self}
        rows = [[*key, *display.numbers(mean), _range(mean)] for key, mean in means.items()]
        header = ["metric", "model", "mean", display.interval_heading(options), "folds' range"]
        found = [(f"{name} {metric}", mean) for (metric, name), mean in means.items()]
        return [
            opening,
            display.Table(header, rows, 2),
            *self._calling(),
            *display.differences_table(self.differences, options, "by fold"),
            "Intervals and tests have Nadeau and Bengio's correction for shared training rows.",
            *self._cautions(),
            # These intervals need no resamples, so a note on a missing one is always due.
            *display.notes(
                [*found, *display.named(self.differences)], replace(options, n_resamples=1)
            ),
        ]

    @property
    def _one(self) -> CrossEvaluation:
        return next(iter(self.models.values()))

    def _calling(self) -> display.Summary:
        if self._one.first.threshold is None:
            return []
        rules = ", ".join(f"{name} >= {model.first.threshold}" for name, model in self.items())
        return [f"Called positive, by probability or else by margin: {rules}."]

    def _cautions(self) -> Iterator[str]:
        if self._one.n_undefined:
            yield f"Undefined for lack of a class, and in no mean: {self._one.n_undefined:,} folds."
        if self.design.n_leaking:
            yield (
                f"Note: {self.design.n_leaking:,} splits have a group among both the training and "
                "the test rows, which flatters. Use a splitter that keeps groups whole."
            )
        for name, model in self.items():
            folds = [fold for fold in model.folds if fold is not None]
            if n := sum(fold.omitted.no_score + fold.n_ranked_last for fold in folds):
                fate = "left out" if model.first.nan_policy == "omit" else "ranked last"
                yield f"Note on {name}: {n:,} missing scores were {fate}."

    def _paired_test(self, a: str, b: str, metric: Metric) -> Difference:
        gaps = self[a].per_fold(metric.name) - self[b].per_fold(metric.name)
        return self._one._averaging.difference(a, b, metric, gaps)


def _range(mean: Estimate) -> str:
    if math.isnan(mean.value):
        return ""
    return f"{np.nanmin(mean.replicates):.3f} to {np.nanmax(mean.replicates):.3f}"


def _strict_list(values: Array) -> list[float | None]:
    return [strict(value) for value in values.tolist()]
