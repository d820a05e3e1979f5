"""The confusion matrix, or any metric of predicted labels, at every distinct score."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_array, as_vector, missing_entries
from fastroc.inputs.errors import check_same_length, first_row, invalid_option
from fastroc.inputs.labels import from_mask, zero_one_labels
from fastroc.inputs.scores import Scores, as_scores
from fastroc.inputs.weights import as_weights
from fastroc.kernels.curves import group_by_score
from fastroc.kernels.runtime import Array
from fastroc.metrics._classification.sweeps import can_sweep, over_thresholds
from fastroc.metrics._ranking.curves import curve_rows, thresholds_of
from fastroc.ranking.build import score_counts, threads_for
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.rows import stable_order

_FEW_THRESHOLDS = 32  # Up to here a counting sort orders the rows sooner.


class _Rows(NamedTuple):
    truth: Array  # Any labels at all: their meaning is the metric's business.
    scores: Scores
    weights: Array | None  # None of them is zero.


def _options_by_position(function: Callable[..., tuple[Array, ...]]) -> Callable[..., Any]:
    """scikit-learn 1.9 still takes these two by position, though its signature says otherwise."""

    @functools.wraps(function)
    def call(
        y_true: ArrayLike,
        y_score: ArrayLike,
        pos_label: Any = None,
        sample_weight: ArrayLike = None,
    ) -> tuple[Array, ...]:
        return function(y_true, y_score, pos_label=pos_label, sample_weight=sample_weight)

    return call


@_options_by_position
def confusion_matrix_at_thresholds(
    y_true: ArrayLike, y_score: ArrayLike, *, pos_label: Any = None, sample_weight: ArrayLike = None
) -> tuple[Array, Array, Array, Array, Array]:
    """The four cells of the confusion matrix as the threshold falls through every score.

    Args:
        y_true: The class of each row.
        y_score: Higher means more likely positive.
        pos_label: The positive class; needed unless the labels are 0 and 1, or -1 and 1.
        sample_weight: A weight for each row.

    Returns:
        `tn, fp, fn, tp, thresholds`, with the counts in float64. A score equal to the threshold
        is called positive.
    """
    rows = curve_rows(y_true, y_score, pos_label, sample_weight)
    counts = score_counts(rows.labels, rows.scores, rows.weights)
    return *_confusion(counts.tp[1:], counts.fp[1:]), thresholds_of(counts, rows.scores)[1:]


def metric_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    metric_func: Callable[..., Any],
    *,
    sample_weight: ArrayLike = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """A metric of predicted labels as the threshold falls through every score.

    On labels 0 and 1, fastroc's own scores (and `functools.partial` of them) take one sweep for
    all thresholds. Anything else is called once for each.

    Args:
        y_true: The class of each row.
        y_score: A row is predicted 1 if its score reaches the threshold, and 0 if not.
        metric_func: Takes `y_true, y_pred`, with the rows in falling order of score, and
            `sample_weight` if there is one.
        sample_weight: A weight for each row. Rows without weight are left out.
        metric_params: Further keywords for `metric_func`.

    Returns:
        `values, thresholds`. Results that are arrays are stacked along the first axis.
    """
    if not callable(metric_func):
        raise invalid_option("metric_func", metric_func, "a function of y_true and y_pred")
    if not isinstance(metric_params, dict | None):
        raise invalid_option("metric_params", metric_params, "a dict of keywords, or None")
    params = dict(metric_params or {})
    if isinstance(metric_func, functools.partial) and not metric_func.args:
        params, metric_func = metric_func.keywords | params, metric_func.func
    # Weights among the keywords must follow their rows into sorted order too.
    among_keywords = params.pop("sample_weight", None)
    rows = _read_rows(y_true, y_score, among_keywords if sample_weight is None else sample_weight)
    return _sweep(metric_func, params, rows) or _call_at_each(metric_func, params, rows)


def _read_rows(y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike) -> _Rows:
    truth = as_vector(as_array(y_true, "y_true"), "y_true")
    scores = as_scores(as_vector(as_array(y_score, "y_score"), "y_score"), "y_score")
    check_same_length(len(truth), len(scores.values), "y_score")
    if truth.dtype.kind == "f" and (missing := missing_entries(truth, None)) is not None:
        raise ValueError(f"y_true has no label at {first_row(missing)}. Drop those rows.")
    weights = None if sample_weight is None else as_weights(sample_weight, len(truth))
    if weights is None or weights.all():
        return _Rows(truth, scores, weights)
    scores.check()
    kept = np.flatnonzero(weights)
    return _Rows(truth[kept], scores.take(kept), weights[kept])


def _sweep(
    metric_func: Callable[..., Any], params: dict[str, Any], rows: _Rows
) -> tuple[Array, Array] | None:
    """One of our own metrics from the counts at every threshold; None if they do not suffice."""
    labels = zero_one_labels(rows.truth) if can_sweep(metric_func) else None
    if labels is None or labels.n_positive in (0, labels.n):
        return None
    called = score_counts(labels, rows.scores, rows.weights)
    if rows.weights is None:
        counts = _confusion(called.tp[1:].astype(np.int64), called.fp[1:].astype(np.int64))
    else:
        # Summed from the other end, since a total less a sum would lose light rows to rounding.
        rising = score_counts(labels, replace(rows.scores, flip=~rows.scores.flip), rows.weights)
        counts = Confusion(rising.fp[-2::-1], called.fp[1:], rising.tp[-2::-1], called.tp[1:])
    values = over_thresholds(metric_func, params, counts)
    return None if values is None else (values, thresholds_of(called, rows.scores)[1:])


def _confusion(tp: Array, fp: Array) -> Confusion:
    return Confusion(fp[-1] - fp, fp, tp[-1] - tp, tp)


def _call_at_each(
    metric_func: Callable[..., Any], params: dict[str, Any], rows: _Rows
) -> tuple[Array, Array]:
    n = len(rows.truth)
    counts = score_counts(from_mask(np.zeros(n, bool)), rows.scores)
    n_called = counts.fp.astype(np.intp)
    if len(n_called) - 1 <= _FEW_THRESHOLDS:
        order, cuts = np.empty(n, np.intp), rows.scores.values_of(counts.keys[1:])
        group_by_score(rows.scores.values, cuts, n_called.copy(), order)
    else:
        order = stable_order(rows.scores, threads_for(n, None))
    truth = rows.truth.take(order)
    if rows.weights is not None:
        params = {**params, "sample_weight": rows.weights.take(order)}
    # Each prediction is a window on n ones and n zeros, copied in case the function changes it.
    steps = np.zeros(2 * n, np.int32)
    steps[:n] = 1
    values = [
        metric_func(truth, steps[start : start + n].copy(), **params)
        for start in (n - n_called[1:]).tolist()
    ]
    return np.asarray(values), thresholds_of(counts, rows.scores)[1:]
