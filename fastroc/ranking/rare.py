"""The rare-positive route: sort the positives alone, and count the other rows into their gaps.

Counts over the same cuts add up, so this is also how rows that come in chunks are ranked: collect
`positive_keys`, make `Cuts` of them all, add up each chunk's `reached`, and finish the `table`.
"""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores
from fastroc.kernels.gaps import (
    BATCH,
    N_PADS,
    Lookup,
    Scratch,
    add_running_counts,
    count_into_gaps,
    fill_buckets,
    gather_positives,
)
from fastroc.kernels.keys import encode
from fastroc.kernels.merging import collapse_ties, count_ahead
from fastroc.kernels.runtime import Array, run_tasks, spans
from fastroc.kernels.runtime.alignment import aligned
from fastroc.ranking.table import RankTable, count_dtype

_PART_BITS = 12  # As many parts as float64 has signs and exponents.
_BUCKETS_PER_CUT = 8  # At most. Half as many crowd more rows, but miss the cache less.
_CUTS_IN_CACHE = 1 << 15
MOST_LOOKED_UP = 1 << 18  # The table of more cuts outgrows the caches, and sorting is quicker.
_LEAST_ROOM = 1 << 16
_NOT_WANTED = np.empty(0, np.int64)


def rank_table(labels: Labels, scores: Scores, n_threads: int) -> RankTable:
    """The table of rows among which at least one is positive."""
    keys = positive_keys(labels, scores)
    keys.sort()
    tp = np.empty(len(keys) + 1, count_dtype(labels.n))
    n_cuts = collapse_ties(keys, tp)
    cuts = Cuts(keys[:n_cuts], tp[: n_cuts + 1])
    if n_cuts <= MOST_LOOKED_UP:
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
        per_cut = _BUCKETS_PER_CUT >> (len(offsets) > _CUTS_IN_CACHE)
        _, bucket_bits = np.frexp(per_cut * cuts_in_part // 2)
        bucket_bits = np.minimum(bucket_bits, part_shift).astype(np.uint64)
        n_buckets = np.uint64(1) << bucket_bits
        # A shifted offset still has its part's number in its leading bits; the base takes it off.
        parts = np.arange(len(n_buckets), dtype=np.uint64)
        bases = np.cumsum(n_buckets) - n_buckets - (parts << bucket_bits)
        padded = np.append(self.keys, np.zeros(N_PADS, self.keys.dtype))
        first_cut = np.empty(int(n_buckets.sum()), np.uint32 if len(padded) < 2**30 else np.uint64)
        lookup = Lookup(padded, part_shift, part_shift - bucket_bits, bases, first_cut)
        fill_buckets(lookup)
        return lookup

    def reached(self, scores: Scores, rows: slice = slice(None)) -> Array:
        """Two rows of counts: the `rows` ahead of each cut, and those ahead of it or tied with it.

        The positives are counted with the rest, which spares reading the labels.
        """
        values = scores.values[rows]
        dtype = count_dtype(len(values))
        if len(self.keys) > MOST_LOOKED_UP:
            return self._merged(self._all_keys(scores, values), dtype)
        counts = self._no_counts(len(values))
        reached = self._merged(self._crowded_keys(scores, values, counts, _NOT_WANTED), dtype)
        add_running_counts(counts, *reached)
        return reached

    def cells_of(self, scores: Scores) -> Array:
        """Each row's cell, numbered as `RankTable.cell_sizes` numbers the negatives'."""
        cells = np.empty(len(scores.values), np.int64)
        counts = self._no_counts(len(cells))
        cells_set_aside = [
            self.keys.searchsorted(keys) + self.keys.searchsorted(keys, "right")
            for keys in self._crowded_keys(scores, scores.values, counts, cells)
        ]
        cells[cells > 2 * len(self.keys)] = np.concatenate(cells_set_aside)
        return cells

    def _crowded_keys(
        self, scores: Scores, values: Array, counts: Array, cell_of_row: Array
    ) -> Iterator[Array]:
        """Count rows into `counts`, and yield in order the keys of those that are set aside."""
        lookup, set_aside = self.lookup, self._room()
        kinds = self.keys.dtype, np.uint64, lookup.first_cut.dtype, self.keys.dtype
        scratch = Scratch(*(aligned(BATCH, kind) for kind in kinds))
        while True:
            outputs = counts, cell_of_row, set_aside, scratch
            n_read, n_set_aside, finite = count_into_gaps(values, scores.flip, lookup, *outputs)
            scores.require(finite)
            yield set_aside[:n_set_aside]
            values, cell_of_row = values[n_read:], cell_of_row[n_read:]
            if not len(values):
                return

    def _all_keys(self, scores: Scores, values: Array) -> Iterator[Array]:
        keys = self._room()
        for start in range(0, max(len(values), 1), len(keys)):
            some = values[start : start + len(keys)]
            scores.require(encode(some, scores.flip, keys))
            yield keys[: len(some)]

    def _no_counts(self, n_rows: int) -> Array:
        return np.zeros(2 * (len(self.lookup.cuts) + 1), count_dtype(n_rows))

    def _room(self) -> Array:
        """For enough keys to pay for a merge with the cuts."""
        return np.empty(max(_LEAST_ROOM, 8 * len(self.keys)), self.keys.dtype)

    def _merged(self, batches: Iterator[Array], dtype: type[np.generic]) -> Array:
        def merge(keys: Array) -> Array:
            keys.sort()
            reached = np.empty((2, len(self.keys)), dtype)
            count_ahead(self.keys, keys, *reached)
            return reached

        return reduce(operator.iadd, map(merge, batches))

    def table(self, reached: Array, n_rows: int) -> RankTable:
        dtype = count_dtype(n_rows)
        tp, (ahead, ahead_or_tied) = self.tp.astype(dtype, copy=False), reached.astype(dtype)
        return RankTable(
            self.keys, tp, ahead - tp[:-1], ahead_or_tied - tp[1:], n_rows - int(tp[-1])
        )
