"""Imports, the disk cache and threads, mostly in fresh processes."""

import os
import shutil
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastroc import roc_auc_score
from fastroc.kernels.runtime import cache, run_tasks, spans, thread_count

KERNEL = """
    from fastroc.kernels.runtime import helper, kernel

    @helper
    def inner(x):
        return x + {step}

    @helper
    def outer(x):
        return 2 * inner(x)

    @kernel
    def entry(x: int):
        return outer(x)

    print(entry(10))
"""

EVERY_ROUTE = """
    import hashlib
    import numpy as np
    from fastroc import metrics
    from fastroc.ranking import build, rare

    build.COUNTING_ROWS, build.ROWS_PER_THREAD = 1000, 500  # Interpreted kernels are slow.
    rare.MOST_NEAREST = 10
    rng = np.random.default_rng(0)
    close = np.r_[-1e300, 1 + rng.integers(0, 99, 1500) * 2.0**-52]
    for s in [rng.normal(size=1501), rng.integers(0, 5, 1501) / 4, close]:
        for share in [0.02, 0.4]:
            y = rng.random(1501) < share
            y[0] = True
            for w in [None, rng.random(1501)]:
                rows = dict(y_true=y.astype(np.int64), y_score=s, sample_weight=w)
                print(metrics.roc_auc_score(**rows), metrics.roc_auc_score(**rows, max_fpr=0.2))
                print(metrics.average_precision_score(**rows))
                for curve in [metrics.roc_curve, metrics.precision_recall_curve]:
                    points = np.concatenate(curve(**rows, drop_intermediate=True))
                    print(hashlib.sha256(points).hexdigest())
"""


def run(script, **environment):
    finished = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr == ""
    return finished.stdout.split()


def modules_after(statement):
    return set(run(f"import sys; {statement}; print(*sys.modules)"))


def test_importing_loads_nothing_heavy():
    heavy = {"numba", "llvmlite", "sklearn", "scipy", "pandas"}
    assert not modules_after("import fastroc") & {"numpy", *heavy}
    assert not modules_after("from fastroc import metrics") & heavy


def test_a_metric_does_not_load_sklearn():
    assert "sklearn" not in modules_after("import fastroc; fastroc.roc_auc_score([0, 1], [0., 1.])")


# The cache


def test_the_cache_is_reused_repaired_and_follows_callees(tmp_path):
    def entries_after(step):
        assert run(KERNEL.format(step=step), FASTROC_CACHE_DIR=tmp_path) == [str(20 + 2 * step)]
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in tmp_path.iterdir()}

    first = entries_after(1)
    assert entries_after(1) == first

    [entry] = first
    entry.write_bytes(entry.read_bytes()[:-100])
    damaged_size = entry.stat().st_size
    assert entries_after(1).keys() == {entry}
    assert entry.stat().st_size > damaged_size

    assert len(entries_after(2)) == 2


def test_kernels_run_where_the_cache_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()  # Unlike permissions, this stops root too.
    assert run(KERNEL.format(step=1), FASTROC_CACHE_DIR=tmp_path / "file" / "cache") == ["22"]


def test_a_damaged_or_misnamed_entry_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setenv("FASTROC_CACHE_DIR", str(tmp_path))
    cache.write("entry", b"machine code")
    assert cache.read("entry") == b"machine code"
    [entry] = tmp_path.iterdir()
    stored = entry.read_bytes()
    shutil.copy(entry, entry.with_stem("other"))
    assert cache.read("other") is None
    for damaged in [b"", stored[:-1], stored[:-1] + b"?", bytes(len(stored))]:
        entry.write_bytes(damaged)
        assert cache.read("entry") is None


@pytest.mark.skipif(sys.platform == "win32", reason="has no such permissions")
def test_what_others_could_have_written_is_not_read(tmp_path, monkeypatch):
    monkeypatch.setenv("FASTROC_CACHE_DIR", str(tmp_path))
    before = os.umask(0)
    cache.write("entry", b"machine code")
    os.umask(before)
    [entry] = tmp_path.iterdir()
    assert cache.read("entry") == b"machine code"
    for mode in (0o664, 0o646):
        entry.chmod(mode)
        assert cache.read("entry") is None

    # Another user finds it under their own name. Only root's entries serve everyone.
    entry.chmod(0o644)
    monkeypatch.setattr(cache, "_user", lambda: 54321)
    shutil.copy(entry, tmp_path / "entry.54321")
    assert cache.read("entry") == (b"machine code" if os.geteuid() == 0 else None)
    entry.unlink()
    assert cache.read("entry") is None


def test_the_longest_unused_entries_go_and_other_files_stay(tmp_path, monkeypatch):
    monkeypatch.setenv("FASTROC_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_ENTRIES", 3)
    keys = [f"loop_{number:032x}" for number in range(5)]
    lookalike = cache._path(tmp_path, f"data_{9:032x}", cache._user())
    for path in (lookalike, tmp_path / "notes.txt"):
        path.write_text("the user's own")
        os.utime(path, (0, 0))
    for key, last_read in zip(keys, [9, 2, 3, 4, 5], strict=True):
        cache.write(key, b"machine code")
        os.utime(lookalike, (0, 0))
        os.utime(*tmp_path.glob(f"{key}*"), (last_read, 1))
    assert {path.stem for path in tmp_path.iterdir()} == {
        keys[0],
        *keys[3:],
        lookalike.stem,
        "notes",
    }


