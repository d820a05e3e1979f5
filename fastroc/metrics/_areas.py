"""Areas under curves."""

from dataclasses import replace
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_array, as_vector
from fastroc.inputs.errors import check_same_length, first_row, warn, warn_undefined
from fastroc.inputs.labels import check_positive_present
from fastroc.inputs.options import check_choice, check_fraction, check_label
from fastroc.inputs.scores import as_numbers, check_finite
from fastroc.kernels.curves import drop_even_steps
from fastroc.kernels.runtime import Array
from fastroc.metrics._binary import BinaryRows, binary_rows, check_binary
from fastroc.metrics._curves import precision_and_recall, rates, thinned_counts
from fastroc.ranking.build import rank_table
from fastroc.ranking.registry import AVERAGE_PRECISION, PARTIAL_AUC, ROC_AUC
from fastroc.ranking.terms import mcclish

_AVERAGES = ("macro", "micro", "samples", "weighted", None)


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    sample_weight: ArrayLike = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: ArrayLike = None,
) -> Any:
    """The area under the ROC curve: the chance that a positive outscores a negative.

    Args:
        y_true: The class of each row. Of two classes, the greater is positive.
        y_score: Higher means more likely positive. A tie counts half.
        average: Has no effect on two classes.
        sample_weight: A weight for each row.
        max_fpr: Stop at this false positive rate, and rescale so that chance is still 0.5.
        multi_class: Has no effect on two classes.
        labels: Has no effect on two classes.

    Returns:
        The area; NaN, with a warning, if only one class is present.
    """
    check_choice("average", average, _AVERAGES)
    check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    if max_fpr is not None:
        check_fraction("max_fpr", max_fpr, one_allowed=True)
    return _roc_auc(binary_rows(y_true, y_score, sample_weight, None, _greater_class), max_fpr)


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: ArrayLike = None,
) -> Any:
    """The mean, over the positives, of the precision at each one's score.

    Args:
        y_true: The class of each row.
        y_score: Higher means more likely positive.
        average: Has no effect on two classes.
        pos_label: The positive class.
        sample_weight: A weight for each row.

    Returns:
        The average precision; 0, with a warning, if there are no positives.
    """
    check_choice("average", average, _AVERAGES)
    check_label("pos_label", pos_label)
    return _average_precision(binary_rows(y_true, y_score, sample_weight, pos_label, _named_class))


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under the straight lines that join the points (x, y).

    Args:
        x: Never decreasing, or never increasing.
        y: The height at each x.
    """
    x, y = (
        as_numbers(as_vector(as_array(values, name), name), name).astype(np.float64, copy=False)
        for values, name in [(x, "x"), (y, "y")]
    )
    check_same_length(len(x), len(y), "y", "x")
    if len(x) < 2:
        raise ValueError("x holds one point, and an area needs at least two.")
    return _trapezoids(x, y, "x")


def _trapezoids(x: Array, y: Array, x_name: str) -> float:
    widths = x[1:] - x[:-1]
    falls = np.fmin.reduce(widths) < 0
    if falls and not widths.max() <= 0:
        turns = widths > 0 if widths[np.argmax(widths != 0)] < 0 else widths < 0
        raise ValueError(
            f"{x_name} turns back after {first_row(turns)}, so it encloses no one area. "
            "It must only rise or only fall."
        )
    return float(widths @ y[1:] + widths @ y[:-1]) * (-0.5 if falls else 0.5)


def _greater_class(classes: list[Any], _: None) -> Any:
    check_binary(classes)
    return classes[-1]


def _named_class(classes: list[Any], pos_label: Any) -> Any:
    check_binary(classes)
    if len(classes) == 2:
        check_positive_present(pos_label, classes, "y_true")
    return pos_label


def _roc_auc(rows: BinaryRows, max_fpr: float | None) -> float:
    labels, scores = rows.labels, rows.scores
    if labels.n_positive in (0, labels.n):
        check_finite(scores.values, scores.name)
        warn_undefined("y_true holds only one class, so the ROC AUC is undefined, and NaN.")
        return np.nan
    if rows.has_negative_weights:
        return _roc_auc_of_curve(rows, max_fpr or 1.0)
    if max_fpr is not None and max_fpr != 1:
        metric = replace(PARTIAL_AUC, parameter=float(max_fpr))
    else:
        metric = ROC_AUC
        if labels.n_positive > 0.6 * labels.n > 1000:
            # The table has a row for each positive, and the area is the same seen from either class.
            labels, scores = labels.inverted(), replace(scores, flip=~scores.flip)
    return metric.of(rank_table(labels, scores, rows.weights))


def _roc_auc_of_curve(rows: BinaryRows, max_fpr: float) -> float:
    """With negative weights the curve can turn back, which only the whole curve shows."""
    counts = thinned_counts(rows, drop_even_steps)
    fpr, tpr = rates(counts.fp, "negative", "false"), rates(counts.tp, "positive", "true")
    x_name = "With these negative values in sample_weight, the false positive rate"
    if max_fpr == 1:
        return _trapezoids(fpr, tpr, x_name)
    stop = fpr.searchsorted(max_fpr, "right")
    height = np.interp(max_fpr, fpr[stop - 1 : stop + 1], tpr[stop - 1 : stop + 1])
    area = _trapezoids(np.append(fpr[:stop], max_fpr), np.append(tpr[:stop], height), x_name)
    return mcclish(area / max_fpr, max_fpr)


def _average_precision(rows: BinaryRows) -> float:
    if rows.has_negative_weights:
        precision, recall = precision_and_recall(thinned_counts(rows, None))
        return max(0.0, float(np.diff(recall) @ precision[1:]))
    table = rank_table(rows.labels, rows.scores, rows.weights)
    if rows.labels.n_positive == 0:
        warn(
            "y_true has no positive rows, so the average precision is undefined; it is given as 0."
        )
        return 0.0
    return AVERAGE_PRECISION.of(table)
