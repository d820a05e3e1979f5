"""SIMD for kernels: `Lanes` is a short vector held in registers.

LLVM's loop vectoriser gives up on merges, random draws and running sums, so those kernels say
what is a vector. Each function below is defined here in NumPy, which is what runs outside a
kernel, and again in `lowering` as portable LLVM. Arithmetic, bitwise and comparison operators
work lane by lane; a scalar operand takes the dtype of the lanes.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from fastroc.kernels.runtime.jit import Array

Lanes: TypeAlias = Any

# Indexing with an unsigned number spares the check for a negative index.
unsigned: Any = np.uint64
signed: Any = np.int64

interpreted_kernels: dict[int, Callable[..., None]] = {}


def load(array: Array, start: int, width: int) -> Lanes:
    """`width` elements from `start` on, all of which must exist. `width` is a constant."""
    return array[np.arange(start, start + width)]


def store(array: Array, start: int, lanes: Lanes) -> None:
    array[np.arange(start, start + len(lanes))] = lanes


def load_clipped(array: Array, start: int, width: int) -> Lanes:
    """As `load`, but lanes past the end repeat the last element."""
    return array.take(np.arange(start, start + width), mode="clip")


def store_clipped(array: Array, start: int, lanes: Lanes) -> None:
    """As `store`, but lanes past the end are dropped."""
    array[start : start + len(lanes)] = lanes[: len(array) - start]


def prefetch(array: Array, index: int) -> None:
    """Start to bring an element towards the core. It need not exist: nothing is read."""


def repeat(value: Any, width: int) -> Lanes:
    return np.full(width, value)


def joined(first: Lanes, second: Lanes) -> Lanes:
    """Two of one width and dtype, end to end."""
    return np.concatenate([first, second])


def cast(lanes: Lanes, dtype: Any) -> Lanes:
    """The same numbers in another dtype."""
    return lanes.astype(dtype)


def reinterpret(lanes: Lanes, dtype: Any) -> Lanes:
    """The same bits in another dtype, and so in more or fewer lanes."""
    return lanes.view(dtype)


def transpose(square: tuple[Lanes, ...]) -> tuple[Lanes, ...]:
    """Of as many vectors as each has lanes, which is a power of two."""
    return tuple(np.stack(square, axis=1))


def where(condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes:
    return np.where(condition, if_true, if_false)


def mask_bits(condition: Lanes) -> Any:
    """A uint64 whose bit i is lane i."""
    return np.uint64(sum(1 << int(lane) for lane in np.flatnonzero(condition)))


def sqrt(x: Any) -> Any:
    """Of a float64, or of each lane."""
    return np.sqrt(x)


def multiply_add(a: Lanes, b: Any, c: Any) -> Lanes:
    """a * b + c, which a kernel may round once rather than twice."""
    return a * b + c


def popcount(words: Any) -> Any:
    """The set bits of an integer, or of each lane, in the same dtype."""
    return np.bitwise_count(words).astype(words.dtype)


def trailing_zeros(word: Any) -> int:
    """The position of the lowest set bit."""
    return (int(word) & -int(word)).bit_length() - 1


def ordinal(value: Any) -> Any:
    """A signed integer as wide as `value` that sorts as it does; 0.0 and -0.0 both give 0."""
    bits = value.view(f"i{value.itemsize}")
    lowest = np.iinfo(bits.dtype).min
    if value.dtype.kind == "f":
        return np.where(bits < 0, -(bits & ~lowest), bits)[()]
    return bits ^ lowest if value.dtype.kind == "u" else bits


def from_ordinal(number: Any, dtype: Any) -> Any:
    """The `dtype` value whose `ordinal` is `number`."""
    bits = np.asarray(number).astype(f"i{dtype.itemsize}")
    lowest = np.iinfo(bits.dtype).min
    if dtype.kind == "f":
        bits = np.where(bits < 0, -bits | lowest, bits)
    return np.asarray(bits ^ lowest if dtype.kind == "u" else bits).view(dtype)[()]


def call_at(address: int, args: tuple[Any, ...]) -> None:
    """Run the kernel at an address from `address_of`, on arguments of the same types."""
    interpreted_kernels[address](*args)
