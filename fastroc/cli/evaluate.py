"""`fastroc evaluate`."""

import math
from dataclasses import replace
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import fastroc
from fastroc.cli.output import Format, FormatOption, fail, library_messages, show


class Missing(StrEnum):
    omit = auto()
    worst = auto()


class Method(StrEnum):
    auto = "auto"
    percentile = "percentile"
    bca = "bca"


class Stratify(StrEnum):
    auto = "auto"
    yes = "yes"
    no = "no"


def evaluate(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV file with a header line.")],
    label: Annotated[str, Option(metavar="COL", help="The column of true classes.")],
    score: Annotated[list[str], Option(metavar="COL", help="The column of scores.")],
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
    metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A metric, such as roc_auc or partial_auc@0.1. Repeatable."),
    ] = None,
    missing: Annotated[
        Missing | None, Option(help="Leave out rows with no score, or rank them last.")
    ] = None,
    weight: Annotated[str | None, Option(metavar="COL", help="A column of row weights.")] = None,
    output_format: FormatOption = Format.table,
    resamples: Annotated[
        int, Option(min=0, metavar="N", help="Bootstrap resamples; 0 for values alone.")
    ] = 2000,
    seed: Annotated[int, Option(min=0, metavar="N", help="The seed of the resamples.")] = 0,
    confidence: Annotated[float, Option(metavar="LEVEL", help="The intervals' level.")] = 0.95,
    method: Annotated[Method, Option(help="The kind of interval.")] = Method.auto,
    stratify: Annotated[
        Stratify, Option(help="Keep each class's size fixed in the resamples.")
    ] = Stratify.auto,
    jobs: Annotated[
        int | None, Option(min=1, metavar="N", help="Threads; by default, one for each core.")
    ] = None,
) -> None:
    """Measure a file's scores against its labels, with confidence intervals."""
    if len(score) > 1:
        fail(f"--score is given {len(score)} times, but takes one column. Run once for each.")
    if not 0 < confidence < 1:
        fail(f"--confidence must lie between 0 and 1, as in 0.95, but is {confidence:g}.")
    for column in lower_is_better or []:
        _check_is_score("--lower-is-better", column, score)
    thresholds = _thresholds(threshold or [], score)

    from fastroc.files import DelimitedFile, FileError, read_predictions
    from fastroc.ranking.registry import select

    with library_messages():
        select(metric or None, bool(thresholds))
    try:
        predictions = read_predictions(
            DelimitedFile(file, n_jobs=jobs),
            label=label,
            scores=score,
            positive=positive,
            weight=weight,
            allow_missing_scores=missing is not None,
        )
    except FileError as error:
        fail(str(error))

    (name,) = score
    options: dict[str, Any] = {
        "metrics": metric or None,
        "sample_weight": predictions.weights,
        "nan_policy": missing.value if missing else "raise",
        "confidence_level": confidence,
        "method": method.value,
        "stratify": "auto" if stratify is Stratify.auto else stratify is Stratify.yes,
        "n_resamples": resamples,
        "random_state": seed,
        "n_jobs": jobs,
    }
    with library_messages():
        result = fastroc.evaluate(
            predictions.labels,
            predictions.scores[name],
            name=name,
            threshold=thresholds.get(name),
            greater_is_better=name not in (lower_is_better or []),
            **options,
        )
    show(replace(result, pos_label=predictions.positive), output_format)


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
        for name in [column] if equals else scores:
            if name in thresholds:
                fail(f"--threshold is given twice for {name!r}. Keep one.")
            thresholds[name] = value
    return thresholds


def _check_is_score(option: str, column: str, scores: list[str]) -> None:
    if column not in scores:
        fail(f"{option} names {column!r}, but --score is {', '.join(map(repr, scores))}.")
