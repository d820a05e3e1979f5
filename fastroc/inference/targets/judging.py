"""Judging many targets: each on draws of its own, or all on the same ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fastroc.inference.comparison import Comparison, comparison_of
from fastroc.inference.judging import Entrant, Trial
from fastroc.inference.model import Units
from fastroc.inference.options import Options, Resampling
from fastroc.inputs.cases import Cases
from fastroc.inputs.groups import encode_groups, renumbered
from fastroc.kernels.runtime import Array, run_tasks, thread_count
from fastroc.progress import Progress

Rows = dict[Any, list[Cases]]  # For each target, those of each method.

# Small targets are taken this many at a time, so that what is made on the way stays in the cache.
_AT_A_TIME = 64
_UNITS_A_TARGET = 100  # Drawing this many units again costs a tenth of what a small target does.
# A target's work is reckoned in rows drawn. Each resample costs this many beside its own.
_ROWS_A_RESAMPLE = 400
_WORK_PER_THREAD = 500_000  # With less, the threads mostly wait for the interpreter.
_MOST_WORK = 50_000_000  # With more, a target keeps the threads busy by itself.


def judge_apart(models: list[Entrant], rows: Rows, options: Options) -> dict[Any, Comparison]:
    """Each target just as `evaluate` or `compare` would judge it alone."""
    each, found = list(rows.values()), []
    n_threads = _threads_across(each, options)
    n_jobs, step = (1, _AT_A_TIME) if n_threads > 1 else (options.n_jobs, 1)
    quietly = replace(options.repeatable(), progress=False, n_jobs=n_jobs)
    with Progress("Targets", len(each), options.progress) as progress:
        for start in range(0, len(each), step):
            trials = [Trial.on_shared_rows(models, t, quietly) for t in each[start : start + step]]
            # Only drawing lets go of the interpreter for long enough that threads gain.
            for trial, drawn in zip(trials, run_tasks(Trial.draw, trials, n_threads), strict=True):
                found.append(comparison_of(trial.judge(drawn), quietly))
            progress.advance(len(trials))
    return dict(zip(rows, found, strict=True))


def _work(targets: list[list[Cases]], options: Options) -> Array:
    sizes = [len(cases) * (cases[0].labels.n + _ROWS_A_RESAMPLE) for cases in targets]
    return int(options.n_resamples) * np.array(sizes)


def _threads_across(targets: list[list[Cases]], options: Options) -> int:
    """How many targets to draw at a time. At 1, each may use the threads for its own draws."""
    work, allowed = _work(targets, options), thread_count(options.n_jobs)
    if work.max() > _MOST_WORK or len(targets) < 2 * allowed:
        return 1
    return min(allowed, 1 + int(work.mean()) // _WORK_PER_THREAD)


def judge_jointly(
    models: list[Entrant], rows: Rows, n_rows: int, options: Options
) -> dict[Any, Comparison]:
    """All the targets on the same draws of the user's rows, or of their groups."""
    grouped = options.groups is not None
    codes = encode_groups(options.groups, "groups", n_rows).codes if grouped else np.arange(n_rows)
    used = [cases[0].of_rows(codes) for cases in rows.values()]
    numbers = renumbered(np.concatenate(used))
    n_units = int(numbers.max(initial=0)) + 1
    of_targets = np.split(numbers, np.cumsum([len(part) for part in used])[:-1])
    units = [Units(of_row, n_units, grouped) for of_row in of_targets]
    # No draw can keep the size of each class in every target at once.
    resampling = replace(options.resampling(0, n_units if grouped else None), stratified=False)
    return dict(
        zip(rows, _in_turns(models, [*rows.values()], units, resampling, options), strict=True)
    )


def _in_turns(
    models: list[Entrant],
    targets: list[list[Cases]],
    units: list[Units],
    resampling: Resampling,
    options: Options,
) -> Iterator[Comparison]:
    """The draws follow from the seed and the number of units, so small targets can take turns."""
    step = len(targets)
    if _work(targets, options).max() <= _MOST_WORK:
        step = max(_AT_A_TIME, units[0].total // _UNITS_A_TARGET)
    several = step < len(targets)
    inner = replace(options.repeatable(), progress=False) if several else options
    with Progress("Targets", len(targets), several and options.progress) as progress:
        for start in range(0, len(targets), step):
            turn = targets[start : start + step]
            everyone = [cases for of_target in turn for cases in of_target]
            theirs = [of_target for of_target in units[start : start + step] for _ in models]
            trial = Trial(models * len(turn), everyone, theirs, resampling, inner)
            judged = iter(trial.judge(trial.draw()))
            yield from (comparison_of([next(judged) for _ in models], inner) for _ in turn)
            progress.advance(len(turn))
