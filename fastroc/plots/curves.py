"""ROC, precision-recall and enrichment curves: with bands, or with each fold's and their mean."""

from collections.abc import Callable
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullFormatter

from fastroc.inference import Band, Curve, Evaluation, display
from fastroc.inference.curves import Curves
from fastroc.inputs.options import check_choice
from fastroc.kernels.runtime import Array
from fastroc.plots import style
from fastroc.plots.subjects import Subject, curved_runs, run_word
from fastroc.plots.thinning import STEPS, STEPS_A_DECADE, thinned

BandKind = Literal["auto", "pointwise", "simultaneous"] | None

_MOST_BANDS = 5  # More of them hide one another.
_MOST_RUNS = 50
_MODEL_LINE = "fastroc-model"
_SHADE = 0.16
_MANY_ROWS = 20_000
_BANDS: WeakKeyDictionary[Evaluation, dict[tuple[object, bool], Band]] = WeakKeyDictionary()


class _Kind(NamedTuple):
    curve: Callable[[Curves], Curve]
    x_label: str
    y_label: str
    metrics: tuple[str, ...]  # The legend quotes the first of these that was evaluated.


_RATES = "False positive rate", "True positive rate"
_ROC = _Kind(Curves.roc, *_RATES, ("roc_auc",))
_LOG_ROC = _Kind(Curves.roc, *_RATES, ("log_auc", "roc_ef", "partial_auc"))
_PR = _Kind(Curves.precision_recall, "Recall", "Precision", ("average_precision",))
_ENRICHMENT = _Kind(Curves.enrichment, "Share screened", "Share of positives found", ("ef",))
_SHORT_TITLES = {"roc_auc": "AUC", "average_precision": "AP"}


def roc(result: Subject, *, ax: Axes | None = None, band: BandKind = "auto") -> Axes:
    """The ROC curve of each model; after cross-validation, of each fold too.

    Args:
        result: A result, or a mapping of names to evaluations.
        ax: Where to draw; by default, in a new figure.
        band: "pointwise", "simultaneous" or None; by default pointwise, for up to five models.
    """
    return _draw(_ROC, result, ax, band, log=False)


def log_roc(result: Subject, *, ax: Axes | None = None, band: BandKind = "auto") -> Axes:
    """As `roc`, on a logarithmic axis of false positive rates, which shows the top of a ranking."""
    return _draw(_LOG_ROC, result, ax, band, log=True)


def pr(result: Subject, *, ax: Axes | None = None, band: BandKind = "auto") -> Axes:
    """Precision against recall. The arguments are those of `roc`."""
    return _draw(_PR, result, ax, band, log=False)


def enrichment(
    result: Subject, *, ax: Axes | None = None, band: BandKind = "auto", log: bool = True
) -> Axes:
    """The share of the positives found against the share of the rows screened. See `roc`."""
    return _draw(_ENRICHMENT, result, ax, band, log)


def _draw(kind: _Kind, subject: Subject, ax: Axes | None, band: BandKind, log: bool) -> Axes:
    if band is not None:
        check_choice("band", band, ("auto", "pointwise", "simultaneous"))
    runs = curved_runs(subject)
    if band == "auto" and len(runs) > _MOST_BANDS:
        band = None
    ax = style.axes(ax, style.size_listing(len(runs)))
    everyone = [run for each in runs.values() for run in each]
    start = _first_decade(everyone) if log else 0.0
    grid = _grid(kind, start)
    n_earlier = sum(line.get_gid() == _MODEL_LINE for line in ax.lines)

    entries: list[style.Entry] = []
    shadings: dict[str, None] = {}  # In order, each once.
    for index, (name, each) in enumerate(runs.items(), n_earlier):
        pen = style.pen(index)
        if len(each) > 1:
            x, y = grid, _draw_runs(ax, kind, each, grid, pen, shaded=band is not None)
            if kind is _ROC:  # It may rise straight up from the origin.
                x, y = np.r_[0, x], np.r_[0, y]
            if band is not None:
                shadings[f"± 1 SD of the {len(each)} {run_word(subject)}s"] = None
        else:
            curves = thinned(each[0])
            x, y = _points(kind, curves, grid)
            if band in ("pointwise", "simultaneous") or (band and curves.has_bands):
                shadings[_draw_band(ax, _band(each[0], kind, band), pen, log)] = None
        shown = x >= start
        (line,) = ax.plot(x[shown], y[shown], gid=_MODEL_LINE, zorder=3, **pen.line)
        entries.append((line, _label(name, each, kind)))

    if len(entries) > style.MOST_LISTED:
        entries = []
    entries += [(Patch(color=style.GREY, alpha=0.25, linewidth=0), text) for text in shadings]
    _draw_chance(ax, kind, everyone, grid)
    _frame(ax, kind, start)
    inside: style.Place = "lower right" if kind is _ROC else "best"
    style.legend(ax, entries, "below" if style.legend_is_below(len(runs)) else inside)
    return ax


