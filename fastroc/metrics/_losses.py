"""Losses of predicted probabilities."""

from collections.abc import Callable
from functools import partial
from operator import add
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_amounts, as_array, as_vector
from fastroc.inputs.classes import checked_classes, encode_classes
from fastroc.inputs.errors import (
    check_same_length,
    first_row,
    invalid_option,
    listing,
    rows_counted_from,
    warn,
)
from fastroc.inputs.indicators import is_multilabel
from fastroc.inputs.labels import class_mask, implied_positive, zero_one_labels
from fastroc.inputs.options import check_flag, check_label, check_switch
from fastroc.inputs.scores import as_numbers, check_finite
from fastroc.inputs.weights import as_weights, check_some_weight
from fastroc.kernels.losses import sum_squared_errors
from fastroc.kernels.runtime import Array
from fastroc.metrics._chunked import on_dask
from fastroc.scale.reading import all_classes, no_rows
from fastroc.scale.source import Chunk, Source

__all__ = ["brier_score_loss", "log_loss"]

_OfRows = Callable[[ArrayLike, ArrayLike], Array]  # A number for each row, in a new array.


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike = None,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
    y_pred: ArrayLike = "deprecated",
) -> float:
    """Minus the natural logarithm of the probability given to the true class.

    Probabilities are first kept an epsilon of their dtype away from 0 and 1.

    Args:
        y_true: The class of each row, or an indicator matrix.
        y_proba: A column for each class in sorted order; or, of two, the greater one's alone.
        normalize: The mean over the rows; otherwise the sum.
        sample_weight: A weight for each row.
        labels: All the classes, where some are absent from `y_true`.
        y_pred: An older name of `y_proba`.
    """
    check_flag("normalize", normalize)
    if not (isinstance(y_pred, str) and y_pred == "deprecated"):
        if y_proba is not None:
            raise ValueError("y_pred is an older name of y_proba. Pass just one of the two.")
        y_proba = y_pred
    if y_proba is None:
        raise ValueError("y_proba is missing. Pass the predicted probabilities.")
    source = on_dask(y_true, y_proba, "y_proba", sample_weight)
    of_rows = partial(_log_chances, _listed(labels, source) if source else labels)
    return -_over_rows(of_rows, source, y_true, y_proba, sample_weight, normalize)


def _log_chances(labels: ArrayLike, y_true: ArrayLike, y_proba: ArrayLike) -> Array:
    target, proba = _read(y_true, y_proba)
    truth = _truth(target, proba, labels)
    rows, columns = None, truth
    if truth.ndim == 2:  # Any number of true classes a row.
        rows, columns = np.divmod(np.flatnonzero(truth), truth.shape[1])
    if proba.ndim == 1:
        given = np.subtract(1 - columns, proba if rows is None else proba[rows], dtype=float)
        np.abs(given, out=given)
    else:
        given = proba[np.arange(len(proba)) if rows is None else rows, columns]
        given = given.astype(float, copy=False)
    epsilon = float(np.finfo(proba.dtype).eps)
    logs = np.log(given.clip(epsilon, 1 - epsilon, out=given), out=given)
    if rows is not None:
        # Given no entries at all, bincount answers in integers.
        logs = np.bincount(rows, logs, len(proba)).astype(float, copy=False)
    return logs


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike = None,
    pos_label: Any = None,
    labels: ArrayLike = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean squared distance between the probabilities and what happened.

    Args:
        y_true: The class of each row, or an indicator matrix.
        y_proba: The positive class's probability, or a column for each class in sorted order.
        sample_weight: A weight for each row.
        pos_label: The positive class, with one column; by default the greater number.
        labels: All the classes, with several columns, where some are absent from `y_true`.
        scale_by_half: Halve the sum over the classes, for a range of 0 to 1. By default this is
            done for two classes only.
    """
    check_switch("scale_by_half", scale_by_half)
    if pos_label is not None:
        check_label("pos_label", pos_label)
    if source := on_dask(y_true, y_proba, "y_proba", sample_weight):
        if np.shape(y_proba)[1:] in ((), (1,)):
            pos_label = _positive_class(all_classes(source), pos_label)
        else:
            labels = _listed(labels, source)
    of_rows = partial(_squared_errors, pos_label, labels, scale_by_half)
    return _over_rows(of_rows, source, y_true, y_proba, sample_weight, normalize=True)


def _squared_errors(
    pos_label: Any,
    labels: ArrayLike,
    scale_by_half: bool | str,
    y_true: ArrayLike,
    y_proba: ArrayLike,
) -> Array:
    if labels is not None:
        labels = as_array(labels, "labels")
    target, proba = _read(y_true, y_proba)
    if proba.ndim == 1:
        errors = np.subtract(proba, _is_positive(target, pos_label), dtype=float)
        squares, n_classes, scale = np.square(errors, out=errors), 2, 2.0
    else:
        truth = _truth(target, proba, labels)
        squares, n_classes, scale = np.empty(len(proba)), proba.shape[1], 1.0
        table = np.ascontiguousarray(proba, np.promote_types(proba.dtype, np.float32))
        sum_squared_errors(table, truth, squares)
    halve = n_classes == 2 if scale_by_half == "auto" else scale_by_half
    scale = scale / 2 if halve else scale
    return squares if scale == 1 else np.multiply(squares, scale, out=squares)


def _read(y_true: ArrayLike, y_proba: ArrayLike) -> tuple[Array, Array]:
    target, proba = as_array(y_true, "y_true"), as_amounts(y_proba, "y_proba")
    if not is_multilabel(target):
        target = as_vector(target, "y_true")
    if not is_multilabel(proba):
        proba = as_vector(proba, "y_proba")
    check_same_length(len(target), len(proba), "y_proba")
    proba = as_numbers(proba, "y_proba")
    if proba.dtype.kind != "f" or proba.itemsize > 8:
        proba = proba.astype(float)
    if not (proba.min(initial=0) >= 0 and proba.max(initial=0) <= 1):
        check_finite(proba, "y_proba")
        outside = (proba < 0) | (proba > 1)
        raise ValueError(
            f"y_proba must lie between 0 and 1, but is {proba[outside][0]} at "
            f"{first_row(outside)}. Pass probabilities, as predict_proba gives, not scores."
        )
    return target, proba


def _truth(target: Array, proba: Array, labels: ArrayLike) -> Array:
    """The column of each row's class; for an indicator matrix, that matrix in booleans."""
    if target.ndim == 2:
        if labels is not None:
            raise ValueError(
                "y_true is an indicator matrix, which needs no labels. Leave them out."
            )
        if (bits := zero_one_labels(target.ravel())) is None:
            raise ValueError("y_true has several columns, so it must hold only 0 and 1.")
        truth, n_classes = bits.mask().reshape(target.shape), target.shape[1]
    elif labels is None and (bits := zero_one_labels(target)) and 0 < bits.n_positive < bits.n:
        truth, n_classes = bits.mask().view(np.uint8), 2
    else:
        truth, n_classes = _numbered(target, labels)
    n_columns = 2 if proba.ndim == 1 else proba.shape[1]
    if n_classes != n_columns:
        raise ValueError(
            f"{'y_true' if labels is None else 'labels'} has {n_classes:,} "
            f"class{'es' * (n_classes != 1)}, but y_proba is for {n_columns:,}. Give y_proba "
            "a column for each class, and list them all in labels if y_true lacks some."
        )
    if proba.ndim == 2:
        _warn_unless_rows_add_up(proba)
    return truth


