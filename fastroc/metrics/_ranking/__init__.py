"""Metrics of scores: curves, and the areas under them."""

from fastroc.metrics._ranking.areas import auc, average_precision_score, roc_auc_score
from fastroc.metrics._ranking.curves import precision_recall_curve, roc_curve

__all__ = [
    "auc",
    "average_precision_score",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]
