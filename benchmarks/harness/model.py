"""What a benchmark is made of, and what running it gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

Call = Callable[[], Any]
Answer = Mapping[str, Any]
Unit = Literal["seconds", "bytes a row"]


class Draw(NamedTuple):
    """A request for one input. Equal requests give equal inputs, in any process."""

    rows: int
    seed: int
    directory: Path  # for inputs that are files; removed after the case


@dataclass(frozen=True)
class Contender:
    """One library's way to do a job.

    It travels to a child process, so its functions are module-level ones or partials of them.
    """

    name: str
    prepare: Callable[[Any], Call]  # imports and builds containers; only its result is timed
    read: Callable[[Any], Answer]  # names the numbers in the call's output, untimed
    scale: float = 1.0  # where the call does a fraction of the job
    note: str = ""
    stages: Callable[[Any], Mapping[str, float]] | None = None  # seconds by stage, in the output


@dataclass(frozen=True)
class Reading:
    """A contender's cost and answer, or the reason that it has neither."""

    cost: float | None = None
    answer: Answer = field(default_factory=dict)
    absence: str = ""
    stages: Mapping[str, float] = field(default_factory=dict)


class Bound(Protocol):
    """A target or a goal."""

    def verdict(self, ours: float, peers: Mapping[str, float | None]) -> str: ...


class Cell(NamedTuple):
    """A place in a grid, which shows only each case's ratio to its one peer."""

    grid: str
    row: str
    column: str


@dataclass(frozen=True)
class Case:
    """One row of a table, or one cell of a grid."""

    name: str
    rows: int
    inputs: Callable[[Draw], Any]  # hashable, so that the peers share one copy of its inputs
    ours: Contender
    peers: Sequence[Contender]  # scikit-learn first
    target: Bound
    goal: Bound | None = None
    # For whole processes: this many runs on one input, in place of warming up and calibrating.
    launches: int | None = None
    cell: Cell | None = None


@dataclass(frozen=True)
class Section:
    """One table of the report."""

    key: str
    title: str
    description: str
    cases: Sequence[Case]
    position: int
    unit: Unit = "seconds"
    # For a grid: variables that libraries read as they load, so it runs in a new process.
    environment: Mapping[str, str] = field(default_factory=dict)

    def columns(self) -> dict[tuple[str, str], list[Case]]:
        """The cells by grid and column. Those of one column share their inputs."""
        found: dict[tuple[str, str], list[Case]] = {}
        for case in self.cases:
            if case.cell:
                found.setdefault((case.cell.grid, case.cell.column), []).append(case)
        return found


@dataclass(frozen=True)
class Result:
    """A measured case. `disagreements` says, by peer, where its answer is not fastroc's."""

    case: Case
    cost: float
    peers: Mapping[str, float | None]
    absences: Mapping[str, str]
    disagreements: Mapping[str, str]
    stages: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by contender
