"""Bootstrap replicates of a rank table, swept block by block while they are still in the cache."""

from typing import NamedTuple

import numpy as np

from fastroc.kernels.binomial import binomials
from fastroc.kernels.multinomial import Cells, draw_block
from fastroc.kernels.poisson import PoissonTables
from fastroc.kernels.random import start_stream
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import Lanes, call_at, cast, load, repeat, store, unsigned
from fastroc.kernels.sweep import BATCH


class Layout(NamedTuple):
    """A rank table as cells. Row k of the table is cell k of the positives."""

    positives: Cells
    negatives: Cells
    fp_cells: Array  # For each row, the slots in its block that hold fp_ahead and fp.


class Sweeps(NamedTuple):
    """The metrics' `batch_sweep` kernels."""

    addresses: Array
    parameters: Array


class Scratch(NamedTuple):
    """One thread's working memory. Every array but the stream holds BATCH numbers at a time."""

    stream: Array
    tp: Array  # Running counts for each slot of a block; slot 0 carries over from the last.
    fp: Array
    left: Array  # Two rows, one for each class; see draw_block.
    totals: Array
    states: Array  # A row for each metric; see batch_sweep.


class Outputs(NamedTuple):
    """What is kept of the replicates, with a column for each."""

    values: Array  # A row for each metric.
    totals: Array  # The positives, then the negatives.
    called: Array  # The same, at or beyond the threshold. Only sweep_rows can know them.
    tp_cells: Array  # For each of these cells, in order, `tp` gets the running count before it.
    tp: Array
    fp_cells: Array
    fp: Array


class ClassRows(NamedTuple):
    """One class's rows, best first."""

    units: Array  # What each row is drawn with: itself, or its group.
    weights: Array
    n_called: int  # How many are at or beyond the threshold.


@kernel
def cut_negatives(
    fp_ahead: Array, fp: Array, n: int, rows: Array, bounds: Out, blocks: Out, fp_cells: Out
) -> None:
    """Make cells of the `n` negatives between and at a table's `rows`, which come in blocks."""
    bounds[0] = blocks[0] = n_cells = edge = 0
    for block in range(len(rows) - 1):
        for row in range(unsigned(rows[block]), unsigned(rows[block + 1])):
            for side, reached in enumerate((fp_ahead[row], fp[row])):
                n_cells += reached > edge
                bounds[unsigned(n_cells)] = edge = reached
                fp_cells[row, side] = n_cells - blocks[block]
        blocks[block + 1] = n_cells
    blocks[-1] += n > edge
    bounds[blocks[-1]] = n


@helper
def _n_cells(cells: Cells, block: int) -> int:
    return cells.blocks[block + 1] - cells.blocks[block]


@helper
def _start_sweeps(scratch: Scratch) -> None:
    for lane in range(BATCH):
        scratch.tp[lane] = scratch.fp[lane] = 0
        for metric in range(len(scratch.states)):
            scratch.states[metric, lane] = 0


@helper
def _record(
    counts: Array, cells: Cells, block: int, marked: Array, batch: int, rows: Array
) -> None:
    for mark in range(len(marked)):
        slot = marked[mark] - cells.blocks[block]
        if 0 <= slot <= _n_cells(cells, block):
            store(rows[mark], batch * BATCH, cast(load(counts, slot * BATCH, BATCH), np.float64))


@helper
def _sweep_block(
    layout: Layout, block: int, sweeps: Sweeps, scratch: Scratch, batch: int, out: Outputs
) -> None:
    tp, fp, blocks = scratch.tp, scratch.fp, layout.positives.blocks
    _record(tp, layout.positives, block, out.tp_cells, batch, out.tp)
    _record(fp, layout.negatives, block, out.fp_cells, batch, out.fp)
    fp_cells = layout.fp_cells[blocks[block] : blocks[block + 1]]
    for metric in range(len(sweeps.addresses)):
        parameter, state = sweeps.parameters[metric], scratch.states[metric]
        call_at(sweeps.addresses[metric], (tp, fp, fp_cells, scratch.totals, parameter, state))
    store(tp, 0, load(tp, BATCH * _n_cells(layout.positives, block), BATCH))
    store(fp, 0, load(fp, BATCH * _n_cells(layout.negatives, block), BATCH))


@helper
def _finish_sweeps(scratch: Scratch, batch: int, out: Outputs) -> None:
    for lane in range(BATCH):
        replicate = batch * BATCH + lane
        out.totals[0, replicate] = scratch.totals[lane]
        out.totals[1, replicate] = scratch.totals[BATCH + lane]
        for metric in range(len(scratch.states)):
            state = scratch.states[metric]
            out.values[metric, replicate] = state[lane] / state[BATCH + lane]


