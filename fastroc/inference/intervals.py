"""The formulas of confidence intervals."""

import functools
import math
from statistics import NormalDist
from typing import Any

import numpy as np

from fastroc.kernels.runtime import Array

Interval = tuple[float, float]

_NORMAL = NormalDist()
ROUNDING = 1e-12  # Equal values differ by less, though their terms are summed in other orders.


def normal_quantile(confidence_level: float) -> float:
    return _NORMAL.inv_cdf((1 + confidence_level) / 2)


@functools.lru_cache
def t_quantile(confidence_level: float, degrees_of_freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, (1 + confidence_level) / 2))


def quantile(ordered: Array, level: float) -> Any:
    """Along the last axis, which is sorted. With the sort, this is far quicker than NumPy's."""
    last = ordered.shape[-1] - 1
    below, fraction = divmod(level * last, 1)
    lower, upper = ordered[..., int(below)], ordered[..., min(int(below) + 1, last)]
    return lower + (upper - lower) * fraction


def percentile(replicates: Array, confidence_level: float) -> Interval:
    return _between(replicates, (1 - confidence_level) / 2, (1 + confidence_level) / 2)


def _between(replicates: Array, low_level: float, high_level: float) -> Interval:
    ordered = np.sort(replicates)
    return float(quantile(ordered, low_level)), float(quantile(ordered, high_level))


def bca(value: float, replicates: Array, acceleration: float, confidence_level: float) -> Interval:
    """Efron's bias-corrected and accelerated interval; NaN where its correction breaks down."""
    n_below = np.count_nonzero(replicates < value - ROUNDING)
    below = (n_below + np.count_nonzero(replicates <= value + ROUNDING)) / (2 * len(replicates))
    if not 0 < below < 1:
        return math.nan, math.nan
    bias, z = _NORMAL.inv_cdf(below), normal_quantile(confidence_level)
    if max(acceleration * (bias - z), acceleration * (bias + z)) >= 1:
        return math.nan, math.nan
    levels = [_NORMAL.cdf(bias + end / (1 - acceleration * end)) for end in (bias - z, bias + z)]
    return _between(replicates, *levels)


def beta_quantile(mean: float, variance: float, level: float) -> float:
    """A quantile of the beta distribution that is worth as many rows as `variance` implies.

    For x hits in n rows, a mean of x / (n + 1) gives nearly Clopper and Pearson's lower limit.
    """
    from scipy.special import betaincinv

    if not (0 < mean < 1 and variance > 0):
        return min(max(mean, 0.0), 1.0)
    rows = mean * (1 - mean) / variance
    return float(betaincinv(mean * rows, (1 - mean) * rows, level))


def around(value: float, half_width: float, bounds: Interval) -> Interval:
    return max(bounds[0], value - half_width), min(bounds[1], value + half_width)


def two_sided_pvalue(t: float, degrees_of_freedom: float) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(degrees_of_freedom, -abs(t)))
