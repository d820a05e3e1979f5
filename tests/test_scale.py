"""Rows in chunks give the results of rows in memory."""

import os
import signal
import tracemalloc

import dask
import dask.array as da
import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastroc
from fastroc.scale import detection, mapped
from tests.strategies import problems

OPTIONS = {"metrics": "screen", "threshold": 1, "n_resamples": 64}


@pytest.fixture(autouse=True)
def _on_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def screen(n=20_000, prevalence=0.02, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < prevalence).astype(np.int8)
    return y, (rng.normal(size=n) + 1.5 * y).round(3)


def assert_same(found, expected):
    assert found.to_dict() == expected.to_dict()
    for name in expected:
        np.testing.assert_array_equal(found[name].replicates, expected[name].replicates)
    np.testing.assert_array_equal(found.roc.thresholds, expected.roc.thresholds)


def chunked(data, values):
    edges = data.draw(st.lists(st.integers(0, len(values)), max_size=3))
    return da.from_array(values, (tuple(np.diff([0, *sorted(edges), len(values)]).tolist()),))


@settings(max_examples=60)
@given(problems(["f2", "f4", "f8", "i2", "i8", "u8", "?"]), st.booleans(), st.data())
def test_unaligned_and_empty_chunks(problem, greater_is_better, data):
    y, s, _ = problem
    options = OPTIONS | {"greater_is_better": greater_is_better}
    found = fastroc.evaluate(chunked(data, y), chunked(data, s), **options)
    assert_same(found, fastroc.evaluate(y, s, **options))


@pytest.mark.parametrize("nan_policy", ["omit", "worst"])
@pytest.mark.parametrize("dtype", ["float32", "Float64", "Int32"])
@pytest.mark.parametrize("greater_is_better", [True, False])
def test_series_with_missing_values_and_text_labels(nan_policy, dtype, greater_is_better):
    y, s = screen(2000, 0.2)
    frame = pd.DataFrame({"y": np.where(y, "hit", "miss"), "s": pd.array((3 * s).round(), dtype)})
    frame.loc[::7, "y"] = frame.loc[250:499, "y"] = None  # A whole partition without labels,
    frame.loc[::11, "s"] = frame.loc[1000:1249, "s"] = None  # and one without scores.
    parts = dd.from_pandas(frame, npartitions=8)
    options = OPTIONS | {
        "pos_label": "hit",
        "nan_policy": nan_policy,
        "greater_is_better": greater_is_better,
    }
    found, expected = (
        fastroc.evaluate(parts.y, parts.s, **options),
        fastroc.evaluate(frame.y, frame.s, **options),
    )
    assert found.to_dict() == expected.to_dict()


def test_unknown_sizes_and_mixed_containers():
    y, s = screen()
    kept = np.arange(len(y)) % 3 > 0
    expected = fastroc.evaluate(y[kept], s[kept], **OPTIONS)

    def filtered(values, chunks):
        return da.from_array(values, chunks)[da.from_array(kept, chunks)]

    pairs = [
        (filtered(y, 5000), filtered(s, 5000)),
        (filtered(y, 5000), filtered(s, ((100, 9900, 1, 9999),))),
        (filtered(y, 3000), filtered(s, 7000)),
        (y[kept], filtered(s, 7000)),
        (dd.from_pandas(pd.Series(y[kept]), npartitions=3), filtered(s, 7000)),
        (dd.from_pandas(pd.Series(y[kept]), npartitions=3), s[kept].tolist()),
    ]
    for labels, scores in pairs:
        assert_same(fastroc.evaluate(labels, scores, **OPTIONS), expected)


def test_plain_functions():
    y, s = screen()
    w, proba, called = np.arange(len(y)) % 3, 1 / (1 + np.exp(-s)), s > 1
    calls = [
        (fastroc.roc_auc_score, y + 1, s, {"max_fpr": 0.2}),
        (fastroc.roc_auc_score, np.where(y, "b", "a"), s, {}),
        (fastroc.average_precision_score, y + 1, s, {}),
        (fastroc.enrichment_factor, y, s, {"greater_is_better": False}),
        (fastroc.bedroc_score, y, s, {}),
        (fastroc.f1_score, y, called, {}),
        (fastroc.accuracy_score, y, called, {"normalize": False}),
        (fastroc.matthews_corrcoef, y, called, {"sample_weight": w / 7}),
        (fastroc.confusion_matrix, y, s.round().astype(int), {"sample_weight": w}),
        (fastroc.log_loss, y, proba, {"sample_weight": w}),
        (fastroc.brier_score_loss, y + 1, proba, {}),
        (fastroc.brier_score_loss, y, np.column_stack([1 - proba, proba]), {}),
    ]
    for function, first, second, options in calls:
        lazy = da.from_array(first, ((5, 9995, 10_000),)), da.from_array(second, 6000)
        expected = function(first, second, **options)
        np.testing.assert_allclose(function(*lazy, **options), expected, rtol=1e-12, strict=True)


