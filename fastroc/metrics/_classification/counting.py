"""Counts pairs of integer labels, in memory that grows with the classes and not their square."""

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import NamedTuple, TypeVar

import numpy as np

from fastroc.kernels.pairs import count_pairs, fill_table, survey_pairs
from fastroc.kernels.runtime import Array, run_tasks, spans, thread_count

Result = TypeVar("Result")

_UNWEIGHTED = np.empty(0, np.int64)
_THREADED_ROWS = 1 << 19
_LARGEST_SQUARE = 256  # Its matrix still fits the cache.
_SMALL_RANGE = 1 << 10


class Counted(NamedTuple):
    table: Array  # tn, fp, fn and tp for each label from `lowest` on, present or not.
    present: Array  # The columns that have any weight.
    lowest: int
    square: Array | None  # The whole matrix, if it was small enough to be the quicker way.


def count_wrong(truth: Array, guess: Array) -> int:
    return _survey(truth, guess, False)[1]


def count_labels(truth: Array, guess: Array, weights: Array | None) -> Counted | None:
    """None if the labels lie too far apart to serve as positions."""
    n = len(truth)
    bits, n_wrong, n_true, n_called = _survey(truth, guess, True)
    if weights is None and not bits >> 1:
        tp = (n_true + n_called - n_wrong) >> 1
        cells = np.array([[n - n_wrong - tp, n_called - tp], [n_true - tp, tp]])
        return _counted(cells, True, 0)
    # The range is guessed from the first rows, and corrected by the count if it was too narrow.
    while 0 <= bits < _SMALL_RANGE:
        size = 1 << bits.bit_length()
        whole = _suits_square(size, n)
        cells, bits = _count(truth, guess, weights, 0, size, whole)
        if 0 <= bits < size:
            return _counted(cells, whole, 0)
    lowest = min(int(truth.min()), int(guess.min()))
    size = max(int(truth.max()), int(guess.max())) - lowest + 1
    if size > _SMALL_RANGE + 2 * n:
        return None
    whole = _suits_square(size, n)
    return _counted(_count(truth, guess, weights, lowest, size, whole)[0], whole, lowest)


def count_square(truth: Array, guess: Array, weights: Array | None, size: int) -> Array:
    """The whole matrix of labels below `size`, in the dtype of the weights."""
    return _count(truth, guess, weights, 0, size, True)[0]


def _suits_square(size: int, n_rows: int) -> bool:
    return size <= _LARGEST_SQUARE and size * size <= 256 + n_rows // 4


def _counted(cells: Array, whole: bool, lowest: int) -> Counted:
    size = cells.shape[1]
    table, present = np.zeros((4, size)), np.empty(size, np.int64)
    n_present = fill_table(cells, whole, table, present)
    return Counted(table, present[:n_present], lowest, cells if whole else None)


def _survey(truth: Array, guess: Array, binary_only: bool) -> tuple[int, int, int, int]:
    if len(truth) < _THREADED_ROWS:
        return survey_pairs(truth, guess, binary_only)
    if binary_only and (head := survey_pairs(truth[:64], guess[:64], True))[0] >> 1:
        return head
    bits, n_wrong, n_true, n_called = zip(
        *_in_parts(len(truth), lambda rows: survey_pairs(truth[rows], guess[rows], binary_only)),
        strict=True,
    )
    return reduce(or_, bits), sum(n_wrong), sum(n_true), sum(n_called)


def _count(
    truth: Array, guess: Array, weights: Array | None, lowest: int, size: int, whole: bool
) -> tuple[Array, int]:
    amounts = _UNWEIGHTED if weights is None else weights

    def count(truth: Array, guess: Array) -> tuple[Array, int]:
        cells = np.zeros((size if whole else 4, size), amounts.dtype)
        return cells, count_pairs(truth, guess, amounts, lowest, whole, cells)

    # Weights are added in order, so that their rounding does not depend on the threads.
    if len(truth) < _THREADED_ROWS or weights is not None or size > _LARGEST_SQUARE:
        return count(truth, guess)
    parts = _in_parts(len(truth), lambda rows: count(truth[rows], guess[rows]))
    return reduce(lambda a, b: (a[0] + b[0], a[1] | b[1]), parts)


def _in_parts(n_rows: int, work: Callable[[slice], Result]) -> list[Result]:
    n_threads = thread_count()
    return run_tasks(work, [slice(*span) for span in spans(n_rows, n_threads)], n_threads)
