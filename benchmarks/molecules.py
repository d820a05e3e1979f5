"""Real molecules, and synthetic fingerprints."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numpy.typing import NDArray

from benchmarks.harness.model import Draw

Words = NDArray[np.uint64]
N_BITS = 2048


class Search(NamedTuple):
    library: Words
    queries: Words


def real_data(name: str) -> Path:
    folder = Path(__file__).resolve().parents[2] / "shared" / "data" / name
    if not folder.is_dir():
        pytest.skip(f"{name} is not at ../shared/data")
    return folder


def aid1706() -> list[list[str]]:
    """The SMILES and the label, "0" or "1", of each of 290,726 compounds."""
    rows = []
    for path in sorted(real_data("aid1706").glob("*.csv.gz")):
        with gzip.open(path, "rt") as text:
            rows += [line.strip().split(",") for line in text][1:]
    return rows


def screening_smiles(draw: Draw) -> list[str]:
    compounds = aid1706()
    picked = np.random.default_rng(draw.seed).choice(len(compounds), draw.rows, replace=False)
    return [compounds[row][0] for row in picked]


def random_words(rng: np.random.Generator, rows: int, halvings: int = 5) -> Words:
    """Each bit is set with chance 2^-halvings. Five give 64 bits; Morgan sets about 45."""
    words = np.full((rows, N_BITS // 64), ~np.uint64(0))
    for _ in range(halvings):
        words &= rng.bit_generator.random_raw(words.shape)
    return words


@dataclass(frozen=True)
class RandomSearch:
    n_queries: int
    halvings: int = 5

    def __call__(self, draw: Draw) -> Search:
        rng = np.random.default_rng(draw.seed)
        sizes = draw.rows, min(self.n_queries, draw.rows)
        return Search(*(random_words(rng, rows, self.halvings) for rows in sizes))
