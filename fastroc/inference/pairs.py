"""The difference between two models that were judged on the same rows, and its test."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from fastroc.inference import delong, differences, intervals
from fastroc.inference.differences import Difference
from fastroc.inference.estimation import Estimator, Spread, too_little_spread
from fastroc.inference.jackknife import acceleration_of_units, unit_influence
from fastroc.inference.judging import Judged
from fastroc.kernels.runtime import Array
from fastroc.ranking.metric import Metric

_UNPAIRED = "No test, as a paired bootstrap needs the rows in memory."


@dataclass
class Pairs:
    """Tests any two of these models. What one model's pairs share is worked out once."""

    judged: dict[str, Judged]
    paired: bool  # Whether their replicates come from the same draws.
    given_covariance: Array | None  # Of their AUCs, where the rows are not at hand.
    _influence: dict[Metric, dict[str, Array]] = field(default_factory=dict)

    def test(self, a: str, b: str, metric: Metric) -> Difference:
        first, second = (self.judged[name].evaluation[metric.name] for name in (a, b))
        gap = Spread.of(first.value - second.value, first.replicates - second.replicates)
        if not self._estimators:
            return differences.between(a, b, metric, gap, first.note)
        one, other = self._estimators[a], self._estimators[b]
        method, level = one.method_for(metric), one.options.confidence_level
        if not self.paired and (method != "delong" or self.given_covariance is None):
            return Difference(a=a, b=b, metric=metric.name, value=gap.value, note=_UNPAIRED)
        if method == "delong":
            error = delong.error_of_difference(self._covariance, self._places[a], self._places[b])
            gap = gap._replace(standard_error=error)
        if obstacle := one.obstacle(gap, method):
            return differences.between(a, b, metric, gap, obstacle)

        if method == "delong":
            tested_by, df = method, math.inf
        else:
            unpaired_error = math.hypot(first.standard_error, second.standard_error)
            error = _with_unseen_row(gap.standard_error, unpaired_error, one, other, metric)
            tested_by, df = "t", one.model.degrees_of_freedom
        note: str | None
        if error == 0:
            test, note = differences.without_spread(gap.value), too_little_spread(tested_by)
        else:
            test = differences.t_test(gap.value, error, df, level, metric, tested_by)
            note = one.cautions(gap, method)
        if method in ("percentile", "bca"):  # These change the interval, and keep the p-value.
            low, high = self._interval(a, b, metric, gap)
            test = {"pvalue": test["pvalue"]}
            if low < high:
                test |= {"low": low, "high": high, "method": method}
            else:
                note = too_little_spread(method)
        return differences.between(a, b, metric, gap, note, **test)

    def _interval(self, a: str, b: str, metric: Metric, gap: Spread) -> intervals.Interval:
        model, options = self._estimators[a].model, self._estimators[a].options
        if options.method == "percentile":
            return intervals.percentile(gap.defined, options.confidence_level)
        if metric not in self._influence:  # One metric at a time, as each is as large as the rows.
            each = {name: unit_influence(e.model, metric) for name, e in self._estimators.items()}
            self._influence = {metric: each}
        influence = self._influence[metric][a] - self._influence[metric][b]
        skew = acceleration_of_units(influence, model, options.stratified)
        return intervals.bca(gap.value, gap.defined, skew, options.confidence_level)

    @cached_property
    def _estimators(self) -> dict[str, Estimator]:
        """Empty if the rows lack a class."""
        return {name: each.estimator for name, each in self.judged.items() if each.estimator}

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.judged)}

    @cached_property
    def _covariance(self) -> Array:
        if self.given_covariance is not None:
            return self.given_covariance
        return delong.covariance_of_ranked([each.model for each in self._estimators.values()])


def _with_unseen_row(
    error: float, unpaired_error: float, one: Estimator, other: Estimator, metric: Metric
) -> float:
    """The paired standard error, with room for a row that the sample missed.

    Such a row moves the difference as far as the models are independent. Those that agree on every
    row seen may still differ on the next, so its variance is also the least that is allowed.
    """
    unseen = max(push.variance for push in (*one.reach[metric], *other.reach[metric]))
    independence = min(error / unpaired_error, 1) ** 2 if unpaired_error else 1
    seen = error**2 * (1 + 1 / one.model.degrees_of_freedom)
    return math.sqrt(max(seen + independence * unseen, unseen))
