"""The columns that an evaluation needs, found by name and checked cell by cell."""

import difflib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow

from fastroc.files.cells import any_text_sql, integer_sql, number_sql, rounded_integer_sql
from fastroc.files.delimited import DelimitedFile
from fastroc.files.errors import FileError
from fastroc.files.labels import MISSING, encode_labels
from fastroc.kernels.runtime import Array

_MOST_LISTED = 40
_EXACT_INTEGERS = 2.0**53


@dataclass(frozen=True)
class Predictions:
    """One entry for each row of the file that is not empty."""

    labels: Array  # True for a positive, and masked where there is no label.
    positive: str  # The positive class, as the file writes it.
    negative: str
    scores: dict[str, Array]  # By column; NaN or masked where missing.
    weights: Array | None = None
    targets: Array | None = None  # Text.

    def spelled_labels(self) -> Array:
        """The labels as the file writes them."""
        spellings = np.array([self.negative, self.positive], object)
        codes = np.asarray(self.labels).view(np.uint8)
        return np.ma.masked_array(spellings.take(codes), np.ma.getmask(self.labels))


def read_predictions(
    source: DelimitedFile,
    *,
    label: str,
    scores: Sequence[str],
    positive: str | None = None,
    weight: str | None = None,
    by: str | None = None,
    allow_missing_scores: bool = False,
) -> Predictions:
    """Read the named columns in one pass."""
    label_at = find_column(source, label)
    score_at = {name: find_column(source, name) for name in scores}
    weight_at = None if weight is None else find_column(source, weight)
    if label_at in score_at.values():
        raise FileError(f"--label and --score both name {label!r}. Give each its own column.")
    by_at = None if by is None else find_column(source, by)
    if by_at in (label_at, *score_at.values()):
        raise FileError(f"--by names {by!r}, which holds labels or scores, not targets.")

    numeric = sorted({*score_at.values(), *([] if weight_at is None else [weight_at])})
    texts = [] if by_at is None else [f"trim(coalesce(c{by_at}, ''))"]
    table = source.select([f"coalesce(c{label_at}, '')", *map(number_sql, numeric), *texts])
    if not table.num_rows:
        raise FileError(f"{source.path} has no rows under its header.")

    labels = encode_labels(
        table.column(0), lambda row, complaint: source.cell_error(row, label_at, complaint)
    )
    positive_code = labels.positive_code(positive, label)
    is_positive = labels.codes == positive_code
    labelled = labels.codes != MISSING
    numbers = {
        column: _numbers(source, column, values)
        for column, values in zip(numeric, table.columns[1:], strict=False)
    }
    if not allow_missing_scores:
        for column in score_at.values():
            complaint = (
                "a missing score. Leave such rows out with --missing omit, or rank them last "
                "with --missing worst."
            )
            _refuse(source, column, np.isnan(numbers[column]) & labelled, complaint)
    if weight_at is not None:
        complaint = "but a weight must be a number, 0 or more."
        _refuse(source, weight_at, ~(numbers[weight_at] >= 0) & labelled, complaint)
        numbers[weight_at] = np.where(labelled, numbers[weight_at], 0.0)
    for column in set(score_at.values()):
        numbers[column] = _unrounded(source, column, numbers[column])
    targets = None if by_at is None else _targets(source, by_at, table.columns[-1], labelled)

    if not labelled.all():
        # Spreadsheets save an empty row as bare separators. It is no unlabelled sample.
        filled = _as_array(source.select([any_text_sql(len(source.columns))]).column(0)) > 0
        if targets is not None:
            filled &= targets != ""
            targets = targets[filled]
        is_positive = np.ma.masked_array(is_positive, ~labelled)[filled]
        numbers = {column: values[filled] for column, values in numbers.items()}

    return Predictions(
        labels=is_positive,
        positive=labels.spellings[positive_code],
        negative=labels.spellings[1 - positive_code],
        scores={name: numbers[column] for name, column in score_at.items()},
        weights=None if weight_at is None else numbers[weight_at],
        targets=targets,
    )


def find_column(source: DelimitedFile, name: str) -> int:
    """The position of the column called `name`, in other letter case if none is spelled just so."""
    exact = [at for at, column in enumerate(source.columns) if column == name.strip()]
    folded = [column.casefold() for column in source.columns]
    wanted = name.strip().casefold()
    matches = exact or [at for at, column in enumerate(folded) if column == wanted]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise FileError(f"{source.path} has {len(matches)} columns called {name!r}. Rename them.")
    nearest = difflib.get_close_matches(wanted, folded, 1, 0.5)
    unlisted = len(folded) - _MOST_LISTED
    raise FileError(
        f"{source.path} has no column {name!r}."
        + (f" Did you mean {source.columns[folded.index(nearest[0])]!r}?" if nearest else "")
        + f" Its columns are {', '.join(map(repr, source.columns[:_MOST_LISTED]))}"
        + (f" and {unlisted:,} more." if unlisted > 0 else ".")
    )


def _as_array(values: pyarrow.ChunkedArray) -> Array:
    # Arrow's to_numpy would import pandas, which takes longer than reading most files.
    return np.concatenate([np.from_dlpack(chunk) for chunk in values.chunks])


def _numbers(source: DelimitedFile, column: int, values: pyarrow.ChunkedArray) -> Array:
    numbers = _as_array(values)
    complaint = "which is not a finite number. Write it like -1234.5, or leave the cell empty."
    _refuse(source, column, np.isinf(numbers), complaint)
    return numbers


def _unrounded(source: DelimitedFile, column: int, scores: Array) -> Array:
    """`scores`, or the column as integers if doubles have rounded it, which would make ties."""
    if not max(np.fmax.reduce(scores), -np.fmin.reduce(scores)) >= _EXACT_INTEGERS:
        return scores
    table = source.select([rounded_integer_sql(column), integer_sql(column)])
    rounded, integers = map(_as_array, table.columns)
    if not rounded.any():
        return scores
    missing = np.isnan(scores)
    if np.all(missing | (integers == scores)):
        return np.ma.masked_array(integers, missing)
    raise source.cell_error(
        int(np.argmax(rounded)),
        column,
        "an integer too long to hold exactly. Make every score an integer within 2^63, or add "
        ".0 to such scores to have them rounded to about 16 digits.",
    )


def _targets(
    source: DelimitedFile, column: int, texts: pyarrow.ChunkedArray, labelled: Array
) -> Array:
    encoded = texts.combine_chunks().dictionary_encode()
    names = np.array(encoded.dictionary.to_pylist(), object)
    codes: Array = np.from_dlpack(encoded.indices)
    complaint = "but --by needs a target on every row with a label."
    _refuse(source, column, (names == "").take(codes) & labelled, complaint)
    spelling_of: dict[str, str] = {}
    for code, name in enumerate(names):
        first = spelling_of.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        if first != name:
            complaint = f"which may or may not be the target {first!r}. Make them match, or differ."
            _refuse(source, column, codes == code, complaint)
    return names.take(codes)


def _refuse(source: DelimitedFile, column: int, flagged: Array, complaint: str) -> None:
    if count := np.count_nonzero(flagged):
        others = f" {count:,} rows are like this." if count > 1 else ""
        raise source.cell_error(int(np.argmax(flagged)), column, complaint + others)
