"""The two tables that place rows among sorted cuts without a search; see kernels.gaps."""

from collections.abc import Callable, Iterator

import numpy as np

from fastroc.inputs.scores import Scores
from fastroc.kernels.gaps import (
    BATCH,
    N_PADS,
    Buckets,
    Scratch,
    bucket_at,
    count_by_nearest,
    count_by_sieve,
)
from fastroc.kernels.runtime import Array
from fastroc.kernels.runtime.alignment import aligned
from fastroc.ranking.table import count_dtype

MOST_CUTS = 1 << 30  # Cells are numbered in 32 bits.
_PART_BITS = 12  # As many parts as float64 has signs and exponents.
_LEAST_ROOM = 1 << 16
_NOT_WANTED = np.empty(0, np.int64)


class Lookup:
    """Counts most rows into cells, and leaves the keys of the others to be sorted."""

    _count: Callable[..., tuple[int, int, bool]]
    _buckets: Buckets
    _table: Array
    _n_cells: int

    def no_counts(self, n_rows: int) -> Array:
        return np.zeros(self._n_cells, count_dtype(n_rows))

    def count(
        self, scores: Scores, values: Array, counts: Array, cell_of_row: Array = _NOT_WANTED
    ) -> Iterator[Array]:
        """Add some `values` of `scores` to `counts`. Yields the keys set aside, in row order."""
        cuts = self._buckets.cuts
        # Room for enough keys to pay for a merge with the cuts.
        set_aside = np.empty(max(_LEAST_ROOM, 8 * len(cuts)), cuts.dtype)
        kinds = cuts.dtype, np.uint64, cuts.dtype, np.uint64, np.uint32
        scratch = Scratch(*(aligned(BATCH, kind) for kind in kinds))
        while True:
            n_read, n_set_aside, finite = self._count(
                values,
                scores.flip,
                self._buckets,
                self._table,
                counts,
                cell_of_row,
                set_aside,
                scratch,
            )
            scores.require(finite)
            yield set_aside[:n_set_aside]
            values, cell_of_row = values[n_read:], cell_of_row[n_read:]
            if not len(values):
                return

    def reached(self, counts: Array) -> Array:
        """Of the rows counted, those ahead of each cut, and those ahead of it or tied with it."""
        raise NotImplementedError


class Nearest(Lookup):
    """Settles ties too. Its cells are numbered as `RankTable.cell_sizes` numbers the negatives'."""

    def __init__(self, cuts: Array) -> None:
        self._count, self._n_cells = count_by_nearest, 2 * (len(cuts) + N_PADS) + 1
        self._buckets, of_cut = _in_buckets(cuts, 8)
        steps = np.diff(of_cut, prepend=-1)
        self._table = np.repeat(np.arange(len(cuts), dtype=np.uint32), steps)
        self._table[of_cut[steps == 0]] = len(cuts) + N_PADS - 1

    def reached(self, counts: Array) -> Array:
        return np.cumsum(counts[: -2 * N_PADS - 1], dtype=counts.dtype).reshape(-1, 2).T


class Sieve(Lookup):
    def __init__(self, cuts: Array) -> None:
        self._buckets, of_cut = _in_buckets(cuts, 16)
        occupied = np.zeros(of_cut[-1] // 32 * 32 + 32, bool)
        occupied[of_cut] = True
        bits = np.packbits(occupied, bitorder="little").view("<u4")
        n_bits = np.bitwise_count(bits)
        self._table = (np.cumsum(n_bits, dtype=np.uint64) - n_bits) << np.uint64(32) | bits
        self._cell_ahead = np.cumsum(np.diff(of_cut, prepend=0) > 0)
        self._count, self._n_cells = count_by_sieve, int(self._cell_ahead[-1]) + 3

    def reached(self, counts: Array) -> Array:
        return np.cumsum(counts, dtype=counts.dtype).take(self._cell_ahead)


def _in_buckets(cuts: Array, most_per_cut: int) -> tuple[Buckets, Array]:
    """Buckets, at least half that many for each cut, and the bucket of each."""
    offsets = (cuts.astype(np.int64) - int(cuts[0])).view(np.uint64)
    part_shift = max(0, int(offsets[-1]).bit_length() - _PART_BITS)
    cuts_in_part = np.bincount((offsets >> np.uint64(part_shift)).view(np.int64))
    _, bucket_bits = np.frexp(most_per_cut * cuts_in_part // 2)
    bucket_bits = np.minimum(bucket_bits, part_shift).astype(np.uint64)
    n_buckets = np.uint64(1) << bucket_bits
    # A shifted offset still has its part's number in its leading bits; the base takes it off.
    parts = np.arange(len(n_buckets), dtype=np.uint64)
    bases = np.cumsum(n_buckets) - n_buckets - (parts << bucket_bits)
    padded = np.append(cuts, np.zeros(N_PADS, cuts.dtype))
    buckets = Buckets(padded, part_shift, part_shift - bucket_bits, bases)
    return buckets, bucket_at(offsets, buckets).view(np.int64)
