"""Labels and scores from files. Needs DuckDB and PyArrow."""

from fastroc.files.errors import FileError
from fastroc.files.interface import evaluate_files

__all__ = ["FileError", "evaluate_files"]
