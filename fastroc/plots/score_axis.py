"""Plots over the scores: each class's distribution, and what each threshold would give."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fastroc.inference import Evaluation, ThresholdChoice
from fastroc.kernels.runtime import Array
from fastroc.plots import style
from fastroc.plots.subjects import Subject, models_of
from fastroc.plots.thinning import STEPS, thinned
from fastroc.ranking.distribution import Distribution, by_class

_FEWEST_BINS, _MOST_BINS = 15, 50
_FAR = 0.5  # A score is an outlier this many times the width of the bulk away from it.
_NARROW = 0.2  # With less of a shared axis than this, a model's scores cannot be made out.


class _Scores(NamedTuple):
    """One model's scores, and the stretch of them that the axis shows."""

    name: str
    model: Evaluation
    classes: tuple[Distribution, Distribution]  # The positives, then the negatives.
    ends: tuple[float, float]
    apart: bool = False  # The axis runs from 0 to 1, between each model's own ends.

    def placed(self, scores: Array | float) -> Array:
        low, high = self.ends if self.apart else (0, 1)
        return (np.asarray(scores, float) - low) / (high - low)

    @property
    def threshold(self) -> float | None:
        """Its place, if it has one. An axis from 0 to 1 is not stretched to take it in."""
        if self.model.threshold is None:
            return None
        at = float(self.placed(self.model.threshold))
        return None if self.apart and not 0 <= at <= 1 else at

    def label(self, gap: str) -> str:
        low, high = self.ends
        return style.short(self.name) + f"{gap}({low:.4g} to {high:.4g})" * self.apart


def scores(result: Subject, *, ax: Axes | None = None) -> Axes:
    """A histogram of each class's scores, as shares of the class. Several models are stacked."""
    every = _scores_of(result)
    stacked = len(every) > 1
    ax = style.axes(ax, (style.PANEL[0], max(style.PANEL[1], 1 + 0.3 * min(len(every), 60))))
    if every[0].apart:
        each_edges = [_bin_edges([one]) for one in every]
    else:
        each_edges = [_bin_edges(every)] * len(every)
    floors = 1.15 * np.arange(len(every))[::-1]
    colours = style.pen(1).color, style.pen(0).color
    for one, edges, floor in zip(every, each_edges, floors, strict=True):
        shares = np.array([_binned(side, edges) for side in one.classes])
        if stacked:  # Or one model's spike would flatten the others.
            shares /= shares.max(initial=1e-300)
        x, (positive, negative) = one.placed(edges), floor + shares
        ax.stairs(negative, x, baseline=floor, fill=True, color=colours[1], alpha=0.35)
        ax.stairs(positive, x, baseline=floor, color=colours[0], linewidth=1.5)
        if one.threshold is not None:
            ax.vlines(one.threshold, floor, floor + shares.max(), style.GREY, "dotted")
    ax.set(xlabel=_axis_label(every, "Score"), ylabel="Share of the class")
    if stacked:
        ax.set_yticks(floors, [one.label("\n") for one in every], fontsize=9, **style.LITERAL)
        ax.set_ylabel("Share of the class, rescaled")
    entries: list[style.Entry] = [
        (Line2D([], [], color=colours[0], linewidth=1.5), "Positives"),
        (Patch(color=colours[1], alpha=0.35, linewidth=0), "Negatives"),
    ]
    style.legend(ax, [*entries, *_threshold_entry(every)], "below" if stacked else "best")
    _caveats(ax, every)
    return ax


def threshold(result: Subject, *, ax: Axes | None = None) -> Axes:
    """Precision and recall at each threshold; for a chosen one, the choice in each resample."""
    if isinstance(result, ThresholdChoice):
        return _choices(result, style.axes(ax))
    every = _scores_of(result)
    several = len(every) > 1
    ax = style.axes(ax, style.size_listing(len(every)))
    entries: list[style.Entry] = []
    for index, one in enumerate(every):
        cuts, rates = _rates(one)
        steps = "steps-pre" if one.model.greater_is_better else "steps-post"
        for which, (rate, heights) in enumerate(rates.items()):
            (line,) = ax.plot(one.placed(cuts), heights, drawstyle=steps, **style.pen(which).line)
            if several:  # Colours and markers then tell the models apart, and dashes the rates.
                pen = style.pen(index)
                line.set(color=pen.color, marker=pen.marker, markersize=4, markevery=0.15)
            if not several or (which == 0 and len(every) <= style.MOST_LISTED):
                entries.append((line, one.label(" ") if several else rate))
        if one.threshold is not None:
            colour = style.pen(index).color if several else style.GREY
            ax.axvline(one.threshold, color=colour, linestyle="dotted")
    if several:
        entries += [
            (Line2D([], [], color=style.GREY, dashes=style.pen(which).dashes), rate)
            for which, rate in enumerate(rates)
        ]
    ax.set(xlabel=_axis_label(every, "Threshold"), ylabel="Rate", ylim=(-0.01, 1.01))
    style.legend(ax, [*entries, *_threshold_entry(every)], "below" if several else "best")
    _caveats(ax, every)
    return ax


