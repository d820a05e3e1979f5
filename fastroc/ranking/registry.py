"""Every metric that has a name."""

import math
from functools import partial

import numpy as np

from fastroc.kernels.sweep import maximum
from fastroc.ranking import confusion, terms
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.metric import Metric, RankingMetric, ThresholdMetric
from fastroc.ranking.table import RankTable


def _mcclish_range(max_fpr: float) -> tuple[float, float]:
    return terms.mcclish(0, max_fpr), 1.0


def _enrichment_range(fraction: float) -> tuple[float, float]:
    return 0.0, 1 / fraction


def _rie_range(alpha: float) -> tuple[float, float]:
    return 0.0, alpha / -math.expm1(-alpha)


def _cut_and_ceiling(metric: RankingMetric, table: RankTable) -> dict[str, float]:
    n = table.n_positive + table.n_negative
    top = int(terms.top_rows(metric.parameter, np.float64(n)))
    return {"k": top, "max": n / max(top, table.n_positive)}


ROC_AUC = RankingMetric("roc_auc", terms.roc_auc)
AVERAGE_PRECISION = RankingMetric("average_precision", terms.average_precision)
PARTIAL_AUC = RankingMetric("partial_auc@0.1", terms.partial_auc, range_at=_mcclish_range)

METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        ROC_AUC,
        AVERAGE_PRECISION,
        PARTIAL_AUC,
        RankingMetric("log_auc", terms.log_auc),
        RankingMetric(
            "ef@0.01",
            terms.enrichment_factor,
            range_at=_enrichment_range,
            takes_weights=False,
            counts_rows=True,
            details=_cut_and_ceiling,
        ),
        RankingMetric(
            "roc_ef@0.01", terms.roc_enrichment, range_at=_enrichment_range, counts_rows=True
        ),
        RankingMetric(
            "bedroc@20", terms.bedroc, takes_alpha=True, takes_weights=False, saturates=True
        ),
        RankingMetric(
            "rie@20", terms.rie, range_at=_rie_range, takes_alpha=True, takes_weights=False
        ),
        RankingMetric("ks", terms.ks, fold=maximum, counts_rows=True),
        RankingMetric("sensitivity@0.9", terms.sensitivity, counts_rows=True),
        RankingMetric("specificity@0.9", terms.specificity, counts_rows=True),
        ThresholdMetric("accuracy", confusion.accuracy),
        ThresholdMetric("balanced_accuracy", confusion.balanced_accuracy),
        ThresholdMetric("precision", confusion.precision),
        ThresholdMetric("recall", confusion.recall),
        ThresholdMetric("specificity", confusion.specificity),
        ThresholdMetric("npv", confusion.npv),
        ThresholdMetric("f1", confusion.f1),
        ThresholdMetric("mcc", confusion.mcc, bounds=(-1.0, 1.0)),
        ThresholdMetric("kappa", confusion.kappa, bounds=(-1.0, 1.0)),
    )
}

# Each cell of the confusion matrix as a share of all rows, which gives the cell its interval.
CELL_SHARES: list[Metric] = [
    ThresholdMetric(cell, partial(confusion.cell_share, cell)) for cell in Confusion._fields
]
