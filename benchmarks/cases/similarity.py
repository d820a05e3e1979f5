"""`max_similarity`, beside RDKit's bulk Tanimoto and NumKong's packed Jaccard."""

from functools import partial
from importlib import import_module

import numpy as np

from benchmarks.harness.model import Answer, Call, Case, Contender, Section
from benchmarks.harness.targets import Faster
from benchmarks.molecules import RandomSearch, Search
from benchmarks.rdkit_calls import RDKIT, bit_vectors, nearest
from benchmarks.samples import Floats

_NUMKONG = "NumKong"
_RDKIT_STRIDE = 100
_CELLS_AT_ONCE = 1 << 18  # NumKong fills a matrix, which is quickest while it fits in the cache.


def _ours(search: Search) -> Call:
    from fastroc import chem

    return partial(chem.max_similarity, *search)


def _rdkit(search: Search) -> Call:
    return partial(
        nearest, bit_vectors(search.library[::_RDKIT_STRIDE]), bit_vectors(search.queries)
    )


def _numkong(search: Search) -> Call:
    numkong = import_module("numkong")
    library, queries = (words.view(np.uint8) for words in search)
    step = max(64, _CELLS_AT_ONCE // len(queries))

    def call() -> Floats:
        packed = numkong.hammings_pack(queries)
        blocks = (library[start : start + step] for start in range(0, len(library), step))
        least = [np.asarray(numkong.jaccards_packed(rows, packed)).min(axis=1) for rows in blocks]
        return 1 - np.concatenate(least)

    return call


def _read_part(similarities: Floats) -> Answer:
    return {"similarities": similarities}


def _read_roughly(similarities: Floats) -> Answer:
    return {"similarities / 1,000": similarities / 1000}  # NumKong's are float32.


def _read_ours(similarities: Floats) -> Answer:
    return {**_read_part(similarities[::_RDKIT_STRIDE]), **_read_roughly(similarities)}


_OURS = Contender("fastroc", _ours, _read_ours)
_PEERS = [
    Contender(
        RDKIT, _rdkit, _read_part, _RDKIT_STRIDE, f"scaled up from every {_RDKIT_STRIDE}th row"
    ),
    Contender(
        _NUMKONG,
        _numkong,
        _read_roughly,
        note="`jaccards_packed`, its quickest call, which uses one thread; compared to 1e-06",
    ),
]
_BOUNDS = Faster(4, _NUMKONG), Faster(10, _NUMKONG)

SECTION = Section(
    key="similarity",
    title="Similarity search",
    description=(
        "Each row's Tanimoto similarity to its nearest query, on random 2,048-bit fingerprints "
        "with about 64 bits set, or 1,024 where dense. With one query the limit is memory."
    ),
    position=71,
    cases=[
        Case("500,000 rows, 100 queries", 500_000, RandomSearch(100), _OURS, _PEERS, *_BOUNDS),
        Case("the same, dense", 500_000, RandomSearch(100, halvings=1), _OURS, _PEERS, *_BOUNDS),
        Case("500,000 rows, 1 query", 500_000, RandomSearch(1), _OURS, _PEERS, *_BOUNDS),
        Case("50,000 rows, 10,000 queries", 50_000, RandomSearch(10_000), _OURS, _PEERS, *_BOUNDS),
    ],
)
