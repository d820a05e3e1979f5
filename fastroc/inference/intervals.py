"""Confidence intervals for a number between 0 and 1, and those read off the replicates."""

import math
from statistics import NormalDist

import numpy as np

from fastroc.kernels.runtime import Array

Interval = tuple[float, float]

_NORMAL = NormalDist()
_SAME = 1e-12  # Estimate and replicates sum their terms in different orders.
# The Hanley-McNeil variance counts for as much as this many rows on the wrong side.
_MODEL_WORTH = 10


def normal_quantile(confidence_level: float) -> float:
    return _NORMAL.inv_cdf((1 + confidence_level) / 2)


def t_quantile(confidence_level: float, degrees_of_freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, (1 + confidence_level) / 2))


def percentile(replicates: Array, confidence_level: float) -> Interval:
    low, high = np.quantile(replicates, [(1 - confidence_level) / 2, (1 + confidence_level) / 2])
    return float(low), float(high)


def bca(value: float, replicates: Array, acceleration: float, confidence_level: float) -> Interval:
    """Efron's bias-corrected and accelerated interval; NaN where its correction breaks down."""
    below = (np.mean(replicates < value - _SAME) + np.mean(replicates <= value + _SAME)) / 2
    if not 0 < below < 1:
        return math.nan, math.nan
    bias, z = _NORMAL.inv_cdf(below), normal_quantile(confidence_level)
    if max(acceleration * (bias - z), acceleration * (bias + z)) >= 1:
        return math.nan, math.nan
    levels = [_NORMAL.cdf(bias + end / (1 - acceleration * end)) for end in (bias - z, bias + z)]
    low, high = np.quantile(replicates, levels)
    return float(low), float(high)


def logit(value: float, standard_error: float, quantile: float) -> Interval:
    """Symmetric on the log-odds scale, so it stays inside (0, 1) and leans away from the ends."""
    shrink = math.exp(-quantile * standard_error / (value * (1 - value)))
    return (
        value * shrink / (value * shrink + (1 - value)),
        value / (value + (1 - value) * shrink),
    )


def wilson(value: float, n: float, quantile: float) -> Interval:
    """The score interval of a proportion of `n` rows."""
    pull = quantile**2 / n
    half = math.sqrt(pull * value * (1 - value) + pull**2 / 4)
    low, high = ((value + pull / 2 + side) / (1 + pull) for side in (-half, half))
    return max(0.0, min(low, value)), min(1.0, max(high, value))


def auc_score_interval(
    value: float, standard_error: float, sizes: tuple[float, float], quantile: float
) -> Interval:
    """The areas t within `quantile` standard deviations of `value`, by the variance at t.

    That is Hanley and McNeil's variance, as Newcombe (2006) made it symmetric. It is scaled
    towards the variance observed, the more so the more misordered rows there are to observe.
    """
    extra = sum(sizes) / 2 - 1

    def variance(t: float) -> float:
        shape = (1 - t) / (2 - t) + t / (1 + t)
        return t * (1 - t) * (1 + extra * shape) / (sizes[0] * sizes[1])

    evidence = min(sizes) * value * (1 - value)
    observed = standard_error**2 / variance(value) if evidence else 0.0
    scale = (_MODEL_WORTH + evidence * observed) / (_MODEL_WORTH + evidence)

    def boundary(outside: float) -> float:
        inside = value
        for _ in range(45):
            middle = (inside + outside) / 2
            if (value - middle) ** 2 <= quantile**2 * scale * variance(middle):
                inside = middle
            else:
                outside = middle
        return outside

    return boundary(0.0), boundary(1.0)
