"""From a metric's value and replicates to its `Estimate`."""

import math
from dataclasses import replace

import numpy as np

from fastroc.inference import intervals
from fastroc.inference.bootstrap import Replicates
from fastroc.inference.intervals import Interval
from fastroc.inference.jackknife import acceleration
from fastroc.inference.model import Model
from fastroc.inference.options import Resampling
from fastroc.inference.results import Estimate
from fastroc.inference.unseen import Reach, reach_of_one_row
from fastroc.kernels.runtime import Array
from fastroc.ranking.registry import Metric, RankingMetric

# The part of an unseen row to allow for. A whole one gives Clopper and Pearson's exact interval,
# which covers more than it says. Where credit is graded, few rows come near the worst case.
_UNSEEN_IF_COUNTED, _UNSEEN_IF_GRADED = 0.8, 0.3
_NO_SPREAD = 1e-12
_FEW_ROWS = 10
_FEWEST_IN_A_TAIL = 5


def estimate_all(
    model: Model, metrics: list[Metric], replicates: Replicates, options: Resampling
) -> dict[str, Estimate]:
    needs_reach = options.method == "auto" and options.n_resamples > 0
    reach = reach_of_one_row(model, metrics) if needs_reach else {}
    return {
        metric.name: _estimate(model, metric, replicates.of(metric), reach.get(metric), options)
        for metric in metrics
    }


def _estimate(
    model: Model, metric: Metric, replicates: Array, reach: Reach | None, options: Resampling
) -> Estimate:
    value = model.value(metric)
    defined = replicates[~np.isnan(replicates)]
    spread = float(defined.std(ddof=1)) if len(defined) > 1 else math.nan
    replicates.flags.writeable = False
    bare = Estimate(
        value=value,
        standard_error=0.0 if spread < _NO_SPREAD * abs(value) else spread,
        replicates=replicates,
        n_undefined=len(replicates) - len(defined),
        details=metric.details(metric, model.table) if isinstance(metric, RankingMetric) else {},
    )
    if obstacle := _obstacle(bare, model):
        return replace(bare, note=obstacle)

    notes = []
    if reach is not None:
        method, (low, high) = "beta", _default_interval(bare, metric, reach, options)
    else:
        method, (low, high) = options.method, _quantile_interval(bare, model, metric, options)
        if not low < high:
            note = (
                f"The replicates vary too little for a {method} interval; method 'auto' gives one."
            )
            return replace(bare, note=note)
    if bare.n_undefined:
        notes.append(f"Undefined in {bare.n_undefined:,} of {len(replicates):,} replicates.")
    if min(model.effective_sizes) < _FEW_ROWS:
        notes.append(f"A class has under {_FEW_ROWS} effective rows, so the interval is rough.")
    if len(defined) * (1 - options.confidence_level) / 2 < _FEWEST_IN_A_TAIL:
        notes.append("The interval rests on few resamples.")
    return replace(bare, low=low, high=high, method=method, note=" ".join(notes) or None)


def _obstacle(bare: Estimate, model: Model) -> str | None:
    if math.isnan(bare.value):
        return "Undefined, as every row falls on one side of the threshold."
    if len(bare.replicates) == 0:
        return "No interval, as no resamples were asked for."
    if min(model.counts.n_positive, model.counts.n_negative) < 2:
        return "No interval, as one row cannot show how its class varies."
    if math.isnan(bare.standard_error):
        return "No interval, as under two replicates have a value."
    return None


def _quantile_interval(
    bare: Estimate, model: Model, metric: Metric, options: Resampling
) -> Interval:
    defined = bare.replicates[~np.isnan(bare.replicates)]
    if options.method == "percentile":
        return intervals.percentile(defined, options.confidence_level)
    skew = acceleration(model, metric, options.stratified)
    return intervals.bca(bare.value, defined, skew, options.confidence_level)


def _default_interval(
    bare: Estimate, metric: Metric, reach: Reach, options: Resampling
) -> Interval:
    """Each end as if the sample had part of one more row, of the worst kind for that end."""
    lowest, highest = metric.bounds
    span, tail = highest - lowest, (1 - options.confidence_level) / 2
    share = _UNSEEN_IF_COUNTED if metric.counts_rows else _UNSEEN_IF_GRADED
    centres = bare.value, float(np.nanmean(bare.replicates))

    def end(centre: float, shift: float, level: float) -> float:
        mean = (centre + share * shift - lowest) / span
        variance = (bare.standard_error**2 + share * shift**2) / span**2
        return lowest + span * intervals.beta_quantile(mean, variance, level)

    low, high = end(min(centres), -reach.down, tail), end(max(centres), reach.up, 1 - tail)
    if options.stratified:  # The classes' sizes are then given, and may cap the metric.
        high = min(high, bare.details.get("max", highest))
    return min(low, bare.value), max(high, bare.value)
