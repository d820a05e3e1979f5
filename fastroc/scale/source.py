"""Where chunks come from. A driver only has to run a function on each and combine the results."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, Protocol, TypeVar

from fastroc.inputs.arrays import ArrayLike
from fastroc.kernels.runtime import run_tasks

Part = TypeVar("Part")
Task = TypeVar("Task")


class Chunk(NamedTuple):
    """Some rows, at least one. The labels are the first column."""

    columns: Sequence[ArrayLike]
    first_row: int | None = None  # Its place in the whole, for messages, where that is known.


class Source(Protocol):
    def fold(
        self, step: str, work: Callable[[Chunk], Part], combine: Callable[[Part, Part], Part]
    ) -> Part | None:
        """One pass over the rows, named `step` on a progress bar; None if there are none.

        Chunks may be worked on anywhere and combined in any order. `work` pickles, and may carry
        megabytes, so a driver should send it to each process once.
        """


def fold_on_threads(
    tasks: Sequence[Task],
    work: Callable[[Task], Part | None],
    combine: Callable[[Part, Part], Part],
    n_threads: int,
) -> Part | None:
    """Combine the results as they come, so that no more are held than there are threads."""
    held: list[Part] = []

    def work_and_combine(task: Task) -> None:
        if (part := work(task)) is not None:
            try:
                other = held.pop()
            except IndexError:
                held.append(part)
            else:
                held.append(combine(other, part))

    run_tasks(work_and_combine, tasks, n_threads)
    return combined(combine, *held)


def combined(combine: Callable[[Part, Part], Part], *parts: Part | None) -> Part | None:
    """The parts as one. None stands for no rows, among them and as the result."""
    present = [part for part in parts if part is not None]
    return reduce(combine, present) if present else None
