"""A chunk's rows, read by the same code that reads rows in memory."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.arrays import ArrayLike, missing_entries, with_gaps
from fastroc.inputs.cases import Cases, Column, read_truth, select_rows
from fastroc.inputs.errors import listing, rows_counted_from
from fastroc.inputs.labels import check_positive_present, distinct_classes, implied_positive
from fastroc.inputs.targets import read_targets
from fastroc.inputs.tasks import Tasks, read_tasks
from fastroc.scale.source import Chunk, Source


class Slot(NamedTuple):
    """What has a table of its own."""

    target: Any  # None in a plain call.
    model: int


class PositiveUnknown(ValueError):
    """The labels do not imply which class is positive."""


@dataclass(frozen=True)
class Reader:
    """For chunks of the labels, then each model's scores, then with `by` each row's target.

    With `tasks` there is a column of labels for each, and each model has as many columns.
    """

    models: Sequence[Column]  # Without their values.
    pos_label: Any = None
    nan_policy: str = "raise"
    by: bool = False
    tasks: Sequence[Any] = ()

    def by_slot(self, chunk: Chunk) -> dict[Slot, Cases]:
        with rows_counted_from(chunk.first_row):
            found = self._read(chunk.columns)
        return {
            Slot(target, model): _comparable(cases)
            for target, models in found.items()
            for model, cases in enumerate(models)
        }

    def _read(self, given: Sequence[ArrayLike]) -> dict[Any, list[Cases]]:
        rules = None, self.pos_label, self.nan_policy, 1
        if self.tasks:
            columns = iter(given)
            labels = Tasks(dict(zip(self.tasks, columns, strict=False)), named=True)
            tables = [dict(zip(self.tasks, columns, strict=False)) for _ in self.models]
            return read_tasks(labels, self._models_with(tables), *rules)
        models = self._models_with(given[1:])
        if self.by:
            return read_targets(given[0], given[-1], models, *rules)
        truth = read_truth(given[0], self.pos_label, 1)
        return {None: select_rows(truth, models, None, self.nan_policy)}

    def _models_with(self, scores: Sequence[ArrayLike]) -> list[Column]:
        return [m._replace(values=values) for m, values in zip(self.models, scores, strict=False)]


def classes_in(chunk: Chunk, n_tasks: int = 1) -> set[Any]:
    classes: set[Any] = set()
    for labels in chunk.columns[:n_tasks]:
        values, gaps = with_gaps(labels, "y_true")
        if (missing := missing_entries(values, gaps)) is not None:
            if missing.all():
                continue
            values = np.where(missing, values[~missing][:1], values)  # Rows keep their places.
        with rows_counted_from(chunk.first_row):
            classes.update(distinct_classes(values.ravel(), "y_true"))
    return classes


def all_classes(source: Source) -> list[Any]:
    """The sorted classes, from a pass of their own."""
    classes = source.fold("Reading labels", classes_in, operator.or_)
    if classes is None:
        raise no_rows()
    return _in_order(classes)


def no_rows() -> ValueError:
    return ValueError("y_true is empty. Pass at least one row.")


def positive_class(classes: set[Any], pos_label: Any) -> Any:
    """The positive one among the classes that were found, which are at most two."""
    ordered = _in_order(classes)
    if len(ordered) > 2:
        raise ValueError(
            f"y_true must hold two classes, but holds {listing(ordered)}. "
            "To judge one class against the rest, pass y_true == that_class."
        )
    if pos_label is not None:
        if len(ordered) == 2:
            check_positive_present(pos_label, ordered, "y_true")
        return pos_label
    try:
        return True if isinstance(ordered[0], bool) else implied_positive(ordered, "y_true")
    except ValueError as error:
        raise PositiveUnknown(*error.args) from None


def _in_order(classes: set[Any]) -> list[Any]:
    if not classes:
        raise ValueError("y_true has no label on any row. Pass rows of both classes.")
    return distinct_classes(np.array([*classes], object), "y_true")


def _comparable(cases: Cases) -> Cases:
    """Scores that are positions among a chunk's own levels mean nothing in another chunk."""
    scores = cases.scores
    if scores.levels is None:
        return cases
    levels: ArrayLike = scores.levels.astype(float)
    if (levels != scores.levels).any():
        raise ValueError(
            f"{scores.name} holds numbers that float64 cannot, and these cannot be ranked in "
            "chunks. Convert the scores to float64, or to integers with none missing."
        )
    exact = replace(scores, values=levels[scores.values], dtype=levels.dtype, levels=None)
    return replace(cases, scores=replace(exact, missing_are_infinite=cases.n_ranked_last > 0))
