"""What fits in memory, and the refusals of what does not."""

import os

from fastroc.inputs.memory import machine_memory
from fastroc.ranking.lookups import MOST_CUTS

# Peaks of resident memory on two threads, with millions of distinct float64 scores and half of the
# rows positive, rounded up.
_BYTES_PER_POSITIVE = 300  # A distinct score, through both passes and the bootstrap.
BYTES_PER_ROW = 200  # With weights, groups, or two paired models.
BYTES_PER_JUDGED_ROW = 100  # One model with its intervals, ranked in memory.
BYTES_PER_SORTED_ROW = 24  # One bare metric, ranked in memory.
_ASSUMED_MEMORY = 8 << 30
_VARIABLE = "FASTROC_MEMORY_BYTES"


def memory_budget() -> int:
    """The bytes that a call may plan on: three quarters of the machine's, unless the user says."""
    if given := os.environ.get(_VARIABLE):
        try:
            return int(float(given))
        except (OverflowError, ValueError):
            raise ValueError(f"{_VARIABLE} must be a number of bytes, not {given!r}.") from None
    memory = machine_memory()
    return _ASSUMED_MEMORY if memory is None else memory * 3 // 4


def most_positives() -> int:
    return min(memory_budget() // _BYTES_PER_POSITIVE, MOST_CUTS)


def too_many_positives(limit: int) -> ValueError:
    return ValueError(
        f"The positives hold over {limit:,} distinct scores, which is more than fit in memory. "
        "If the other class is rarer, make it the positive one and reverse the direction; the AUC "
        "is the same. Otherwise round the scores, judge a sample of the rows, or use more memory "
        f"({_VARIABLE} sets how much)."
    )


def needs_rows(what: str, remedy: str = "Leave it out") -> ValueError:
    return ValueError(
        f"{what} needs every row in memory, and these rows come in chunks. {remedy}; or, if they "
        f"do fit at about {BYTES_PER_ROW} bytes a row, load them first, as Dask's .compute() does."
    )
