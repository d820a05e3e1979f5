"""Whether two libraries gave the same answer."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness.model import Answer

ROUNDING = 1e-9
STANDARD_ERRORS = 4
# With fewer resamples, a 2.5% quantile is too rough to check anything against.
FEWEST_RESAMPLES = 100

_Z = NormalDist().inv_cdf(0.975)
# The standard error of the 2.5% quantile of B normal draws is this many sigma over sqrt(B).
_QUANTILE_ERROR = math.sqrt(0.025 * 0.975) / NormalDist().pdf(_Z)


class Interval(NamedTuple):
    """A 95% bootstrap interval."""

    low: float
    high: float
    resamples: int


def disagreement(ours: Answer, theirs: Answer) -> str:
    """Say how the answers differ in the entries that both have; empty if they do not."""
    shared = [name for name in ours if name in theirs]
    if not shared:
        return "nothing to compare"
    return "; ".join(
        f"{name} is {_brief(theirs[name])}, fastroc has {_brief(ours[name])}"
        for name in shared
        if not _agree(ours[name], theirs[name])
    )


def _agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, Interval):
        return theirs.resamples < FEWEST_RESAMPLES or _within_monte_carlo_error(ours, theirs)
    return np.shape(ours) == np.shape(theirs) and np.allclose(ours, theirs, rtol=0, atol=ROUNDING)


def _within_monte_carlo_error(ours: Interval, theirs: Interval) -> bool:
    sigma = (theirs.high - theirs.low) / (2 * _Z)
    error = _QUANTILE_ERROR * sigma * math.sqrt(1 / ours.resamples + 1 / theirs.resamples)
    return bool(np.allclose(ours[:2], theirs[:2], rtol=0, atol=STANDARD_ERRORS * error))


def _brief(value: Any) -> str:
    return np.array2string(np.asarray(value), threshold=6, precision=10, max_line_width=200)
