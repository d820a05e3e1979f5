"""A disk cache of machine code that cannot serve the wrong code.

Numba's own cache misses edits to callees, and its shared index can be crossed by two processes.
Here an entry is one file, named by a hash of everything that went into it, written atomically and
checked when read. Whatever goes wrong, the kernel is simply compiled again.
"""

import contextlib
import hashlib
import os
import re
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

MOST_ENTRIES = 2000  # Several versions' worth, at about 40 kB each.
_DIGEST_BYTES = hashlib.sha256().digest_size
_KEY = re.compile(r"\w+_[0-9a-f]{32}")
_ROOT = 0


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
    """This user's entry, or else root's, as when an image was built by root."""
    for owner in dict.fromkeys([_user(), _ROOT]):
        with contextlib.suppress(OSError, RuntimeError):  # RuntimeError: there is no home folder.
            if (payload := _payload(directory(), key, owner)) is not None:
                return payload
    return None


def write(key: str, payload: bytes) -> None:
    with contextlib.suppress(OSError, RuntimeError):
        folder = directory()
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            staged = Path(staging) / key
            staged.touch(0o644)
            staged.write_bytes(_digest(key, payload) + payload)
            staged.replace(_path(folder, key, _user()))
        _evict(folder)


def is_usable() -> bool:
    """Whether what this process writes can be read back."""
    key, token = f"probe_{os.getpid()}", os.urandom(8)
    write(key, token)
    usable = read(key) == token
    with contextlib.suppress(OSError, RuntimeError):
        _path(directory(), key, _user()).unlink()
    return usable


def _user() -> int:
    return _ROOT if sys.platform == "win32" else os.geteuid()


def _path(folder: Path, key: str, owner: int) -> Path:
    return folder / (key if owner == _ROOT else f"{key}.{owner}")


def _payload(folder: Path, key: str, owner: int) -> bytes | None:
    """An entry is unpickled and run, so nobody but its owner may have been able to write it."""
    with _path(folder, key, owner).open("rb") as file:
        status = os.fstat(file.fileno())
        others_can_write = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        if sys.platform != "win32" and (status.st_uid != owner or others_can_write):
            return None
        digest, payload = file.read(_DIGEST_BYTES), file.read()
    return payload if digest == _digest(key, payload) else None


def _evict(folder: Path) -> None:
    """Delete this user's longest unused entries. Only a true digest marks a file as an entry."""
    owner = _user()
    keys = {path.stem for path in folder.iterdir()}
    if len(keys) <= MOST_ENTRIES:
        return
    last_used = {}
    for key in filter(_KEY.fullmatch, keys):
        with contextlib.suppress(OSError):
            status = _path(folder, key, owner).stat()
            last_used[key] = max(status.st_atime, status.st_mtime)
    for key in sorted(last_used, key=last_used.__getitem__)[:-MOST_ENTRIES]:
        with contextlib.suppress(OSError):
            if _payload(folder, key, owner) is not None:
                _path(folder, key, owner).unlink()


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
