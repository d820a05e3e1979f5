"""A metric of predicted labels at every threshold at once."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from fastroc.inputs.arrays import as_array
from fastroc.kernels.runtime import Array
from fastroc.metrics import _classification as family
from fastroc.metrics._classification.single_label import SingleLabel
from fastroc.ranking.confusion import Confusion

_NOT_ARRAYS = (family.classification_report, family.precision_recall_fscore_support)
# With `labels`, these go back to the rows.
_REREADERS = (family.class_likelihood_ratios, family.cohen_kappa_score, family.confusion_matrix)
_GRADED = ("linear", "quadratic")


class _Swept(SingleLabel):
    """The counts of the classes 0 and 1, with a last axis of thresholds.

    The metrics take it in place of their rows, so options, formulas and warnings are their own.
    """

    def __init__(self, counts: Confusion) -> None:
        self._cells = np.array(counts)
        self._table = np.stack([self._cells[::-1], self._cells], 1, dtype=np.float64)
        # Metrics ask only whether there are weights, and for their sign.
        self.weights = None if self._cells.dtype.kind == "i" else self._cells
        self.weighted = self.weights is not None

    def right_and_wrong(self) -> tuple[Any, Any]:
        tn, fp, fn, tp = self._table[:, 1]
        return tn + tp, fp + fn

    def has_a_right_row(self) -> bool:
        return bool(self.right_and_wrong()[0].all())

    def classes(self) -> Array:
        return np.arange(2)

    def table(self) -> Array:
        return self._table

    def matrix(self, labels: Array | None) -> Array:
        return self._cells.reshape(2, 2, -1)


def can_sweep(metric_func: Callable[..., Any]) -> bool:
    """Whether it is one of this family's functions, and its results stack."""
    own = any(metric_func is getattr(family, name) for name in family.__all__)
    return own and metric_func not in _NOT_ARRAYS


def over_thresholds(
    metric_func: Callable[..., Any], params: Mapping[str, Any], counts: Confusion
) -> Array | None:
    """`metric_func` at each threshold, stacked; None if only a call at each one can tell.

    Args:
        metric_func: A function of which `can_sweep` holds.
        params: Its keyword options. The weights are in `counts` already.
        counts: Of the classes 0 and 1, by threshold: int64 without weights, or float64.
    """
    options = dict(params)
    if metric_func in _REREADERS and options.get("labels") is not None:
        order = as_array(options.pop("labels"), "labels").tolist()
        if order not in ([0, 1], [1, 0]):
            return None
        counts = Confusion(*counts[::-1]) if order[0] else counts
    if metric_func is family.cohen_kappa_score and options.get("weights") in _GRADED:
        del options["weights"]  # Between two classes, every disagreement costs the same.
    # With one true class, the set of classes changes with the threshold.
    tn, fp, fn, tp = counts
    if not ((tp + fn > 0) & (tn + fp > 0)).all():
        return None
    return np.ascontiguousarray(np.moveaxis(metric_func(_Swept(counts), None, **options), -1, 0))
