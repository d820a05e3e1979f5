"""RDKit's fingerprints, packed into words."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fastroc.chem.batches import as_structures, run_batches, warn_unparsed
from fastroc.chem.molecules import Molecules
from fastroc.chem.packed import KINDS, MOST_BITS, Fingerprints, Settings, check_room
from fastroc.chem.parsing import describe_each
from fastroc.inputs.options import check_choice, check_integer

_MACCS_BITS = 167
_LARGEST_RADIUS = 32


def fingerprints(
    smiles_or_molecules: Any,
    kind: str = "morgan",
    radius: int = 2,
    n_bits: int = 2048,
    *,
    n_jobs: int | None = None,
    progress: bool | str = "auto",
) -> Fingerprints:
    """RDKit's fingerprint of each SMILES, mol block or RDKit molecule, in the order given.

    `kind` is one of KINDS. `radius` is Morgan's alone (2 is ECFP4), and MACCS keys always have 167
    bits. A molecule that does not parse keeps its row, is False in `.valid`, and is named in a
    warning. Long runs use `n_jobs` processes; a script needs no `__main__` guard for them.
    """
    settings = _settings(kind, radius, n_bits)
    source = smiles_or_molecules
    structures = as_structures(source)
    check_room(len(structures), 8 * settings.n_words)
    words = np.empty((len(structures), settings.n_words), np.uint64)

    def keep(rows: slice, packed: bytes) -> None:
        words[rows] = np.frombuffer(packed, "<u8").reshape(-1, settings.n_words)

    work = partial(_packed_batch, settings)
    failures = run_batches(work, structures, keep, "Fingerprints", n_jobs, progress)
    warn_unparsed(source, len(words), failures, "Each keeps its row; see .valid and .failures.")
    ids = source.ids if isinstance(source, Molecules) else None
    return Fingerprints(words, settings, failures, ids)


def _settings(kind: str, radius: int, n_bits: int) -> Settings:
    check_choice("kind", kind, KINDS)
    check_integer("radius", radius, 0, _LARGEST_RADIUS)
    # These two kinds spend four bits on each count.
    check_integer("n_bits", n_bits, 8 if kind in ("atom_pair", "torsion") else 1, MOST_BITS)
    return Settings(
        kind,
        _MACCS_BITS if kind == "maccs" else int(n_bits),
        int(radius) if kind == "morgan" else None,
    )


def _packed_batch(settings: Settings, structures: list[Any]) -> tuple[bytes, dict[int, str]]:
    from rdkit.DataStructs import BitVectToBinaryText

    generate, n_bytes = _generator(settings), 8 * settings.n_words
    rows, failures = describe_each(lambda mol: BitVectToBinaryText(generate(mol)), b"", structures)
    return b"".join([row.ljust(n_bytes, b"\0") for row in rows]), failures


def _generator(settings: Settings) -> Callable[[Any], Any]:
    from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

    if settings.kind == "maccs":
        return rdMolDescriptors.GetMACCSKeysFingerprint
    makers: dict[str | None, Any] = {
        "morgan": partial(rdFingerprintGenerator.GetMorganGenerator, radius=settings.radius),
        "rdkit": rdFingerprintGenerator.GetRDKitFPGenerator,
        "atom_pair": rdFingerprintGenerator.GetAtomPairGenerator,
        "torsion": rdFingerprintGenerator.GetTopologicalTorsionGenerator,
    }
    return makers[settings.kind](fpSize=settings.n_bits).GetFingerprint
