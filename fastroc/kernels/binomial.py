"""Exact binomial draws, by transformed rejection: BTRS of Hörmann (1993), with its constants."""

import math
from typing import Any

import numpy as np

from fastroc.kernels.elementary import log, nearest_whole
from fastroc.kernels.random import uniform, uniforms
from fastroc.kernels.runtime import Array, helper
from fastroc.kernels.runtime.lanes import (
    Lanes,
    cast,
    load,
    mask_bits,
    signed,
    sqrt,
    store,
    trailing_zeros,
    unsigned,
    where,
)
from fastroc.kernels.sweep import BATCH, maximum

_WIDTH = 8
_LEAST_MEAN = 10  # The hat is fitted to means from here on.
# log(k!) minus Stirling's approximation to it, where its series is not yet exact.
_STIRLING_ERRORS = np.array(
    [
        math.lgamma(x) - (x - 0.5) * math.log(x) + x - 0.5 * math.log(2 * math.pi)
        for x in range(1, 33)
    ]
)


@helper
def binomials(stream: Array, trials: Array, part: int, whole: int, hits: Array) -> None:
    """For each of BATCH `trials`, how many such draws from `whole` rows fall among `part` of them.

    A first attempt is made in lanes. Most are accepted, and the rest go on one at a time.
    """
    smaller = min(part, whole - part)
    chance = smaller / whole
    for start in range(0, BATCH, _WIDTH):
        n = cast(load(trials, start, _WIDTH), np.float64)
        u = uniforms(stream) - 0.5
        k, height, mode = _attempt(n, chance, u, maximum(u, 0.0 - u), uniforms(stream))
        least, most = log_ratio_bounds(maximum(k - mode, mode - k), n * (chance * (1 - chance)))
        log_height, fits = log(height), n * chance >= _LEAST_MEAN
        possible = fits & (k >= 0.0) & (k <= n) & (log_height <= most)
        accepted, undecided = possible & (log_height <= least), mask_bits(possible)
        store(hits, start, cast(where(accepted, k, 0.0), hits.dtype))
        left = mask_bits(accepted) ^ unsigned((1 << _WIDTH) - 1)
        while left:
            lane = trailing_zeros(left)
            left &= left - unsigned(1)
            in_doubt = (undecided >> unsigned(lane)) & unsigned(1)
            if in_doubt and log_height[lane] <= log_ratio(n[lane], chance, k[lane], mode[lane]):
                hits[start + lane] = k[lane]
            elif n[lane] * chance < _LEAST_MEAN:
                hits[start + lane] = _by_inversion(stream, signed(n[lane]), chance)
            else:
                hits[start + lane] = _by_rejection(stream, n[lane], chance)
    if smaller != part:
        store(hits, 0, load(trials, 0, BATCH) - load(hits, 0, BATCH))


@helper
def _attempt(trials: Any, chance: float, u: Any, magnitude: Any, v: Any) -> tuple[Any, Any, Any]:
    """A count k, a height under the hat there in units of P(mode), and the mode."""
    spread = sqrt(trials * (chance * (1 - chance)))
    b = 1.15 + 2.53 * spread
    a = 0.0248 * b + (0.01 * chance - 0.0873)
    over_edge = 1.0 / (0.5 - magnitude)
    k = nearest_whole((2.0 * a * over_edge + b) * u + trials * chance)
    height = v * (2.83 * b + 5.1) * spread / ((a * over_edge * over_edge + b) * b)
    return k, height, nearest_whole((trials + 1.0) * chance - 0.5)


@helper
def log_ratio_bounds(distance: Lanes, variance: Lanes) -> tuple[Lanes, Lanes]:
    """On `log_ratio` at a distance from the mode (Kachitvichyanukul and Schmeiser 1988)."""
    over_variance = 1.0 / variance
    cubic = (distance * (distance * (1 / 3) + 0.625) + 1 / 6) * over_variance
    error = where(distance < 0.5 * variance - 1.0, distance * over_variance * (cubic + 0.5), np.inf)
    normal = -0.5 * distance * distance * over_variance
    return normal - error, normal + error


@helper
def log_ratio(trials: float, chance: float, k: float, mode: float) -> float:
    """log(P(k) / P(mode)), arranged so that nothing cancels at a billion trials."""
    misses, usual_misses = trials - k, trials - mode
    return (
        (k + 0.5) * math.log1p((mode - k) / (k + 1))
        + (misses + 0.5) * math.log1p((k - mode) / (misses + 1))
        + (mode - k) * math.log((mode + 1) * (1 - chance) / ((usual_misses + 1) * chance))
        + (_stirling_error(mode) - _stirling_error(k))
        + (_stirling_error(usual_misses) - _stirling_error(misses))
    )


@helper
def _by_rejection(stream: Array, trials: float, chance: float) -> float:
    while True:
        u, v = uniform(stream) - 0.5, uniform(stream)
        k, height, mode = _attempt(trials, chance, u, abs(u), v)
        # The squeeze: a rectangle that lies under the distribution whatever its shape.
        b = 1.15 + 2.53 * math.sqrt(trials * (chance * (1 - chance)))
        inside = abs(u) <= 0.43 and v * b <= 0.92 * b - 4.2
        if 0 <= k <= trials and (inside or math.log(height) <= log_ratio(trials, chance, k, mode)):
            return k


@helper
def _by_inversion(stream: Array, trials: int, chance: float) -> int:
    hits, left = 0, uniform(stream)
    probability = math.exp(trials * math.log1p(-chance))
    while left > probability > 0 and hits < trials:
        left -= probability
        probability *= (trials - hits) * chance / ((hits + 1) * (1 - chance))
        hits += 1
    return hits


@helper
def _stirling_error(k: float) -> float:
    if k < len(_STIRLING_ERRORS):
        return _STIRLING_ERRORS[int(k)]
    x = 1 / (k + 1)
    return x * (1 / 12 - x * x * (1 / 360 - x * x * (1 / 1260)))
