"""Random streams and the binomial distribution.

A stream is an array of STREAM_WORDS: eight xoshiro256++ generators, which step together in lanes,
and one SplitMix64 counter for single draws (both by Blackman and Vigna, after Steele et al.).
"""

import math
from typing import Any

import numpy as np

from fastroc.kernels.runtime import Array, helper
from fastroc.kernels.runtime.lanes import Lanes, load, signed, store, unsigned

_GENERATORS = 8
_COUNTER = 4 * _GENERATORS
STREAM_WORDS = _COUNTER + 1

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_MIX_FIRST, _MIX_SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)

# log(k!) minus Stirling's approximation to it, where its series is not yet exact.
_STIRLING_ERRORS = np.array(
    [
        math.lgamma(x) - (x - 0.5) * math.log(x) + x - 0.5 * math.log(2 * math.pi)
        for x in range(1, 33)
    ]
)


@helper
def _mix(word: Any) -> Any:
    word = (word ^ (word >> unsigned(30))) * _MIX_FIRST
    word = (word ^ (word >> unsigned(27))) * _MIX_SECOND
    return word ^ (word >> unsigned(31))


@helper
def next_word(stream: Array) -> Any:
    stream[_COUNTER] += _GOLDEN_RATIO
    return _mix(stream[_COUNTER])


@helper
def start_stream(stream: Array, seed: int, number: int) -> None:
    """Start the stream that belongs to `seed` and `number`, unrelated to any other."""
    stream[_COUNTER] = _mix(_mix(unsigned(number) + _GOLDEN_RATIO) ^ unsigned(seed))
    for word in range(_COUNTER):
        stream[word] = next_word(stream)


@helper
def next_words(stream: Array) -> Lanes:
    """Eight random uint64."""
    a, b = load(stream, 0, _GENERATORS), load(stream, _GENERATORS, _GENERATORS)
    c, d = load(stream, 2 * _GENERATORS, _GENERATORS), load(stream, 3 * _GENERATORS, _GENERATORS)
    total, c, d = a + d, c ^ a, d ^ b
    store(stream, 0, a ^ d)
    store(stream, _GENERATORS, b ^ c)
    store(stream, 2 * _GENERATORS, c ^ (b << 17))
    store(stream, 3 * _GENERATORS, (d << 45) | (d >> 19))
    return ((total << 23) | (total >> 41)) + a


@helper
def uniform(stream: Array) -> float:
    """Strictly between 0 and 1."""
    return (signed(next_word(stream) >> unsigned(12)) + 0.5) * 2.0**-52


@helper
def binomial(stream: Array, trials: int, part: int, whole: int) -> int:
    """How many of `trials` draws from `whole` rows fall among `part` of them."""
    smaller = min(part, whole - part)
    chance = smaller / whole
    if smaller == 0:
        hits = 0
    elif trials * chance < 10:
        hits = _binomial_by_inversion(stream, trials, chance)
    else:
        hits = _binomial_by_rejection(stream, trials, chance)
    return hits if smaller == part else trials - hits


@helper
def _binomial_by_inversion(stream: Array, trials: int, chance: float) -> int:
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


@helper
def _binomial_by_rejection(stream: Array, trials: int, chance: float) -> int:
    """Transformed rejection with a squeeze: algorithm BTRS of Hörmann (1993), and its constants."""
    spread = math.sqrt(trials * chance * (1 - chance))
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * chance
    while True:
        u, v = uniform(stream) - 0.5, uniform(stream)
        edge = 0.5 - abs(u)
        k = np.floor((2 * a / edge + b) * u + trials * chance + 0.5)
        if k < 0 or k > trials:
            continue
        if edge >= 0.07 and v * b <= 0.92 * b - 4.2:
            return int(k)
        # log(P(k) / P(mode)), arranged so that nothing cancels at a billion trials.
        mode = np.floor((trials + 1) * chance)
        misses, usual_misses = trials - k, trials - mode
        log_ratio = (
            (k + 0.5) * math.log1p((mode - k) / (k + 1))
            + (misses + 0.5) * math.log1p((k - mode) / (misses + 1))
            + (mode - k) * math.log((mode + 1) * (1 - chance) / ((usual_misses + 1) * chance))
            + (_stirling_error(mode) - _stirling_error(k))
            + (_stirling_error(usual_misses) - _stirling_error(misses))
        )
        if math.log(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b)) <= log_ratio:
            return int(k)
