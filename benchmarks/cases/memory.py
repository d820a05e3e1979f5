"""Peak memory beyond the inputs."""

from dataclasses import replace

from benchmarks.bootstraps import evaluate
from benchmarks.contenders import AUC, AUC_PEERS, SKLEARN_AUC
from benchmarks.harness.model import Case, Section
from benchmarks.harness.targets import AtMost
from benchmarks.samples import BALANCED, RARE

_ROWS = 4_000_000

SECTION = Section(
    key="memory",
    title="Peak memory",
    description=(
        "Bytes a row by which one call raises the peak resident size of a new process. Under 1 "
        "byte a row, nothing is stored for each row; under 250, not a bit for each row and "
        "each of 2,000 resamples."
    ),
    position=70,
    unit="bytes a row",
    cases=[
        Case("roc_auc_score, 4 x 10^6", _ROWS, BALANCED, AUC, AUC_PEERS, AtMost(24, "B")),
        Case(
            "roc_auc_score, 4 x 10^6, 0.1% positive",
            _ROWS,
            RARE,
            AUC,
            [SKLEARN_AUC],
            AtMost(1, "B"),
        ),
        Case(
            "evaluate, 500,000, 2,000 resamples",
            500_000,
            BALANCED,
            evaluate(2_000),
            [replace(SKLEARN_AUC, note="one AUC, no interval")],
            AtMost(250, "B"),
        ),
    ],
)