def test_an_upgrade_or_another_cpu_compiles_afresh(tmp_path):
    script = textwrap.dedent(KERNEL.format(step=1)) + textwrap.dedent("""
        import numba, numpy as np
        from fastroc.kernels.runtime import compiler, lowering

        for owner, name in [(numba, "__version__"), (np, "__version__"), (lowering, "SOURCE")]:
            setattr(owner, name, getattr(owner, name) + "0")
            compiler._load_or_compile(entry.__wrapped__, (numba.int64,))
    """)
    run(script, FASTROC_CACHE_DIR=tmp_path)
    assert len(list(tmp_path.iterdir())) == 4
    portable = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    assert run(KERNEL.format(step=1), FASTROC_CACHE_DIR=tmp_path, **portable) == ["22"]
    assert len(list(tmp_path.iterdir())) == 5


SOURCES = {
    "callee": "def inner(x): return x + {}\ndef loop(x): return inner(x)",
    "constant": "STEP = {}\ndef loop(x): return x + STEP",
    "array": "import numpy\nTABLE = numpy.arange(5000) + {}\ndef loop(x): return TABLE[x]",
    "default": "def inner(x, step={}): return x + step\ndef loop(x): return inner(x)",
    "closure": "def make(step): return lambda x: x + step\nloop = make({})",
    "callee of an inner function": (
        "def far(x): return x + {}\ndef loop(x):\n  def near(): return far(x)\n  return near()"
    ),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_the_key_follows_all_that_a_kernel_reads(source):
    def key(value):
        exec(source.format(value), namespace := {})
        return cache.key_for(namespace["loop"])

    assert key(1) == key(1)
    assert key(1) != key(2)


def test_interpreted_kernels_give_the_same_answers():
    compiled = run(EVERY_ROUTE)
    assert len(compiled) == 60
    assert run(EVERY_ROUTE, NUMBA_DISABLE_JIT=1) == compiled


# Threads


def test_callers_on_several_threads_get_their_own_answers():
    rng = np.random.default_rng(0)
    problems = [(rng.random(100_000) < share, rng.random(100_000)) for share in [0.01, 0.5] * 4]
    expected = [roc_auc_score(*problem) for problem in problems]
    with ThreadPoolExecutor(8) as callers:
        assert list(callers.map(lambda rows: roc_auc_score(*rows), problems * 4)) == expected * 4


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_first_use_on_several_threads_then_fork_then_exit():
    script = """
        import atexit, multiprocessing, warnings
        from concurrent.futures import ThreadPoolExecutor
        import numpy as np
        from fastroc import roc_auc_score

        def area(dtype):
            s = np.arange(2**17)
            return roc_auc_score(s % 2, s.astype(dtype))

        with ThreadPoolExecutor(4) as callers:
            print(*callers.map(area, ["f8", "f4"] * 2))
        warnings.simplefilter("ignore", DeprecationWarning)  # Python's, on forking with threads.
        with multiprocessing.get_context("fork").Pool(2) as children:
            print(*children.map_async(area, ["f8", "i8"]).get(120))
        atexit.register(lambda: print(area("f8")))
    """
    assert run(script) == [str(0.5 + 2**-17)] * 7


@given(st.integers(0, 5000), st.integers(1, 9), st.sampled_from([64, 640, 1 << 24]))
def test_spans_cover_the_rows_in_whole_words(n, n_threads, longest):
    found = spans(n, n_threads, longest)
    assert list(chain(*(range(*span) for span in found))) == list(range(n))
    assert all(start % 64 == 0 and 0 < stop - start <= longest for start, stop in found)


def test_tasks_keep_their_order_and_can_nest():
    def row(i):
        return run_tasks(lambda j: (i, j), range(5), 4)

    assert run_tasks(row, range(9), 4) == [[(i, j) for j in range(5)] for i in range(9)]


def test_an_error_on_a_pool_thread_reaches_the_caller():
    both_started = threading.Barrier(2, timeout=60)

    def work(_):
        both_started.wait()
        if threading.current_thread() is not threading.main_thread():
            raise KeyError("from the pool")

    with pytest.raises(KeyError, match="from the pool"):
        run_tasks(work, range(2), 2)


@pytest.mark.parametrize("variable", ["NUMBA_NUM_THREADS", "OMP_NUM_THREADS"])
def test_thread_limits_are_respected(monkeypatch, variable):
    monkeypatch.delenv(variable, raising=False)
    allowed = thread_count()
    assert [thread_count(n) for n in (1, -1, -2, -9999)] == [1, allowed, max(1, allowed - 1), 1]
    for limit, expected in [("1", 1), ("1,4", 1), ("0", allowed), ("many", allowed)]:
        monkeypatch.setenv(variable, limit)
        assert thread_count() == expected
