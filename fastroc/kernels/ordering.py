"""A stable argsort made of one value sort, which NumPy vectorises: sort key and row in one word."""

from fastroc.kernels.keys import distance
from fastroc.kernels.runtime import Array, Out, helper, kernel
from fastroc.kernels.runtime.lanes import signed, unsigned

LONGEST_SHORT_RUN = 128


@helper
def _leading(key: int, lowest: int, dropped_bits: int) -> int:
    return signed(distance(lowest, key) >> unsigned(dropped_bits))


@kernel
def pack_rows(keys: Array, lowest: int, dropped_bits: int, row_bits: int, packed: Out) -> None:
    """Put the leading bits of each key above its row number."""
    for row in range(len(keys)):
        packed[row] = (_leading(keys[row], lowest, dropped_bits) << row_bits) | row


@kernel
def unpack_rows(packed: Out, row_bits: int, keys: Array, sorted_keys: Out) -> None:
    """Leave only the row numbers in `packed`, and fetch their keys."""
    for position in range(len(packed)):
        row = packed[position] & ((1 << row_bits) - 1)
        packed[position] = row
        sorted_keys[position] = keys[unsigned(row)]


@kernel
def finish_short_runs(keys: Out, rows: Out, lowest: int, dropped_bits: int, long_runs: Out) -> int:
    """Order the runs of keys that differ only in their dropped bits.

    Runs too long for an insertion sort are listed in `long_runs` as (start, stop), and counted.
    """
    n_long = 0
    position = 1
    while position < len(keys):
        if keys[unsigned(position - 1)] <= keys[unsigned(position)]:
            position += 1
            continue
        run = _leading(keys[position], lowest, dropped_bits)
        start, stop = position - 1, position + 1
        while start > 0 and _leading(keys[start - 1], lowest, dropped_bits) == run:
            start -= 1
        while stop < len(keys) and _leading(keys[stop], lowest, dropped_bits) == run:
            stop += 1
        if stop - start > LONGEST_SHORT_RUN:
            long_runs[n_long, 0], long_runs[n_long, 1] = start, stop
            n_long += 1
        else:
            for source in range(position, stop):
                key, row, target = keys[source], rows[source], source
                while target > start and keys[target - 1] > key:
                    keys[target], rows[target] = keys[target - 1], rows[target - 1]
                    target -= 1
                keys[target], rows[target] = key, row
        position = stop + 1
    return n_long


@kernel
def running_weights(weights: Array, rows: Array, sums: Out) -> None:
    """`sums[i]` becomes the weight of the first i `rows`.

    One plain running sum: the length of scikit-learn's curves depends on just this rounding.
    """
    total = sums[0] = 0.0
    for position in range(len(rows)):
        total += weights[unsigned(rows[position])]
        sums[position + 1] = total
