"""`fastroc warmup`."""

import typer

import fastroc
from fastroc.cli.output import library_messages, warn


def warmup() -> None:
    """Compile the kernels now, as when building a container image, so later runs start at once."""
    with library_messages():
        folder = fastroc.warmup()
    if folder is None:
        raise typer.Exit(1)
    print(f"The compiled kernels are in {folder}")
    warn(
        "They are keyed by CPU model, and another model compiles its own. For an image that runs "
        "on several, set NUMBA_CPU_NAME and NUMBA_CPU_FEATURES both when building and when running."
    )
