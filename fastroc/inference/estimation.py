"""From a metric's value and replicates to its `Estimate`."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastroc.inference import delong, intervals
from fastroc.inference.bootstrap import Replicates
from fastroc.inference.intervals import Interval
from fastroc.inference.jackknife import acceleration
from fastroc.inference.model import Model
from fastroc.inference.options import Resampling
from fastroc.inference.results import Estimate
from fastroc.inference.unseen import Push, Reach, reach_of_unseen_rows
from fastroc.kernels.runtime import Array
from fastroc.kernels.sweep import maximum
from fastroc.ranking.metric import Metric, RankingMetric
from fastroc.ranking.registry import ROC_AUC

_FEW_ROWS, _FEW_GROUPS = 10, 20
_DOMINANT_SHARE = 0.1
_FEWEST_IN_A_TAIL = 5
# A maximum is biased upward. Replicates have twice the sample's variance about the population, so
# they show as little as sqrt(2) - 1 of that bias, and less again in small samples.
_BIAS_OF_A_MAXIMUM = 3.0


class Spread(NamedTuple):
    """A value and its replicates, which is all that an interval is made from."""

    value: float
    replicates: Array
    defined: Array  # The replicates that are not NaN.
    mean: float
    standard_error: float

    @classmethod
    def of(cls, value: float, replicates: Array) -> "Spread":
        replicates.flags.writeable = False
        # By hand, as `mean` and `std` take longer to start than to read 2,000 numbers.
        defined, total = replicates, float(np.add.reduce(replicates))
        if math.isnan(total):
            defined = replicates[replicates == replicates]
            total = float(np.add.reduce(defined))
        if len(defined) < 2:
            return cls(value, replicates, defined, total if len(defined) else math.nan, math.nan)
        centred = defined - (mean := total / len(defined))
        error = math.sqrt(np.add.reduce(np.square(centred, centred)) / (len(defined) - 1))
        if error < intervals.ROUNDING * abs(value):
            error = 0.0
        return cls(value, replicates, defined, mean, error)

    @property
    def n_undefined(self) -> int:
        return len(self.replicates) - len(self.defined)

    def estimate(self, **interval: Any) -> Estimate:
        """With those of the `Estimate`'s other fields that are known."""
        return Estimate(
            value=self.value,
            standard_error=self.standard_error,
            replicates=self.replicates,
            n_undefined=self.n_undefined,
            **interval,
        )


@dataclass(frozen=True)
class Estimator:
    model: Model
    metrics: list[Metric]
    replicates: Replicates
    options: Resampling

    @cached_property
    def values(self) -> dict[Metric, float]:
        return {metric: self.model.value(metric) for metric in self.metrics}

    @cached_property
    def reach(self) -> dict[Metric, Reach]:
        return reach_of_unseen_rows(self.model, self.values)

    def method_for(self, metric: Metric) -> str:
        method = self.options.method
        return "beta" if method == "auto" or (method == "delong" and metric != ROC_AUC) else method

    def estimate(self, metric: Metric) -> Estimate:
        spread = Spread.of(self.values[metric], self.replicates.of(metric))
        method, table = self.method_for(metric), self.model.table
        details = metric.details(metric, table) if isinstance(metric, RankingMetric) else {}
        if method == "delong":
            spread = spread._replace(standard_error=math.sqrt(delong.variance(table)))
        if obstacle := self.obstacle(spread, method):
            return spread.estimate(note=obstacle, details=details)
        low, high = self._interval(spread, metric, method, details.get("max", math.inf))
        if not low < high:
            return spread.estimate(note=too_little_spread(method), details=details)
        note = self.cautions(spread, method)
        return spread.estimate(low=low, high=high, method=method, note=note, details=details)

    def obstacle(self, spread: Spread, method: str) -> str | None:
        """Why there can be no interval, if there cannot."""
        if math.isnan(spread.value):
            return "Undefined, as every row falls on one side of the threshold."
        if len(spread.replicates) == 0 and method != "delong":
            return "No interval, as no resamples were asked for."
        if not self.model.shows_variation:
            unit = "group" if self.model.grouped else "row"
            return f"No variance or interval, as one {unit} cannot show how its class varies."
        if math.isnan(spread.standard_error):
            return "No interval, as under two replicates have a value."
        return None

    def cautions(self, spread: Spread, method: str) -> str | None:
        notes = [*self._cautions_on_size]
        if method != "delong":
            if lost := spread.n_undefined:
                notes.append(f"Undefined in {lost:,} of {len(spread.replicates):,} replicates.")
            if len(spread.defined) * (1 - self.options.confidence_level) / 2 < _FEWEST_IN_A_TAIL:
                notes.append("The interval rests on few resamples.")
        return " ".join(notes) or None

    @cached_property
    def _cautions_on_size(self) -> list[str]:
        model, notes = self.model, []
        few, units = (_FEW_GROUPS, "groups") if model.grouped else (_FEW_ROWS, "rows")
        if round(model.smaller_class) < few:
            notes.append(f"A class has under {few} effective {units}, so the interval is rough.")
        if model.grouped:
            rows = model.group_sizes()
            if (share := rows.max() / rows.sum()) > max(_DOMINANT_SHARE, 3 / len(rows)):
                notes.append(f"One group dominates, with {share:.0%} of the rows.")
        return notes

    @cached_property
    def _inflation(self) -> float:
        """What few groups add to a standard error: its shortfall, and as much for its noise.

        Student's t on top of the room for an unseen group would count their fewness twice.
        """
        return 1 + 1 / self.model.degrees_of_freedom if self.model.grouped else 1.0

    def _interval(self, spread: Spread, metric: Metric, method: str, ceiling: float) -> Interval:
        """`ceiling` is the most that the metric can be with classes of these sizes."""
        level = self.options.confidence_level
        if method == "percentile":
            return intervals.percentile(spread.defined, level)
        if method == "bca":
            skew = acceleration(self.model, metric, self.options.stratified)
            return intervals.bca(spread.value, spread.defined, skew, level)
        if method == "delong":
            half_width = intervals.normal_quantile(level) * spread.standard_error
            return intervals.around(spread.value, half_width, metric.bounds)
        low, high = self._default_interval(spread, metric)
        if self.options.stratified:  # The classes' sizes are then given.
            high = min(high, ceiling)
        return min(low, spread.value), max(high, spread.value)

    def _default_interval(self, spread: Spread, metric: Metric) -> Interval:
        """Each end as if the sample had part of one more row, of the worst kind for that end."""
        (lowest, highest), (down, up) = metric.bounds, self.reach[metric]
        span, tail = highest - lowest, (1 - self.options.confidence_level) / 2
        seen_variance = (self._inflation * spread.standard_error) ** 2

        def end(shift: float, unseen: Push, level: float) -> float:
            mean = (spread.value + shift - lowest) / span
            variance = (seen_variance + unseen.variance) / span**2
            return lowest + span * intervals.beta_quantile(mean, variance, level)

        # Where a few rows hold the metric near an end of its range, the replicates drift further.
        drift = spread.mean - spread.value
        is_maximum = isinstance(metric, RankingMetric) and metric.fold is maximum
        bias = _BIAS_OF_A_MAXIMUM * max(drift, 0) if is_maximum else 0
        low = end(min(down.shift, drift) - bias, down, tail)
        return low, end(max(up.shift, drift), up, 1 - tail)


def too_little_spread(method: str) -> str:
    return f"The sample varies too little for a {method} interval; method 'auto' gives one."
