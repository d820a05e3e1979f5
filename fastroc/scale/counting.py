"""The second pass: every row counted into the gaps between the cuts."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.cases import Cases, Omitted
from fastroc.inputs.errors import rows_counted_from
from fastroc.inputs.scores import Scores
from fastroc.kernels.runtime import Array
from fastroc.ranking import distribution
from fastroc.ranking.distribution import Distribution
from fastroc.ranking.rare import Cuts
from fastroc.ranking.table import count_dtype
from fastroc.scale.positives import checksum, positive_scores
from fastroc.scale.reading import Reader, Slot
from fastroc.scale.source import Chunk


class Tallies(NamedTuple):
    """Numbers of rows."""

    n: int
    n_positive: int
    n_called: int
    n_ranked_last: int
    n_omitted_positive: int


class Counts(NamedTuple):
    """All that a slot's rows add up to."""

    reached: Array  # See Cuts.reached.
    tallies: Tallies
    omitted: Omitted
    checksum: int  # Of the positives' scores, which must be those of the first pass.
    negatives: Distribution

    def plus(self, other: "Counts") -> "Counts":
        tallies = Tallies(*map(operator.add, self.tallies, other.tallies))
        return Counts(
            np.add(self.reached, other.reached, dtype=count_dtype(tallies.n)),
            tallies,
            Omitted(*map(operator.add, self.omitted, other.omitted)),
            self.checksum + other.checksum,
            distribution.merge([self.negatives, other.negatives]),
        )


@dataclass(frozen=True)
class Counter:
    read: Reader
    blanks: Sequence[Scores]  # For each model, no scores, in the dtype that holds every chunk's.
    cuts: dict[Slot, Cuts | None]  # None without positives.
    thresholds: Sequence[Any]  # By model.

    def rows(self, chunk: Chunk) -> dict[Slot, Cases]:
        """A chunk's rows, with scores in the dtype of the cuts."""
        found = self.read.by_slot(chunk)
        if not found.keys() <= self.cuts.keys():
            raise changed()
        return {
            slot: replace(cases, scores=_converted(cases.scores, self.blanks[slot.model]))
            for slot, cases in found.items()
        }

    def count(self, chunk: Chunk) -> dict[Slot, Counts]:
        rows = self.rows(chunk)
        with rows_counted_from(chunk.first_row):
            return {slot: self._counts(slot, cases) for slot, cases in rows.items()}

    @staticmethod
    def combine(one: dict[Slot, Counts], other: dict[Slot, Counts]) -> dict[Slot, Counts]:
        both = {slot: one[slot].plus(other[slot]) for slot in one.keys() & other.keys()}
        return one | other | both

    def _counts(self, slot: Slot, cases: Cases) -> Counts:
        labels, scores, threshold = cases.labels, cases.scores, self.thresholds[slot.model]
        called = 0 if threshold is None else scores.count_called(scores.values, threshold)
        return Counts(
            _reached(self.cuts[slot], scores),
            Tallies(
                labels.n, labels.n_positive, called, cases.n_ranked_last, cases.n_omitted_positive
            ),
            cases.omitted,
            checksum(positive_scores(cases)),
            distribution.of_rows(labels, scores),
        )


def changed() -> ValueError:
    return ValueError(
        "The rows changed between one pass over them and the next. Make sure that nothing is "
        "writing to them, and that any random numbers they are computed from have a seed."
    )


def _reached(cuts: Cuts | None, scores: Scores) -> Array:
    if cuts is not None:
        return cuts.reached(scores)
    scores.check()
    return np.zeros((2, 0), np.int64)


def _converted(scores: Scores, blank: Scores) -> Scores:
    values = scores.values.astype(blank.values.dtype, copy=False)
    may_round = scores.values.dtype.kind in "iu" and values.dtype.kind == "f"
    if may_round and np.abs(values).max(initial=0) >= 2**53:
        raise ValueError(
            f"{scores.name} has integers past 2**53, which cannot be ranked in chunks beside "
            "missing or fractional scores. Fill in the missing scores first."
        )
    return replace(blank, values=values)
