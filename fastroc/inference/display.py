"""Results for people to read: one summary, set as terminal text or as HTML."""

import html
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from fastroc.inference.comparison import Comparison
    from fastroc.inference.differences import Difference
    from fastroc.inference.options import Resampling
    from fastroc.inference.results import Estimate, Evaluation
    from fastroc.inference.target_results import Targets

_LINE = 88
_USUAL_DIGITS, _MOST_DIGITS = 3, 8
_METRICS_ABREAST = 4
_MOST_NAMED = 8
_REASONS = ("without a label", "with zero weight", "without a score")


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    n_labels: int = 1  # The leading columns that hold names, not numbers.


Summary = list[str | Table]  # Paragraphs and tables, in order.


def of_evaluation(result: "Evaluation") -> Summary:
    rows = [[name, *numbers(estimate), estimate.method or ""] for name, estimate in result.items()]
    width = 4 if any(estimate.method for estimate in result.values()) else 2
    header = ["metric", "value", interval_heading(result.resampling), "method"]
    summary: Summary = [
        f"{result.name}: {_rows_used(result)} {_ranking_rule(result).capitalize()}.",
        Table(header[:width], [row[:width] for row in rows]),
        *_cuts(result),
    ]
    if result.confusion:
        tn, fp, fn, tp = _cells(result)
        header = ["actual", "called negative", "called positive"]
        summary += [
            f"Called positive: {_threshold_rule(result)}.",
            Table(header, [["negative", tn, fp], ["positive", fn, tp]]),
        ]
    return summary + _scheme(result.resampling) + notes(result.items(), result.resampling)


def of_comparison(result: "Comparison") -> Summary:
    first = next(iter(result.values()))
    rows = [
        [metric, name, *numbers(model[metric])]
        for metric in first
        for name, model in result.items()
    ]
    summary: Summary = [
        " ".join([_rows_used(first), *_ranking_rules(result.values())]),
        Table(["metric", "model", "value", interval_heading(first.resampling)], rows, 2),
        *_cuts(first),
    ]
    if first.confusion:
        cells = [[name, _threshold_rule(model), *_cells(model)] for name, model in result.items()]
        summary.append(Table(["model", "called positive", *first.confusion], cells, 2))
    summary += differences_table(result.differences, first.resampling, "on the same resamples")
    found = [(f"{name} {m}", e) for name, model in result.items() for m, e in model.items()]
    return (
        summary
        + _scheme(first.resampling)
        + notes([*found, *named(result.differences)], first.resampling)
    )


def of_targets(result: "Targets") -> Summary:
    first, methods = result.first, result.methods
    labels = ["target", "method"][: 1 + result.several_methods]
    entries = [(str(t), m, c[m]) for t, c in result.comparisons.items() for m in methods]
    omitted = sum(found.n_omitted for _, method, found in entries if method == methods[0])
    ranked_last = sum(found.n_ranked_last for _, _, found in entries)
    rules = [_ranking_rule(found, count_last=False) for _, _, found in entries[: len(methods)]]
    opening = f"{len(result):,} targets, with {interval_heading(first.resampling)}s. "
    opening += " ".join(_by_model(methods, rules))
    if first.threshold is not None:
        rules = [f"called positive at {_threshold_rule(e)}" for _, _, e in entries[: len(methods)]]
        opening += " " + " ".join(_by_model(methods, rules))
    if ranked_last:
        opening += f" {ranked_last:,} missing scores rank last, tied."
    summary: Summary = [opening]
    for start in range(0, len(first), _METRICS_ABREAST):
        metrics = list(first)[start : start + _METRICS_ABREAST]
        counts = ["rows", "positive", "left out"][: 0 if start else 2 + bool(omitted)]
        rows = [
            [target, method][: len(labels)]
            + [f"{n:,}" for n in (found.n, found.n_positive, found.n_omitted)][: len(counts)]
            + [brief(found[metric]) for metric in metrics]
            for target, method, found in entries
        ]
        rows += [
            ["mean", method][: len(labels)]
            + [""] * len(counts)
            + [brief(result.mean(metric, method)) for metric in metrics]
            for method in methods
        ]
        summary.append(Table([*labels, *counts, *metrics], rows, len(labels)))
    closing = "A mean's interval is a t interval across the targets."
    if result.undefined:
        closing += (
            f" Undefined for lack of a class, and in no mean: {result.n_undefined:,} of them."
        )
    summary.append(closing)
    summary += differences_table(result.differences, first.resampling, "across the targets")
    found = [(target, e) for target, _, each in entries for e in each.values()]
    found += [(f"mean {m}", result.mean(m, method)) for method in methods for m in first]
    schemes = {each.resampling.stratified for _, _, each in entries if each.curves}
    scheme = _scheme(
        first.resampling,
        "within each class where one is small" if len(schemes) > 1 else None,
        schemes == {True},
    )
    return summary + scheme + notes([*found, *named(result.differences)], first.resampling)


