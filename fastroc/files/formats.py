"""Parquet files, Excel workbooks and the tags of SD files, as sheets."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import UUID

import pyarrow
from pyarrow import types

from fastroc.extras import require
from fastroc.files.errors import FileError
from fastroc.files.header import MOST_TITLES, find_header
from fastroc.files.sheet import Cells, File, Record, RecordSheet, Sheet, is_blank
from fastroc.inputs.errors import listing

_CODED = {"PLAIN_DICTIONARY", "RLE_DICTIONARY"}
_DELTAS = {
    "DELTA_BYTE_ARRAY",
    "DELTA_LENGTH_BYTE_ARRAY",
}  # A full dictionary may give way to these.


class _Footer:
    """Parsed once for all the pieces of a file. A worker reads it sooner than it could be sent."""

    parsed: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Footer, ()


class ParquetSheet(Sheet):
    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._footer = _Footer()
        with self._opened() as parquet:
            self.schema, footer = parquet.schema_arrow, parquet.metadata
        self.columns = [name.strip() for name in self.schema.names]
        self.group_sizes = [footer.row_group(n).num_rows for n in range(footer.num_row_groups)]
        leaves = map(footer.schema.column, range(footer.num_columns))
        self._text_leaves = {
            leaf.path: at for at, leaf in enumerate(leaves) if leaf.physical_type == "BYTE_ARRAY"
        }

    def estimated_rows(self) -> int:
        return sum(self.group_sizes)

    def batches(self, columns: Sequence[int], groups: range | None = None) -> Iterator[list[Cells]]:
        groups = range(len(self.group_sizes)) if groups is None else groups
        names = [self.schema.names[at] for at in columns]
        with self._opened([name for name in names if self._is_coded(name, groups)]) as parquet:
            batches = (
                [self._plain(batch.column(name), name) for name in names]
                for batch in parquet.iter_batches(self.batch_rows, groups, list(set(names)), False)
            )
            start = sum(self.group_sizes[: groups.start])
            yield from self._numbered(_rejoined(batches, self.batch_rows), columns, start)

    def _is_coded(self, name: str, groups: range) -> bool:
        """Whether a column is stored as codes for so few texts that it is quicker left as codes.

        Asked for the codes of other text, Arrow fails on delta encodings, and otherwise gives each
        batch a dictionary of all the batches so far.
        """
        if name not in self._text_leaves:
            return False
        with self._opened() as parquet:
            stored = [parquet.metadata.row_group(n).column(self._text_leaves[name]) for n in groups]
        n_bytes = sum(each.total_uncompressed_size for each in stored)
        return n_bytes < 4 * sum(each.num_values for each in stored) and all(
            _CODED.intersection(each.encodings) and _DELTAS.isdisjoint(each.encodings)
            for each in stored
            if each.num_values
        )

    def _plain(self, values: pyarrow.Array, name: str) -> pyarrow.Array:
        """In a type that Arrow's functions all take."""
        kind, holds = values.type, f"{self.name}: column {name.strip()!r} holds"
        if types.is_nested(kind):
            raise FileError(f"{holds} {kind}, not values.")
        if isinstance(kind, pyarrow.BaseExtensionType):
            if kind.extension_name == "arrow.uuid":
                return _uuids_as_text(values.storage)
            return self._plain(values.storage, name)
        if types.is_dictionary(kind):
            codes = values.indices.cast(pyarrow.int32())  # With room for other row groups' texts.
            distinct = self._plain(values.dictionary, name)
            return pyarrow.DictionaryArray.from_arrays(codes, distinct, safe=False)
        if types.is_float16(kind):
            return values.cast(pyarrow.float64())
        if types.is_decimal(kind) and kind.bit_width < 128:
            return values.cast(pyarrow.decimal128(kind.precision, kind.scale))
        if types.is_binary(kind) or types.is_large_binary(kind) or types.is_fixed_size_binary(kind):
            try:
                return values.cast(pyarrow.large_string())
            except pyarrow.ArrowInvalid:
                raise FileError(f"{holds} bytes that are not UTF-8. Save it as text.") from None
        return values

    @contextmanager
    def _opened(self, as_codes: Sequence[str] = ()) -> Iterator["pyarrow.parquet.ParquetFile"]:
        from pyarrow.parquet import ParquetFile

        try:
            with (
                pyarrow.OSFile(bytes(self.file.path)) as raw,
                ParquetFile(
                    raw,
                    metadata=self._footer.parsed,
                    read_dictionary=as_codes,
                    buffer_size=1 << 20,
                    pre_buffer=False,
                ) as parquet,
            ):
                self._footer.parsed = parquet.metadata
                yield parquet
        except (pyarrow.ArrowException, OSError) as error:
            raise FileError(f"{self.name} is not a whole Parquet file: {error}") from error


