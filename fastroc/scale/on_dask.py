"""The driver for Dask arrays and series: their rows, matched by position into chunks."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.arrays import ArrayLike, is_dask
from fastroc.inputs.errors import check_same_length
from fastroc.kernels.runtime import Array
from fastroc.scale.mapped import rows_of
from fastroc.scale.source import Chunk, Part
from fastroc.scale.task_graphs import Blocks, fold_blocks, layer

# The steps of a Dask DataFrame that leave its rows in no set order, as their tasks are named.
_SHUFFLE = re.compile(r"((disk|task|simple|p2p)shuffle|hashjoinp2p|broadcastjoin)-[0-9a-f]+$")


class _Misaligned(Exception):
    """Blocks of unknown size were paired off in the hope that they match, and did not."""


class DaskColumns:
    """Columns of which one or more is a Dask collection, on whatever scheduler is active."""

    def __init__(self, columns: Sequence[ArrayLike], names: Sequence[str]) -> None:
        self._columns, self._names = columns, names
        self._chunks = _optimised_together(columns) or self._matched(trusting_sizes=True)

    def fold(
        self, step: str, work: Callable[[Chunk], Part], combine: Callable[[Part, Part], Part]
    ) -> Part | None:
        try:
            return fold_blocks(self._chunks, work, combine)
        except _Misaligned:
            self._chunks = self._matched(trusting_sizes=False)
            return fold_blocks(self._chunks, work, combine)

    def _matched(self, trusting_sizes: bool) -> Blocks:
        """Trusting blocks that are as many to be as long spares a pass to count their rows."""
        columns = [_Column.of(column) for column in self._columns]
        for name, column in zip(self._names[1:], columns[1:], strict=True):
            if column.shuffles != columns[0].shuffles:
                raise _shuffled_apart(self._names[0], name)
        lazy = [column.lazy for column in columns if column.lazy]
        as_many = len(lazy) == len(columns) and len({len(each.refs) for each in lazy}) == 1
        if trusting_sizes and as_many and any(column.lengths is None for column in columns):
            abreast = zip(*(each.refs for each in lazy), strict=True)
            return layer("fastroc-rows", [(_paired, *blocks) for blocks in abreast], lazy)
        return layer("fastroc-rows", _cut_alike(columns, self._names), lazy)


def fold_delayed(
    chunks: Iterable[Any], work: Callable[[Chunk], Part], combine: Callable[[Part, Part], Part]
) -> Part | None:
    """`Source.fold` over delayed chunks, of which any may turn out to be None."""
    return fold_blocks(Blocks.flattened(list(chunks)), work, combine)


class _Place(NamedTuple):
    offset: int
    block_length: int


class _Column(NamedTuple):
    blocks: Sequence[Any]  # References to them; or the one block of a column in memory.
    lengths: Sequence[int] | None
    lazy: Blocks | None = None

    @staticmethod
    def of(values: ArrayLike) -> "_Column":
        # Optimised alone, a column would no longer share its computation with the others.
        if not is_dask(values):
            return _Column([values], [len(values)])
        if not _is_array(values):
            lazy = Blocks.of(values.to_delayed(optimize_graph=False))
            return _Column(lazy.refs, None, lazy)
        whole_rows = values.rechunk({1: -1}) if values.ndim > 1 else values
        lazy = Blocks.of(whole_rows.to_delayed(optimize_graph=False).ravel())
        return _Column(lazy.refs, None if np.isnan(values.shape[0]) else values.chunks[0], lazy)

    @property
    def shuffles(self) -> frozenset[str]:
        return _shuffles(self.lazy.graph if self.lazy else ())


def _optimised_together(columns: Sequence[ArrayLike]) -> Blocks | None:
    """Series as one expression, so that only the columns they need are read; None if they cannot.

    The optimiser may join small partitions, or repeat a shuffle, for some series and not others.
    """
    if not all(is_dask(column) and not _is_array(column) for column in columns):
        return None
    if len({column.npartitions for column in columns}) > 1:
        return None
    unchecked = {"align_dataframes": False, "enforce_metadata": False}
    paired = columns[0].map_partitions(_paired, *columns[1:], meta=(None, object), **unchecked)
    series = paired.optimize(fuse=False).expr.dependencies()
    if len({(each.npartitions, _shuffles(each.__dask_graph__())) for each in series}) > 1:
        return None
    return Blocks.of(paired.to_delayed())


def _cut_alike(columns: list[_Column], names: Sequence[str]) -> list[tuple[Any, ...]]:
    """The calls that make a chunk of each stretch of rows within which no column is cut."""
    edges = [np.cumsum([0, *lengths]) for lengths in _lengths(columns)]
    for name, of_column in zip(names, edges, strict=True):
        check_same_length(int(edges[0][-1]), int(of_column[-1]), name, names[0])
    calls = []
    for start, stop in itertools.pairwise(np.unique(np.concatenate(edges)).tolist()):
        pieces = [_piece(*each, start, stop) for each in zip(columns, edges, strict=True)]
        blocks, places = zip(*pieces, strict=True)
        calls.append((_sliced, start, stop - start, places, *blocks))
    return calls


def _lengths(columns: list[_Column]) -> list[Sequence[int]]:
    """Of each column's blocks. Those that are unknown take a pass."""
    unknown = [column.lazy for column in columns if column.lazy and column.lengths is None]
    calls = [(len, block) for each in unknown for block in each.refs]
    counted = iter(layer("fastroc-length", calls, unknown).compute() if calls else [])
    return [column.lengths or [next(counted) for _ in column.blocks] for column in columns]


def _piece(column: _Column, edges: Array, start: int, stop: int) -> tuple[Any, _Place]:
    """The block that holds these rows, and their place in it."""
    if column.lazy is None:
        return rows_of(column.blocks[0], start, stop), _Place(0, stop - start)
    index = int(edges.searchsorted(start, "right")) - 1
    low, high = edges[index : index + 2].tolist()
    return column.blocks[index], _Place(start - low, high - low)


def _sliced(first_row: int, n_rows: int, places: Sequence[_Place], *blocks: ArrayLike) -> Chunk:
    pieces = []
    for block, (offset, block_length) in zip(blocks, places, strict=True):
        if len(block) != block_length:
            raise ValueError(
                f"A Dask block has {len(block):,} rows where {block_length:,} were expected, so "
                "rows cannot be matched. If map_blocks drops or adds rows, give it the new chunks."
            )
        pieces.append(rows_of(block, offset, offset + n_rows))
    return Chunk(pieces, first_row)


def _paired(*blocks: ArrayLike) -> Chunk | None:
    if len(set(map(len, blocks))) > 1:
        raise _Misaligned
    return Chunk(blocks) if len(blocks[0]) else None


def _is_array(column: Any) -> bool:
    return hasattr(type(column), "numblocks")


def _shuffles(keys: Iterable[Any]) -> frozenset[str]:
    steps = {key[0] for key in keys if isinstance(key, tuple) and isinstance(key[0], str)}
    return frozenset(filter(_SHUFFLE.match, steps))


def _shuffled_apart(one: str, other: str) -> ValueError:
    return ValueError(
        f"{one} and {other} do not come through the same Dask shuffles, merges or sorts, so their "
        "rows may be in different orders. Pass series of one DataFrame, such as frame['active'] "
        "and frame['score']. To pass arrays made from it, call frame.persist() first."
    )
