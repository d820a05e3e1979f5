"""The usual RDKit code for each step of a screen."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from benchmarks.molecules import N_BITS, Words
from benchmarks.samples import Floats

RDKIT = "RDKit"


def fingerprint_loop(smiles: Iterable[str], kind: str = "morgan") -> list[Any]:
    from rdkit import Chem
    from rdkit.Chem import MACCSkeys
    from rdkit.Chem import rdFingerprintGenerator as generators

    generate = {
        "morgan": generators.GetMorganGenerator(radius=2, fpSize=N_BITS).GetFingerprint,
        "rdkit": generators.GetRDKitFPGenerator(fpSize=N_BITS).GetFingerprint,
        "atom_pair": generators.GetAtomPairGenerator(fpSize=N_BITS).GetFingerprint,
        "torsion": generators.GetTopologicalTorsionGenerator(fpSize=N_BITS).GetFingerprint,
        "maccs": MACCSkeys.GenMACCSKeys,
    }[kind]
    return [generate(Chem.MolFromSmiles(text)) for text in smiles]


def bit_vectors(words: Words) -> list[Any]:
    from rdkit.DataStructs import CreateFromBinaryText

    return [CreateFromBinaryText(row.tobytes()) for row in np.asarray(words)]


def nearest(library: Sequence[Any], queries: Sequence[Any]) -> Floats:
    from rdkit.DataStructs import BulkTanimotoSimilarity

    best = np.zeros(len(library))
    for query in queries:
        np.maximum(best, BulkTanimotoSimilarity(query, library), out=best)
    return best


def early_enrichment(labels: Any, scores: Floats) -> dict[str, float]:
    """Right only without ties: RDKit sees the order, and never the scores."""
    from rdkit.ML.Scoring import Scoring

    ranked = list(zip(labels[np.argsort(-scores)].tolist()))
    return {
        "ef@0.01": Scoring.CalcEnrichment(ranked, 0, [0.01])[0],
        "bedroc@20": Scoring.CalcBEDROC(ranked, 0, 20),
    }
