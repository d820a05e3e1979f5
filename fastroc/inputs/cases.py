"""The rows that are judged: read, checked, and rid of those that are left out."""

from collections.abc import Sequence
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
from fastroc.inputs.scores import Scores, as_scores, missing_score, with_missing_last
from fastroc.inputs.weights import as_weights, check_not_negative
from fastroc.kernels.runtime import Array


class Column(NamedTuple):
    """One model's scores as the user gave them, and what errors should call them."""

    values: ArrayLike
    argument: str = "y_score"
    greater_is_better: bool = True


class Truth(NamedTuple):
    labels: Labels  # A row without a label counts as negative here.
    unlabelled: Array | None
    pos_label: Any


class Omitted(NamedTuple):
    """How many rows were left out, by the first reason that applies."""

    no_label: int = 0
    zero_weight: int = 0
    no_score: int = 0


_NONE_OMITTED = Omitted()


@dataclass(frozen=True)
class Cases:
    """One model's rows. Models that were read together have the same ones."""

    labels: Labels
    scores: Scores
    weights: Array | None
    pos_label: Any
    rows: Array | None = None  # Their places among the user's rows; None if they are all of those.
    omitted: Omitted = _NONE_OMITTED
    n_omitted_positive: int = 0
    n_ranked_last: int = 0

    @property
    def has_both_classes(self) -> bool:
        return 0 < self.labels.n_positive < self.labels.n

    @property
    def n_given(self) -> int:
        return self.labels.n + sum(self.omitted)

    def last_place(self) -> Any:
        """The value of the rows that had no score, which they alone hold; None without any."""
        if not self.n_ranked_last:
            return None
        return self.scores.values.min() if self.scores.flip else self.scores.values.max()

    def of_rows(self, column: Array) -> Array:
        """The entries of one of the user's columns that belong to these rows."""
        return column if self.rows is None else column.take(self.rows)


def read_cases(
    y_true: ArrayLike,
    columns: Sequence[Column],
    sample_weight: ArrayLike = None,
    pos_label: Any = None,
    nan_policy: str = "raise",
    n_jobs: int | None = None,
) -> list[Cases]:
    """The rows of each model, with both classes among them."""
    truth = read_truth(y_true, pos_label, n_jobs)
    models = select_rows(truth, columns, sample_weight, nan_policy)
    check_judgeable(models, columns)
    return models


def check_judgeable(models: list[Cases], columns: Sequence[Column]) -> None:
    cases = models[0]
    if cases.omitted.no_label == cases.n_given:
        raise ValueError("y_true has no label on any row. Pass rows of both classes.")
    check_some_scored([models], columns)
    if not cases.has_both_classes:
        absent = "negative" if cases.labels.n_positive else "positive"
        after = f" once {sum(cases.omitted):,} are left out" if any(cases.omitted) else ""
        raise ValueError(
            f"y_true has no {absent} rows{after}, and a ranking cannot be judged on one class. "
            "Pass rows of both classes."
        )


def check_some_scored(targets: Sequence[list[Cases]], columns: Sequence[Column]) -> None:
    """Refuse a model that has rows to score, in one or more targets, and scores none."""
    for column, parts in zip(columns, zip(*targets, strict=True), strict=True):
        ranked_last = sum(cases.n_ranked_last for cases in parts)
        lacking = ranked_last or any(cases.omitted.no_score for cases in parts)
        if lacking and ranked_last == sum(cases.labels.n for cases in parts):
            some = column.argument if ranked_last or len(columns) == 1 else "A score"
            raise ValueError(f"{some} is missing on every row that has a label. Check the scores.")


def read_complete_cases(
    y_true: ArrayLike, columns: Sequence[Column], sample_weight: ArrayLike, pos_label: Any
) -> list[Cases]:
    """For functions that return bare numbers, and so cannot say that rows were left out."""
    models = read_cases(y_true, columns, sample_weight, pos_label)
    if models[0].omitted.no_label:
        unlabelled = missing_entries(*_vector_with_gaps(y_true, "y_true"))
        assert unlabelled is not None
        raise unlabelled_rows(first_row(unlabelled))
    return models


def unlabelled_rows(where: str) -> ValueError:
    return ValueError(
        f"y_true has no label at {where}. Drop those rows, or use fastroc.evaluate, which leaves "
        "them out and counts them."
    )


