"""The confusion matrices themselves."""

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.options import check_choice, check_flag
from fastroc.kernels.runtime import Array
from fastroc.metrics._classification.targets import (
    as_counts,
    read_dense_classes,
    read_labels,
    read_targets,
    table_of,
    table_of_rows,
    warn_if_one_class,
)

_SUMMED_AXES = {"true": 1, "pred": 0, "all": (0, 1)}


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    sample_weight: ArrayLike = None,
    normalize: str | None = None,
) -> Array:
    """How often each true class (a row) was predicted as each class (a column).

    Args:
        y_true: The class of each row.
        y_pred: The predicted class of each row.
        labels: The classes to show, in order; rows of others are left out. By default, all, sorted.
        sample_weight: A weight for each row.
        normalize: Divide by the totals of the "true" classes, of the "pred" classes, or of "all".

    Returns:
        A square matrix; for the classes 0 and 1, `[[tn, fp], [fn, tp]]`.
    """
    if normalize is not None:
        check_choice("normalize", normalize, (*_SUMMED_AXES, None))
    targets = read_dense_classes(y_true, y_pred, sample_weight, keep_integers=True)
    matrix = targets.matrix(read_labels(labels))
    warn_if_one_class(len(matrix))
    if normalize is None:
        return matrix
    totals = matrix.sum(_SUMMED_AXES[normalize], keepdims=True)  # type: ignore[call-overload]
    if totals.all():
        return matrix / totals
    if targets.weights is None or targets.weights.min() >= 0:
        return matrix / np.where(totals, totals, 1)
    with np.errstate(all="ignore"):  # Weights of both signs have cancelled.
        return np.nan_to_num(matrix / totals)


def multilabel_confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
    samplewise: bool = False,
) -> Array:
    """For each class against all the others, the matrix `[[tn, fp], [fn, tp]]`.

    Args:
        y_true: The class of each row, or an indicator matrix.
        y_pred: The predictions, in the same form.
        sample_weight: A weight for each row.
        labels: The classes or columns to count, in order. By default, all, sorted.
        samplewise: Give a matrix for each row of indicator matrices instead.

    Returns:
        An array of two-by-two matrices.
    """
    check_flag("samplewise", samplewise)
    targets = read_targets(y_true, y_pred, sample_weight, keep_integers=samplewise)
    chosen = read_labels(labels)
    if samplewise:
        table = table_of_rows(targets, chosen, "samplewise=True")
        dtype = np.int64 if targets.weights is None else targets.weights.dtype
        cells = table.T.astype(dtype, "C")
    else:
        cells = as_counts(table_of(targets, chosen).swapaxes(0, 1), targets, chosen)
    return cells.reshape(len(cells), 2, 2, *cells.shape[2:])
