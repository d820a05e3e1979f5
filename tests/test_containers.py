"""Every container gives the values that it holds, exactly, and says which of them are missing."""

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fastroc.inputs.arrays import as_amounts, as_array, missing_entries, with_gaps
from fastroc.inputs.classes import encode_classes
from fastroc.inputs.labels import class_mask
from fastroc.metrics import roc_auc_score
from tests.strategies import CONTAINERS, FRAMES, NULLABLE_CONTAINERS

COLUMNS = {
    "integers": [2**53 + 1, 2**53, -1, 2**53],
    "small integers": [0, 255, 1, 0],
    "floats": [0.1, 5e-324, -2.5, 0.1],
    "booleans": [True, False, False, True],
    "strings": ["b", "nan", "é", "b"],
}
# Long columns of text take another route.
REPEATS = [1, 600]


def typed(values):
    return [(type(value), value) for value in values]


@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
def test_values_are_exact(wrap):
    for column in COLUMNS.values():
        for values in (column * repeats for repeats in REPEATS):
            array = as_array(wrap(np.array(values)), "y")
            assert type(array) is np.ndarray
            assert typed(array.tolist()) == typed(values)
            assert array.dtype == np.array(values).dtype or isinstance(values[0], str)


@pytest.mark.parametrize("wrap", NULLABLE_CONTAINERS.values(), ids=NULLABLE_CONTAINERS)
def test_gaps_are_found_and_change_no_other_value(wrap):
    for column in COLUMNS.values():
        for values in ([None, *column, None] * repeats for repeats in REPEATS):
            array, marked = with_gaps(wrap(values), "y")
            missing = missing_entries(array, marked)
            assert missing.tolist() == [value is None for value in values]
            assert typed(array[~missing].tolist()) == typed(x for x in values if x is not None)
    assert missing_entries(*with_gaps(wrap([None, None]), "y")).tolist() == [True, True]
    with pytest.raises(ValueError, match="row 1"):
        roc_auc_score([0, 1, 1], wrap([0.5, None, 0.7]))


@pytest.mark.parametrize("wrap", FRAMES.values(), ids=FRAMES)
@pytest.mark.parametrize("dtype", [np.int64, np.float64, bool])
def test_matrices_keep_their_shape(wrap, dtype):
    matrix = np.array([[1, 0, 3], [0, 5, 0]], dtype)
    array = as_array(wrap(matrix), "y")
    assert type(array) is np.ndarray
    assert_array_equal(array, matrix, strict=True)


@pytest.mark.parametrize("frame", [pl.DataFrame, pa.table, lambda x: pd.DataFrame(x, dtype="Int8")])
def test_a_gap_in_a_frame_is_refused(frame):
    with pytest.raises(ValueError, match="y has a value missing at row 2"):
        as_array(frame({"a": [0, 1, 0], "b": [1, 0, None]}), "y")


@given(
    st.lists(
        st.integers(0, 255)
        | st.sampled_from([-1, 256, 2**63, 2**70, True, 1.0, 0.5, Fraction(1, 3), None, "1"])
    )
)
def test_lists_convert_as_numpy_converts_them(values):
    assert_array_equal(as_array(values, "y"), np.asarray(values), strict=True)


@pytest.mark.parametrize("stray", [None, 1, 1.0, 0.5, -1, 2**63, "1", "another", np.str_("ab")])
@pytest.mark.parametrize("pair", [(True, False), (np.True_, np.False_), ("ab", "c"), (-1, 1)])
@pytest.mark.parametrize("kind", [list, tuple])
def test_long_lists_convert_as_numpy_converts_them(kind, pair, stray):
    copies = np.array(pair * 1500).tolist()  # Each string is then an object of its own.
    for values in (pair * 1500, copies, [*pair * 1500, stray, True], [*copies, stray, True]):
        assert_array_equal(as_array(kind(values), "y"), np.asarray(values), strict=True)


@pytest.mark.parametrize("n_classes", [2, 256, 257, 600, 20_000])
@pytest.mark.parametrize("shared", [True, False])
def test_string_objects_are_numbered_however_many_and_however_copied(n_classes, shared):
    names = np.arange(n_classes).astype(str)
    codes = np.random.default_rng(0).permutation(20_000) % n_classes
    strings = names.astype(object)[codes] if shared else names[codes].astype(object)
    classes, positions = np.unique(strings, return_inverse=True)
    found = encode_classes(strings, "y")
    assert_array_equal(found.classes, classes)
    assert_array_equal(found.codes, positions)
    assert_array_equal(class_mask(strings, "1"), codes == 1)
    for gap in (None, np.nan, pd.NA):
        strings[19_000] = gap
        assert np.flatnonzero(missing_entries(strings, None)).tolist() == [19_000]
        assert np.flatnonzero(missing_entries(*with_gaps(list(strings), "y"))).tolist() == [19_000]


