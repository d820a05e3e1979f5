"""Options, fixtures and the closing table of a benchmark run."""

import os
import shlex
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from pytest_benchmark.plugin import get_cpu_info

from benchmarks.cases import SECTIONS
from benchmarks.harness import document
from benchmarks.harness.child import Child
from benchmarks.harness.model import Result
from benchmarks.harness.report import render

_MEASURED = pytest.StashKey[dict[str, list[Result]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fastroc benchmarks")
    group.addoption(
        "--markdown",
        type=Path,
        metavar="FILE",
        help="write the sections that ran in full to FILE, and keep its other sections",
    )
    group.addoption(
        "--peer-timeout",
        type=float,
        default=60,
        metavar="SECONDS",
        help="give up on a peer after this long on one case (default: 60)",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.option.benchmark_disable:
        raise pytest.UsageError("For an untimed run of every case, use tests/test_benchmarks.py.")
    # The plugin's own table ranks unrelated cases; --benchmark-verbose brings it back.
    config.option.benchmark_quiet = True
    config.stash[_MEASURED] = {}


@pytest.fixture
def measured(pytestconfig: pytest.Config) -> dict[str, list[Result]]:
    return pytestconfig.stash[_MEASURED]


@pytest.fixture(scope="session")
def child(pytestconfig: pytest.Config) -> Iterator[Child]:
    with closing(Child(pytestconfig.option.peer_timeout)) as child:
        yield child


@pytest.fixture
def directory() -> Iterator[Path]:
    # pytest's tmp_path would keep hundreds of megabytes from each of the last runs.
    with TemporaryDirectory() as name:
        yield Path(name)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter, config: pytest.Config
) -> Generator[None]:
    yield
    measured = config.stash[_MEASURED]
    if not measured:
        return
    for section in SECTIONS:
        if section.key in measured:
            terminalreporter.section(section.title)
            terminalreporter.write_line(render(section, measured[section.key]) + "\n")
    machine = document.describe_machine(get_cpu_info())  # type: ignore[no-untyped-call]
    terminalreporter.write_line(f"Beside a peer's time: that time over fastroc's.\n{machine}")
    if path := config.option.markdown:
        run = f"Measured by `{_command(config)}` on {machine}."
        written = document.refresh(path, SECTIONS, measured, run)
        terminalreporter.write_line(f"Refreshed in {path}: {', '.join(written) or 'nothing'}")
        if partial := [key for key in measured if key not in written]:
            terminalreporter.write_line(f"Not run in full, so not written: {', '.join(partial)}")


def _command(config: pytest.Config) -> str:
    selection = ["-k", config.option.keyword] if config.option.keyword else []
    page = os.path.relpath(config.option.markdown, config.rootpath)
    arguments = shlex.join([*selection, f"--markdown={page}"])
    return f'make bench ARGS="{arguments}"'
