"""The `fastroc` command. Each subcommand imports its libraries as it runs, so --help is quick."""

import sys
from importlib.util import find_spec

_LIBRARIES = ("typer", "rich", "duckdb", "pyarrow", "rdkit", "joblib")


def main() -> None:
    try:
        from fastroc.cli.app import app

        app(prog_name="fastroc")
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in _LIBRARIES:
            raise
        missing = [name for name in _LIBRARIES if find_spec(name) is None]
        print(
            f"Error: the command line needs {library}, which is not installed. "
            f"Run: pip install {' '.join(missing)}",
            file=sys.stderr,
        )
        sys.exit(2)
