"""The curves of an evaluation."""

from dataclasses import dataclass

from fastroc.kernels.runtime import Array


@dataclass(frozen=True, eq=False)
class Curve:
    """Points from the strictest threshold to the laxest. Calling positive the scores at or beyond
    `thresholds[i]` gives the point (`x[i]`, `y[i]`). Only the corners of the ROC curve are kept."""

    x: Array
    y: Array
    thresholds: Array
