"""Rank keys: integers that sort best first, one for each distinct score.

A key is the score's `ordinal`, with every bit flipped (`flip` = -1) where greater is better and
left alone (`flip` = 0) otherwise. Nothing is rounded, so one set of kernels ranks every dtype.
"""

from typing import Any

from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import from_ordinal, ordinal, signed, trailing_zeros, unsigned


@helper
def is_finite(score: Any) -> Any:
    # Unlike math.isfinite, this compiles to nothing for integers.
    return score - score == 0


@helper
def distance(low_key: Any, high_key: Any) -> Any:
    # Unsigned, as two keys can lie more than 2**63 apart.
    return unsigned(signed(high_key)) - unsigned(signed(low_key))


@helper
def first_rows(n: int) -> Any:
    """The marks of a word's first `n` rows, at least one; all 64 if there are more."""
    return ~unsigned(0) >> unsigned(max(0, 64 - n))


@helper
def append_marked(marks: Any, scores: Array, flip: int, keys: Array, filled: int) -> int:
    """Add the keys of the scores whose bit is set after the `filled` first, and count them all."""
    while marks:
        keys[unsigned(filled)] = ordinal(scores[unsigned(trailing_zeros(marks))]) ^ flip
        filled += 1
        marks &= marks - unsigned(1)
    return filled


@kernel
def all_finite(scores: Array) -> bool:
    finite = True
    for row in range(len(scores)):
        finite &= is_finite(scores[row])
    return finite


@kernel
def encode(scores: Array, flip: int, keys: Out) -> bool:
    """Write each score's key, and say whether all were finite."""
    finite = True
    for row in range(len(scores)):
        keys[row] = ordinal(scores[row]) ^ flip
        finite &= is_finite(scores[row])
    return finite


@kernel
def decode(keys: Array, flip: int, scores: Out) -> None:
    for row in range(len(keys)):
        scores[row] = from_ordinal(keys[row] ^ flip, scores.dtype)
