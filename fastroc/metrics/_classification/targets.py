"""Reads the true and the predicted labels that every metric of this family starts from."""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_amounts, as_array, as_vector
from fastroc.inputs.errors import check_same_length, invalid_option, warn
from fastroc.inputs.indicators import as_indicator, as_target, is_multilabel, is_sparse
from fastroc.inputs.weights import as_weights
from fastroc.kernels.pairs import TN
from fastroc.kernels.runtime import Array
from fastroc.metrics._chunked import is_one_column, on_dask
from fastroc.metrics._classification.chunks import distinct_pairs
from fastroc.metrics._classification.multilabel import Multilabel
from fastroc.metrics._classification.single_label import SingleLabel, positions_in

Targets: TypeAlias = SingleLabel | Multilabel
_NAMES = ("y_true", "y_pred")
_PAST_INT64 = 2.0**63


def read_targets(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    sample_weight: ArrayLike,
    names: tuple[str, str] = _NAMES,
    keep_integers: bool = False,
    read: Callable[[ArrayLike, str], Any] = as_target,
) -> Targets:
    """Weights become float64, unless they are integers and `keep_integers` is set."""
    unweighted = sample_weight is None
    if type(y_true) is np.ndarray and type(y_pred) is np.ndarray and y_true.ndim and y_pred.ndim:
        truth, guess = y_true, y_pred
    elif isinstance(y_true, SingleLabel):  # Already counted, at every threshold.
        return y_true
    elif is_one_column(y_pred) and (source := on_dask(y_true, y_pred, names[1], sample_weight)):
        truth, guess, sample_weight = distinct_pairs(source, names)
    else:
        truth, guess = read(y_true, names[0]), read(y_pred, names[1])
    n_rows = truth.shape[0]
    check_same_length(n_rows, guess.shape[0], names[1], names[0])
    weights, whole_weights = None, True
    if sample_weight is not None and n_rows:
        given = as_amounts(sample_weight, "sample_weight")
        whole_weights = given.dtype.kind in "biu"
        weights = _read_weights(given, n_rows, keep_integers and whole_weights)
    if not (is_multilabel(truth) or is_multilabel(guess)):
        truth, guess = _vector(truth, names[0]), _vector(guess, names[1])
        return SingleLabel(truth, guess, weights, names, weights_count_rows=unweighted)
    if truth.shape != guess.shape:
        raise ValueError(
            f"{names[0]} has the shape {truth.shape} but {names[1]} has {guess.shape}. Pass two "
            "vectors of classes, or two indicator matrices with the same columns. From "
            "predict_proba, take the likeliest class first."
        )
    truth, guess = as_indicator(truth, names[0]), as_indicator(guess, names[1])
    return Multilabel(truth, guess, weights, whole_weights)


def read_dense_classes(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    sample_weight: ArrayLike,
    names: tuple[str, str] = _NAMES,
    keep_integers: bool = False,
) -> SingleLabel:
    """For the metrics to which a sparse matrix is the wrong type of argument."""
    targets = read_targets(y_true, y_pred, sample_weight, names, keep_integers, as_array)
    return one_class_a_row(targets)


def one_class_a_row(targets: Targets) -> SingleLabel:
    if isinstance(targets, Multilabel):
        raise ValueError(
            "This metric needs one class for each row, not indicator matrices. If these are "
            "one-hot, pass .argmax(axis=1); otherwise see multilabel_confusion_matrix."
        )
    return targets


def read_labels(labels: ArrayLike) -> Array | None:
    if labels is None:
        return None
    listed = as_array(labels, "labels").ravel()
    if listed.dtype == object and not all(isinstance(label, Hashable) for label in listed):
        raise invalid_option("labels", labels, "a list of classes")
    return listed


def table_of(targets: Targets, labels: Array | None) -> Array:
    """tn, fp, fn and tp for each of `labels`. One that no row has is all true negatives."""
    if isinstance(targets, Multilabel):
        return targets.table(labels)
    table = targets.table()
    if labels is None:
        return table
    positions = positions_in(targets.classes(), labels)
    chosen = table.take(positions, 1)
    if (absent := positions < 0).any():
        chosen[:, absent] = 0
        chosen[TN, absent] = table[:, 0].sum(0)
    return chosen


def table_of_rows(targets: Targets, labels: Array | None, option: str) -> Array:
    if not isinstance(targets, Multilabel):
        raise ValueError(
            f"{option} compares the sets of labels of each row, so it needs indicator matrices, "
            "but these rows have one class each."
        )
    return targets.table_of_rows(labels)


def as_counts(values: Array, targets: Targets, labels: Array | None) -> Array:
    """In scikit-learn's dtype: float64 with weights and int64 without, but for two corners."""
    if isinstance(targets, Multilabel):
        whole = targets.weights is None or (targets.whole_weights and targets.is_blank(labels))
    else:
        whole = not targets.weighted and targets.has_a_right_row()
    return values.astype(np.int64 if whole else np.float64, "C")


def as_result(value: Any) -> Any:
    """A number as a Python float. An array, with a value for each threshold, stays as it is."""
    return value if isinstance(value, np.ndarray) and value.ndim else float(value)


def warn_if_one_class(n_classes: int) -> None:
    if n_classes == 1:
        warn(
            "There is only one class, so the confusion matrix has a single cell. Where labels is "
            "an option, list every class in it."
        )


def _vector(target: Any, name: str) -> Array:
    if is_sparse(target):
        raise TypeError(f"{name} is sparse but has one column. Pass a dense vector of classes.")
    return as_vector(target, name)


def _read_weights(given: Array, n_rows: int, as_integers: bool) -> Array:
    if given.ndim != 1:
        raise ValueError(f"sample_weight must be a vector, but its shape is {given.shape}.")
    weights = as_weights(given, n_rows)
    if not as_integers:
        return weights
    if np.abs(weights).sum() >= _PAST_INT64:
        warn(
            "sample_weight adds up to more than int64 holds, so counts may wrap around. "
            "Pass the weights as floats.",
            RuntimeWarning,
        )
    return np.ascontiguousarray(given, np.int64)
