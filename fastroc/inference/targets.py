"""`evaluate_targets`: many targets or tasks, one or several methods, and the mean over targets."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from fastroc.inference.comparison import comparison_of
from fastroc.inference.judging import Entrant, Judged, entrants, judge, judge_together
from fastroc.inference.model import Units
from fastroc.inference.options import Keywords, Options
from fastroc.inference.target_results import Targets
from fastroc.inputs.arrays import ArrayLike, with_gaps
from fastroc.inputs.cases import Cases, Column, Omitted, Truth, read_truth, select_rows
from fastroc.inputs.errors import listing
from fastroc.inputs.groups import encode_groups, renumbered
from fastroc.inputs.labels import from_mask
from fastroc.inputs.tables import named_columns
from fastroc.kernels.runtime import Array
from fastroc.progress import Progress

MOST_TARGETS = 100_000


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
    tasks = None if by is not None else _tasks(y_true)
    methods = _methods(y_score, tasks)
    models = entrants(methods or {"model": y_score}, checked, "y_score", indexed=bool(methods))
    if tasks is None:
        rows = dict(_split(y_true, by, models, checked))
    else:
        rows = dict(_columns(tasks, models, checked))
    # Tasks that share compounds, and groups that span targets, are drawn together.
    together = checked.groups is not None or (
        tasks is not None and checked.stratify in ("auto", False)
    )
    judged = (
        _judge_jointly(models, rows, checked, by is None)
        if together
        else _judge_apart(models, rows, checked)
    )
    return Targets(
        {target: comparison_of(each, checked) for target, each in zip(rows, judged, strict=True)},
        several_methods=bool(methods),
        drawn_together=together,
        share_rows=tasks is not None,
    )


def _tasks(y_true: ArrayLike) -> Mapping[Any, ArrayLike]:
    if tasks := named_columns(y_true, "y_true") or _matrix_columns(y_true, "y_true"):
        return tasks
    raise ValueError(
        "y_true must have a column for each task, or else pass each row's target as by."
    )


def _matrix_columns(values: ArrayLike, name: str) -> Mapping[int, ArrayLike] | None:
    matrix, gaps = with_gaps(values, name)
    if matrix.ndim != 2:
        return None
    return dict(enumerate(matrix.T if gaps is None else np.ma.masked_array(matrix, gaps).T))


def _methods(y_score: ArrayLike, tasks: Mapping[Any, ArrayLike] | None) -> Mapping[Any, Any] | None:
    """The scores by method, or None if they are those of one unnamed method."""
    named = named_columns(y_score, "y_score")
    if named and tasks is not None:
        first = next(iter(named.values()))
        return named if named_columns(first, "y_score") or np.ndim(first) == 2 else None
    return named


def _columns(
    tasks: Mapping[Any, ArrayLike], models: list[Entrant], options: Options
) -> Iterator[tuple[Any, list[Cases]]]:
    scores = [_scores_by_task(model.column, list(tasks)) for model in models]
    for (task, labels), *columns in zip(tasks.items(), *scores, strict=True):
        truth = read_truth(labels, options.pos_label, options.n_jobs, f"y_true[{task!r}]")
        yield task, select_rows(truth, columns, options.sample_weight, options.nan_policy)


def _scores_by_task(column: Column, tasks: list[Any]) -> list[Column]:
    values, name = column.values, column.argument
    found = named_columns(values, name) or _matrix_columns(values, name) or {}
    if list(range(len(tasks))) in (tasks, list(found)) and len(found) == len(tasks):
        found = dict(zip(tasks, found.values(), strict=True))
    if lacking := [task for task in tasks if task not in found]:
        raise ValueError(
            f"{name} has no scores for the tasks {listing(lacking)}. Give it a column for each of "
            f"y_true's {len(tasks):,} tasks, under the same names or as a plain matrix."
        )
    if len(found) > len(tasks) and tasks == list(range(len(tasks))):
        raise ValueError(f"{name} has {len(found):,} columns, but y_true has {len(tasks):,}.")
    return [column._replace(values=found[task], argument=f"{name}[{task!r}]") for task in tasks]


def _split(
    y_true: ArrayLike, by: ArrayLike, models: list[Entrant], options: Options
) -> Iterator[tuple[Any, list[Cases]]]:
    """Read all the rows at once, so that errors count rows as the user does; then deal them out."""
    truth = read_truth(y_true, options.pos_label, options.n_jobs)
    codes, targets = encode_groups(by, "by", truth.labels.n)
    if len(targets) > MOST_TARGETS:
        raise ValueError(f"by names {len(targets):,} targets, and the limit is {MOST_TARGETS:,}.")
    whole = select_rows(
        truth, [m.column for m in models], options.sample_weight, options.nan_policy
    )
    for cases in whole:
        cases.scores.require(bool(np.isfinite(cases.scores.values).all()))
    kept, positive = whole[0].of_rows(np.arange(len(codes))), whole[0].labels.mask()
    omitted = _omitted_by_target(truth, whole[0], codes, options)
    order = np.argsort(codes[kept].astype(np.min_scalar_type(len(targets))), kind="stable")
    members = np.split(order, np.cumsum(np.bincount(codes[kept], minlength=len(targets)))[:-1])
    for target, rows, (*left_out, n_positive) in zip(
        targets.tolist(), members, omitted, strict=True
    ):
        shared = {
            "labels": from_mask(positive[rows]),
            "weights": None if whole[0].weights is None else whole[0].weights[rows],
            "rows": kept[rows],
            "omitted": Omitted(*left_out),
            "n_omitted_positive": n_positive,
        }
        yield target, [_part(cases, rows, shared) for cases in whole]


def _part(cases: Cases, rows: Array, shared: dict[str, Any]) -> Cases:
    scores = cases.scores.take(rows)
    n_last = 0
    if cases.n_ranked_last:
        last = cases.scores.values.min() if scores.flip else cases.scores.values.max()
        n_last = int(np.count_nonzero(scores.values == last))
    return replace(cases, scores=scores, n_ranked_last=n_last, **shared)


def _omitted_by_target(
    truth: Truth, cases: Cases, codes: Array, options: Options
) -> list[list[int]]:
    """For each target, the counts of `Omitted`, then the positives among those rows."""
    left_out = np.full(len(codes), cases.rows is not None)
    left_out[[] if cases.rows is None else cases.rows] = False
    unlabelled = left_out & (False if truth.unlabelled is None else truth.unlabelled)
    weightless = left_out & ~unlabelled & (cases.weights is not None)
    if weightless.any():
        weightless &= np.ravel(options.sample_weight) == 0
    kinds = (
        unlabelled,
        weightless,
        left_out & ~unlabelled & ~weightless,
        left_out & truth.labels.mask(),
    )
    return np.transpose(
        [np.bincount(codes[rows], minlength=codes.max() + 1) for rows in kinds]
    ).tolist()


def _judge_apart(
    models: list[Entrant], rows: dict[Any, list[Cases]], options: Options
) -> list[list[Judged]]:
    quietly, judged = (
        replace(
            options,
            progress=False,
            random_state=options.seed,
            metrics=[m.name for m in options.chosen],
        ),
        [],
    )
    with Progress("Targets", len(rows), options.progress) as progress:
        for cases in rows.values():
            judged.append(judge_together(models, cases, quietly))
            progress.advance(1)
    return judged


def _judge_jointly(
    models: list[Entrant], rows: dict[Any, list[Cases]], options: Options, share_rows: bool
) -> list[list[Judged]]:
    firsts = [cases[0] for cases in rows.values()]
    lengths = [cases.labels.n + sum(cases.omitted) for cases in firsts]
    if share_rows and len(set(lengths)) > 1:
        raise ValueError(
            "The tasks of y_true differ in length, so they cannot be columns over the same rows. "
            "Stack them, and pass each row's target as by."
        )
    n_rows, grouped = lengths[0] if share_rows else sum(lengths), options.groups is not None
    codes = encode_groups(options.groups, "groups", n_rows).codes if grouped else np.arange(n_rows)
    drawn = [cases.of_rows(codes) for cases in firsts]
    numbers = renumbered(np.concatenate(drawn))
    n_units = int(numbers.max(initial=0)) + 1
    parts = np.split(numbers, np.cumsum([len(part) for part in drawn])[:-1])
    units: list[Units | None] = [Units(part, n_units, grouped) for part in parts for _ in models]
    resampling = replace(
        options.resampling(n_units, n_units if grouped else None), stratified=False
    )
    everyone = [cases for each in rows.values() for cases in each]
    judged = judge(models * len(rows), everyone, units, resampling, options)
    return [judged[start : start + len(models)] for start in range(0, len(judged), len(models))]
