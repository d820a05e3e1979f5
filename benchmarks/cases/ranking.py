"""AUC, average precision and the curves, on ordinary scores."""

import numpy as np

from benchmarks import contenders
from benchmarks.contenders import AUC, AUC_PEERS, SKLEARN
from benchmarks.harness.model import Bound, Case, Section
from benchmarks.harness.targets import Faster
from benchmarks.samples import BALANCED, RARE, Binary, Floats, probabilities


def _thousand_values(latent: Floats) -> Floats:
    return np.floor(1000 * probabilities(latent)) / 1000


def _auc(name: str, rows: int, inputs: Binary, target: Bound, goal: Bound) -> Case:
    peers = contenders.WEIGHTED_AUC_PEERS if inputs.weighted else AUC_PEERS
    return Case(f"roc_auc_score, {name}", rows, inputs, AUC, peers, target, goal)


_CURVE = Faster(10, SKLEARN), Faster(20, SKLEARN)

SECTION = Section(
    key="ranking",
    title="AUC, average precision and curves",
    description="Classes are balanced unless stated. scors does not validate its input.",
    position=10,
    cases=[
        _auc("100", 100, BALANCED, Faster(100, SKLEARN), Faster(2, "scors")),
        _auc("5,000", 5_000, BALANCED, Faster(2, "scors"), Faster(4, "scors")),
        _auc("10^6", 10**6, BALANCED, Faster(5), Faster(10)),
        _auc("10^6, 1,000 distinct", 10**6, Binary(shape=_thousand_values), Faster(3), Faster(10)),
        _auc(
            "10^6, weighted", 10**6, Binary(weighted=True), Faster(4, SKLEARN), Faster(10, SKLEARN)
        ),
        _auc("10^7", 10**7, BALANCED, Faster(5), Faster(10)),
        _auc("10^7, 0.1% positive", 10**7, RARE, Faster(20), Faster(50)),
        Case(
            "average_precision_score, 10^6",
            10**6,
            BALANCED,
            contenders.AP,
            contenders.AP_PEERS,
            Faster(5),
            Faster(10),
        ),
        Case("roc_curve, 10^6", 10**6, BALANCED, contenders.ROC, contenders.ROC_PEERS, *_CURVE),
        Case(
            "precision_recall_curve, 10^6",
            10**6,
            BALANCED,
            contenders.PR,
            contenders.PR_PEERS,
            *_CURVE,
        ),
    ],
)
