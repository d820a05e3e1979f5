"""The metrics of the confusion matrix, on two classes."""

from benchmarks.contenders import SKLEARN
from benchmarks.forms import BINARY
from benchmarks.functions import OF_PREDICTIONS
from benchmarks.harness.model import Case, Section
from benchmarks.harness.targets import Faster

SECTION = Section(
    key="confusion",
    title="Confusion-matrix metrics",
    description="Two balanced classes; labels and predictions are int64.",
    position=24,
    cases=[
        Case(
            f"{function.name}, {size}",
            rows,
            BINARY,
            ours,
            [theirs],
            Faster(30, SKLEARN),
            Faster(100, SKLEARN),
        )
        for size, rows in {"5,000": 5_000, "10^6": 10**6}.items()
        for function in OF_PREDICTIONS
        for ours, theirs in [function.contenders(BINARY)]
    ],
)
