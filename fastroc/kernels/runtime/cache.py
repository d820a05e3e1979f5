"""A disk cache of machine code that cannot serve the wrong code.

Numba's own cache misses edits to callees, and its shared index can be crossed by two processes.
Here an entry is one file, named by a hash of everything that went into it, written atomically and
checked when read. Whatever goes wrong, the kernel is simply compiled again.
"""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_DIGEST_BYTES = hashlib.sha256().digest_size


def directory() -> Path:
    """Where compiled kernels are kept."""
    if chosen := os.environ.get("FASTROC_CACHE_DIR"):
        return Path(chosen)
    shared = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(shared or Path.home() / ".cache") / "fastroc"


def key_for(loop: Callable[..., Any], *circumstances: object) -> str:
    """A name that changes with `loop`, with all that it calls or reads, and with the rest.

    Kernels must import what they use by name: attributes of modules are not followed.
    """
    description = repr([*_describe(loop, set()), *circumstances])
    return f"{loop.__name__}_{hashlib.sha256(description.encode()).hexdigest()[:32]}"


def read(key: str) -> bytes | None:
    try:
        stored = (directory() / key).read_bytes()
    except (OSError, RuntimeError):  # RuntimeError: there is no home folder.
        return None
    payload = stored[_DIGEST_BYTES:]
    return payload if stored[:_DIGEST_BYTES] == _digest(key, payload) else None


def write(key: str, payload: bytes) -> None:
    with contextlib.suppress(OSError, RuntimeError):
        folder = directory()
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            staged = Path(staging) / key
            staged.write_bytes(_digest(key, payload) + payload)
            staged.replace(folder / key)


def _digest(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _describe(value: object, seen: set[FunctionType]) -> Iterator[object]:
    # The loaded code is described, not its file, which an upgrade may have replaced since.
    if isinstance(value, FunctionType) and value in seen:
        yield value.__qualname__
    elif isinstance(value, FunctionType):
        seen.add(value)
        yield from _describe(value.__code__, seen)
        yield from _describe(value.__defaults__, seen)
        used = [value.__globals__.get(name) for name in _names_in(value.__code__)]
        for item in [*used, *(cell.cell_contents for cell in value.__closure__ or ())]:
            yield from _describe(item, seen)
    elif isinstance(value, CodeType):
        yield value.co_name, value.co_code, value.co_names
        yield from _describe(value.co_consts, seen)
    elif isinstance(value, tuple):
        for item in value:
            yield from _describe(item, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, ModuleType | type):
        yield value.__name__, getattr(value, "_fields", None)
    elif not isinstance(value, dict):  # Compiled code cannot read a dict.
        yield value
