"""The driver for Dask arrays and series, on whatever scheduler is active."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, is_dask
from fastroc.inputs.errors import check_same_length
from fastroc.scale.mapped import rows_of
from fastroc.scale.source import Chunk, Part

_FAN_IN = 4


class Misaligned(Exception):
    """Chunks of unknown size were paired off in the hope that they match, and did not."""


class DaskColumns:
    """Columns matched by position, of which one or more is a Dask collection."""

    def __init__(self, columns: Sequence[ArrayLike], names: Sequence[str]) -> None:
        self._columns, self._names = columns, names
        self._chunks = self._paired_off() or self._realigned()

    def fold(
        self, step: str, work: Callable[[Chunk], Part], combine: Callable[[Part, Part], Part]
    ) -> Part | None:
        try:
            return fold_delayed(self._chunks, work, combine)
        except Misaligned:
            self._chunks = self._realigned()
            return fold_delayed(self._chunks, work, combine)

    def _paired_off(self) -> list[Any] | None:
        """Without counting any rows, where the sizes are unknown but the chunks are as many."""
        import dask

        columns = self._columns
        if not all(map(is_dask, columns)) or all(map(_known_lengths, columns)):
            return None
        if len({_n_chunks(column) for column in columns}) > 1:
            return None
        if not any(map(_is_array, columns)):
            # As one expression, the columns keep sharing their reads and shuffles. Optimised apart,
            # each could be shuffled on its own, into another order.
            first, *rest = columns
            unchecked = {"align_dataframes": False, "enforce_metadata": False}
            paired = first.map_partitions(_paired, *rest, meta=(None, object), **unchecked)
            return list(paired.to_delayed())
        return [
            dask.delayed(_paired)(*blocks) for blocks in zip(*map(_blocks, columns), strict=True)
        ]

    def _realigned(self) -> list[Any]:
        """Cut every column wherever any of them is cut."""
        import dask

        blocks = [_blocks(column) if is_dask(column) else [column] for column in self._columns]
        (lengths,) = dask.compute(
            [
                _known_lengths(column) or list(map(dask.delayed(len), pieces))
                for column, pieces in zip(self._columns, blocks, strict=True)
            ]
        )
        for name, sizes in zip(self._names, lengths, strict=True):
            check_same_length(sum(lengths[0]), sum(sizes), name, self._names[0])
        edges = [np.cumsum([0, *sizes]) for sizes in lengths]
        return [
            dask.delayed(Chunk)([*map(partial(_piece, start, stop), blocks, edges)], start)
            for start, stop in itertools.pairwise(np.unique(np.concatenate(edges)).tolist())
        ]


def fold_delayed(
    chunks: Iterable[Any], work: Callable[[Chunk], Part], combine: Callable[[Part, Part], Part]
) -> Part | None:
    """`Source.fold` over delayed chunks, of which any may turn out to be None."""
    import dask

    # As a node of its own, `work` travels to each worker once, and again if that worker is lost.
    shared = dask.delayed(_Work(work), traverse=False)
    parts = [dask.delayed(_Work.on)(shared, chunk) for chunk in chunks]
    combine_some = dask.delayed(partial(_combined, combine), name="combine")
    while len(parts) > 1:
        parts = [combine_some(*parts[at : at + _FAN_IN]) for at in range(0, len(parts), _FAN_IN)]
    return parts[0].compute() if parts else None


class _Work:
    """Not itself callable, which would make it a task to Dask."""

    def __init__(self, work: Callable[[Chunk], Any]) -> None:
        self._work = work

    def on(self, chunk: Chunk | None) -> Any:
        return None if chunk is None else self._work(chunk)


def _combined(combine: Callable[[Part, Part], Part], *parts: Part | None) -> Part | None:
    present = [part for part in parts if part is not None]
    return reduce(combine, present) if present else None


def _paired(*blocks: ArrayLike) -> Chunk | None:
    if len(set(map(len, blocks))) > 1:
        raise Misaligned
    return Chunk(blocks) if len(blocks[0]) else None


def _is_array(column: Any) -> bool:
    return hasattr(type(column), "numblocks")


def _n_chunks(column: Any) -> int:
    return column.numblocks[0] if _is_array(column) else column.npartitions


def _blocks(column: Any) -> list[Any]:
    """Whole rows. Unoptimised, columns that come from one computation still share it."""
    if not _is_array(column):
        return list(column.to_delayed(optimize_graph=False))
    whole_rows = column.rechunk({1: -1}) if column.ndim > 1 else column
    return list(whole_rows.to_delayed(optimize_graph=False).flat)


def _known_lengths(column: ArrayLike) -> list[int] | None:
    if not is_dask(column):
        return [len(column)]
    known = _is_array(column) and not np.isnan(column.shape[0])
    return list(column.chunks[0]) if known else None


def _piece(start: int, stop: int, blocks: list[Any], edges: Any) -> Any:
    import dask

    index = int(edges.searchsorted(start, "right")) - 1
    block, rows = blocks[index], (start - int(edges[index]), stop - int(edges[index]))
    if not dask.is_dask_collection(block):
        return dask.delayed(rows_of(block, *rows), traverse=False)
    return (
        block
        if stop - start == edges[index + 1] - edges[index]
        else dask.delayed(rows_of)(block, *rows)
    )
