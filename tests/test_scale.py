"""Rows in chunks give the results of rows in memory."""

import os
import signal
import threading
import time
import tracemalloc
import warnings
from functools import partial

import dask
import dask.array as da
import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import fastroc
from fastroc.inference.evaluation import evaluate_source
from fastroc.inference.judging import entrants
from fastroc.inference.options import Options
from fastroc.scale import detection, mapped, positives
from fastroc.scale.on_dask import DaskColumns
from fastroc.scale.source import Chunk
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


@pytest.fixture(scope="module")
def parquet(tmp_path_factory):
    y, s = screen(1200, 0.2)
    rows = np.random.default_rng(0).permutation(len(y))
    frame = pd.DataFrame({"y": y, "s": s, "id": rows, "key": rows % 97})
    folder = tmp_path_factory.mktemp("parquet")
    dd.from_pandas(frame, npartitions=4).to_parquet(folder)
    return dd.read_parquet(folder)


REORDERED = {
    "shuffled": lambda f: f.shuffle("key"),
    "sorted": lambda f: f.sort_values("key"),
    "merged": lambda f: f[["id", "y"]].merge(f[["id", "s"]], on="id"),
    "deduplicated": lambda f: f.drop_duplicates("id"),
}
DERIVED = REORDERED | {
    "projected": lambda f: f,
    "filtered": lambda f: f[f.key > 20],
    "repartitioned": lambda f: f.repartition(npartitions=3),
}


def assert_right_auc(labels, scores, frame):
    assert fastroc.roc_auc_score(labels, scores) == fastroc.roc_auc_score(frame.y, frame.s)


@pytest.mark.parametrize("derive", DERIVED.values(), ids=DERIVED)
def test_series_of_one_frame_keep_their_rows_together(parquet, derive):
    parts = derive(parquet)
    whole = parts.compute()
    assert_right_auc(parts.y, parts.s, whole)
    assert_right_auc(parts.y, parts.map_partitions(lambda part: part.s), whole)
    assert_right_auc(parts.y, parts.s.repartition(npartitions=2), whole)


@pytest.mark.parametrize("method", ["disk", "tasks"])
@pytest.mark.parametrize("derive", REORDERED.values(), ids=REORDERED)
def test_columns_shuffled_apart_are_refused(parquet, derive, method):
    with dask.config.set({"dataframe.shuffle.method": method}):
        parts = derive(parquet)
        for pair in [(parts.y.values, parts.s.values), (parquet.y, parts.s)]:
            with pytest.raises(ValueError, match="same Dask shuffles"):
                fastroc.evaluate(*pair)
        held = parts.persist()
    assert_right_auc(held.y.values, held.s.values, held.compute())


def test_series_of_frames_that_are_read_in_different_partitions(parquet, tmp_path):
    """The optimiser joins more partitions where it reads less of each."""
    whole = parquet.compute()
    dd.from_pandas(whole[["s"]], npartitions=4).to_parquet(tmp_path / "same")
    assert_right_auc(parquet.y, dd.read_parquet(tmp_path / "same").s, whole)
    longer = pd.DataFrame({"s": np.tile(whole.s, 4)})
    dd.from_pandas(longer, npartitions=4).to_parquet(tmp_path / "longer")
    with pytest.raises(ValueError, match="1,200 rows but y_score has 4,800"):
        fastroc.roc_auc_score(parquet.y, dd.read_parquet(tmp_path / "longer").s)


def test_blocks_longer_than_declared_lose_no_rows_silently():
    y, s = screen()
    doubled = da.from_array(s, 5000).map_blocks(lambda block: block.repeat(2), meta=s[:0])
    with pytest.raises(ValueError, match="10,000 rows where 5,000"):
        fastroc.evaluate(y, doubled)


