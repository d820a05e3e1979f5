"""Curves with a point at every distinct score.

Fresh memory costs more than the arithmetic, so each column of counts turns into a result in place.
"""

from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_array
from fastroc.inputs.classes import checked_classes
from fastroc.inputs.errors import listing, warn, warn_undefined
from fastroc.inputs.labels import implied_positive
from fastroc.inputs.options import check_flag, check_label
from fastroc.inputs.scores import Scores
from fastroc.kernels.curves import EVEN_STEPS, LEVEL, drop_points, to_recall_and_precision
from fastroc.kernels.runtime import Array
from fastroc.metrics._ranking.binary import BinaryRows, binary_rows, check_binary
from fastroc.ranking.build import score_counts
from fastroc.ranking.table import ScoreCounts


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """The false and true positive rates as the threshold falls through every score.

    Args:
        y_true: The class of each row.
        y_score: Higher means more likely positive.
        pos_label: The positive class; needed unless the labels are 0 and 1, or -1 and 1.
        sample_weight: A weight for each row.
        drop_intermediate: Leave out points that lie midway on a straight stretch.

    Returns:
        `fpr, tpr, thresholds`, starting from (0, 0) at an infinite threshold. A score equal to
        the threshold is called positive.
    """
    check_flag("drop_intermediate", drop_intermediate)
    rows = curve_rows(y_true, y_score, pos_label, sample_weight)
    counts = thinned_counts(rows, EVEN_STEPS if drop_intermediate else None)
    thresholds = _from_infinity(counts, rows.scores)
    return rates(counts.fp, "negative", "false"), rates(counts.tp, "positive", "true"), thresholds


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Precision and recall as the threshold rises through every score.

    Args:
        y_true: The class of each row.
        y_score: Higher means more likely positive.
        pos_label: The positive class; needed unless the labels are 0 and 1, or -1 and 1.
        sample_weight: A weight for each row.
        drop_intermediate: Leave out points with the same recall as both their neighbours.

    Returns:
        `precision, recall, thresholds`. The first two end with a point (1, 0) that has no
        threshold.
    """
    check_flag("drop_intermediate", drop_intermediate)
    rows = curve_rows(y_true, y_score, pos_label, sample_weight)
    counts = thinned_counts(rows, LEVEL if drop_intermediate else None)
    precision, recall = precision_and_recall(counts)
    return precision[::-1], recall[::-1], thresholds_of(counts, rows.scores)[:0:-1]


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Any = None,
    sample_weight: ArrayLike = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """The two error rates, false alarms and misses, as the threshold rises.

    Args:
        y_true: The class of each row; there must be exactly two.
        y_score: Higher means more likely positive.
        pos_label: The positive class; needed unless the labels are 0 and 1, or -1 and 1.
        sample_weight: A weight for each row.
        drop_intermediate: Leave out points with the same misses as both their neighbours.

    Returns:
        `fpr, fnr, thresholds`, from the last threshold that misses nothing to the first that
        raises no false alarm, which is infinite if a negative holds the top score.
    """
    check_flag("drop_intermediate", drop_intermediate)
    truth = as_array(y_true, "y_true")
    rows = curve_rows(truth, y_score, pos_label, sample_weight)
    surely_two = pos_label is None and 0 < rows.labels.n_positive < rows.labels.n
    if not surely_two and len(classes := checked_classes(truth.ravel(), "y_true")) != 2:
        raise ValueError(
            f"A DET curve needs exactly two classes, but y_true holds {listing(classes)}."
        )
    counts = thinned_counts(rows, LEVEL if drop_intermediate else None, first=0)
    tp, fp, n_positive = counts.tp, counts.fp, counts.tp[-1]
    shown = slice(max(0, fp.searchsorted(0, "right") - 1), tp.searchsorted(n_positive) + 1)
    fpr = _error_rate(fp[shown], fp[-1], "negative")
    fnr = _error_rate(np.subtract(n_positive, tp[shown], out=tp[shown]), n_positive, "positive")
    return fpr[::-1], fnr[::-1], _from_infinity(counts, rows.scores)[shown][::-1]


def curve_rows(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: Any, sample_weight: ArrayLike
) -> BinaryRows:
    if pos_label is not None:
        check_label("pos_label", pos_label)
    truth, scores = as_array(y_true, "y_true"), as_array(y_score, "y_score")
    return binary_rows(truth, scores, sample_weight, pos_label, _named_or_implied)


def thinned_counts(rows: BinaryRows, drop: int | None, first: int = 1) -> ScoreCounts:
    """Only points after row `first` are dropped, so by default the best score stays."""
    counts = score_counts(rows.labels, rows.scores, rows.weights)
    if drop is None or len(counts.keys) <= first + 2:
        return counts
    return counts.first(drop_points(counts.keys, counts.tp, counts.fp, drop, first))


def rates(running: Array, which_class: str, which_rate: str) -> Array:
    """A class's running count as a share of its total, in place."""
    if running[-1] > 0:
        return np.divide(running, running[-1], out=running)
    warn_undefined(f"y_true has no {which_class} rows, so the {which_rate} positive rate is NaN.")
    return np.full_like(running, np.nan)


def precision_and_recall(counts: ScoreCounts) -> tuple[Array, Array]:
    """In place of `fp` and `tp`: best first, from the point (1, 0) on."""
    if counts.tp[-1] == 0:
        warn("y_true has no positive rows, so recall is undefined; it is taken to be 1.")
    to_recall_and_precision(counts.tp, counts.fp)
    counts.fp[0], counts.tp[0] = 1, 0
    return counts.fp, counts.tp


def _named_or_implied(classes: list[Any], pos_label: Any) -> Any:
    if pos_label is not None:
        return pos_label
    check_binary(classes)
    return implied_positive(classes, "y_true")


def _error_rate(errors: Array, total: float, which_class: str) -> Array:
    """The errors as a share of their class, in place."""
    if total == 0 and len(errors):
        warn(
            f"y_true has no {which_class} rows with any weight, so their error rate is undefined.",
            RuntimeWarning,
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(errors, total, out=errors)


def _from_infinity(counts: ScoreCounts, scores: Scores) -> Array:
    thresholds = thresholds_of(counts, scores).astype(np.float64, copy=False)
    thresholds[0] = np.inf
    return thresholds


def thresholds_of(counts: ScoreCounts, scores: Scores) -> Array:
    """The score of each row of `counts`, in place of its key."""
    keys = counts.keys
    zero = 1 + keys[1:].searchsorted(keys.dtype.type(scores.flip))
    thresholds = scores.scores_of(keys, in_place=True)
    if scores.values.dtype.kind == "f" and zero < len(keys) and thresholds[zero] == 0:
        # 0.0 and -0.0 share a key; scikit-learn reports the one on the later row.
        thresholds[zero] = scores.values[-1 - np.argmax((scores.values == 0)[::-1])]
    return thresholds
