"""The subcommands, and the options that come before them."""

from typing import Annotated

import typer

from fastroc import __version__
from fastroc.cli.demo import demo
from fastroc.cli.evaluate import evaluate
from fastroc.cli.options import Command
from fastroc.cli.screen import screen
from fastroc.cli.warmup import warmup

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Loading Rich would double the time that --help takes.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _subcommand in (evaluate, screen, demo, warmup):
    app.command(cls=Command, short_help=_subcommand.__doc__)(_subcommand)  # Or it is cut short.


def _print_version(asked: bool) -> None:
    if asked:
        print(f"fastroc {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Classification and virtual-screening metrics, with confidence intervals."""
