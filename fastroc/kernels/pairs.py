"""The counts under every metric of predicted labels: how often each pair of labels occurs.

A table has the rows tn, fp, fn and tp, and a column for each class. Empty `weights` stand for ones.
"""

from typing import Any

from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import signed, unsigned

TN, FP, FN, TP = range(4)
_BLOCK = 1 << 10


@helper
def _weight(weights: Array, row: int) -> Any:
    return weights[unsigned(row)] if len(weights) else 1


@kernel
def survey_pairs(truth: Array, guess: Array, binary_only: bool) -> tuple[int, int, int, int]:
    """The bits set in any label, the rows that differ, and the sums of `truth` and `guess`.

    These sums vectorise, and settle the whole matrix of zeros and ones. With `binary_only`,
    stop soon after any other label.
    """
    bits = n_wrong = true_sum = guessed_sum = 0
    for start in range(0, len(truth), _BLOCK):
        for row in range(unsigned(start), unsigned(min(start + _BLOCK, len(truth)))):
            actual, called = signed(truth[row]), signed(guess[row])
            bits |= actual | called
            n_wrong += actual != called
            true_sum += actual
            guessed_sum += called
        if binary_only and bits >> 1:
            break
    return bits, n_wrong, true_sum, guessed_sum


@kernel
def count_pairs(
    truth: Array, guess: Array, weights: Array, lowest: int, whole: bool, cells: Out
) -> int:
    """Add each row to the `whole` square matrix, or else to a table's fp, fn and tp.

    Classes count from `lowest`. Returns the bits set in any of them, since one that is out of
    range is counted as the last.
    """
    last, bits = unsigned(cells.shape[1] - 1), unsigned(0)
    for row in range(len(truth)):
        actual = unsigned(signed(truth[row]) - lowest)
        called = unsigned(signed(guess[row]) - lowest)
        bits |= actual | called
        actual, called, weight = min(actual, last), min(called, last), _weight(weights, row)
        if whole:
            cells[actual, called] += weight
        else:
            cells[unsigned(FN + (actual == called)), actual] += weight
            cells[FP, called] += weight * (actual != called)
    return signed(bits)


@kernel
def fill_table(cells: Array, whole: bool, table: Out, present: Out) -> int:
    """Fill a table of zeros from `count_pairs`. List the classes that have weight; say how many."""
    size = len(present)
    for i in range(size):
        if whole:
            table[TP, i] = cells[i, i]
            for j in range(size):
                table[FN, i] += cells[i, j] * (i != j)
                table[FP, j] += cells[i, j] * (i != j)
        else:
            table[FP, i], table[FN, i], table[TP, i] = cells[FP, i], cells[FN, i], cells[TP, i]
    n_present, right_after, missed_after = 0, 0.0, 0.0
    for i in range(size):
        if table[FP, i] or table[FN, i] or table[TP, i]:
            present[n_present] = i
            n_present += 1
    # Taking a class from the total would leave rounding where its tn should be 0. So add up the
    # others: their right rows, and their mistakes as seen from the side that has fewer.
    false_after = 0.0
    for i in range(size - 1, -1, -1):
        by_truth = abs(table[FP, i]) <= abs(table[FN, i])
        table[TN, i] = right_after + (missed_after if by_truth else false_after)
        right_after += table[TP, i]
        missed_after += table[FN, i]
        false_after += table[FP, i]
    right_before = missed_before = false_before = 0.0
    for i in range(size):
        if abs(table[FP, i]) <= abs(table[FN, i]):
            table[TN, i] += right_before + (missed_before - table[FP, i])
        else:
            table[TN, i] += right_before + (false_before - table[FN, i])
        right_before += table[TP, i]
        missed_before += table[FN, i]
        false_before += table[FP, i]
    return n_present


@kernel
def count_dense(truth: Array, guess: Array, weights: Array, by_row: bool, table: Out) -> None:
    """Count two boolean matrices by column, weighing the rows, or by row, weighing the columns."""
    for row in range(truth.shape[0]):
        for column in range(truth.shape[1]):
            cell = unsigned(2 * truth[row, column] + guess[row, column])
            if by_row:
                table[cell, row] += _weight(weights, column)
            else:
                table[cell, column] += _weight(weights, row)


@kernel
def count_marks(marked: Array, counts: Out) -> None:
    """Count each row of a boolean matrix, which NumPy is slow to do where rows are short."""
    for row in range(len(counts)):
        count = 0
        for column in range(marked.shape[1]):
            count += marked[row, column]
        counts[row] = count


@kernel
def count_sparse(
    true_starts: Array,
    true_columns: Array,
    guessed_starts: Array,
    guessed_columns: Array,
    weights: Array,
    by_row: bool,
    marks: Out,
    table: Out,
) -> None:
    """`count_dense` for CSR matrices. `marks` is a zero for each column."""
    n_rows = len(true_starts) - 1
    for row in range(n_rows):
        for at in range(true_starts[row], true_starts[row + 1]):
            marks[unsigned(true_columns[unsigned(at)])] = FN
        for at in range(guessed_starts[row], guessed_starts[row + 1]):
            column = signed(guessed_columns[unsigned(at)])
            _add_entry(table, marks[unsigned(column)] + FP, row, column, weights, by_row, 1)
            marks[unsigned(column)] = 0
        for at in range(true_starts[row], true_starts[row + 1]):
            column = signed(true_columns[unsigned(at)])
            _add_entry(table, FN, row, column, weights, by_row, marks[unsigned(column)] != 0)
            marks[unsigned(column)] = 0
    # Summed in the same order as the entries were, so a full column's tn is exactly 0.
    total = 0.0
    for at in range(len(marks) if by_row else n_rows):
        total += _weight(weights, at)
    for at in range(table.shape[1]):
        table[TN, at] += total


@kernel
def mark_entries(starts: Array, columns: Array, steps: Out, marked: Out) -> None:
    """Mark a CSR matrix's entries, without a loop over each row, whose end is hard to predict.

    `steps` has a zero for each entry, and one more.
    """
    for row in range(1, len(starts)):
        steps[unsigned(starts[row])] += 1
    row = 0
    for at in range(len(steps) - 1):
        row += steps[at]
        marked[unsigned(row), unsigned(columns[at])] = True


@helper
def _add_entry(
    table: Array, cell: int, row: int, column: int, weights: Array, by_row: bool, times: int
) -> None:
    place = unsigned(row if by_row else column)
    weight = _weight(weights, column if by_row else row) * times
    table[unsigned(cell), place] += weight
    table[TN, place] -= weight
