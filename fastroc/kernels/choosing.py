"""The best cut of a rank table in each of a batch of replicates, and how it does out of bag."""

from typing import NamedTuple

import numpy as np

from fastroc.kernels.resampling import ClassRows
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import Lanes, cast, load, repeat, store, unsigned, where
from fastroc.kernels.sweep import BATCH

RATES, COST, F1, MCC = range(4)
# Sums of weights round, which must decide neither a tie nor whether a requirement is met.
SLACK = 1e-13
NO_CUT = -1


class Goal(NamedTuple):
    kind: int
    miss: float  # What a miss and a false alarm cost; under RATES, what their rates do.
    false_alarm: float
    prevalence: float  # 0 for the sample's own.
    min_sensitivity: float
    min_specificity: float


@helper
def _add(
    drawn: Lanes, undrawn: Lanes, rows: ClassRows, start: int, stop: int, multiplicities: Array
) -> tuple[Lanes, Lanes]:
    """Running weights of the rows as often as they were drawn, and of those that were not."""
    for row in range(start, stop):
        times = cast(load(multiplicities, rows.units[unsigned(row)] * BATCH, BATCH), np.int32)
        weight = rows.weights[unsigned(row)]
        drawn = drawn + cast(times, np.float64) * weight
        undrawn = where(times == 0, undrawn + weight, undrawn)
    return drawn, undrawn


@helper
def _loss(goal: Goal, tp: Lanes, fn: Lanes, fp: Lanes, tn: Lanes) -> Lanes:
    """A number that falls as the objective improves, and is never negative."""
    if goal.kind == F1:
        return (fn + fp) / (tp + tp + fn + fp)
    if goal.kind == MCC:  # Its signed square orders cuts alike, and needs no root.
        covariance, margins = tp * tn - fp * fn, (tp + fp) * (tn + fn) * (tp + fn) * (tn + fp)
        square = covariance * covariance / where(margins > 0.0, margins, repeat(1.0, BATCH))
        return where(covariance < 0.0, square, square * -1.0) + 2.0
    return fn * goal.miss + fp * goal.false_alarm


@kernel
def choose_cuts(
    tp_rows: Array,
    fp_rows: Array,
    classes: tuple[ClassRows, ClassRows],
    multiplicities: Array,
    goal: Goal,
    batch: int,
    out: Out,
) -> None:
    """Choose among cuts that call the first `tp_rows[k]` positives and `fp_rows[k]` negatives.

    Cut 0 calls nothing; another is open only if a positive that holds its score was drawn. The
    rows of `out` get the cut, or NO_CUT; then the positives, negatives, true positives and false
    positives that were drawn; then the same four of those that were not.
    """
    positives, negatives = classes
    zero, one = repeat(0.0, BATCH), repeat(1.0, BATCH)
    p, p_out = _add(zero, zero, positives, 0, len(positives.units), multiplicities)
    n, n_out = _add(zero, zero, negatives, 0, len(negatives.units), multiplicities)
    p_unit = n_unit = one / (p + n)
    if goal.kind == RATES:
        p_unit, n_unit = one / p, one / n
    elif goal.prevalence > 0:
        p_unit, n_unit = one / p * goal.prevalence, one / n * (1 - goal.prevalence)
    fewest_tp, fewest_tn = p * (goal.min_sensitivity - SLACK), n * (goal.min_specificity - SLACK)

    least, chosen = repeat(np.inf, BATCH), repeat(float(NO_CUT), BATCH)
    tp = fp = tp_out = fp_out = best_tp = best_fp = best_tp_out = best_fp_out = zero
    for cut in range(len(tp_rows)):
        before = tp if cut else zero - 1.0
        last = max(cut - 1, 0)
        tp, tp_out = _add(tp, tp_out, positives, tp_rows[last], tp_rows[cut], multiplicities)
        fp, fp_out = _add(fp, fp_out, negatives, fp_rows[last], fp_rows[cut], multiplicities)
        loss = _loss(goal, tp * p_unit, (p - tp) * p_unit, fp * n_unit, (n - fp) * n_unit)
        is_open = (tp > before) & (tp >= fewest_tp) & (n - fp >= fewest_tn)
        wins = is_open & (loss <= least * (1 + SLACK))
        least = where(wins & (loss < least), loss, least)
        chosen = where(wins, repeat(float(cut), BATCH), chosen)
        best_tp, best_fp = where(wins, tp, best_tp), where(wins, fp, best_fp)
        best_tp_out = where(wins, tp_out, best_tp_out)
        best_fp_out = where(wins, fp_out, best_fp_out)

    chosen = where((p > 0.0) & (n > 0.0), chosen, repeat(float(NO_CUT), BATCH))
    found = chosen, p, n, best_tp, best_fp, p_out, n_out, best_tp_out, best_fp_out
    for row in range(len(found)):
        store(out[row], batch * BATCH, found[row])
