"""The rows of one binary problem, read by scikit-learn's rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_vector
from fastroc.inputs.classes import checked_classes
from fastroc.inputs.errors import check_same_length, listing
from fastroc.inputs.labels import Labels, class_mask, from_mask, zero_one_labels
from fastroc.inputs.scores import Scores, as_scores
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
    truth: Array, scores: Array, sample_weight: ArrayLike, pos_label: Any, rule: PositiveRule
) -> BinaryRows:
    truth, ranked = as_vector(truth, "y_true"), as_scores(as_vector(scores, "y_score"), "y_score")
    check_same_length(len(truth), len(scores), "y_score")
    labels = zero_one_labels(truth) if pos_label is None or pos_label == 1 else None
    if labels is None:
        labels = from_mask(class_mask(truth, rule(checked_classes(truth, "y_true"), pos_label)))
    if sample_weight is None:
        return BinaryRows(labels, ranked)
    return weighted_rows(labels, ranked, as_weights(sample_weight, labels.n))


def weighted_rows(labels: Labels, scores: Scores, weights: Array | None) -> BinaryRows:
    """The rows, less those without weight."""
    if weights is None:
        return BinaryRows(labels, scores)
    lowest, had_both = weights.min(), 0 < labels.n_positive < labels.n
    if lowest <= 0 and not weights.all():
        scores.check()
        kept = np.flatnonzero(weights)
        labels, scores, weights = from_mask(labels.mask()[kept]), scores.take(kept), weights[kept]
    lost_a_class = had_both and labels.n_positive in (0, labels.n)
    return BinaryRows(labels, scores, weights, bool(lowest < 0), lost_a_class)


def check_binary(classes: list[Any], advice: str = "") -> None:
    if len(classes) > 2:
        raise ValueError(
            f"y_true holds {len(classes):,} classes ({listing(classes)}), where two are needed."
            + advice
        )
