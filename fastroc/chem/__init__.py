"""Molecules to fingerprints, similarities and scaffold groups. Parsing them needs RDKit."""

from fastroc.chem.fps import read_fps
from fastroc.chem.generation import fingerprints
from fastroc.chem.grouping import scaffolds
from fastroc.chem.molecules import Molecules
from fastroc.chem.packed import KINDS, Fingerprints, Settings
from fastroc.chem.parsing import UnparsedWarning
from fastroc.chem.readers import read_molecules
from fastroc.chem.sdf import read_sdf
from fastroc.chem.similarity import max_similarity
from fastroc.chem.smiles import read_smiles

__all__ = [
    "KINDS",
    "Fingerprints",
    "Molecules",
    "Settings",
    "UnparsedWarning",
    "fingerprints",
    "max_similarity",
    "read_fps",
    "read_molecules",
    "read_sdf",
    "read_smiles",
    "scaffolds",
]
