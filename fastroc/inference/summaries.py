"""What an evaluation, a comparison and a set of targets say when printed."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from fastroc.inference.display import (
    Summary,
    Table,
    brief,
    confusion_table,
    count,
    differences_table,
    direction,
    interval_heading,
    named,
    notes,
    numbers,
    ranking_rule,
    rows_used,
    scheme,
    threshold_rule,
)

if TYPE_CHECKING:
    from fastroc.inference.comparison import Comparison
    from fastroc.inference.results import Estimate, Evaluation
    from fastroc.inference.targets.results import Targets


def of_evaluation(result: "Evaluation") -> Summary:
    header = ["metric", "value", interval_heading(result.resampling), "method"]
    rows = [[name, *numbers(estimate), estimate.method or ""] for name, estimate in result.items()]
    summary: Summary = [
        f"{result.name}: {rows_used(result)} {_by_model([result], ranking_rule)}",
        Table(header, rows).without_blank_columns(),
        *_cuts(result),
    ]
    if result.confusion:
        summary += [f"Called positive: {threshold_rule(result)}.", confusion_table(_cells(result))]
    return summary + _scheme([result]) + notes(result.items(), result.resampling)


def of_comparison(result: "Comparison") -> Summary:
    first = next(iter(result.values()))
    options = first.resampling
    estimates = [(m, name, model[m]) for m in first for name, model in result.items()]
    rows = [[metric, name, *numbers(estimate)] for metric, name, estimate in estimates]
    summary: Summary = [
        f"{rows_used(first)} {_by_model(result.values(), ranking_rule)}",
        Table(
            ["metric", "model", "value", interval_heading(options)], rows, 2
        ).without_blank_columns(),
        *_cuts(first),
    ]
    if first.confusion:
        cells = [[name, threshold_rule(model), *_cells(model)] for name, model in result.items()]
        summary.append(Table(["model", "called positive", *first.confusion], cells, 2))
    noted = [(f"{name} {metric}", estimate) for metric, name, estimate in estimates]
    return [
        *summary,
        *differences_table(result.differences, options, "on the same rows"),
        *_scheme([first]),
        *notes([*noted, *named(result.differences)], options),
    ]


def of_targets(result: "Targets") -> Summary:
    options = result.first.resampling
    each = [(str(t), model) for t, found in result.comparisons.items() for model in found.values()]
    means = {name: {m: result.mean(m, name) for m in result.first} for name in result.methods}
    about_means = "A mean's interval is a t interval across the targets."
    if n_undefined := result.n_undefined:
        about_means += f" Undefined for lack of a class, and in no mean: {n_undefined:,} of them."
    noted = [(target, estimate) for target, model in each for estimate in model.values()]
    noted += [(f"mean {m}", mean) for found in means.values() for m, mean in found.items()]
    return [
        _about_targets(result),
        _targets_table(each, means, result.several_methods),
        about_means,
        *differences_table(result.differences, options, "across the targets"),
        *_scheme(model for _, model in each),
        *notes([*noted, *named(result.differences)], options),
    ]


def _about_targets(result: "Targets") -> str:
    first, comparisons = result.first, list(result.comparisons.values())
    models = comparisons[0].values()
    sentences = [
        f"{len(result):,} target{'s' * (len(result) > 1)}{' of weighted rows' * first.weighted}, "
        f"with {interval_heading(first.resampling)}s.",
        _by_model(models, direction),
    ]
    if first.threshold is not None:
        sentences.append(_by_model(models, lambda m: f"called positive at {threshold_rule(m)}"))
    if ranked_last := sum(m.n_ranked_last for found in comparisons for m in found.values()):
        sentences.append(f"{ranked_last:,} missing scores rank last, tied.")
    return " ".join(sentences)


def _targets_table(
    each: "list[tuple[str, Evaluation]]",
    means: "dict[str, dict[str, Estimate]]",
    several_methods: bool,
) -> Table:
    any_left_out = any(model.n_omitted for _, model in each)
    labels = ["target", "method"] if several_methods else ["target"]
    counts = ["rows", "positive", "left out"] if any_left_out else ["rows", "positive"]

    def row(names: list[str], sizes: list[str], estimates: "Iterable[Estimate]") -> list[str]:
        return [*names[: len(labels)], *sizes[: len(counts)], *map(brief, estimates)]

    rows = [
        row([target, m.name], [f"{n:,}" for n in (m.n, m.n_positive, m.n_omitted)], m.values())
        for target, m in each
    ]
    rows += [row(["mean", name], [""] * len(counts), mean.values()) for name, mean in means.items()]
    return Table([*labels, *counts, *each[0][1]], rows, len(labels))


def _by_model(models: "Iterable[Evaluation]", rule_of: "Callable[[Evaluation], str]") -> str:
    """A sentence for each rule; it names the models unless they all follow it."""
    followers = defaultdict(list)
    for model in models:
        followers[rule_of(model)].append(model.name)
    if len(followers) == 1:
        (rule,) = followers
        return f"{rule[0].upper()}{rule[1:]}."
    return " ".join(f"For {', '.join(names)}, {rule}." for rule, names in followers.items())


def _cuts(result: "Evaluation") -> list[str]:
    cuts = [_cut(name, estimate) for name, estimate in result.items() if "k" in estimate.details]
    return [" ".join(cuts)] if cuts else []


def _cells(result: "Evaluation") -> list[str]:
    def text(cell: "Estimate") -> str:
        value, low, high = (count(x, result.weighted) for x in (cell.value, cell.low, cell.high))
        return f"{value} ({low} to {high})" if cell.method else value

    return [text(cell) for cell in result.confusion.values()]


def _scheme(results: "Iterable[Evaluation]") -> Summary:
    """How the intervals were made, for results whose options differ at most in stratifying."""
    defined = [result for result in results if result.curves]
    if not defined:
        return []
    first, options = defined[0], defined[0].resampling
    mixed = len({result.resampling.stratified for result in defined}) > 1
    if options.method != "delong" or "roc_auc" not in first:
        return scheme(options, mixed)
    others = len(first) > 1 or first.confusion
    return ["The AUC's interval is DeLong's.", *(scheme(options, mixed) if others else [])]


def _cut(name: str, estimate: "Estimate") -> str:
    top, most = estimate.details["k"], estimate.details["max"]
    text = f"{name} takes the top {top:,} of the rows; a perfect ranking of them gets {most:.4g}."
    if estimate.high > most:
        text += " Its interval goes higher, as another sample may have fewer positives."
    return text
