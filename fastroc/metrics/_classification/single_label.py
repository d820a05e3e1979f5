"""True and predicted labels with one class a row."""

from typing import Any, Self

import numpy as np

from fastroc.inputs.classes import encode_pair
from fastroc.inputs.errors import listing
from fastroc.inputs.labels import zero_one_labels
from fastroc.inputs.memory import check_memory
from fastroc.kernels.pairs import FN, TP
from fastroc.kernels.runtime import Array
from fastroc.metrics._classification.counting import (
    Counted,
    count_labels,
    count_square,
    count_wrong,
)

_INT64 = np.dtype(np.int64)
_COUNTED_AS_GIVEN = frozenset(map(np.dtype, ["i8", "i4", "?"]))
_PACKED_ROWS = 1 << 12  # From here on, zeros and ones of other dtypes are packed sooner than cast.


class SingleLabel:
    """Two vectors of labels, counted when a metric first asks."""

    def __init__(
        self,
        truth: Array,
        guess: Array,
        weights: Array | None,
        names: tuple[str, str] = ("y_true", "y_pred"),
        weights_count_rows: bool = False,
    ) -> None:
        self.weights, self.names = weights, names
        self.weighted = weights is not None and not weights_count_rows  # By the user.
        self.dtypes = truth.dtype, guess.dtype
        self._labels: Array | None = None  # What the integers stand for, if not themselves.
        self._counted: Counted | None = None
        first, second = _as_integers(truth), _as_integers(guess)
        if first is None or second is None:
            self._encode(truth, guess)
        else:
            self._truth, self._guess = first, second

    def right_and_wrong(self) -> tuple[Any, Any]:
        """The weight of the rows that are predicted rightly, and of the others."""
        if self.weights is None:
            n_wrong = count_wrong(self._truth, self._guess)
            return float(len(self._truth) - n_wrong), float(n_wrong)
        table = self._count().table
        return float(table[TP].sum()), float(table[FN].sum())

    def has_a_right_row(self) -> bool:
        return bool(np.count_nonzero(self._count().table[TP]))

    def classes(self) -> Array:
        """Those of either vector, sorted, whatever the weight of their rows."""
        _, present, lowest, _ = self._count()
        values = present + lowest if lowest else present
        return values if self._labels is None else self._labels[values]

    def table(self) -> Array:
        """tn, fp, fn and tp, with a column for each class."""
        table, present, _, _ = self._count()
        return table if len(present) == table.shape[1] else table.take(present, 1)

    def matrix(self, labels: Array | None) -> Array:
        """A row for each true class and a column for each predicted one."""
        _, present, _, square = self._count()
        if labels is None and square is not None:
            if len(present) == len(square):
                return square
            return square.take(present, 0).take(present, 1)
        size = len(present if labels is None else labels)
        check_memory(
            2 * 8 * size**2,  # With room to normalise it.
            f"The cells of a confusion matrix of {size:,} classes",
            "Choose some with labels, or use multilabel_confusion_matrix, which has four a class",
        )
        return count_square(*self.among(labels), size)

    def among(self, labels: Array | None) -> tuple[Array, Array, Array | None]:
        """Rows with the same counts, as positions in `labels`. Other classes' are left out."""
        table, present, _, square = self._count()
        if square is None:
            truth, guess = self._columns(self._truth), self._columns(self._guess)
            weights = self.weights
        else:
            truth, guess = square.nonzero()
            weights = square[truth, guess]
        positions = np.full(table.shape[1], -1)
        positions[present] = (
            np.arange(len(present)) if labels is None else positions_in(labels, self.classes())
        )
        truth, guess = positions.take(truth), positions.take(guess)
        if labels is None:
            return truth, guess, weights
        if truth.max(initial=-1) < 0 and not (positions[self._columns(self._truth)] >= 0).any():
            raise ValueError(
                f"labels ({listing(labels) or 'empty'}) has none of the classes in "
                f"{self.names[0]}. List some of those, or leave labels out."
            )
        kept = np.flatnonzero((truth | guess) >= 0)
        return truth[kept], guess[kept], None if weights is None else weights[kept]

    def restricted(self, labels: Array) -> Self:
        return type(self)(*self.among(labels))

    def _columns(self, integers: Array) -> Array:
        return np.subtract(integers, self._count().lowest, dtype=_INT64)

    def _count(self) -> Counted:
        if self._counted is None:
            counted = count_labels(self._truth, self._guess, self.weights)
            if counted is None:
                self._encode(self._truth, self._guess)
                return self._count()
            if self.weights is not None and self.weights.min(initial=1) <= 0:
                # A class whose rows weigh nothing is still a class.
                rows = count_labels(self._truth, self._guess, None)
                assert rows is not None
                counted = counted._replace(present=rows.present)
            self._counted = counted
        return self._counted

    def _encode(self, truth: Array, guess: Array) -> None:
        self._truth, self._guess, self._labels = encode_pair((truth, guess), self.names)


def positions_in(known: Array, wanted: Array) -> Array:
    """Where each of `wanted` last stands in `known`, or -1."""
    position_of = {label: position for position, label in enumerate(known.tolist())}
    return np.array([position_of.get(label, -1) for label in wanted.tolist()], np.intp)


def _as_integers(labels: Array) -> Array | None:
    """The same numbers in a dtype that the kernels take; None if they are not all int64."""
    if labels.dtype in _COUNTED_AS_GIVEN:
        return np.ascontiguousarray(labels)
    if labels.dtype.kind not in "iuf":
        return None
    if len(labels) >= _PACKED_ROWS and (bits := zero_one_labels(labels)):
        return bits.mask()
    with np.errstate(invalid="ignore", over="ignore"):
        integers = labels.astype(_INT64)
    return integers if labels.dtype.kind == "i" or (integers == labels).all() else None
