"""What stays the same when one molecule is written in different ways."""

from itertools import chain, combinations, islice
from typing import Any

_MOST_FORMS = 256


def without_atom_maps(molecule: Any) -> Any:
    """A copy where there are any, as the molecule may be the caller's."""
    from rdkit import Chem
    from rdkit.Chem import rdqueries

    mapped = rdqueries.HasPropQueryAtom("molAtomMapNumber")
    if not (atoms := [atom.GetIdx() for atom in molecule.GetAtomsMatchingQuery(mapped)]):
        return molecule
    molecule = Chem.Mol(molecule)
    for index in atoms:
        molecule.GetAtomWithIdx(index).SetAtomMapNum(0)
    return molecule


def flat_smiles(molecule: Any) -> str:
    """Without stereochemistry or atom maps, which files often omit."""
    from rdkit import Chem

    molecule = Chem.Mol(without_atom_maps(molecule))
    Chem.RemoveStereochemistry(molecule)
    return Chem.MolToSmiles(Chem.RemoveHs(molecule))


def imine_forms(smiles: str) -> list[Any]:
    """The molecule with each choice of its =NH hydrogens as atoms; nothing if it has none.

    RDKit keeps the hydrogen of [H]/N=C, as it fixes the geometry, and fingerprints then see it.
    """
    from rdkit import Chem

    molecule = Chem.MolFromSmiles(smiles) if "N" in smiles else None
    matches = molecule.GetSubstructMatches(Chem.MolFromSmarts("[N;!H0;$(N=*)]")) if molecule else ()
    if not (atoms := [atom for (atom,) in matches]):
        return []
    choices = chain.from_iterable(combinations(atoms, n + 1) for n in range(len(atoms)))
    return [molecule, *(Chem.AddHs(molecule, onlyOnAtoms=c) for c in islice(choices, _MOST_FORMS))]
