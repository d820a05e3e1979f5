"""exp, log, sine and cosine on float64 lanes, good to a few units in the last place.

LLVM would call the C library once for each lane. These series stay in registers.
"""

import math

import numpy as np

from fastroc.kernels.runtime import helper
from fastroc.kernels.runtime.lanes import Lanes, multiply_add, reinterpret, sqrt, where

# Adding this rounds to a whole number, and leaves that number in the low bits.
_ROUNDER = 1.5 * 2.0**52
_LOG_2 = math.log(2)
# log 2 in two parts, the first so short that its multiples are exact.
_LOG_2_HIGH, _LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(14, 0, -1))
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))
_SINE_SERIES = tuple((-1) ** (power // 2) / math.factorial(power) for power in range(15, 0, -2))
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ROUNDER_BITS = int(np.float64(_ROUNDER).view(np.int64))
_SMALLEST_EXPONENT = -700.0


@helper
def nearest_whole(x: Lanes) -> Lanes:
    return (x + _ROUNDER) - _ROUNDER


@helper
def _polynomial(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    """Of an even number of coefficients, taken in pairs so that half as many steps wait in line."""
    square, total = x * x, multiply_add(x, coefficients[0], coefficients[1])
    for at in range(2, len(coefficients), 2):
        total = multiply_add(total, square, multiply_add(x, coefficients[at], coefficients[at + 1]))
    return total


@helper
def decay(x: Lanes) -> tuple[Lanes, Lanes]:
    """exp(-x) and 1 - exp(-x) for x >= 0, the second without cancellation."""
    exponent = where(x > -_SMALLEST_EXPONENT, _SMALLEST_EXPONENT, 0.0 - x)
    rounded = exponent * (1 / _LOG_2) + _ROUNDER
    twos = rounded - _ROUNDER
    rest = (exponent - twos * _LOG_2_HIGH) - twos * _LOG_2_LOW
    scale = reinterpret((reinterpret(rounded, np.int64) + 1023) << 52, np.float64)
    excess = scale * (rest * _polynomial(rest, _EXP_SERIES))
    return scale + excess, (1.0 - scale) - excess


@helper
def log(x: Lanes) -> Lanes:
    """The natural logarithm of a positive, normal number."""
    bits = reinterpret(x, np.int64)
    twos = (bits - _SQRT_HALF_BITS) >> 52
    near_one = reinterpret(bits - (twos << 52), np.float64)
    ratio = (near_one - 1.0) / (near_one + 1.0)
    whole = reinterpret(twos + _ROUNDER_BITS, np.float64) - _ROUNDER
    return whole * _LOG_2 + ratio * _polynomial(ratio * ratio, _ATANH_SERIES)


@helper
def on_circle(turns: Lanes) -> tuple[Lanes, Lanes]:
    """The cosine and sine of up to half a turn either way, each to within 2e-15."""
    quarter = turns * (math.pi / 2)
    sine = quarter * _polynomial(quarter * quarter, _SINE_SERIES)
    cosine = sqrt(1.0 - sine * sine)
    for _ in range(2):
        cosine, sine = 1.0 - 2.0 * sine * sine, 2.0 * sine * cosine
    return cosine, sine
