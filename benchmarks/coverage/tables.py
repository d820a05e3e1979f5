"""Each study, as the Markdown that the manual shows. Cells are logged as they finish."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.coverage import bands, comparisons, intervals, thresholds
from benchmarks.coverage.designs import CELLS_BY_SIZE, GROUPED, Effort, Rows, grid
from benchmarks.coverage.intervals import Outcome

_TARGET = 0.93
_RARE = 0.1
_FEWEST_DEFINED = 0.1  # Of a cell's samples; with fewer, a metric's coverage is mostly noise.
_SCREEN = "roc_auc", "average_precision", "ef@0.01", "bedroc@20"
_BAND_RESAMPLES = 2000  # A simultaneous band reads far tails, so it gets evaluate's default.
_BAND_SIMULATIONS_DIVISOR = 16

log = logging.getLogger(__name__)


def of_rows(effort: Effort) -> str:
    cells = []
    for design in grid(effort.seed):
        cells.append((design, outcomes := intervals.simulate(design, effort)))
        log.info("%s, %s threshold: %s", design, design.threshold, outcomes)
    by_metric = {
        name: [
            (design, outcomes[name])
            for design, outcomes in cells
            if outcomes[name].n_defined >= _FEWEST_DEFINED * effort.n_simulations
        ]
        for name in cells[0][1]
    }
    header = "Metric", "Worst cell", "Mean", "Cells under 93%", "Width", "Width, rare positives"
    overall = _table(header, (_over_the_grid(name, found) for name, found in by_metric.items()))
    by_size = (
        [f"{size:,}", *(_at_size(by_metric[name], size) for name in _SCREEN)]
        for size in CELLS_BY_SIZE
    )
    return f"{overall}\n\n{_table(['Smaller class', *map(_code, _SCREEN)], by_size)}"


def _over_the_grid(name: str, cells: list[tuple[Rows, Outcome]]) -> list[str]:
    both = np.array([(o.coverage, o.percentile_coverage) for _, o in cells])
    rare = [(design, o) for design, o in cells if design.population.prevalence <= _RARE]
    return [
        _code(name),
        _beside(*both.min(axis=0)),
        _beside(*both.mean(axis=0)),
        "{} ({})".format(*np.sum(both < _TARGET, axis=0)),
        f"{_width_ratio(cells):.2f}",
        f"{_width_ratio(rare):.2f}",
    ]


def _at_size(cells: list[tuple[Rows, Outcome]], size: int) -> str:
    cells = [(design, o) for design, o in cells if design.smaller_class == size]
    worst = np.min([(o.coverage, o.percentile_coverage) for _, o in cells], axis=0)
    return f"{_beside(*worst)}, {_width_ratio(cells):.2f}"


def _width_ratio(cells: list[tuple[Rows, Outcome]]) -> float:
    """Summed width over summed spread, where the estimate varies. Every size counts alike."""
    weights = [(o.spread > intervals.ROUNDING) / CELLS_BY_SIZE[d.smaller_class] for d, o in cells]
    width, spread = np.dot(weights, [(o.width, o.spread) for _, o in cells])
    return float(width / spread)


def of_groups(effort: Effort) -> str:
    rows = []
    for design in GROUPED:
        grouped = intervals.simulate(design, effort)
        log.info("%s: %s", design, grouped)
        shown = _SCREEN[:2]
        plain = intervals.simulate(design, effort, shown, pass_groups=False)
        worst = min(grouped, key=lambda name: grouped[name].coverage)
        rows.append(
            [
                str(design),
                *(_beside(grouped[name].coverage, plain[name].coverage) for name in shown),
                f"{_percent(grouped[worst].coverage)} {_code(worst)}",
                f"{grouped['roc_auc'].width / grouped['roc_auc'].spread:.2f}",
            ]
        )
    return _table(["Sample", "AUC", "AP", "Worst metric", "Width, AUC"], rows)


def of_comparisons(effort: Effort) -> str:
    def row(pair: comparisons.Pair) -> list[str]:
        rates = comparisons.rejections(pair, effort)
        log.info("%s: %s", pair, rates)
        delong, most = rates.pop(comparisons.DELONG, None), max(rates, key=rates.__getitem__)
        return [
            str(pair),
            f"{pair.correlation:g}",
            _percent(rates["roc_auc"]),
            "" if delong is None else _percent(delong),
            "" if pair.second else f"{_percent(rates[most])} {_code(most)}",
        ]

    header = "Correlation", "AUC", "AUC, DeLong", "Worst metric"
    equal = _table(["Equal models", *header], map(row, comparisons.EQUALS))
    unequal = _table(["Unequal models", *header[:-1]], (row(p)[:-1] for p in comparisons.UNEQUALS))
    return f"{equal}\n\n{unequal}"


def of_bands(effort: Effort) -> str:
    n_simulations = -(-effort.n_simulations // _BAND_SIMULATIONS_DIVISOR)
    effort = replace(effort, n_simulations=n_simulations, n_resamples=_BAND_RESAMPLES)
    rows = []
    for design in bands.DESIGNS:
        found = [bands.simulate(design, effort, curve) for curve in ("roc", "pr", "enrichment")]
        log.info("%s: %s", design, found)
        rows.append([str(design), *(" / ".join(map(_percent, each)) for each in found)])
    return _table(["Sample", "ROC", "Precision-recall", "Enrichment"], rows)


def of_thresholds(effort: Effort) -> str:
    flattery, coverage = [], []
    for design in thresholds.DESIGNS:
        found = {aim: thresholds.simulate(design, effort, aim) for aim in thresholds.AIMS}
        log.info("%s: %s", design, found)
        sample = [f"{design.population.auc}", f"{design.n:,}"]
        means = [" / ".join(f"{mean:.3f}" for mean in found[aim][:3]) for aim in found]
        short = [_percent(found[aim].falls_short) for aim in ("sensitivity", "specificity")]
        flattery.append([*sample, *means])
        coverage.append([*sample, *(_percent(each.coverage) for each in found.values()), *short])
    aims = ["Youden's J", "Sensitivity 0.9", "Specificity 0.95"]
    shares = [*(f"Holds, {aim}" for aim in aims), *(f"Falls short, {aim}" for aim in aims[1:])]
    means_table = _table(["AUC", "Rows", *aims], flattery)
    return f"{means_table}\n\n{_table(['AUC', 'Rows', *shares], coverage)}"


STUDIES: dict[str, Callable[[Effort], str]] = {
    "rows": of_rows,
    "groups": of_groups,
    "comparisons": of_comparisons,
    "bands": of_bands,
    "thresholds": of_thresholds,
}


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


def _beside(share: float, baseline: float) -> str:
    return f"{_percent(share)} ({_percent(baseline)})"


def _code(name: str) -> str:
    return f"`{name}`"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
