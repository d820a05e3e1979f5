"""The parts that results are shown with: numbers, sentences and tables, as text or as HTML."""

import html
import itertools
import math
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from fastroc.inference.intervals import ROUNDING

if TYPE_CHECKING:
    from fastroc.inference.differences import Difference
    from fastroc.inference.options import Resampling
    from fastroc.inference.results import Estimate, OfRows

_LINE, _WIDEST_TABLE = 88, 120
_USUAL_DIGITS, _MOST_DIGITS = 3, 8
_MOST_NAMED = 8
_REASONS = ("without a label", "with zero weight", "without a score")
_INTERVALS = {
    "percentile": "Percentile intervals",
    "bca": "BCa intervals",
    "delong": "Other intervals",
}


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    n_labels: int = 1  # The leading columns that hold names, not numbers.

    def without_blank_columns(self) -> "Table":
        filled = [i < self.n_labels or any(c) for i, c in enumerate(zip(*self.rows, strict=True))]
        header, *rows = (list(itertools.compress(r, filled)) for r in [self.header, *self.rows])
        return Table(header, rows, self.n_labels)


Summary = list[str | Table]  # Paragraphs and tables, in order.


def differences_table(found: "list[Difference]", options: "Resampling", paired: str) -> Summary:
    if not found:
        return []
    header = ["metric", "models", "difference", interval_heading(options), "p", "p (Holm)"]
    width = 6 if len({(each.a, each.b) for each in found}) > 1 else 5  # One pair needs no Holm.
    # A difference without a test is shown as the numbers around it are.
    usual = _USUAL_DIGITS if options.n_resamples else None
    digits = max((_digits_for(each) for each in found if each.method), default=usual)
    rows = [
        [
            d.metric,
            f"{d.a} - {d.b}",
            *numbers(d, digits),
            *map(pvalue_text, (d.pvalue, d.pvalue_adjusted)),
        ]
        for d in found
    ]
    table = Table(header[:width], [row[:width] for row in rows], 2)
    return [f"Differences, paired {paired}:", table.without_blank_columns()]


def confusion_table(cells: list[str]) -> Table:
    tn, fp, fn, tp = cells
    header = ["actual", "called negative", "called positive"]
    return Table(header, [["negative", tn, fp], ["positive", fn, tp]])


def count(rows: float, weighted: bool) -> str:
    return format(rows, ",.5g" if weighted and rows < 1e4 else ",.0f")


def named(found: "list[Difference]") -> "list[tuple[str, Difference]]":
    return [(f"{each.a} - {each.b} {each.metric}", each) for each in found]


def notes(found: "Iterable[tuple[str, Estimate | Difference]]", options: "Resampling") -> Summary:
    """Each distinct note once, with what it is about."""
    subjects: dict[str, dict[str, None]] = defaultdict(dict)
    everything = set()
    for name, estimate in found:
        everything.add(name)
        if estimate.note and (options.n_resamples or estimate.method or math.isnan(estimate.value)):
            subjects[estimate.note][name] = None

    return [
        f"Note: {note}" if len(names) == len(everything) else f"Note on {some_of(names)}: {note}"
        for note, names in subjects.items()
    ]


def some_of(names: Collection[str], most: int = _MOST_NAMED) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(itertools.islice(names, most)) + rest


def interval_heading(options: "Resampling") -> str:
    return f"{100 * options.confidence_level:.10g}% interval"


def numbers(estimate: "Estimate | Difference", bare_digits: int | None = None) -> tuple[str, str]:
    """The value and the interval. A value without one gets `bare_digits` places, if it shows."""
    if math.isnan(estimate.value):
        return "undefined", ""
    if estimate.method is None:
        if bare_digits is not None and not ROUNDING < abs(estimate.value) < 10**-bare_digits:
            return f"{estimate.value:z.{bare_digits}f}", ""
        return format(estimate.value, ".4g" if 0 < abs(estimate.value) < 0.01 else ".4f"), ""
    digits = _digits_for(estimate)
    value, low, high = (f"{x:z.{digits}f}" for x in (estimate.value, estimate.low, estimate.high))
    return value, f"{low} to {high}"


