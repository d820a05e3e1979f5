"""The `fastroc` command. Each subcommand imports its libraries as it runs, so --help is quick."""

import io
import sys

# Each module that some command imports, and the package that has it.
_LIBRARIES = {
    **{name: name for name in ("typer", "rich", "duckdb", "pyarrow", "rdkit", "joblib")},
    **{name: name for name in ("matplotlib", "jinja2")},
    "python_calamine": "python-calamine",
    "dask": "dask",
    "distributed": "distributed",
}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For names that the locale lacks.
    try:
        from fastroc.cli.app import app

        app(prog_name="fastroc")
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in _LIBRARIES:
            raise
        print(
            f"Error: the command line needs {library}, which is not installed. "
            f"Run: pip install {_LIBRARIES[library]}",
            file=sys.stderr,
        )
        sys.exit(2)
