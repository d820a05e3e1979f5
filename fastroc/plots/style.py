"""The look that all plots share. It is set on each artist, never in Matplotlib's global style."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

PANEL = 4.4, 4.0  # Inches.
GREY = "#666666"
SMALL = 8
# Users' names are never read as mathematics or as TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}

# Okabe and Ito's palette, without its yellow, which is too faint on white.
_COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
_DASHES = (), (4, 1.5), (1, 1.2), (6, 1.5, 1, 1.5), (9, 2), (4, 1.2, 1, 1.2, 1, 1.2), (2, 3)
_MARKERS = "osD^vPX"
_LONGEST_NAME = 28
_MOST_INSIDE, MOST_LISTED = 4, 24  # Models in a legend.
_METRIC_TITLES = {
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
    "partial_auc": "Partial AUC",
    "log_auc": "Log AUC",
    "roc_ef": "ROC enrichment",
    "balanced_accuracy": "Balanced accuracy",
    **{name: name.upper() for name in ("ef", "bedroc", "rie", "ks", "npv", "f1", "mcc")},
}

Entry = tuple[Artist, str]  # Of a legend.
Place = Literal["best", "lower right", "below"]


class Pen(NamedTuple):
    color: str
    dashes: tuple[float, ...]
    marker: str

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.color, "dashes": self.dashes, "linewidth": 1.5}


def pen(index: int) -> Pen:
    """Past the palette's end, colours come again with other dashes and markers."""
    turn, colour = divmod(index, len(_COLOURS))
    shape = (colour + turn) % len(_DASHES)
    return Pen(_COLOURS[colour], _DASHES[shape], _MARKERS[shape])


def axes(ax: Axes | None, size: tuple[float, float] = PANEL) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def legend_is_below(n_models: int) -> bool:
    return _MOST_INSIDE < n_models <= MOST_LISTED


def size_listing(n_models: int) -> tuple[float, float]:
    """A panel, with room below it if their legend goes there."""
    return PANEL[0], PANEL[1] + 0.18 * n_models * legend_is_below(n_models)


def short(name: object) -> str:
    """A name on one line and of bounded length. Both ends stay, as either may tell it apart."""
    text = "".join(c if c.isprintable() else " " for c in str(name))
    half = _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}"


def metric_title(metric: str) -> str:
    base, _, parameter = metric.partition("@")
    title = _METRIC_TITLES.get(base, base.capitalize())
    if not parameter:
        return title
    if base in ("bedroc", "rie"):
        return f"{title} (\N{GREEK SMALL LETTER ALPHA} = {parameter})"
    return f"{title} at {percent(float(parameter))}"


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def note(ax: Axes, text: str) -> None:
    """A small line over the plot, on how to read it."""
    ax.set_title(text, loc="right", fontsize=SMALL, color=GREY, **LITERAL)


def legend(ax: Axes, entries: Iterable[Entry], place: Place = "best") -> None:
    """Add to the legend, so that several calls may draw on the same Axes."""
    listed: list[tuple[Any, str]] = []
    if earlier := ax.get_legend():
        texts = (text.get_text() for text in earlier.get_texts())
        listed = list(zip(earlier.legend_handles, texts, strict=True))
    else:
        listed = list(zip(*ax.get_legend_handles_labels(), strict=True))
    known = {label for _, label in listed}
    # A key, as to the bands, stands once. What is drawn always has its entry.
    listed += [(artist, label) for artist, label in entries if artist.axes or label not in known]
    if not listed:
        return
    where: dict[str, Any] = {"loc": place}
    if place == "below":
        # Half an inch down, as the Axes may be of any height.
        below = ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans)
        where = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        where["ncols"] = max(1, 54 // (8 + max(len(label) for _, label in listed)))
    # The labels are set afterwards: Matplotlib drops one that begins with an underscore.
    handles, blanks = [handle for handle, _ in listed], [" "] * len(listed)
    box = ax.legend(handles, blanks, fontsize=SMALL, edgecolor="none", handlelength=2.6, **where)
    for text, (_, label) in zip(box.get_texts(), listed, strict=True):
        text.set(text=label, **LITERAL)
