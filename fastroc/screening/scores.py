"""A screen's scores as a CSV file, with one row for each molecule."""

import csv
import io
import math
from pathlib import Path

from fastroc.files.outputs import inert, write_output
from fastroc.screening.search import Library, Search


def write_scores(path: Path, library: Library, searches: list[Search]) -> None:
    """Replace `path` once all is written. Repeats are columns, so no compound is listed twice."""
    columns = {
        kind if len(searches) == 1 else f"{kind}_{repeat}": scores
        for repeat, search in enumerate(searches, 1)
        for kind, scores in search.scores.items()
    }
    parts = (library.actives, library.decoys)
    rows = zip(
        (inert(name) for part in parts for name in part.ids),
        (line for part in parts for line in part.lines),
        map(int, library.is_active),
        *(map(_as_number, scores) for scores in columns.values()),
        strict=True,
    )
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["id", "line", "active", *columns])
    writer.writerows(rows)
    write_output(path, text.getvalue())


def _as_number(score: float) -> float | None:
    return None if math.isnan(score) else float(score)
