"""The rows of one or several sheets, as arrays. Whole files and streamed chunks share this."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow

from fastroc.files.cells import as_names, as_text
from fastroc.files.labels import UNLABELLED, Classes, Cut
from fastroc.files.numeric import TOO_LONG, NumberReader, are_integers, long_integers
from fastroc.files.request import Request
from fastroc.files.sheet import Cells, Place, Sheet
from fastroc.kernels.runtime import Array

MISSING_SCORE = "Leave such rows out with --missing omit, or rank them last with --missing worst."
_NAME_ROLES = ("by", "groups")
TEXT_ROLES = ("id", "scaffolds", *_NAME_ROLES)

# What a column is for: "label", "weight", one of TEXT_ROLES, or the number of a model's scores.
Role = str | int
Batch = dict[Role, Any]


class Parsed(NamedTuple):
    """Some rows: labels as marks, text as Arrow, numbers as floats or else as masked integers."""

    cells: dict[Role, Cells]
    batch: Batch
    incomplete: set[Role]  # No other role has a missing number.

    @property
    def rows(self) -> range:
        cells = next(iter(self.cells.values()))
        return range(cells.start, cells.start + len(cells.values))


@dataclass(frozen=True)
class Part:
    """A sheet, and the position of the column that has each role in it."""

    sheet: Sheet
    columns: dict[Role, int]
    widened: frozenset[Role] = frozenset()  # Read as float64, since another file has them so.

    @classmethod
    def of(cls, sheet: Sheet, names: dict[Role, str]) -> "Part":
        return cls(sheet, {role: sheet.find(name) for role, name in names.items()})

    def cells(self) -> Iterator[list[Cells]]:
        return self.sheet.batches(list(self.columns.values()))

    def parse(
        self, batches: Iterable[list[Cells]], request: Request, classes: Classes
    ) -> Iterator[Parsed]:
        readers = {role: NumberReader(request.decimal_comma) for role in self.columns}

        def parsed(role: Role, cells: Cells) -> Any:
            if role in _NAME_ROLES:
                return as_names(cells.values)
            if role in TEXT_ROLES:
                # A mol block may start with an empty line.
                keep = role == "scaffolds" and cells.sheet.columns[cells.column] == "structure"
                return cells.values.cast(pyarrow.large_string()) if keep else as_text(cells.values)
            if role == "label" and request.cut is not None:
                return Cut.parse(request.cut).read(cells, readers[role])
            if role == "label":
                return classes.read(cells)
            numbers = readers[role].read(cells)
            if role != "weight" and (integers := long_integers(cells, numbers)) is not None:
                return np.ma.masked_array(integers, np.isnan(numbers))
            return numbers.astype(float, copy=False) if role in self.widened else numbers

        for batch in batches:
            by_role = dict(zip(self.columns, batch, strict=True))
            values = {role: parsed(role, cells) for role, cells in by_role.items()}
            yield Parsed(by_role, values, {role for role in readers if readers[role].met_missing})
        for reader in readers.values():
            reader.finish()


class Stack:
    """The rows of every part, one under another. A part that lacks a role has it missing."""

    def __init__(self, parts: list[Part], request: Request, classes: Classes) -> None:
        self.parts = parts
        batches: list[tuple[int, Batch]] = []
        self.starts = [0]
        for part in parts:
            self.starts.append(self.starts[-1])
            for parsed in part.parse(part.cells(), request, classes):
                batches.append((len(parsed.rows), parsed.batch))
                self.starts[-1] += len(parsed.rows)
        self.columns: Batch = {}
        for role in dict.fromkeys(role for part in parts for role in part.columns):
            pieces = [batch.pop(role) if role in batch else _gap(role, n) for n, batch in batches]
            self.columns[role] = self._joined(role, pieces or [_gap(role, 0)])

    def __len__(self) -> int:
        return self.starts[-1]

    def place(self, row: int | np.integer, role: Role) -> Place | None:
        """None where the row's file has no such column."""
        index = int(np.searchsorted(self.starts, row, "right")) - 1
        part = self.parts[index]
        if role not in part.columns:
            return None
        return Place(part.sheet, int(row) - self.starts[index], part.columns[role])

    def cell(self, row: int | np.integer, role: Role) -> Place:
        """The row's cell for `role`, or if it has none, for its id."""
        place = self.place(row, role) or self.place(row, "id")
        assert place is not None
        return place

    def _joined(self, role: Role, pieces: list[Any]) -> Any:
        if role in TEXT_ROLES:
            return pyarrow.concat_arrays(pieces)
        if not any(map(np.ma.isMaskedArray, pieces)):
            return np.concatenate(pieces)
        missing = np.concatenate([is_missing(piece) for piece in pieces])
        filled = [np.nan_to_num(np.ma.getdata(piece)) for piece in pieces]
        if not all(piece.dtype == np.int64 or are_integers(piece) for piece in filled):
            sizes = np.concatenate([np.abs(piece * (piece.dtype == np.int64)) for piece in filled])
            raise self.cell(np.argmax(sizes), role).error(TOO_LONG)
        return np.ma.masked_array(np.concatenate([p.astype(np.int64) for p in filled]), missing)


def _gap(role: Role, n_rows: int) -> Any:
    if role in TEXT_ROLES:
        return (as_names if role in _NAME_ROLES else as_text)(pyarrow.repeat("", n_rows))
    if role == "label":
        return np.full(n_rows, UNLABELLED, np.int8)
    return np.full(n_rows, np.nan, np.float32)  # The narrowest, so that it widens no scores.


def is_missing(scores: Array) -> Array:
    return np.ma.getmaskarray(scores) if np.ma.isMaskedArray(scores) else np.isnan(scores)
