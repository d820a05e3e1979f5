"""The confusion matrix."""

import math

import numpy as np
from matplotlib.axes import Axes

from fastroc.inference import Evaluation, ThresholdChoice, display
from fastroc.plots import style
from fastroc.plots.subjects import Subject, models_of


def confusion(
    result: Subject, *, ax: Axes | None = None, classes: tuple[str, str] = ("negative", "positive")
) -> Axes:
    """The counts at the threshold, shaded by share of the actual class; a block for each model.

    `classes` names the negative class and the positive.
    """
    models: dict[str, Evaluation | ThresholdChoice] = (
        {"": result} if isinstance(result, ThresholdChoice) else {**models_of(result)}
    )
    matrices = [m.confusion_matrix for m in models.values() if m.confusion_matrix is not None]
    if len(matrices) < len(models):
        raise ValueError("A confusion matrix needs a threshold. Evaluate with threshold= first.")
    several = len(models) > 1
    ax = style.axes(ax, (style.PANEL[0], max(style.PANEL[1], 1.2 * len(models))))
    counts = np.vstack(matrices)
    shares = counts / counts.sum(axis=1, keepdims=True)
    ax.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (row, column), count in np.ndenumerate(counts):
        share = shares[row, column]
        number = display.count(count, weighted=True)
        text = f"{number}{' ' if several else chr(10)}({_share(share)})"
        colour = "white" if share > 0.6 else "black"
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, usetex=False)
    ax.hlines(np.arange(2, len(counts), 2), 0, 2, "white", linewidth=6)

    names = [style.short(name) for name in classes]
    rows = [f"{style.short(m)}: {name}" if several else name for m in models for name in names]
    ax.set_xticks([0.5, 1.5], names, **style.LITERAL)
    ax.set_yticks(np.arange(len(rows)) + 0.5, rows, **style.LITERAL)
    if not several:
        ax.tick_params("y", labelrotation=90)
        for label in ax.get_yticklabels():
            label.set_verticalalignment("center")
    ax.set(xlabel="Called", ylabel="Actual", ylim=(len(rows), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    rules = {f"{'≥' if m.greater_is_better else '≤'} {m.threshold:.6g}" for m in models.values()}
    rule = f"Called positive at {rules.pop()}; " if len(rules) == 1 else ""
    style.note(ax, f"{rule}% of the actual class")
    return ax


def _share(share: float) -> str:
    """To enough places that a few rows of many do not show as none, or the rest as all."""
    nearer_end = min(share, 1 - share)
    places = max(1, -2 - math.floor(math.log10(nearer_end))) if nearer_end > 0 else 1
    return f"{share:.{places}%}"
