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
from fastroc.kernels.gaps import (
    SCRATCH_SHAPE,
    Lookup,
    count_into_gaps,
    fill_buckets,
    gather_positives,
)
from fastroc.kernels.merging import collapse_ties, count_ahead
from fastroc.kernels.runtime import Array, run_tasks, spans
from fastroc.ranking.table import RankTable, count_dtype

_PART_BITS = 12  # As many parts as float64 has signs and exponents.
_BUCKETS_PER_CUT = 8
_LEAST_ROOM = 1 << 16
_NOT_WANTED = np.empty(0, np.int64)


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
    def lookup(self) -> Lookup:
        offsets = (self.keys.astype(np.int64) - int(self.keys[0])).view(np.uint64)
        part_shift = max(0, int(offsets[-1]).bit_length() - _PART_BITS)
        cuts_in_part = np.bincount((offsets >> np.uint64(part_shift)).view(np.int64))
        _, bucket_bits = np.frexp(_BUCKETS_PER_CUT * cuts_in_part // 2)
        bucket_bits = np.minimum(bucket_bits, part_shift).astype(np.uint64)
        n_buckets = np.uint64(1) << bucket_bits
        # A shifted offset still has its part's number in its leading bits; the base takes it off.
        parts = np.arange(len(n_buckets), dtype=np.uint64)
        bases = np.cumsum(n_buckets) - n_buckets - (parts << bucket_bits)
        first_cut = np.empty(int(n_buckets.sum()), count_dtype(len(self.keys)))
        lookup = Lookup(part_shift, part_shift - bucket_bits, bases, first_cut)
        fill_buckets(self.keys, lookup)
        return lookup

    def reached(
        self, scores: Scores, rows: slice = slice(None), cell_of_row: Array = _NOT_WANTED
    ) -> Array:
        """Two rows of counts: the `rows` ahead of each cut, and those ahead of it or tied with it.

        The positives are counted with the rest, which spares reading the labels.
        """
        cuts, values = self.keys, scores.values[rows]
        room = max(_LEAST_ROOM, 8 * len(cuts))  # Enough keys to pay for a merge with the cuts.
        dtype = count_dtype(len(values))
        cells = np.zeros(2 * len(cuts) + 2, dtype)
        set_aside, scratch = np.empty(room, cuts.dtype), np.empty(SCRATCH_SHAPE, np.int64)
        reached, sorted_in = np.zeros((2, len(cuts)), dtype), np.empty((2, len(cuts)), dtype)
        done = 0
        while done < len(values):
            outputs = cells, cell_of_row[done:], set_aside, scratch
            n_read, n_set_aside, finite = count_into_gaps(
                values[done:], scores.flip, cuts, self.lookup, *outputs
            )
            scores.require(finite)
            done += n_read
            set_aside[:n_set_aside].sort()
            count_ahead(cuts, set_aside[:n_set_aside], sorted_in[0], sorted_in[1])
            reached += sorted_in
        return reached + np.cumsum(cells[:-2], dtype=dtype).reshape(-1, 2).T

    def cells_of(self, scores: Scores) -> Array:
        """Each row's cell, numbered as `RankTable.cell_sizes` numbers the negatives'."""
        cells = np.empty(len(scores.values), np.int64)
        self.reached(scores, cell_of_row=cells)
        set_aside = np.flatnonzero(cells > 2 * len(self.keys))
        keys = scores.take(set_aside).keys()
        cells[set_aside] = self.keys.searchsorted(keys) + self.keys.searchsorted(keys, "right")
        return cells

    def table(self, reached: Array, n_rows: int) -> RankTable:
        dtype = count_dtype(n_rows)
        tp, (ahead, ahead_or_tied) = self.tp.astype(dtype, copy=False), reached.astype(dtype)
        return RankTable(
            self.keys, tp, ahead - tp[:-1], ahead_or_tied - tp[1:], n_rows - int(tp[-1])
        )
