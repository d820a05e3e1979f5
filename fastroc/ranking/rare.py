"""The rare-positive route: sort the positives alone, and count the other rows into their gaps.

Counts over the same cuts add up, so this is also how rows that come in chunks are ranked: collect
`positive_keys`, make `Cuts` of them all, add up each chunk's `reached`, and finish the `table`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores
from fastroc.kernels.gaps import gather_positives
from fastroc.kernels.merging import collapse_ties, count_ahead
from fastroc.kernels.runtime import Array, run_tasks, spans
from fastroc.ranking.lookups import Nearest, Sieve
from fastroc.ranking.table import RankTable, count_dtype

MOST_NEAREST = 1 << 15  # With more cuts, that table no longer fits a second-level cache.


def rank_table(labels: Labels, scores: Scores, n_threads: int) -> RankTable:
    """The table of rows among which at least one is positive."""
    keys = positive_keys(labels, scores)
    keys.sort()
    tp = np.empty(len(keys) + 1, count_dtype(labels.n))
    n_cuts = collapse_ties(keys, tp)
    cuts = Cuts(keys[:n_cuts], tp[: n_cuts + 1])
    _ = cuts.lookup  # Once, before the threads share it.
    reached = run_tasks(
        lambda span: cuts.reached(scores, slice(*span)), spans(labels.n, n_threads), n_threads
    )
    return cuts.table(np.sum(reached, axis=0), labels.n)


def positive_keys(labels: Labels, scores: Scores) -> Array:
    keys = np.empty(labels.n_positive, scores.key_dtype)
    gather_positives(labels.bits, scores.values, scores.flip, keys)
    return keys


@dataclass(frozen=True)
class Cuts:
    """The positives' distinct keys, at least one, and their running count from 0."""

    keys: Array
    tp: Array

    def __reduce__(self) -> tuple[Any, ...]:
        # The look-up table is larger than the cuts, and quicker to build than to send.
        return Cuts, (self.keys, self.tp)

    @cached_property
    def lookup(self) -> Nearest | Sieve:
        return self._nearest if len(self.keys) <= MOST_NEAREST else Sieve(self.keys)

    @cached_property
    def _nearest(self) -> Nearest:
        return Nearest(self.keys)

    def reached(self, scores: Scores, rows: slice = slice(None)) -> Array:
        """Two rows of counts: the `rows` ahead of each cut, and those ahead of it or tied with it.

        The positives are counted with the rest, which spares reading the labels.
        """
        values = scores.values[rows]
        counts = self.lookup.no_counts(len(values))
        reached, merged = np.zeros((2, 2, len(self.keys)), counts.dtype)
        for keys in self.lookup.count(scores, values, counts):
            keys.sort()
            count_ahead(self.keys, keys, *merged)
            reached += merged
        return reached + self.lookup.reached(counts)

    def cells_of(self, scores: Scores) -> Array:
        """Each row's cell, numbered as `RankTable.cell_sizes` numbers the negatives'."""
        cells, lookup = np.empty(len(scores.values), np.int64), self._nearest
        of_set_aside = [
            self.keys.searchsorted(keys) + self.keys.searchsorted(keys, "right")
            for keys in lookup.count(scores, scores.values, lookup.no_counts(len(cells)), cells)
        ]
        cells[cells > 2 * len(self.keys)] = np.concatenate(of_set_aside)
        return cells

    def table(self, reached: Array, n_rows: int) -> RankTable:
        dtype = count_dtype(n_rows)
        tp, (ahead, ahead_or_tied) = self.tp.astype(dtype, copy=False), reached.astype(dtype)
        return RankTable(
            self.keys, tp, ahead - tp[:-1], ahead_or_tied - tp[1:], n_rows - int(tp[-1])
        )
