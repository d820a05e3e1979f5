"""Leave-one-out values for every row, from prefix sums, and BCa's acceleration from those."""

from collections.abc import Callable, Sequence

import numpy as np

from fastroc.inference.model import Model
from fastroc.kernels.runtime import Array, spans
from fastroc.kernels.sweep import Step, add, maximum
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.metric import Metric, RankingMetric, ThresholdMetric
from fastroc.ranking.table import RankTable

_UFUNCS: dict[Callable[..., Array], np.ufunc] = {add: np.add, maximum: np.maximum}
_ROWS_IN_CACHE = 1 << 14
_SLIGHT = 1e-6  # Of a class's weight: small enough for a derivative, large enough for float64.


def acceleration(model: Model, metric: Metric, stratified: bool) -> float:
    """A sixth of the skewness of the units' influence on the metric; 0 where they have none."""
    if model.classes is not None:
        return acceleration_of_units(unit_influence(model, metric), model, stratified)
    classes = [_cell_influence(model, metric, positive) for positive in (True, False)]
    together = [tuple(map(np.concatenate, zip(*classes, strict=True)))]
    return _from_influence(classes if stratified else together)


def acceleration_of_units(influence: Array, model: Model, stratified: bool) -> float:
    """The same from each unit's influence, which may be on the difference between two models."""
    n_positive = int(model.counts.n_positive)
    strata = [influence[:n_positive], influence[n_positive:]] if stratified else [influence]
    return _from_influence([(stratum, np.ones(len(stratum))) for stratum in strata])


def _from_influence(strata: Sequence[tuple[Array, ...]]) -> float:
    second = third = 0.0
    for influence, n_units in strata:
        size = n_units.sum()
        pieces = _pieces(len(influence))
        mean = sum((influence[rows] * n_units[rows]).sum() for rows in pieces) / size
        for rows in pieces:
            centred = (influence[rows] - mean) * ((size - 1) / size)
            squares = n_units[rows] * centred**2
            second, third = second + squares.sum(), third + (squares * centred).sum()
    return float(third / (6 * second**1.5)) if second > 1e-28 else 0.0


def _pieces(n: int) -> list[slice]:
    """Python heeds no Ctrl-C within an expression, so a long one is taken a piece at a time."""
    return [slice(*span) for span in spans(n, 1, _ROWS_IN_CACHE)]


def unit_influence(model: Model, metric: Metric) -> Array:
    """A group's influence is taken to be the sum of its rows'."""
    units = np.concatenate([rows.units for rows in model.rows])
    weights = np.concatenate([rows.weights for rows in model.rows])
    by_row = np.concatenate([np.repeat(*_cell_influence(model, metric, p)) for p in (True, False)])
    # What every row shares, such as moving an EF's cut, would otherwise grow with a group's size.
    by_row -= np.average(by_row, weights=weights)
    return np.bincount(units, by_row * weights, model.n_units)


def _cell_influence(model: Model, metric: Metric, positive: bool) -> tuple[Array, Array]:
    """How far a row of weight 1 in each cell of a class raises the metric, and the cell's rows.

    Removing a weighted row would shift the totals by its own amount, which prefix sums cannot
    follow, so its influence is its weight times the derivative: the infinitesimal jackknife.
    """
    total = model.table.n_positive if positive else model.table.n_negative
    amount = _SLIGHT * total if model.weighted else -1.0
    with np.errstate(all="ignore"):
        if isinstance(metric, RankingMetric):
            changed = with_added(model.table, metric, positive, amount)
            n_rows = model.counts.cell_sizes(positive)
        else:
            changed = _confusion_with_added(model.confusion, metric, positive, amount)
            size = model.counts.n_positive if positive else model.counts.n_negative
            n_rows = np.array([called := model.called[not positive], size - called])
    influence = (changed - model.value(metric)) / amount
    influence[~np.isfinite(influence)] = 0
    return influence, n_rows


def with_added(table: RankTable, metric: RankingMetric, positive: bool, amount: float) -> Array:
    """The metric with `amount` added to one cell of a class, for each cell of `cell_sizes`."""
    tp, fp_ahead, fp = (
        np.asarray(column, float) for column in (table.tp, table.fp_ahead, table.fp)
    )
    positives = np.float64(table.n_positive + amount * positive)
    negatives = np.float64(table.n_negative + amount * (not positive))

    def terms(ahead: float, through: float) -> tuple[Array, Array]:
        found = np.empty(len(fp))
        shifts = (ahead, through, 0, 0) if positive else (0, 0, ahead, through)
        for rows in _pieces(len(fp)):
            tp_ahead, tp_through, before, through_ties = (
                column[rows] + shift
                for column, shift in zip((tp[:-1], tp[1:], fp_ahead, fp), shifts, strict=True)
            )
            step = Step(tp_ahead, tp_through, before, through_ties, positives, negatives)
            found[rows], denominator = metric.term(step, metric.parameter)
        return found, denominator

    fold = _UFUNCS[metric.fold]
    own, denominator = terms(0, amount)
    before = np.append(0, fold.accumulate(terms(0, 0)[0]))
    after = np.append(fold.accumulate(terms(amount, amount)[0][::-1])[::-1], 0)
    at_cuts = fold(fold(before[:-1], own), after[1:]) / denominator
    if positive:
        return at_cuts
    values = np.empty(2 * len(at_cuts) + 1)
    values[0::2], values[1::2] = fold(before, after) / denominator, at_cuts
    return values


def _confusion_with_added(
    counts: Confusion, metric: ThresholdMetric, positive: bool, amount: float
) -> Array:
    called, passed_over = np.array([amount, 0]), np.array([0, amount])
    nothing = np.zeros(2)
    negatives = (nothing, nothing) if positive else (passed_over, called)
    positives = (passed_over, called) if positive else (nothing, nothing)
    return metric.of(Confusion(*map(np.add, counts, negatives + positives)))
