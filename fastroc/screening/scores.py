"""A screen's scores as a CSV file, with one row for each molecule."""

import math
from pathlib import Path

import numpy as np

from fastroc.files.outputs import inert, write_output
from fastroc.kernels.runtime import Array
from fastroc.screening.search import Library, Search


def write_scores(path: Path, library: Library, searches: list[Search]) -> None:
    """Replace `path` once all is written. Repeats are columns, so no compound is listed twice."""
    columns = {
        kind if len(searches) == 1 else f"{kind}_{repeat}": scores
        for repeat, search in enumerate(searches, 1)
        for kind, scores in search.scores.items()
    }
    parts = (library.actives, library.decoys)
    ids = (inert(name).replace('"', '""') for part in parts for name in part.ids)
    rows = zip(
        (f'"{name}"' for name in ids),
        (str(line or "") for part in parts for line in part.lines),
        *map(_as_text, [library.is_active.astype(int), *columns.values()]),
        strict=True,
    )
    header = "id", "line", "active", *columns
    write_output(path, "\n".join([",".join(header), *map(",".join, rows), ""]))


def _as_text(numbers: Array) -> list[str]:
    """Similarities take few values, and spelling one out is most of the cost of writing it."""
    values, at = np.unique(numbers, return_inverse=True)
    texts = ["" if math.isnan(value) else repr(value) for value in values.tolist()]
    return np.array(texts, object)[at].tolist()
