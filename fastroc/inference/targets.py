"""`evaluate_targets`: many targets or tasks, one or several methods, and the mean over targets."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from fastroc.inference.comparison import comparison_of
from fastroc.inference.judging import Entrant, Judged, entrants, judge, judge_together
from fastroc.inference.model import Units
from fastroc.inference.options import Keywords, Options
from fastroc.inference.target_results import Targets
from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import Cases, check_some_scored
from fastroc.inputs.groups import encode_groups, renumbered
from fastroc.inputs.tables import named_columns
from fastroc.inputs.targets import read_targets
from fastroc.inputs.tasks import label_columns, read_tasks, scores_by_method
from fastroc.progress import Progress

Rows = dict[Any, list[Cases]]  # For each target, those of each method.


def evaluate_targets(
    y_true: ArrayLike, y_score: ArrayLike, by: ArrayLike = None, **options: Unpack[Keywords]
) -> Targets:
    """Judge one or several methods on each of many targets, and on average over them.

    Args:
        y_true: With `by`, one label a row. Without, a column for each task: a matrix, a data frame
            or a mapping, in which a missing label means that the task was not measured.
        y_score: Scores in the shape of `y_true`, or a mapping of such by method. Tasks are matched
            by name where both sides have names, and otherwise by position.
        by: Each row's target.
        **options: As for `evaluate`. `greater_is_better` and `threshold` may be mappings by method.
    """
    checked = Options(**options)
    tasks = label_columns(y_true) if by is None else None
    methods = scores_by_method(y_score, tasks) if tasks else named_columns(y_score, "y_score")
    models = entrants(methods or {"model": y_score}, checked, "y_score", indexed=bool(methods))
    columns = [model.column for model in models]
    rules = checked.sample_weight, checked.pos_label, checked.nan_policy, checked.n_jobs
    rows = (
        read_tasks(tasks, columns, *rules) if tasks else read_targets(y_true, by, columns, *rules)
    )
    check_some_scored(list(rows.values()), columns)

    lengths = [cases[0].n_given for cases in rows.values()]
    share_rows = tasks is not None and len(set(lengths)) == 1
    if tasks and not share_rows and checked.groups is not None:
        raise ValueError(
            "The tasks of y_true differ in length, so one column of groups cannot fit them all. "
            "Stack them, and pass each row's target as by."
        )
    # Shared compounds, and groups that span targets, tie the targets' errors together.
    together = checked.groups is not None or (share_rows and checked.stratify in ("auto", False))
    if together:
        judged = _judge_jointly(models, rows, lengths[0] if share_rows else sum(lengths), checked)
    else:
        judged = _judge_apart(models, rows, checked)
    return Targets(
        {target: comparison_of(each, checked) for target, each in zip(rows, judged, strict=True)},
        several_methods=bool(methods),
        drawn_together=together,
        share_rows=share_rows,
    )


def _judge_apart(models: list[Entrant], rows: Rows, options: Options) -> list[list[Judged]]:
    """Each target just as `evaluate` or `compare` would judge it alone."""
    names = [metric.name for metric in options.chosen]
    quietly = replace(options, progress=False, random_state=options.seed, metrics=names)
    judged = []
    with Progress("Targets", len(rows), options.progress) as progress:
        for cases in rows.values():
            judged.append(judge_together(models, cases, quietly))
            progress.advance(1)
    return judged


def _judge_jointly(
    models: list[Entrant], rows: Rows, n_rows: int, options: Options
) -> list[list[Judged]]:
    """All the targets on the same draws of the user's rows, or of their groups."""
    grouped = options.groups is not None
    codes = encode_groups(options.groups, "groups", n_rows).codes if grouped else np.arange(n_rows)
    used = [cases[0].of_rows(codes) for cases in rows.values()]
    numbers = renumbered(np.concatenate(used))
    n_units = int(numbers.max(initial=0)) + 1
    of_targets = np.split(numbers, np.cumsum([len(part) for part in used])[:-1])
    units = [Units(of_row, n_units, grouped) for of_row in of_targets for _ in models]
    # No draw can keep the size of each class in every target at once.
    resampling = replace(options.resampling(0, n_units if grouped else None), stratified=False)
    everyone = [cases for of_target in rows.values() for cases in of_target]
    judged = judge(models * len(rows), everyone, units, resampling, options)
    return [judged[start : start + len(models)] for start in range(0, len(judged), len(models))]
