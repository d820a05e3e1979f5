"""The ranking metrics, each as the term that one row of the rank table adds (see kernels.sweep).

Estimates, bootstrap replicates and leave-one-out values all run these same functions: compiled on
lanes for the first two, and as they stand on NumPy arrays for the third.
"""

import math

from fastroc.kernels.elementary import decay, log, nearest_whole
from fastroc.kernels.runtime import helper
from fastroc.kernels.runtime.lanes import Lanes, where
from fastroc.kernels.sweep import Step, maximum, minimum

_LOG_AUC_START = 0.001
_LOG_AUC_SPAN = -math.log(_LOG_AUC_START)


@helper
def _share_ahead(position: Lanes, start: Lanes, stop: Lanes) -> Lanes:
    """How much of a tied block, from `start` to `stop`, lies at or ahead of `position`."""
    inside = (position - start) / (stop - start)
    return where(stop <= position, 1.0, where(start < position, inside, 0.0))


@helper
def _if_both_classes(step: Step, denominator: Lanes) -> Lanes:
    """A replicate can lose a class, and most metrics are then undefined."""
    return where((step.positives > 0.0) & (step.negatives > 0.0), denominator, math.nan)


@helper
def _part(fraction: float, total: Lanes) -> Lanes:
    """`fraction` of `total` as the decimal that was typed: 7% of 100 is 7, not a hair more."""
    whole = nearest_whole(fraction * total)
    return where(whole / total == fraction, whole, fraction * total)


@helper
def top_rows(fraction: float, n: Lanes) -> Lanes:
    """How many rows the top `fraction` of `n` is: rounded up, and so at least one."""
    whole = nearest_whole(fraction * n)
    return where(whole / n < fraction, whole + 1.0, whole)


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


@helper
def log_auc(step: Step, _: float) -> tuple[Lanes, Lanes]:
    """The area over the logarithm of the false positive rate, as a share of the whole frame."""
    start = _LOG_AUC_START * step.negatives
    first, last = maximum(step.fp_ahead, start), maximum(step.fp, start)
    growth = last / first
    # The mean of log(negatives / fp), as fp runs evenly from `first` to `last`.
    mean_log = log(step.negatives / last) + where(
        growth > 1.0, 1.0 - log(growth) / (growth - 1.0), 0.0
    )
    early = _share_ahead(start, step.fp_ahead, step.fp)
    credit = early + (1.0 - early) * mean_log * (1 / _LOG_AUC_SPAN)
    return (step.tp - step.tp_ahead) * credit, _if_both_classes(step, step.positives)


@helper
def _found_by(step: Step, fp: Lanes) -> Lanes:
    return (step.tp - step.tp_ahead) * _share_ahead(fp, step.fp_ahead, step.fp)


@helper
def roc_enrichment(step: Step, fpr: float) -> tuple[Lanes, Lanes]:
    """The true positive rate over the false positive rate, at that false positive rate."""
    return _found_by(step, _part(fpr, step.negatives)), fpr * _if_both_classes(step, step.positives)


@helper
def sensitivity(step: Step, at_specificity: float) -> tuple[Lanes, Lanes]:
    allowed = step.negatives - _part(at_specificity, step.negatives)
    return _found_by(step, allowed), _if_both_classes(step, step.positives)


@helper
def specificity(step: Step, at_sensitivity: float) -> tuple[Lanes, Lanes]:
    needed = _part(at_sensitivity, step.positives)
    fp = step.fp_ahead + (step.fp - step.fp_ahead) * _share_ahead(needed, step.tp_ahead, step.tp)
    reaches_it = (step.tp_ahead < needed) & (needed <= step.tp)
    return where(reaches_it, step.negatives - fp, 0.0), _if_both_classes(step, step.negatives)


@helper
def ks(step: Step, _: float) -> tuple[Lanes, Lanes]:
    """How far the true positive rate leads the false positive rate; folded by its maximum."""
    return step.tp * step.negatives - step.fp * step.positives, step.positives * step.negatives


@helper
def enrichment_factor(step: Step, fraction: float) -> tuple[Lanes, Lanes]:
    """The hit rate in the top rows over that in all; a tie across the cut counts pro rata."""
    n = step.positives + step.negatives
    top = top_rows(fraction, n)
    inside = _share_ahead(top, step.tp_ahead + step.fp_ahead, step.tp + step.fp)
    return (step.tp - step.tp_ahead) * inside * n, top * step.positives


@helper
def _rank_weight(step: Step, alpha: float) -> Lanes:
    """The mean, over the ranks of a tied block, of each one's share of exp(-alpha rank / n)."""
    rate = alpha / (step.positives + step.negatives)
    ahead = step.tp_ahead + step.fp_ahead
    size = maximum(step.tp + step.fp - ahead, 1.0)
    return decay(rate * ahead)[0] * decay(rate * size)[1] / size


@helper
def rie(step: Step, alpha: float) -> tuple[Lanes, Lanes]:
    """The positives' exponential weight over what chance would give (Sheridan et al. 2001)."""
    n = step.positives + step.negatives
    by_chance = -math.expm1(-alpha) * (step.positives / n)
    return (step.tp - step.tp_ahead) * _rank_weight(step, alpha), by_chance


@helper
def bedroc(step: Step, alpha: float) -> tuple[Lanes, Lanes]:
    """That weight, from 0 with the positives last to 1 with them first (Truchon and Bayly 2007)."""
    rate = alpha / (step.positives + step.negatives)
    if_first = decay(rate * step.positives)[1]
    kept_if_last, lost_if_last = decay(rate * step.negatives)
    gain = _rank_weight(step, alpha) - if_first * kept_if_last / step.positives
    return (step.tp - step.tp_ahead) * gain, _if_both_classes(step, if_first * lost_if_last)
