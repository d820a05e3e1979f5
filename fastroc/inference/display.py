"""Results for people to read: one summary, set as terminal text or as notebook HTML."""

import html
import math
import textwrap
from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from fastroc.inference.results import Estimate, Evaluation

_LINE = 88
_USUAL_DIGITS, _MOST_DIGITS = 3, 8
_REASONS = ("without a label", "with zero weight", "without a score")


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]


Summary = list[str | Table]  # Paragraphs and tables, in order.


def summarise(result: "Evaluation") -> Summary:
    level = f"{100 * result.resampling.confidence_level:.10g}%"
    rows = [[name, *_numbers(estimate), estimate.method or ""] for name, estimate in result.items()]
    width = 4 if result.resampling.n_resamples else 2
    header = ["metric", "value", f"{level} interval", "method"]
    summary: Summary = [_rows_used(result), Table(header[:width], [row[:width] for row in rows])]
    cuts = [
        "{} takes the top {k:,} of the rows, and is at most {max:.4g}.".format(
            name, **found.details
        )
        for name, found in result.items()
        if "k" in found.details
    ]
    if cuts:
        summary.append(" ".join(cuts))
    if result.confusion:
        rule = ">=" if result.greater_is_better else "<="
        tn, fp, fn, tp = (_count(cell, result.weighted) for cell in result.confusion.values())
        summary += [
            f"Called positive: score {rule} {result.threshold}.",
            Table(
                ["actual", "called negative", "called positive"],
                [["negative", tn, fp], ["positive", fn, tp]],
            ),
        ]
    if result.resampling.n_resamples:
        scheme = "within each class" if result.resampling.stratified else "not stratified"
        summary.append(
            f"Intervals from {result.resampling.n_resamples:,} bootstrap resamples of the rows "
            f"({scheme}), seed {result.resampling.seed}."
        )
    return summary + _notes(result)


def estimate_text(estimate: "Estimate") -> str:
    value, interval = _numbers(estimate)
    return f"{value} ({interval}, {estimate.method})" if estimate.method else value


def _rows_used(result: "Evaluation") -> str:
    text = (
        f"{result.name}: {result.n:,} {'weighted ' * result.weighted}rows, {result.n_positive:,} "
        f"positive ({100 * result.n_positive / result.n:.3g}%, label {result.pos_label!r}); "
        f"{'higher' if result.greater_is_better else 'lower'} scores rank first."
    )
    if result.n_omitted:
        reasons = [f"{n:,} {why}" for n, why in zip(result.omitted, _REASONS, strict=True) if n]
        text += f" Left out: {', '.join(reasons)} ({result.n_omitted_positive:,} known positive)."
    if result.n_ranked_last:
        text += f" Ranked last, tied: {result.n_ranked_last:,} without a score."
    return text


def _notes(result: "Evaluation") -> list[str]:
    names_by_note = defaultdict(list)
    for name, estimate in result.items():
        if estimate.note and (result.resampling.n_resamples or math.isnan(estimate.value)):
            names_by_note[estimate.note].append(name)
    return [
        f"Note: {note}" if len(names) == len(result) else f"Note on {', '.join(names)}: {note}"
        for note, names in names_by_note.items()
    ]


def _numbers(estimate: "Estimate") -> tuple[str, str]:
    """The value and the interval, to enough places that its ends differ from the value."""
    if math.isnan(estimate.value):
        return "undefined", ""
    if estimate.method is None:
        return f"{estimate.value:.4g}" if 0 < estimate.value < 0.01 else f"{estimate.value:.4f}", ""
    needed = math.ceil(-math.log10((estimate.high - estimate.low) / 5 or 1))
    usual = _USUAL_DIGITS - (estimate.high > 1) - (estimate.high >= 10)
    digits = min(max(needed, usual), _MOST_DIGITS)
    value, low, high = (f"{x:.{digits}f}" for x in (estimate.value, estimate.low, estimate.high))
    return value, f"{low} to {high}"


def _count(cell: "Estimate", weighted: bool) -> str:
    style = ",.5g" if weighted and cell.value < 1e4 else ",.0f"
    interval = f" ({cell.low:{style}} to {cell.high:{style}})" if cell.method else ""
    return f"{cell.value:{style}}{interval}"


def as_text(summary: Summary) -> str:
    return "\n\n".join(
        _text_table(part) if isinstance(part, Table) else textwrap.fill(part, _LINE)
        for part in summary
    )


def _text_table(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    lines = [table.header, ["-" * width for width in widths], *table.rows]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in lines
    )


def as_html(summary: Summary) -> str:
    parts = (
        _html_table(part) if isinstance(part, Table) else f"<p>{html.escape(part)}</p>"
        for part in summary
    )
    return f"<div>{''.join(parts)}</div>"


def _html_table(table: Table) -> str:
    def line(cells: list[str], tag: str) -> str:
        first, *rest = map(html.escape, cells)
        others = "".join(
            f'<{tag} style="text-align:right;padding-left:1.5em">{cell}</{tag}>' for cell in rest
        )
        return f'<tr><th style="text-align:left">{first}</th>{others}</tr>'

    body = "".join(line(row, "td") for row in table.rows)
    return f"<table><thead>{line(table.header, 'th')}</thead><tbody>{body}</tbody></table>"
