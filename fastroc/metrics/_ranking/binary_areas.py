"""The two areas of one binary problem, and what each is where it is undefined."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastroc.inputs.cases import Column
from fastroc.inputs.errors import warn, warn_undefined
from fastroc.kernels.curves import EVEN_STEPS
from fastroc.kernels.runtime import Array
from fastroc.metrics._ranking.binary import BinaryRows
from fastroc.metrics._ranking.curves import precision_and_recall, rates, thinned_counts
from fastroc.metrics._ranking.trapezoids import area_under
from fastroc.ranking.build import rank_table
from fastroc.ranking.metric import RankingMetric
from fastroc.ranking.registry import AVERAGE_PRECISION, PARTIAL_AUC, ROC_AUC
from fastroc.ranking.terms import mcclish
from fastroc.scale.source import Source
from fastroc.scale.tabulation import tabulate_complete

# A table's two classes share one scale, with the heavier near 1, so a far lighter one can
# underflow. The curves divide each class by its own total.
_LIGHTEST_CLASS = 2.0**-64


@dataclass(frozen=True)
class RocArea:
    metric: RankingMetric = ROC_AUC
    if_undefined = np.nan

    def undefined_among(self, n_positive: Array, n: int) -> Array:
        return (n_positive == 0) | (n_positive == n)

    def warn(self, where: str = "") -> None:
        warn_undefined(f"y_true holds only one class{where}, so the ROC AUC is undefined, and NaN.")

    def of(self, rows: BinaryRows) -> float | None:
        """None where the area is undefined."""
        labels, scores, metric = rows.labels, rows.scores, self.metric
        if labels.n_positive in (0, labels.n) and not rows.lost_a_class:
            scores.check()
            return None
        if rows.has_negative_weights or rows.lost_a_class:
            return self._of_curve(rows)
        if labels.n_positive > 0.6 * labels.n > 1000 and metric is ROC_AUC:
            # The table has a row for each positive, and either class gives the same area.
            labels, scores = labels.inverted(), replace(scores, flip=~scores.flip)
        table = rank_table(labels, scores, rows.weights)
        if rows.weights is not None and min(table.n_positive, table.n_negative) < _LIGHTEST_CLASS:
            return float(metric.within_bounds(self._of_curve(rows)))
        return metric.of(table)

    def _of_curve(self, rows: BinaryRows) -> float:
        """For weights that a table cannot hold, such as negative ones, which can turn the curve."""
        counts, max_fpr = thinned_counts(rows, EVEN_STEPS), self.metric.parameter
        if max_fpr and counts.fp[-1] <= 0:
            raise ValueError(
                "sample_weight leaves the negative rows no weight in all, so the false positive "
                "rate never reaches max_fpr. Give them a positive total."
            )
        fpr, tpr = rates(counts.fp, "negative", "false"), rates(counts.tp, "positive", "true")
        x_name = "With these negative values in sample_weight, the false positive rate"
        if not max_fpr:
            return area_under(fpr, tpr, x_name)
        stop = fpr.searchsorted(max_fpr, "right")
        height = np.interp(max_fpr, fpr[stop - 1 : stop + 1], tpr[stop - 1 : stop + 1])
        area = area_under(np.append(fpr[:stop], max_fpr), np.append(tpr[:stop], height), x_name)
        return mcclish(area / max_fpr, max_fpr)


class PrecisionArea:
    metric = AVERAGE_PRECISION
    if_undefined = 0.0

    def undefined_among(self, n_positive: Array, n: int) -> Array:
        return n_positive == 0

    def warn(self, where: str = "") -> None:
        warn(
            f"y_true has no positives{where}, so the average precision is undefined; "
            "it is given as 0."
        )

    def of(self, rows: BinaryRows) -> float | None:
        """None where the area is undefined."""
        if rows.labels.n_positive == 0:
            rows.scores.check()
            return None
        if rows.has_negative_weights:
            return max(0.0, self._of_curve(rows))
        table = rank_table(rows.labels, rows.scores, rows.weights)
        if table.n_positive < _LIGHTEST_CLASS:
            return float(self.metric.within_bounds(self._of_curve(rows)))
        return self.metric.of(table)

    def _of_curve(self, rows: BinaryRows) -> float:
        precision, recall = precision_and_recall(thinned_counts(rows, None))
        return float(np.diff(recall) @ precision[1:])


Area = RocArea | PrecisionArea
WHOLE_ROC_AREA, PRECISION_AREA = RocArea(), PrecisionArea()


def roc_area_up_to(max_fpr: float) -> RocArea:
    return WHOLE_ROC_AREA if max_fpr == 1 else RocArea(PARTIAL_AUC.at(max_fpr))


def area_or_warning(area: Area, rows: BinaryRows) -> float:
    if (value := area.of(rows)) is None:
        area.warn()
        return area.if_undefined
    return value


def area_in_chunks(area: Area, source: Source, pos_label: Any) -> float:
    ((cases, table, *_),), _ = tabulate_complete(source, [Column(None)], pos_label)
    if table is None or area.undefined_among(np.array(table.n_positive), cases.labels.n):
        area.warn()
        return area.if_undefined
    return area.metric.of(table)
