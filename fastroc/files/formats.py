"""Excel workbooks and the tags of SD files, as sheets. Both are loaded whole."""

from collections.abc import Iterator, Sequence
from typing import Any

from fastroc.extras import require
from fastroc.files.errors import FileError
from fastroc.files.header import MOST_TITLES, find_header
from fastroc.files.sheet import File, Record, RecordSheet, is_blank
from fastroc.inputs.errors import listing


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
