"""Forest plots: a metric with its interval, by model or by target, and differences in it."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fastroc.inference import CrossComparison, Targets, ThresholdChoice, display
from fastroc.inputs.errors import listing
from fastroc.plots import style
from fastroc.plots.subjects import Subject, runs_of, simplest
from fastroc.ranking.names import parse
from fastroc.screening.results import Screen, Spread

_MOST_NAMED = 60
_MOST_AS_VECTORS = 1000  # More rows only overlap, and swell an SVG or a PDF.
_CHANCE = {"roc_auc": 0.5, "partial_auc": 0.5, "ef": 1, "roc_ef": 1, "rie": 1, "mcc": 0, "kappa": 0}


class Point(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan


class Forest(NamedTuple):
    rows: list[tuple[str, list[Point]]]  # A point for each of the series.
    x_label: str
    bars: str  # What they show.
    series: tuple[str, ...] = ("",)
    reference: float | None = None
    has_mean: bool = False  # In the last row.

    @property
    def size(self) -> tuple[float, float]:
        per_row = 0.14 + 0.09 * len(self.series) if len(self.rows) <= _MOST_NAMED else 0
        return style.PANEL[0], 1.3 + (per_row * len(self.rows) or 4) + 0.3 * (len(self.series) > 1)


def forest(result: Subject, *, ax: Axes | None = None, metric: str | None = None) -> Axes:
    """A metric, by default the result's first, with its interval for each model or target."""
    return draw(values_of(result, metric), ax)


def differences(result: Subject, *, ax: Axes | None = None, metric: str | None = None) -> Axes:
    """The paired difference in a metric between each two models, with its interval."""
    found = differences_of(result, metric)
    if not found.rows:
        raise ValueError("Differences need several models judged together, as by fastroc.compare.")
    return draw(found, ax)


def metrics_of(subject: Subject) -> list[str]:
    return list(next(iter(runs_of(subject).values()))[0])


def values_of(subject: Subject, metric: str | None = None) -> Forest:
    subject = simplest(subject)
    if isinstance(subject, ThresholdChoice):
        rows = [
            (style.metric_title(name), [Point(subject.apparent[name]), _point(unseen)])
            for name, unseen in subject.out_of_bag.items()
        ]
        bars = f"{style.percent(subject.resampling.confidence_level)} ranges over resamples"
        return Forest(rows, "At the chosen threshold", bars, ("Apparent", "Out of bag"))
    metric = _checked(subject, metric)
    chance = _CHANCE.get(metric.partition("@")[0])
    bare = Forest([], style.metric_title(metric), _bars(subject), reference=chance)
    if isinstance(subject, Targets):
        rows = [
            (style.short(target), [_point(model[metric]) for model in found.values()])
            for target, found in subject.comparisons.items()
        ]
        rows.append(("Mean", [_point(subject.mean(metric, name)) for name in subject.methods]))
        return bare._replace(rows=rows, series=tuple(subject.methods), has_mean=True)
    models: Any = subject.spreads() if isinstance(subject, Screen) else subject
    return bare._replace(rows=[(style.short(n), [_point(m[metric])]) for n, m in models.items()])


def differences_of(subject: Subject, metric: str | None = None) -> Forest:
    subject = simplest(subject)
    metric = _checked(subject, metric)
    found: dict[tuple[str, str, str], Any] = (
        subject.differences()
        if isinstance(subject, Screen)
        else {(d.a, d.b, d.metric): d for d in getattr(subject, "differences", [])}
    )
    rows = [
        (_pair(style.short(a), style.short(b)), [_point(difference)])
        for (a, b, name), difference in found.items()
        if name == metric
    ]
    title = style.metric_title(metric)
    title = title if title[1].isupper() or title == "F1" else title[0].lower() + title[1:]
    return Forest(rows, f"Difference in {title}", _bars(subject), reference=0)


def draw(found: Forest, ax: Axes | None = None) -> Axes:
    ax = style.axes(ax, found.size)
    n_rows, n_series = len(found.rows), len(found.series)
    named, crowded = n_rows <= _MOST_NAMED, n_rows > _MOST_AS_VECTORS
    rows, n_single = list(found.rows), n_rows - found.has_mean
    if not named:
        rows[:n_single] = sorted(rows[:n_single], key=_best_first)
    places = np.arange(n_rows, dtype=float)
    if found.has_mean:
        gap = 0.5 if named else n_rows / 15
        places[-1] += gap
        ax.axhline(places[-1] - (1 + gap) / 2, color="#BBBBBB", linewidth=0.7)
    # Overlapping bars would hide the dots.
    opacity = np.where(np.arange(n_rows) < n_single, np.clip(100 / n_rows, 0.03, 1), 1)
    entries: list[style.Entry] = []
    for index, name in enumerate(found.series):
        value, low, high = np.array([points[index] for _, points in rows]).T
        pen, y = style.pen(index), places + 0.7 * (index - (n_series - 1) / 2) / n_series
        ax.hlines(
            y,
            low,
            high,
            pen.color,
            linewidth=1.3 if named else 0.4,
            alpha=opacity,
            rasterized=crowded,
        )
        dots: dict[str, Any] = {"color": pen.color, "marker": pen.marker, "linestyle": "none"}
        ax.plot(value, y, markersize=4.5 if named else 2, rasterized=crowded, **dots)
        entries.append((Line2D([], [], markersize=4.5, **dots), style.short(name)))
    if found.reference is not None:
        ax.axvline(found.reference, color="#999999", linewidth=0.7, zorder=0)

    labels = [
        name if any(not math.isnan(p.value) for p in points) else f"{name} (undefined)"
        for name, points in rows
    ]
    first = 0 if named else n_single
    ax.set_yticks(places[first:], labels[first:], fontsize=9, **style.LITERAL)
    if not named:
        ax.set_ylabel(f"All {first:,}, too many to name")
    margin = 0.6 if named else n_rows / 30
    ax.set(xlabel=found.x_label, ylim=(places[-1] + margin, -margin))
    ax.locator_params("x", nbins=5)
    ax.tick_params("y", length=0)
    ax.spines["left"].set_visible(False)
    if any(point.low < point.high for _, points in found.rows for point in points):
        style.note(ax, f"Bars: {found.bars}")
    if n_series > 1:
        style.legend(ax, entries, "below")
    return ax


def _best_first(row: tuple[str, list[Point]]) -> float:
    value = row[1][0].value
    return math.inf if math.isnan(value) else -value


def _checked(subject: Subject, metric: str | None) -> str:
    metrics = metrics_of(subject)
    name = metrics[0] if metric is None else parse(metric).name
    if name not in metrics:
        raise ValueError(f"{metric!r} was not evaluated. This result has {listing(metrics)}.")
    return name


def _pair(a: str, b: str) -> str:
    gap = " " if len(a + b) < 20 else "\n"
    return f"{a}{gap}\N{MINUS SIGN} {b}"


def _point(estimate: Any) -> Point:
    if isinstance(estimate, Spread):
        return Point(estimate.mean, estimate.average_low, estimate.average_high)
    return Point(estimate.value, estimate.low, estimate.high)


def _bars(subject: Subject) -> str:
    interval = display.interval_heading(next(iter(runs_of(subject).values()))[0].resampling)
    if isinstance(subject, Screen):
        return f"average {interval}, queries fixed"
    return f"corrected {interval}s" if isinstance(subject, CrossComparison) else f"{interval}s"
