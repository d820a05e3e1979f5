"""max_similarity equals RDKit's Tanimoto to the last bit, by either kernel."""

import tracemalloc
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import DataStructs

from fastroc import chem
from fastroc.chem import nearest


def random_words(rng, rows, n_words, densities=(0, 0.002, 0.02, 0.02, 0.5, 1)):
    bits = rng.random((rows, 64 * n_words)) < rng.choice(densities, (rows, 1))
    return np.packbits(bits, axis=1).view(np.uint64)


def by_rdkit(library, queries):
    rows, asked = (
        [DataStructs.CreateFromBinaryText(row.tobytes()) for row in words]
        for words in (library, queries)
    )
    return np.max([DataStructs.BulkTanimotoSimilarity(query, rows) for query in asked], axis=0)


def by_each_kernel(library, queries, **options):
    for listing_cost in (-(10**15), 10**15):
        with patch.object(nearest, "_LISTING_COST", listing_cost):
            yield chem.max_similarity(library, queries, **options).tolist()


@settings(max_examples=120)
@given(
    n_rows=st.sampled_from([1, 7, 511, 512, 513, 1100]),
    n_words=st.sampled_from([1, 2, 3, 7, 8, 9, 16, 32, 35]),
    n_queries=st.sampled_from([1, 2, 5, 6, 9, 70]),
    densities=st.lists(st.sampled_from([0, 0.002, 0.02, 0.1, 0.5, 1]), min_size=1, max_size=3),
    seed=st.integers(0, 99),
)
def test_equals_rdkit(n_rows, n_words, n_queries, densities, seed):
    rng = np.random.default_rng(seed)
    library = random_words(rng, n_rows, n_words)
    queries = random_words(rng, n_queries, n_words, densities)
    assert list(by_each_kernel(library, queries)) == 2 * [by_rdkit(library, queries).tolist()]


@pytest.mark.parametrize("size", range(1, nearest.kernels.LARGEST_TEAM + 1))
def test_teams_of_every_size(size):
    rng = np.random.default_rng(size)
    queries = random_words(rng, size, 300, [0.5])
    # Each query is the nearest to some row.
    library = queries.repeat(3, axis=0) & random_words(rng, 3 * size, 300, [0.7])
    assert nearest._plan(queries, np.bitwise_count(queries).sum(1, int)).teams.tolist() == [size]
    assert list(by_each_kernel(library, queries)) == 2 * [by_rdkit(library, queries).tolist()]


@pytest.mark.parametrize("n_words", [724, 728, 1 << 14])  # Planes take full queries up to 724.
def test_counts_do_not_wrap_in_wide_fingerprints(n_words):
    library = np.full((2, n_words), ~np.uint64(0))
    library[1, ::4] = 0
    queries = library[[0, 0, 0]]
    queries[0, 0], queries[1, 1::4] = 0, 0
    assert list(by_each_kernel(library, queries)) == 2 * [by_rdkit(library, queries).tolist()]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_batches_and_tasks_join_up(n_jobs, monkeypatch):
    monkeypatch.setattr(nearest, "_QUERY_BITS_AT_ONCE", 10 * 128)
    monkeypatch.setattr(nearest, "_TASK_COST", 1)
    monkeypatch.setattr(nearest, "_WORTH_THREADS", 0)
    rng = np.random.default_rng(0)
    library, queries = random_words(rng, 3000, 2), random_words(rng, 33, 2, [0.2])
    found = list(by_each_kernel(library, queries, n_jobs=n_jobs))
    assert found == 2 * [by_rdkit(library, queries).tolist()]


@pytest.mark.parametrize("n_queries", [1, 20])
def test_a_mapped_library_is_not_copied(n_queries, tmp_path):
    words = np.random.default_rng(0).bit_generator.random_raw((40_000, 32))
    np.save(tmp_path / "library.npy", words)
    expected = chem.max_similarity(words, words[:n_queries])
    tracemalloc.start()
    found = chem.max_similarity(np.load(tmp_path / "library.npy", "r"), words[:n_queries], n_jobs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(found, expected)
    assert peak < words.nbytes / 5


def test_layout_and_byte_order_do_not_matter():
    words = random_words(np.random.default_rng(1), 600, 3, [0.3])
    expected = chem.max_similarity(words, words[:8])
    for other in (np.asfortranarray(words), words.astype(">u8"), words.repeat(2, 0)[::2]):
        assert np.array_equal(chem.max_similarity(other, other[:8]), expected)
    assert chem.max_similarity(words, words[0])[0] == 1
    assert chem.max_similarity(words[:0], words[:8]).shape == (0,)


def test_an_unparsed_molecule_is_nan_and_no_query():
    with pytest.warns(chem.UnparsedWarning):
        fps = chem.fingerprints(["CCO", "C(", "c1ccccc1"])
    np.testing.assert_array_equal(chem.max_similarity(fps, fps[0]), [1, np.nan, 0])
    with pytest.raises(ValueError, match="queries include a molecule that did not parse, at row 1"):
        chem.max_similarity(fps.words, fps)


@pytest.mark.parametrize("other", [{"radius": 3}, {"kind": "rdkit"}, {"n_bits": 2047}])
def test_differing_settings_are_refused(other):
    with pytest.raises(ValueError, match="same settings"):
        chem.max_similarity(chem.fingerprints(["CCO"]), chem.fingerprints(["CCO"], **other))


WORDS = np.ones((2, 4), np.uint64)


@pytest.mark.parametrize(
    ("queries", "options", "message"),
    [
        (WORDS[:0], {}, "queries is empty"),
        (WORDS[:, :3], {}, "4 words in a row but the queries have 3"),
        (WORDS.astype(np.int64), {}, "uint64"),
        (np.ma.masked_equal(WORDS, 1), {}, "plain uint64"),
        (np.zeros((1, 16_385), np.uint64), {}, "1 to 16,384"),
        (WORDS, {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input(queries, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        chem.max_similarity(WORDS, queries, **options)
