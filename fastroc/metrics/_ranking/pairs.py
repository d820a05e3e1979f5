"""The one-vs-one ROC AUC."""

import numpy as np

from fastroc.inputs.errors import warn
from fastroc.inputs.scores import as_scores
from fastroc.kernels.runtime import run_tasks
from fastroc.metrics._ranking.matrices import MulticlassRows
from fastroc.ranking import sorting
from fastroc.ranking.build import threads_for
from fastroc.ranking.registry import ROC_AUC


def one_vs_one(rows: MulticlassRows, by_size: bool) -> np.float64:
    """The mean over ordered pairs of the classes present, each ranked by the first's column."""
    sizes = np.bincount(rows.codes)
    present = np.flatnonzero(sizes)
    if len(present) == 1:
        return _without_pairs(by_size)
    sizes = sizes[present]
    # In the narrowest dtype, NumPy's stable sort is a radix sort.
    by_class = rows.codes.astype(np.min_scalar_type(present[-1])).argsort(kind="stable")
    stops = sizes.cumsum().tolist()
    groups = list(map(slice, [0, *stops], stops))

    def against_others(own: int) -> list[float]:
        column = as_scores(rows.scores[:, present[own]].take(by_class), "y_score").keys()
        keys = [column[group] for group in groups]
        for of_class in keys:
            of_class.sort()
        return [
            ROC_AUC.of(sorting.rank_table(keys[own].copy(), negatives, 1))
            for negatives in keys[:own] + keys[own + 1 :]
        ]

    areas = run_tasks(against_others, range(len(groups)), threads_for(len(by_class), None))
    pair_sizes = np.add.outer(sizes, sizes)[~np.eye(len(sizes), dtype=bool)]
    return np.float64(np.average(np.ravel(areas), weights=pair_sizes if by_size else None))


def _without_pairs(by_size: bool) -> np.float64:
    problem = "y_true holds only one class, so there is no pair of classes to compare"
    if by_size:
        raise ZeroDivisionError(f"{problem}. Pass rows of at least two.")
    warn(f"{problem}, and the ROC AUC is NaN.", RuntimeWarning)
    return np.float64(np.nan)
