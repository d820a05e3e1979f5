"""From a metric's value and replicates to its `Estimate`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fastroc.inference import delong, intervals
from fastroc.inference.bootstrap import Replicates
from fastroc.inference.intervals import Interval
from fastroc.inference.jackknife import acceleration
from fastroc.inference.model import Model
from fastroc.inference.options import Resampling
from fastroc.inference.results import Estimate
from fastroc.inference.unseen import Reach, reach_of_unseen_rows
from fastroc.kernels.runtime import Array
from fastroc.kernels.sweep import maximum
from fastroc.ranking.metric import Metric, RankingMetric
from fastroc.ranking.registry import ROC_AUC

_NO_SPREAD = 1e-12
_FEW_ROWS, _FEW_GROUPS = 10, 20
_DOMINANT_SHARE = 0.1
_FEWEST_IN_A_TAIL = 5
# A maximum is biased upward. Replicates have twice the sample's variance about the population, so
# they show as little as sqrt(2) - 1 of that bias, and less again in small samples.
_BIAS_OF_A_MAXIMUM = 3.0


def from_replicates(value: float, replicates: Array) -> Estimate:
    """An estimate that has its standard error, and no interval yet."""
    defined = replicates[~np.isnan(replicates)]
    spread = float(defined.std(ddof=1)) if len(defined) > 1 else math.nan
    replicates.flags.writeable = False
    return Estimate(
        value=value,
        standard_error=0.0 if spread < _NO_SPREAD * abs(value) else spread,
        replicates=replicates,
        n_undefined=len(replicates) - len(defined),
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
        bare = from_replicates(self.values[metric], self.replicates.of(metric))
        if isinstance(metric, RankingMetric):
            bare.details.update(metric.details(metric, self.model.table))
        method = self.method_for(metric)
        if method == "delong":
            bare = replace(bare, standard_error=math.sqrt(delong.variance(self.model.table)))
        if obstacle := self.obstacle(bare, method):
            return replace(bare, note=obstacle)
        low, high = self._interval(bare, metric, method)
        if not low < high:
            return replace(bare, note=too_little_spread(method))
        return replace(bare, low=low, high=high, method=method, note=self.cautions(bare, method))

    def obstacle(self, bare: Estimate, method: str) -> str | None:
        """Why there can be no interval, if there cannot."""
        if math.isnan(bare.value):
            return "Undefined, as every row falls on one side of the threshold."
        if len(bare.replicates) == 0 and method != "delong":
            return "No interval, as no resamples were asked for."
        if min(size.n_units for size in self.model.sizes) < 2:
            unit = "group" if self.model.grouped else "row"
            return f"No variance or interval, as one {unit} cannot show how its class varies."
        if math.isnan(bare.standard_error):
            return "No interval, as under two replicates have a value."
        return None

    def cautions(self, bare: Estimate, method: str) -> str | None:
        notes = [*self._cautions_on_size]
        if method != "delong" and bare.n_undefined:
            notes.append(
                f"Undefined in {bare.n_undefined:,} of {len(bare.replicates):,} replicates."
            )
        in_a_tail = (
            (len(bare.replicates) - bare.n_undefined) * (1 - self.options.confidence_level) / 2
        )
        if method != "delong" and in_a_tail < _FEWEST_IN_A_TAIL:
            notes.append("The interval rests on few resamples.")
        return " ".join(notes) or None

    @cached_property
    def _cautions_on_size(self) -> list[str]:
        model, notes = self.model, []
        few, units = (_FEW_GROUPS, "groups") if model.grouped else (_FEW_ROWS, "rows")
        if round(model.smaller_class) < few:
            notes.append(f"A class has under {few} effective {units}, so the interval is rough.")
        if model.grouped and model.classes is not None:
            rows = np.bincount(np.concatenate([side.units for side in model.classes]))
            if (share := rows.max() / rows.sum()) > max(
                _DOMINANT_SHARE, 3 / np.count_nonzero(rows)
            ):
                notes.append(f"One group dominates, with {share:.0%} of the rows.")
        return notes

    @cached_property
    def inflation(self) -> float:
        """What few groups add to a standard error: its shortfall, and as much for its noise.

        Student's t on top of the room for an unseen group would count their fewness twice.
        """
        return 1 + 1 / max(self.model.smaller_class - 1, 1) if self.model.grouped else 1.0

    def _interval(self, bare: Estimate, metric: Metric, method: str) -> Interval:
        level, defined = self.options.confidence_level, bare.replicates[~np.isnan(bare.replicates)]
        if method == "percentile":
            return intervals.percentile(defined, level)
        if method == "bca":
            skew = acceleration(self.model, metric, self.options.stratified)
            return intervals.bca(bare.value, defined, skew, level)
        if method == "delong":
            half_width = intervals.normal_quantile(level) * bare.standard_error
            return intervals.around(bare.value, half_width, metric.bounds)
        return self._default_interval(bare, metric, float(defined.mean()))

    def _default_interval(self, bare: Estimate, metric: Metric, mean_replicate: float) -> Interval:
        """Each end as if the sample had part of one more row, of the worst kind for that end."""
        (lowest, highest), (down, up) = metric.bounds, self.reach[metric]
        span, tail = highest - lowest, (1 - self.options.confidence_level) / 2

        def end(shift: float, unseen_variance: float, level: float) -> float:
            mean = (bare.value + shift - lowest) / span
            variance = ((self.inflation * bare.standard_error) ** 2 + unseen_variance) / span**2
            return lowest + span * intervals.beta_quantile(mean, variance, level)

        # Where a few rows hold the metric near an end of its range, the replicates drift further.
        drift = mean_replicate - bare.value
        is_maximum = isinstance(metric, RankingMetric) and metric.fold is maximum
        bias = _BIAS_OF_A_MAXIMUM * max(drift, 0) if is_maximum else 0
        low = end(min(down.shift, drift) - bias, down.variance, tail)
        high = end(max(up.shift, drift), up.variance, 1 - tail)
        if self.options.stratified:  # The classes' sizes are then given, and may cap the metric.
            high = min(high, bare.details.get("max", highest))
        return min(low, bare.value), max(high, bare.value)


def too_little_spread(method: str) -> str:
    return f"The sample varies too little for a {method} interval; method 'auto' gives one."
