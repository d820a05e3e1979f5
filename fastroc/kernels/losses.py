"""The Brier score's loop over a table of probabilities, which spares a copy of the table."""

import numpy as np

from fastroc.kernels.runtime import Array, Out, kernel


@kernel
def sum_squared_errors(proba: Array, truth: Array, sums: Out) -> None:
    """`truth` holds each row's column, or is a boolean matrix that marks any number of them."""
    for row in range(len(sums)):
        total = 0.0
        for column in range(proba.shape[1]):
            happened = truth[row] == column if truth.ndim == 1 else truth[row, column]
            error = np.float64(proba[row, column]) - happened
            total += error * error
        sums[row] = total
