"""Results go to standard output; warnings and the user's mistakes to standard error."""

import json
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from typing import Annotated, Any, NoReturn, Protocol

import typer

_OPTION_FOR = {
    "y_true": "--label",
    "y_score": "--score",
    "pos_label": "--positive",
    "sample_weight": "--weight",
    "nan_policy": "--missing",
    "confidence_level": "--confidence",
    "n_resamples": "--resamples",
    "random_state": "--seed",
    "n_jobs": "--jobs",
    "n_bits": "--bits",
    "radius": "--radius",
    "greater_is_better=False": "--lower-is-better",
    "stratify=True": "--stratify yes",
    "stratify=False": "--stratify no",
    "metrics includes": "--metric is",
    "Pass a threshold": "Pass --threshold",
}
_PYTHON_TERM = re.compile(rf"(?<![\w'])({'|'.join(_OPTION_FOR)})\b(?:='(\w+)')?")


class Format(StrEnum):
    table = auto()
    json = auto()


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]


class Result(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


def show(result: Result, output_format: Format) -> None:
    if output_format is Format.json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        print(result)


def fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    raise typer.Exit(2)


@contextmanager
def file_errors() -> Iterator[None]:
    """Report a fault in a file as it is worded: it quotes the user's paths and cells."""
    from fastroc.files import FileError

    try:
        yield
    except FileError as error:
        fail(str(error))


def warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)


@contextmanager
def library_messages() -> Iterator[None]:
    """Report the library's warnings and refusals with options in place of its argument names."""
    with warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
        warnings.showwarning = _show_warning
        try:
            yield
        except ValueError as error:
            fail(_with_options(str(error)))


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    warn(_with_options(str(message)))


def _with_options(message: str) -> str:
    return _PYTHON_TERM.sub(lambda term: f"{_OPTION_FOR[term[1]]} {term[2] or ''}".strip(), message)
