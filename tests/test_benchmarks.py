"""Every benchmark case runs, untimed and tiny; and the harness reports what happened."""

import importlib
import os
import sys
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks import programs
from benchmarks.cases import SECTIONS
from benchmarks.contenders import SKLEARN
from benchmarks.harness import document, memory
from benchmarks.harness.agreement import Interval, disagreement
from benchmarks.harness.child import Child
from benchmarks.harness.model import Contender, Draw, Reading, Result
from benchmarks.harness.report import render
from benchmarks.harness.targets import AtMost, Faster, NoSlower
from tests.drop_in.table import SHARED

ROWS = 300
CASES = [
    pytest.param(case, id=f"{section.key}: {case.name}")
    for section in SECTIONS
    for case in section.cases
    if not case.cell
]
GRID = next(section for section in SECTIONS if section.key == "grid")
# The other sizes are the same calls.
COLUMNS = {
    f"{section.key}: {column}": cases
    for section in SECTIONS
    for (_, column), cases in section.columns().items()
}


def labels_and_scores(made):
    if isinstance(made, tuple):
        return made[:2]
    if made.suffix == ".csv":
        return np.loadtxt(made, delimiter=",", skiprows=1, unpack=True)
    with np.load(made) as arrays:
        return list(arrays.values())


@pytest.mark.parametrize("case", CASES)
def test_case_gives_the_right_answer(case, tmp_path, monkeypatch):
    # Compiling everything again would take most of a minute, so the usual cache stays.
    launch = programs.launch
    monkeypatch.setattr(programs, "launch", lambda command, **_: launch(command))
    made = case.inputs(Draw(ROWS, 0, tmp_path))
    ours = case.ours.read(case.ours.prepare(made)())

    peer = case.peers[0]
    quick = peer.name == SKLEARN and peer.scale == 1 and not case.launches
    if "RDKit" in peer.name or quick or "roc_auc" not in ours:
        expected = peer.read(peer.prepare(made)())
    else:
        expected = {"roc_auc": roc_auc_score(*labels_and_scores(made))}
    assert disagreement(ours, expected) == ""
    costs = {peer.name: 1.0 for peer in case.peers}
    assert case.name in render(SECTIONS[0], [Result(case, 1.0, costs, {}, {})])


@pytest.mark.parametrize("cases", COLUMNS.values(), ids=COLUMNS)
def test_grid_column_gives_the_right_answers(cases, tmp_path):
    made = cases[0].inputs(Draw(ROWS, 0, tmp_path))
    for case in cases:
        ours, theirs = (each.prepare(made) for each in (case.ours, *case.peers))
        assert ours.func.__module__.startswith("fastroc."), case.name
        assert disagreement(case.ours.read(ours()), case.peers[0].read(theirs())) == "", case.name


def test_grid_has_every_function_that_replaces_one():
    assert {case.cell.row for case in GRID.cases} == {function.name for function in SHARED}


def test_grid_names_its_worst_cell_and_marks_misses_and_wrong_answers():
    fast, slow, wrong = GRID.cases[:3]
    text = render(
        GRID,
        [
            Result(fast, 1.0, {SKLEARN: 40.0}, {}, {}),
            Result(slow, 2.0, {SKLEARN: 3.0}, {}, {}),
            Result(wrong, 1.0, {SKLEARN: 9.0}, {}, {SKLEARN: "x is 1"}),
        ],
    )
    rows = [line.replace("|", "").split() for line in text.splitlines()[2:5]]
    assert rows == [[fast.cell.row, "40x"], [slow.cell.row, "**1.5x**"], [wrong.cell.row, "DIFFER"]]
    assert f"Worst of 3 cells: {slow.name}, at 2 s. Target 2x {SKLEARN}: MISSED (1.5x)" in text


