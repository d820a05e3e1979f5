"""Groups of molecules that share a Murcko scaffold."""

from typing import Any

import numpy as np

from fastroc.chem.batches import as_structures, run_batches, warn_unparsed
from fastroc.chem.identity import without_atom_maps
from fastroc.chem.parsing import describe_each
from fastroc.kernels.runtime import Array


def scaffolds(smiles: Any, *, n_jobs: int | None = None, progress: bool | str = "auto") -> Array:
    """An integer for each molecule, shared by those with one Murcko scaffold: use as `groups=`.

    Takes what `fingerprints` takes. Groups are numbered from 0 as they first appear, and ignore
    stereochemistry and atom maps. A molecule that has no ring, or does not parse, is a group of
    its own.
    """
    structures = as_structures(smiles)
    groups = np.empty(len(structures), np.int64)
    numbers: dict[str | int, int] = {}

    def keep(rows: slice, cores: list[str]) -> None:
        groups[rows] = [
            numbers.setdefault(core or row, len(numbers))
            for row, core in enumerate(cores, rows.start)
        ]

    failures = run_batches(_scaffold_batch, structures, keep, "Scaffolds", n_jobs, progress)
    warn_unparsed(smiles, len(groups), failures, "Each is a scaffold group of its own.")
    return groups


def _scaffold_batch(structures: list[Any]) -> tuple[list[str], dict[int, str]]:
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    return describe_each(
        lambda mol: MurckoScaffoldSmiles(mol=without_atom_maps(mol)), "", structures
    )
