"""The curves of an evaluation, drawn from its rank table."""

from dataclasses import dataclass

import numpy as np

from fastroc.kernels.runtime import Array
from fastroc.ranking.table import RankTable


@dataclass(frozen=True, eq=False)
class Curve:
    """Points from the strictest threshold to the laxest. Calling positive the scores at or beyond
    `thresholds[i]` gives the point (`x[i]`, `y[i]`). Only the corners of the ROC curve are kept."""

    x: Array
    y: Array
    thresholds: Array


@dataclass(frozen=True, eq=False)
class Ranking:
    """A rank table whose cuts are the scores themselves."""

    table: RankTable
    greater_is_better: bool

    def roc(self) -> Curve:
        tp, fp, thresholds = self._corners()
        return Curve(fp / fp[-1], tp / tp[-1], thresholds)

    def precision_recall(self) -> Curve:
        tp, fp, thresholds = self._corners()
        return Curve(tp / tp[-1], np.append(1.0, tp[1:] / (tp[1:] + fp[1:])), thresholds)

    def _corners(self) -> tuple[Array, Array, Array]:
        table, best = self.table, np.inf if self.greater_is_better else -np.inf
        cuts = table.cuts if table.cuts.dtype.kind == "f" else table.cuts.astype(float)
        with np.errstate(over="ignore"):
            just_ahead = np.nextafter(cuts, best)

        def path(start: float, ahead: Array, at_cuts: Array, end: float) -> Array:
            inner = np.column_stack([ahead, at_cuts]).ravel()
            return np.concatenate(
                [[start], inner, [end]], dtype=np.promote_types(inner.dtype, float)
            )

        tp = path(0, table.tp[:-1], table.tp[1:], table.n_positive)
        fp = path(0, table.fp_ahead, table.fp, table.n_negative)
        moved = np.append(True, (tp[1:] != tp[:-1]) | (fp[1:] != fp[:-1]))
        return tp[moved], fp[moved], path(best, just_ahead, cuts, -best)[moved]
