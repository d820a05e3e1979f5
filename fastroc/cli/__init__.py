"""The `fastroc` command. Each subcommand imports its libraries as it runs, so --help is quick."""

import atexit
import gc
import io
import sys

from fastroc.extras import EXTRAS, install_command, missing


def main() -> None:
    # The libraries make objects that all stay. Looking among them for garbage, as they load and
    # again on exit, would take a good part of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For names that the locale lacks.
    try:
        from fastroc.cli.app import app

        app(prog_name="fastroc")
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        # The rest of its extra is named too, or the next run would stop at the next library.
        absent = missing(next((names for names in EXTRAS.values() if library in names), ()))
        if library not in absent:
            raise
        print(
            f"Error: the command line needs {library}, which is not installed. "
            f"Run: {install_command(absent)}",
            file=sys.stderr,
        )
        sys.exit(2)
