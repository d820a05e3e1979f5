"""Files that commands write: where they may go, and text that stays text in a spreadsheet."""

import os
from collections.abc import Iterable
from pathlib import Path

from fastroc.atomic import write_atomically
from fastroc.files.errors import FileError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def check_destination(
    option: str, path: Path, suffixes: tuple[str, ...], inputs: Iterable[str | Path]
) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    given, target = f"{option} is {path}", Path(os.path.realpath(path))
    try:
        exists, has_folder = target.exists(), target.parent.is_dir()
    except OSError as error:
        raise FileError(f"{given}, which cannot be written: {error.strerror}.") from error
    if not has_folder:
        raise FileError(f"{given}, but the folder {target.parent} does not exist.")
    if (exists and not target.is_file()) or target.is_symlink():
        raise FileError(f"{given}, which is not a file. Name one, such as out{suffixes[0]}.")
    if exists and any(_is_same(target, source) for source in inputs):
        raise FileError(f"{given}, which is also an input. Name another file.")
    # Such as a file of data, caught by a shell pattern.
    if any(name.suffix.lower() not in suffixes for name in (path, target)):
        kind = suffixes[0][1:].upper()
        raise FileError(f"{given}, but it is written as {kind}. End it with {suffixes[0]}.")
    if not all(os.access(place, os.W_OK) for place in [target.parent, *[target] * exists]):
        raise FileError(f"{given}, where you have no permission to write.")


def _is_same(target: Path, source: str | Path) -> bool:
    try:
        return os.path.samestat(
            target.stat(), os.fstat(0) if source == "-" else Path(source).stat()
        )
    except OSError:
        return False


def write_output(path: Path, text: str) -> None:
    try:
        write_atomically(path, text)
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror}.") from error


def inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text
