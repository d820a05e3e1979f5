"""Exact binomial draws: the binomial quantile at the probability of a normal draw.

A Cornish-Fisher series gives that quantile so closely that its whole part is nearly always certain.
Where it is not, the probabilities are summed. Giles (2016) inverts the Poisson law in this way.
"""

import math

import numpy as np

from fastroc.kernels.elementary import nearest_whole
from fastroc.kernels.random import normals
from fastroc.kernels.runtime import Array, helper
from fastroc.kernels.runtime.lanes import (
    Lanes,
    cast,
    load,
    mask_bits,
    sqrt,
    store,
    trailing_zeros,
    unsigned,
    where,
)
from fastroc.kernels.sweep import BATCH

_NEGLIGIBLE = 1e-18  # Of a count's probability, beside that of the likeliest.


@helper
def binomials(stream: Array, trials: Array, part: int, whole: int, hits: Array) -> None:
    """For each of BATCH `trials`, how many such draws from `whole` rows fall among `part` rows."""
    if part == whole:
        store(hits, 0, load(trials, 0, BATCH))
        return
    n, chance, z = cast(load(trials, 0, BATCH), np.float64), part / whole, normals(stream)
    count, certain = quick_quantile(n, chance, z)
    store(hits, 0, cast(where(certain, count, 0.0), hits.dtype))
    in_doubt = mask_bits(certain) ^ unsigned((1 << BATCH) - 1)
    while in_doubt:
        lane = trailing_zeros(in_doubt)
        in_doubt &= in_doubt - unsigned(1)
        hits[lane] = summed_quantile(n[lane], chance, z[lane])


@helper
def series(trials: Lanes, chance: float, z: Lanes) -> tuple[Lanes, Lanes]:
    """A number whose nearest whole is the quantile, and a bound on its error.

    The bound is the size of the first term left out, doubled. The tests hold it against the exact
    distribution wherever it is small enough to settle a count.
    """
    spread, square = chance * (1 - chance), z * z
    deviation = sqrt(trials * spread)
    inverse = 1.0 / deviation
    first = square * ((1 - 2 * chance) * (1 / 6)) + (2 * chance - 1) * (1 / 6)
    second = (14 * spread - 2) * (1 / 72) - square * ((1 + 2 * spread) * (1 / 72))
    value = (trials * chance + first) + z * (deviation + second * inverse)
    return value, (square * square + 5.0) * (1 / 64) * (inverse * inverse)


@helper
def quick_quantile(trials: Lanes, chance: float, z: Lanes) -> tuple[Lanes, Lanes]:
    """The likely quantile, and whether it is certain."""
    value, error = series(trials, chance, z)
    count = nearest_whole(value)
    clear_of_halves = (value - count + error < 0.5) & (count - value + error < 0.5)
    return count, clear_of_halves & (count >= 0.0) & (count <= trials)


@helper
def summed_quantile(trials: float, chance: float, z: float) -> float:
    odds = chance / (1 - chance)
    lowest = mode = np.floor((trials + 1) * chance)
    least, total = 1.0, 1.0
    while lowest > 0 and least > _NEGLIGIBLE:
        least *= lowest / ((trials - lowest + 1) * odds)
        lowest, total = lowest - 1, total + least
    highest, weight = mode, 1.0
    while highest < trials and weight > _NEGLIGIBLE:
        weight *= (trials - highest) * odds / (highest + 1)
        highest, total = highest + 1, total + weight
    count, weight, wanted = lowest, least, total * 0.5 * math.erfc(-z * math.sqrt(0.5))
    while wanted > weight and count < highest:
        wanted -= weight
        weight *= (trials - count) * odds / (count + 1)
        count += 1
    return count
