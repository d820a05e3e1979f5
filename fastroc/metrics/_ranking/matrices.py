"""Multiclass and multilabel input: a matrix of scores, with a binary problem in each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_vector
from fastroc.inputs.classes import encode_classes
from fastroc.inputs.errors import check_same_length, first_row, listing
from fastroc.inputs.indicators import as_indicator
from fastroc.inputs.scores import Scores, as_numbers, as_scores, check_finite
from fastroc.inputs.weights import as_weights
from fastroc.kernels.runtime import Array

_SUM_TOLERANCE = 1e-5 + 1e-8  # That of np.allclose, by which scikit-learn accepts a row.


@dataclass(slots=True)
class Columns:
    positive: Array  # Boolean.
    scores: Array  # Finite, and of the same shape.
    weights: Array | None  # One for each row.

    def __iter__(self) -> Iterator[tuple[Array, Scores]]:
        for positive, scores in zip(self.positive.T, self.scores.T, strict=True):
            yield np.ascontiguousarray(positive), as_scores(scores, "y_score")

    def support(self) -> Array:
        """The number, or the weight, of each column's positives."""
        weights = np.ones(len(self.positive)) if self.weights is None else self.weights
        return np.einsum("i,ij->j", weights, self.positive)


class MulticlassRows(NamedTuple):
    codes: Array  # The column of each row's class.
    scores: Array


def multilabel_columns(truth: Array, scores: Array, sample_weight: ArrayLike) -> Columns:
    as_indicator(truth, "y_true")
    if scores.shape != truth.shape:
        raise ValueError(
            f"y_true has the shape {truth.shape}, a column for each label, but y_score has the "
            f"shape {scores.shape}. Pass one score for each row and label."
        )
    return Columns(truth == 1, finite_scores(scores), _weights(sample_weight, len(truth)))


def check_ones_are_positive(truth: Array) -> None:
    if (ends := {truth.min(), truth.max()}) - {0, 1} and ends - {-1, 1}:
        raise ValueError(
            f"y_true has a column for each label and holds {listing(sorted(ends))}, so which is "
            "positive cannot be told. Use 0 and 1."
        )


def multiclass_rows(truth: Array, scores: Array, labels: Array | None) -> MulticlassRows:
    """`scores` are those of `finite_scores`."""
    codes, classes = encode_classes(as_vector(truth, "y_true"), "y_true")
    check_same_length(len(codes), len(scores), "y_score")
    n_columns = scores.shape[1]
    if labels is not None:
        codes = _columns_of(classes, as_vector(labels, "labels"), n_columns).take(codes)
    elif len(classes) != n_columns:
        raise ValueError(
            f"y_score has {n_columns:,} columns, but the classes in y_true number "
            f"{len(classes):,} ({listing(classes)}). Pass a column for each, in sorted order. If "
            "some classes have no rows, roc_auc_score takes the full list as labels."
        )
    return MulticlassRows(codes, scores)


def one_vs_rest(rows: MulticlassRows, sample_weight: ArrayLike) -> Columns:
    columns = np.arange(rows.scores.shape[1], dtype=np.min_scalar_type(rows.scores.shape[1]))
    positive = columns[:, None] == rows.codes.astype(columns.dtype)
    return Columns(positive.T, rows.scores, _weights(sample_weight, len(rows.codes)))


def check_probabilities(scores: Array) -> None:
    sums = np.einsum("ij->i", scores, dtype=np.float64, casting="unsafe")
    if scores.dtype == np.float16:  # Its rows can come no closer to 1 than its own rounding.
        sums = sums.astype(np.float16).astype(np.float64)
    if sums.min(initial=1) < 1 - _SUM_TOLERANCE or sums.max(initial=1) > 1 + _SUM_TOLERANCE:
        wrong = abs(sums - 1) >= _SUM_TOLERANCE
        raise ValueError(
            "For more than two classes y_score must hold probabilities, but they add up to "
            f"{sums[wrong.argmax()]:.7g} in {first_row(wrong)}. Use predict_proba, or a softmax."
        )


def _columns_of(classes: Array, labels: Array, n_columns: int) -> Array:
    if not (labels[1:] > labels[:-1]).all():
        raise ValueError(
            f"labels must be sorted, with no repeats, but is {listing(labels)}. "
            "Sort it, and the columns of y_score with it."
        )
    if len(labels) != n_columns:
        raise ValueError(
            f"labels has {len(labels):,} entries but y_score has {n_columns:,} columns. "
            "Name the class of each column."
        )
    column_of = {label: column for column, label in enumerate(labels.tolist())}
    if unlisted := [label for label in classes.tolist() if label not in column_of]:
        raise ValueError(
            f"y_true holds {listing(unlisted)}, which labels lacks. "
            "Every class needs a column of y_score, and its place in labels."
        )
    return np.array([column_of[label] for label in classes.tolist()])


def finite_scores(scores: Array) -> Array:
    scores = as_numbers(scores, "y_score")
    check_finite(scores, "y_score")
    return scores


def _weights(sample_weight: ArrayLike, n_rows: int) -> Array | None:
    return None if sample_weight is None else as_weights(sample_weight, n_rows)
