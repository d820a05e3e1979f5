"""Resampling, intervals, and the results that carry them."""

from fastroc.inference.curves import Curve
from fastroc.inference.evaluation import evaluate
from fastroc.inference.results import Estimate, Evaluation

__all__ = ["Curve", "Estimate", "Evaluation", "evaluate"]
