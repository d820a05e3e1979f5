"""Labels and scores from files. Needs DuckDB and PyArrow."""

from fastroc.files.errors import FileError

__all__ = ["FileError"]
