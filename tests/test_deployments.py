"""Workers, containers, interrupts and full disks, each in a fresh process."""

import shutil
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

import fastroc
from fastroc import warming
from fastroc.cli.app import app
from fastroc.kernels.runtime import cache, thread_count
from tests.test_runtime import run

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork, signals and rlimits")

AREA = """
    import numpy as np
    from fastroc import roc_auc_score

    def area(n):
        return roc_auc_score(np.arange(n) % 2, np.arange(n, dtype=float))
"""
# Calls `midway` on whichever thread is loading Numba or compiling, once that is well under way.
MIDWAY = """
    import os, signal, sys, threading, time, warnings
    from fastroc.kernels.runtime import kernel

    @kernel
    def double(x: int):
        return 2 * x

    class Finder:
        def find_spec(self, name, *_):
            if name == {module!r}:
                sys.meta_path.remove(self)
                midway()

    sys.meta_path.insert(0, Finder())
"""
STAGES = {"loading": "numba.core.dispatcher", "compiling": "numba.cpython.numbers"}
at_each_stage = pytest.mark.parametrize("module", STAGES.values(), ids=STAGES)


def test_spawned_workers(tmp_path):
    main = """
    if __name__ == "__main__":
        import multiprocessing

        print(area(2**17))
        multiprocessing.set_start_method("spawn")  # Raises if fastroc has fixed it.
        with multiprocessing.Pool(1) as workers:
            print(*workers.map_async(area, [2**17]).get(120))
    """
    (script := tmp_path / "script.py").write_text(textwrap.dedent(AREA + main))
    printed = subprocess.check_output([sys.executable, script], text=True, timeout=300)
    assert printed.split() == [str(0.5 + 2**-17)] * 2


@pytest.mark.skipif(thread_count() < 2, reason="one core cannot be oversubscribed")
def test_joblib_workers_share_the_cores():
    script = """
    import threading
    from joblib import Parallel, cpu_count, delayed

    def job():
        found = area(2**18)
        return found, any(thread.name.startswith("fastroc_") for thread in threading.enumerate())

    print(*job(), *Parallel(cpu_count())([delayed(job)()])[0])
    """
    expected = str(0.5 + 2**-18)
    assert run(AREA + script) == [expected, "True", expected, "False"]


def test_six_processes_start_on_an_empty_cache(tmp_path):
    script = """
        import os, time
        from pathlib import Path
        import numba, numpy as np
        from fastroc.kernels.runtime import kernel

        @kernel
        def first(values):
            return values[0]

        gate = Path(os.environ["GATE"])
        (gate / str(os.getpid())).touch()
        while len(os.listdir(gate)) < 6:
            time.sleep(0.01)
        print(*(first(np.full(2, 7, dtype)) == 7 for dtype in os.environ["DTYPES"].split()))
    """
    places = {"FASTROC_CACHE_DIR": tmp_path / "cache", "GATE": tmp_path / "gate"}
    places["GATE"].mkdir()

    def start(dtypes):
        return run(script, DTYPES=dtypes, **places)

    def entries():
        return {path: path.stat().st_ino for path in places["FASTROC_CACHE_DIR"].iterdir()}

    with ThreadPoolExecutor(6) as starters:
        assert list(starters.map(start, ["f8 i4", "i4 f8"] * 3)) == [["True"] * 2] * 6
    left = entries()
    assert len(left) == 2
    assert start("i4 f8") == ["True"] * 2
    assert entries() == left


def test_a_read_only_install_with_no_home_folder():
    script = """
        import os, pwd, sys
        sys.path.insert(0, os.getcwd())
        import numba
        numba.njit(lambda x: x)(1)  # Python itself may lie where only root can read.
        import fastroc.metrics, fastroc.kernels.runtime.compiler

        if os.geteuid() == 0:  # Whom permissions do not stop.
            os.setuid(max(user.pw_uid for user in pwd.getpwall()) + 1)
        else:
            pwd.getpwuid = {}.__getitem__
        for name in ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "FASTROC_CACHE_DIR"]:
            os.environ.pop(name, None)
        print(os.access(fastroc.__path__[0], os.W_OK), os.path.expanduser("~"))
        print(fastroc.metrics.accuracy_score([0, 1, 1, 0], [0, 1, 0, 0]))
    """
    with tempfile.TemporaryDirectory() as site:
        unwanted = shutil.ignore_patterns("__pycache__")
        shutil.copytree(fastroc.__path__[0], Path(site, "fastroc"), ignore=unwanted)
        for path in [Path(site), *Path(site).rglob("*")]:
            path.chmod(0o555)
        moved = f"import os; os.chdir({site!r})\n{textwrap.dedent(script)}"
        assert run(moved, PYTHONDONTWRITEBYTECODE=1) == ["False", "~", "0.75"]


@at_each_stage
def test_a_fork_while_another_thread_compiles(module, tmp_path):
    script = """
    under_way = threading.Event()

    def midway():
        under_way.set()
        time.sleep(0.1)

    threading.Thread(target=double, args=[1]).start()
    assert under_way.wait(60)
    warnings.simplefilter("ignore", DeprecationWarning)  # Python's, on forking with threads.
    if os.fork() == 0:
        signal.alarm(30)
        os._exit(kernel(lambda x: 3 * x)(4))
    print(os.waitstatus_to_exitcode(os.wait()[1]), double(2))
    """
    assert run(MIDWAY.format(module=module) + script, FASTROC_CACHE_DIR=tmp_path) == ["12", "4"]


