"""Peak memory on screens beyond memory."""

from functools import partial

from benchmarks import campaigns
from benchmarks.campaigns import JUDGING, READING_TWICE
from benchmarks.harness.model import Case, Section
from benchmarks.harness.targets import AtMost

_MOST_BYTES = 700_000_000

SECTION = Section(
    key="scale_memory",
    title="Peak memory on screens beyond memory",
    description=(
        "Bytes a row by which the same calls raise the peak resident size of a new process. Each "
        f"target is {_MOST_BYTES // 10**6} MB in all, which leaves the rest of 1 GiB to Python and "
        "the libraries."
    ),
    position=76,
    unit="bytes a row",
    cases=[
        Case(name, rows, inputs, JUDGING, [READING_TWICE], AtMost(_MOST_BYTES / rows, "B"))
        for name, rows, inputs in [
            ("Dask, 10^9", 10**9, campaigns.generated),
            ("Parquet, 10^9, int64 and float64", 10**9, partial(campaigns.parquet, wide=True)),
        ]
    ],
)
