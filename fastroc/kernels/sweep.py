"""Sweeps: the loops that fold a metric's terms over a rank table, or over a batch of replicates."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import Lanes, cast, load, load_clipped, repeat, store, where

BATCH = 32  # Replicates that are drawn and swept side by side.
_WIDTH = 16


class Step(NamedTuple):
    """One row of a rank table, in float64: a score that positives hold, and what is ahead of it."""

    tp_ahead: Lanes  # Positives with a better score.
    tp: Lanes  # Positives with this score or a better one.
    fp_ahead: Lanes
    fp: Lanes
    positives: Lanes  # In the whole table.
    negatives: Lanes


# (step, parameter) -> (term, denominator). A metric is its folded terms over the denominator,
# which may depend on the totals alone. A step without positives must add nothing to the fold.
Term = Callable[[Step, float], tuple[Lanes, Lanes]]
Fold = Callable[[Lanes, Lanes], Lanes]


@helper
def add(total: Lanes, term: Lanes) -> Lanes:
    return total + term


@helper
def maximum(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@helper
def minimum(a: Lanes, b: Lanes) -> Lanes:
    return where(a < b, a, b)


@functools.cache
def table_sweep(term: Term, fold: Fold) -> Callable[[Array, Array, Array, float, float], float]:
    """The kernel that computes a metric on one table, with a row in each lane."""

    @kernel
    def sweep_table(
        tp: Array, fp_ahead: Array, fp: Array, n_negative: float, parameter: float
    ) -> float:
        positives, negatives = repeat(np.float64(tp[-1]), _WIDTH), repeat(n_negative, _WIDTH)
        total = denominator = repeat(0.0, _WIDTH)
        for row in range(0, len(fp), _WIDTH):
            step = Step(
                cast(load_clipped(tp, row, _WIDTH), np.float64),
                cast(load_clipped(tp, row + 1, _WIDTH), np.float64),
                cast(load_clipped(fp_ahead, row, _WIDTH), np.float64),
                cast(load_clipped(fp, row, _WIDTH), np.float64),
                positives,
                negatives,
            )
            value, denominator = term(step, parameter)
            total = fold(total, value)
        folded = total
        for lane in range(1, _WIDTH):
            folded = fold(folded, repeat(total[lane], _WIDTH))
        return (folded / denominator)[0]

    return sweep_table


@functools.cache
def batch_sweep(term: Term, fold: Fold) -> Callable[..., None]:
    """The kernel that carries a metric over some rows of BATCH replicates, one in each lane.

    `tp` and `fp` hold running counts, BATCH for each cell. `fp_cells[k]` gives row k's fp_ahead
    and fp cells. `totals` holds the positives, then the negatives; `state` the terms folded so
    far, then the denominators.
    """

    @kernel
    def sweep_batch(
        tp: Array, fp: Array, fp_cells: Array, totals: Array, parameter: float, state: Out
    ) -> None:
        for lane in range(0, BATCH, _WIDTH):
            positives, negatives = load(totals, lane, _WIDTH), load(totals, BATCH + lane, _WIDTH)
            total, denominator = load(state, lane, _WIDTH), load(state, BATCH + lane, _WIDTH)
            reached = cast(load(tp, lane, _WIDTH), np.float64)
            for row in range(len(fp_cells)):
                step = Step(
                    reached,
                    cast(load(tp, BATCH * (row + 1) + lane, _WIDTH), np.float64),
                    cast(load(fp, BATCH * fp_cells[row, 0] + lane, _WIDTH), np.float64),
                    cast(load(fp, BATCH * fp_cells[row, 1] + lane, _WIDTH), np.float64),
                    positives,
                    negatives,
                )
                value, denominator = term(step, parameter)
                total = fold(total, value)
                reached = step.tp
            store(state, lane, total)
            store(state, BATCH + lane, denominator)

    return sweep_batch
