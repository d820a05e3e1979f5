"""`fastroc warmup`."""

import sys

import typer

import fastroc
from fastroc.cli.output import library_messages


def warmup() -> None:
    """Compile the kernels now, as when building a container image, so later runs start at once."""
    with library_messages():
        folder = fastroc.warmup()
    if folder is None:
        raise typer.Exit(1)
    print(f"The compiled kernels are in {folder}")
    print(
        "Note: Kernels are keyed by CPU model. For an image that runs on several, set "
        "NUMBA_CPU_NAME and NUMBA_CPU_FEATURES both when building and when running.",
        file=sys.stderr,
    )
