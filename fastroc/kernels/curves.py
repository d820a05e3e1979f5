"""Loops over the running counts at every distinct score, whose row 0 is the origin."""

from fastroc.kernels.keys import first_rows
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import (
    Lanes,
    load_clipped,
    mask_bits,
    signed,
    trailing_zeros,
    unsigned,
)

# Which points `drop_points` drops: those that are reached and left by the same step, or those
# with the true positives of both their neighbours.
EVEN_STEPS, LEVEL = range(2)
_WIDTH = 8


@kernel
def keep_positive_cuts(keys: Out, tp: Array, fp: Array, table: Out) -> int:
    """Keep the scores that a positive holds, as a rank table's rows (tp, fp_ahead, fp)."""
    kept = 0
    table[0, 0] = tp_before = tp[0]
    fp_before = fp[0]
    for index in range(1, len(keys)):
        at = unsigned(kept)
        keys[at], table[1, at], table[2, at] = keys[index], fp_before, fp[index]
        table[0, unsigned(kept + 1)] = tp[index]
        kept += tp[index] != tp_before
        tp_before, fp_before = tp[index], fp[index]
    return kept


@helper
def _steps_around(counts: Array, start: int) -> tuple[Lanes, Lanes]:
    here = load_clipped(counts, start, _WIDTH)
    before, after = load_clipped(counts, start - 1, _WIDTH), load_clipped(counts, start + 1, _WIDTH)
    return here - before, after - here


@kernel
def drop_points(keys: Out, tp: Out, fp: Out, which: int, first: int) -> int:
    """Drop some of the rows between `first` and the last, and count all that are kept."""
    kept, last = first + 1, len(keys) - 1
    for start in range(first + 1, last, 64):
        marks = first_rows(last - start)
        for offset in range(0, 64, _WIDTH):
            tp_in, tp_out = _steps_around(tp, start + offset)
            if which == LEVEL:
                dropped = (tp_in == 0.0) & (tp_out == 0.0)
            else:
                fp_in, fp_out = _steps_around(fp, start + offset)
                dropped = (tp_in == tp_out) & (fp_in == fp_out)
            marks &= ~(mask_bits(dropped) << unsigned(offset))
        # Rows only move up, so the last of these 64 is still there for the next to look at.
        while marks:
            at, row = unsigned(kept), unsigned(start + trailing_zeros(marks))
            keys[at], tp[at], fp[at] = keys[row], tp[row], fp[row]
            kept += 1
            marks &= marks - unsigned(1)
    keys[kept], tp[kept], fp[kept] = keys[last], tp[last], fp[last]
    return kept + 1


@kernel
def to_recall_and_precision(tp: Out, fp: Out) -> None:
    """Recall is 1 where there are no positives, and precision 0 where nothing is called."""
    n_positive = tp[-1]
    for index in range(len(tp)):
        found = tp[index]
        called = found + fp[index]
        fp[index] = found / called if called != 0 else 0.0
        tp[index] = found / n_positive if n_positive != 0 else 1.0


@kernel
def weigh_counts(counts: Out, running_weights: Array) -> None:
    """Replace each count of a class's best rows with their weight."""
    for index in range(len(counts)):
        counts[index] = running_weights[unsigned(signed(counts[index]))]


@kernel
def group_by_score(scores: Array, thresholds: Array, next_place: Out, order: Out) -> None:
    """A counting sort of the rows, given the falling distinct scores and where each one starts."""
    for row in range(len(scores)):
        group = 0
        for index in range(len(thresholds)):  # They are few, and this has no branch to mispredict.
            group += thresholds[index] > scores[row]
        order[unsigned(next_place[unsigned(group)])] = row
        next_place[unsigned(group)] += 1
