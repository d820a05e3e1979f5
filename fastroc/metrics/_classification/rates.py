"""Rates of one class against the rest: precision, recall and their kin."""

import math
from functools import partial
from typing import Any

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.errors import invalid_option
from fastroc.inputs.options import is_number
from fastroc.metrics._classification.averaging import (
    Rate,
    averaged,
    check_averaging,
    check_zero_division,
    counts_for,
)
from fastroc.metrics._classification.targets import as_counts, read_labels, read_targets
from fastroc.ranking import confusion

_COLLECTIONS = (list, tuple, set)
_ABSENT = "has no positives, actual or predicted"
PRECISION = Rate("Precision", confusion.precision, "has no predicted positives")
RECALL = Rate("Recall", confusion.recall, "has no positives to find")
F1 = Rate("The F-score", confusion.f1, _ABSENT)
_JACCARD = Rate("The Jaccard score", confusion.jaccard, _ABSENT)
_SPECIFICITY = Rate("Specificity", confusion.specificity, "has no negatives to clear")
_NPV = Rate("The negative predictive value", confusion.npv, "has no predicted negatives")


def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike = None,
    zero_division: Any = "warn",
) -> Any:
    """The share of the positives that are found, or sensitivity: tp / (tp + fn).

    Args:
        y_true: The class of each row, or an indicator matrix.
        y_pred: The predictions, in the same form.
        labels: The classes or columns to judge, in order. By default, all, sorted.
        pos_label: The class that average="binary" judges.
        average: "binary" judges `pos_label` alone. "micro" pools the counts of all classes.
            "macro" is the mean over classes, and "weighted" weighs each by its true rows.
            "samples" is the mean over the rows of indicator matrices. None keeps classes apart.
        sample_weight: A weight for each row.
        zero_division: The value of 0 / 0: 0, 1, NaN, which means leave out, or "warn" for 0 with
            a warning.

    Returns:
        A number, or with average=None an array with one for each class.
    """
    return _score(RECALL, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)


def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike = None,
    zero_division: Any = "warn",
) -> Any:
    """The share of the predicted positives that are right: tp / (tp + fp).

    The arguments and the result are as for `recall_score`.
    """
    return _score(
        PRECISION, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
    )


def specificity_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike = None,
    zero_division: Any = "warn",
) -> Any:
    """The share of the negatives that are cleared: tn / (tn + fp).

    The arguments and the result are as for `recall_score`.
    """
    return _score(
        _SPECIFICITY, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
    )


def npv_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike = None,
    zero_division: Any = "warn",
) -> Any:
    """The share of the predicted negatives that are right: tn / (tn + fn).

    The arguments and the result are as for `recall_score`.
    """
    return _score(_NPV, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)


def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike = None,
    zero_division: Any = "warn",
) -> Any:
    """The harmonic mean of precision and recall: 2 tp / (2 tp + fp + fn).

    The arguments and the result are as for `recall_score`.
    """
    return _score(F1, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)


def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike = None,
    zero_division: Any = "warn",
) -> Any:
    """An F-score in which recall matters `beta` times as much as precision.

    A `beta` of 0 gives precision, and infinity recall. The rest is as for `recall_score`.
    """
    rate = _f_rate(beta)
    return _score(rate, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division)


def jaccard_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: ArrayLike = None,
    zero_division: Any = "warn",
) -> Any:
    """The overlap of the true and the predicted positives: tp / (tp + fp + fn).

    The arguments and the result are as for `recall_score`, but `zero_division` cannot be NaN.
    """
    check_zero_division(zero_division, nan_allowed=False)
    return _score(
        _JACCARD, y_true, y_pred, labels, pos_label, average, sample_weight, zero_division
    )


def precision_recall_fscore_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float = 1.0,
    labels: ArrayLike = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Any = ("precision", "recall", "f-score"),
    sample_weight: ArrayLike = None,
    zero_division: Any = "warn",
) -> tuple[Any, Any, Any, Any]:
    """Precision, recall and the F-score from one count, and the true rows of each class.

    `warn_for` names the rates that may warn of 0 / 0. The other arguments are `fbeta_score`'s.
    The last result is None unless `average` is.
    """
    rates = {"precision": PRECISION, "recall": RECALL, "f-score": _f_rate(beta)}
    if not isinstance(warn_for, _COLLECTIONS):
        raise invalid_option("warn_for", warn_for, "a list, a tuple or a set")
    check_zero_division(zero_division)
    check_averaging(average, pos_label)
    targets, chosen = read_targets(y_true, y_pred, sample_weight), read_labels(labels)
    counts = counts_for(targets, chosen, pos_label, average)
    unwarned = 0 if isinstance(zero_division, str) else zero_division
    precision, recall, f_score = [
        averaged(rate, counts, targets, average, zero_division if name in warn_for else unwarned)
        for name, rate in rates.items()
    ]
    support = as_counts(counts.tp + counts.fn, targets, chosen) if average is None else None
    return precision, recall, f_score, support


def _f_rate(beta: Any) -> Rate:
    if not (is_number(beta) and float(beta) >= 0):
        raise invalid_option("beta", beta, "a number from 0 to infinity")
    if beta == 1:
        return F1
    reason = F1.undefined_if if 0 < float(beta) < math.inf else ""
    return Rate(F1.name, partial(confusion.fbeta, float(beta)), reason)


def _score(
    rate: Rate,
    y_true: ArrayLike,
    y_pred: ArrayLike,
    labels: ArrayLike,
    pos_label: Any,
    average: str | None,
    sample_weight: ArrayLike,
    zero_division: Any,
) -> Any:
    check_zero_division(zero_division)
    check_averaging(average, pos_label)
    targets = read_targets(y_true, y_pred, sample_weight)
    counts = counts_for(targets, read_labels(labels), pos_label, average)
    return averaged(rate, counts, targets, average, zero_division)
