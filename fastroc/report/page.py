"""Fills the template."""

import base64
import io
import itertools
import threading
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

import fastroc
from fastroc.inference import CrossComparison, CrossEvaluation, Targets, ThresholdChoice
from fastroc.inference.results import Result
from fastroc.plots.layout import Panel, panels
from fastroc.report.methods import methods
from fastroc.report.omissions import left_out
from fastroc.screening.results import Screen

_TITLES = {
    Screen: "Similarity screen",
    Targets: "Evaluation by target",
    ThresholdChoice: "Choice of a threshold",
    CrossEvaluation: "Cross-validation",
    CrossComparison: "Cross-validation",
}
# Text stays text, for the browser's fonts to draw, and the same result gives the same bytes.
_SVG_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "fastroc"}
_STYLE_LOCK = threading.Lock()
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("fastroc.report", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Picture(NamedTuple):
    title: str
    svg_base64: str


def html(result: Result, *, title: str | None = None, notes: Iterable[str] = ()) -> str:
    """The page for any of fastroc's results. It needs no network and runs no script.

    Args:
        result: What to report.
        title: The page's heading.
        notes: Sentences about the input, shown with what was left out.
    """
    if not isinstance(result, Result):
        raise TypeError(f"A report needs one of fastroc's results, not a {type(result).__name__}.")
    sections = [
        (section, [Picture(panel.title, _svg_base64(panel)) for panel in members])
        for section, members in itertools.groupby(panels(result), lambda panel: panel.section)
    ]
    notes = [notes] if isinstance(notes, str) else list(map(str, notes))
    return _TEMPLATES.get_template("page.html.jinja").render(
        title=title or _TITLES.get(type(result), "Evaluation"),
        summary=result.summary(),
        sections=sections,
        left_out=[*notes, *left_out(result)],
        methods=methods(result),
        version=fastroc.__version__,
    )


def _svg_base64(panel: Panel) -> str:
    # Matplotlib reads its style from globals alone, so the user's is set aside and put back.
    with _STYLE_LOCK, matplotlib.style.context(["default", _SVG_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # The browser has more fonts.
        figure = Figure(figsize=panel.size, layout="constrained")
        panel.draw(ax=figure.add_subplot())
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None})
    return base64.b64encode(svg.getvalue()).decode()