@pytest.mark.parametrize(
    "values",
    [
        *([0.5, other] for other in (1, True, None, "1", 1j, np.float32(0.1))),
        *([[0.5, 0.25], other] for other in ([1, 2], (1, 2), [None, 1], ["a", "b"])),
        np.linspace(0, 1, 6000).reshape(-1, 3).tolist(),
        [[[0.5]], [[1.0]]],
        [[], []],
        [1, 2],
    ],
)
def test_amounts_convert_as_numpy_converts_them(values):
    assert_array_equal(as_amounts(values, "y"), np.asarray(values), strict=True)


def test_arrow_dictionaries_may_differ_by_chunk_and_hold_nulls():
    chunks = [pa.array(x).dictionary_encode("encode") for x in (["a", "b"], ["c", "a"])]
    assert as_array(pa.chunked_array(chunks), "y").tolist() == ["a", "b", "c", "a"]
    with_null = pa.array([7, None, 8]).dictionary_encode("encode")
    assert with_gaps(with_null, "y")[1].tolist() == [False, True, False]
    chunks.append(pa.array(["a", None]).dictionary_encode("encode"))
    assert with_gaps(pa.chunked_array(chunks), "y")[1].tolist() == [False] * 5 + [True]
    assert as_array(with_null[2:], "y").tolist() == [8]


@pytest.mark.parametrize(("base", "dtype"), [(pd.Series, "Int64"), (pl.Series, pl.Int64)])
def test_a_subclass_is_read_as_its_base(base, dtype):
    column = type("Column", (base,), {})([2**53 + 1, None], dtype=dtype)
    array, missing = with_gaps(column, "y")
    assert (array[0].item(), missing.tolist()) == (2**53 + 1, [False, True])


@pytest.mark.parametrize(
    "values",
    [{0, 1}, {0: 1}, iter([0, 1]), "01", 1, None, pd.NA, pa.scalar(1), pl.col("a"), pl.LazyFrame()],
    ids=lambda values: type(values).__name__,
)
def test_what_is_no_array_is_refused(values):
    with pytest.raises(TypeError, match="y must be a dense array"):
        as_array(values, "y")


@pytest.mark.parametrize("read", [as_array, as_amounts])
@pytest.mark.parametrize(
    "values", [[[0, 1], [1]], [0, [1]], [0.5, [1]], [[0.5, 1], [1], [1, 2, 3]], [[0.5], 1]]
)
def test_ragged_lists_are_refused(values, read):
    with pytest.raises(ValueError, match="unequal length"):
        read(values, "y")


@pytest.mark.parametrize("wrap", [pd.Series, pd.DataFrame, pl.Series, pa.array, np.ma.array])
def test_plain_numbers_are_not_copied(wrap):
    container = wrap(np.arange(5.0))
    assert np.shares_memory(as_array(container, "y"), as_array(container, "y"))


def test_memory_mapped_and_unaligned_arrays(tmp_path):
    rows = np.array([(0, 0, 0.1), (0, 1, 0.3), (0, 0, 0.4), (0, 1, 0.8)], "u1, i8, f8")
    np.save(tmp_path / "rows.npy", rows)
    mapped = np.load(tmp_path / "rows.npy", mmap_mode="r")
    assert roc_auc_score(mapped["f1"], mapped["f2"]) == 0.75
    (tmp_path / "scores").write_bytes(b"\0" + rows["f2"].tobytes())
    assert roc_auc_score(rows["f1"], np.memmap(tmp_path / "scores", "f8", "r", offset=1)) == 0.75


def test_tensors():
    torch = pytest.importorskip("torch")
    scores = torch.tensor([0.125, 0.375, 0.5, 0.75], requires_grad=True)
    narrow = [scores.to(dtype) for dtype in (torch.bfloat16, torch.float8_e4m3fn)]
    for tensor in [scores, torch.nn.Parameter(scores), torch.stack([scores] * 2, 1)[:, 1], *narrow]:
        assert_array_equal(as_array(tensor, "y"), np.float32(scores.tolist()), strict=True)
        assert roc_auc_score(torch.tensor([0, 1, 0, 1]), tensor) == 0.75
    assert as_array(scores.half(), "y").dtype == np.float16
    with pytest.raises(TypeError, match=r"device 'meta'. Pass y.cpu\(\)"):
        as_array(scores.to("meta"), "y")
    with pytest.raises(TypeError, match="to_dense"):
        as_array(scores.to_sparse(), "y")


def test_polars_needs_no_other_library():
    source = (
        "import sys; sys.modules.update(pyarrow=None, pandas=None); import polars\n"
        "from fastroc.inputs.arrays import as_array\n"
        "assert as_array(polars.Series(['a', 'b'] * 5000), 'y').tolist() == ['a', 'b'] * 5000"
    )
    subprocess.run([sys.executable, "-c", source], check=True)