def test_one_class_is_undefined_as_in_memory():
    with pytest.warns(UserWarning, match="one class"):
        assert np.isnan(fastroc.roc_auc_score(da.ones(9, chunks=4), da.arange(9, chunks=4)))


def test_targets_by_a_column():
    y, s = screen()
    by = np.array(["b", "a", "dead"])[np.where(y, np.arange(len(y)) % 2, np.arange(len(y)) // 7000)]
    found = fastroc.evaluate_targets(*(da.from_array(x, 3000) for x in (y, s, by)), **OPTIONS)
    assert found.undefined == ["dead"]
    assert found.to_dict() == fastroc.evaluate_targets(y, s, by, **OPTIONS).to_dict()


def test_targets_as_columns():
    y, s = (np.column_stack(x).astype(float) for x in zip(screen(), screen(seed=1), strict=True))
    y[::5, 0] = np.nan
    found = fastroc.evaluate_targets(da.from_array(y, (3000, 1)), da.from_array(s, 7000), **OPTIONS)
    assert found.to_dict() == fastroc.evaluate_targets(y, s, **OPTIONS).to_dict()


def test_paired_delong():
    y, s = screen()
    # Scores a few floats apart crowd the look-up table, and are set aside.
    scores = {
        "a": s,
        "b": 1 + np.spacing(1.0) * (20 * s + screen(seed=1)[1]).round(),
        "c": -s.round(),
    }
    scores["b"][np.argmax(y)] = 1e300
    lazy = {name: da.from_array(values, 3000) for name, values in scores.items()}
    expected = fastroc.delong_test(y, *scores.values())
    np.testing.assert_allclose(
        fastroc.delong_test(y, *lazy.values()).covariance, expected.covariance
    )

    found, expected = (fastroc.compare(y, given, method="delong") for given in (lazy, scores))
    assert vars(found.difference("a", "b")) == pytest.approx(vars(expected.difference("a", "b")))
    untested = found.difference("a", "b", "average_precision")
    assert np.isnan(untested.pvalue)
    assert "in memory" in untested.note


def never_computed(block):
    raise AssertionError("the rows were read")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: fastroc.evaluate(x, x, sample_weight=x), "sample_weight needs every row"),
        (lambda x: fastroc.roc_auc_score(x, x, sample_weight=x), "sample_weight needs every row"),
        (lambda x: fastroc.evaluate(x, x, groups=x), "groups needs every row"),
        (lambda x: fastroc.compare(x, {"a": x, "b": x}), "method='delong'"),
        (lambda x: fastroc.evaluate(x, x[1:]), "10 rows but y_score has 9"),
    ],
)
def test_refusals_come_before_any_work(call, message):
    with pytest.raises(ValueError, match=message):
        call(da.ones(10, chunks=5).map_blocks(never_computed, meta=np.empty(0)))


@pytest.mark.parametrize(
    ("y", "s", "message"),
    [
        ([0, 1, 0, 1, 0, 1], [1, 2, 3, 4, 5, np.nan], "missing.* row 5"),
        ([0, 1, 0, 1, 0, 1], [1, 2, 3, 4, np.inf, 6], "infinite at row 4"),
        ([0, 0, 0, 0, 0, 0], [1, 2, 3, 4, 5, 6], "no positive rows"),
        ([0, 1, 0, 1, -1, 1], [1, 2, 3, 4, 5, 6], "two classes"),
        ([0, 0, 0, 0, -1, -1], [1, 2, 3, 4, 5, 6], "pos_label"),
        ([np.nan] * 6, [1, 2, 3, 4, 5, 6], "no label on any row"),
        ([], [], "empty"),
    ],
)
def test_bad_rows_are_named_across_chunks(y, s, message):
    with pytest.raises(ValueError, match=message):
        fastroc.evaluate(da.from_array(np.array(y), 2), da.from_array(np.array(s), 2))


