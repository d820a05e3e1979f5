"""Fingerprints packed into words, with how they were made and which rows failed."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from fastroc.inputs.errors import first_row
from fastroc.inputs.memory import check_memory
from fastroc.inputs.options import check_integer
from fastroc.kernels.runtime import Array

KINDS = ("morgan", "rdkit", "atom_pair", "torsion", "maccs")
MOST_BITS = 1 << 20


@dataclass(frozen=True)
class Settings:
    """`kind` is one of KINDS, or an FPS file's own type: None if it states none."""

    kind: str | None
    n_bits: int
    radius: int | None = None

    def __post_init__(self) -> None:
        check_integer("n_bits", self.n_bits, 1, MOST_BITS)

    @property
    def n_words(self) -> int:
        return -(-self.n_bits // 64)

    def agrees_with(self, other: "Settings") -> bool:
        """Whether their bits can be compared. Of an unknown kind, only the length is known."""
        unknown = self.kind is None or other.kind is None
        return self.n_bits == other.n_bits and (unknown or self == other)

    def __str__(self) -> str:
        radius = "" if self.radius is None else f", radius {self.radius}"
        return f"{self.kind or 'unknown kind'}{radius}, {self.n_bits:,} bits"


@dataclass(frozen=True, eq=False, repr=False)
class Fingerprints:
    """A row of `words` for each molecule: bit `i` is bit `i % 64` of word `i // 64`.

    `failures` gives the reason for each row that did not parse. Such a row keeps its place, and
    its words are zeros. `ids` is None unless the molecules came from a file.
    """

    words: Array
    settings: Settings
    failures: dict[int, str] = field(default_factory=dict)
    ids: list[str] | None = None

    def __post_init__(self) -> None:
        words, settings = self.words, self.settings
        if not isinstance(settings, Settings):
            raise TypeError(f"settings must be a Settings, not a {type(settings).__name__}.")
        if not (isinstance(words, np.ndarray) and words.dtype.str[1:] == "u8"):
            raise TypeError("words must be a NumPy array of uint64.")
        if words.shape[1:] != (settings.n_words,):
            raise ValueError(
                f"words must have {settings.n_words:,} in each row, for {settings.n_bits:,} bits, "
                f"but its shape is {words.shape}."
            )
        rows = range(len(words))
        if not isinstance(self.failures, dict) or not all(
            isinstance(row, Integral) and int(row) in rows for row in self.failures
        ):
            raise ValueError(f"failures must map row numbers below {len(rows):,} to reasons.")
        if self.ids is not None and not (isinstance(self.ids, list) and len(self.ids) == len(rows)):
            raise ValueError(f"ids must be a list with an entry for each of {len(rows):,} rows.")

    @cached_property
    def valid(self) -> Array:
        """Whether each row holds a fingerprint."""
        valid = np.ones(len(self), bool)
        valid[list(self.failures)] = False
        valid.flags.writeable = False
        return valid

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, rows: Any) -> "Fingerprints":
        """The rows picked by a mask, a slice, or one or more row numbers."""
        if isinstance(rows, slice):
            picked, words = np.arange(*rows.indices(len(self))), self.words[rows]
        else:
            index = np.atleast_1d(rows)
            if isinstance(rows, tuple) or index.ndim != 1:
                raise IndexError("Fingerprints are indexed by row; for bits, use to_dense().")
            index = index if index.size else np.empty(0, int)
            words = self.words[index]
            picked = (
                np.flatnonzero(index)
                if index.dtype == bool
                else index.astype(int) % max(len(self), 1)
            )
        failed = np.flatnonzero(~self.valid[picked]).tolist()
        failures = {row: self.failures[picked[row]] for row in failed}
        ids = None if self.ids is None else [self.ids[row] for row in picked.tolist()]
        return Fingerprints(words, self.settings, failures, ids)

    def to_dense(self) -> Array:
        """A uint8 matrix of 0 and 1 with a column for each bit, as scikit-learn takes."""
        self.require_valid("These fingerprints")
        check_room(len(self), self.settings.n_bits)
        packed = np.ascontiguousarray(self.words, "<u8").view(np.uint8)
        return np.unpackbits(packed, axis=1, count=self.settings.n_bits, bitorder="little")

    def require_valid(self, name: str) -> None:
        if self.failures:
            raise ValueError(
                f"{name} include a molecule that did not parse, at {first_row(~self.valid)}: "
                f"{self.failures[min(self.failures)]}. Select the rest with fps[fps.valid], and "
                "any labels with y[fps.valid]."
            )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        # Otherwise NumPy would index each row, and each row of that, without end.
        raise TypeError("Fingerprints are not an array: pass .to_dense() or .words.")

    def __repr__(self) -> str:
        failed = f", {len(self.failures):,} not parsed" if self.failures else ""
        return f"<Fingerprints: {len(self):,} rows{failed}; {self.settings}>"


def check_room(n_rows: int, row_bytes: int) -> None:
    what = f"{n_rows:,} rows of {row_bytes:,} bytes"
    check_memory(n_rows * row_bytes, what, "Use fewer bits, or fewer rows at a time")