def _rates(one: _Scores) -> tuple[Array, dict[str, Array]]:
    """Thresholds, with the precision and the recall at each."""
    positives, negatives = one.classes
    cuts = np.union1d(np.linspace(*one.ends, STEPS), positives.scores.clip(*one.ends))
    if len(distinct := np.unique(negatives.scores)) <= STEPS:
        cuts = np.union1d(cuts, distinct.clip(*one.ends))
    tp, fp = (_called(side, cuts, one.model.greater_is_better) for side in one.classes)
    precision = tp / np.where(tp + fp > 0, tp + fp, np.nan)
    return cuts, {"Precision": precision, "Recall": tp / positives.weights.sum()}


def _choices(result: ThresholdChoice, ax: Axes) -> Axes:
    chosen = result.replicates[~np.isnan(result.replicates)]
    if len(chosen):
        counts, edges = np.histogram(chosen, 30)
        ax.stairs(counts / len(chosen), edges, fill=True, color=style.pen(0).color, alpha=0.5)
    line = ax.axvline(float(result), **style.pen(1).line)
    entries: list[style.Entry] = [(line, f"Chosen: {float(result):.6g}")]
    if result.low < result.high:
        span = ax.axvspan(float(result.low), float(result.high), color="#E6E6E6", zorder=0)
        entries.append((span, f"{style.percent(result.resampling.confidence_level)} interval"))
    ax.set(xlabel="Threshold", ylabel="Share of the resamples that chose it")
    style.legend(ax, entries)
    return ax


def _scores_of(result: Subject) -> list[_Scores]:
    every = []
    for name, model in models_of(result).items():
        curves = thinned(model)
        classes = by_class(curves.ranking, curves.negatives)
        every.append(_Scores(name, model, classes, _span(list(classes))))
    low, high = _span([side for one in every for side in one.classes])
    if any(np.ptp(one.ends) < _NARROW * (high - low) for one in every):
        return [one._replace(apart=True) for one in every]
    return [one._replace(ends=(low, high)) for one in every]


def _span(sides: list[Distribution]) -> tuple[float, float]:
    """The range of the scores, less outliers that would squeeze all the others into one bin."""
    finite = [side.scores[np.isfinite(side.scores)] for side in sides]
    every = np.concatenate(finite)
    if not len(every):
        return 0.0, 1.0
    bulk = [np.quantile(each, [0.02, 0.98], method="nearest") for each in finite if len(each)]
    if reach := _FAR * np.ptp(bulk):
        every = every[(every >= np.min(bulk) - reach) & (every <= np.max(bulk) + reach)]
    low, high = float(every.min()), float(every.max())
    margin = 0 if low < high else max(abs(low), 1) / 2
    return low - margin, high + margin


def _bin_edges(sharing: list[_Scores]) -> Array:
    (low, high), models = sharing[0].ends, [one.model for one in sharing]
    smaller_class = min(min(m.n_positive, m.n - m.n_positive) for m in models)
    n_bins = int(np.clip(2 * np.sqrt(smaller_class), _FEWEST_BINS, _MOST_BINS))
    seen = np.unique(np.concatenate([side.scores for one in sharing for side in one.classes]))
    seen = seen[(seen >= low) & (seen <= high)]
    # Votes and rounded scores lie on a lattice, which bins of any other width would show as a comb.
    if len(seen) > 1 and (step := np.median(np.diff(seen))) > (high - low) / (20 * _MOST_BINS):
        strides = np.diff(seen) / step
        if np.mean(np.abs(strides - strides.round()) < 0.01) > 0.9:
            width = step * max(1, round((high - low) / step / n_bins))
            return low - step / 2 + width * np.arange((high - low + step / 2) // width + 2)
    return np.linspace(low, high, n_bins + 1)


def _binned(side: Distribution, edges: Array) -> Array:
    return np.histogram(side.scores, edges, weights=side.weights)[0] / side.weights.sum()


def _called(side: Distribution, cuts: Array, greater_is_better: bool) -> Array:
    sign = -1 if greater_is_better else 1
    order = np.argsort(sign * side.scores)
    running = np.r_[0, np.cumsum(side.weights[order])]
    return running[(sign * side.scores[order]).searchsorted(sign * cuts, "right")]


def _axis_label(every: list[_Scores], word: str) -> str:
    label = f"{word}, in its range" if every[0].apart else word
    all_lower = not any(one.model.greater_is_better for one in every)
    return f"{label} (lower scores rank first)" if all_lower else label


def _threshold_entry(every: list[_Scores]) -> list[style.Entry]:
    if all(one.threshold is None for one in every):
        return []
    return [(Line2D([], [], color=style.GREY, linestyle="dotted"), "Threshold")]


def _caveats(ax: Axes, every: list[_Scores]) -> None:
    lines = []
    if not all(side.exact for one in every for side in one.classes):
        lines.append("Negatives partly estimated from a sample")
    hidden = ["outlying"] * any(
        (np.isfinite(side.scores) & (side.scores != side.scores.clip(*one.ends))).any()
        for one in every
        for side in one.classes
    )
    hidden += ["missing"] * any(one.model.n_ranked_last for one in every)
    if hidden:
        lines.append(f"Off the axis: {' and '.join(hidden)} scores")
    if any(one.threshold is None and one.model.threshold is not None for one in every):
        lines.append("A threshold beyond its model's scores is not drawn")
    style.note(ax, "\n".join(lines))
