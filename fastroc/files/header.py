"""Which of a file's first rows is its header."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fastroc.files.errors import FileError
from fastroc.files.sheet import Record, folded, is_blank

MOST_TITLES = 200
_NUMBER = re.compile(r"[+-]?\d*[.,]?\d+(e[+-]?\d+)?", re.IGNORECASE)


class Header(NamedTuple):
    n_found: int  # Of the wanted names.
    fits: bool  # It has several names, and the next row has as many cells.
    line: int
    names: list[str]
    n_titles: int
    data_above: Record | None = None

    def refuse_data_above(self, where: str) -> None:
        """Sorting a file by its scores leaves the header among the rows."""
        if self.data_above:
            line, cells = self.data_above
            raise FileError(
                f"{where} {line}: {', '.join(cells)[:80]!r} looks like data, but is above the "
                "header. Move the header to the top, or remove this if it is a title."
            )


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
    if not candidates:
        return None
    best = max(candidates.values(), key=lambda header: (header.n_found, header.fits))
    used = [at for at, name in enumerate(best.names) if folded(name) in names]
    return best._replace(data_above=_data_above(rows, best.n_titles, used))


def _data_above(rows: list[Record], header: int, used: list[int]) -> Record | None:
    """The first row over the header that fills the `used` columns as one under it does."""

    def numeric(cells: list[str]) -> tuple[bool, ...]:
        full = len(cells) == len(rows[header][1]) and all(cells[at].strip() for at in used)
        return tuple(bool(_NUMBER.fullmatch(cells[at].strip())) for at in used) if full else ()

    under = set(filter(any, (numeric(cells) for _, cells in rows[header + 1 :])))
    above = (row for row in rows[:header] if not row[1][0].startswith("#"))
    return next((row for row in above if numeric(row[1]) in under), None)
