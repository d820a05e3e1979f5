"""Rank tables cut down to what a page can show, at a cost that hardly grows with their size."""

from dataclasses import replace

import numpy as np

from fastroc.inference import Evaluation
from fastroc.inference.curves import Curves
from fastroc.kernels.runtime import Array

STEPS = 600  # Along a linear axis.
STEPS_A_DECADE = 150  # Along a logarithmic one.
_SHORT_TABLE = 1000
_DECADES = 10


def thinned(model: Evaluation) -> Curves:
    """The model's curves, with every corner moved by at most a step of either kind of axis."""
    assert model.curves is not None
    ranking = model.curves.ranking
    table = ranking.table
    if len(table.cuts) <= _SHORT_TABLE:
        return replace(model.curves)  # A copy, so the result does not keep what bands cache.
    shares = np.r_[np.linspace(0, 1, STEPS), np.logspace(-_DECADES, 0, _DECADES * STEPS_A_DECADE)]
    marks = np.concatenate(
        [
            _reaching(table.tp[1:], shares * table.n_positive),
            _reaching(table.fp, shares * table.n_negative),
            _even_in_score(table.cuts, ranking.greater_is_better),
            [0, len(table.cuts)],
        ]
    )
    # With its neighbours, a row that takes a long stride keeps both of its ends.
    rows = np.unique(np.r_[marks - 1, marks, marks + 1].clip(0, len(table.cuts) - 1))
    return replace(model.curves, ranking=replace(ranking, table=table.only(rows)))


def _reaching(ascending: Array, levels: Array) -> Array:
    # Levels of another dtype would have NumPy convert the whole column.
    return ascending.searchsorted(levels.astype(ascending.dtype))


def _even_in_score(cuts: Array, greater_is_better: bool) -> Array:
    if cuts.dtype.kind != "f":
        return np.empty(0, int)
    last = cuts[-1] if np.isfinite(cuts[-1]) else cuts[-2]  # Missing scores are infinite.
    levels = np.linspace(float(cuts[0]), float(last), STEPS)
    if greater_is_better:
        return len(cuts) - _reaching(cuts[::-1], levels)
    return _reaching(cuts, levels)