def test_too_many_positives_are_refused_unless_they_share_scores(monkeypatch):
    monkeypatch.setenv("FASTROC_MEMORY_BYTES", "1e5")
    y, s = screen(prevalence=0.5)
    with pytest.raises(ValueError, match="more than fit in memory"):
        fastroc.evaluate(da.from_array(y, 500), da.from_array(s, 500))
    assert fastroc.roc_auc_score(y, da.from_array(s.round(1), 500)) == fastroc.roc_auc_score(
        y, s.round(1)
    )


def test_rows_that_change_between_passes_are_an_error():
    y, s = screen()
    rng = np.random.default_rng(0)
    noisy = da.from_array(s, 5000).map_blocks(lambda block: block + rng.random(), meta=s[:0])
    with pytest.raises(ValueError, match="changed between"):
        fastroc.evaluate(y, noisy)


@pytest.mark.parametrize("mode", ["r", "r+", "c"])
def test_memory_mapped_arrays_stream(tmp_path, monkeypatch, mode):
    monkeypatch.setattr(detection, "LEAST_MAPPED_ROWS", 0)
    monkeypatch.setattr(mapped, "CHUNK_ROWS", 1 << 15)
    y, s = screen(2_000_000, 0.001)
    s[::1000] = np.nan  # In memory, leaving these out copies every row.
    for name, values in [("y", y), ("s", s)]:
        np.save(tmp_path / name, values)
    y_map, s_map = (np.load(tmp_path / f"{name}.npy", mode) for name in "ys")
    if mode != "r":
        s[5] = s_map[5] = 99
    options = OPTIONS | {"nan_policy": "omit"}
    expected = fastroc.evaluate(y, s, **options)
    fastroc.evaluate(y_map[:99_999], s_map[:99_999], **options)  # Loads the kernels.
    tracemalloc.start()
    try:
        assert_same(fastroc.evaluate(y_map, s_map, n_jobs=2, **options), expected)
        assert tracemalloc.get_traced_memory()[1] < s.nbytes / 3
    finally:
        tracemalloc.stop()
    assert s_map[5] == s[5]


def test_memory_mapped_rows_with_groups_are_loaded_only_if_they_fit(tmp_path, monkeypatch):
    y, s = screen()
    np.save(tmp_path / "s", s)
    options = {"groups": np.arange(len(y)) // 4, "n_resamples": 32}
    s_map = np.load(tmp_path / "s.npy", "r")
    assert_same(fastroc.evaluate(y, s_map, **options), fastroc.evaluate(y, s, **options))
    monkeypatch.setenv("FASTROC_MEMORY_BYTES", "1e6")
    with pytest.raises(ValueError, match="groups needs every row"):
        fastroc.evaluate(y, s_map, **options)


@pytest.fixture
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **local) as cluster, cluster.get_client() as client:
        yield client


def test_cluster_on_shuffled_parquet(client, tmp_path):
    y, s = screen()
    frame = pd.DataFrame({"y": y, "s": s, "key": np.arange(len(y)) % 97})
    dd.from_pandas(frame, npartitions=6).to_parquet(tmp_path)
    with dask.config.set(scheduler=client):
        parts = dd.read_parquet(tmp_path).shuffle("key")
        found = fastroc.evaluate(parts.y, parts.s, **OPTIONS)
    assert_same(found, fastroc.evaluate(y, s, **OPTIONS))


def test_whole_screen_on_a_cluster(client):
    chem = pytest.importorskip("fastroc.chem")
    library = np.random.default_rng(0).integers(1 << 63, size=(3000, 4), dtype=np.uint64)
    y = np.arange(3000) % 50 == 0
    with dask.config.set(scheduler=client):
        scores = chem.max_similarity(da.from_array(library, (700, 2)), library[:500:70])
        found = fastroc.evaluate(y, scores, metrics="screen")
    assert_same(
        found, fastroc.evaluate(y, chem.max_similarity(library, library[:500:70]), metrics="screen")
    )


@pytest.mark.parametrize("fatal_pass", [1, 2])
def test_worker_killed_partway(client, tmp_path, fatal_pass):
    def read(block, block_id=None):
        if block_id == (5,):
            with (tmp_path / "reads").open("a") as log:
                log.write(".")
            if (tmp_path / "reads").read_text() == "." * fatal_pass:
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    y, s = screen()
    with dask.config.set(scheduler=client):
        found = fastroc.evaluate(y, da.from_array(s, 2000).map_blocks(read, meta=s[:0]), **OPTIONS)
    assert (tmp_path / "reads").read_text() == "..."
    assert_same(found, fastroc.evaluate(y, s, **OPTIONS))
