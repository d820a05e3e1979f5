"""scikit-learn's metrics, with the same signatures and answers."""

from fastroc.metrics._areas import auc, average_precision_score, roc_auc_score
from fastroc.metrics._curves import precision_recall_curve, roc_curve

__all__ = [
    "auc",
    "average_precision_score",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]
