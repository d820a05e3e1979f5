"""SMILES files. Nothing is parsed here, so no line is dropped for being wrong."""

import csv
import re
from itertools import chain, islice
from typing import NamedTuple

from fastroc.chem.molecules import Molecules, Records
from fastroc.chem.text import PathLike, line_error, numbered_lines

_HEADER_WITHIN = 100  # lines
_BLANK = " \t,;"
_SMILES_NAME = re.compile(
    r"((canonical|can|isomeric|iso|cx|rdkit|std|standardi[sz]ed|ligand)[ _-]?)*smiles", re.I
)
_ID_NAME = re.compile(r"(.*[ _-])?(id|name)|title", re.I)
_ORGANIC = re.compile(r"(?=.*[Cc])(Cl|Br|[BCNOPSFIcnops\d()=#/\\.%:-]|\[[^]]*\])+")
# A spreadsheet's #N/A or #VALUE! stands where a molecule should.
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")
# A CXSMILES extension stays with its SMILES.
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?: \|[^|]*\|(?!\S))?)')


class _Layout(NamedTuple):
    delimiter: str  # Empty for any run of spaces.
    names: list[str]
    header_line: int = 0
    smiles_at: int = 0


def read_smiles(path: PathLike) -> Molecules:
    """A molecule on each line, in columns split by tabs, commas, semicolons or spaces.

    A first line with a column named SMILES is a header, even after a #. Without one, the SMILES
    comes first and the id second, and the columns after the SMILES are named "2", "3" and so on.
    Blank lines and # comments are passed over.
    """
    lines = (entry for entry in numbered_lines(path) if entry[1].strip(_BLANK))
    opening = list(islice(lines, _HEADER_WITHIN))
    layout = _layout(path, opening)
    names, at, records = list(layout.names), layout.smiles_at, Records(path)
    for number, line in chain(opening, lines):
        # Where an id comes first, it may start with #.
        is_comment = _COMMENT.match(line) and (at == 0 or line.startswith("# "))
        if number <= layout.header_line or is_comment:
            continue
        try:
            cells = _row(line, layout)
        except (ValueError, csv.Error) as error:
            raise line_error(path, number, str(error)) from None
        names += [str(i + 1) for i in range(len(names), len(cells))]
        others = dict(zip(names, cells, strict=False))
        records.add(number, others.pop(names[at], ""), others)
    del names[at]
    id_name = next(chain(filter(_ID_NAME.fullmatch, names), names), None)
    return records.molecules(records.column(id_name))


def _layout(path: PathLike, opening: list[tuple[int, str]]) -> _Layout:
    rows = [(number, line) for number, line in opening if not _COMMENT.match(line)]
    for number, line in opening:
        if (header := _as_header(number, line)) and not _is_molecule(header, rows):
            if not rows or number <= rows[0][0]:
                return header
            if header.delimiter == "\t" or not _COMMENT.match(line):
                raise line_error(path, number, "a header must come first. Remove what is above it.")
    first = rows[0][1] if rows else ""
    # A SMILES holds no comma or semicolon; its extension, or a name after a space, may.
    marks = [mark for mark in ",;" if mark in "".join(first.split()[:1])]
    return _Layout(marks[0] if marks else "\t" if "\t" in first.rstrip() else "", ["1"])


def _as_header(number: int, line: str) -> _Layout | None:
    comment = _COMMENT.match(line)
    text = line[comment.end() :] if comment else line
    if "smiles" not in text.lower():
        return None
    for delimiter in [*(mark for mark in "\t,;" if mark in text), ""]:
        names = [name.strip(' "') for name in text.split(delimiter or None)]
        found = [at for at, name in enumerate(names) if _SMILES_NAME.fullmatch(name)]
        # A comment in words may well mention SMILES.
        n_known = len(found) + sum(bool(_ID_NAME.fullmatch(name)) for name in names)
        is_prose = comment and not delimiter and 2 * n_known <= len(names)
        if found and not is_prose:
            return _Layout(delimiter, _distinct(names), number, found[0])
    return None


def _is_molecule(header: _Layout, rows: list[tuple[int, str]]) -> bool:
    """Whether "CCO smiles" is a molecule and its name; "IC50 smiles" has molecules beneath."""
    beneath = (line.split(header.delimiter or None)[header.smiles_at :][:1] for _, line in rows)
    has_molecules = any(_ORGANIC.fullmatch(cell.strip(' "')) for cell in chain(*beneath))
    return bool(_ORGANIC.fullmatch(header.names[0])) and not has_molecules


def _distinct(names: list[str]) -> list[str]:
    """A column whose name is blank or taken goes by its number."""
    first_at = {name: at for at, name in reversed(list(enumerate(names)))}
    return [name if name and first_at[name] == at else str(at + 1) for at, name in enumerate(names)]


def _row(line: str, layout: _Layout) -> list[str]:
    cells, width = _cells(line, layout.delimiter), len(layout.names)
    while cells and not cells[-1]:
        cells.pop()
    if not layout.header_line or len(cells) <= width:
        return cells
    if layout.smiles_at > 0:
        raise ValueError(
            f"it has {len(cells)} cells but the header has {width}, so which is the SMILES is "
            "unclear. Separate the columns with tabs."
        )
    return [cells[0], " ".join(cells[1:])] if width == 2 and not layout.delimiter else cells


def _cells(line: str, delimiter: str) -> list[str]:
    if not delimiter or delimiter not in line:
        if '"' not in line and "|" not in line:
            return line.split()
        return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    cells = next(csv.reader([line + "\n"], delimiter=delimiter, skipinitialspace=True))
    if cells[-1].endswith("\n"):
        raise ValueError("a quote is left open. Keep each molecule on one line.")
    return [cell.strip() for cell in cells]
