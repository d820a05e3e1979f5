"""Loops over the running counts at every distinct score, whose row 0 is the origin."""

from fastroc.kernels.runtime import Array, Out, kernel
from fastroc.kernels.runtime.lanes import signed, unsigned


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


@kernel
def drop_even_steps(keys: Out, tp: Out, fp: Out, first: int) -> int:
    """Drop each point between `first` and the last that is reached and left by the same step.

    Counts the rows that are kept.
    """
    kept = first + 1
    tp_here, fp_here = tp[kept], fp[kept]
    tp_step, fp_step = tp_here - tp[first], fp_here - fp[first]
    for following in range(unsigned(first + 2), unsigned(len(keys))):
        at = unsigned(kept)
        tp_next, fp_next = tp[following], fp[following]
        keys[at], tp[at], fp[at] = keys[following - unsigned(1)], tp_here, fp_here
        kept += (tp_next - tp_here != tp_step) | (fp_next - fp_here != fp_step)
        tp_step, fp_step = tp_next - tp_here, fp_next - fp_here
        tp_here, fp_here = tp_next, fp_next
    keys[kept], tp[kept], fp[kept] = keys[-1], tp_here, fp_here
    return kept + 1


@kernel
def drop_level_points(keys: Out, tp: Out, fp: Out, first: int) -> int:
    """As `drop_even_steps`, for points with the true positives of both their neighbours."""
    kept = first + 1
    tp_before = tp[first]
    for index in range(unsigned(first + 1), unsigned(len(keys) - 1)):
        at, tp_here = unsigned(kept), tp[index]
        keys[at], tp[at], fp[at] = keys[index], tp_here, fp[index]
        kept += (tp_here != tp_before) | (tp_here != tp[index + unsigned(1)])
        tp_before = tp_here
    keys[kept], tp[kept], fp[kept] = keys[-1], tp[-1], fp[-1]
    return kept + 1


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
