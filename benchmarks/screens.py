"""Similarity screens as files on disk: two from real molecules, and one synthetic."""

import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness.model import Draw
from benchmarks.molecules import N_BITS, aid1706, random_words, real_data

N_QUERIES = 5
_MUV_TARGET_ROWS = 15_000
_SYNTHETIC_QUERIES = 100
_ROWS_AT_ONCE = 4096


class Target(NamedTuple):
    """Either .smi files, with labels in the library's second column, or .npy files of words."""

    library: Path
    queries: Path

    @property
    def labels(self) -> Path:
        return self.library.with_name("labels.npy")


def aid1706_screen(draw: Draw) -> list[Target]:
    compounds = aid1706()
    actives, decoys = ([row[0] for row in compounds if row[1] == label] for label in "10")
    return [_write_target(draw, "aid1706", actives, decoys)]


def muv_screen(draw: Draw) -> list[Target]:
    lists = sorted(real_data("muv").glob("*_actives.dat.gz"))
    return [
        _write_target(
            draw,
            path.name.partition(".")[0],
            _muv_smiles(path),
            _muv_smiles(path.with_name(path.name.replace("actives", "decoys"))),
        )
        for path in lists[: max(1, draw.rows // _MUV_TARGET_ROWS)]
    ]


def _muv_smiles(path: Path) -> list[str]:
    with gzip.open(path, "rt") as text:
        return [line.split()[2] for line in text if not line.startswith("#")]


def _write_target(draw: Draw, name: str, actives: list[str], decoys: list[str]) -> Target:
    """The queries are drawn from the actives, and left out of the library."""
    target = Target(draw.directory / f"{name}.smi", draw.directory / f"{name}_queries.smi")
    actives = np.random.default_rng(draw.seed).permutation(actives).tolist()[: draw.rows // 2]
    rows = [f"{smiles}\t1\n" for smiles in actives] + [f"{smiles}\t0\n" for smiles in decoys]
    target.queries.write_text("".join(rows[:N_QUERIES]))
    target.library.write_text("".join(rows[N_QUERIES : draw.rows]))
    return target


def synthetic_screen(draw: Draw) -> list[Target]:
    """Every thousandth row is active, and has an eighth of some query's bits among its own."""
    target = Target(draw.directory / "library.npy", draw.directory / "queries.npy")
    if not target.labels.exists():
        rng = np.random.default_rng(draw.seed)
        queries = random_words(rng, _SYNTHETIC_QUERIES)
        shape = draw.rows, N_BITS // 64
        library = np.lib.format.open_memmap(target.library, "w+", np.uint64, shape)
        for start in range(0, draw.rows, _ROWS_AT_ONCE):
            block = library[start : start + _ROWS_AT_ONCE]
            block[:] = random_words(rng, len(block))
        actives = library[::1000]
        actives |= rng.choice(queries, len(actives)) & random_words(rng, len(actives), halvings=3)
        library.flush()
        np.save(target.queries, queries)
        np.save(target.labels, (np.arange(draw.rows) % 1000 == 0).astype(np.int64))
    return [target]
