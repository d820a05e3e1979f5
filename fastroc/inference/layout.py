"""Lays a rank table out as the cells and working memory that the resampling kernels need."""

from typing import Any

import numpy as np

from fastroc.kernels.multinomial import Cells, make_cells
from fastroc.kernels.random import STREAM_WORDS
from fastroc.kernels.resampling import Layout, Scratch, Sweeps
from fastroc.kernels.runtime import Array, address_of
from fastroc.kernels.runtime.alignment import aligned
from fastroc.kernels.sweep import BATCH, batch_sweep
from fastroc.ranking.metric import RankingMetric
from fastroc.ranking.table import RankTable

BLOCK = 4096  # Rows of the table whose replicates fit a second-level cache.


def table_layout(table: RankTable) -> Layout:
    n_cuts = len(table.cuts)
    blocks = _blocks(n_cuts)
    # The negatives' edges: 0, then fp_ahead and fp of each cut in turn, then all of them.
    edges = np.zeros(2 * n_cuts + 2, np.int64)
    edges[1:-1:2], edges[2:-1:2], edges[-1] = table.fp_ahead, table.fp, table.n_negative
    ends_a_cell = np.append(True, edges[1:] > edges[:-1])
    cells_before = np.cumsum(ends_a_cell) - 1
    fp_blocks = np.append(cells_before[2 * blocks[:-1]], cells_before[-1])
    slots = cells_before[1:-1] - np.repeat(fp_blocks[:-1], 2 * np.diff(blocks))
    return Layout(
        make_cells(table.tp.astype(np.int64), blocks),
        make_cells(np.compress(ends_a_cell, edges), fp_blocks),
        slots.astype(np.uint16).reshape(-1, 2),
    )


def single_units(n_units: int) -> Cells:
    return make_cells(np.arange(n_units + 1), _blocks(n_units))


def new_scratch(layout: Layout, n_metrics: int, dtype: np.dtype[Any]) -> Scratch:
    return Scratch(
        aligned(STREAM_WORDS, np.uint64),
        block_counts(layout.positives, dtype),
        block_counts(layout.negatives, dtype),
        np.empty((2, 2 * BATCH), dtype),
        np.empty(2 * BATCH),
        np.empty((n_metrics, 2 * BATCH)),
    )


def block_counts(cells: Cells, dtype: np.dtype[Any]) -> Array:
    """Room for a batch of counts for each slot of the largest block."""
    return aligned((1 + int(np.diff(cells.blocks).max())) * BATCH, dtype)


def compile_sweeps(metrics: list[RankingMetric], dtype: np.dtype[Any]) -> Sweeps:
    counts, slots, numbers = np.empty(0, dtype), np.empty((0, 2), np.uint16), np.empty(0)
    addresses = [
        address_of(batch_sweep(m.term, m.fold), counts, counts, slots, numbers, 0.0, numbers)
        for m in metrics
    ]
    return Sweeps(np.array(addresses, np.int64), np.array([m.parameter for m in metrics], float))


def _blocks(n_cells: int) -> Array:
    """Even blocks, since a short one pays as much for topping up but has less to show for it."""
    n_blocks = -(-n_cells // BLOCK)
    return np.arange(n_blocks + 1) * n_cells // n_blocks
