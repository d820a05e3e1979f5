"""One structure to an RDKit molecule, or to the reason why it is none."""

import re
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from fastroc.extras import require

Result = TypeVar("Result")

LONGEST_SMILES = 10_000
MOST_ATOMS = 1_000  # Scaffolds and atom pairs cost the cube of this.
# RDKit stops at a space or a line break and drops stray characters at the ends, keeping the rest.
_ONE_SMILES = re.compile(r"[!-~]+([ \t]+\|.*\|)?")
_STEREO_OR_HYDROGEN = re.compile(r"[@/\\|]|\[\d*[H#]")
_LOG_PREFIX = re.compile(r"^\[[\d:]+\] (SMILES Parse Error: |ERROR: )?")
_LONGEST_REASON = 160
_NO_REASON = "RDKit cannot read it"
_log_lock = threading.Lock()  # RDKit has one log for the whole process.


class UnparsedWarning(UserWarning):
    """Some molecules did not parse. Their rows keep their places."""


def require_rdkit() -> None:
    require("Parsing molecules", "rdkit", "joblib")


def describe_each(
    describe: Callable[[Any], Result], blank: Result, structures: Sequence[Any]
) -> tuple[list[Result], dict[int, str]]:
    """`describe` of each structure's molecule, or `blank`; and the reason for each blank."""
    from rdkit import Chem, rdBase

    results, failures = [], {}
    with _log_lock, rdBase.BlockLogs():
        for row, structure in enumerate(structures):
            try:
                results.append(describe(_molecule(Chem, structure)))
            except (ValueError, RuntimeError) as error:
                results.append(blank)
                failures[row] = " ".join(str(error).split())[:_LONGEST_REASON].rstrip(".")
    return results, failures


def _molecule(chem: Any, structure: Any) -> Any:
    if structure is None:
        raise ValueError("the structure is missing")
    molecule = _parse(chem, structure) if isinstance(structure, str) else structure
    n_atoms = molecule.GetNumAtoms()
    if not 0 < n_atoms <= MOST_ATOMS:
        raise ValueError(f"the molecule has {n_atoms:,} atoms, and may have 1 to {MOST_ATOMS:,}")
    return molecule


def _parse(chem: Any, text: str) -> Any:
    if "\nM  END" in text:
        return _parsed_by(chem.MolFromMolBlock, text)
    text = text.strip()
    if len(text) > LONGEST_SMILES or not _ONE_SMILES.fullmatch(text):
        raise ValueError(_why_not_smiles(text))
    if _STEREO_OR_HYDROGEN.search(text):
        return _parsed_by(chem.MolFromSmiles, text)
    # RDKit would go on to remove hydrogens and assign stereochemistry, a quarter of its time.
    molecule = _parsed_by(chem.MolFromSmiles, text, False)
    chem.SanitizeMol(molecule)
    return molecule


def _parsed_by(parser: Callable[[str, bool], Any], text: str, sanitize: bool = True) -> Any:
    molecule = parser(text, sanitize)
    if molecule is None:
        raise ValueError(_complaint(parser, text))
    return molecule


def _why_not_smiles(text: str) -> str:
    if not text:
        return "the structure is empty"
    if "\n" in text:
        return "it has several lines, but is not a mol block that closes with 'M  END'"
    if len(text) > LONGEST_SMILES:
        return f"the SMILES has {len(text):,} characters, and the limit is {LONGEST_SMILES:,}"
    stray = next(character for character in text if not "!" <= character <= "~")
    return f"a SMILES cannot hold {stray!r}, as in {text!r}"


def _complaint(parser: Callable[[str, bool], Any], text: str) -> str:
    """RDKit says why only in its log, so the few failures are parsed again with that captured."""
    from rdkit import rdBase

    rdBase.EnableLog("rdApp.error")
    try:
        with rdBase.CaptureErrorLog() as log:
            parser(text, True)
        return _LOG_PREFIX.sub("", log.messages.partition("\n")[0]) or _NO_REASON
    finally:
        rdBase.DisableLog("rdApp.error")
