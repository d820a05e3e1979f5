"""A column's cells as numbers."""

from contextlib import suppress

import numpy as np
import pyarrow
from pyarrow import compute, types

from fastroc.files.cells import NO_NUMBER_WORDS, as_array, as_text, matches
from fastroc.files.sheet import Cells, Place
from fastroc.kernels.keys import all_finite
from fastroc.kernels.runtime import Array

EXACT_INTEGERS = 2.0**53
TOO_LONG = (
    "an integer too long to hold exactly. Make every score an integer within 2^63, or add .0 to "
    "such scores to have them rounded to about 16 digits."
)
_NO_NUMBER = "which is not a finite number. Write it like -1234.5, or leave the cell empty."
_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$"
_THOUSANDS = r"^[+-]?[1-9]\d{0,2},\d{3}$"
_POINT_THOUSANDS = r"^[1-9]\d{0,2}\.\d{3}$"


class NumberReader:
    """Reads one column of one file, whose cells must agree on a decimal mark."""

    def __init__(self, decimal_comma: bool) -> None:
        self._decimal_comma = self._comma_is_certain = decimal_comma
        self._point_is_certain = self._has_integers = False
        self.met_missing = False
        self._point: Place | None = None
        self._comma: Place | None = None

    def read(self, cells: Cells) -> Array:
        """Floats, with NaN where missing."""
        values = cells.values
        if not (types.is_floating(values.type) or types.is_integer(values.type)):
            values = self._parse(cells)
        if values.type != pyarrow.float32():
            values = values.cast(pyarrow.float64(), safe=False)
        numbers = as_array(values.fill_null(np.nan) if values.null_count else values)
        if not all_finite(numbers):
            cells.refuse(np.isinf(numbers), _NO_NUMBER)
            self.met_missing = True
        return numbers

    def finish(self) -> None:
        if self._comma and not (self._comma_is_certain or self._comma.sheet.commas_are_decimal):
            raise self._comma.error(
                "in which the comma may mark decimals or thousands. Pass --decimal-comma, or save "
                "the numbers without separators."
            )
        if (
            self._point
            and not self._point_is_certain
            and (self._decimal_comma or self._has_integers)
        ):
            raise self._point.error(
                "in which the point may mark decimals or thousands. Save the numbers with decimal "
                "commas, and no separator of thousands."
            )

    def _parse(self, cells: Cells) -> pyarrow.Array:
        values = cells.values
        if not (types.is_string(values.type) or types.is_large_string(values.type)):
            values = as_text(values)
        try:
            numbers = values.cast(pyarrow.float64())
        except pyarrow.ArrowInvalid:
            values = compute.utf8_lower(as_text(values))
            missing = compute.is_in(values, pyarrow.array(NO_NUMBER_WORDS))
            values = compute.if_else(missing, None, values)
            numbers = self._parse_untidy(values, cells)
        self._point = self._point or _first_with(".", values, cells)
        self._weigh_points(values, cells)
        if self._point and self._comma:
            raise self._comma.error(
                f"but there is also {self._point}. Write every number with one decimal mark, and "
                "no separator of thousands."
            )
        return numbers

    def _weigh_points(self, text: pyarrow.Array, cells: Cells) -> None:
        """Where commas mark decimals, 1.200 beside 850 may well be 1200."""
        if not (self._decimal_comma or cells.sheet.commas_are_decimal):
            self._point_is_certain = True
        elif not self._point_is_certain:
            self._has_integers |= bool(matches(text, r"^[1-9]\d{0,2}$").any())
            if self._point:
                certain = matches(text, r"\.") & ~matches(text, _POINT_THOUSANDS)
                self._point_is_certain = bool(certain.any())

    def _parse_untidy(self, text: pyarrow.Array, cells: Cells) -> pyarrow.Array:
        with suppress(pyarrow.ArrowInvalid):
            return text.cast(pyarrow.float64())
        text = compute.replace_substring(text, "\N{MINUS SIGN}", "-")
        for word, number in (("true", "1"), ("false", "0")):
            text = compute.if_else(compute.equal(text, word), number, text)
        cells.refuse(~matches(text, _NUMBER, True), _NO_NUMBER)
        self._comma = self._comma or _first_with(",", text, cells)
        if self._comma and not self._comma_is_certain:
            certain = matches(text, ",") & ~matches(text, _THOUSANDS)
            self._comma_is_certain = bool(certain.any())
        return compute.replace_substring(text, ",", ".").cast(pyarrow.float64())


def long_integers(cells: Cells, numbers: Array) -> Array | None:
    """The cells as 64-bit integers, if floats have rounded some, which would make false ties."""
    if types.is_floating(cells.values.type):
        return None
    if not max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers)) >= EXACT_INTEGERS:
        return None
    text = as_text(cells.values)
    rows = np.flatnonzero(matches(text, r"^[+-]?\d+$") & (np.abs(numbers) >= EXACT_INTEGERS))
    exact = [int(cell) for cell in text.take(rows).to_pylist()]
    rounded = [row for row, n in zip(rows, exact, strict=True) if n != int(numbers[row])]
    if not rounded:
        return None
    others = np.nan_to_num(numbers)
    others[rows] = 0
    if not are_integers(others) or not -(2**63) <= min(exact) <= max(exact) < 2**63:
        raise cells.place(rounded[0]).error(TOO_LONG)
    integers = others.astype(np.int64)
    integers[rows] = exact
    return integers


def are_integers(numbers: Array) -> bool:
    return bool(np.all((numbers % 1 == 0) & (np.abs(numbers) < 2.0**63)))


def _first_with(mark: str, text: pyarrow.Array, cells: Cells) -> Place | None:
    found = compute.indices_nonzero(compute.match_substring(text, mark))
    return cells.place(found[0].as_py()) if len(found) else None
