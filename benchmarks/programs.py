"""Whole processes as contenders."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness.model import Call

TIMEOUT = 300


def launch(command: Sequence[str | Path], **variables: str) -> str:
    """Run a program as a user's shell would, with bytecode cached, and return what it prints."""
    environment = {**os.environ, **variables}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, text=True, check=True, timeout=TIMEOUT
    ).stdout


def script(source: str, path: Path) -> Call:
    """A new Python that runs `source` on the file at `path`."""
    return lambda: launch([sys.executable, "-c", source, path])


def script_with_empty_cache(source: str, path: Path) -> Call:
    """The same, having to compile every kernel that it uses."""

    def call() -> str:
        with TemporaryDirectory() as cache:
            return launch([sys.executable, "-c", source, path], FASTROC_CACHE_DIR=cache)

    return call
