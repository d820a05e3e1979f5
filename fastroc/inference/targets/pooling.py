"""The mean of a metric over targets, and the test of whether two methods' means differ."""

import math
from dataclasses import replace

import numpy as np

from fastroc.inference import differences, intervals
from fastroc.inference.differences import Difference
from fastroc.inference.estimation import from_replicates
from fastroc.inference.options import Resampling
from fastroc.inference.results import Estimate
from fastroc.kernels.runtime import Array
from fastroc.ranking.metric import Metric

_BIAS_MARGIN = 2  # With 10 to 30 positives, replicates show little over half of AP's bias.


def over_targets(
    each: list[Estimate], metric: Metric, options: Resampling, n_one_class: int
) -> Estimate:
    """With a t interval, which speaks of other targets like these."""
    mean, df = _mean(_values(each), n_one_class)
    if not mean.standard_error > 0:
        return mean
    half_width = intervals.t_quantile(options.confidence_level, df) * mean.standard_error
    low, high = intervals.around(mean.value, half_width, metric.bounds)
    return replace(mean, low=low, high=high, method="t")


def paired(
    sides: dict[str, list[Estimate]], metric: Metric, options: Resampling, n_one_class: int
) -> Difference:
    """The t test on the targets where both methods have a value."""
    (a, first), (b, second) = sides.items()
    mean, df = _mean(_values(first) - _values(second), n_one_class)
    bare = replace(differences.unpack(mean, a, b, metric), note=mean.note)
    if mean.standard_error > 0:
        return differences.t_test(bare, mean.standard_error, df, options.confidence_level, metric)
    return differences.without_spread(bare, mean.note) if df > 0 and mean.note else bare


def over_rows(
    each: list[Estimate], metric: Metric, options: Resampling, drawn_together: bool
) -> Estimate:
    """With a bootstrap interval, which speaks of these very targets on other rows."""
    bare, _ = _mean(_values(each), 0)
    each = [estimate for estimate in each if not math.isnan(estimate.value)]
    if not each:
        return bare
    replicates = bare.value + _mean_shifts(each, None if drawn_together else options.seed)
    mean = replace(from_replicates(bare.value, replicates), n_undefined=bare.n_undefined)
    if math.isnan(mean.standard_error):
        return replace(mean, note="No interval, as there are too few resamples.")
    if lacking := sum(estimate.method is None for estimate in each):
        return replace(mean, note=f"No interval, as there is none for {lacking:,} of the targets.")

    # The targets' own intervals know of unseen rows; their ends shrink as their errors do.
    apart = np.mean([estimate.standard_error for estimate in each])
    shrink = mean.standard_error / apart if apart else 1 / math.sqrt(len(each))
    down, up = np.mean([(e.value - e.low, e.high - e.value) for e in each], axis=0)
    half_width, lean = shrink * (up + down) / 2, shrink**2 * (up - down) / 2  # Skew fades faster.
    ends = bare.value + lean + np.array([-half_width, half_width])
    # A bias, such as AP's with few positives, is shared by the targets, and does not shrink.
    bias = _BIAS_MARGIN * (1 - min(shrink, 1)) * (np.nanmean(replicates) - bare.value)
    low, high = np.clip(ends - [max(bias, 0), min(bias, 0)], *metric.bounds).tolist()
    note = None
    if patchy := sum(estimate.n_undefined > 0 for estimate in each):
        note = f"Some replicates leave out a target that has no value in them ({patchy:,} in all)."
    return replace(mean, low=low, high=high, method="bootstrap", note=note)


def _values(each: list[Estimate]) -> Array:
    return np.array([estimate.value for estimate in each])


def _mean(values: Array, n_one_class: int) -> tuple[Estimate, int]:
    """The mean of the defined values with its standard error, and the degrees of freedom."""
    defined = values[~np.isnan(values)]
    bare = from_replicates(float(defined.mean()) if len(defined) else math.nan, values)
    error, note = bare.standard_error / math.sqrt(max(len(defined), 1)), None
    if len(defined) < 2:
        note = "No interval, as under two targets have a value."
    elif error == 0:
        note = "No interval, as the value is the same on every target."
    elif bare.n_undefined > n_one_class:
        note = f"Over the {len(defined):,} of {len(values):,} targets that have a value."
    return replace(bare, standard_error=error, replicates=np.empty(0), note=note), len(defined) - 1


def _mean_shifts(each: list[Estimate], seed: int | None) -> Array:
    """In each replicate, how far the targets that have a value in it have moved, on average.

    Separate targets are independent but drew on the same random streams, so `seed` shuffles them.
    """
    rng = None if seed is None else np.random.default_rng(seed)
    total, count = np.zeros((2, len(each[0].replicates)))
    for estimate in each:
        shifts = estimate.replicates - estimate.value
        if rng is not None:
            rng.shuffle(shifts)
        total += np.nan_to_num(shifts)
        count += ~np.isnan(shifts)
    return total / np.where(count > 0, count, np.nan)
