"""The reader for a file of molecules, by its suffix."""

from pathlib import Path

from fastroc.chem.molecules import Molecules
from fastroc.chem.sdf import read_sdf
from fastroc.chem.smiles import read_smiles
from fastroc.chem.text import PathLike

_SDF_SUFFIXES = (".sdf", ".sd", ".mol")
_SMILES_SUFFIXES = (".smi", ".ism", ".smiles", ".cxsmiles", ".can", ".dat", ".txt", ".tsv", ".csv")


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
