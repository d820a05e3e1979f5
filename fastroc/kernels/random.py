"""Random streams.

A stream is an array of STREAM_WORDS: eight xoshiro256++ generators, which step together in lanes,
and one SplitMix64 counter for single draws (both by Blackman and Vigna, after Steele et al.).
"""

from typing import Any

import numpy as np

from fastroc.kernels.elementary import log, on_circle
from fastroc.kernels.runtime import Array, helper
from fastroc.kernels.runtime.lanes import (
    Lanes,
    joined,
    load,
    reinterpret,
    signed,
    sqrt,
    store,
    unsigned,
)

_GENERATORS = 8
_COUNTER = 4 * _GENERATORS
STREAM_WORDS = _COUNTER + 1

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_BITS_OF_ONE = np.float64(1).view(np.uint64)
_MIX_FIRST, _MIX_SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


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
def _uniforms(stream: Array) -> Lanes:
    """Sixteen such."""
    words = joined(next_words(stream), next_words(stream))
    return reinterpret((words >> 12) | _BITS_OF_ONE, np.float64) - (1 - 2.0**-53)


@helper
def normals(stream: Array) -> Lanes:
    """Thirty-two standard normal draws, by the method of Box and Muller."""
    radius = sqrt(-2.0 * log(_uniforms(stream)))
    x, y = on_circle(_uniforms(stream) - 0.5)
    return joined(radius * x, radius * y)
