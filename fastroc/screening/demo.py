"""Cross-validated models of the ChEMBL series that RDKit ships, from its SMILES."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastroc import chem
from fastroc.files.errors import FileError
from fastroc.kernels.runtime import Array

ASSAY = "CHEMBL2321810"
ACTIVE_FROM = 7.5
N_FOLDS = 5


class HeldOut(NamedTuple):
    active: Array
    scaffolds: Array
    scores: dict[str, Array]  # By model; each from a fit that never saw the compound's scaffold.


def read_series() -> tuple[list[str], Array]:
    """Each compound's SMILES, and whether it is active."""
    from rdkit import RDConfig

    folder = Path(RDConfig.RDContribDir, "FreeWilson", "data")
    if not (folder / f"{ASSAY}.smi").is_file():
        raise FileError(
            f"The demo's data comes with RDKit, but this build has no {folder / ASSAY}.smi. "
            "The build on PyPI has it."
        )
    molecules = chem.read_molecules(folder / f"{ASSAY}.smi")
    with (folder / f"{ASSAY}_act.csv").open(newline="") as text:
        activity = {row["Name"]: float(row["Act"]) for row in csv.DictReader(text)}
    active = np.array([activity[name] >= ACTIVE_FROM for name in molecules.ids])
    return molecules.structures, active


def held_out_predictions() -> HeldOut:
    from scipy.sparse import csr_matrix
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
    from sklearn.tree import DecisionTreeClassifier

    smiles, active = read_series()
    bits = csr_matrix(chem.fingerprints(smiles).to_dense())  # Dense fits take far longer.
    scaffolds = chem.scaffolds(smiles)
    splitter = StratifiedGroupKFold(N_FOLDS, shuffle=True, random_state=0)
    folds = list(splitter.split(bits, active, scaffolds))
    models = {
        "forest": RandomForestClassifier(random_state=0),
        "logistic": LogisticRegression(max_iter=1000),
        "tree": DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
    }
    scores = {
        name: cross_val_predict(model, bits, active, cv=folds, method="predict_proba")[:, 1]
        for name, model in models.items()
    }
    return HeldOut(active, scaffolds, scores)
