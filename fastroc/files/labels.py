"""A column's cells as positives and negatives."""

import math
import operator
import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from pyarrow import compute, types

from fastroc.files.cells import MISSING_WORDS, as_array, as_names, as_text, matches
from fastroc.files.errors import FileError
from fastroc.files.numeric import NumberReader
from fastroc.files.sheet import Cells, Place, folded
from fastroc.inputs.errors import listing
from fastroc.inputs.labels import zero_one_labels
from fastroc.kernels.runtime import Array

UNLABELLED, NEGATIVE, POSITIVE = -1, 0, 1

Class = Decimal | str

_NUMERAL = re.compile(r"[+-]?(\d+(\.\d*|,0{1,2})?|\.\d+)(e[+-]?\d{1,3})?")
_TRUTH = {"true": Decimal(1), "false": Decimal(0)}
# Each class that is plainly the positive one, and those beside which it is so.
_OPPOSITES: dict[Class, tuple[Class, ...]] = {
    Decimal(1): (Decimal(0), Decimal(-1)),
    "yes": ("no",),
    "y": ("n",),
    "t": ("f",),
    "active": ("inactive", "decoy"),
    "positive": ("negative",),
    "pos": ("neg",),
}
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_BOUND = r"^\s*([<>]=?|[≤≥])\s*"


def class_of(text: str) -> Class | None:
    """The class that a label names, whatever its case, padding or decimals; None if missing."""
    word = folded(text).replace("\N{MINUS SIGN}", "-")
    if word in MISSING_WORDS:
        return None
    return Decimal(word.replace(",", ".")) if _NUMERAL.fullmatch(word) else _TRUTH.get(word, word)


def as_truth(marks: Array) -> Array:
    """True for a positive, and masked where there is no label."""
    if marks.min(initial=NEGATIVE) == UNLABELLED:
        return np.ma.masked_array(marks == POSITIVE, marks == UNLABELLED)
    return marks.view(bool)


@dataclass
class Classes:
    """The classes met so far. Which is positive needs no first look, so chunks can go anywhere."""

    positive: str | None
    counts: Counter[Class] = field(default_factory=Counter)
    firsts: dict[Class, tuple[str, Place]] = field(default_factory=dict)  # Spelling, and cell.

    def read(self, cells: Cells) -> Array:
        """POSITIVE, NEGATIVE or UNLABELLED for each cell."""
        codes, texts = _distinct(cells)
        marks = np.full(len(texts), UNLABELLED, np.int8)
        few = len(texts) <= 2
        n_ones = int(np.count_nonzero(codes)) if few else 0
        counts = (
            [len(codes) - n_ones, n_ones] if few else np.bincount(codes, None, len(texts)).tolist()
        )
        # The commonest first, so that a column of measurements is refused after three values.
        for code in sorted(range(len(texts)), key=counts.__getitem__, reverse=True):
            if counts[code] and (label := class_of(texts[code])) is not None:
                marks[code] = self._is_positive(label)
                self.counts[label] += counts[code]
                if label not in self.firsts:
                    self.firsts[label] = texts[code], cells.place(np.argmax(codes == code))
                    self._refuse_a_third()
        return codes.astype(np.int8, copy=False) if marks.tolist() == [0, 1] else marks.take(codes)

    def add(self, other: "Classes") -> None:
        self.counts += other.counts
        self.firsts = other.firsts | self.firsts
        self._refuse_a_third()

    def positive_name(self, column: str) -> str:
        """As the file writes it, once all is read."""
        spellings = {label: spelling for label, (spelling, _) in self.firsts.items()}
        holds = f"Column {column!r} holds {listing(sorted(spellings.values())) or 'no labels'}"
        if len(spellings) < 2:
            raise FileError(f"{holds}, but both a positive and a negative class are needed.")
        negative, positive = sorted(spellings, key=self._is_positive)
        if self.positive is None and negative not in _OPPOSITES.get(positive, ()):
            raise FileError(f"{holds}. Say which is the positive class with --positive.")
        if not self._is_positive(positive):
            raise FileError(f"{holds}, but --positive is {self.positive!r}. Set it to one of them.")
        return spellings[positive]

    def _is_positive(self, label: Class) -> bool:
        return label in _OPPOSITES if self.positive is None else label == class_of(self.positive)

    def _refuse_a_third(self) -> None:
        """Blame a label outside the two commonest, since a slip may come before them."""
        if len(self.counts) > 2:
            one, other, third = (self.firsts[label] for label, _ in self.counts.most_common(3))
            raise third[1].error(
                f"a third label beside {listing(sorted([one[0], other[0]]))}. --label needs two "
                "classes; leave a cell empty where the class is unknown. For measured values, say "
                "which are positive, as in --cut '>=6'."
            )


def _distinct(cells: Cells) -> tuple[Array, list[str]]:
    values = cells.values
    # Zeros and ones are the usual case, and far quicker to check for than to hash.
    if not values.null_count and types.is_boolean(values.type):
        return as_array(values).view(np.int8), ["false", "true"]
    numeric = types.is_integer(values.type) or types.is_floating(values.type)
    if numeric and not values.null_count and (ones := zero_one_labels(as_array(values), 1)):
        return ones.mask().view(np.int8), ["0", "1"]
    names = as_names(values)
    return as_array(names.indices), names.dictionary.to_pylist()


class Cut(NamedTuple):
    """Which measured values are positive."""

    sign: str
    limit: float

    @classmethod
    def parse(cls, text: str) -> "Cut":
        sign = next((sign for sign in _COMPARISONS if text.strip().startswith(sign)), "")
        try:
            limit = float(text.strip().removeprefix(sign))
        except ValueError:
            limit = math.nan
        if not math.isfinite(limit):
            raise FileError(f"--cut is {text!r}. Write it in quotes like '>=6' or '<10'.")
        return cls(sign or ">=", limit)

    def read(self, cells: Cells, reader: NumberReader) -> Array:
        """A bound such as "<5" has a class if every value that it allows has the same one."""
        if types.is_floating(cells.values.type) or types.is_integer(cells.values.type):
            return self._marks(reader.read(cells))
        text = as_text(cells.values)
        if not (bounded := matches(text, _BOUND)).any():
            return self._marks(reader.read(cells))
        bare = compute.replace_substring_regex(text, _BOUND, "")
        nearest = reader.read(cells._replace(values=bare))
        farthest = np.where(matches(text, "^[<≤]"), -np.inf, np.inf)
        marks = self._marks(
            np.where(matches(text, "^[<>][^=]"), np.nextafter(nearest, farthest), nearest)
        )
        cells.refuse(
            bounded & (marks != self._marks(farthest)),
            f"which may lie on either side of --cut '{self.sign}{self.limit:.15g}'. Leave the cell "
            "empty if its class is unknown.",
        )
        return marks

    def _marks(self, measured: Array) -> Array:
        marks = _COMPARISONS[self.sign](measured, self.limit).astype(np.int8)
        marks[np.isnan(measured)] = UNLABELLED
        return marks

    def positive_name(self, column: str) -> str:
        return f"{column} {self.sign} {self.limit:.15g}"