def differences_table(found: "list[Difference]", options: "Resampling", paired: str) -> Summary:
    if not found:
        return []
    width = 6 if len({(each.a, each.b) for each in found}) > 1 else 5
    header = ["metric", "models", "difference", interval_heading(options), "p", "p (Holm)"]
    rows = [
        [d.metric, f"{d.a} - {d.b}", *numbers(d), *map(pvalue_text, (d.pvalue, d.pvalue_adjusted))]
        for d in found
    ]
    return [f"Differences, paired {paired}:", Table(header[:width], [r[:width] for r in rows], 2)]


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

    def about(names: list[str]) -> str:
        rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        return (
            "" if len(names) == len(everything) else f" on {', '.join(names[:_MOST_NAMED])}{rest}"
        )

    return [f"Note{about(list(names))}: {note}" for note, names in subjects.items()]


def interval_heading(options: "Resampling") -> str:
    return f"{100 * options.confidence_level:.10g}% interval"


def numbers(estimate: "Estimate | Difference") -> tuple[str, str]:
    """The value and the interval, to enough places that its ends differ from the value."""
    if math.isnan(estimate.value):
        return "undefined", ""
    if estimate.method is None:
        return format(estimate.value, ".4g" if 0 < abs(estimate.value) < 0.01 else ".4f"), ""
    needed = math.ceil(-math.log10((estimate.high - estimate.low) / 5 or 1))
    size = max(estimate.high, -estimate.low)
    digits = min(max(needed, _USUAL_DIGITS - (size > 1) - (size >= 10)), _MOST_DIGITS)
    value, low, high = (f"{x:z.{digits}f}" for x in (estimate.value, estimate.low, estimate.high))
    return value, f"{low} to {high}"


def brief(estimate: "Estimate | Difference") -> str:
    value, interval = numbers(estimate)
    return f"{value} ({interval})" if interval else value


def estimate_text(estimate: "Estimate | Difference") -> str:
    value, interval = numbers(estimate)
    return f"{value} ({interval}, {estimate.method})" if interval else value


def pvalue_text(pvalue: float) -> str:
    return "" if math.isnan(pvalue) else "< 1e-15" if pvalue < 1e-15 else f"{pvalue:.2g}"


def _rows_used(result: "Evaluation") -> str:
    text = (
        f"{result.n:,} {'weighted ' * result.weighted}rows, {result.n_positive:,} positive "
        f"({100 * result.n_positive / max(result.n, 1):.3g}%, label {result.pos_label!r})."
    )
    if result.n_omitted:
        reasons = [f"{n:,} {why}" for n, why in zip(result.omitted, _REASONS, strict=True) if n]
        text += f" Left out: {', '.join(reasons)} ({result.n_omitted_positive:,} known positive)."
    return text


def _ranking_rule(result: "Evaluation", count_last: bool = True) -> str:
    rule = f"{'higher' if result.greater_is_better else 'lower'} scores rank first"
    if result.n_ranked_last and count_last:
        rule += f", and {result.n_ranked_last:,} without a score rank last, tied"
    return rule


def _ranking_rules(models: "Iterable[Evaluation]") -> list[str]:
    names, rules = zip(*((model.name, _ranking_rule(model)) for model in models), strict=True)
    return _by_model(names, rules)


def _by_model(names: Iterable[str], rules: Iterable[str]) -> list[str]:
    followers = defaultdict(list)
    for name, rule in zip(names, rules, strict=True):
        followers[rule].append(name)
    if len(followers) == 1:
        return [f"{rule[0].upper()}{rule[1:]}." for rule in followers]
    return [f"For {', '.join(models)}, {rule}." for rule, models in followers.items()]


def _threshold_rule(result: "Evaluation") -> str:
    return f"score {'>=' if result.greater_is_better else '<='} {result.threshold}"


def _cuts(result: "Evaluation") -> list[str]:
    cuts = [
        "{} takes the top {k:,} of the rows, and is at most {max:.4g}.".format(name, **e.details)
        for name, e in result.items()
        if "k" in e.details
    ]
    return [" ".join(cuts)] if cuts else []


def _cells(result: "Evaluation") -> list[str]:
    def count(cell: "Estimate") -> str:
        style = ",.5g" if result.weighted and cell.value < 1e4 else ",.0f"
        interval = f" ({cell.low:{style}} to {cell.high:{style}})" if cell.method else ""
        return f"{cell.value:{style}}{interval}"

    return [count(cell) for cell in result.confusion.values()]


def _scheme(
    options: "Resampling", how: str | None = None, stratified: bool | None = None
) -> Summary:
    if not options.n_resamples:
        return []
    stratified = options.stratified if stratified is None else stratified
    drawn = f"the rows ({how or ('within each class' if stratified else 'not stratified')})"
    if options.n_groups is not None:
        drawn = f"{options.n_groups:,} whole groups"
    source = "Intervals" if options.method != "delong" else "The AUC's interval is DeLong's; others"
    return [
        f"{source} from {options.n_resamples:,} bootstrap resamples of {drawn}, "
        f"seed {options.seed}."
    ]


def as_text(summary: Summary) -> str:
    return "\n\n".join(
        _text_table(part) if isinstance(part, Table) else textwrap.fill(part, _LINE)
        for part in summary
    )


def _text_table(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if column < table.n_labels else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in [table.header, ["-" * width for width in widths], *table.rows]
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
