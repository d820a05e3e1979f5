"""The molecules of a file, as text."""

from dataclasses import dataclass

from fastroc.chem.text import PathLike, line_error

_MOST_COLUMNS = 1_000


@dataclass(frozen=True, repr=False)
class Molecules:
    """One row for each record of a file, whether or not RDKit can parse it.

    `structures` holds SMILES or mol blocks, and `lines` the line, from 1, on which each record
    starts. `columns` has the other columns or tags. An id or a cell that is absent is "".
    """

    structures: list[str]
    ids: list[str]
    lines: list[int]
    columns: dict[str, list[str]]
    path: str

    def __len__(self) -> int:
        return len(self.structures)

    def __repr__(self) -> str:
        return f"<Molecules: {len(self):,} from {self.path}, columns {list(self.columns)}>"


class Records:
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
