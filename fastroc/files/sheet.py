"""A table in a file of any format: its columns, its cells in batches, and where each cell is."""

import difflib
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow

from fastroc.files.errors import FileError
from fastroc.kernels.runtime import Array

BLANK = " \t"
_SUMS = ("total", "totals", "grand total", "subtotal")
TOTALS = (*_SUMS, "sum", "mean", "average", "avg", "median", "std", "stdev", "count")
_STATISTICS = (*TOTALS, "min", "max", "sd", "n")  # Those added count only under one of TOTALS.
_RECORDS_AT_ONCE = 1 << 14
_MOST_ROWS_COUNTED = 20_000_000  # Finding a line takes about a second for each million.
_MOST_LISTED = 40

Record = tuple[int, list[str]]  # A line's number, and the cells that start on it.


class Stamp(NamedTuple):
    size: int
    modified: int
    inode: int

    @classmethod
    def of(cls, path: Path) -> "Stamp":
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, status.st_ino)


class File(NamedTuple):
    path: Path
    name: str  # What messages call it.
    stamp: Stamp  # From before it was first read.
    piped: bool = False  # Then `path` is a temporary copy.

    def changed(self) -> FileError:
        return FileError(
            f"{self.name} changed while it was being read. Run again once it is whole."
        )


class Sheet(ABC):
    """Rows are numbered from 0, under the header. Those with nothing in any cell do not count."""

    columns: list[str]
    n_titles = 0  # Lines with text above the header.
    commas_are_decimal = False
    batch_rows = 1 << 18
    n_jobs: int | None = None

    def __init__(self, file: File) -> None:
        self.file, self.name = file, file.name

    @abstractmethod
    def batches(self, columns: Sequence[int]) -> Iterator[list["Cells"]]:
        """The cells of `columns`, for some rows at a time, in order."""

    def locate(self, row: int, column: int) -> tuple[str, str]:
        """Where a cell is, as a person would look for it, and its text."""
        for (cells,) in self.batches([column]):
            if row < cells.start + len(cells.values):
                value = cells.values[row - cells.start].as_py()
                return f"data row {row + 1}", "" if value is None else str(value)
        raise self.file.changed()

    def estimated_rows(self) -> int:
        """Without reading them. 0 for formats that are loaded whole when opened."""
        return 0

    def is_float32(self, column: int) -> bool:
        return False

    def cell_error(self, row: int, column: int, complaint: str) -> FileError:
        place, text = self.locate(row, column)
        return FileError(
            f"{self.name}, {place}: column {self.columns[column]!r} has {text[:80]!r}, {complaint}"
        )

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.columns)

    def find(self, name: str) -> int:
        """The position of the column `name`, in other letter case if none is spelled just so."""
        names, wanted = list(map(folded, self.columns)), folded(name)
        exact = [at for at, column in enumerate(self.columns) if column == name.strip()]
        matches = exact or [at for at, column in enumerate(names) if column == wanted]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise FileError(f"{self.name} has {len(matches)} columns called {name!r}. Rename them.")
        nearest = difflib.get_close_matches(wanted, names, 1, 0.5)
        unlisted = len(names) - _MOST_LISTED
        raise FileError(
            f"{self.name} has no column {name!r}."
            + (f" Did you mean {self.columns[names.index(nearest[0])]!r}?" if nearest else "")
            + f" Its columns are {', '.join(repr(c[:80]) for c in self.columns[:_MOST_LISTED])}"
            + (f" and {unlisted:,} more." if unlisted > 0 else ".")
        )

    def _numbered(
        self, batches: Iterable[Sequence[pyarrow.Array]], columns: Sequence[int], start: int = 0
    ) -> Iterator[list["Cells"]]:
        for arrays in batches:
            if n_rows := len(arrays[0]):
                yield [Cells(self, at, start, v) for at, v in zip(columns, arrays, strict=True)]
                start += n_rows


class RecordSheet(Sheet):
    """A sheet whose rows come as lists of text."""

    unit = "line"

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """The rows, each with a cell for every column."""

    def batches(self, columns: Sequence[int], start: int = 0) -> Iterator[list["Cells"]]:
        rows = islice(self._without_totals(columns), start, None)
        batches = (
            [pyarrow.array([cells[at] for cells in some], pyarrow.string()) for at in columns]
            for some in iter(lambda: list(islice(rows, _RECORDS_AT_ONCE)), [])
        )
        return self._numbered(batches, columns, start)

    def _without_totals(self, columns: Sequence[int]) -> Iterator[list[str]]:
        """A word such as "mean" may be a name, in a full row with other data under it."""
        for (line, cells), (_, following) in pairwise(chain(self.records(), [(0, [])])):
            if (word := _first_word(cells)) in TOTALS and (
                word in _SUMS
                or not (following and all(cells[at].strip() for at in columns))
                or _first_word(following) in set(_STATISTICS) - {word}
            ):
                at = next(at for at, cell in enumerate(cells) if cell.strip())
                raise FileError(
                    f"{self.name}, {self.unit} {line}: column {self.columns[at]!r} has "
                    f"{cells[at]!r}, so this looks like a row of totals. Remove it."
                )
            yield cells

    def locate(self, row: int, column: int) -> tuple[str, str]:
        if row >= _MOST_ROWS_COUNTED:
            return super().locate(row, column)
        for line, cells in islice(self.records(), row, None):
            return f"{self.unit} {line}", cells[column]
        raise self.file.changed()


class Cells(NamedTuple):
    """Some rows of one column: text, or in Parquet the column's own type."""

    sheet: Sheet
    column: int
    start: int
    values: pyarrow.Array

    def place(self, row: int | np.integer) -> "Place":
        return Place(self.sheet, self.start + int(row), self.column)

    def refuse(self, flagged: Array, complaint: str) -> None:
        if flagged.any():
            raise self.place(np.argmax(flagged)).error(complaint)


class Place(NamedTuple):
    """A cell. Finding its line means reading the file again, so that waits for an error."""

    sheet: Sheet
    row: int
    column: int

    def error(self, complaint: str) -> FileError:
        return self.sheet.cell_error(self.row, self.column, complaint)

    def __str__(self) -> str:
        place, text = self.sheet.locate(self.row, self.column)
        return f"{text[:80]!r} in {self.sheet.name}, {place}"


def folded(name: str) -> str:
    """A name without its letter case, Unicode form or stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _first_word(cells: Sequence[str]) -> str:
    return next(filter(str.strip, cells), "").lower().strip(" :")


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip(BLANK)
