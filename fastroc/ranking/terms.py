"""The ranking metrics, each as the term that one row of the rank table adds (see kernels.sweep).

Estimates, bootstrap replicates and leave-one-out values all run these same functions: compiled on
lanes for the first two, and as they stand on NumPy arrays for the third.
"""

from fastroc.kernels.runtime import helper
from fastroc.kernels.runtime.lanes import Lanes, where
from fastroc.kernels.sweep import Step, minimum


@helper
def _share_ahead(position: Lanes, start: Lanes, stop: Lanes) -> Lanes:
    """How much of a tied block, from `start` to `stop`, lies at or ahead of `position`."""
    inside = (position - start) / (stop - start)
    return where(stop <= position, 1.0, where(start < position, inside, 0.0))


@helper
def roc_auc(step: Step, _: float) -> tuple[Lanes, Lanes]:
    """Pairs in which the positive is ahead, ties counting half."""
    behind = step.negatives - 0.5 * (step.fp_ahead + step.fp)
    return (step.tp - step.tp_ahead) * behind, step.positives * step.negatives


@helper
def average_precision(step: Step, _: float) -> tuple[Lanes, Lanes]:
    """The precision at each positive's score."""
    gained = step.tp - step.tp_ahead
    return where(gained > 0.0, gained * (step.tp / (step.tp + step.fp)), 0.0), step.positives


@helper
def mcclish(mean_tpr: Lanes, max_fpr: float) -> Lanes:
    """The curve's mean height up to `max_fpr`, scaled to 1/2 for chance and 1 for the best."""
    return 1.0 - (1.0 - mean_tpr) / (2.0 - max_fpr)


@helper
def partial_auc(step: Step, max_fpr: float) -> tuple[Lanes, Lanes]:
    """The area up to `max_fpr`, on McClish's scale."""
    limit = max_fpr * step.negatives
    mean_fp = 0.5 * (step.fp_ahead + minimum(step.fp, limit))
    height = _share_ahead(limit, step.fp_ahead, step.fp) * (1.0 - mean_fp / limit)
    return (step.tp - step.tp_ahead) * mcclish(height, max_fpr), step.positives
