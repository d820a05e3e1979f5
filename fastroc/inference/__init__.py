"""Resampling, intervals, comparisons, and the results that carry them."""

from fastroc.inference.comparison import Comparison, compare
from fastroc.inference.cross_results import CrossComparison, CrossEvaluation, MeanCurve
from fastroc.inference.cross_validation import cross_evaluate
from fastroc.inference.curves import Band, Curve
from fastroc.inference.delong import DelongTest, delong_test
from fastroc.inference.differences import Difference
from fastroc.inference.evaluation import evaluate
from fastroc.inference.results import Estimate, Evaluation
from fastroc.inference.target_results import Targets
from fastroc.inference.targets import evaluate_targets
from fastroc.inference.threshold_results import ThresholdChoice
from fastroc.inference.thresholds import choose_threshold

__all__ = [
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
]
