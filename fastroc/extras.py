"""Optional libraries: which are missing, and how to get them."""

from collections.abc import Iterable
from importlib.util import find_spec

# The libraries of each extra in pyproject.toml, under the names that import them.
EXTRAS = {
    "chem": ("rdkit", "joblib"),
    "cli": ("typer", "duckdb", "pyarrow", "python_calamine"),
    "dask": ("dask", "distributed"),
    "plot": ("matplotlib", "jinja2"),
}


def require(purpose: str, *libraries: str) -> None:
    """Raise `ModuleNotFoundError` unless all are installed. None is imported."""
    if absent := missing(libraries):
        raise ModuleNotFoundError(
            f"{purpose} needs {' and '.join(absent)}: {install_command(absent)}", name=absent[0]
        )


def missing(libraries: Iterable[str]) -> list[str]:
    return [name for name in libraries if find_spec(name) is None]


def install_command(libraries: Iterable[str]) -> str:
    return f"pip install {' '.join(libraries).replace('_', '-')}"