@helper
def _accumulate(counts: Array, n_cells: int) -> None:
    running = load(counts, 0, BATCH)
    for start in range(BATCH, (n_cells + 1) * BATCH, BATCH):
        running = running + load(counts, start, BATCH)
        store(counts, start, running)


@kernel
def resample_table(
    layout: Layout,
    sweeps: Sweeps,
    tables: PoissonTables,
    seed: int,
    stratify: bool,
    batches: tuple[int, int],
    scratch: Scratch,
    out: Outputs,
) -> None:
    """Draw and sweep the replicates of `range(*batches)`."""
    stream, left = scratch.stream, scratch.left
    n_positive = layout.positives.bounds[-1]
    n = n_positive + layout.negatives.bounds[-1]
    for batch in range(batches[0], batches[1]):
        start_stream(stream, seed, batch)
        for lane in range(BATCH):
            left[0, lane], left[1, lane] = n_positive, n
        if not stratify:
            binomials(stream, left[1], n_positive, n, left[0])
        for lane in range(BATCH):
            left[1, lane] -= left[0, lane]
            scratch.totals[lane], scratch.totals[BATCH + lane] = left[0, lane], left[1, lane]
        _start_sweeps(scratch)
        for block in range(len(layout.positives.blocks) - 1):
            for side in range(2):
                cells = layout.negatives if side else layout.positives
                counts = scratch.fp if side else scratch.tp
                draw_block(stream, tables, cells, block, left[side], counts)
                _accumulate(counts, _n_cells(cells, block))
            _sweep_block(layout, block, sweeps, scratch, batch, out)
        _finish_sweeps(scratch, batch, out)


@kernel
def draw_units(
    units: Cells,
    tables: PoissonTables,
    seed: int,
    stratum: int,
    first_unit: int,
    first_batch: int,
    stream: Out,
    left: Out,
    counts: Out,
    multiplicities: Out,
) -> None:
    """Draw as many `units` as there are, BATCH times over, for each row of `multiplicities`."""
    for nth in range(len(multiplicities)):
        start_stream(stream, seed, 2 * (first_batch + nth) + stratum)
        for lane in range(BATCH):
            left[lane] = units.bounds[-1]
        for block in range(len(units.blocks) - 1):
            draw_block(stream, tables, units, block, left, counts)
            start = first_unit + units.blocks[block]
            for slot in range(_n_cells(units, block)):
                # One unit's chance of being drawn 256 times is below 1e-500.
                drawn = cast(load(counts, (slot + 1) * BATCH, BATCH), np.uint8)
                store(multiplicities[nth], (start + slot) * BATCH, drawn)


@helper
def _add_rows(total: Lanes, rows: ClassRows, start: int, stop: int, multiplicities: Array) -> Lanes:
    for row in range(start, stop):
        drawn = cast(load(multiplicities, rows.units[unsigned(row)] * BATCH, BATCH), np.int32)
        total = total + cast(drawn, np.float64) * rows.weights[unsigned(row)]
    return total


@kernel
def sweep_rows(
    layout: Layout,
    classes: tuple[ClassRows, ClassRows],
    multiplicities: Array,
    sweeps: Sweeps,
    first_batch: int,
    scratch: Scratch,
    out: Outputs,
) -> None:
    """Sweep a batch of replicates for each row of `multiplicities`."""
    for nth in range(len(multiplicities)):
        _sweep_batch(layout, classes, multiplicities[nth], sweeps, first_batch + nth, scratch, out)


@helper
def _sweep_batch(
    layout: Layout,
    classes: tuple[ClassRows, ClassRows],
    multiplicities: Array,
    sweeps: Sweeps,
    batch: int,
    scratch: Scratch,
    out: Outputs,
) -> None:
    for side in range(2):
        rows = classes[side]
        called = _add_rows(repeat(0.0, BATCH), rows, 0, rows.n_called, multiplicities)
        store(out.called[side], batch * BATCH, called)
        total = _add_rows(called, rows, rows.n_called, len(rows.units), multiplicities)
        store(scratch.totals, side * BATCH, total)
    _start_sweeps(scratch)
    for block in range(len(layout.positives.blocks) - 1):
        for side in range(2):
            cells = layout.negatives if side else layout.positives
            sums = scratch.fp if side else scratch.tp
            bounds = cells.bounds[cells.blocks[block] :]
            running = load(sums, 0, BATCH)
            for slot in range(1, _n_cells(cells, block) + 1):
                start, stop = bounds[slot - 1], bounds[slot]
                running = _add_rows(running, classes[side], start, stop, multiplicities)
                store(sums, slot * BATCH, running)
        _sweep_block(layout, block, sweeps, scratch, batch, out)
    _finish_sweeps(scratch, batch, out)