def _warn_unless_rows_add_up(proba: Array) -> None:
    # scikit-learn's tolerance: the square root of the dtype's epsilon, plus NumPy's 1e-8.
    tolerance = np.sqrt(float(np.finfo(proba.dtype).eps)) + 1e-8
    errors = proba @ np.ones(proba.shape[1])  # Many times quicker than a sum over a few columns.
    errors -= 1
    if (off := np.abs(errors, out=errors) > tolerance).any():
        warn(f"y_proba does not add up to 1 at {first_row(off)}. It is used as it stands.")


def _numbered(target: Array, labels: ArrayLike) -> tuple[Array, int]:
    codes, present = encode_classes(target, "y_true")
    if labels is None:
        return codes, len(present)
    listed = as_vector(as_array(labels, "labels"), "labels").tolist()
    try:
        column_of = {label: column for column, label in enumerate(sorted(set(listed)))}
    except TypeError:
        raise invalid_option("labels", listed, "all numbers or all strings") from None
    if len(column_of) < len(listed):
        raise ValueError(f"labels repeats a class: {listing(listed)}. List each once.")
    if list(column_of) != listed:
        warn(f"labels is not sorted; the columns of y_proba are read as {listing(column_of)}.")
    if unlisted := [label for label in present.tolist() if label not in column_of]:
        raise ValueError(f"y_true holds {listing(unlisted)}, which labels lacks. List every class.")
    columns = np.array([column_of[label] for label in present.tolist()])
    return columns.take(codes), len(listed)


def _is_positive(target: Array, pos_label: Any) -> Array:
    target = as_vector(target, "y_true")
    if pos_label in (None, 1) and (bits := zero_one_labels(target)):
        return bits.mask()
    return class_mask(target, _positive_class(checked_classes(target, "y_true"), pos_label))


def _listed(labels: ArrayLike, source: Source) -> ArrayLike:
    """A chunk may lack a class, so each is told them all."""
    return all_classes(source) if labels is None else labels


def _positive_class(classes: list[Any], pos_label: Any) -> Any:
    if len(classes) > 2:
        raise ValueError(
            f"y_true has {len(classes):,} classes, but y_proba is for two. Add their columns."
        )
    if pos_label is None:
        by_size = not isinstance(classes[0], str) and classes not in ([0], [-1])
        pos_label = classes[-1] if by_size else implied_positive(classes, "y_true")
    return pos_label


def _over_rows(
    of_rows: _OfRows,
    source: Source | None,
    y_true: ArrayLike,
    y_proba: ArrayLike,
    sample_weight: ArrayLike,
    normalize: bool,
) -> float:
    """The weighted mean or sum, of the chunks of the `source` if there is one."""
    if source is None:
        values = of_rows(y_true, y_proba)
        weights = None if sample_weight is None else as_weights(sample_weight, len(values))
        total, weight = _totals(values, weights)
    elif (sums := source.fold("Summing", partial(_of_chunk, of_rows), add)) is None:
        raise no_rows()
    else:
        total, weight, n_with_weight = sums.tolist()
        check_some_weight(n_with_weight > 0)
    if normalize and weight == 0:
        raise ZeroDivisionError("sample_weight adds up to 0, so there is no mean.")
    return total / weight if normalize else total


def _of_chunk(of_rows: _OfRows, chunk: Chunk) -> Array:
    truth, proba, *given = chunk.columns
    with rows_counted_from(chunk.first_row):
        values = of_rows(truth, proba)
        weights = as_weights(given[0], len(values), of_chunk=True) if given else None
    return np.array([*_totals(values, weights), weights is None or weights.any()])


def _totals(values: Array, weights: Array | None) -> tuple[float, float]:
    if weights is None:
        return float(values.sum()), len(values)
    return float(np.multiply(values, weights, out=values).sum()), float(weights.sum())
