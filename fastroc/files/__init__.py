"""Labels, scores and weights from files. Needs DuckDB and PyArrow."""

from fastroc.files.delimited import DelimitedFile
from fastroc.files.errors import FileError
from fastroc.files.predictions import Predictions, read_predictions

__all__ = ["DelimitedFile", "FileError", "Predictions", "read_predictions"]
