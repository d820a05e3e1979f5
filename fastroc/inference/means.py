"""The mean of a metric over targets or folds, with its t interval, and the paired t test."""

import math
from dataclasses import dataclass

from fastroc.inference import differences, intervals
from fastroc.inference.differences import Difference
from fastroc.inference.estimation import Spread
from fastroc.inference.results import Estimate
from fastroc.kernels.runtime import Array
from fastroc.ranking.metric import Metric


@dataclass(frozen=True)
class Averaging:
    """How to average values, one for each target or fold, of which some may be NaN."""

    unit: str  # "target" or "fold".
    confidence_level: float
    n_one_class: int  # The units that lack a class. Results count those, so they need no note.
    method: str = "t"
    # Folds share training rows, so the error does not vanish as they grow in number: this share
    # of their variance stays, the ratio of test rows to training rows (Nadeau and Bengio 2003).
    overlap: float = 0.0

    def mean(self, values: Array, metric: Metric) -> Estimate:
        mean, note = self._spread(values)
        if not mean.standard_error > 0:
            return mean.estimate(note=note)
        t = intervals.t_quantile(self.confidence_level, len(mean.defined) - 1)
        low, high = intervals.around(mean.value, t * mean.standard_error, metric.bounds)
        return mean.estimate(low=low, high=high, method=self.method, note=note)

    def difference(self, a: str, b: str, metric: Metric, gaps: Array) -> Difference:
        """`gaps` holds `a`'s values minus `b`'s."""
        mean, note = self._spread(gaps)
        if mean.standard_error > 0:
            df, level = len(mean.defined) - 1, self.confidence_level
            test = differences.t_test(
                mean.value, mean.standard_error, df, level, metric, self.method
            )
        else:
            test = differences.without_spread(mean.value) if mean.standard_error == 0 else {}
        return differences.between(a, b, metric, mean, note, **test)

    def _spread(self, values: Array) -> tuple[Spread, str | None]:
        each = Spread.of(math.nan, values)
        n, error, note = len(each.defined), each.standard_error, None
        if n < 2:
            note = f"No interval, as under two {self.unit}s have a value."
        elif error < intervals.ROUNDING * max(1, abs(each.mean)):
            error, note = 0.0, f"No interval, as the value is the same on every {self.unit}."
        else:
            error *= math.sqrt(1 / n + self.overlap)
            if each.n_undefined > self.n_one_class:
                note = f"Over the {n:,} of {len(values):,} {self.unit}s that have a value."
        return each._replace(value=each.mean, standard_error=error), note
