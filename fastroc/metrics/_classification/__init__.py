"""Metrics of predicted labels, all from confusion counts."""

from fastroc.metrics._classification.accuracy import (
    accuracy_score,
    balanced_accuracy_score,
    hamming_loss,
    zero_one_loss,
)
from fastroc.metrics._classification.association import (
    class_likelihood_ratios,
    cohen_kappa_score,
    matthews_corrcoef,
)
from fastroc.metrics._classification.matrices import confusion_matrix, multilabel_confusion_matrix
from fastroc.metrics._classification.rates import (
    f1_score,
    fbeta_score,
    jaccard_score,
    npv_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
    specificity_score,
)
from fastroc.metrics._classification.report import classification_report

__all__ = [
    "accuracy_score",
    "balanced_accuracy_score",
    "class_likelihood_ratios",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "jaccard_score",
    "matthews_corrcoef",
    "multilabel_confusion_matrix",
    "npv_score",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "specificity_score",
    "zero_one_loss",
]
