"""Resampling, intervals, comparisons, and the results that carry them."""

from fastroc.inference.comparison import Comparison, compare
from fastroc.inference.cross_validation.evaluation import cross_evaluate
from fastroc.inference.cross_validation.results import CrossComparison, CrossEvaluation, MeanCurve
from fastroc.inference.curves import Band, Curve
from fastroc.inference.delong import DelongTest, delong_test
from fastroc.inference.differences import Difference
from fastroc.inference.evaluation import evaluate
from fastroc.inference.results import Estimate, Evaluation
from fastroc.inference.targets.evaluation import evaluate_targets
from fastroc.inference.targets.results import Targets
from fastroc.inference.thresholds.choice import choose_threshold
from fastroc.inference.thresholds.results import ThresholdChoice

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
