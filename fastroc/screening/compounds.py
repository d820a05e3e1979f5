"""The files of a screen, fingerprinted alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, TypeVar

from fastroc import chem
from fastroc.chem.generation import fingerprint_kinds, settings_for
from fastroc.chem.identity import flat_smiles, imine_forms
from fastroc.chem.parsing import describe_each
from fastroc.files.errors import FileError
from fastroc.kernels.runtime import Array

Contents = TypeVar("Contents")


@dataclass(frozen=True)
class Compounds:
    """A row for each record of a file, parsed or not."""

    path: Path
    ids: list[str]
    fingerprints: dict[str, chem.Fingerprints]  # By kind.
    molecules: chem.Molecules | None  # An FPS file has none.

    @property
    def valid(self) -> Array:
        return self._first.valid

    @property
    def lines(self) -> Sequence[int | None]:
        return [None] * len(self.ids) if self.molecules is None else self.molecules.lines

    @property
    def _first(self) -> chem.Fingerprints:
        return next(iter(self.fingerprints.values()))

    def unparsed(self) -> list[dict[str, Any]]:
        lines = self.lines
        return [
            {"line": lines[row], "id": self.ids[row], "reason": reason}
            for row, reason in self._first.failures.items()
        ]

    def identities(self, rows: Array) -> list[str]:
        """Text that copies of a molecule share. Ids will not do: files number them as they like."""
        if self.molecules is None:
            return [self._first.words[row].tobytes().hex() for row in rows]
        return describe_each(flat_smiles, "", [self.molecules.structures[row] for row in rows])[0]

    def other_forms(self, identities: set[str]) -> dict[str, chem.Fingerprints]:
        """By kind, the fingerprints that copies of these may have besides their own, if any."""
        if self.molecules is None:
            return {}
        forms = [form for smiles in identities for form in imine_forms(smiles)]
        kinds = [own.settings for own in self.fingerprints.values()]
        return _by_kind(forms, kinds, 1) if forms else {}


def read_compounds(
    paths: Sequence[Path],
    kinds: Sequence[str] = (),
    radius: int | None = None,
    n_bits: int | None = None,
    n_jobs: int | None = None,
) -> list[Compounds]:
    """The actives, the decoys, and any queries. All are read before the slow work starts."""
    fps = [path for path in paths if path.name.lower().removesuffix(".gz").endswith(".fps")]
    settings = {k: v for k, v in {"radius": radius, "n_bits": n_bits}.items() if v is not None}
    if all(path.exists() for path in paths[:2]) and paths[0].samefile(paths[1]):
        raise FileError(f"{paths[0]} is given as both the actives and the decoys.")
    if fps:
        if len(fps) < len(paths):
            raise FileError(f"{fps[0]} holds fingerprints, so every file must be FPS, or none.")
        if kinds or settings:
            raise FileError(
                "FPS files hold their fingerprints: drop --fingerprint, --radius, --bits."
            )
        return _ready_made(paths)
    kinds = list(dict.fromkeys(kind.lower() for kind in kinds)) or ["morgan"]
    if unknown := [kind for kind in kinds if kind not in chem.KINDS]:
        raise FileError(f"--fingerprint is {unknown[0]!r}, not one of {', '.join(chem.KINDS)}.")
    if radius is not None and "morgan" not in kinds:
        raise FileError("--radius is for --fingerprint morgan alone.")
    if n_bits is not None and kinds == ["maccs"]:
        raise FileError("MACCS keys have a fixed length: drop --bits.")
    each = [settings_for(kind, **settings) for kind in kinds]
    files = [_read(chem.read_molecules, path) for path in paths]
    return [_fingerprinted(file, each, n_jobs) for file in files]


def _ready_made(paths: Sequence[Path]) -> list[Compounds]:
    files = [(path, _read(chem.read_fps, path)) for path in paths]
    for (path, bits), (other_path, other) in combinations(files, 2):
        if not bits.settings.agrees_with(other.settings):
            raise FileError(
                f"{path} ({bits.settings}) cannot be compared with {other_path} "
                f"({other.settings}). Make both with the same settings."
            )
    return [Compounds(path, bits.ids or [], {"fps": bits}, None) for path, bits in files]


def _by_kind(
    source: Any, kinds: list[chem.Settings], n_jobs: int | None
) -> dict[str, chem.Fingerprints]:
    return {str(f.settings.kind): f for f in fingerprint_kinds(source, kinds, n_jobs, "auto")}


def _fingerprinted(
    molecules: chem.Molecules, kinds: list[chem.Settings], n_jobs: int | None
) -> Compounds:
    bits = _by_kind(molecules, kinds, n_jobs)
    compounds = Compounds(Path(molecules.path), molecules.ids, bits, molecules)
    if not compounds.valid.any():
        first = compounds.unparsed()[0]
        raise FileError(
            f"No molecule in {molecules.path} parses. Line {first['line']}: {first['reason']}."
        )
    return compounds


def _read(reader: Callable[[Path], Contents], path: Path) -> Contents:
    try:
        return reader(path)
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise FileError(str(error)) from error
