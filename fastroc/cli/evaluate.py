"""`fastroc evaluate`."""

import math
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fastroc.cli import options as shared
from fastroc.cli.output import (
    Format,
    FormatOption,
    ReportOption,
    check_report,
    fail,
    file_errors,
    library_messages,
    show,
)


def _text(metavar: str, meaning: str) -> Any:
    return Option(metavar=metavar, help=meaning, show_default=False)


def evaluate(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE...",
            help="CSV or other text, Parquet, Excel or SDF; a pattern; or - for standard input.",
        ),
    ],
    score: Annotated[list[str], _text("COL", "A column of scores. Repeat it to compare.")],
    label: Annotated[str | None, _text("COL", "The column of true classes.")] = None,
    lower_is_better: Annotated[
        list[str] | None, _text("COL", "A score column where low means positive, as in docking.")
    ] = None,
    positive: Annotated[
        str | None, _text("VALUE", "The positive class, unless it is 1, true, yes or active.")
    ] = None,
    cut: Annotated[
        str | None, _text("'>=X'", "Which measured values of --label are positive: '>=6', '<10'.")
    ] = None,
    threshold: Annotated[
        list[str] | None, _text("X|COL=X", "Call scores at or beyond X positive.")
    ] = None,
    metric: shared.MetricOption = None,
    missing: shared.MissingOption = None,
    id_column: Annotated[
        str | None, Option("--id", metavar="COL", help="The column that names each compound.")
    ] = None,
    labels: Annotated[str | None, _text("FILE", "A second file that has --label, by id.")] = None,
    actives: Annotated[
        str | None, _text("FILE", "A list of the positives' ids; all others are negative.")
    ] = None,
    labels_id: Annotated[
        str | None, _text("COL", "The second file's column of ids, if it has another name.")
    ] = None,
    poses: Annotated[
        shared.Poses, Option(help="Which of the rows that share an id count.")
    ] = shared.Poses.best,
    per_file: Annotated[
        bool, Option("--per-file", help="Each file is a model; compare them, matched by id.")
    ] = False,
    by: Annotated[str | None, _text("COL", "A column of targets, each evaluated apart.")] = None,
    groups: Annotated[
        str | None, _text("COL", "A column of groups, such as patients, to resample whole.")
    ] = None,
    scaffolds: Annotated[
        str | None, _text("COL", "A column of SMILES, whose scaffolds are resampled whole.")
    ] = None,
    weight: Annotated[str | None, _text("COL", "A column of row weights.")] = None,
    encoding: Annotated[str, _text("NAME", "Of text files, if not UTF-8: cp1252.")] = "utf-8",
    decimal_comma: Annotated[
        bool, Option("--decimal-comma", help="Read 1,234 as a number between 1 and 2.")
    ] = False,
    sheet: Annotated[str | None, _text("NAME", "The sheet of an Excel workbook.")] = None,
    labels_sheet: Annotated[str | None, _text("NAME", "The same, for the second file.")] = None,
    output_format: FormatOption = Format.table,
    report: ReportOption = None,
    resamples: shared.ResamplesOption = shared.RESAMPLES,
    seed: shared.SeedOption = 0,
    confidence: shared.ConfidenceOption = shared.CONFIDENCE,
    method: shared.MethodOption = shared.Method.auto,
    stratify: shared.StratifyOption = shared.Stratify.auto,
    jobs: shared.JobsOption = None,
    scheduler: Annotated[
        str | None, _text("ADDRESS", "A Dask scheduler, whose workers then read the files.")
    ] = None,
) -> None:
    """Measure the scores in files against their labels, with confidence intervals."""
    options = shared.resampling_options(resamples, seed, confidence, method, stratify)
    lower = {_score_named("--lower-is-better", name, score) for name in lower_is_better or []}
    options |= {"metrics": metric or None, "threshold": _thresholds(threshold or [], score) or None}

    from fastroc.cli.hints import hints
    from fastroc.files.evaluation import evaluate_request
    from fastroc.files.plan import input_paths
    from fastroc.files.request import Request

    with library_messages(), file_errors():
        request = Request(
            scores=score,
            label=label,
            positive=positive,
            cut=cut,
            labels=labels,
            actives=actives,
            id=id_column,
            labels_id=labels_id,
            poses=poses.value,
            per_file=per_file,
            by=by,
            groups=groups,
            scaffolds=scaffolds,
            weight=weight,
            encoding=encoding,
            decimal_comma=decimal_comma,
            sheet=sheet,
            labels_sheet=labels_sheet,
            greater_is_better={name: name not in lower for name in score},
            nan_policy=missing.value if missing else "raise",
            n_jobs=jobs,
        )
        if report is not None:
            check_report(report, [path for some in input_paths(files, request) for path in some])
        result, account = evaluate_request(files, request, options, scheduler)
    first, *others = (Path(part.sheet.file.name).name for part in account.plan.scored)
    title = f"{first} and {len(others):,} more" if others else first
    show(result, output_format, report, account, title)
    sys.stderr.writelines(f"Hint: {hint}\n" for hint in hints(result, account.plan.models))


def _thresholds(given: list[str], scores: list[str]) -> dict[str, float]:
    """Each score column's threshold, from values written as X, for all of them, or as COL=X."""
    thresholds: dict[str, float] = {}
    for text in given:
        column, equals, number = text.rpartition("=")
        if equals:
            column = _score_named("--threshold", column, scores)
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


def _score_named(option: str, column: str, scores: list[str]) -> str:
    """The --score that `column` means, in any letter case."""
    alike = [name for name in scores if name.strip().casefold() == column.strip().casefold()]
    if column not in scores and len(alike) != 1:
        fail(f"{option} names {column!r}, but --score is {', '.join(map(repr, scores))}.")
    return column if column in scores else alike[0]
