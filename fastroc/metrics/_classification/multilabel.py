"""True and predicted labels as indicator matrices."""

from typing import Any

import numpy as np

from fastroc.inputs.errors import listing
from fastroc.inputs.indicators import is_sparse
from fastroc.kernels.pairs import FN, FP, count_dense, count_marks, count_sparse, mark_entries
from fastroc.kernels.runtime import Array

_ONES = np.empty(0)
_NARROW = 8  # Up to this many columns, sparse matrices are counted sooner as dense ones.


class Multilabel:
    """Two checked indicator matrices of one shape."""

    def __init__(self, truth: Any, guess: Any, weights: Array | None, whole_weights: bool) -> None:
        if is_sparse(truth) != is_sparse(guess) or truth.shape[1] <= _NARROW:
            truth, guess = _dense(truth), _dense(guess)
        self.truth, self.guess, self.weights = truth, guess, weights
        self.whole_weights = whole_weights  # Whether they were given as integers.
        self.n_rows, self.n_labels = truth.shape

    def classes(self) -> Array:
        return np.arange(self.n_labels)

    def is_blank(self, labels: Array | None) -> bool:
        """Whether neither matrix marks any of `labels`, whatever the weights."""
        return not any(
            _marks_any(m if labels is None else m[:, self._columns(labels)])
            for m in (self.truth, self.guess)
        )

    def right_and_wrong(self) -> tuple[Any, Any]:
        """The weight of the rows whose every label is right, and of the others."""
        wrong = self.mistakes() != 0
        if self.weights is None:
            n_wrong = np.count_nonzero(wrong)
            return float(self.n_rows - n_wrong), float(n_wrong)
        return self.total(~wrong), self.total(wrong)

    def mistakes(self) -> Array:
        """How many entries of each row differ. Unlike the tables, this tells -1 from 1."""
        truth, guess = self.truth, self.guess
        if not is_sparse(truth):
            counts = np.empty(self.n_rows)
            count_marks(np.ascontiguousarray(truth != guess), counts)
            return counts
        if not ((truth.data == 1).all() and (guess.data == 1).all()):
            return np.diff((truth != guess).indptr)
        table = self._count(None, True)
        return table[FP] + table[FN]

    def total(self, amounts: Array) -> float:
        """The weighted sum of an amount for each row."""
        return float(amounts.sum() if self.weights is None else (amounts * self.weights).sum())

    def table(self, labels: Array | None = None) -> Array:
        """tn, fp, fn and tp, with a column for each of `labels`."""
        table = self._count(self.weights, False)
        return table if labels is None else table.take(self._columns(labels), 1)

    def table_of_rows(self, labels: Array | None) -> Array:
        """tn, fp, fn and tp among `labels`, with a column for each row, times its weight."""
        uses = None if labels is None else np.bincount(self._columns(labels), None, self.n_labels)
        table = self._count(uses, True)
        if self.weights is not None:
            table *= self.weights
        return table

    def _count(self, weights: Array | None, by_row: bool) -> Array:
        amounts = _ONES if weights is None else weights.astype(np.float64, copy=False)
        table = np.zeros((4, self.n_rows if by_row else self.n_labels))
        truth, guess = self.truth, self.guess
        if is_sparse(truth):
            parts: Any = (truth.indptr, truth.indices, guess.indptr, guess.indices)
            marks = np.zeros(self.n_labels, np.int8)
            starts, columns, other_starts, other_columns = map(np.ascontiguousarray, parts)
            count_sparse(
                starts, columns, other_starts, other_columns, amounts, by_row, marks, table
            )
        else:
            truth, guess = (m.astype(bool, "C", copy=False) for m in (truth, guess))
            count_dense(truth, guess, amounts, by_row, table)
        return table

    def _columns(self, labels: Array) -> Array:
        if labels.dtype.kind not in "biuf" or not ((labels >= 0) & (labels < self.n_labels)).all():
            raise ValueError(
                f"labels must be column numbers from 0 to {self.n_labels - 1} for multilabel "
                f"input, not {listing(labels)}."
            )
        return labels.astype(np.intp)


def _marks_any(matrix: Any) -> bool:
    return bool(matrix.nnz if is_sparse(matrix) else matrix.any())


def _dense(matrix: Any) -> Array:
    if not is_sparse(matrix):
        return matrix
    if not (matrix.data == 1).all():
        return matrix.toarray()
    marked, steps = np.zeros(matrix.shape, bool), np.zeros(matrix.nnz + 1, matrix.indptr.dtype)
    starts, columns = map(np.ascontiguousarray, (matrix.indptr, matrix.indices))
    mark_entries(starts, columns, steps, marked)
    return marked