def test_first_call_has_an_empty_cache_and_may_write_bytecode(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    source = (
        "import os, sys; print(os.listdir(os.environ['FASTROC_CACHE_DIR']), "
        "sys.dont_write_bytecode); open(os.environ['FASTROC_CACHE_DIR'] + '/kernel', 'w')"
    )
    call = programs.script_with_empty_cache(source, tmp_path)
    assert [call(), call()] == ["[] False\n"] * 2


@pytest.mark.parametrize(
    ("ours", "theirs", "agree"),
    [
        (0.8, 0.8 + 1e-12, True),
        (0.8, 0.8 + 1e-7, False),
        (0.8, np.nan, False),
        ([0.0, np.inf], [0.0, np.inf], True),
        ([1.0], [1.0, 1.0], False),
        (Interval(0.78, 0.82, 2000), Interval(0.781, 0.819, 2000), True),
        (Interval(0.78, 0.82, 2000), Interval(0.785, 0.825, 2000), False),
        (Interval(0.70, 0.90, 2000), Interval(0.78, 0.82, 100), False),
        (Interval(0.78, 0.82, 2000), Interval(0.799, 0.801, 8), True),
    ],
)
def test_agreement(ours, theirs, agree):
    assert (disagreement({"x": ours}, {"x": theirs}) == "") == agree


def test_answers_with_nothing_in_common_do_not_agree():
    assert disagreement({"x": 1}, {"y": 1}) == "nothing to compare"


@pytest.mark.parametrize(
    ("bound", "peers", "verdict"),
    [
        (Faster(5), {"a": 20, "b": 12}, "met (6x)"),
        (Faster(5), {"a": 20, "b": 8}, "MISSED (4x)"),
        (Faster(5), {"a": 20, "b": None}, "unknown (10x)"),
        (Faster(5, "a"), {"a": 20, "b": None}, "met (10x)"),
        (Faster(5, "b"), {"a": 20, "b": None}, "unknown"),
        (NoSlower(3, "a"), {"a": 1}, "met (2x)"),
        (NoSlower(3, "a"), {"a": 0.5}, "MISSED (4x)"),
        (AtMost(1, "s"), {}, "MISSED"),
    ],
)
def test_verdict(bound, peers, verdict):
    assert bound.verdict(2, peers) == verdict


def test_missing_crashed_and_hung_peers_are_reported():
    with closing(Child(timeout=60)) as child:
        missing = child.run(partial(importlib.import_module, "no_such_peer"))
        assert missing.absence == "no_such_peer not installed"
        assert child.run(partial(os._exit, 1)).absence == "crashed"
        assert child.run(partial(Reading, 1.5)).cost == 1.5
        child.timeout = 0.05
        assert child.run(partial(time.sleep, 60)).absence == "no result in 0.05 s"


@pytest.mark.skipif(not memory.can_weigh(), reason=f"no peak memory count on {sys.platform}")
def test_weighing_sees_a_temporary_copy(tmp_path):
    copier = Contender("copier", lambda sample: lambda: sample.scores.copy().size, lambda _: {})
    case = replace(SECTIONS[0].cases[0], rows=10**6)
    assert memory.weigh(copier, case, tmp_path).cost == pytest.approx(8, abs=2.5)


def test_a_partial_run_refreshes_only_the_sections_that_it_completed(tmp_path):
    def results(cases):
        return [
            Result(case, 1.0, {peer.name: 2.0 for peer in case.peers}, {}, {}) for case in cases
        ]

    page, (first, second, third) = tmp_path / "page.md", SECTIONS[:3]
    document.refresh(page, SECTIONS, {s.key: results(s.cases) for s in SECTIONS}, "OLD RUN")
    before = page.read_text(encoding="utf-8")
    measured = {second.key: results(second.cases), third.key: results(third.cases[:1])}

    assert document.refresh(page, SECTIONS, measured, "NEW RUN") == [second.key]
    after = page.read_text(encoding="utf-8")
    assert after.count("NEW RUN") == 1
    assert after.index(first.title) < after.index("NEW RUN") < after.index(third.title)
    assert after.replace("NEW RUN", "OLD RUN") == before
