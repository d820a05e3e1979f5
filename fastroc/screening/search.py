"""Scoring a library against queries, none of which may find itself."""

from dataclasses import dataclass

import numpy as np

from fastroc import chem
from fastroc.files.errors import FileError
from fastroc.inputs.memory import check_memory
from fastroc.kernels.runtime import Array
from fastroc.screening.compounds import Compounds


@dataclass(frozen=True)
class Search:
    """One set of queries against the actives, then the decoys."""

    queries: list[str]  # Their ids.
    is_query: Array  # The rows that hold a query, or another copy of one.
    scores: dict[str, Array]  # By fingerprint; NaN for those rows and for unparsed ones.


@dataclass(frozen=True)
class Library:
    actives: Compounds
    decoys: Compounds

    @property
    def is_active(self) -> Array:
        return np.repeat([True, False], [len(self.actives.ids), len(self.decoys.ids)])

    def check_room(self, repeats: int) -> None:
        """Each repeat's scores are kept, and copied once to be judged."""
        n_rows, n_kinds = len(self.is_active), len(self.actives.fingerprints)
        check_memory(
            repeats * n_rows * (2 * 8 * n_kinds + 1),
            f"The scores of {n_rows:,} molecules in {repeats:,} repeats",
            "Lower --repeats",
        )

    def search(self, source: Compounds, rows: Array, n_jobs: int | None = None) -> Search:
        """Each molecule's Tanimoto similarity to the nearest of `source`'s `rows`."""
        wanted = set(source.identities(rows))
        queries = {kind: fingerprints[rows] for kind, fingerprints in source.fingerprints.items()}
        forms = source.other_forms(wanted)
        parts = [
            _search(part, queries, forms, wanted, n_jobs) for part in (self.actives, self.decoys)
        ]
        is_query = np.concatenate([copies for copies, _ in parts])
        scores = {
            kind: np.where(is_query, np.nan, np.concatenate([found[kind] for _, found in parts]))
            for kind in source.fingerprints
        }
        return Search([source.ids[row] for row in rows], is_query, scores)


def _search(
    part: Compounds,
    queries: dict[str, chem.Fingerprints],
    forms: dict[str, chem.Fingerprints],
    wanted: set[str],
    n_jobs: int | None,
) -> tuple[Array, dict[str, Array]]:
    """Which of `part` have a `wanted` identity, and the scores of all of it."""

    def nearest(targets: dict[str, chem.Fingerprints]) -> dict[str, Array]:
        return {
            kind: chem.max_similarity(part.fingerprints[kind], fingerprints, n_jobs=n_jobs)
            for kind, fingerprints in targets.items()
        }

    scores, to_forms = nearest(queries), nearest(forms)
    # Naming a structure is slow. A copy of a query scores 1, or 0 if it sets no bit.
    suspect = np.ones(len(part.ids), bool)
    for kind, found in scores.items():
        alike, zeros = np.maximum(found, to_forms.get(kind, 0)) == 1, np.flatnonzero(found == 0)
        alike[zeros] |= ~part.fingerprints[kind].words[zeros].any(axis=1)
        suspect &= alike
    copies = np.zeros(len(part.ids), bool)
    copies[suspect] = [name in wanted for name in part.identities(np.flatnonzero(suspect))]
    if not np.any(part.valid & ~copies):
        raise FileError(f"Every molecule in {part.path} is a query, so none is left to score.")
    return copies, scores


def draw_queries(actives: Compounds, n_queries: int, repeats: int, seed: int) -> list[Array]:
    """Rows of `actives` for each repeat. More repeats leave the earlier draws as they were."""
    usable = np.flatnonzero(actives.valid)
    if n_queries >= len(usable):
        raise FileError(
            f"{actives.path} has {len(usable):,} usable molecules, so {n_queries:,} queries would "
            "leave none to find. Lower --n-queries, or give --queries."
        )
    rng = np.random.default_rng(seed)
    return [np.sort(rng.choice(usable, n_queries, replace=False)) for _ in range(repeats)]
