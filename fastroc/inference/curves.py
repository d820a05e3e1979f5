"""The curves of an evaluation, and their confidence bands."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fastroc.inference.model import Model, model_of_table
from fastroc.inputs.options import check_flag, check_fraction
from fastroc.kernels.runtime import Array
from fastroc.ranking.corners import Ranking
from fastroc.ranking.distribution import Distribution

if TYPE_CHECKING:
    from fastroc.inference.bootstrap import Bootstrap

_MOST_RESAMPLES = 10_000
_MARKED_ROWS = 100  # From each end of the table geometrically, and as many evenly.
_LONG_TABLE = 5_000  # Past this, the counts between marked rows are drawn as one.
_UNSEEN = 0.7  # The part of one more row that each side of a band allows for; see unseen.py.

# From running counts along a curve, and a grid of x, to its height at each.
Reader = Callable[[Array, Array, Array], Array]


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
    _reader: Reader = field(repr=False)
    _source: "Curves" = field(repr=False)

    def band(self, confidence_level: float | None = None, *, simultaneous: bool = False) -> Band:
        """The confidence band, resampled as the result's intervals were."""
        return self._source.band(self._reader, confidence_level, simultaneous)


@dataclass(frozen=True, eq=False)
class Curves:
    ranking: Ranking
    model: Model
    bootstrap: "Bootstrap"
    negatives: Distribution  # A bounded sample, for plots over the scores.

    def roc(self) -> Curve:
        return Curve(*self.ranking.roc(), _tpr_at, self)

    def precision_recall(self) -> Curve:
        return Curve(*self.ranking.precision_recall(), _precision_at, self)

    def enrichment(self) -> Curve:
        return Curve(*self.ranking.enrichment(), _found_at, self)

    @property
    def has_bands(self) -> bool:
        return self.bootstrap.options.n_resamples > 1 and all(
            s.n_units > 1 for s in self.model.sizes
        )

    def band(self, read: Reader, confidence_level: float | None, simultaneous: bool) -> Band:
        options = self.bootstrap.options
        level = options.confidence_level if confidence_level is None else confidence_level
        check_fraction("confidence_level", level)
        check_flag("simultaneous", simultaneous)
        if not self.has_bands:
            raise ValueError(
                "A band needs resamples, and two or more rows or groups in each class."
            )
        x, (tp, fp) = self._grid(read), self._paths
        rng = np.random.default_rng(options.seed)
        weights = np.array([[size.unit_weight] for size in self.model.sizes])
        positive, negative = (rng.gamma(_UNSEEN, size=(2, len(tp))) * weights)[..., None]

        def heights(tp: Array, fp: Array) -> Array:
            return np.array([read(*path, x) for path in zip(tp, fp, strict=True)])

        # The worst unseen rows are a negative ranked first and a positive ranked last.
        worst = heights(_then(_first(tp, 0), positive), _then(_first(fp, negative), 0))
        best = heights(_then(_first(tp, positive), 0), _then(_first(fp, 0), negative))
        tail = _simultaneous_tail(heights(tp, fp), level) if simultaneous else (1 - level) / 2
        low, high = np.quantile(worst, tail, axis=0), np.quantile(best, 1 - tail, axis=0)
        tp, fp, _ = self.ranking.corners()
        y, kind = read(tp, fp, x), "simultaneous" if simultaneous else "pointwise"
        return Band(x, np.minimum(low, y), np.maximum(high, y), kind, float(level))

    def _grid(self, read: Reader) -> Array:
        even = np.linspace(0, 1, 101)
        if read is _precision_at:
            return even[1:]
        # Dense near zero too, for a logarithmic axis.
        n = self.model.counts.n_positive + self.model.counts.n_negative
        early = 10 ** -(np.arange(11, 1 + 10 * max(3, np.ceil(np.log10(n)))) / 10)
        return np.unique(np.concatenate([even, early.round(15)]))

    @cached_property
    def _paths(self) -> tuple[Array, Array]:
        """Running counts along each replicate's curve, through a bounded number of its corners."""
        table = self.model.counts
        last = len(table.cuts) - 1
        from_an_end = np.geomspace(1, last + 1, _MARKED_ROWS) - 1
        spread = [from_an_end, last - from_an_end, np.linspace(0, last, 2 * _MARKED_ROWS)]
        by_negatives = table.fp.searchsorted(np.linspace(0, table.n_negative, _MARKED_ROWS))
        rows = np.unique(np.concatenate([*spread, by_negatives]).round().clip(0, last)).astype(int)
        tp = np.column_stack([table.tp[rows], table.tp[rows + 1]]).ravel()
        fp = np.column_stack([table.fp_ahead[rows], table.fp[rows]]).ravel()
        model = self.model
        if model.classes is None and last > _LONG_TABLE:
            model = model_of_table(table.only(np.union1d(rows, (rows - 1).clip(0))), (0, 0))
        tp, fp = self.bootstrap.at_most(_MOST_RESAMPLES).running_counts(
            model, np.r_[0, tp, table.n_positive], np.r_[0, fp, table.n_negative]
        )
        both_classes = (tp[:, -1] > 0) & (fp[:, -1] > 0)
        return tp[both_classes], fp[both_classes]


def _first(paths: Array, weight: Array | int) -> Array:
    return np.hstack([paths[:, :1], paths + weight])


def _then(paths: Array, weight: Array | int) -> Array:
    return np.hstack([paths, paths[:, -1:] + weight])


def _simultaneous_tail(heights: Array, level: float) -> float:
    """The pointwise tail whose band holds the share `level` of the replicates whole."""
    ordered = np.sort(heights, axis=0).T
    at_or_below = [o.searchsorted(h, "right") for o, h in zip(ordered, heights.T, strict=True)]
    below = [o.searchsorted(h, "left") for o, h in zip(ordered, heights.T, strict=True)]
    depth = np.minimum(at_or_below, len(heights) - np.array(below)).min(axis=0)
    return min(float(np.quantile(depth - 1, 1 - level)) / len(heights), (1 - level) / 2)


def _tpr_at(tp: Array, fp: Array, fpr: Array) -> Array:
    return np.interp(fpr, fp / fp[-1], tp) / tp[-1]


def _found_at(tp: Array, fp: Array, screened: Array) -> Array:
    return np.interp(screened, (tp + fp) / (tp[-1] + fp[-1]), tp) / tp[-1]


def _precision_at(tp: Array, fp: Array, recall: Array) -> Array:
    # A hair short of each recall, to read the point where the curve first gets there.
    found = recall * tp[-1]
    return found / (found + np.interp(found * (1 - 1e-12), tp, fp))
