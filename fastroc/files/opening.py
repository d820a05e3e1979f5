"""From what the user typed to sheets: patterns, standard input, and each file's format."""

import glob
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from fastroc.files.delimited import DelimitedSheet, IdList
from fastroc.files.errors import FileError
from fastroc.files.formats import SdfSheet, Worksheet
from fastroc.files.parquet import ParquetSheet
from fastroc.files.request import PathLike, Request
from fastroc.files.sheet import File, Sheet, Stamp
from fastroc.files.text import Text
from fastroc.scale.limits import memory_budget

STANDARD_INPUT = "-"
_BLOCK = 1 << 20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SDF_NAME = re.compile(r"\.(sdf|sd)(\.gz)?$", re.IGNORECASE)


def expand(patterns: Iterable[PathLike]) -> list[str]:
    """The files that paths and patterns name. One that exists is never taken for a pattern."""
    paths: list[str] = []
    for pattern in (os.fspath(given) for given in patterns):
        if pattern == STANDARD_INPUT or os.path.exists(pattern):  # noqa: PTH110  It never raises.
            paths.append(pattern)
        elif matches := sorted(glob.glob(os.path.expanduser(pattern), recursive=True)):  # noqa: PTH111, PTH207
            paths += matches
        else:
            fault = "matches no file" if "*" in pattern else "does not exist"
            raise FileError(f"{pattern} {fault}.")
    seen: dict[object, str] = {}
    for path in paths:
        if path != STANDARD_INPUT and not Path(path).exists():
            raise FileError(f"{path} is a link to a file that does not exist.")
        if Path(path).is_dir():
            raise FileError(f"{path} is a folder. Name its files, as in '{Path(path, '*.csv')}'.")
        if (key := os.path.realpath(path)) in seen:
            raise FileError(f"{seen[key]} and {path} are one file, whose rows would count twice.")
        seen[key] = path
    return paths


@contextmanager
def files_at(paths: Sequence[str]) -> Iterator[list[File]]:
    """A pipe is copied to a temporary file, since an error's line is found by reading again."""
    with ExitStack() as stack:

        def copy(stream: BinaryIO, name: str) -> File:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fastroc-")), "in")
            with path.open("wb") as target:
                while block := stream.read(_BLOCK):
                    if target.tell() > memory_budget():
                        raise FileError(f"{name} is larger than memory. Save it as a file first.")
                    target.write(block)
            return File(path, name, Stamp.of(path), piped=True)

        files = []
        try:
            for path in paths:
                if path == STANDARD_INPUT:
                    files.append(copy(sys.stdin.buffer, "standard input"))
                elif Path(path).is_file():
                    files.append(File(Path(path).absolute(), path, Stamp.of(Path(path))))
                else:
                    files.append(copy(stack.enter_context(Path(path).open("rb")), path))
            yield files
        except OSError as error:
            if error.filename is None:
                raise
            raise FileError(f"{error.filename} cannot be read: {error.strerror}.") from error


def open_sheet(
    file: File, wanted: Sequence[str], request: Request, *, of_labels: bool = False
) -> Sheet:
    """Formats are told by their content, since standard input has no name."""
    with file.path.open("rb") as raw:
        start = raw.read(4)
    if start == b"PAR1" and (file.piped or file.path.suffix.lower() not in (".csv", ".tsv")):
        return ParquetSheet(file)
    if start in _WORKBOOKS:
        if of_labels:
            return Worksheet(file, wanted, request.labels_sheet, "--labels-sheet")
        return Worksheet(file, wanted, request.sheet, "--sheet")
    text = Text(file, request.encoding)
    if _SDF_NAME.search(file.name) or _starts_a_molecule(text):
        return SdfSheet(file)
    sheet = DelimitedSheet(text, wanted, request.n_jobs)
    if of_labels and request.actives is not None and not sheet.has(wanted[0]):
        return IdList(text, wanted[0])
    return sheet


def _starts_a_molecule(text: Text) -> bool:
    return any(line.rstrip().endswith((" V2000", " V3000")) for line in islice(text.lines(), 3, 4))
