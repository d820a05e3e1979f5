"""A pass over chunks as a Dask graph.

Each step is one layer of tasks. `dask.delayed` would make a layer of every task, and Dask takes
time quadratic in the layers.
"""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fastroc.scale.source import Chunk, Part, combined

_FAN_IN = 4


class Ref(NamedTuple):
    """As an argument of a call, the result of another task."""

    key: Any


class Blocks(NamedTuple):
    """Results yet to be computed, in order."""

    graph: Any  # A HighLevelGraph.
    refs: list[Ref]

    @staticmethod
    def of(delayed: Sequence[Any]) -> "Blocks":
        """From a collection's `to_delayed()`, whose items share one graph."""
        return Blocks(delayed[0].dask, [Ref(each.key) for each in delayed])

    @staticmethod
    def flattened(delayed: Sequence[Any]) -> "Blocks":
        """From separate calls of `dask.delayed`."""
        from dask.highlevelgraph import HighLevelGraph

        tasks = {key: task for each in delayed for key, task in each.dask.items()}
        graph = HighLevelGraph.from_collections(f"flattened-{uuid.uuid4().hex}", tasks)
        return Blocks(graph, [Ref(each.key) for each in delayed])

    def compute(self) -> list[Any]:
        from dask.delayed import Delayed

        graph, ((key,),) = layer("gather", [(_listed, *self.refs)], [self])
        return Delayed(key, graph, layer=key[0]).compute()


@dataclass(frozen=True)
class _Sealed:
    """Is pickled whole. Dask would send a bare dict by MessagePack, which alters its keys."""

    value: Any

    def __sizeof__(self) -> int:
        """What a worker goes by when it spills results to disk."""
        from dask.sizeof import sizeof

        return sizeof(self.value)


def layer(name: str, calls: Iterable[tuple[Any, ...]], inputs: Sequence[Blocks]) -> Blocks:
    """A task for each call, which is a function and its arguments."""
    from dask.highlevelgraph import HighLevelGraph
    from dask.task_spec import Task, TaskRef

    name, tasks = f"{name}-{uuid.uuid4().hex}", {}
    for index, call in enumerate(calls):
        items = [TaskRef(item.key) if isinstance(item, Ref) else item for item in call]
        tasks[name, index] = Task((name, index), *items)
    below = HighLevelGraph.merge(*(each.graph for each in inputs))
    needs = {**below.dependencies, name: set(below.layers)}
    return Blocks(HighLevelGraph({**below.layers, name: tasks}, needs), list(map(Ref, tasks)))


def fold_blocks(
    chunks: Blocks, work: Callable[[Chunk], Part], combine: Callable[[Part, Part], Part]
) -> Part | None:
    """`Source.fold` over chunks, of which any may turn out to be None."""
    if not chunks.refs:
        return None
    # As a result of its own, `work` travels to each worker once, and again if that worker is lost.
    shared = layer("fastroc-work", [(_Sealed, work)], [])
    calls = [(_worked, *shared.refs, chunk) for chunk in chunks.refs]
    parts = layer("fastroc-chunk", calls, [shared, chunks])
    while len(parts.refs) > 1:
        groups = [parts.refs[at : at + _FAN_IN] for at in range(0, len(parts.refs), _FAN_IN)]
        parts = layer("fastroc-combine", [(_combined, combine, *some) for some in groups], [parts])
    return parts.compute()[0].value


def _listed(*items: Any) -> list[Any]:
    return list(items)


def _worked(work: _Sealed, chunk: Chunk | None) -> _Sealed:
    return _Sealed(None if chunk is None else work.value(chunk))


def _combined(combine: Callable[[Part, Part], Part], *parts: _Sealed) -> _Sealed:
    return _Sealed(combined(combine, *(part.value for part in parts)))