@pytest.mark.parametrize(
    ("labels", "scores", "by"),
    [
        ("category", "float32[pyarrow]", pd.CategoricalDtype([2, 0, 1, 7])),
        ("boolean", "int64[pyarrow]", "string[pyarrow]"),
        ("bool[pyarrow]", "category", "Int8"),
    ],
)
def test_extension_dtypes(labels, scores, by):
    y, s = screen(900, 0.2)
    frame = pd.DataFrame({"y": y == 1, "s": (9 * s).astype(int), "by": 2 - np.arange(900) // 300})
    frame = frame.astype({"y": labels, "s": scores, "by": by})
    frame.loc[::7, "y"] = frame.loc[::11, "s"] = None
    parts = dd.from_pandas(frame, npartitions=4)
    found, expected = (
        fastroc.evaluate_targets(each.y, each.s, each.by, nan_policy="omit", **OPTIONS)
        for each in (parts, frame)
    )
    assert list(found) == list(expected)
    assert found.to_dict() == expected.to_dict()


@pytest.mark.parametrize(
    ("function", "n_passes"),
    [
        (fastroc.roc_auc_score, 2),
        (fastroc.average_precision_score, 2),
        (fastroc.bedroc_score, 2),
        (fastroc.f1_score, 1),
    ],
)
def test_single_columns_stream_in_the_fewest_passes(function, n_passes):
    y, s = screen()
    called, reads = (s > 1).astype(int), []

    def read(block):
        reads.append(len(block))
        return block

    labels = da.from_array(y[:, None], 10_000)
    lazy = da.from_array(called[:, None], 10_000).map_blocks(read, meta=called[:0, None])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(da.Array, "__array__", never_computed)
        assert function(labels, lazy) == function(y, called)
    assert sum(reads) == n_passes * len(y)


def test_layers_do_not_grow_with_the_chunks():
    """Dask takes time quadratic in them."""
    layers = []

    def note_layers(graph, keys, **_):
        layers.append(len(graph.layers))
        return graph

    source = DaskColumns([da.ones(1000, chunks=2), da.ones(1000, chunks=5)], ["a", "b"])
    with dask.config.set(delayed_optimize=note_layers):
        assert source.fold("", lambda chunk: len(chunk.columns[0]), int.__add__) == 1000
    assert 0 < max(layers) < 20


def test_more_rows_than_32_bits_count():
    y, s = screen()

    class Copies:
        """The positives once, and the negatives 2**19 times."""

        def fold(self, step, work, combine):
            part = work(Chunk([y[y == 0], s[y == 0]]))
            for _ in range(19):
                part = combine(part, part)
            return combine(part, work(Chunk([y[y == 1], s[y == 1]])))

    options = Options(n_resamples=500)
    found = evaluate_source(Copies(), entrants({"m": None}, options, "y_score")[0], options)
    auc, expected = found["roc_auc"], fastroc.evaluate(y, s, n_resamples=500)["roc_auc"]
    assert found.n == y.sum() + (len(y) - int(y.sum())) * 2**19
    assert auc.value == pytest.approx(expected.value, abs=1e-12)
    assert (auc.low, auc.high) == pytest.approx((expected.low, expected.high), abs=0.006)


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


OF_CLASSES = [
    fastroc.confusion_matrix,
    fastroc.multilabel_confusion_matrix,
    fastroc.accuracy_score,
    partial(fastroc.zero_one_loss, normalize=False),
    fastroc.hamming_loss,
    fastroc.balanced_accuracy_score,
    fastroc.precision_recall_fscore_support,
    partial(fastroc.jaccard_score, average="weighted"),
    fastroc.matthews_corrcoef,
    fastroc.cohen_kappa_score,
    fastroc.classification_report,
]


@settings(max_examples=60)
@given(
    st.sampled_from(
        [
            ([False, True], [False, True]),
            ([False, True], np.int8([0, 1, -1])),
            (np.float32([0, 1, 5]), [0, 1, 2]),
            ([0, 7, 10**12], np.uint8([0, 7, 200])),
            (np.arange(400), np.arange(400)),
            (["a", "bb"], ["a", "bb", "longer"]),
            (np.array(["a", "bb"], object), ["bb", "c"]),
        ]
    ),
    st.sampled_from([None, [1, 2], [0, 0, 3], [0.5, 2.0], [0.0, -0.5, 4.0], [False, True]]),
    st.integers(1, 40),
    st.data(),
)
@pytest.mark.filterwarnings("ignore")
def test_pairs_of_classes(classes, amounts, n, data):
    def drawn(values):
        positions = st.lists(st.integers(0, len(values) - 1), min_size=n, max_size=n)
        return np.asarray(values)[data.draw(positions)]

    truth, guess = map(drawn, classes)
    weights = None if amounts is None else drawn(amounts)
    assume(weights is None or weights.sum() > 0)
    lazy = chunked(data, truth), chunked(data, guess)
    lazy_weights = None if weights is None else chunked(data, weights)
    for function in OF_CLASSES:
        # As text, which shows types too. These weights add up exactly in any order.
        found = function(*lazy, sample_weight=lazy_weights)
        assert repr(found) == repr(function(truth, guess, sample_weight=weights)), function


@pytest.mark.parametrize(
    ("truth", "weights", "message"),
    [
        ([0, 1, 1, 0, 1, 1], [1, 1, 1, 1, np.nan, 1], r"NaN or infinite at row 4 \("),
        ([0, 1, 1, 0, 1, 1], [1, 1, 1, None, None, None], r"NaN or infinite at row 3 \("),
        ([0, 1, 1, 0, 1, 1], [0] * 6, "zero on every row"),
        ([0, 1, 1, 0, np.nan, 1], [1] * 6, r"y_true has no label at row 4 \("),
        ([0, 1, 1, 0, 1, 0.5], [1] * 6, r"0.5 at row 5 \("),
    ],
)
def test_bad_labels_and_weights_are_named_across_chunks(truth, weights, message):
    columns = [da.from_array(np.array(each), 3) for each in (truth, [1] * 6, weights)]
    with pytest.raises(ValueError, match=message):
        fastroc.accuracy_score(*columns[:2], sample_weight=columns[2])


@pytest.mark.parametrize("loss", [fastroc.log_loss, fastroc.brier_score_loss])
def test_losses_where_a_chunk_weighs_nothing_in_all(loss):
    def on_dask(*columns):
        y, proba, weights = (da.from_array(np.array(each), 2) for each in columns)
        return loss(y, proba, sample_weight=weights)

    y, proba, weights = [0, 1] * 3, [0.2, 0.7, 0.4, 0.5, 0.1, 0.9], [0, 0, 1, -1, 2, 3]
    assert on_dask(y, proba, weights) == pytest.approx(loss(y, proba, sample_weight=weights))
    with pytest.raises(ValueError, match=r"y_proba is missing .* at row 1 "):
        on_dask(y, [0.2, np.nan, *proba[2:]], weights)
    with pytest.raises(ValueError, match="NaN or infinite at row 0 "):
        on_dask(y, proba, [None, None, *weights[2:]])
    with pytest.raises(ValueError, match="zero on every row"):
        on_dask(y, proba, [0] * 6)
    with pytest.raises(ZeroDivisionError, match="adds up to 0"):
        on_dask(y, proba, [1, 1, 0, 0, -2, 0])


def test_one_class_is_undefined_as_in_memory():
    with pytest.warns(UserWarning, match="one class"):
        assert np.isnan(fastroc.roc_auc_score(da.ones(9, chunks=4), da.arange(9, chunks=4)))


def test_targets_by_a_column():
    y, s = screen()
    by = np.array(["b", "a", "dead"])[np.where(y, np.arange(len(y)) % 2, np.arange(len(y)) // 7000)]
    found = fastroc.evaluate_targets(*(da.from_array(x, 3000) for x in (y, s, by)), **OPTIONS)
    assert found.undefined == ["dead"]
    assert found.to_dict() == fastroc.evaluate_targets(y, s, by, **OPTIONS).to_dict()


def test_targets_are_limited_over_all_chunks(monkeypatch):
    monkeypatch.setattr(positives, "MOST_TARGETS", 3)
    rows = da.arange(16, chunks=4)
    with pytest.raises(ValueError, match="over 3 targets"):
        fastroc.evaluate_targets(rows % 2, rows, rows // 4)


def test_targets_as_columns():
    y, s = (np.column_stack(x).astype(float) for x in zip(screen(), screen(seed=1), strict=True))
    y[::5, 0] = np.nan
    found = fastroc.evaluate_targets(da.from_array(y, (3000, 1)), da.from_array(s, 7000), **OPTIONS)
    assert found.to_dict() == fastroc.evaluate_targets(y, s, **OPTIONS).to_dict()


def test_targets_as_the_columns_of_frames():
    pairs = zip(screen(900, 0.2), screen(900, 0.2, seed=1), strict=True)
    y, s = (pd.DataFrame({"a": a, "b": b}) for a, b in pairs)
    found = fastroc.evaluate_targets(dd.from_pandas(y, 3), dd.from_pandas(s, 3), **OPTIONS)
    assert found.to_dict() == fastroc.evaluate_targets(y, s, **OPTIONS).to_dict()


def test_tasks_as_mappings_of_series():
    frame = pd.DataFrame(dict(zip("ysab", screen() + screen(seed=1), strict=True)))
    found, expected = (
        fastroc.evaluate_targets({1: f.y, 2: f.a}, {1: f.s, 2: f.b}, **OPTIONS)
        for f in (dd.from_pandas(frame, npartitions=3), frame)
    )
    assert found.to_dict() == expected.to_dict()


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


def test_views_of_a_memory_map(tmp_path, monkeypatch):
    monkeypatch.setattr(detection, "LEAST_MAPPED_ROWS", 0)
    monkeypatch.setattr(mapped, "CHUNK_ROWS", 1 << 12)
    records = np.rec.fromarrays(screen(prevalence=0.01), [("y", "i1"), ("s", ">f8")])
    (tmp_path / "rows").write_bytes(bytes(5003) + records.tobytes())
    on_disk = np.memmap(tmp_path / "rows", records.dtype, "r", offset=5003)
    for view in [on_disk, on_disk[777:-5], on_disk[::3], on_disk[::-2], on_disk[:, None]]:
        columns = view["y"], view["s"]
        assert detection.chunked_source(columns, ["y", "s"])
        expected = fastroc.evaluate(*map(np.array, columns), **OPTIONS)
        assert_same(fastroc.evaluate(*columns, **OPTIONS), expected)


def test_balanced_memory_maps_are_sorted_where_that_fits(tmp_path, monkeypatch):
    """Their positives alone would take more memory than sorting every row does."""
    monkeypatch.setattr(detection, "LEAST_MAPPED_ROWS", 0)
    monkeypatch.setenv("FASTROC_MEMORY_BYTES", "1e6")
    y, s = screen(prevalence=0.5)
    s += np.arange(len(s)) / 1e9
    np.save(tmp_path / "s", s)
    assert fastroc.roc_auc_score(y, np.load(tmp_path / "s.npy", "r")) == fastroc.roc_auc_score(y, s)


def test_ctrl_c_stops_a_pass():
    reads = []

    def read(block):
        reads.append(None)
        if len(reads) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.01)
        return block

    y, s = screen()
    slow = da.from_array(s, 200).map_blocks(read, meta=s[:0])
    with dask.config.set(scheduler="threads", num_workers=2), pytest.raises(KeyboardInterrupt):
        fastroc.evaluate(y, slow)
    assert len(reads) < 50


def test_memory_mapped_rows_with_groups_are_loaded_only_if_they_fit(tmp_path, monkeypatch):
    y, s = screen()
    np.save(tmp_path / "s", s)
    options = {"groups": np.arange(len(y)) // 4, "n_resamples": 32}
    s_map = np.load(tmp_path / "s.npy", "r")
    assert_same(fastroc.evaluate(y, s_map, **options), fastroc.evaluate(y, s, **options))
    monkeypatch.setenv("FASTROC_MEMORY_BYTES", "1e6")
    with pytest.raises(ValueError, match="groups needs every row"):
        fastroc.evaluate(y, s_map, **options)


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Without a dashboard the scheduler still serves HTTP, and its usual port may be taken.
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, **local) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        yield client


def test_cuts_go_to_each_worker_once(client):
    n = 4_000_000
    y = da.arange(n, chunks=n // 20) % 40 == 0
    s = da.random.default_rng(0).normal(size=n, chunks=n // 20) + y
    client.wait_for_workers(2, timeout=60)
    with dask.config.set(scheduler="distributed"), warnings.catch_warnings(action="error"):
        found = fastroc.roc_auc_score(y, s)  # A large graph would be warned of.
    assert found == fastroc.roc_auc_score(*dask.compute(y, s, scheduler="synchronous"))
    logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log))
    for log in logs.values():
        fetched = [key[0] for transfer in log for key in transfer["keys"]]
        assert sum(name.startswith("fastroc-work") for name in fetched) <= 2  # Once a pass.


def test_cluster_on_shuffled_parquet(client, tmp_path):
    y, s = screen()
    frame = pd.DataFrame({"y": y, "s": s, "key": np.arange(len(y)) % 97})
    dd.from_pandas(frame, npartitions=6).to_parquet(tmp_path)
    with dask.config.set(scheduler="distributed"):
        parts = dd.read_parquet(tmp_path).shuffle("key")
        found = fastroc.evaluate(parts.y, parts.s, **OPTIONS)
        merged = parts[["y", "s", "key"]].merge(parts[["key"]].drop_duplicates(), on="key")
        with pytest.raises(ValueError, match="same Dask shuffles"):
            fastroc.evaluate(merged.y.values, merged.s.values)
    assert_same(found, fastroc.evaluate(y, s, **OPTIONS))


def test_whole_screen_on_a_cluster(client):
    chem = pytest.importorskip("fastroc.chem")
    library = np.random.default_rng(0).integers(1 << 63, size=(3000, 4), dtype=np.uint64)
    y = np.arange(3000) % 50 == 0
    with dask.config.set(scheduler="distributed"):
        scores = chem.max_similarity(da.from_array(library, (700, 2)), library[:500:70])
        found = fastroc.evaluate(y, scores, metrics="screen")
    assert_same(
        found, fastroc.evaluate(y, chem.max_similarity(library, library[:500:70]), metrics="screen")
    )


@pytest.mark.parametrize("fatal_pass", [1, 2])
def test_worker_killed_partway(client, tmp_path, fatal_pass):
    client.wait_for_workers(2, timeout=60)

    def read(block, block_id=None):
        if block_id == (5,):
            with (tmp_path / "reads").open("a") as log:
                log.write(".")
            if (tmp_path / "reads").read_text() == "." * fatal_pass:
                os.kill(os.getpid(), signal.SIGKILL)
        return block

    y, s = screen()
    with dask.config.set(scheduler="distributed"):
        found = fastroc.evaluate(y, da.from_array(s, 2000).map_blocks(read, meta=s[:0]), **OPTIONS)
    assert (tmp_path / "reads").read_text() == "..."
    assert_same(found, fastroc.evaluate(y, s, **OPTIONS))
