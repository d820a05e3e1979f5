"""Delimited text: its columns, its rows through DuckDB, and the line that a row came from."""

import csv
import glob
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import duckdb
import pyarrow

from fastroc.files.errors import FileError
from fastroc.kernels.runtime import thread_count

_DELIMITERS = ",;\t|"
_LONGEST_LINE = 2_000_000  # DuckDB's own limit.
_NOT_UTF8 = 'is not UTF-8 text. Save it as "CSV UTF-8".'
_ROWS = """read_csv(
    $path, columns = $columns, delim = $delimiter, new_line = $line_end, quote = '"', escape = '"',
    header = true, auto_detect = false, compression = 'none', hive_partitioning = false
)"""


class DelimitedFile:
    """A table whose first line names its columns.

    Every cell is text, and in SQL column `i` is `c{i}`, so no name or path enters a query. DuckDB's
    sniffer is off: from a sample it guesses types, comment marks and lines to skip.
    """

    def __init__(self, path: Path, n_jobs: int | None = None) -> None:
        self.path = path
        self._n_threads = thread_count(n_jobs)
        if not path.is_file():
            raise FileError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        headers = {mark: next(self._records(mark), (0, []))[1] for mark in _DELIMITERS}
        self.delimiter = max(headers, key=lambda mark: len(headers[mark]))
        self.columns = [name.strip() for name in headers[self.delimiter]]
        if {"\0", "\N{REPLACEMENT CHARACTER}"} & set("".join(self.columns)):
            raise FileError(f"{path} {_NOT_UTF8}")
        if len(self.columns) < 2:
            raise FileError(
                f"{path} must start with a line that names its columns, separated by commas, "
                f"semicolons or tabs, but starts with {''.join(self.columns)[:80]!r}."
            )

    def select(self, expressions: Sequence[str]) -> pyarrow.Table:
        """The SQL `expressions` for every row, in the file's order."""
        parameters = {
            "path": glob.escape(str(self.path.absolute())),
            "delimiter": self.delimiter,
            "line_end": self._line_end(),
            "columns": {f"c{index}": "VARCHAR" for index in range(len(self.columns))},
        }
        query = f"SELECT {', '.join(expressions)} FROM {_ROWS}"
        with duckdb.connect(config={"threads": self._n_threads}) as connection:
            connection.execute("SET enable_progress_bar = false")  # It draws on standard output.
            try:
                return connection.sql(query, params=parameters).to_arrow_table()
            except (duckdb.InvalidInputException, duckdb.IOException) as error:
                raise self._malformed(str(error)) from error

    def cell_error(self, row: int, column: int, complaint: str) -> FileError:
        """An error that gives the line and the text of a cell, then `complaint`."""
        rows = (record for record in self._records(self.delimiter) if record[1])
        line, cells = next(islice(rows, row + 1, None))
        return FileError(
            f"{self.path}, line {line}: column {self.columns[column]!r} has "
            f"{cells[column][:80]!r}, {complaint}"
        )

    def _line_end(self) -> str:
        """How the header's last line ends. Left alone, DuckDB is misled by a break in a name."""
        n_lines = next(islice(self._records(self.delimiter), 1, None), (2, []))[0] - 1
        with self.path.open(encoding="latin-1", newline="") as text:
            last = next(islice(text, n_lines - 1, None))
        return r"\r\n" if last.endswith("\r\n") else r"\r" if last.endswith("\r") else r"\n"

    def _records(self, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        """Each record and its first line. Slow, but DuckDB counts no line break inside quotes."""
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))
        line = 1
        try:
            with self.path.open(encoding="utf-8-sig", errors="replace", newline="") as text:
                reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
                for cells in reader:
                    yield line, cells
                    line = reader.line_num + 1
        except OSError as error:
            raise FileError(f"{self.path} cannot be read: {error.strerror}.") from error
        except csv.Error as error:
            raise FileError(f"{self.path}, line {line}: {error}. Is a quote left open?") from error

    def _malformed(self, reason: str) -> FileError:
        if "unicode" in reason:
            return FileError(f"{self.path} {_NOT_UTF8}")
        width = len(self.columns)
        for line, cells in self._records(self.delimiter):
            if 0 < len(cells) < width or any(cells[width:]):
                return FileError(
                    f"{self.path}, line {line}: the header has {width} cells, but this row has "
                    f"{len(cells)}: {self.delimiter.join(cells)[:80]!r}. Mend or remove the row."
                )
        where = reason.splitlines()[0].removeprefix("Invalid Input Error: ").rstrip(".")
        return FileError(
            f"{self.path} is not well-formed CSV ({where}). Check that every quote is closed "
            "and that all lines end the same way."
        )
