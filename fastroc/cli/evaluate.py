"""`fastroc evaluate`."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import fastroc
from fastroc.cli import options as shared
from fastroc.cli.output import (
    Format,
    FormatOption,
    Result,
    fail,
    file_errors,
    library_messages,
    show,
)

if TYPE_CHECKING:
    from fastroc.files import Predictions


def evaluate(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV file with a header line.")],
    label: Annotated[str, Option(metavar="COL", help="The column of true classes.")],
    score: Annotated[
        list[str], Option(metavar="COL", help="A column of scores. Repeat it to compare.")
    ],
    lower_is_better: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A score column where low means positive, as in docking."),
    ] = None,
    positive: Annotated[
        str | None,
        Option(metavar="VALUE", help="The positive class, unless it is 1 or true."),
    ] = None,
    threshold: Annotated[
        list[str] | None,
        Option(metavar="X|COL=X", help="Call scores at or beyond X positive."),
    ] = None,
    metric: shared.MetricOption = None,
    missing: shared.MissingOption = None,
    by: Annotated[
        str | None, Option(metavar="COL", help="A column of targets, each evaluated apart.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="COL", help="A column of row weights.")] = None,
    output_format: FormatOption = Format.table,
    resamples: shared.ResamplesOption = shared.RESAMPLES,
    seed: shared.SeedOption = 0,
    confidence: shared.ConfidenceOption = shared.CONFIDENCE,
    method: shared.MethodOption = shared.Method.auto,
    stratify: shared.StratifyOption = shared.Stratify.auto,
    jobs: shared.JobsOption = None,
) -> None:
    """Measure a file's scores against its labels, with confidence intervals."""
    if len(set(score)) < len(score):
        fail(f"--score names {max(score, key=score.count)!r} twice. Keep one.")
    options = shared.resampling_options(resamples, seed, confidence, method, stratify)
    for column in lower_is_better or []:
        _check_is_score("--lower-is-better", column, score)
    thresholds = _thresholds(threshold or [], score)

    from fastroc.files import DelimitedFile, read_predictions
    from fastroc.ranking.registry import select

    with library_messages():
        select(metric or None, bool(thresholds))
    with file_errors():
        predictions = read_predictions(
            DelimitedFile(file, n_jobs=jobs),
            label=label,
            scores=score,
            positive=positive,
            weight=weight,
            by=by,
            allow_missing_scores=missing is not None,
        )

    options |= {
        "metrics": metric or None,
        "sample_weight": predictions.weights,
        "nan_policy": missing.value if missing else "raise",
        "threshold": thresholds or None,
        "greater_is_better": {name: name not in (lower_is_better or []) for name in score},
        "n_jobs": jobs,
    }
    with library_messages():
        result = _measure(predictions, options)
    show(result, output_format)


def _measure(predictions: "Predictions", options: dict[str, Any]) -> Result:
    """The library's evaluation for this many score columns and targets."""
    scores, positive = predictions.scores, predictions.positive
    if predictions.targets is not None:
        labels, targets = predictions.spelled_labels(), predictions.targets
        return fastroc.evaluate_targets(labels, scores, targets, pos_label=positive, **options)
    if len(scores) > 1:
        return fastroc.compare(predictions.spelled_labels(), scores, pos_label=positive, **options)
    (name,) = scores
    own = {key: value[name] if isinstance(value, dict) else value for key, value in options.items()}
    result = fastroc.evaluate(predictions.labels, scores[name], name=name, **own)
    return replace(result, pos_label=positive)


def _thresholds(given: list[str], scores: list[str]) -> dict[str, float]:
    """Each score column's threshold, from values written as X, for all of them, or as COL=X."""
    thresholds: dict[str, float] = {}
    for text in given:
        column, equals, number = text.rpartition("=")
        if equals:
            _check_is_score("--threshold", column, scores)
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            fail(f"--threshold must be a finite number or COL=NUMBER, but is {text!r}.")
        if abs(value) >= 2**53:  # A float may have rounded it.
            with suppress(ValueError):
                value = int(number)
        for name in [column] if equals else scores:
            if name in thresholds:
                fail(f"--threshold is given twice for {name!r}. Keep one.")
            thresholds[name] = value
    if thresholds and (without := [name for name in scores if name not in thresholds]):
        fail(f"--threshold is not given for {without[0]!r}. Give one for every score, or none.")
    return thresholds


def _check_is_score(option: str, column: str, scores: list[str]) -> None:
    if column not in scores:
        fail(f"{option} names {column!r}, but --score is {', '.join(map(repr, scores))}.")
