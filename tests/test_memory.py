"""Memory grows no faster than the rows, and what cannot fit is refused before it is allocated."""

import gc
import sys
import tracemalloc
from contextlib import contextmanager

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from typer.testing import CliRunner

import fastroc
from fastroc import chem
from fastroc.cli.app import app
from fastroc.inputs import memory

USUAL_ROWS = 100_000
FEW = {"n_resamples": 64, "n_jobs": 1}
# Each call, and the bytes that it may take for a row.
CALLS = {
    "roc_auc_score": (lambda y, s, t: fastroc.roc_auc_score(y, s), 24),
    "weighted": (lambda y, s, t: fastroc.average_precision_score(y, s, sample_weight=t), 80),
    "roc_curve": (lambda y, s, t: fastroc.roc_curve(y, s), 64),
    "f1_score": (lambda y, s, t: fastroc.f1_score(y, y), 1),
    "evaluate": (lambda y, s, t: fastroc.evaluate(y, s, **FEW), 125),
    "bca": (lambda y, s, t: fastroc.evaluate(y, s, method="bca", **FEW), 125),
    "groups": (lambda y, s, t: fastroc.evaluate(y, s, groups=np.arange(len(y)) // 9, **FEW), 200),
    "compare": (lambda y, s, t: fastroc.compare(y, {"s": s, "t": t}, **FEW), 300),
    "delong_test": (lambda y, s, t: fastroc.delong_test(y, s, t), 100),
    "targets": (lambda y, s, t: fastroc.evaluate_targets(y, s, (t * 9).astype(int), **FEW), 125),
    "choose_threshold": (lambda y, s, t: fastroc.choose_threshold(y, s, **FEW), 200),
}


def rows(n):
    rng = np.random.default_rng(0)
    return rng.random(n) < 0.5, rng.random(n), rng.random(n)


@contextmanager
def tracing():
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


def peak(call, *arguments, **options):
    with tracing():
        call(*arguments, **options)
        return tracemalloc.get_traced_memory()[1]


@pytest.mark.parametrize(("call", "bytes_a_row"), CALLS.values(), ids=CALLS)
def test_ten_times_the_rows_take_at_most_ten_times_the_memory(call, bytes_a_row, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Or the peak depends on how threads overlap.
    call(*rows(USUAL_ROWS))  # Compiling takes memory too.
    usual, large = peak(call, *rows(USUAL_ROWS)), peak(call, *rows(10 * USUAL_ROWS))
    assert large <= 11 * usual + 100_000
    assert large <= bytes_a_row * 10 * USUAL_ROWS


def test_ten_times_the_resamples_cost_nothing_for_each_row():
    y, s, _ = rows(5000)
    fastroc.evaluate(y, s)
    usual, large = (peak(fastroc.evaluate, y, s, n_resamples=n, n_jobs=1) for n in (2000, 20_000))
    assert large - usual < 18_000 * 160


def test_repeated_calls_keep_nothing():
    y, s, _ = rows(500)

    def held_after(fractions):
        for fraction in fractions:
            fastroc.evaluate(y, s, metrics=f"ef@{fraction}", **FEW)
        gc.collect()
        # Python keeps a bounded number of the attribute names that C code has looked up.
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
        return tracemalloc.get_traced_memory()[0]

    held_after([0.5])
    with tracing():
        first = held_after(np.linspace(0.1, 0.2, 20))
        assert held_after(np.linspace(0.3, 0.4, 100)) - first < 5000


Y, S, _ = rows(2000)
MANY = {"n_resamples": 10**7}
TOO_MUCH = {
    "of 12 metrics in 1 ": lambda: fastroc.evaluate(
        Y, S, metrics=[f"ef@{k}%" for k in range(1, 13)], **MANY
    ),
    "in 3 evaluations": lambda: fastroc.compare(Y, dict.fromkeys("abc", S), **MANY),
    "in 100 evaluations": lambda: fastroc.evaluate_targets(
        Y, S, np.arange(2000) % 100, n_resamples=10**6
    ),
    "in 5 evaluations": lambda: fastroc.cross_evaluate(DummyClassifier(), S[:, None], Y, **MANY),
    "matrix of 20,000 classes": lambda: fastroc.confusion_matrix(*[np.arange(20_000)] * 2),
    "matrix of 30,000 classes": lambda: fastroc.confusion_matrix(Y, Y, labels=range(30_000)),
    "20,000 rows of 131,072 bytes": lambda: chem.fingerprints(["C"] * 20_000, n_bits=2**20),
    "n_bits must be .* to 1,048,576": lambda: chem.fingerprints(["C"], n_bits=2**20 + 1),
    "n_resamples must be .* 10,000,000": lambda: fastroc.evaluate(Y, S, n_resamples=10**7 + 1),
    "1,001 models, and the limit": lambda: fastroc.compare(Y, dict.fromkeys(range(1001), S)),
    "digits must be .* 1,000": lambda: fastroc.classification_report(Y, Y, digits=10**9),
}


@pytest.mark.parametrize("message", TOO_MUCH)
def test_too_much_is_refused_before_allocating(message, monkeypatch):
    def refused():
        with pytest.raises(ValueError, match=message):
            TOO_MUCH[message]()

    monkeypatch.setattr(memory, "machine_memory", lambda: 10**9)
    refused()
    assert peak(refused) < 5_000_000


def test_too_many_repeats_of_a_screen_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(memory, "machine_memory", lambda: 10**6)
    (tmp_path / "a.fps").write_text("".join(f"{k:04x}\tm{k}\n" for k in range(100)))
    (tmp_path / "d.fps").write_text("".join(f"{k:04x}\tm{k}\n" for k in range(100, 200)))
    for repeats, message in [("1000", "200 molecules in 1,000 repeats"), ("1001", "1000")]:
        outcome = CliRunner().invoke(app, ["screen", "a.fps", "d.fps", "--repeats", repeats])
        assert (outcome.exit_code, message in outcome.stderr) == (2, True)


@pytest.mark.parametrize("metric", [fastroc.cohen_kappa_score, fastroc.matthews_corrcoef])
def test_other_metrics_of_many_classes_need_no_square(metric):
    labels = np.arange(50_000)
    assert metric(labels, labels) == pytest.approx(1)
    assert peak(metric, labels, labels) < 400 * len(labels)


@pytest.mark.skipif(memory.machine_memory() is None, reason="this system does not say")
def test_a_container_has_less_than_its_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / "limit"])
    whole = memory.machine_memory.__wrapped__()
    for limit, expected in [("max", whole), (2**63, whole), (2**20, 2**20)]:
        (tmp_path / "limit").write_text(f"{limit}\n")
        assert memory.machine_memory.__wrapped__() == expected