def _digits_for(estimate: "Estimate | Difference") -> int:
    """Enough places that the interval's ends differ from the value."""
    needed = math.ceil(-math.log10((estimate.high - estimate.low) / 5 or 1))
    size = max(estimate.high, -estimate.low)
    return min(max(needed, _USUAL_DIGITS - (size > 1) - (size >= 10)), _MOST_DIGITS)


def brief(estimate: "Estimate | Difference") -> str:
    value, interval = numbers(estimate)
    return f"{value} ({interval})" if interval else value


def estimate_text(estimate: "Estimate | Difference") -> str:
    value, interval = numbers(estimate)
    return f"{value} ({interval}, {estimate.method})" if interval else value


def pvalue_text(pvalue: float) -> str:
    return "" if math.isnan(pvalue) else "< 1e-15" if pvalue < 1e-15 else f"{pvalue:.2g}"


def rows_used(result: "OfRows") -> str:
    text = (
        f"{result.n:,} {'weighted ' * result.weighted}rows, {result.n_positive:,} positive "
        f"({100 * result.n_positive / max(result.n, 1):.3g}%, label {result.pos_label!r})."
    )
    if result.n_omitted:
        reasons = [f"{n:,} {why}" for n, why in zip(result.omitted, _REASONS, strict=True) if n]
        text += f" Left out: {', '.join(reasons)} ({result.n_omitted_positive:,} known positive)."
    return text


def direction(result: "OfRows") -> str:
    return f"{'higher' if result.greater_is_better else 'lower'} scores rank first"


def ranking_rule(result: "OfRows") -> str:
    last = f", and {result.n_ranked_last:,} without a score rank last, tied"
    return direction(result) + (last if result.n_ranked_last else "")


def threshold_rule(result: "OfRows") -> str:
    return f"score {'>=' if result.greater_is_better else '<='} {result.threshold!s}"


def scheme(options: "Resampling", some_stratified: bool = False) -> Summary:
    if not options.n_resamples:
        return []
    if options.n_groups is not None:
        drawn = f"{options.n_groups:,} whole groups"
    elif some_stratified:
        drawn = "the rows (within each class where one is small)"
    else:
        drawn = f"the rows ({'within each class' if options.stratified else 'not stratified'})"
    return [
        f"{_INTERVALS.get(options.method, 'Intervals')} from {options.n_resamples:,} bootstrap "
        f"resamples of {drawn}, seed {options.seed}."
    ]


def as_text(summary: Summary) -> str:
    return "\n\n".join(
        _text_table(part) if isinstance(part, Table) else textwrap.fill(part, _LINE)
        for part in summary
    )


def _text_table(table: Table) -> str:
    """A table that is too wide goes on below, with its labels repeated."""
    columns = []
    for index, (heading, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        width = max(map(len, [heading, *cells]))
        pad = str.ljust if index < table.n_labels else str.rjust
        columns.append([pad(cell, width) for cell in (heading, "-" * width, *cells)])
    labels = columns[: table.n_labels]
    blocks = [list(labels)]
    for column in columns[table.n_labels :]:
        width = len("  ".join(cells[0] for cells in [*blocks[-1], column]))
        if width > _WIDEST_TABLE and len(blocks[-1]) > len(labels):
            blocks.append(list(labels))
        blocks[-1].append(column)
    return "\n\n".join(
        "\n".join("  ".join(line).rstrip() for line in zip(*block, strict=True)) for block in blocks
    )


def as_html(summary: Summary) -> str:
    parts = (
        _html_table(part) if isinstance(part, Table) else f"<p>{html.escape(part)}</p>"
        for part in summary
    )
    return f"<div>{''.join(parts)}</div>"


def _html_table(table: Table) -> str:
    def line(cells: list[str], tag: str) -> str:
        sides = ["left"] * table.n_labels + ["right"] * (len(cells) - table.n_labels)
        return "".join(
            f'<{tag} style="text-align:{side};padding:0.2em 0.7em">{html.escape(cell)}</{tag}>'
            for cell, side in zip(cells, sides, strict=True)
        )

    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in table.rows)
    return f"<table><thead><tr>{line(table.header, 'th')}</tr></thead><tbody>{body}</tbody></table>"
