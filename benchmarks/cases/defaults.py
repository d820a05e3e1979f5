"""What `evaluate`'s default metrics cost beyond the AUC."""

from benchmarks.bootstraps import evaluate
from benchmarks.harness.model import Case, Section
from benchmarks.harness.targets import NoSlower
from benchmarks.samples import BALANCED, RARE

_ALONE = evaluate(2_000, "AUC alone", metrics=["roc_auc"])

SECTION = Section(
    key="defaults",
    title="Default metrics against the AUC alone",
    description=(
        "`evaluate` with 2,000 resamples. The defaults are AUC and average precision; a threshold "
        "adds the metrics of the confusion matrix."
    ),
    position=40,
    cases=[
        Case(
            name + suffix,
            rows,
            inputs,
            evaluate(2_000, threshold=threshold),
            [_ALONE],
            NoSlower(3, _ALONE.name),
            NoSlower(1.5, _ALONE.name),
        )
        for name, rows, inputs in [
            ("5,000 rows", 5_000, BALANCED),
            ("10^5 rows", 10**5, BALANCED),
            ("10^6 rows, 0.1% positive", 10**6, RARE),
        ]
        for suffix, threshold in [("", None), (", threshold", 0.5)]
    ],
)
