"""`compare`: several models on the same rows and the same resamples."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from fastroc.inference import delong, differences, display, intervals, summaries
from fastroc.inference.by_model import ByModel
from fastroc.inference.differences import Difference
from fastroc.inference.estimation import Estimator, from_replicates, too_little_spread
from fastroc.inference.jackknife import paired_acceleration
from fastroc.inference.judging import Entrant, Judged, entrants, judge_together, named_models
from fastroc.inference.options import Keywords, Options
from fastroc.inference.results import Evaluation, as_frame
from fastroc.inference.streaming import judge_source, source_for
from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import read_cases
from fastroc.kernels.runtime import Array
from fastroc.ranking.metric import Metric
from fastroc.ranking.registry import ROC_AUC
from fastroc.scale import limits
from fastroc.scale.source import Source

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ByModel[Evaluation]):
    """Each model's `Evaluation`, by name, and the differences between every pair."""

    models: dict[str, Evaluation]
    differences: list[Difference]

    def to_dict(self) -> dict[str, Any]:
        """The result in plain types, ready for strict JSON: None stands for NaN."""
        each = {name: model.to_dict() for name, model in self.items()}
        return next(iter(each.values())) | {
            "models": {name: stored["models"][name] for name, stored in each.items()},
            "differences": [found.to_dict() for found in self.differences],
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each model and metric. `pandas.DataFrame(c.differences)` gives the rest."""
        rows = {(name, m): e for name, model in self.items() for m, e in model.items()}
        return as_frame(rows, ["model", "metric"])

    def summary(self) -> display.Summary:
        return summaries.of_comparison(self)


def compare(
    y_true: ArrayLike, scores: Mapping[str, ArrayLike], **options: Unpack[Keywords]
) -> Comparison:
    """Judge several models on the same rows, and test the difference between each pair.

    Args:
        y_true: Two classes. A row with a missing label is left out, and counted.
        scores: Each model's scores by name, or a data frame with a column for each.
        **options: As for `evaluate`. `greater_is_better` and `threshold` may be mappings by model.
            Under `nan_policy="omit"`, a row that one model has not scored is left out for all.
    """
    checked = Options(**options)
    models = entrants(named_models(scores, "scores"), checked, "scores")
    columns, weights = [model.column for model in models], checked.sample_weight
    given, names = (
        [y_true, *(c.values for c in columns)],
        ["y_true", *(c.argument for c in columns)],
    )
    if source := source_for(given, names, len(models), checked):
        return compare_source(source, models, checked)
    rows = read_cases(
        y_true, columns, weights, checked.pos_label, checked.nan_policy, checked.n_jobs
    )
    return comparison_of(judge_together(models, rows, checked), checked)


def compare_source(source: Source, models: list[Entrant], options: Options) -> Comparison:
    """`compare`, for chunks of labels and each model's scores."""
    if len(models) > 1 and options.method != "delong":
        raise limits.needs_rows(
            "A paired bootstrap", "Test the AUCs with method='delong', or evaluate each model alone"
        )
    streamed = judge_source(source, models, options)
    covariance = (
        streamed.auc_covariance() if len(models) > 1 and ROC_AUC in options.chosen else None
    )
    return comparison_of(streamed.judged[None], options, paired=False, covariance=covariance)


def comparison_of(
    judged: list[Judged], options: Options, paired: bool = True, covariance: Array | None = None
) -> Comparison:
    """Unless the replicates are `paired`, only AUCs are tested, and those by their `covariance`."""
    by_name = {each.evaluation.name: each for each in judged}
    pairs = _Pairs(by_name, options.n_jobs, paired, covariance)
    return Comparison(
        {name: each.evaluation for name, each in pairs.judged.items()},
        differences.all_pairs(list(pairs.judged), options.chosen, pairs.test),
    )


@dataclass(frozen=True)
class _Pairs:
    judged: dict[str, Judged]
    n_jobs: int | None
    paired: bool
    given_covariance: Array | None

    def test(self, a: str, b: str, metric: Metric) -> Difference:
        first, second = (self.judged[name].evaluation[metric.name] for name in (a, b))
        paired = from_replicates(first.value - second.value, first.replicates - second.replicates)
        one, other = self.judged[a].estimator, self.judged[b].estimator
        if one is None or other is None:
            return replace(differences.unpack(paired, a, b, metric), note=first.note)
        method, level = one.method_for(metric), one.options.confidence_level
        if not self.paired and (method != "delong" or self.given_covariance is None):
            note = "No test, as a paired bootstrap needs the rows in memory."
            return Difference(a=a, b=b, metric=metric.name, value=paired.value, note=note)
        if method == "delong":
            paired = replace(paired, standard_error=self._delong_error(a, b))
        bare = differences.unpack(paired, a, b, metric)
        if obstacle := one.obstacle(paired, method):
            return replace(bare, note=obstacle)
        bare = replace(bare, note=one.cautions(paired, method))
        if method == "delong" and bare.standard_error == 0:
            return differences.without_spread(bare, too_little_spread(method))
        if method == "delong":
            return differences.t_test(bare, bare.standard_error, math.inf, level, metric, method)

        unpaired_error = math.hypot(first.standard_error, second.standard_error)
        tested = _bootstrap_test(bare, unpaired_error, one, other, metric)
        if method == "beta":
            return tested
        defined = paired.replicates[~np.isnan(paired.replicates)]
        if method == "percentile":
            low, high = intervals.percentile(defined, level)
        else:
            skew = paired_acceleration(one.model, other.model, metric, one.options.stratified)
            low, high = intervals.bca(bare.value, defined, skew, level)
        if not low < high:
            return replace(bare, pvalue=tested.pvalue, note=too_little_spread(method))
        return replace(tested, low=low, high=high, method=method)

    @cached_property
    def _covariance(self) -> Array:
        if self.given_covariance is not None:
            return self.given_covariance
        return delong.covariance([each.cases for each in self.judged.values()], self.n_jobs)[1]

    def _delong_error(self, a: str, b: str) -> float:
        contrast = np.array([(name == a) - (name == b) for name in self.judged])
        variance = float(contrast @ self._covariance @ contrast)
        return 0.0 if variance <= 1e-12 * self._covariance.max() else math.sqrt(variance)


def _bootstrap_test(
    bare: Difference, unpaired_error: float, one: Estimator, other: Estimator, metric: Metric
) -> Difference:
    """A t test on the paired standard error, with room for a row that the sample missed.

    Such a row moves the difference as far as the models are independent. Those that agree on every
    row seen may still differ on the next, so its variance is also the least that is allowed.
    """
    df = max(one.model.smaller_class - 1, 1)
    unseen = max(push.variance for push in (*one.reach[metric], *other.reach[metric]))
    independence = min(bare.standard_error / unpaired_error, 1) ** 2 if unpaired_error else 1
    error = math.sqrt(max(bare.standard_error**2 * (1 + 1 / df) + independence * unseen, unseen))
    if error == 0:
        return differences.without_spread(bare, too_little_spread("t"))
    return differences.t_test(bare, error, df, one.options.confidence_level, metric)
