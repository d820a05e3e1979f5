"""`evaluate_targets`: many targets or tasks, one or several methods, and the mean over targets."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from fastroc.inference.comparison import comparison_of
from fastroc.inference.judging import Entrant, entrants
from fastroc.inference.options import Keywords, Options, check_keywords
from fastroc.inference.streaming import judge_source, source_for
from fastroc.inference.targets.judging import Rows, judge_apart, judge_jointly
from fastroc.inference.targets.results import Targets, Together
from fastroc.inputs.arrays import ArrayLike, is_dask
from fastroc.inputs.cases import Cases, Column, check_some_scored
from fastroc.inputs.tables import named_columns
from fastroc.inputs.targets import read_targets
from fastroc.inputs.tasks import Tasks, label_columns, matched_columns, read_tasks, scores_by_method
from fastroc.scale.source import Source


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
    check_keywords("evaluate_targets", options, Keywords)
    checked = Options(**options)
    tasks = label_columns(y_true) if by is None else None
    methods = _methods(y_score, tasks)
    models = entrants(methods or {"model": y_score}, checked, "y_score", indexed=bool(methods))
    columns = [model.column for model in models]
    given, layout = _flat_columns(y_true, by, tasks, columns)
    if source := source_for(list(given.values()), list(given), len(models), checked):
        return targets_of_source(source, models, checked, bool(methods), **layout)
    rules = checked.sample_weight, checked.pos_label, checked.nan_policy, checked.n_jobs
    rows = (
        read_tasks(tasks, columns, *rules) if tasks else read_targets(y_true, by, columns, *rules)
    )
    check_some_scored(list(rows.values()), columns)
    checked.check_room(len(rows) * len(models))

    lengths = [cases[0].n_given for cases in rows.values()]
    share_rows = tasks is not None and len(set(lengths)) == 1
    if tasks and not share_rows and checked.groups is not None:
        raise ValueError(
            "The tasks of y_true differ in length, so one column of groups cannot fit them all. "
            "Stack them, and pass each row's target as by."
        )
    n_rows = lengths[0] if share_rows else sum(lengths)
    if checked.groups is None:
        comparisons = judge_apart(models, rows, checked)
    else:
        comparisons = judge_jointly(models, rows, n_rows, checked)
    # Shared compounds, and groups that span targets, tie the targets' errors together.
    together: Together = None
    if checked.groups is not None:
        together = comparisons.copy
    elif share_rows and checked.stratify not in ("auto", False):
        together = "stratify=True prevents"
    elif share_rows:
        together = _drawn_together_later(models, rows, n_rows, checked)
    return Targets(comparisons, bool(methods), together)


def targets_of_source(
    source: Source, models: list[Entrant], options: Options, several_methods: bool, **layout: Any
) -> Targets:
    """`evaluate_targets`, for chunks that `layout` describes: `by=True`, or `tasks=names`."""
    streamed = judge_source(source, models, options, **layout)
    rows = [[each.cases for each in of_target] for of_target in streamed.tables.values()]
    check_some_scored(rows, [model.column for model in models])
    return Targets(
        {t: comparison_of(each, options, paired=False) for t, each in streamed.judged.items()},
        several_methods=several_methods,
        together="rows in chunks cannot be" if "tasks" in layout else None,
    )


def _methods(y_score: ArrayLike, tasks: Tasks | None) -> Mapping[Any, ArrayLike] | None:
    """Each method's scores by name; None if they are those of one method."""
    if is_dask(y_score) and tasks:
        return None
    return scores_by_method(y_score, tasks) if tasks else named_columns(y_score, "y_score")


def _flat_columns(
    y_true: ArrayLike, by: ArrayLike, tasks: Tasks | None, methods: list[Column]
) -> tuple[dict[str, ArrayLike], dict[str, Any]]:
    """The vectors by name, in the order that a `Reader` takes them, and its layout."""
    if tasks is None:
        return {"y_true": y_true, **{m.argument: m.values for m in methods}, "by": by}, {"by": True}
    labels = {f"y_true[{task!r}]": values for task, values in tasks.columns.items()}
    scores = {c.argument: c.values for method in methods for c in matched_columns(method, tasks)}
    return labels | scores, {"tasks": list(tasks.columns)}


def _drawn_together_later(
    models: list[Entrant], rows: Rows, n_rows: int, options: Options
) -> Together:
    """Drawing rows costs far more than drawing each task's table, and few callers need it."""

    def own(cases: Cases) -> Cases:
        """The user may change their arrays meanwhile."""
        if cases.rows is not None:  # A selection is a copy already.
            return cases
        weights = None if cases.weights is None else cases.weights.copy()
        scores = replace(cases.scores, values=cases.scores.values.copy())
        return replace(cases, scores=scores, weights=weights)

    models = [model._replace(column=model.column._replace(values=None)) for model in models]
    rows = {task: list(map(own, of_task)) for task, of_task in rows.items()}
    options = replace(options.repeatable(), sample_weight=None)
    return partial(judge_jointly, models, rows, n_rows, options)
