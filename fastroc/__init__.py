"""Fast classification and virtual-screening metrics, with confidence intervals."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names resolve on first use, so that `import fastroc` loads not even NumPy.
_EXPORTS = {
    "fastroc.files": ["evaluate_files"],
    "fastroc.inference": [
        "Band",
        "Comparison",
        "CrossComparison",
        "CrossEvaluation",
        "Curve",
        "DelongTest",
        "Difference",
        "Estimate",
        "Evaluation",
        "MeanCurve",
        "Targets",
        "ThresholdChoice",
        "choose_threshold",
        "compare",
        "cross_evaluate",
        "delong_test",
        "evaluate",
        "evaluate_targets",
    ],
    "fastroc.metrics": [
        "accuracy_score",
        "auc",
        "average_precision_score",
        "balanced_accuracy_score",
        "bedroc_score",
        "brier_score_loss",
        "class_likelihood_ratios",
        "classification_report",
        "cohen_kappa_score",
        "confusion_matrix",
        "confusion_matrix_at_thresholds",
        "det_curve",
        "enrichment_curve",
        "enrichment_factor",
        "f1_score",
        "fbeta_score",
        "get_scorer",
        "hamming_loss",
        "jaccard_score",
        "log_auc_score",
        "log_loss",
        "matthews_corrcoef",
        "metric_at_thresholds",
        "multilabel_confusion_matrix",
        "npv_score",
        "precision_recall_curve",
        "precision_recall_fscore_support",
        "precision_score",
        "recall_score",
        "rie_score",
        "roc_auc_score",
        "roc_curve",
        "roc_enrichment",
        "specificity_score",
        "zero_one_loss",
    ],
    "fastroc.warming": ["warmup"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
_SUBMODULES = ["chem", "metrics", "plots", "report"]

if TYPE_CHECKING:
    from fastroc import chem as chem
    from fastroc import metrics as metrics
    from fastroc import plots as plots
    from fastroc import report as report
    from fastroc.files import evaluate_files as evaluate_files
    from fastroc.inference import *  # noqa: F403
    from fastroc.metrics import *  # noqa: F403
    from fastroc.warming import warmup as warmup
else:  # A type checker cannot read this __all__, and __getattr__ would hide misspellings from it.
    __all__ = ["metrics", *sorted(_HOMES)]

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            return importlib.import_module(f"fastroc.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'fastroc' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
