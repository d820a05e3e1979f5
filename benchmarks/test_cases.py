"""Measures every case. Only a wrong answer fails."""

import multiprocessing
import os
import re
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest

from benchmarks.cases import SECTIONS
from benchmarks.harness import memory, timing
from benchmarks.harness.agreement import disagreement
from benchmarks.harness.child import Child
from benchmarks.harness.model import Case, Contender, Reading, Result, Section, Unit

Measured = dict[str, list[Result]]


def _cases(unit: Unit) -> list[Any]:
    return [
        pytest.param(section, case, id=f"{section.key}-{_slug(case.name)}")
        for section in SECTIONS
        if section.unit == unit
        for case in section.cases
        if not case.cell
    ]


def _slug(name: str) -> str:
    """A name in the characters that `-k` accepts."""
    return "-".join(re.findall(r"[\w.]+", re.sub(r",(?=\d)", "", name).replace("10^", "1e")))


@pytest.mark.parametrize(("section", "case"), _cases("seconds"))
def test_time(
    section: Section, case: Case, benchmark: Any, child: Child, directory: Path, measured: Measured
) -> None:
    benchmark.group = section.key
    ours = timing.time_ours(benchmark, case, directory)
    peers = {
        peer.name: child.run(partial(timing.time_peer, peer, case, directory))
        for peer in case.peers
    }
    benchmark.extra_info["peer_seconds"] = {name: peer.cost for name, peer in peers.items()}
    assert not _record(measured, section, case, ours, peers)


@pytest.mark.parametrize(
    ("section", "cases"),
    [
        pytest.param(section, cases, id=f"{section.key}-{_slug(' '.join(column))}")
        for section in SECTIONS
        for column, cases in section.columns().items()
    ],
)
def test_column(section: Section, cases: list[Case], directory: Path, measured: Measured) -> None:
    if section.environment:
        spawn = multiprocessing.get_context("spawn")
        with patch.dict(os.environ, section.environment), ProcessPoolExecutor(1, spawn) as fresh:
            readings = fresh.submit(timing.time_column, cases, directory).result()
    else:
        readings = timing.time_column(cases, directory)
    wrong = {}
    for case, (ours, theirs) in zip(cases, readings, strict=True):
        if differences := _record(measured, section, case, ours, {case.peers[0].name: theirs}):
            wrong[case.name] = differences
    assert not wrong


@pytest.mark.skipif(not memory.can_weigh(), reason="peak memory is read from Linux with glibc")
@pytest.mark.parametrize(("section", "case"), _cases("bytes a row"))
def test_peak(
    section: Section, case: Case, child: Child, directory: Path, measured: Measured
) -> None:
    def weigh(contender: Contender) -> Reading:
        with closing(Child(child.timeout)) as fresh:
            return fresh.run(partial(memory.weigh, contender, case, directory))

    peers = {peer.name: weigh(peer) for peer in case.peers}
    assert not _record(measured, section, case, weigh(case.ours), peers)


def _record(
    measured: Measured, section: Section, case: Case, ours: Reading, peers: dict[str, Reading]
) -> dict[str, str]:
    """Keep the result, and return how each peer's answer differs from fastroc's."""
    assert ours.cost is not None, f"fastroc: {ours.absence}"
    disagreements = {
        name: difference
        for name, peer in peers.items()
        if not peer.absence and (difference := disagreement(ours.answer, peer.answer))
    }
    costs = {name: peer.cost for name, peer in peers.items()}
    absences = {name: peer.absence for name, peer in peers.items() if peer.absence}
    readings = {case.ours.name: ours, **peers}
    stages = {name: reading.stages for name, reading in readings.items() if reading.stages}
    result = Result(case, ours.cost, costs, absences, disagreements, stages)
    measured.setdefault(section.key, []).append(result)
    return disagreements
