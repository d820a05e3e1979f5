"""Curves drawn from a rank table: their corners, which is all that the table knows of them."""

from dataclasses import dataclass, replace

import numpy as np

from fastroc.inputs.scores import Scores
from fastroc.kernels.runtime import Array
from fastroc.ranking.table import RankTable

# x, y, and the threshold that gives each point, from the strictest to the laxest.
Points = tuple[Array, Array, Array]


@dataclass(frozen=True, eq=False)
class Ranking:
    """A rank table whose cuts are the scores themselves."""

    table: RankTable
    greater_is_better: bool

    @staticmethod
    def of(table: RankTable, scores: Scores) -> "Ranking":
        return Ranking(replace(table, cuts=scores.scores_of(table.cuts)), bool(scores.flip))

    def roc(self) -> Points:
        tp, fp, thresholds = self.corners()
        return fp / fp[-1], tp / tp[-1], thresholds

    def precision_recall(self) -> Points:
        tp, fp, thresholds = self.corners()
        return tp / tp[-1], np.append(1.0, tp[1:] / (tp[1:] + fp[1:])), thresholds

    def enrichment(self) -> Points:
        tp, fp, thresholds = self.corners()
        return (tp + fp) / (tp[-1] + fp[-1]), tp / tp[-1], thresholds

    def corners(self) -> Points:
        """The running counts tp and fp, and the thresholds."""
        table, best = self.table, np.inf if self.greater_is_better else -np.inf

        def path(start: float, ahead: Array, at_cuts: Array, end: float) -> Array:
            points = np.empty(2 * len(ahead) + 2, np.promote_types(at_cuts.dtype, float))
            points[0], points[1:-1:2], points[2::2], points[-1] = start, ahead, at_cuts, end
            return points

        tp = path(0, table.tp[:-1], table.tp[1:], table.n_positive)
        fp = path(0, table.fp_ahead, table.fp, table.n_negative)
        moved = np.flatnonzero(np.append(True, (tp[1:] != tp[:-1]) | (fp[1:] != fp[:-1])))
        tp, fp = tp.take(moved), fp.take(moved)
        cuts = table.cuts if table.cuts.dtype.kind == "f" else table.cuts.astype(float)
        with np.errstate(over="ignore"):
            just_ahead = np.nextafter(cuts, best)
        return tp, fp, path(best, just_ahead, cuts, -best).take(moved)
