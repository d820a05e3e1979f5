"""The rare-positive route: sort the positives alone, and count the other rows into their gaps."""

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


def rank_table(labels: Labels, scores: Scores, n_threads: int) -> RankTable:
    """The table of rows among which at least one is positive."""
    dtype = count_dtype(labels.n)
    positives = np.empty(labels.n_positive, scores.key_dtype)
    gather_positives(labels.bits, scores.values, scores.flip, positives)
    positives.sort()
    tp = np.empty(labels.n_positive + 1, dtype)
    cuts = positives[: collapse_ties(positives, tp)]
    tp = tp[: len(cuts) + 1]

    # The positives are counted with the rest, which spares reading the labels again.
    lookup = build_lookup(cuts)
    reached = run_tasks(
        lambda span: rows_reached(scores, scores.values[slice(*span)], cuts, lookup),
        spans(labels.n, n_threads),
        n_threads,
    )
    ahead, ahead_or_tied = np.sum(reached, axis=0, dtype=dtype)
    return RankTable(
        cuts, tp, ahead - tp[:-1], ahead_or_tied - tp[1:], labels.n - labels.n_positive
    )


def build_lookup(cuts: Array) -> Lookup:
    offsets = (cuts.astype(np.int64) - int(cuts[0])).view(np.uint64)
    part_shift = max(0, int(offsets[-1]).bit_length() - _PART_BITS)
    cuts_in_part = np.bincount((offsets >> np.uint64(part_shift)).view(np.int64))
    _, bucket_bits = np.frexp(_BUCKETS_PER_CUT * cuts_in_part // 2)
    bucket_bits = np.minimum(bucket_bits, part_shift).astype(np.uint64)
    n_buckets = np.uint64(1) << bucket_bits
    # A shifted offset still has its part's number in its leading bits; the base takes that off.
    parts = np.arange(len(n_buckets), dtype=np.uint64)
    bases = np.cumsum(n_buckets) - n_buckets - (parts << bucket_bits)
    first_cut = np.empty(int(n_buckets.sum()), count_dtype(len(cuts)))
    lookup = Lookup(part_shift, part_shift - bucket_bits, bases, first_cut)
    fill_buckets(cuts, lookup)
    return lookup


def rows_reached(scores: Scores, values: Array, cuts: Array, lookup: Lookup) -> Array:
    """Two rows of counts: the `values` ahead of each cut, and those ahead of it or tied with it."""
    room = max(_LEAST_ROOM, 8 * len(cuts))  # Enough keys to pay for a merge with the cuts.
    dtype = count_dtype(len(values))
    cells = np.zeros(2 * len(cuts) + 1, dtype)
    set_aside, scratch = np.empty(room, cuts.dtype), np.empty(SCRATCH_SHAPE, np.int64)
    reached, sorted_in = np.zeros((2, len(cuts)), dtype), np.empty((2, len(cuts)), dtype)
    done = 0
    while done < len(values):
        n_read, n_set_aside, finite = count_into_gaps(
            values[done:], scores.flip, cuts, lookup, cells, set_aside, scratch
        )
        scores.require(finite)
        done += n_read
        set_aside[:n_set_aside].sort()
        count_ahead(cuts, set_aside[:n_set_aside], sorted_in[0], sorted_in[1])
        reached += sorted_in
    return reached + np.cumsum(cells[:-1], dtype=dtype).reshape(-1, 2).T
