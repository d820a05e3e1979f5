"""The height of many curves on one grid. Each is a path of running counts, drawn straight."""

from fastroc.kernels.runtime import Array, Out, helper, kernel

ROC, PRECISION_RECALL, ENRICHMENT = range(3)
# Recall is read a hair short, which finds the point where the curve first gets there.
_JUST_SHORT = 1 - 1e-12


@helper
def _point(counts: Array, path: int, point: int, first: float, last: float) -> float:
    """A path goes on past its own points, to take in the rows that are ranked `last`."""
    if point < len(counts):
        return counts[point, path] + first
    return counts[len(counts) - 1, path] + first + last


@helper
def _along(kind: int, tp: float, fp: float) -> float:
    """The count that the curve's x is a share of."""
    return fp if kind == ROC else tp if kind == PRECISION_RECALL else tp + fp


@kernel
def read_heights(kind: int, tp: Array, fp: Array, added: Array, grid: Array, heights: Out) -> None:
    """`tp` and `fp` have a column for each path, and `heights` gets one, with a row for each x.

    `added` has four rows: the positives ranked first and last, then the negatives likewise.
    Where a curve rises straight up, its height is the top. The `grid` rises.
    """
    end = len(tp)
    for path in range(tp.shape[1]):
        tp_first, tp_last = added[0, path], added[1, path]
        fp_first, fp_last = added[2, path], added[3, path]
        all_tp = _point(tp, path, end, tp_first, tp_last)
        all_fp = _point(fp, path, end, fp_first, fp_last)
        whole = _along(kind, all_tp, all_fp)
        point, tp_before, fp_before, tp_after, fp_after = -1, 0.0, 0.0, 0.0, 0.0
        for place in range(len(grid)):
            x = grid[place] * (_JUST_SHORT if kind == PRECISION_RECALL else 1.0)
            while point < end and _along(kind, tp_after, fp_after) / whole <= x:
                point, tp_before, fp_before = point + 1, tp_after, fp_after
                tp_after = _point(tp, path, point, tp_first, tp_last)
                fp_after = _point(fp, path, point, fp_first, fp_last)
            start = _along(kind, tp_before, fp_before) / whole
            stop = _along(kind, tp_after, fp_after) / whole
            share = (x - start) / (stop - start) if x < stop else 1.0
            if kind == PRECISION_RECALL:
                found = grid[place] * all_tp
                heights[place, path] = found / (found + fp_before + share * (fp_after - fp_before))
            else:
                heights[place, path] = (tp_before + share * (tp_after - tp_before)) / all_tp
