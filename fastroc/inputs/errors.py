"""Errors and warnings that several kinds of input share."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np

from fastroc.kernels.runtime import Array

_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"
_MOST_LISTED = 6
_first_of_chunk: ContextVar[int | None] = ContextVar("first_of_chunk", default=None)


@contextmanager
def rows_counted_from(first: int | None) -> Iterator[None]:
    """Within a chunk, let messages count rows from its place in the whole; None if unknown."""
    token = _first_of_chunk.set(-1 if first is None else first)
    try:
        yield
    finally:
        _first_of_chunk.reset(token)


def first_row(flags: Array) -> str:
    """Where the flagged rows are, for a message."""
    row = np.unravel_index(np.argmax(flags), flags.shape)[0]
    if (first := _first_of_chunk.get()) is not None:
        return f"row {row} of a chunk" if first < 0 else f"row {first + row} (counting from 0)"
    others = np.count_nonzero(flags) - 1
    return f"row {row} (counting from 0{f'; {others:,} more follow' if others else ''})"


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value, which prints without its type."""
    return value.item() if isinstance(value, np.generic) else value


def listing(values: Iterable[Any]) -> str:
    shown = [repr(plain(value)) for value in values]
    rest = f" and {len(shown) - _MOST_LISTED:,} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + rest


def check_same_length(n_labels: int, n_rows: int, name: str, labels_name: str = "y_true") -> None:
    if n_rows != n_labels:
        raise ValueError(
            f"{labels_name} has {n_labels:,} rows but {name} has {n_rows:,}. "
            "Pass one of each for every row, in the same order."
        )


def invalid_option(name: str, value: object, expected: str) -> Exception:
    """scikit-learn's class of error for a bad option: both a ValueError and a TypeError."""
    from sklearn.utils._param_validation import InvalidParameterError

    return InvalidParameterError(f"{name} must be {expected}, not {plain(value)!r}.")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that called into fastroc."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def warn_undefined(message: str) -> None:
    from sklearn.exceptions import UndefinedMetricWarning

    warn(message, UndefinedMetricWarning)
