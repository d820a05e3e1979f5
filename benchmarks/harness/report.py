"""Results as Markdown tables, padded so that they also read well in a terminal."""

from collections.abc import Sequence

from benchmarks.harness.model import Bound, Result, Section, Unit
from benchmarks.harness.targets import MISSED, times


def render(section: Section, results: Sequence[Result]) -> str:
    """A section's table, with the notes on its peers."""
    if results[0].case.cell:
        return _grids(results)
    peers = list(dict.fromkeys(name for result in results for name in result.peers))
    header = ["case", "fastroc", *peers, "target", "goal", "answers"]
    table = _table(header, [_row(result, peers, section.unit) for result in results])
    return "\n\n".join(filter(None, [table, _stages(results), "\n".join(_notes(results))]))


def _stages(results: Sequence[Result]) -> str:
    timed = [(r.case.name, *entry) for r in results for entry in r.stages.items()]
    stages = list(dict.fromkeys(stage for _, _, seconds in timed for stage in seconds))
    rows = [
        [case, name, *(_amount(seconds[s], "seconds") if s in seconds else "" for s in stages)]
        for case, name, seconds in timed
    ]
    return _table(["by stage", "", *stages], rows) if rows else ""


def _grids(results: Sequence[Result]) -> str:
    grids: dict[str, dict[str, dict[str, str]]] = {}
    for result in results:
        assert result.case.cell
        grid, row, column = result.case.cell
        grids.setdefault(grid, {}).setdefault(row, {})[column] = _grid_cell(result)
    tables = []
    for title, rows in grids.items():
        columns = list(dict.fromkeys(r.case.cell.column for r in results if r.case.cell))
        lines = [[row, *(cells.get(each, "") for each in columns)] for row, cells in rows.items()]
        tables.append(_table([title, *columns], lines))
    worst = min(results, key=_ratio)
    summary = (
        f"Worst of {len(results)} cells: {worst.case.name}, at {_amount(worst.cost, 'seconds')}. "
        f"Target {_bound_cell(worst.case.target, worst)}. Cells that miss it, in bold: "
        f"{sum(map(_missed, results))}. "
        f"Answers that differ: {sum(bool(result.disagreements) for result in results)}."
    )
    return "\n\n".join(filter(None, [*tables, summary, "\n".join(_notes(results))]))


def _grid_cell(result: Result) -> str:
    if result.disagreements:
        return "DIFFER"
    return f"**{times(_ratio(result))}**" if _missed(result) else times(_ratio(result))


def _ratio(result: Result) -> float:
    (cost,) = result.peers.values()
    assert cost is not None
    return cost / result.cost


def _missed(result: Result) -> bool:
    return result.case.target.verdict(result.cost, result.peers).startswith(MISSED)


def _row(result: Result, peers: Sequence[str], unit: Unit) -> list[str]:
    return [
        result.case.name,
        _amount(result.cost, unit),
        *(_peer_cell(result, name, unit) for name in peers),
        _bound_cell(result.case.target, result),
        _bound_cell(result.case.goal, result),
        _answers_cell(result),
    ]


def _peer_cell(result: Result, name: str, unit: Unit) -> str:
    cost = result.peers.get(name)
    if cost is None:
        return result.absences.get(name, "")
    if unit != "seconds":
        return _amount(cost, unit)
    scaled = any(peer.name == name and peer.scale != 1 for peer in result.case.peers)
    return f"{'≈' * scaled}{_amount(cost, unit)} ({times(cost / result.cost)})"


def _bound_cell(bound: Bound | None, result: Result) -> str:
    return f"{bound}: {bound.verdict(result.cost, result.peers)}" if bound else ""


def _answers_cell(result: Result) -> str:
    if result.disagreements:
        return "DIFFER"
    return "unchecked" if len(result.absences) == len(result.peers) else "agree"


def _notes(results: Sequence[Result]) -> list[str]:
    cases_by_note: dict[tuple[str, str], list[str]] = {}
    for result in results:
        remarks = [(peer.name, peer.note) for peer in result.case.peers if peer.note]
        for remark in [*remarks, *result.disagreements.items()]:
            cases_by_note.setdefault(remark, []).append(result.case.name)
    return [
        f"- {peer}{'' if len(cases) == len(results) else _listed(cases)}: {note}."
        for (peer, note), cases in cases_by_note.items()
    ]


def _listed(cases: Sequence[str]) -> str:
    return f" ({'; '.join(cases)})"


def _amount(cost: float, unit: Unit) -> str:
    if unit == "bytes a row":
        return f"{cost:.1f} B"
    for symbol, size in [("µs", 1e-6), ("ms", 1e-3)]:
        if cost < 999.5 * size:
            return f"{cost / size:.3g} {symbol}"
    return f"{cost:.3g} s" if cost < 100 else f"{cost:,.0f} s"


def _table(header: list[str], rows: list[list[str]]) -> str:
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    padded = []
    for title, *cells in columns:
        width = max(map(len, [title, *cells]))
        padded.append([cell.ljust(width) for cell in [title, "-" * width, *cells]])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded, strict=True))
