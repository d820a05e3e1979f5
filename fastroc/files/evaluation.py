"""From paths to a result, in memory or in passes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from fastroc.files.account import Account
from fastroc.files.plan import Plan, planned
from fastroc.files.predictions import Predictions, read_predictions
from fastroc.files.request import PathLike, Request
from fastroc.files.source import FileSource, connected, must_stream
from fastroc.inference import Comparison, Evaluation, Targets, compare, evaluate, evaluate_targets
from fastroc.inference.comparison import compare_source
from fastroc.inference.evaluation import evaluate_source
from fastroc.inference.judging import entrants
from fastroc.inference.options import Options
from fastroc.inference.targets.evaluation import targets_of_source

Outcome: TypeAlias = Evaluation | Comparison | Targets


def evaluate_request(
    paths: Sequence[PathLike], request: Request, options: dict[str, Any], scheduler: str | None
) -> tuple[Outcome, Account]:
    """`options` are the keywords of `compare` that the request does not hold."""
    options = options | {"nan_policy": request.nan_policy, "n_jobs": request.n_jobs}
    # Stand-ins for the columns, so that options which cannot go together fail before any reading.
    grouped = request.groups is not None or request.scaffolds is not None
    checked = Options(**options, sample_weight=request.weight, groups=() if grouped else None)
    options |= {"random_state": checked.seed, "metrics": [m.name for m in checked.chosen]}
    with planned(paths, request) as plan:
        options |= _by_model(plan, options.get("threshold"))
        if must_stream(plan, checked.method, scheduler is not None):
            source = FileSource(plan, checked.progress, scheduler is not None)
            with connected(scheduler):
                result = _measure_in_passes(source, plan, Options(**options))
            return _with_positive(result, source.positive), source.account
        predictions = read_predictions(plan)
    return _with_positive(_measure(predictions, options), predictions.positive), predictions.account


def _measure_in_passes(source: FileSource, plan: Plan, options: Options) -> Outcome:
    several = len(plan.models) > 1
    models = entrants(dict.fromkeys(plan.models), options, "y_score", indexed=several)
    if plan.request.by is not None:
        return targets_of_source(source, models, options, several_methods=True, by=True)
    if several:
        return compare_source(source, models, options)
    return evaluate_source(source, models[0], options)


def _by_model(plan: Plan, threshold: Any) -> dict[str, Any]:
    """The options that are given by column."""
    directions, models = plan.request.greater_is_better, plan.models.items()
    if isinstance(threshold, Mapping):
        threshold = {name: threshold.get(column) for name, column in models}
    return {
        "threshold": threshold,
        "greater_is_better": {name: directions.get(column, True) for name, column in models},
    }


def _measure(predictions: Predictions, options: dict[str, Any]) -> Outcome:
    """The library's evaluation for this many models and targets."""
    labels, scores = predictions.labels, predictions.scores
    options = options | {"sample_weight": predictions.weights, "groups": predictions.groups}
    if predictions.targets is not None:
        return evaluate_targets(labels, scores, predictions.targets, **options)
    if len(scores) > 1:
        return compare(labels, scores, **options)
    (name,) = scores
    own = {key: value[name] if isinstance(value, dict) else value for key, value in options.items()}
    return evaluate(labels, scores[name], name=name, **own)


def _with_positive(result: Any, name: str) -> Any:
    """The labels go in as booleans, which is quick; the result names the class as the file does."""
    if isinstance(result, Targets):
        each = {target: _with_positive(c, name) for target, c in result.comparisons.items()}
        return replace(result, comparisons=each)
    if isinstance(result, Comparison):
        return replace(result, models={m: _with_positive(e, name) for m, e in result.items()})
    return replace(result, pos_label=name)
