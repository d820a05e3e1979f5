"""The curves of an evaluation, and their confidence bands."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fastroc.inference.intervals import quantile
from fastroc.inference.model import Model, model_of_table
from fastroc.inputs.options import check_flag, check_fraction
from fastroc.kernels.heights import ENRICHMENT, PRECISION_RECALL, ROC, read_heights
from fastroc.kernels.runtime import Array
from fastroc.ranking.corners import Ranking
from fastroc.ranking.distribution import Distribution

if TYPE_CHECKING:
    from fastroc.inference.bootstrap import Bootstrap

_MOST_RESAMPLES = 10_000
_MARKED_ROWS = 100  # From each end of the table geometrically, and as many evenly.
_LONG_TABLE = 5_000  # Past this, the counts between marked rows are drawn as one.
_UNSEEN = 0.7  # The part of one more row that each side of a band allows for; see unseen.py.


@dataclass(frozen=True, eq=False)
class Band:
    """Limits of a curve's y at each `x`. It unpacks as `x, low, high`.

    A pointwise band holds the true curve at any one x with the stated confidence; a simultaneous
    one holds it at all of them at once.
    """

    x: Array
    low: Array
    high: Array
    kind: str  # "pointwise" or "simultaneous".
    confidence_level: float

    def __iter__(self) -> Iterator[Array]:
        return iter((self.x, self.low, self.high))


@dataclass(frozen=True, eq=False)
class Curve:
    """Points from the strictest threshold to the laxest. Calling positive the scores at or beyond
    `thresholds[i]` gives the point (`x[i]`, `y[i]`). Only the corners of the ROC curve are kept."""

    x: Array
    y: Array
    thresholds: Array
    _kind: int = field(repr=False)
    _source: "Curves" = field(repr=False)

    def band(self, confidence_level: float | None = None, *, simultaneous: bool = False) -> Band:
        """The confidence band, resampled as the result's intervals were."""
        return self._source.band(self._kind, confidence_level, simultaneous)


@dataclass(frozen=True, eq=False)
class Curves:
    ranking: Ranking
    model: Model
    bootstrap: "Bootstrap"
    negatives: Distribution  # A bounded sample, for plots over the scores.

    def roc(self) -> Curve:
        return Curve(*self.ranking.roc(), ROC, self)

    def precision_recall(self) -> Curve:
        return Curve(*self.ranking.precision_recall(), PRECISION_RECALL, self)

    def enrichment(self) -> Curve:
        return Curve(*self.ranking.enrichment(), ENRICHMENT, self)

    @property
    def has_bands(self) -> bool:
        return self.bootstrap.options.n_resamples > 1 and self.model.shows_variation

    def band(self, kind: int, confidence_level: float | None, simultaneous: bool) -> Band:
        options = self.bootstrap.options
        level = options.confidence_level if confidence_level is None else confidence_level
        check_fraction("confidence_level", level)
        check_flag("simultaneous", simultaneous)
        if not (self.has_bands and (n_paths := self._paths[0].shape[1])):
            raise ValueError(
                "A band needs resamples that hold both classes, and two or more rows or groups in "
                "each class."
            )
        x, rng = self._grid(kind), np.random.default_rng(options.seed)
        weights = np.array([[size.unit_weight] for size in self.model.sizes])
        positive, negative = rng.gamma(_UNSEEN, size=(2, n_paths)) * weights
        none = np.zeros(n_paths)

        def ordered_heights(*added: Array) -> Array:
            return np.sort(_heights(kind, *self._paths, x, np.array(added)))

        tail = (1 - level) / 2
        if simultaneous:
            tail = min(tail, _simultaneous_tail(_heights(kind, *self._paths, x), level))
        # The worst unseen rows are a positive ranked last and a negative ranked first.
        low = quantile(ordered_heights(none, positive, negative, none), tail)
        high = quantile(ordered_heights(positive, none, none, negative), 1 - tail)
        tp, fp, _ = self.ranking.corners()
        y = _heights(kind, tp[:, None], fp[:, None], x)[:, 0]
        called = "simultaneous" if simultaneous else "pointwise"
        return Band(x, np.minimum(low, y), np.maximum(high, y), called, float(level))

    def _grid(self, kind: int) -> Array:
        even = np.linspace(0, 1, 101)
        if kind == PRECISION_RECALL:
            return even[1:]
        # Dense near zero too, for a logarithmic axis.
        n = self.model.counts.n_positive + self.model.counts.n_negative
        early = 10 ** -(np.arange(11, 1 + 10 * max(3, np.ceil(np.log10(n)))) / 10)
        return np.unique(np.concatenate([even, early.round(15)]))

    @cached_property
    def _paths(self) -> tuple[Array, Array]:
        """Running counts through a bounded number of each replicate's corners, a column each."""
        table = self.model.counts
        last = len(table.cuts) - 1
        from_an_end = np.geomspace(1, last + 1, _MARKED_ROWS) - 1
        spread = [from_an_end, last - from_an_end, np.linspace(0, last, 2 * _MARKED_ROWS)]
        by_negatives = table.fp.searchsorted(np.linspace(0, table.n_negative, _MARKED_ROWS))
        rows = np.unique(np.concatenate([*spread, by_negatives]).round().clip(0, last)).astype(int)
        tp = np.column_stack([table.tp[rows], table.tp[rows + 1]]).ravel()
        fp = np.column_stack([table.fp_ahead[rows], table.fp[rows]]).ravel()
        model = self.model
        if model.draws_own_rows:  # A band pairs no models, so the table is enough.
            kept = table.only(np.union1d(rows, (rows - 1).clip(0))) if last > _LONG_TABLE else table
            model = model_of_table(kept, (0, 0))
        tp, fp = self.bootstrap.at_most(_MOST_RESAMPLES).running_counts(
            model, np.r_[0, tp, table.n_positive], np.r_[0, fp, table.n_negative]
        )
        both_classes = (tp[:, -1] > 0) & (fp[:, -1] > 0)
        return tp.T.compress(both_classes, axis=1), fp.T.compress(both_classes, axis=1)


def _heights(kind: int, tp: Array, fp: Array, x: Array, added: Array | None = None) -> Array:
    heights = np.empty((len(x), tp.shape[1]))
    added = np.zeros((4, tp.shape[1])) if added is None else added
    read_heights(kind, np.ascontiguousarray(tp), np.ascontiguousarray(fp), added, x, heights)
    return heights


def _simultaneous_tail(heights: Array, level: float) -> float:
    """The pointwise tail whose band holds the share `level` of the replicates whole."""
    n_paths = heights.shape[1]
    depth = np.full(n_paths, n_paths)  # The fewest replicates at or beyond each one, at any x.
    for at_x in heights:
        order = at_x.argsort()
        ordered = at_x[order]
        at_or_below, below = ordered.searchsorted(ordered, "right"), ordered.searchsorted(ordered)
        depth[order] = np.minimum(depth[order], np.minimum(at_or_below, n_paths - below))
    return float(quantile(np.sort(depth - 1), 1 - level)) / n_paths
