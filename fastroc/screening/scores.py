"""A screen's scores as a CSV file, with one row for each molecule."""

import csv
import io
import math
from collections.abc import Iterable
from pathlib import Path

from fastroc.atomic import write_atomically
from fastroc.files.errors import FileError
from fastroc.screening.search import Library, Search

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    if not path.parent.is_dir():
        raise FileError(f"--scores is {path}, but the folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise FileError(f"--scores is {path}, which is not a file. Name one, such as scores.csv.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise FileError(f"--scores is {path}, which is also an input. Name another file.")
    if path.suffix.lower() != ".csv":  # Such as decoys.smi, caught by a shell pattern.
        raise FileError(f"--scores is {path}, but scores are written as CSV. End it with .csv.")


def write_scores(path: Path, library: Library, searches: list[Search]) -> None:
    """Replace `path` once all is written. Repeats are columns, so no compound is listed twice."""
    columns = {
        kind if len(searches) == 1 else f"{kind}_{repeat}": scores
        for repeat, search in enumerate(searches, 1)
        for kind, scores in search.scores.items()
    }
    parts = (library.actives, library.decoys)
    rows = zip(
        (_as_text(name) for part in parts for name in part.ids),
        (line for part in parts for line in part.lines),
        map(int, library.is_active),
        *(map(_as_number, scores) for scores in columns.values()),
        strict=True,
    )
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["id", "line", "active", *columns])
    writer.writerows(rows)
    try:
        write_atomically(path, text.getvalue())
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror}.") from error


def _as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from running an id as a formula."""
    return f"'{name}" if name.lstrip(" ").startswith(_FORMULA_STARTS) else name


def _as_number(score: float) -> float | None:
    return None if math.isnan(score) else float(score)
