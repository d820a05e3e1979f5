"""The rank table: all that any ranking metric needs to know about the rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.kernels.curves import keep_positive_cuts
from fastroc.kernels.runtime import Array


@dataclass(slots=True)
class RankTable:
    """Running counts, or weights, at each distinct score that a positive holds, best first."""

    cuts: Array  # The scores, as keys.
    tp: Array  # tp[k] positives are ahead of cut k, and tp[k + 1] ahead of it or tied with it.
    fp_ahead: Array  # Negatives ahead of each cut.
    fp: Array  # Negatives ahead of it or tied with it.
    n_negative: float

    @property
    def n_positive(self) -> float:
        return self.tp[-1].item()

    def only(self, rows: Array) -> "RankTable":
        """These rows, the last among them. The others' counts go to the next row that is kept."""
        tp = self.tp[np.r_[0, rows + 1]]
        return RankTable(self.cuts[rows], tp, self.fp_ahead[rows], self.fp[rows], self.n_negative)

    def cell_sizes(self, positive: bool) -> Array:
        """A class's rows by cell: at each cut; for negatives, gap and tie in turn, and the rest."""
        if positive:
            return np.diff(self.tp)
        edges = np.column_stack([self.fp_ahead, self.fp]).ravel()
        return np.diff(edges, prepend=0, append=self.n_negative)


@dataclass(slots=True)
class ScoreCounts:
    """Running counts, or weights, at every distinct score, best first.

    Row 0 is the origin, where no row is called yet: its counts are 0, and its key repeats row 1's.
    """

    keys: Array
    tp: Array
    fp: Array

    def first(self, n_rows: int) -> "ScoreCounts":
        """Copied if they are few, so that a short curve does not keep a long one's memory."""
        columns = self.keys[:n_rows], self.tp[:n_rows], self.fp[:n_rows]
        return ScoreCounts(*(map(np.copy, columns) if 2 * n_rows < len(self.keys) else columns))

    def rank_table(self) -> RankTable:
        cuts = self.keys.copy()
        columns = np.empty((3, len(cuts)), self.tp.dtype)
        kept = keep_positive_cuts(cuts, self.tp, self.fp, columns)
        return RankTable(
            cuts[:kept],
            columns[0, : kept + 1],
            columns[1, :kept],
            columns[2, :kept],
            self.fp[-1].item(),
        )


def count_dtype(n_rows: int) -> type[np.signedinteger[Any]]:
    """The narrowest storage that no count of `n_rows` rows overflows. Sweeps work in float64."""
    return np.int32 if n_rows < 1 << 31 else np.int64
