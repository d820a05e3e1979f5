"""`evaluate`: an AUC with its bootstrap interval."""

from benchmarks.bootstraps import evaluate, rapidstats, rocci, sklearn_loop
from benchmarks.harness.model import Case, Section
from benchmarks.harness.targets import Faster
from benchmarks.samples import BALANCED, RARE

SECTION = Section(
    key="intervals",
    title="Bootstrap intervals",
    description=(
        '`evaluate(..., metrics=["roc_auc"])` with its default interval, beside each peer\'s '
        "percentile interval. scikit-learn is a loop over resampled rows."
    ),
    position=30,
    cases=[
        Case(
            "5,000 rows, 2,000 resamples",
            5_000,
            BALANCED,
            evaluate(2_000, metrics=["roc_auc"]),
            [sklearn_loop(2_000, timed=100), rapidstats(2_000, timed=2_000), rocci(2_000)],
            Faster(10, "rocci"),
            Faster(20, "rocci"),
        ),
        Case(
            "10^5 rows, 2,000 resamples",
            10**5,
            BALANCED,
            evaluate(2_000, metrics=["roc_auc"]),
            [sklearn_loop(2_000, timed=10), rapidstats(2_000, timed=50), rocci(2_000)],
            Faster(4, "rocci"),
            Faster(10, "rocci"),
        ),
        Case(
            "10^6 rows, 0.1% positive, 1,000 resamples",
            10**6,
            RARE,
            evaluate(1_000, metrics=["roc_auc"]),
            [sklearn_loop(1_000, timed=8), rapidstats(1_000, timed=32), rocci(1_000)],
            Faster(50, "rocci"),
            Faster(200, "rocci"),
        ),
    ],
)