@at_each_stage
def test_ctrl_c_during_the_first_call_leaves_the_next_working(module, tmp_path):
    script = """
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def midway():
        time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.05)

    try:
        double(1)
    except KeyboardInterrupt:
        print(double(2))
    """
    assert run(MIDWAY.format(module=module) + script, FASTROC_CACHE_DIR=tmp_path) == ["4"]


def test_intervals_without_the_jit():
    script = """
        import numpy as np, fastroc
        y, s = np.arange(24) % 2, np.arange(24) * 7 % 11 / 4
        for result in [
            fastroc.evaluate(y, s, metrics="screen", threshold=1, n_resamples=8, method="bca"),
            fastroc.evaluate(y, s, groups=np.arange(24) // 2, n_resamples=8),
        ]:
            print(*(x for e in result.values() for x in (e.value, e.standard_error)))
    """
    compiled = list(map(float, run(script)))
    assert list(map(float, run(script, NUMBA_DISABLE_JIT=1))) == pytest.approx(compiled)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("y,s\n1,0.9\n0,0.5\n1,0.4\n0,0.1\n")
    return [sys.executable, "-m", "fastroc", "evaluate", "a.csv", "--label", "y", "--score", "s"]


def test_a_disk_that_fills_halfway_through_a_report(command):
    Path("out.html").write_text("old")
    script = """
        import resource, signal
        import matplotlib.font_manager  # It writes a cache.
        from fastroc.cli import main

        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        main()
    """
    limited = [sys.executable, "-c", textwrap.dedent(script), *command[3:], "--report", "out.html"]
    finished = subprocess.run(limited, capture_output=True, text=True)
    assert (finished.returncode, "0.75" in finished.stdout) == (2, True)
    assert finished.stderr == "Error: out.html cannot be written: File too large.\n"
    assert Path("out.html").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "out.html"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_standard_output_on_a_full_disk(command):
    with Path("/dev/full").open("w") as full:
        finished = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert finished.returncode == 2
    assert finished.stderr == "Error: the result cannot be written: No space left on device.\n"


# Warming up

USUAL_CALLS = """
    import contextlib, io, sys, numpy as np, fastroc
    from fastroc.kernels.runtime import compiler
    from fastroc.cli.app import app

    app(["warmup"], standalone_mode=False)
    load_or_compile = compiler._load_or_compile

    def announced(loop, signature):
        print("lacking:", loop.__name__, signature, file=sys.__stdout__)
        return load_or_compile(loop, signature)

    compiler._load_or_compile = announced
    rng = np.random.default_rng(1)
    for n, share, dtype in [(50, 0.4, "f8"), (5000, 0.3, "f4"), (150_000, 0.002, "f8")]:
        y, s, w = (rng.random(n) < share).astype(int), rng.random(n).astype(dtype), rng.random(n)
        for scores in (s, s.round(2)):
            for name in ["roc_auc_score", "average_precision_score", "roc_curve", "det_curve",
                         "log_loss", "brier_score_loss", "log_auc_score", "precision_recall_curve"]:
                getattr(fastroc, name)(y, scores)
                getattr(fastroc, name)(y.astype(bool), scores, sample_weight=w)
            fastroc.bedroc_score(y, scores), fastroc.enrichment_curve(y, scores)
        fastroc.brier_score_loss(y, np.column_stack([1 - s, s]))
        for name in ["f1_score", "accuracy_score", "matthews_corrcoef", "classification_report"]:
            getattr(fastroc, name)(y, s > 0.5)
            getattr(fastroc, name)(np.where(y, 1, 2), np.where(s > 0.5, 1, 2), sample_weight=w)
        few = {"n_resamples": 40}
        fastroc.evaluate(y, s, metrics="screen", threshold=0.5, method="bca", **few).pr.band()
        fastroc.evaluate(y, s, groups=np.arange(n).astype(str), **few)
        fastroc.compare(y, {"a": s, "b": w}, **few), fastroc.delong_test(y, s, w)
        fastroc.evaluate_targets(y, s, by=np.arange(n) % 2, **few)
        fastroc.choose_threshold(y, s, **few)
        np.savetxt(sys.argv[1], np.c_[y, s, w], "%g", ",", header="y,s,w", comments="")
        with contextlib.redirect_stdout(io.StringIO()):
            for more in ["", "--score w --threshold 0.5"]:
                options = f"--label y --score s --resamples 40 {more}".split()
                app(["evaluate", sys.argv[1], *options], standalone_mode=False)
    shares = rng.dirichlet([1] * 4, 80)
    for kind in ("ovr", "ovo"):
        fastroc.roc_auc_score(np.arange(80) % 4, shares, multi_class=kind)
    words = rng.integers(0, 99, (700, 32), np.uint64)
    fastroc.chem.max_similarity(words, words[:5]), fastroc.chem.max_similarity(words, words[:50])
"""


def test_usual_calls_compile_nothing_after_warmup(tmp_path):
    command = [sys.executable, "-c", textwrap.dedent(USUAL_CALLS), tmp_path / "a.csv"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr
    assert finished.stdout == f"The compiled kernels are in {cache.directory()}\n"
    assert "keyed by CPU model" in finished.stderr


def test_warmup_fails_where_nothing_can_be_kept(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FASTROC_CACHE_DIR", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(warming, "_STEPS", [warming._similarities])
    outcome = CliRunner().invoke(app, ["warmup"])
    assert (outcome.exit_code, outcome.stdout) == (1, "")
    assert "Set FASTROC_CACHE_DIR" in outcome.stderr
