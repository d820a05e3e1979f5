"""Plots of results, on Matplotlib. Each takes a result and `ax=`, and returns the Axes."""

from fastroc.extras import require

require("Plotting", "matplotlib")

from fastroc.plots.curves import enrichment, log_roc, pr, roc  # noqa: E402
from fastroc.plots.forests import differences, forest  # noqa: E402
from fastroc.plots.layout import overview, plot  # noqa: E402
from fastroc.plots.matrix import confusion  # noqa: E402
from fastroc.plots.score_axis import scores, threshold  # noqa: E402

__all__ = [
    "confusion",
    "differences",
    "enrichment",
    "forest",
    "log_roc",
    "overview",
    "plot",
    "pr",
    "roc",
    "scores",
    "threshold",
]
