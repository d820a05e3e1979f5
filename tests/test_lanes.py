"""Each function and operator of `lanes`, compiled, against its definition in NumPy."""

import inspect
import operator
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fastroc.kernels.runtime import Array, Out, address_of, kernel, lanes
from fastroc.kernels.runtime.lanes import (
    call_at,
    cast,
    from_ordinal,
    joined,
    load,
    load_clipped,
    mask_bits,
    multiply_add,
    ordinal,
    popcount,
    prefetch,
    reinterpret,
    repeat,
    sqrt,
    store,
    store_clipped,
    trailing_zeros,
    transpose,
    where,
)
from tests import strategies

WIDTH = 8
RANKED_DTYPES = ["f4", "f8", "i4", "i8", "u8"]
COMPARISONS = [operator.lt, operator.le, operator.eq, operator.ge, operator.gt]
ARITHMETIC = [operator.add, operator.sub, operator.mul]
BITWISE = [operator.and_, operator.or_, operator.xor]

few_examples = settings(max_examples=25)


def draw_lanes(data, dtype):
    elements = strategies.numbers(dtype)
    if np.dtype(dtype).kind == "f":
        elements |= st.sampled_from([np.nan, np.inf, -np.inf])
    return data.draw(strategies.vectors(elements, WIDTH, dtype))


def run_both_ways(compiled, *args, size, dtype):
    """What a kernel writes to its last argument, checked against the same code run by NumPy."""
    found, expected = np.zeros(size, dtype), np.zeros(size, dtype)
    compiled(*args, found)
    with np.errstate(all="ignore"):
        compiled.__wrapped__(*args, expected)
    assert_array_equal(found, expected)
    return found


def test_every_function_is_tested_here():
    source = Path(__file__).read_text()
    names = [name for name, _ in inspect.getmembers(lanes, inspect.isfunction)]
    assert [name for name in names if f"{name}(" not in source] == []


@kernel
def move(values: Array, start: int, out: Out):
    store(out, 1, load(values, start, WIDTH))


@kernel
def move_clipped(values: Array, start: int, target: int, out: Out):
    store_clipped(out[:-1], target, load_clipped(values, start, WIDTH))


@pytest.mark.parametrize("dtype", ["i1", "f8"])
def test_loads_and_stores(dtype):
    values = np.arange(1, 12).astype(dtype)
    for start in range(4):
        found = run_both_ways(move, values, start, size=10, dtype=dtype)
        assert found.tolist() == [0, *range(start + 1, start + 9), 0]
    for start in range(20):
        for target in range(12):
            assert run_both_ways(move_clipped, values, start, target, size=12, dtype=dtype)[-1] == 0


@kernel
def flip(values: Array, out: Out):
    prefetch(values, 1 << 50)
    square = transpose(
        (load(values, 0, 4), load(values, 4, 4), load(values, 8, 4), load(values, 12, 4))
    )
    for row in range(4):
        store(out, 4 * row, square[row])


def test_transposing_after_a_prefetch_of_what_is_not_there():
    found = run_both_ways(flip, np.arange(16), size=16, dtype=np.int64)
    assert_array_equal(found.reshape(4, 4), np.arange(16).reshape(4, 4).T)


@kernel
def choose(a: Array, b: Array, out: Out):
    x, y = load(a, 0, WIDTH), load(b, 0, WIDTH)
    store(out, 0, where(x < y, x, y))
    store(out, WIDTH, where(x < y, a[1], y))
    store(out, 2 * WIDTH, where((x < y) | (x == y), x, b[2]))
    store(out, 3 * WIDTH, joined(repeat(x[3], WIDTH), y))


@pytest.mark.parametrize("dtype", ["f8", "i4"])
@few_examples
@given(data=st.data())
def test_choosing_and_repeating(dtype, data):
    a, b = draw_lanes(data, dtype), draw_lanes(data, dtype)
    run_both_ways(choose, a, b, size=5 * WIDTH, dtype=dtype)


@kernel
def fuse(a: Array, b: Array, out: Out):
    x, y = load(a, 0, WIDTH), load(b, 0, WIDTH)
    store(out, 0, joined(multiply_add(x, y, 0.25), multiply_add(x, 3, y)))


def test_multiply_add():
    a, b = np.arange(WIDTH) / 2, np.arange(WIDTH) - 3.0  # Nothing is rounded, fused or not.
    assert run_both_ways(fuse, a, b, size=2 * WIDTH, dtype="f8")[-1] == 14.5


def applying(operation):
    @kernel
    def apply(a: Array, b: Array, out: Out):
        x, y = load(a, 0, WIDTH), load(b, 0, WIDTH)
        store(out, 0, operation(x, y))
        store(out, WIDTH, operation(a[0], y))
        store(out, 2 * WIDTH, operation(x, b[0]))

    return apply


def comparing(operation):
    @kernel
    def compare(a: Array, b: Array, out: Out):
        x, y = load(a, 0, WIDTH), load(b, 0, WIDTH)
        out[0], out[1] = mask_bits(operation(x, y)), mask_bits(operation(x, x))
        out[2], out[3] = mask_bits(operation(a[0], y)), mask_bits(operation(x, b[0]))

    return compare


