"""Which of a file's first rows is its header."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fastroc.files.sheet import Record, folded, is_blank

MOST_TITLES = 200


class Header(NamedTuple):
    n_found: int  # Of the wanted names.
    fits: bool  # It has several names, and the next row has as many cells.
    line: int
    names: list[str]
    n_titles: int


def find_header(records: Iterable[Record], wanted: Sequence[str]) -> Header | None:
    """The first row with the most of the `wanted` names, so that no row of data is taken for it."""
    rows = [(line, cells) for line, cells in records if not is_blank(cells)]
    names = set(map(folded, wanted))
    candidates: dict[tuple[str, ...], Header] = {}
    for index, (line, cells) in enumerate(rows):
        stripped = [cell.strip() for cell in cells]
        if folded(stripped[0].lstrip("#")) in names - {folded(cell) for cell in cells}:
            stripped[0] = stripped[0].lstrip("#").strip()
        width = len(rows[min(index + 1, len(rows) - 1)][1])
        fits = sum(map(bool, stripped)) > 1 and width == len(cells)
        n_found = len(names.intersection(map(folded, stripped)))
        candidates.setdefault(tuple(stripped), Header(n_found, fits, line, stripped, index))
    return max(candidates.values(), key=lambda header: (header.n_found, header.fits), default=None)
