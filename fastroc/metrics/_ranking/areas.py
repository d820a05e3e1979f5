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
from fastroc.metrics._ranking.binary import BinaryRows, binary_rows, check_binary
from fastroc.metrics._ranking.curves import precision_and_recall, rates, thinned_counts
from fastroc.ranking.build import rank_table
from fastroc.ranking.registry import AVERAGE_PRECISION, PARTIAL_AUC, ROC_AUC
from fastroc.ranking.terms import mcclish

_AVERAGES = ("macro", "micro", "samples", "weighted", None)
# A table's two classes share one scale, with the heavier near 1, so a far lighter one can
# underflow. The curves divide each class by its own total.
_LIGHTEST_CLASS = 2.0**-64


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
        max_fpr = float(max_fpr)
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
    x, y = _coordinates(x, "x"), _coordinates(y, "y")
    check_same_length(len(x), len(y), "y", "x")
    if len(x) < 2:
        raise ValueError("x holds one point, and an area needs at least two.")
    return _trapezoids(x, y.astype(np.float64, copy=False), "x")


def _coordinates(values: ArrayLike, name: str) -> Array:
    vector = as_vector(as_array(values, name), name)
    return vector if vector.dtype.kind == "f" else as_numbers(vector, name)


def _widths(x: Array) -> Array:
    """The steps of `x` in float64, taken before rounding so that large integers stay apart."""
    if x.dtype.kind not in "biu":
        return np.diff(x.astype(np.result_type(x, float), copy=False)).astype(float, copy=False)
    steps = np.diff(x.astype(np.uint64))  # Exact, modulo 2**64.
    return np.where(x[1:] >= x[:-1], steps, -(-steps).astype(float))


def _trapezoids(x: Array, y: Array, x_name: str) -> float:
    widths = _widths(x)
    falls = np.fmin.reduce(widths) < 0
    if falls and not widths.max() <= 0:
        turns = ~(widths <= 0) if widths[np.argmax(widths != 0)] < 0 else ~(widths >= 0)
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
    if labels.n_positive in (0, labels.n) and not rows.lost_a_class:
        check_finite(scores.values, scores.name)
        warn_undefined("y_true holds only one class, so the ROC AUC is undefined, and NaN.")
        return np.nan
    if rows.has_negative_weights or rows.lost_a_class:
        return _roc_auc_of_curve(rows, max_fpr or 1.0)
    if max_fpr is not None and max_fpr != 1:
        metric = replace(PARTIAL_AUC, parameter=max_fpr)
    else:
        metric = ROC_AUC
        if labels.n_positive > 0.6 * labels.n > 1000:
            # The table has a row for each positive, and either class gives the same area.
            labels, scores = labels.inverted(), replace(scores, flip=~scores.flip)
    table = rank_table(labels, scores, rows.weights)
    if rows.weights is not None and min(table.n_positive, table.n_negative) < _LIGHTEST_CLASS:
        return float(metric.within_bounds(_roc_auc_of_curve(rows, max_fpr or 1.0), weighted=True))
    return metric.of(table)


def _roc_auc_of_curve(rows: BinaryRows, max_fpr: float) -> float:
    """For weights that a table cannot hold, such as negative ones, which can turn the curve."""
    counts = thinned_counts(rows, drop_even_steps)
    if max_fpr != 1 and counts.fp[-1] <= 0:
        raise ValueError(
            "sample_weight leaves the negative rows no weight in all, so the false positive rate "
            "never reaches max_fpr. Give them a positive total."
        )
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
        return max(0.0, _average_precision_of_curve(rows))
    table = rank_table(rows.labels, rows.scores, rows.weights)
    if rows.labels.n_positive == 0:
        warn(
            "y_true has no positive rows, so the average precision is undefined; it is given as 0."
        )
        return 0.0
    if table.n_positive < _LIGHTEST_CLASS:
        area = _average_precision_of_curve(rows)
        return float(AVERAGE_PRECISION.within_bounds(area, weighted=True))
    return AVERAGE_PRECISION.of(table)


def _average_precision_of_curve(rows: BinaryRows) -> float:
    precision, recall = precision_and_recall(thinned_counts(rows, None))
    return float(np.diff(recall) @ precision[1:])
