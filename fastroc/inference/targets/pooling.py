"""The mean of a metric over fixed targets, with an interval from their replicates."""

import math
from dataclasses import replace

import numpy as np

from fastroc.inference.estimation import Spread
from fastroc.inference.results import Estimate
from fastroc.kernels.runtime import Array
from fastroc.ranking.metric import Metric

_BIAS_MARGIN = 2  # With 10 to 30 positives, replicates show little over half of AP's bias.


def over_rows(bare: Estimate, each: list[Estimate], metric: Metric, seed: int | None) -> Estimate:
    """`bare`, the mean of `each`, with an interval that speaks of these very targets on other rows.

    `seed` is None if the targets were drawn together.
    """
    each = [estimate for estimate in each if not math.isnan(estimate.value)]
    if not each:
        return bare
    spread = Spread.of(bare.value, bare.value + _mean_shifts(each, seed))
    mean = replace(spread.estimate(), n_undefined=bare.n_undefined)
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
    bias = _BIAS_MARGIN * (1 - min(shrink, 1)) * (spread.mean - bare.value)
    low, high = np.clip(ends - [max(bias, 0), min(bias, 0)], *metric.bounds).tolist()
    note = None
    if patchy := sum(estimate.n_undefined > 0 for estimate in each):
        note = f"Some replicates leave out a target that has no value in them ({patchy:,} in all)."
    return replace(mean, low=low, high=high, method="bootstrap", note=note)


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
        defined = shifts == shifts
        total += np.where(defined, shifts, 0)
        count += defined
    return total / np.where(count > 0, count, np.nan)
