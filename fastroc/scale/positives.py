"""The first pass: the scores that positives hold, which are the cuts of the rank tables."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.cases import Cases
from fastroc.inputs.scores import Scores, as_scores
from fastroc.inputs.targets import MOST_TARGETS
from fastroc.kernels.runtime import Array
from fastroc.ranking.rare import Cuts, positive_keys
from fastroc.ranking.table import count_dtype
from fastroc.scale import limits
from fastroc.scale.reading import Reader, Slot, classes_in, positive_class
from fastroc.scale.source import Chunk

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Positives(NamedTuple):
    """Runs of distinct scores with their counts. The first run is the merger of earlier ones."""

    runs: list[tuple[Array, Array]]
    dtypes: frozenset[np.dtype[Any]]  # Of the chunks that had any score.
    checksum: int

    def merged_with(self, other: "Positives") -> "Positives":
        runs = sorted(self.runs + other.runs, key=lambda run: -len(run[0]))
        # Merging only when the short runs outweigh the long one keeps the whole pass n log n.
        if sum(len(values) for values, _ in runs) > 2 * len(runs[0][0]):
            runs = [_merged(runs)]
        return Positives(runs, self.dtypes | other.dtypes, self.checksum + other.checksum)

    def merged(self) -> "Positives":
        return self._replace(runs=[_merged(self.runs)])

    def cuts(self, like: Scores) -> Cuts | None:
        values, counts = _merged(self.runs)
        keys = as_scores(values.astype(like.dtype), like.name, bool(like.flip))
        keys.missing_are_infinite = True
        best_first = slice(None, None, -1 if like.flip else 1)
        tp = np.concatenate([[0], np.cumsum(counts[best_first])])
        tp = tp.astype(count_dtype(int(tp[-1])))
        return Cuts(keys.keys()[best_first].copy(), tp) if len(values) else None


class Survey(NamedTuple):
    classes: set[Any]
    positives: dict[Slot, Positives]


@dataclass(frozen=True)
class Surveyor:
    read: Reader
    most_positives: int

    def survey(self, chunk: Chunk) -> Survey:
        classes = self._usable(classes_in(chunk, len(self.read.tasks) or 1))
        positives = {slot: _positives(cases) for slot, cases in self.read.by_slot(chunk).items()}
        return Survey(classes, self._fitting(positives))

    def combine(self, one: Survey, other: Survey) -> Survey:
        positives = dict(one.positives)
        for slot, found in other.positives.items():
            positives[slot] = positives[slot].merged_with(found) if slot in positives else found
        return Survey(self._usable(one.classes | other.classes), self._fitting(positives))

    def _usable(self, classes: set[Any]) -> set[Any]:
        if classes:
            positive_class(classes, self.read.pos_label)
        return classes

    def _fitting(self, positives: dict[Slot, Positives]) -> dict[Slot, Positives]:
        if len(positives) > MOST_TARGETS * len(self.read.models):
            raise ValueError(f"by names over {MOST_TARGETS:,} targets, which is the limit.")
        # The short runs may repeat the long one, so they are merged only where that decides.
        if _n_held(positives) > self.most_positives:
            positives = {slot: found.merged() for slot, found in positives.items()}
            if _n_held(positives) > self.most_positives:
                raise limits.too_many_positives(self.most_positives)
        return positives


def positive_scores(cases: Cases) -> Array:
    return cases.scores.values_of(positive_keys(cases.labels, cases.scores))


def checksum(scores: Array) -> int:
    """Adds up, modulo 2**64, to the same number in any order and any chunks."""
    bits = scores.astype(float).view(np.uint64) + _MIXER
    bits = (bits ^ (bits >> np.uint64(32))) * _MIXER
    return int((bits ^ (bits >> np.uint64(29))).sum())


def _n_held(positives: dict[Slot, Positives]) -> int:
    return sum(len(values) for found in positives.values() for values, _ in found.runs)


def _positives(cases: Cases) -> Positives:
    scores = positive_scores(cases)
    dtypes = [cases.scores.dtype] if cases.labels.n > cases.n_ranked_last else []
    return Positives([np.unique(scores, return_counts=True)], frozenset(dtypes), checksum(scores))


def _merged(runs: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    # An empty run has no say in the dtype.
    runs = [run for run in runs if len(run[0])] or runs[:1]
    values, counts = map(np.concatenate, zip(*runs, strict=True))
    order = np.argsort(values, kind="stable")  # Which merges sorted runs in linear time.
    values = values[order]
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1])[: len(values)])
    return values[starts], np.add.reduceat(counts[order], starts)
