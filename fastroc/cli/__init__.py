"""The `fastroc` command. Each subcommand imports its libraries as it runs, so --help is quick."""

import sys

_LIBRARIES = ("typer", "rich", "duckdb", "pyarrow")


def main() -> None:
    try:
        from fastroc.cli.app import app

        app(prog_name="fastroc")
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in _LIBRARIES:
            raise
        print(
            f"Error: the command line needs {library}, which is not installed. "
            f"Run: pip install {' '.join(_LIBRARIES)}",
            file=sys.stderr,
        )
        sys.exit(2)
