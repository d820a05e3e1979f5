"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import duckdb
import pyarrow
from pyarrow import compute

from fastroc.files.errors import FileError
from fastroc.files.header import MOST_TITLES, find_header
from fastroc.files.sheet import BLANK, TOTALS, Cells, Record, RecordSheet, is_blank
from fastroc.files.text import LONGEST_LINE, Text
from fastroc.kernels.runtime import thread_count

_ALIGNED = "  "  # Any run of spaces and tabs.
_DELIMITERS = (",", ";", "\t", "|", " ", _ALIGNED)
# Four times as quick as trimming and comparing.
_TOTAL = f'(?i)[ :"]*({"|".join(TOTALS)})[ :"]*'
_SPACE_AFTER_QUOTE = re.compile(r'" +(?=[,;\t|\r\n]|$)')


class DelimitedSheet(RecordSheet):
    """The dialect is the one in which some line has the wanted names.

    DuckDB's sniffer is off: from a sample it guesses comment marks and lines to skip, and so may
    drop rows. In SQL column `i` is `c{i}`, so that no name enters a query.
    """

    def __init__(self, text: Text, wanted: Sequence[str], n_jobs: int | None) -> None:
        super().__init__(text.file)
        self._text, self.n_jobs = text, n_jobs
        top = list(islice(text.lines(), MOST_TITLES))
        headers = {
            mark: header
            for mark in _DELIMITERS
            if (header := find_header(self._split(top, mark, strict=False), wanted))
            and not (mark == " " and ("" in header.names[1:] or top[header.line - 1][0] in "# "))
        }
        if not headers:
            raise FileError(f"{self.name} is empty. It needs a line that names its columns.")
        self._delimiter = max(
            headers,
            key=lambda mark: (
                headers[mark].n_found,
                headers[mark].fits,
                " " not in mark and len(headers[mark].names),
            ),
        )
        header = headers[self._delimiter]
        header.refuse_data_above(f"{self.name}, line")
        self.columns, self.n_titles, self._n_above = header.names, header.n_titles, header.line - 1
        self.commas_are_decimal = self._delimiter == ";"
        n_breaks = sum(name.count("\n") for name in self.columns)
        last = top[min(self._n_above + n_breaks, len(top) - 1)]
        self._line_end = {"\r\n": r"\r\n", "\r": r"\r"}.get(last[len(last.rstrip("\r\n")) :], r"\n")

    def estimated_rows(self) -> int:
        return self._text.estimated_lines

    def batches(self, columns: Sequence[int], start: int = 0) -> Iterator[list[Cells]]:
        """DuckDB reads as far as the file is regular; `records` then reads on, or says why not."""
        if self._text.is_utf8 and self._delimiter != _ALIGNED:
            with suppress(duckdb.Error, OSError, pyarrow.ArrowInvalid):
                for batch in self._numbered(self._query(columns), columns):
                    yield batch
                    start += len(batch[0].values)
                return
        yield from super().batches(columns, start)

    def _query(self, columns: Sequence[int]) -> Iterator[list[pyarrow.Array]]:
        names = [f"c{at}" for at in range(len(self.columns))]
        filled = ", ".join(f"nullif(trim({name}), '')" for name in names)
        whole_row = f"concat({', '.join(names)})"
        path = glob.escape(str(self.file.path.absolute()))
        # The path is quoted here since a bound parameter makes DuckDB hold the whole result.
        query = f"""
            SELECT {", ".join(names[at] for at in columns)} FROM read_csv(
                {duckdb.ConstantExpression(path)}, columns = {dict.fromkeys(names, "VARCHAR")},
                delim = '{self._delimiter}', new_line = '{self._line_end}', skip = {self._n_above},
                compression = '{"gzip" if self._text.gzipped else "none"}', quote = '"',
                escape = '"', header = false, auto_detect = false, hive_partitioning = false,
                buffer_size = {4 * LONGEST_LINE}
            ) WHERE CASE
                WHEN c0 >= '!' AND (c0 < 'A' OR strlen(c0) > 16) THEN true
                WHEN regexp_full_match(c0, '{_TOTAL}') THEN error('It may be a row of totals')
                WHEN c0 >= '!' THEN true
                WHEN regexp_full_match(coalesce({filled}), '{_TOTAL}') THEN error('So may this')
                WHEN trim({whole_row}, '{BLANK}"') <> '' THEN true
                WHEN contains({whole_row}, '"') THEN error('These may be empty quoted cells')
                ELSE false
            END"""
        settings = {"threads": thread_count(self.n_jobs), "autoinstall_known_extensions": False}
        with duckdb.connect(config={**settings}) as connection:
            connection.execute("SET enable_progress_bar = false")  # It draws on standard output.
            connection.execute("SET streaming_buffer_size = '32MB'")
            reader = connection.sql(query).to_arrow_reader(self.batch_rows)
            first = next(reader, None)
            # The header comes as a row, to show that DuckDB has skipped the same lines.
            if not first or [_bare(cells[0].as_py() or "") for cells in first.columns] != [
                _bare(self.columns[at]) for at in columns
            ]:
                raise duckdb.InvalidInputException("The first row is not the header.")
            for batch in chain([first.slice(1)], reader):
                if any(map(_has_indented_quote, batch.columns)):
                    raise duckdb.InvalidInputException("A cell has kept its quotes.")
                yield batch.columns

    def records(self) -> Iterator[Record]:
        width = len(self.columns)
        n_named = max(at + 1 for at, name in enumerate(self.columns) if name or not at)
        lines = islice(self._text.lines(), self._n_above, None)
        for line, cells in islice(self._split(lines, self._delimiter, self._n_above), 1, None):
            if is_blank(cells):
                continue
            if len(cells) != width:
                cells = list(filter(None, cells)) if self._delimiter == " " else cells
                if len(cells) < n_named or not is_blank(cells[width:]):
                    raise FileError(
                        f"{self.name}, line {line}: the header has {width} cells, but this row has "
                        f"{len(cells)}: {self._delimiter[0].join(cells)[:80]!r}. Mend or remove "
                        "the row."
                    )
                cells += [""] * (width - len(cells))
            yield line, cells

    def _split(
        self, lines: Iterable[str], mark: str, n_above: int = 0, strict: bool = True
    ) -> Iterator[Record]:
        """Each record and its first line, which DuckDB cannot tell once a cell holds a break."""
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
        if mark == _ALIGNED:
            # NumPy writes "# " before a header.
            lines = (text.replace("\t", " ").strip().removeprefix("# ") + "\n" for text in lines)
        lines = (_SPACE_AFTER_QUOTE.sub('"', text) if '" ' in text else text for text in lines)
        reader = csv.reader(lines, delimiter=mark[0], skipinitialspace=mark != " ", strict=strict)
        line = n_above + 1
        try:
            for cells in reader:
                yield line, cells
                line = n_above + reader.line_num + 1
        except csv.Error as error:
            raise FileError(f"{self.name}, line {line}: {error}. Is a quote left open?") from error


def _has_indented_quote(text: pyarrow.Array) -> bool:
    """DuckDB takes a quote after two spaces for part of the cell, and `records` does not."""
    has_quote = b'"' in bytes(text.buffers()[-1] or b"")  # Far quicker than the pattern.
    return has_quote and bool(compute.any(compute.match_substring_regex(text, '^ +"')).as_py())


def _bare(name: str) -> str:
    return name.lstrip("#").strip()


class IdList(RecordSheet):
    """One id on each line, under no header."""

    def __init__(self, text: Text, column: str) -> None:
        super().__init__(text.file)
        self._text, self.columns = text, [column]

    def records(self) -> Iterator[Record]:
        for line, text in enumerate(self._text.lines(), 1):
            if name := text.strip().rstrip(",;").strip('"'):
                yield line, [name]
