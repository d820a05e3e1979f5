"""The few rows that are not negatives. Kept from the first pass, they spare reading the labels."""

from typing import NamedTuple

import numpy as np

from fastroc.files.labels import NEGATIVE
from fastroc.kernels.runtime import Array

MOST_MARKED = 1 << 21


class Marked(NamedTuple):
    """Rows of one file, in order, and the mark of each."""

    rows: Array
    marks: Array

    @staticmethod
    def among(marks: Array, start: int) -> "Marked":
        """From the marks of all the rows from `start` on."""
        rows = np.flatnonzero(marks != NEGATIVE)
        return Marked(rows + start, marks.take(rows))

    @staticmethod
    def joined(runs: list["Marked"]) -> "Marked":
        rows, marks = map(np.concatenate, zip(*runs, strict=True))
        order = np.argsort(rows, kind="stable")
        return Marked(rows.take(order), marks.take(order))

    def within(self, start: int, stop: int) -> "Marked":
        inside = slice(*self.rows.searchsorted([start, stop]))
        return Marked(self.rows[inside], self.marks[inside])

    def of_every_row(self, start: int, stop: int) -> Array:
        marks, inside = np.full(stop - start, NEGATIVE, np.int8), self.within(start, stop)
        marks[inside.rows - start] = inside.marks
        return marks
