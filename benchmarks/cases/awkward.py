"""Scores that defeat methods which assume an even spread, a random order or few ties."""

from dataclasses import replace

import numpy as np

from benchmarks.contenders import AUC, AUC_PEERS, SKLEARN
from benchmarks.harness.model import Case, Section
from benchmarks.harness.targets import Faster
from benchmarks.samples import BALANCED, RARE, Binary, Floats, probabilities


def _skewed(latent: Floats) -> Floats:
    return np.exp(8 * latent)


def _with_outlier(latent: Floats) -> Floats:
    scores = probabilities(latent)
    scores[np.argmax(scores)] = 1e300
    return scores


def _variants(ordinary: Binary) -> dict[str, Binary]:
    return {
        "ordinary": ordinary,
        "skewed": replace(ordinary, shape=_skewed),
        "outlier": replace(ordinary, shape=_with_outlier),
        "sorted": replace(ordinary, ordered=True),
        "constant": replace(ordinary, shape=np.ones_like),
    }


SECTION = Section(
    key="awkward",
    title="Awkward scores",
    description=(
        "`roc_auc_score` on 10^6 rows. Skewed scores span about 35 orders of magnitude, the "
        "outlier is 1e300 among probabilities, and rare means 0.1% positive. No library is "
        "told that the scores are sorted."
    ),
    position=20,
    cases=[
        Case(
            f"{name}, {classes}",
            10**6,
            inputs,
            AUC,
            AUC_PEERS,
            Faster(2, SKLEARN),
            Faster(10, SKLEARN),
        )
        for classes, ordinary in {"balanced": BALANCED, "rare": RARE}.items()
        for name, inputs in _variants(ordinary).items()
    ],
)