SHIFTS = [operator.lshift, operator.rshift]
OPERATIONS = {
    "f8": [*ARITHMETIC, operator.truediv],
    "i4": [*ARITHMETIC, *BITWISE, *SHIFTS],
    "u8": [*ARITHMETIC, *BITWISE, *SHIFTS],
}
APPLY = {operation: applying(operation) for operation in {*OPERATIONS["f8"], *OPERATIONS["i4"]}}
COMPARE = {operation: comparing(operation) for operation in COMPARISONS}


@pytest.mark.parametrize("dtype", OPERATIONS)
@few_examples
@given(data=st.data())
def test_operators(dtype, data):
    a, b = draw_lanes(data, dtype), draw_lanes(data, dtype)
    for operation in OPERATIONS[dtype]:
        right = b % (8 * b.itemsize) if operation in SHIFTS else b
        run_both_ways(APPLY[operation], a, right, size=3 * WIDTH, dtype=dtype)
    for compare in COMPARE.values():
        run_both_ways(compare, a, b, size=4, dtype="u8")


@kernel
def convert(values: Array, out: Out):
    store(out, 0, cast(load(values, 0, WIDTH), out.dtype))


@pytest.mark.parametrize(
    "pair",
    ["f8>f8", "f4>f8", "f8>f4", "i4>f8", "u8>f8", "i4>i8", "u4>i8", "i8>i4", "i8>u8", "u4>i4"],
)
@few_examples
@given(data=st.data())
def test_casts(pair, data):
    source, target = pair.split(">")
    run_both_ways(convert, draw_lanes(data, source), size=WIDTH, dtype=target)


@pytest.mark.parametrize(("target", "extreme"), [("i4", -(2.0**31)), ("u4", 2.0**32 - 1)])
def test_casts_from_floats_truncate(target, extreme):
    values = np.array([0, 0.5, 0.99, 1, 1.5, 2.5, 2**31 - 1, extreme])
    run_both_ways(convert, values, size=WIDTH, dtype=target)


@kernel
def view_as(values: Array, out: Out):
    store(out, 0, reinterpret(load(values, 0, WIDTH), out.dtype))


@pytest.mark.parametrize("pair", ["u8>u2", "u4>u8", "f8>i8"])
@few_examples
@given(data=st.data())
def test_reinterpreting(pair, data):
    source, target = pair.split(">")
    values = draw_lanes(data, source)
    run_both_ways(view_as, values, size=len(values.view(target)), dtype=target)


@kernel
def count_bits(words: Array, out: Out):
    store(out, 0, popcount(load(words, 0, WIDTH)))
    for lane in range(WIDTH):
        out[WIDTH + lane] = popcount(words[lane])
        if words[lane]:
            out[2 * WIDTH + lane] = trailing_zeros(words[lane])


@pytest.mark.parametrize("dtype", ["u2", "u8"])
@few_examples
@given(data=st.data())
def test_counting_bits(dtype, data):
    words = draw_lanes(data, dtype)
    found = run_both_ways(count_bits, words, size=3 * WIDTH, dtype=dtype)
    assert found[:WIDTH].tolist() == [word.bit_count() for word in words.tolist()]


@kernel
def to_ordinals(values: Array, out: Out):
    store(out, 0, ordinal(load(values, 0, WIDTH)))
    for lane in range(WIDTH):
        out[WIDTH + lane] = ordinal(values[lane])


@kernel
def from_ordinals(numbers: Array, out: Out):
    for lane in range(WIDTH):
        out[lane] = from_ordinal(numbers[lane], out.dtype)


@pytest.mark.parametrize("dtype", RANKED_DTYPES)
@few_examples
@given(data=st.data())
def test_ordinals_keep_order_and_can_be_undone(dtype, data):
    values = data.draw(strategies.vectors(strategies.numbers(dtype), WIDTH, dtype))
    numbers = run_both_ways(to_ordinals, values, size=2 * WIDTH, dtype=f"i{values.itemsize}")
    assert_array_equal(numbers[:WIDTH, None] < numbers[WIDTH:], values[:, None] < values)
    assert_array_equal(run_both_ways(from_ordinals, numbers, size=WIDTH, dtype=dtype), values)


@kernel
def move_by_address(address: int, values: Array, start: int, out: Out):
    call_at(address, (values, start, out))


def test_calling_by_address(monkeypatch):
    values = np.arange(1.0, 12.0)
    address = address_of(move, values, 0, np.empty(10))
    monkeypatch.setitem(lanes.interpreted_kernels, address, move.__wrapped__)
    found = run_both_ways(move_by_address, address, values, 2, size=10, dtype="f8")
    assert found.tolist() == [0, *range(3, 11), 0]


@kernel
def square_roots(values, out: Out):
    store(out, 0, sqrt(load(values, 0, WIDTH)))
    out[WIDTH] = sqrt(values[0])


@few_examples
@given(st.data())
def test_sqrt(data):
    run_both_ways(square_roots, draw_lanes(data, "f8"), size=WIDTH + 1, dtype="f8")
