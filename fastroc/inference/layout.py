"""Lays a rank table out as the cells and working memory that the resampling kernels need."""

from typing import Any

import numpy as np

from fastroc.kernels.multinomial import Cells, make_cells
from fastroc.kernels.random import STREAM_WORDS
from fastroc.kernels.resampling import Layout, Scratch, Sweeps, cut_negatives
from fastroc.kernels.runtime import Array, address_of
from fastroc.kernels.runtime.alignment import aligned
from fastroc.kernels.sweep import BATCH, batch_sweep
from fastroc.ranking.metric import RankingMetric
from fastroc.ranking.table import RankTable

BLOCK = 4096  # Rows of the table whose replicates fit a second-level cache.


def table_layout(table: RankTable) -> Layout:
    n_cuts = len(table.cuts)
    rows = _blocks(n_cuts)
    bounds, blocks = np.empty(2 * n_cuts + 2, np.int64), np.empty_like(rows)
    fp_cells = np.empty((n_cuts, 2), np.uint16)
    cut_negatives(table.fp_ahead, table.fp, int(table.n_negative), rows, bounds, blocks, fp_cells)
    positives = make_cells(table.tp.astype(np.int64), rows)
    return Layout(positives, make_cells(bounds[: blocks[-1] + 1], blocks), fp_cells)


def single_units(n_units: int) -> Cells:
    return make_cells(np.arange(n_units + 1), _blocks(n_units))


def new_scratch(layouts: list[Layout], n_metrics: int, dtype: np.dtype[Any]) -> Scratch:
    """For any one of the layouts at a time."""
    return Scratch(
        aligned(STREAM_WORDS, np.uint64),
        block_counts(max((each.positives for each in layouts), key=_n_cells), dtype),
        block_counts(max((each.negatives for each in layouts), key=_n_cells), dtype),
        np.empty((2, 2 * BATCH), dtype),
        np.empty(2 * BATCH),
        np.empty((n_metrics, 2 * BATCH)),
    )


def block_counts(cells: Cells, dtype: np.dtype[Any]) -> Array:
    """Room for a batch of counts for each slot of any block."""
    return aligned((1 + min(_n_cells(cells), 2 * BLOCK + 1)) * BATCH, dtype)


def compile_sweeps(metrics: list[RankingMetric], dtype: np.dtype[Any]) -> Sweeps:
    counts, slots, numbers = np.empty(0, dtype), np.empty((0, 2), np.uint16), np.empty(0)
    addresses = [
        address_of(batch_sweep(m.term, m.fold), counts, counts, slots, numbers, 0.0, numbers)
        for m in metrics
    ]
    return Sweeps(np.array(addresses, np.int64), np.array([m.parameter for m in metrics], float))


def _n_cells(cells: Cells) -> int:
    return len(cells.bounds) - 1


def _blocks(n_cells: int) -> Array:
    """Even blocks, since a short one pays as much for topping up but has less to show for it."""
    n_blocks = -(-n_cells // BLOCK)
    return np.arange(n_blocks + 1) * n_cells // n_blocks
