"""Tasks: a column of labels for each, matched to each method's column of scores."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.arrays import ArrayLike, is_dask, with_gaps
from fastroc.inputs.cases import Cases, Column, read_truth, select_rows
from fastroc.inputs.errors import listing
from fastroc.inputs.tables import named_columns


class Tasks(NamedTuple):
    columns: Mapping[Any, ArrayLike]
    named: bool  # Otherwise they are a matrix's, numbered from 0.

    @property
    def numbered(self) -> bool:
        """As are those of a data frame that was made from a matrix."""
        return list(self.columns) == list(range(len(self.columns)))


def label_columns(y_true: ArrayLike) -> Tasks:
    if not (tasks := _task_columns(y_true, "y_true")).columns:
        raise ValueError(
            "y_true must have a column for each task, or else pass each row's target as by."
        )
    return tasks


def scores_by_method(y_score: ArrayLike, tasks: Tasks) -> Mapping[Any, ArrayLike] | None:
    """Each method's table of scores; None if `y_score` is itself one such table."""
    named = named_columns(y_score, "y_score")
    if not named:
        return None
    first = next(iter(named.values()))
    if named_columns(first, "y_score"):
        return named
    n_dimensions = first.ndim if is_dask(first) else np.ndim(first)
    return named if n_dimensions == 2 and set(named) != set(tasks.columns) else None


def read_tasks(
    tasks: Tasks,
    methods: Sequence[Column],
    sample_weight: ArrayLike,
    pos_label: Any,
    nan_policy: str,
    n_jobs: int | None,
) -> dict[Any, list[Cases]]:
    """For each task, the rows of each method."""
    scores = [matched_columns(method, tasks) for method in methods]
    found = {}
    for (task, labels), *columns in zip(tasks.columns.items(), *scores, strict=True):
        truth = read_truth(labels, pos_label, n_jobs, f"y_true[{task!r}]")
        found[task] = select_rows(truth, columns, sample_weight, nan_policy)
    return found


def _task_columns(table: ArrayLike, name: str) -> Tasks:
    if (columns := named_columns(table, name)) is not None:
        return Tasks(columns, named=True)
    if (is_dask(table) or isinstance(table, np.memmap)) and table.ndim == 2:  # Stays unread.
        return Tasks({task: table[:, task] for task in range(table.shape[1])}, named=False)
    matrix, gaps = with_gaps(table, name)
    if gaps is not None:
        matrix = np.ma.masked_array(matrix, gaps)
    return Tasks(dict(enumerate(matrix.T)) if matrix.ndim == 2 else {}, named=False)


def matched_columns(method: Column, tasks: Tasks) -> list[Column]:
    """A method's columns, in the order of the tasks."""
    name, scores = method.argument, _task_columns(method.values, method.argument)
    found = scores.columns
    if _go_by_position(tasks, scores):
        if len(found) != len(tasks.columns):
            raise ValueError(
                f"{name} has {len(found) or 'no'} columns, but y_true has {len(tasks.columns)}. "
                "Give it a column of scores for each task."
            )
        found = dict(zip(tasks.columns, found.values(), strict=True))
    if lacking := [task for task in tasks.columns if task not in found]:
        raise ValueError(
            f"{name} has no scores for the tasks {listing(lacking)}. Give it a column for each of "
            f"y_true's {len(tasks.columns):,} tasks, under the same names or as a plain matrix."
        )
    return [method._replace(values=found[t], argument=f"{name}[{t!r}]") for t in tasks.columns]


def _go_by_position(labels: Tasks, scores: Tasks) -> bool:
    if not scores.named:
        return True
    if not labels.named:
        return set(labels.columns) != set(scores.columns)
    return (labels.numbered or scores.numbered) and set(labels.columns).isdisjoint(scores.columns)
