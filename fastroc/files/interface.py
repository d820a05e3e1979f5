"""`evaluate_files`: the command line's reader, with the library's keywords."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from fastroc.extras import require
from fastroc.inputs.errors import invalid_option, warn

if TYPE_CHECKING:
    from fastroc.files.evaluation import Outcome
    from fastroc.files.request import PathLike


def evaluate_files(
    paths: "PathLike | Iterable[PathLike]",
    *,
    label: str | None = None,
    score: str | Iterable[str],
    pos_label: Any = None,
    greater_is_better: bool | Mapping[str, bool] = True,
    sample_weight: str | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> "Outcome":
    """Judge the scores in files, as `fastroc evaluate` does. Large ones are read in two passes.

    Args:
        paths: Files or patterns, read as one table: delimited text, Parquet, Excel or SDF.
        label: The column of true classes.
        score: A column of scores; or several, for a `Comparison`.
        pos_label: The positive class, unless it is 1, true, yes or active.
        greater_is_better: False where low scores mark positives; or a mapping by column.
        sample_weight: A column of weights.
        scheduler: The address of a Dask scheduler, whose workers then read the files.
        **options: `evaluate`'s other keywords, and these of the command line: `by` (which gives
            `Targets`), `groups`, `scaffolds`, `cut`, `id`, `labels`, `actives`, `labels_id`,
            `poses`, `per_file`, `encoding`, `decimal_comma`, `sheet` and `labels_sheet`.

    Raises:
        ValueError: For a fault in a file, with its line. Ids that are unmatched or repeated, and
            rows that no result counts, are warned of.
    """
    require("Reading files", "duckdb", "pyarrow")
    # Here, so that `from fastroc import *` works without DuckDB and PyArrow.
    from fastroc.files.evaluation import evaluate_request
    from fastroc.files.request import Request
    from fastroc.inference.options import Options

    scores = _one_or_several("score", score, str, "a column's name")
    patterns = _one_or_several("paths", paths, str | os.PathLike, "a file's path")
    columns = {"label": label, "sample_weight": sample_weight}
    columns |= {
        name: options.get(name) for name in ("by", "groups", "scaffolds", "id", "labels_id")
    }
    for name, column in columns.items():
        if not isinstance(column, str | None):
            raise invalid_option(name, type(column), "a column's name")
    checked = Options(greater_is_better=greater_is_better, threshold=options.get("threshold"))
    checked.by_model("threshold", scores)
    directions = checked.by_model("greater_is_better", scores)
    reading = {each.name for each in fields(Request)} - {"scores", "positive", "weight"}
    request = Request(
        scores=scores,
        label=label,
        positive=None if pos_label is None else str(pos_label),
        weight=sample_weight,
        greater_is_better=dict(zip(scores, directions, strict=True)),
        **{name: options.pop(name) for name in reading & options.keys()},
    )
    result, account = evaluate_request(patterns, request, options, scheduler)
    for note in account.cautions():
        warn(note)
    return result


def _one_or_several(name: str, given: Any, kind: Any, expected: str) -> list[Any]:
    with contextlib.suppress(TypeError):
        listed = [given] if isinstance(given, kind) else list(given)
        if all(isinstance(each, kind) for each in listed):
            return listed
    raise invalid_option(name, type(given), f"{expected}, or a list of them")
