"""Which plots suit a result, and the figure that shows the first few."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fastroc.inference import Targets, ThresholdChoice
from fastroc.inputs.options import check_choice
from fastroc.plots import style
from fastroc.plots.curves import enrichment, log_roc, pr, roc
from fastroc.plots.forests import (
    Forest,
    differences,
    differences_of,
    draw,
    forest,
    metrics_of,
    values_of,
)
from fastroc.plots.matrix import confusion
from fastroc.plots.score_axis import scores, threshold
from fastroc.plots.subjects import Subject, runs_of, simplest
from fastroc.ranking.metric import RankingMetric
from fastroc.ranking.names import parse

_KINDS: dict[str, Callable[..., Axes]] = {
    kind.__name__: kind
    for kind in (roc, log_roc, pr, enrichment, threshold, confusion, scores, forest, differences)
}
_RARE = 0.1  # Below this share of positives, the top of the ranking is what matters.
_MOST_METRICS, _MOST_MODELS, _MOST_TARGETS = 4, 6, 24


class Panel(NamedTuple):
    section: str
    title: str
    draw: Callable[..., Axes]  # Takes `ax`.
    size: tuple[float, float] = style.PANEL
    in_overview: bool = False


def plot(result: Subject, kind: str | None = None, **options: Any) -> Axes | Figure:
    """The plot that `kind` names, with its `options`; without one, the overview."""
    if kind is None:
        if options:
            raise ValueError(f"{', '.join(options)} needs a kind of plot, as in plot('roc', ...).")
        return overview(result)
    check_choice("kind", kind, tuple(_KINDS))
    return _KINDS[kind](result, **options)


def overview(result: Subject, *, figure: Figure | None = None) -> Figure:
    """The few plots that say most about this result, in `figure` or in a new one."""
    chosen = [panel for panel in panels(result) if panel.in_overview]
    n_columns = 3 if len(chosen) in (3, 5, 6) else min(len(chosen), 2)
    heights = [
        max(panel.size[1] for panel in chosen[start : start + n_columns])
        for start in range(0, len(chosen), n_columns)
    ]
    if figure is None:
        from matplotlib import pyplot

        size = n_columns * style.PANEL[0], sum(heights)
        figure = pyplot.figure(figsize=size, layout="constrained")
    # A subfigure for each, so that one panel's long names do not narrow the others.
    cells = figure.subfigures(len(heights), n_columns, squeeze=False, height_ratios=heights)
    for panel, cell in zip(chosen, cells.flat, strict=False):
        panel.draw(ax=cell.add_subplot())
    return figure


def panels(subject: Subject) -> list[Panel]:
    """Every plot that suits the result, in reading order."""
    subject = simplest(subject)
    if isinstance(subject, ThresholdChoice):
        return _of_choice(subject)
    if isinstance(subject, Targets):
        return _forests(subject) + _by_target(subject)
    runs = runs_of(subject)
    if not all(each[0].curves for each in runs.values()):
        return _forests(subject)
    first, *other_runs = next(iter(runs.values()))
    rare = first.n_positive < _RARE * first.n
    size = style.size_listing(len(runs))
    found = [
        Panel("Curves", title, partial(kind, subject), size, in_overview)
        for title, kind, in_overview in [
            ("ROC curve", roc, True),
            ("Precision against recall", pr, not rare),
            ("ROC curve, logarithmic", log_roc, False),
            ("Enrichment", enrichment, rare),
        ]
    ]
    alone = len(runs) == 1
    if not alone:
        found += _forests(subject)
    if other_runs or len(runs) > _MOST_MODELS:
        return found
    for name, (model,) in runs.items():
        section = "Scores" if alone else f"Scores of {name}"
        called = model.threshold is not None
        kinds = [("Scores by class", scores), ("Precision and recall by threshold", threshold)]
        kinds += [("Confusion matrix", confusion)] * called
        shown = (scores, confusion if called else threshold) if alone else ()
        found += [Panel(section, t, partial(k, model), in_overview=k in shown) for t, k in kinds]
    return found


def _forests(subject: Subject) -> list[Panel]:
    every = metrics_of(subject)
    metrics = [m for m in every if isinstance(parse(m), RankingMetric)] or every
    by_target = isinstance(subject, Targets)
    found = []
    for index, metric in enumerate(metrics[:_MOST_METRICS]):
        values = values_of(subject, metric)
        found.append(_forest_panel("Metrics", values, index < (3 if by_target else 1)))
    for index, metric in enumerate(metrics[:_MOST_METRICS]):
        if (gaps := differences_of(subject, metric)).rows:
            found.append(_forest_panel("Differences", gaps, index == 0 and not by_target))
    return found


def _forest_panel(section: str, found: Forest, in_overview: bool) -> Panel:
    return Panel(section, found.x_label, partial(draw, found), found.size, in_overview)


def _by_target(result: Targets) -> list[Panel]:
    undefined = set(result.undefined)
    defined = [target for target in result if target not in undefined]
    return [
        Panel("ROC curve by target", str(target), partial(roc, result.comparisons[target]))
        for target in (defined if len(defined) <= _MOST_TARGETS else [])
    ]


def _of_choice(result: ThresholdChoice) -> list[Panel]:
    section = "The threshold"
    found = [Panel(section, "Confusion matrix", partial(confusion, result), in_overview=True)]
    if result.resampling.n_resamples:
        choices = partial(threshold, result)
        found.append(Panel(section, "The choice in each resample", choices, in_overview=True))
        found.append(_forest_panel(section, values_of(result), True))
    return found