def _rejoined(batches: Iterable[list[pyarrow.Array]], n_rows: int) -> Iterator[list[pyarrow.Array]]:
    """Arrow ends a batch of codes with its row group, and each batch costs a step a target."""
    held: list[list[pyarrow.Array]] = []

    def joined() -> list[pyarrow.Array]:
        columns = zip(*held, strict=True)
        whole = held[0] if len(held) == 1 else list(map(pyarrow.concat_arrays, columns))
        held.clear()
        return whole

    for batch in batches:
        held.append(batch)
        if sum(len(each[0]) for each in held) >= n_rows:
            yield joined()
    if held:
        yield joined()


def _uuids_as_text(raw: pyarrow.Array) -> pyarrow.Array:
    coded = raw.dictionary_encode()
    text = [str(UUID(bytes=each)) for each in coded.dictionary.to_pylist()]
    return pyarrow.array(text, pyarrow.large_string()).take(coded.indices)


class Worksheet(RecordSheet):
    """The sheet called `title`, or else the only one that has the wanted columns."""

    unit = "row"

    def __init__(self, file: File, wanted: Sequence[str], title: str | None, option: str) -> None:
        super().__init__(file)
        grids = _grids(file, title, option)
        headers = {
            name: header
            for name, rows in grids.items()
            if (header := find_header(rows[:MOST_TITLES], wanted))
        }
        if not headers:
            raise FileError(f"{self.name} is empty. It needs a row that names its columns.")
        most = max(header.n_found for header in headers.values())
        title, *others = [name for name, header in headers.items() if header.n_found == most]
        if others and most:
            raise FileError(
                f"{self.name} has such columns on the sheets {listing([title, *others])}. "
                f"Choose one with {option}."
            )
        header = headers[title]
        self.name = f"{file.name}, sheet {title!r}" if len(grids) > 1 else file.name
        header.refuse_data_above(f"{self.name}, row")
        self.columns, self.n_titles = header.names, header.n_titles
        self._rows = grids[title][header.line :]

    def records(self) -> Iterator[Record]:
        return (record for record in self._rows if not is_blank(record[1]))


def _grids(file: File, title: str | None, option: str) -> dict[str, list[Record]]:
    require("Reading an Excel workbook", "python_calamine")
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with file.path.open("rb") as raw:
            book = CalamineWorkbook.from_filelike(raw)
        if title is not None and title not in book.sheet_names:
            names = listing(book.sheet_names)
            raise FileError(f"{option} is {title!r}, but the sheets of {file.name} are {names}.")

        def values_of(name: str) -> list[list[Any]]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            return sheet.to_python(skip_empty_area=False)

        return {
            name: [
                (number, list(map(_cell_text, cells)))
                for number, cells in enumerate(values_of(name), 1)
            ]
            for name in (book.sheet_names if title is None else [title])
        }
    except CalamineError as error:
        raise FileError(f"{file.name} cannot be read as an Excel workbook: {error}.") from error


def _cell_text(value: object) -> str:
    """Excel holds whole numbers, ids among them, as floats."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


class SdfSheet(RecordSheet):
    """A row for each record, with its tags, its `title` and its `structure`. None is parsed."""

    unit = "record at line"

    def __init__(self, file: File) -> None:
        from fastroc.chem.sdf import read_sdf

        super().__init__(file)
        try:
            molecules = read_sdf(file.path)
        except ValueError as error:
            raise FileError(str(error).replace(str(file.path), file.name)) from error
        columns = {"title": molecules.ids, "structure": molecules.structures, **molecules.columns}
        self.columns, self._cells, self._lines = list(columns), [*columns.values()], molecules.lines

    def records(self) -> Iterator[Record]:
        for line, *cells in zip(self._lines, *self._cells, strict=True):
            yield int(line), [cell or "" for cell in cells]
