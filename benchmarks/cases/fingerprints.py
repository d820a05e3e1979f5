"""`fingerprints` from SMILES, beside a plain RDKit loop."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness.model import Answer, Call, Case, Contender, Section
from benchmarks.harness.targets import Faster
from benchmarks.molecules import screening_smiles
from benchmarks.rdkit_calls import RDKIT, fingerprint_loop
from fastroc.kernels.runtime import thread_count

_PER_CORE = 0.8


def _ours(kind: str, n_jobs: int, smiles: list[str]) -> Call:
    from fastroc import chem

    chem.fingerprints(smiles[:1], kind)  # imports
    return partial(chem.fingerprints, smiles, kind, n_jobs=n_jobs, progress=False)


def _rdkit(kind: str, stride: int, smiles: list[str]) -> Call:
    fingerprint_loop(smiles[:1], kind)
    return partial(fingerprint_loop, smiles[::stride], kind)


def _read_ours(stride: int, fingerprints: Any) -> Answer:
    return {"set bits": np.nonzero(fingerprints[::stride].to_dense())[1]}


def _read_rdkit(vectors: list[Any]) -> Answer:
    return {"set bits": np.array([bit for vector in vectors for bit in vector.GetOnBits()])}


def _case(kind: str, rows: int, n_jobs: int = 1, stride: int = 1) -> Case:
    note = f"scaled up from one row in {stride}" if stride > 1 else ""
    return Case(
        f"{kind}, {rows:,} molecules, {'one core' if n_jobs == 1 else 'every core'}",
        rows,
        screening_smiles,
        Contender("fastroc", partial(_ours, kind, n_jobs), partial(_read_ours, stride)),
        [Contender(RDKIT, partial(_rdkit, kind, stride), _read_rdkit, stride, note)],
        Faster(_PER_CORE * thread_count(n_jobs), RDKIT),
        launches=3 if n_jobs == 1 else 1,
    )


SECTION = Section(
    key="fingerprints",
    title="Fingerprints",
    description=(
        "From SMILES drawn from PubChem AID 1706, beside a loop on one core. The target is "
        f"{_PER_CORE}x for each core used, and starting the workers is included."
    ),
    position=72,
    cases=[
        _case("morgan", 5_000),
        _case("rdkit", 1_000),
        _case("atom_pair", 2_000),
        _case("torsion", 2_000),
        _case("maccs", 1_000),
        _case("morgan", 100_000, n_jobs=-1, stride=4),
    ],
)
