"""The rows of one binary problem, read by scikit-learn's rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_array, as_vector
from fastroc.inputs.errors import check_same_length, listing
from fastroc.inputs.labels import Labels, class_mask, distinct_classes, from_mask, zero_one_labels
from fastroc.inputs.scores import Scores, as_scores, check_finite
from fastroc.inputs.weights import as_weights
from fastroc.kernels.runtime import Array

# Picks the positive class among the sorted classes, or raises. Each function has its own rule.
PositiveRule = Callable[[list[Any], Any], Any]


@dataclass(slots=True)
class BinaryRows:
    labels: Labels
    scores: Scores
    weights: Array | None = None  # None of them is zero.
    has_negative_weights: bool = False
    lost_a_class: bool = False  # There were two, but every row of one had no weight.


def binary_rows(
    y_true: ArrayLike,
    y_score: ArrayLike,
    sample_weight: ArrayLike,
    pos_label: Any,
    rule: PositiveRule,
) -> BinaryRows:
    truth = as_vector(as_array(y_true, "y_true"), "y_true")
    scores = as_scores(as_vector(as_array(y_score, "y_score"), "y_score"), "y_score")
    check_same_length(len(truth), len(scores.values), "y_score")
    labels = zero_one_labels(truth) if pos_label is None or pos_label == 1 else None
    if labels is None:
        labels = from_mask(class_mask(truth, rule(_classes(truth), pos_label)))
    if sample_weight is None:
        return BinaryRows(labels, scores)
    weights = as_weights(sample_weight, labels.n)
    lowest, had_both = weights.min(), 0 < labels.n_positive < labels.n
    if lowest <= 0 and not weights.all():
        check_finite(scores.values, scores.name)
        kept = np.flatnonzero(weights)
        labels, scores, weights = from_mask(labels.mask()[kept]), scores.take(kept), weights[kept]
    lost_a_class = had_both and labels.n_positive in (0, labels.n)
    return BinaryRows(labels, scores, weights, bool(lowest < 0), lost_a_class)


def check_binary(classes: list[Any]) -> None:
    if len(classes) > 2:
        raise ValueError(
            f"y_true holds {len(classes):,} classes ({listing(classes)}), where two are needed."
        )


def _classes(truth: Array) -> list[Any]:
    classes = distinct_classes(truth, "y_true")
    if isinstance(classes[0], bytes):
        raise TypeError("y_true holds bytes. Decode the labels to strings first.")
    if truth.dtype == object and not isinstance(classes[0], str):
        raise ValueError(
            "y_true holds Python objects that are not strings. Give it a numeric dtype first, "
            "as with .astype(int)."
        )
    return classes
