"""Resampling, intervals, comparisons, and the results that carry them."""

from fastroc.inference.comparison import Comparison, compare
from fastroc.inference.curves import Band, Curve
from fastroc.inference.delong import DelongTest, delong_test
from fastroc.inference.differences import Difference
from fastroc.inference.evaluation import evaluate
from fastroc.inference.results import Estimate, Evaluation
from fastroc.inference.target_results import Targets
from fastroc.inference.targets import evaluate_targets

__all__ = [
    "Band",
    "Comparison",
    "Curve",
    "DelongTest",
    "Difference",
    "Estimate",
    "Evaluation",
    "Targets",
    "compare",
    "delong_test",
    "evaluate",
    "evaluate_targets",
]
