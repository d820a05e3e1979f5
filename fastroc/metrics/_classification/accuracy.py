"""How much of the prediction is right."""

from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.errors import listing, warn
from fastroc.inputs.options import check_flag
from fastroc.kernels.pairs import FN, TP
from fastroc.metrics._classification.multilabel import Multilabel
from fastroc.metrics._classification.targets import (
    as_result,
    read_dense_classes,
    read_targets,
    warn_if_one_class,
)
from fastroc.ranking import confusion
from fastroc.ranking.confusion import Confusion, OneVsRest


def accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike = None
) -> Any:
    """The share of rows that are predicted rightly.

    Args:
        y_true: The class of each row, or an indicator matrix, whose rows must match in full.
        y_pred: The predictions, in the same form.
        normalize: If False, give the number or weight of those rows instead.
        sample_weight: A weight for each row.
    """
    check_flag("normalize", normalize)
    right, wrong = read_targets(y_true, y_pred, sample_weight).right_and_wrong()
    return _share(right, wrong) if normalize else right


def zero_one_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, normalize: bool = True, sample_weight: ArrayLike = None
) -> Any:
    """The share of rows that are predicted wrongly. The arguments are `accuracy_score`'s."""
    check_flag("normalize", normalize)
    right, wrong = read_targets(y_true, y_pred, sample_weight).right_and_wrong()
    if normalize:
        return 1 - _share(right, wrong)
    return wrong if sample_weight is None else np.float64(wrong)


def hamming_loss(y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None) -> Any:
    """The share of labels that are predicted wrongly.

    Args:
        y_true: The class of each row, or an indicator matrix, whose entries count one by one.
        y_pred: The predictions, in the same form.
        sample_weight: A weight for each row.
    """
    targets = read_targets(y_true, y_pred, sample_weight)
    if not isinstance(targets, Multilabel):
        right, wrong = targets.right_and_wrong()
        return _share(wrong, right)
    total = targets.n_rows if targets.weights is None else targets.weights.sum()
    return targets.total(targets.mistakes()) / (total * targets.n_labels)


def balanced_accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None, adjusted: bool = False
) -> Any:
    """The mean of the recalls of the true classes, so that a rare class counts as much as any.

    Args:
        y_true: The class of each row.
        y_pred: The predicted class of each row.
        sample_weight: A weight for each row.
        adjusted: Rescale so that chance scores 0, while a perfect prediction still scores 1.
    """
    check_flag("adjusted", adjusted)
    targets = read_dense_classes(y_true, y_pred, sample_weight)
    table = targets.table()
    warn_if_one_class(table.shape[1])
    support, formula = table[TP] + table[FN], confusion.balanced_accuracy
    if np.count_nonzero(support) < support.size:
        is_true = (support != 0) | (table[TP] != 0)
        if not is_true.all():
            warn(
                f"y_true gives no weight to {listing(targets.classes()[~is_true])}. A class like "
                "that has no recall, and is left out of the mean."
            )
        table = table[:, is_true]
        # Weights of both signs can cancel within a class.
        formula = np.errstate(divide="ignore")(formula)
    recalls, n_classes = formula(OneVsRest.of(table))
    score = recalls / n_classes
    return as_result((score - 1 / n_classes) / (1 - 1 / n_classes) if adjusted else score)


def _share(part: Any, rest: Any) -> Any:
    part, total = confusion.accuracy(Confusion(0, rest, 0, part))
    try:
        return part / total
    except ZeroDivisionError:
        raise ZeroDivisionError("sample_weight adds up to 0, so rows have no share.") from None
