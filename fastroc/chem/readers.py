"""SMILES and SD files to `Molecules`. Nothing is parsed here, so no record is dropped."""

import csv
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from fastroc.chem.molecules import Molecules
from fastroc.chem.text import PathLike, line_error, numbered_lines

_SDF_SUFFIXES = (".sdf", ".sd", ".mol")
_SMILES_SUFFIXES = (".smi", ".ism", ".smiles", ".cxsmiles", ".can", ".dat", ".txt", ".tsv", ".csv")
_MOST_COLUMNS = 1_000

_SMILES_NAME = re.compile(
    r"((canonical|can|isomeric|iso|cx|rdkit|std|standardi[sz]ed|ligand)[ _-]?)*smiles|structure",
    re.IGNORECASE,
)
_ID_NAME = re.compile(r"((.*[ _-])?(id|name)|title)", re.IGNORECASE)
# A spreadsheet's #N/A or #VALUE! stands where a molecule should.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")
# A CXSMILES extension stays with its SMILES.
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?: \|[^|]*\|(?!\S))?)')
_TAG = re.compile(r">[^<]*<(.*)>")


def read_molecules(path: PathLike) -> Molecules:
    """`read_sdf` or `read_smiles`, as the file's suffix says."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if suffix in _SDF_SUFFIXES:
        return read_sdf(path)
    if suffix in _SMILES_SUFFIXES:
        return read_smiles(path)
    raise ValueError(
        f"{path} is not named as a file of molecules. Its name must end in one of "
        f"{', '.join(_SMILES_SUFFIXES + _SDF_SUFFIXES)}, with or without .gz."
    )


def read_smiles(path: PathLike) -> Molecules:
    """A molecule on each line, in columns split by tabs, commas, semicolons or spaces.

    A first line with a column named SMILES is a header, even after a #. Without one, the SMILES
    comes first and the id second, and the columns after the SMILES are named "2", "3" and so on.
    Blank lines and # comments are passed over.
    """
    lines = numbered_lines(path)
    names, delimiter, first = _header(lines)
    at = next((i for i, name in enumerate(names) if _SMILES_NAME.fullmatch(name)), 0)
    table = _Table(path)
    for number, line in chain(first, lines):
        if not line.strip(" \t,;") or (at == 0 and _COMMENT.match(line)):
            continue
        cells = _cells(line, delimiter)
        if at > 0 and any(cells[len(names) :]):
            raise line_error(
                path,
                number,
                f"it has {len(cells)} cells but the header has {len(names)}, so which is the "
                "SMILES is unclear. Separate the columns with tabs.",
            )
        structure = cells[at] if at < len(cells) else ""
        if _SMILES_NAME.fullmatch(structure):
            raise line_error(path, number, "a header must come first. Remove what is above it.")
        names += [str(i + 1) for i in range(len(names), len(cells))]
        others = dict(zip(names, cells, strict=False))
        others.pop(names[at], None)
        table.add(number, structure, others)
    others_named = [name for i, name in enumerate(names) if i != at]
    id_name = next(chain(filter(_ID_NAME.fullmatch, others_named), others_named), None)
    return table.molecules(table.column(id_name))


def _header(lines: Iterator[tuple[int, str]]) -> tuple[list[str], str, list[tuple[int, str]]]:
    """Read up to the first row: the columns' names, their delimiter, and that row if it was met."""
    for number, line in lines:
        comment = _COMMENT.match(line)
        text = line[comment.end() :] if comment else line
        # A SMILES holds no comma or semicolon; its extension and a name after a space may.
        marks = (mark for mark in ",;" if mark in text.strip().partition(" ")[0])
        delimiter = "\t" if "\t" in text.strip() else next(marks, "")
        for mark in (delimiter, ",", ";"):
            names = _cells(text, mark) if mark == delimiter or mark in text else []
            # A comment in words may well mention SMILES.
            is_prose = comment and not mark and not _names_only(names)
            if not is_prose and any(map(_SMILES_NAME.fullmatch, names)):
                return _distinct(names), mark, []
        if not comment and line.strip(" \t,;"):
            return ["1"], delimiter, [(number, line)]
    return [], "", []


def _names_only(words: list[str]) -> bool:
    return all(_SMILES_NAME.fullmatch(word) or _ID_NAME.fullmatch(word) for word in words)


def _distinct(names: list[str]) -> list[str]:
    """A column whose name is blank or taken goes by its number."""
    return [name if name and name not in names[:i] else str(i + 1) for i, name in enumerate(names)]


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter and delimiter in line:
        if '"' not in line or len(line) > csv.field_size_limit():
            return [cell.strip() for cell in line.split(delimiter)]
        quoted = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        return [cell.strip() for cell in quoted]
    if '"' not in line and "|" not in line:
        return line.split()
    return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]


def read_sdf(path: PathLike) -> Molecules:
    """The records of an SD file: mol blocks as structures, titles as ids, and tags as columns."""
    table, titles = _Table(path), []
    for number, record in _records(path):
        ends = [at + 1 for at, line in enumerate(record) if line.startswith("M  END")]
        if len(ends) > 1:
            raise line_error(
                path, number + ends[1] - 1, "a second molecule ends here, with no $$$$ before it."
            )
        end = ends[0] if ends else len(record)
        table.add(number, "\n".join(record[:end]) + "\n", _tags(record[end:]))
        titles.append(record[0].strip() if record else "")
    if not any("\nM  END" in structure for structure in table.structures):
        raise ValueError(f"{path} holds no molecules: an SD file closes each with 'M  END'.")
    return table.molecules(titles)


def _records(path: PathLike) -> Iterator[tuple[int, list[str]]]:
    start, record = 1, list[str]()
    for number, line in numbered_lines(path):
        if line.startswith("$$$$"):
            yield start, record
            start, record = number + 1, []
        else:
            record.append(line)
    if any(line.strip() for line in record):
        yield start, record


def _tags(lines: list[str]) -> dict[str, str]:
    tags: dict[str, list[str]] = {}
    value: list[str] = []
    for line in lines:
        if tag := _TAG.match(line):
            value = tags.setdefault(tag[1], [])
        elif line.strip():
            value.append(line.strip())
    return {name: "\n".join(value) for name, value in tags.items()}


class _Table:
    """Gathers records whose columns may differ."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.structures: list[str] = []
        self.lines: list[int] = []
        self.columns: dict[str, list[str]] = {}

    def add(self, line: int, structure: str, cells: dict[str, str]) -> None:
        for name, cell in cells.items():
            self.column(name).append(cell)
        if len(self.columns) > _MOST_COLUMNS:
            raise line_error(self.path, line, f"there are over {_MOST_COLUMNS:,} columns or tags.")
        self.structures.append(structure)
        self.lines.append(line)

    def column(self, name: str | None) -> list[str]:
        """The column, made or filled with "" up to the rows so far."""
        cells = [] if name is None else self.columns.setdefault(name, [])
        if len(cells) < len(self.lines):
            cells += [""] * (len(self.lines) - len(cells))
        return cells

    def molecules(self, ids: list[str]) -> Molecules:
        if not self.structures:
            raise ValueError(f"{self.path} holds no molecules.")
        columns = {name: self.column(name) for name in self.columns}
        return Molecules(self.structures, ids, self.lines, columns, str(self.path))
