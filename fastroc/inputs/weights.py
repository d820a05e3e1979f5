"""Sample weights."""

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_amounts, as_vector
from fastroc.inputs.errors import check_same_length, first_row
from fastroc.kernels.runtime import Array

_LARGEST_TOTAL = 1e308
_MOST_LOPSIDED = 1e50  # Products of four totals, as in the MCC, must not underflow.


def as_weights(sample_weight: ArrayLike, n_rows: int, of_chunk: bool = False) -> Array:
    """One finite float64 weight for each row; all of them zero only if they are `of_chunk`."""
    given = as_vector(as_amounts(sample_weight, "sample_weight"), "sample_weight")
    check_same_length(n_rows, len(given), "sample_weight")
    try:
        weights = given.astype(
            np.float64, "C", "same_kind" if given.dtype.kind == "c" else "unsafe", copy=False
        )
    except (OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"sample_weight must hold real numbers: {error}.") from error
    lowest, highest = weights.min(), weights.max()
    if not (np.isfinite(lowest) and np.isfinite(highest)):
        raise ValueError(
            f"sample_weight is NaN or infinite at {first_row(~np.isfinite(weights))}. "
            "Give every row a finite weight; 0 leaves it out."
        )
    check_some_weight(of_chunk or not lowest == highest == 0)
    largest = float(max(highest, -lowest))
    if largest > (limit := _LARGEST_TOTAL / n_rows) and np.abs(weights / n_rows).sum() > limit:
        raise ValueError(
            f"sample_weight adds up to more than {_LARGEST_TOTAL:g}, where sums overflow. "
            "Divide every weight by the largest; no rate changes."
        )
    return weights


def check_some_weight(found: bool) -> None:
    if not found:
        raise ValueError("sample_weight is zero on every row. Give some row a positive weight.")


def check_not_negative(weights: Array) -> None:
    if weights.min() < 0:
        raise ValueError(
            f"sample_weight is negative at {first_row(weights < 0)}. Rows are resampled with "
            "their weights, which must be 0 or more."
        )


def check_classes_comparable(positive_total: float, negative_total: float) -> None:
    if min(positive_total, negative_total) * _MOST_LOPSIDED < max(positive_total, negative_total):
        raise ValueError(
            f"sample_weight gives one class over {_MOST_LOPSIDED:g} times the weight of the other, "
            "which leaves that one nothing measurable. Check the weights."
        )