def _first_decade(models: list[Evaluation]) -> float:
    """Where a logarithmic axis starts: a single row, or the power of ten just above."""
    return float(10 ** -max(2, np.floor(np.log10(max(model.n for model in models)))))


def _grid(kind: _Kind, start: float) -> Array:
    if start:
        return np.geomspace(start, 1, round(-np.log10(start) * STEPS_A_DECADE))
    return np.linspace(1e-9 if kind is _PR else 0, 1, STEPS + 1)


def _points(kind: _Kind, curves: Curves, grid: Array) -> tuple[Array, Array]:
    """The corners, and a point at each x of the grid: a tie is straight only in the counts."""
    tp, fp, _ = curves.ranking.corners()
    if kind is _ROC:
        return fp / fp[-1], tp / tp[-1]
    called = tp + fp
    along = tp if kind is _PR else called if kind is _ENRICHMENT else fp
    places = np.union1d(called, np.interp(grid * along[-1], along, called))[1:]
    x, found = np.interp(places, called, along) / along[-1], np.interp(places, called, tp)
    x = np.where(np.isclose(x, grid[0], rtol=1e-9, atol=0), grid[0], x)
    return x, found / (places if kind is _PR else tp[-1])


def _band(model: Evaluation, kind: _Kind, band: BandKind) -> Band:
    known, simultaneous = _BANDS.setdefault(model, {}), band == "simultaneous"
    if (kind.curve, simultaneous) not in known:
        curves = thinned(model)
        # Drawing many rows again is the main cost, so one draw then serves all three curves.
        costly = not curves.model.draws_own_rows and model.n > _MANY_ROWS
        for each in (_ROC, _PR, _ENRICHMENT) if costly else (kind,):
            known[each.curve, simultaneous] = each.curve(curves).band(simultaneous=simultaneous)
    return known[kind.curve, simultaneous]


def _draw_band(ax: Axes, band: Band, pen: style.Pen, log: bool) -> str:
    x, low, high = (column[band.x > 0] if log else column for column in band)
    ax.fill_between(x, low, high, color=pen.color, alpha=_SHADE, linewidth=0)
    return f"{style.percent(band.confidence_level)} {band.kind} band"


def _draw_runs(
    ax: Axes, kind: _Kind, runs: list[Evaluation], grid: Array, pen: style.Pen, shaded: bool
) -> Array:
    """Draw each run faintly, and return their mean height at each x of the grid."""
    each = [_points(kind, thinned(run), grid) for run in runs]
    for x, y in each[:_MOST_RUNS]:
        shown = x >= grid[0]
        ax.plot(x[shown], y[shown], color=pen.color, dashes=pen.dashes, linewidth=0.5, alpha=0.4)
    heights = np.array([np.interp(grid, x, y) for x, y in each])
    mean, spread = heights.mean(axis=0), heights.std(axis=0, ddof=1)
    if shaded:
        low, high = np.clip([mean - spread, mean + spread], 0, 1)
        ax.fill_between(grid, low, high, color=pen.color, alpha=_SHADE, linewidth=0)
    return mean


def _draw_chance(ax: Axes, kind: _Kind, models: list[Evaluation], grid: Array) -> None:
    heights = grid
    if kind is _PR:
        tables = [model.curves.ranking.table for model in models if model.curves]
        shares = [table.n_positive / (table.n_positive + table.n_negative) for table in tables]
        if np.ptp(shares) > 0.01:  # No one line is then true of all.
            return
        heights = np.full(len(grid), np.mean(shares))
    ax.plot(grid, heights, color="#999999", linewidth=0.7, zorder=1)


def _frame(ax: Axes, kind: _Kind, start: float) -> None:
    ax.set(xlabel=kind.x_label, ylabel=kind.y_label, ylim=(-0.01, 1.01))
    if not start:
        ax.set_xlim(-0.01, 1.01)
        return
    ax.set(xscale="log", xlim=(start, 1))
    if kind is _ENRICHMENT and start >= 1e-4:
        ax.xaxis.set_major_formatter(FuncFormatter(lambda share, _: style.percent(share)))
        ax.xaxis.set_minor_formatter(NullFormatter())


def _label(name: str, runs: list[Evaluation], kind: _Kind) -> str:
    quoted = [m for base in kind.metrics for m in runs[0] if m.partition("@")[0] == base]
    if not quoted:
        return style.short(name)
    metric = quoted[0]
    title = _SHORT_TITLES.get(metric) or style.metric_title(metric)
    if len(runs) == 1:
        return f"{style.short(name)}: {title} = {display.brief(runs[0][metric])}"
    return f"{style.short(name)}: mean {title} = {np.mean([r[metric].value for r in runs]):#.3g}"
