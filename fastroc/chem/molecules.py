"""The molecules of a file, as text."""

from dataclasses import dataclass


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
