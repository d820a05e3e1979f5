"""Plots over the scores: each class's distribution, and what each threshold would give."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fastroc.inference import Evaluation, ThresholdChoice
from fastroc.kernels.runtime import Array
from fastroc.plots import style
from fastroc.plots.subjects import Subject, models_of
from fastroc.plots.thinning import STEPS, thinned
from fastroc.ranking.distribution import Distribution, by_class

_FEWEST_BINS, _MOST_BINS = 15, 50
_FAR = 0.5  # A score is an outlier this many times the width of the bulk away from it.


def scores(result: Subject, *, ax: Axes | None = None) -> Axes:
    """A histogram of each class's scores, as shares of the class. Several models are stacked."""
    models = models_of(result)
    classes = [_classes(model) for model in models.values()]
    ax = style.axes(ax)
    edges = _bin_edges([side for pair in classes for side in pair], models)
    shares = np.array([[_binned(side, edges) for side in pair] for pair in classes])
    if len(models) > 1:  # Or one model's spike would flatten the others.
        shares /= shares.max(axis=(1, 2), keepdims=True, initial=1e-300)
    floors = 1.15 * np.max(shares) * np.arange(len(models))[::-1]
    for model, (positive, negative), floor in zip(models.values(), shares, floors, strict=True):
        negatives = ax.stairs(
            floor + negative, edges, baseline=floor, fill=True, color=style.pen(0).color, alpha=0.35
        )
        positives = ax.stairs(
            floor + positive, edges, baseline=floor, color=style.pen(1).color, linewidth=1.5
        )
        if model.threshold is not None:
            ax.vlines(float(model.threshold), floor, floor + np.max(shares), style.GREY, "dotted")
    ax.set(xlabel=_score_label(models), ylabel="Share of the class")
    if len(models) > 1:
        ax.set_yticks(floors, [style.short(name) for name in models], **style.LITERAL)
        ax.set_ylabel("Share of the class, scaled to each model's peak")
    entries = [(positives, "Positives"), (negatives, "Negatives")]
    style.legend(ax, [*entries, *_threshold_entry(models)], "below" if len(models) > 1 else "best")
    _caveats(ax, models, classes, edges[[0, -1]])
    return ax


def threshold(result: Subject, *, ax: Axes | None = None) -> Axes:
    """Precision and recall at each threshold; for a chosen one, the choice in each resample."""
    if isinstance(result, ThresholdChoice):
        return _choices(result, style.axes(ax))
    models = models_of(result)
    classes = [_classes(model) for model in models.values()]
    ax = style.axes(ax)
    ends = _span([side for pair in classes for side in pair])
    entries: list[style.Entry] = []
    for index, ((name, model), pair) in enumerate(zip(models.items(), classes, strict=True)):
        cuts = np.union1d(np.linspace(*ends, STEPS), pair[0].scores.clip(*ends))
        if len(distinct := np.unique(pair[1].scores)) <= STEPS:
            cuts = np.union1d(cuts, distinct.clip(*ends))
        tp, fp = (_called(side, cuts, model.greater_is_better) for side in pair)
        precision = tp / np.where(tp + fp > 0, tp + fp, np.nan)
        rates = {"precision": precision, "recall": tp / pair[0].weights.sum()}
        for which, (rate, heights) in enumerate(rates.items()):
            steps = "steps-pre" if model.greater_is_better else "steps-post"
            (line,) = ax.plot(cuts, heights, drawstyle=steps, **style.pen(which).line)
            if len(models) > 1:
                pen = style.pen(index)
                line.set(color=pen.color, marker=pen.marker, markersize=4, markevery=0.15)
            entries.append(
                (line, f"{style.short(name)}: {rate}" if len(models) > 1 else rate.capitalize())
            )
        if model.threshold is not None:
            ax.axvline(float(model.threshold), color=style.GREY, linestyle="dotted")
    ax.set(xlabel=_score_label(models, "Threshold"), ylabel="Rate", ylim=(-0.01, 1.01))
    style.legend(ax, [*entries, *_threshold_entry(models)], "below" if len(models) > 1 else "best")
    _caveats(ax, models, classes, np.array(ends))
    return ax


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


def _classes(model: Evaluation) -> tuple[Distribution, Distribution]:
    curves = thinned(model)
    return by_class(curves.ranking, curves.negatives)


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


def _bin_edges(sides: list[Distribution], models: dict[str, Evaluation]) -> Array:
    low, high = _span(sides)
    smaller_class = min(min(m.n_positive, m.n - m.n_positive) for m in models.values())
    n_bins = int(np.clip(2 * np.sqrt(smaller_class), _FEWEST_BINS, _MOST_BINS))
    seen = np.unique(np.concatenate([side.scores for side in sides]))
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


def _score_label(models: dict[str, Evaluation], word: str = "Score") -> str:
    lower = [not model.greater_is_better for model in models.values()]
    return f"{word} (lower scores rank first)" if all(lower) else word


def _threshold_entry(models: dict[str, Evaluation]) -> list[style.Entry]:
    if all(model.threshold is None for model in models.values()):
        return []
    return [(Line2D([], [], color=style.GREY, linestyle="dotted"), "Threshold")]


def _caveats(
    ax: Axes,
    models: dict[str, Evaluation],
    classes: list[tuple[Distribution, Distribution]],
    ends: Array,
) -> None:
    lines = []
    if not all(negatives.exact for _, negatives in classes):
        lines.append("Negatives partly estimated from a sample")
    every = np.concatenate([side.scores for pair in classes for side in pair])
    hidden = ["outlying"] * bool((np.isfinite(every) & (every != every.clip(*ends))).any())
    hidden += ["missing"] * any(model.n_ranked_last for model in models.values())
    if hidden:
        lines.append(f"Off the axis: {' and '.join(hidden)} scores")
    style.note(ax, "\n".join(lines))