def read_truth(
    y_true: ArrayLike, pos_label: Any, n_jobs: int | None = None, name: str = "y_true"
) -> Truth:
    """At most two classes, of which the positive one is known or may be absent."""
    if pos_label is not None:
        check_label("pos_label", pos_label)
    values, missing = _vector_with_gaps(y_true, name)
    if missing is None and pos_label in (None, 1) and (labels := zero_one_labels(values, n_jobs)):
        return Truth(labels, None, True if values.dtype == bool else 1)
    if (missing := missing_entries(values, missing)) is not None:
        if missing.all():
            return Truth(from_mask(~missing), missing, plain(pos_label))
        values = np.where(missing, values[[np.argmin(missing)]], values)
    classes = distinct_classes(values, name)
    if len(classes) > 2:
        first = class_mask(values, values[0])
        others = ~(first | class_mask(values, values[np.argmin(first)]))
        raise ValueError(
            f"{name} must hold two classes, but holds {len(classes):,} ({listing(classes)}); a "
            f"third first appears at {first_row(others)}. To judge one class against the rest, "
            f"pass {name} == that_class."
        )
    if pos_label is None:
        pos_label = implied_positive(classes, name)
    elif len(classes) == 2:
        check_positive_present(pos_label, classes, name)
    positive = class_mask(values, pos_label)
    labels = from_mask(positive if missing is None else positive & ~missing)
    return Truth(labels, missing, plain(pos_label))


def select_rows(
    truth: Truth, columns: Sequence[Column], sample_weight: ArrayLike, nan_policy: str
) -> list[Cases]:
    """Leave out the rows with no label, no weight or, if so asked, no score from some model."""
    check_choice("nan_policy", nan_policy, ("raise", "omit", "worst"))
    labels, weights = truth.labels, None
    if sample_weight is not None:
        weights = as_weights(sample_weight, labels.n)
        check_not_negative(weights)
    # Otherwise a kernel finds NaN as it reads the scores, which saves a pass over them.
    look_now = nan_policy != "raise" or truth.unlabelled is not None or weights is not None
    read = [_read_column(column, labels.n, look_now) for column in columns]
    weightless = None if weights is None or weights.all() else weights == 0
    if truth.unlabelled is None and weightless is None and all(gaps is None for _, gaps in read):
        all_scores = [as_scores(*column) for column, _ in read]
        for scores in all_scores if look_now else []:
            scores.check()
        return [Cases(labels, scores, weights, truth.pos_label) for scores in all_scores]

    nowhere = np.zeros(labels.n, bool)
    unlabelled = nowhere if truth.unlabelled is None else truth.unlabelled
    weightless = nowhere if weightless is None else weightless & ~unlabelled
    wanted = ~(unlabelled | weightless)
    unscored = [nowhere if gaps is None else gaps & wanted for _, gaps in read]
    for column, gaps in zip(columns, unscored, strict=True):
        if nan_policy == "raise" and gaps.any():
            raise missing_score(gaps, column.argument)
    dropped = np.any(unscored, axis=0) if nan_policy == "omit" else nowhere
    kept = wanted & ~dropped
    rows = np.flatnonzero(kept)
    kept_labels = from_mask(labels.mask().take(rows))
    omitted = Omitted(*(int(np.count_nonzero(some)) for some in (unlabelled, weightless, dropped)))
    return [
        Cases(
            kept_labels,
            _kept_scores(column, kept, gaps),
            None if weights is None else weights.take(rows),
            truth.pos_label,
            rows,
            omitted,
            labels.n_positive - kept_labels.n_positive,
            int(np.count_nonzero(gaps & kept)),
        )
        for (column, _), gaps in zip(read, unscored, strict=True)
    ]


def _vector_with_gaps(values: ArrayLike, name: str) -> tuple[Array, Array | None]:
    array, missing = with_gaps(values, name)
    return as_vector(array, name), None if missing is None else missing.ravel()


def _read_column(column: Column, n_rows: int, look_for_nan: bool) -> tuple[Column, Array | None]:
    check_flag("greater_is_better", column.greater_is_better)
    values, gaps = _vector_with_gaps(column.values, column.argument)
    check_same_length(n_rows, len(values), column.argument)
    return column._replace(values=values), missing_entries(values, gaps) if look_for_nan else gaps


def _kept_scores(column: Column, kept: Array, gaps: Array) -> Scores:
    values, scored = column.values, kept & ~gaps
    try:
        scores = _finite_scores(column, values[scored] if scored.any() else np.empty(0))
    except ValueError:
        # Again with the other rows borrowing a score, so that the error names the user's row.
        _finite_scores(column, np.where(scored, values, values[[np.argmax(scored)]]))
        raise
    return with_missing_last(scores, gaps[kept]) if (gaps & kept).any() else scores


def _finite_scores(column: Column, values: Array) -> Scores:
    scores = as_scores(*column._replace(values=values))
    scores.check()
    return scores
