"""From a metric's value and replicates to its `Estimate`."""

import math
from dataclasses import replace

import numpy as np

from fastroc.inference import intervals
from fastroc.inference.intervals import Interval
from fastroc.inference.jackknife import acceleration
from fastroc.inference.model import Model
from fastroc.inference.options import Resampling
from fastroc.inference.results import Estimate
from fastroc.kernels.runtime import Array
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.registry import ROC_AUC, Metric, ThresholdMetric

_NO_SPREAD = 1e-12
_FEW_ROWS = 10
_FEWEST_IN_A_TAIL = 5


def estimate(model: Model, metric: Metric, replicates: Array, options: Resampling) -> Estimate:
    value = model.value(metric)
    defined = replicates[~np.isnan(replicates)]
    spread = float(defined.std(ddof=1)) if len(defined) > 1 else math.nan
    replicates.flags.writeable = False
    bare = Estimate(
        value=value,
        standard_error=0.0 if spread < _NO_SPREAD * abs(value) else spread,
        replicates=replicates,
        n_undefined=len(replicates) - len(defined),
    )
    if obstacle := _obstacle(bare, model):
        return replace(bare, note=obstacle)

    notes = []
    if options.method == "auto":
        method, (low, high) = _default_interval(bare, model, metric, options.confidence_level)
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
    bare: Estimate, model: Model, metric: Metric, confidence_level: float
) -> tuple[str, Interval]:
    """The logit interval over the metric's own range; Wilson's where nothing varies."""
    lowest, highest = metric.bounds()
    share = (bare.value - lowest) / (highest - lowest)
    error = bare.standard_error / (highest - lowest)
    sizes, z = model.effective_sizes, intervals.normal_quantile(confidence_level)
    if error > 0 and 0 < share < 1:
        t = intervals.t_quantile(confidence_level, max(min(sizes) - 1, 1))
        method, (low, high) = "logit", intervals.logit(share, error, t)
    else:
        method, (low, high) = "wilson", intervals.wilson(share, _rows_behind(model, metric), z)
    if metric == ROC_AUC:
        floor = intervals.auc_score_interval(share, error, sizes, z)
        method, low, high = f"{method}+score", min(low, floor[0]), max(high, floor[1])
    low, high = (lowest + end * (highest - lowest) for end in (low, high))
    return method, (min(low, bare.value), max(high, bare.value))


def _rows_behind(model: Model, metric: Metric) -> float:
    """A proportion's own denominator, in effective rows; for other metrics, the smaller class."""
    positives, negatives = model.effective_sizes
    if not (isinstance(metric, ThresholdMetric) and metric.is_proportion):
        return min(positives, negatives)
    tn, fp, fn, tp = model.confusion
    scales = [negatives / (tn + fp)] * 2 + [positives / (fn + tp)] * 2
    return float(metric.ratio(Confusion(*np.multiply(model.confusion, scales)))[1])
