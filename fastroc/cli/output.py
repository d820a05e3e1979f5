"""Results go to standard output; warnings and the user's mistakes to standard error."""

import json
import re
import sys
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, Any, NoReturn, Protocol

import typer

from fastroc.cli.spreadsheet import as_csv
from fastroc.extras import require

_LINE = 88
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
    csv = auto()


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
ReportOption = Annotated[
    Path | None, typer.Option(metavar="OUT.html", help="Write a page with the table and plots.")
]


class Result(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


class Account(Result, Protocol):
    def notes(self) -> list[str]: ...


def check_report(path: Path | None, inputs: Iterable[str | Path] = ()) -> None:
    """Fail now, not after the work, for a bad path or a missing library."""
    if path is not None:
        from fastroc.files.outputs import check_destination

        check_destination("--report", path, (".html", ".htm"), inputs)
        require("A report", "matplotlib", "jinja2")


def show(
    result: Result,
    output_format: Format,
    report: Path | None = None,
    account: Account | None = None,
    title: str | None = None,
) -> None:
    notes = account.notes() if account else []
    try:
        if output_format is Format.json:
            whole = result.to_dict() | ({"input": account.to_dict()} if account else {})
            print(json.dumps(whole, indent=2, allow_nan=False), flush=True)
        elif output_format is Format.csv:
            sys.stderr.writelines(f"Note: {note}\n" for note in notes)
            print(as_csv(result.to_dict()), end="", flush=True)
        else:
            print(result, *(textwrap.fill(note, _LINE) for note in notes), sep="\n\n", flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        sys.stdout = None  # Or Python would try again as it exits.
        fail(f"the result cannot be written: {error.strerror}.")
    finally:  # A reader that has closed the pipe still wants its report.
        if report is not None:
            _write_report(result, report, title, notes)


def _write_report(result: Any, path: Path, title: str | None, notes: list[str]) -> None:
    from fastroc.files.outputs import write_output
    from fastroc.report import html

    with library_messages(), file_errors():
        write_output(path, html(result, title=title, notes=notes))
    print(f"Wrote {path}", file=sys.stderr)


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
    message = re.sub(r"\bmethod='(\w+)'", r"--method \1", message)
    return _PYTHON_TERM.sub(lambda term: f"{_OPTION_FOR[term[1]]} {term[2] or ''}".strip(), message)
