"""A ranking metric of each row of a matrix, whose columns are the things ranked."""

import functools
from collections.abc import Callable

import numpy as np

from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import Lanes, repeat, unsigned
from fastroc.kernels.sweep import Fold, Step, Term


@helper
def _lane(count: int) -> Lanes:
    return repeat(np.float64(count), 1)


@functools.cache
def row_sweep(term: Term, fold: Fold) -> Callable[[Array, Array, Array, float, Out, Out], None]:
    """The kernel that gives each row's metric, and how many positives the row has.

    `order` holds each row's columns by rising score. A row's rank table is never stored.
    """

    @kernel
    def sweep_rows(
        positive: Array, scores: Array, order: Array, parameter: float, values: Out, counts: Out
    ) -> None:
        n_rows, n_columns = scores.shape
        for row in range(n_rows):
            n_positive = 0
            for column in range(n_columns):
                n_positive += positive[row, column]
            positives, negatives = _lane(n_positive), _lane(n_columns - n_positive)
            total = denominator = _lane(0)
            tp, place = 0, n_columns - 1
            while tp < n_positive:
                tp_ahead, fp_ahead = tp, n_columns - 1 - place - tp
                cut = scores[row, unsigned(order[row, place])]
                while place >= 0 and scores[row, unsigned(order[row, place])] == cut:
                    tp += positive[row, unsigned(order[row, place])]
                    place -= 1
                fp = n_columns - 1 - place - tp
                step = Step(
                    _lane(tp_ahead), _lane(tp), _lane(fp_ahead), _lane(fp), positives, negatives
                )
                value, denominator = term(step, parameter)
                total = fold(total, value)
            values[row], counts[row] = (total / denominator)[0], n_positive

    return sweep_rows
