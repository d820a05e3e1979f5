"""The end of `make test-bounds`: the checks were on, and the tests before ran every kernel."""

import ast
from pathlib import Path

import numpy as np
import pytest

import fastroc
from fastroc.kernels.runtime import Out, address_of, compiler, helper, kernel
from fastroc.kernels.runtime.lanes import call_at, load, repeat, store, unsigned


@helper
def element(values, at):
    return values[unsigned(at)]


@kernel
def read(values, at: int):
    return values[at]


@kernel
def read_in_a_helper(values, at: int):
    return element(values, at)


@kernel
def read_lanes(values, at: int):
    return load(values, at - 3, 4)[3]


@kernel
def write_lanes(values: Out, at: int):
    store(values, at - 3, repeat(0.0, 4))


@kernel
def call(address: int, values: Out, at: int):
    call_at(address, (values, at))


def write_by_address(values, at):
    call(address_of(write_lanes, values, at), values, at)


@pytest.mark.parametrize(
    "touch", [read, read_in_a_helper, read_lanes, write_lanes, write_by_address]
)
def test_one_element_too_far_is_caught(touch):
    values = np.zeros(32)[16:24]  # With room around it, in case the checks are off.
    touch(values, 7)
    for outside in (8, -9):
        with pytest.raises(IndexError):
            touch(values, outside)


def test_every_kernel_ran():
    written = {
        (path.resolve(), node.name)
        for path in Path(fastroc.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.FunctionDef) and "kernel" in map(ast.unparse, node.decorator_list)
    }
    ran = {(Path(f.__code__.co_filename).resolve(), f.__name__) for f in compiler._dispatchers}
    assert written
    assert not written - ran, "Add a test file that runs these to KERNEL_TESTS in the Makefile."
