"""Metrics of scores: curves, the areas under them, and metrics at every threshold."""

from fastroc.metrics._ranking.areas import average_precision_score, roc_auc_score
from fastroc.metrics._ranking.curves import det_curve, precision_recall_curve, roc_curve
from fastroc.metrics._ranking.thresholds import confusion_matrix_at_thresholds, metric_at_thresholds
from fastroc.metrics._ranking.trapezoids import auc

__all__ = [
    "auc",
    "average_precision_score",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "metric_at_thresholds",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]
