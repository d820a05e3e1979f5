"""The rows that `evaluate` judges: read, checked, and rid of those that are left out."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_vector, missing_entries, with_gaps
from fastroc.inputs.errors import check_same_length, first_row, listing, plain
from fastroc.inputs.labels import (
    Labels,
    check_positive_present,
    class_mask,
    distinct_classes,
    from_mask,
    implied_positive,
    zero_one_labels,
)
from fastroc.inputs.options import check_choice, check_flag, check_label
from fastroc.inputs.scores import Scores, as_scores, check_finite, missing_score, with_missing_last
from fastroc.inputs.weights import as_weights, check_not_negative
from fastroc.kernels.runtime import Array


class Omitted(NamedTuple):
    """How many rows were left out, by the first reason that applies."""

    no_label: int = 0
    zero_weight: int = 0
    no_score: int = 0


_NONE_OMITTED = Omitted()


@dataclass(frozen=True)
class Cases:
    labels: Labels
    scores: Scores
    weights: Array | None
    pos_label: Any
    omitted: Omitted = _NONE_OMITTED
    n_omitted_positive: int = 0
    n_ranked_last: int = 0


def read_cases(
    y_true: ArrayLike,
    y_score: ArrayLike,
    sample_weight: ArrayLike,
    pos_label: Any,
    greater_is_better: bool,
    nan_policy: str,
    n_jobs: int | None,
) -> Cases:
    if pos_label is not None:
        check_label("pos_label", pos_label)
    check_flag("greater_is_better", greater_is_better)
    check_choice("nan_policy", nan_policy, ("raise", "omit", "worst"))
    labels, unlabelled, pos_label = _read_labels(y_true, pos_label, n_jobs)
    values, unscored = _vector_with_gaps(y_score, "y_score")
    check_same_length(labels.n, len(values), "y_score")
    weights = None
    if sample_weight is not None:
        weights = as_weights(sample_weight, labels.n)
        check_not_negative(weights)

    weightless = None if weights is None or weights.all() else weights == 0
    if nan_policy != "raise" or unlabelled is not None or weights is not None:
        unscored = missing_entries(values, unscored)
    if unlabelled is None and weightless is None and unscored is None:
        if weights is not None:
            check_finite(values, "y_score")  # Now, while rows still have their places.
        scores = as_scores(values, "y_score", greater_is_better)
        return _with_both_classes(Cases(labels, scores, weights, pos_label))

    nowhere = np.zeros(labels.n, bool)
    unlabelled = nowhere if unlabelled is None else unlabelled
    weightless = nowhere if weightless is None else weightless & ~unlabelled
    kept = ~(unlabelled | weightless)
    unscored = nowhere if unscored is None else unscored & kept
    if nan_policy == "raise" and unscored.any():
        raise missing_score(unscored, "y_score")
    if kept.any() and unscored[kept].all():
        raise ValueError("y_score is missing on every row that has a label. Check the scores.")
    scores = _scores_where(values, kept & ~unscored, greater_is_better)
    if nan_policy == "omit":
        kept &= ~unscored
    elif unscored.any():
        scores = with_missing_last(scores, unscored[kept])
    kept_labels = from_mask(labels.mask()[kept])
    counts = (int(np.count_nonzero(rows)) for rows in (unlabelled, weightless, unscored & ~kept))
    return _with_both_classes(
        Cases(
            kept_labels,
            scores,
            None if weights is None else weights[kept],
            pos_label,
            Omitted(*counts),
            labels.n_positive - kept_labels.n_positive,
            int(np.count_nonzero(unscored & kept)),
        )
    )


def read_complete_cases(
    y_true: ArrayLike,
    y_score: ArrayLike,
    sample_weight: ArrayLike,
    pos_label: Any,
    greater_is_better: bool,
) -> Cases:
    """For functions that return a bare number, and so cannot say that rows were left out."""
    cases = read_cases(y_true, y_score, sample_weight, pos_label, greater_is_better, "raise", None)
    if cases.omitted.no_label:
        unlabelled = missing_entries(*_vector_with_gaps(y_true, "y_true"))
        assert unlabelled is not None
        raise ValueError(
            f"y_true has no label at {first_row(unlabelled)}. Drop those rows, or use "
            "fastroc.evaluate, which leaves them out and counts them."
        )
    return cases


def _vector_with_gaps(values: ArrayLike, name: str) -> tuple[Array, Array | None]:
    array, missing = with_gaps(values, name)
    return as_vector(array, name), None if missing is None else missing.ravel()


def _scores_where(values: Array, used: Array, greater_is_better: bool) -> Scores:
    # Unused rows borrow a used row's score until the checks are done, so that errors name the
    # row as the user counts it.
    filled = (
        np.where(used, values, values[[np.argmax(used)]]) if used.any() else np.zeros(len(used))
    )
    scores = as_scores(filled, "y_score", greater_is_better)
    check_finite(scores.values, scores.name)
    return scores.take(used)


def _read_labels(
    y_true: ArrayLike, pos_label: Any, n_jobs: int | None
) -> tuple[Labels, Array | None, Any]:
    """The labels, the rows that have none (and count as negative here), and the positive class."""
    truth, missing = _vector_with_gaps(y_true, "y_true")
    if missing is None and pos_label in (None, 1) and (labels := zero_one_labels(truth, n_jobs)):
        return labels, None, True if truth.dtype == bool else 1
    if (missing := missing_entries(truth, missing)) is not None:
        if missing.all():
            raise ValueError("y_true has no label on any row. Pass rows of both classes.")
        truth = np.where(missing, truth[[np.argmin(missing)]], truth)
    classes = distinct_classes(truth, "y_true")
    if len(classes) > 2:
        first = class_mask(truth, truth[0])
        others = ~(first | class_mask(truth, truth[np.argmin(first)]))
        raise ValueError(
            f"y_true must hold two classes, but holds {len(classes):,} ({listing(classes)}); a "
            f"third first appears at {first_row(others)}. To judge one class against the rest, "
            "pass y_true == that_class."
        )
    if len(classes) == 1:
        raise _one_class(f"only the class {listing(classes)}")
    if pos_label is None:
        pos_label = implied_positive(classes, "y_true")
    check_positive_present(pos_label, classes, "y_true")
    positive = class_mask(truth, pos_label)
    return (
        from_mask(positive if missing is None else positive & ~missing),
        missing,
        plain(pos_label),
    )


def _with_both_classes(cases: Cases) -> Cases:
    if cases.labels.n_positive in (0, cases.labels.n):
        absent = "negative" if cases.labels.n_positive else "positive"
        after = f" once {sum(cases.omitted):,} are left out" if any(cases.omitted) else ""
        raise _one_class(f"no {absent} rows{after}")
    return cases


def _one_class(what_is_there: str) -> ValueError:
    return ValueError(
        f"y_true has {what_is_there}, and a ranking cannot be judged on one class. "
        "Pass rows of both classes."
    )
