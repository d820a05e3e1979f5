"""RDKit's fingerprints, packed into words."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from fastroc.chem.batches import as_structures, run_batches, warn_unparsed
from fastroc.chem.molecules import Molecules
from fastroc.chem.packed import KINDS, MOST_BITS, Fingerprints, Settings, check_room
from fastroc.chem.parsing import describe_each
from fastroc.inputs.options import check_choice, check_integer

_RADIUS, _N_BITS = 2, 2048
_MACCS_BITS = 167
_LARGEST_RADIUS = 32


def fingerprints(
    smiles_or_molecules: Any,
    kind: str = "morgan",
    radius: int = _RADIUS,
    n_bits: int = _N_BITS,
    *,
    n_jobs: int | None = None,
    progress: bool | str = "auto",
) -> Fingerprints:
    """RDKit's fingerprint of each SMILES, mol block or RDKit molecule, in the order given.

    `kind` is one of KINDS. `radius` is Morgan's alone (2 is ECFP4), and MACCS keys always have 167
    bits. A molecule that does not parse keeps its row, is False in `.valid`, and is named in a
    warning. Long runs use `n_jobs` processes; a script needs no `__main__` guard for them.
    """
    source, settings = smiles_or_molecules, settings_for(kind, radius, n_bits)
    (found,) = fingerprint_kinds(source, [settings], n_jobs, progress)
    consequence = "Each keeps its row; see .valid and .failures."
    warn_unparsed(source, len(found), found.failures, consequence)
    return found


def fingerprint_kinds(
    source: Any, kinds: Sequence[Settings], n_jobs: int | None, progress: bool | str
) -> list[Fingerprints]:
    """Fingerprints of each kind from one parse, which can cost more than they do. None warns."""
    structures = as_structures(source)
    check_room(len(structures), sum(8 * settings.n_words for settings in kinds))
    each = [np.empty((len(structures), settings.n_words), np.uint64) for settings in kinds]

    def keep(rows: slice, batch: list[bytes]) -> None:
        for words, packed in zip(each, batch, strict=True):
            words[rows] = np.frombuffer(packed, "<u8").reshape(-1, words.shape[1])

    work = partial(_packed_batch, kinds)
    failures = run_batches(work, structures, keep, "Fingerprints", n_jobs, progress)
    ids = source.ids if isinstance(source, Molecules) else None
    return [
        Fingerprints(words, settings, failures, ids)
        for words, settings in zip(each, kinds, strict=True)
    ]


def settings_for(kind: str, radius: int = _RADIUS, n_bits: int = _N_BITS) -> Settings:
    check_choice("kind", kind, KINDS)
    check_integer("radius", radius, 0, _LARGEST_RADIUS)
    # These two kinds spend four bits on each count.
    check_integer("n_bits", n_bits, 8 if kind in ("atom_pair", "torsion") else 1, MOST_BITS)
    return Settings(
        kind,
        _MACCS_BITS if kind == "maccs" else int(n_bits),
        int(radius) if kind == "morgan" else None,
    )


def _packed_batch(
    kinds: Sequence[Settings], structures: list[Any]
) -> tuple[list[bytes], dict[int, str]]:
    from rdkit.DataStructs import BitVectToBinaryText

    generators = [_generator(settings) for settings in kinds]
    rows, failures = describe_each(
        lambda molecule: [BitVectToBinaryText(generate(molecule)) for generate in generators],
        [b""] * len(kinds),
        structures,
    )
    widths = [8 * settings.n_words for settings in kinds]
    packed = [b"".join([row[at].ljust(n, b"\0") for row in rows]) for at, n in enumerate(widths)]
    return packed, failures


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
