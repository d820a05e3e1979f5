"""What fits in memory, and the refusals of what does not."""

import os
import sys

# Measured peaks: of a distinct positive score through both passes and the bootstrap, and of a row
# where weights, groups or paired models need the rows themselves.
_BYTES_PER_POSITIVE = 250
BYTES_PER_ROW = 200
_ASSUMED_MEMORY = 8 << 30
_VARIABLE = "FASTROC_MEMORY_BYTES"


def memory_budget() -> int:
    """The bytes that a call may plan on: three quarters of the machine's, unless the user says."""
    if given := os.environ.get(_VARIABLE):
        try:
            return int(float(given))
        except (OverflowError, ValueError):
            raise ValueError(f"{_VARIABLE} must be a number of bytes, not {given!r}.") from None
    if sys.platform == "win32":
        return _ASSUMED_MEMORY
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4


def most_positives() -> int:
    return memory_budget() // _BYTES_PER_POSITIVE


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
