"""Differences between models, their tests, and Holm's adjustment of those."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastroc.inference import display, intervals
from fastroc.inference.results import Estimate, strict
from fastroc.inputs.errors import listing
from fastroc.ranking.metric import Metric
from fastroc.ranking.names import parse


@dataclass(frozen=True, kw_only=True)
class Difference:
    """Model `a`'s metric minus model `b`'s, and the two-sided test that they are equal.

    `pvalue_adjusted` is Holm's, over all the pairs of models for this metric.
    """

    a: str
    b: str
    metric: str
    value: float
    low: float = math.nan
    high: float = math.nan
    standard_error: float = math.nan
    pvalue: float = math.nan
    pvalue_adjusted: float = math.nan
    method: str | None = None
    note: str | None = None

    def reversed(self) -> "Difference":
        return replace(self, a=self.b, b=self.a, value=-self.value, low=-self.high, high=-self.low)

    def to_dict(self) -> dict[str, Any]:
        return {name: strict(value) for name, value in vars(self).items()}

    def __repr__(self) -> str:
        numbers = f"{display.estimate_text(self)}, p {display.pvalue_text(self.pvalue)}"
        return f"{self.a} - {self.b}, {self.metric}: {numbers}"


def all_pairs(
    names: list[str], metrics: Iterable[Metric], test: Callable[[str, str, Metric], Difference]
) -> list[Difference]:
    found = []
    for metric in metrics:
        found += _with_holm([test(a, b, metric) for a, b in itertools.combinations(names, 2)])
    return found


def t_test(
    bare: Difference, error: float, df: float, level: float, metric: Metric, method: str = "t"
) -> Difference:
    """`bare` with the interval and the p-value that this standard error gives."""
    span = metric.bounds[1] - metric.bounds[0]
    low, high = intervals.around(bare.value, intervals.t_quantile(level, df) * error, (-span, span))
    pvalue = intervals.two_sided_pvalue(bare.value / error, df)
    return replace(bare, low=low, high=high, pvalue=pvalue, method=method)


def without_spread(bare: Difference, note: str) -> Difference:
    """Where nothing varies, no difference has p = 1, and any other cannot be tested."""
    return replace(bare, pvalue=1.0 if bare.value == 0 else math.nan, note=note)


def unpack(estimate: Estimate, a: str, b: str, metric: Metric) -> Difference:
    value, error = estimate.value, estimate.standard_error
    return Difference(a=a, b=b, metric=metric.name, value=value, standard_error=error)


def find(differences: list[Difference], a: object, b: object, metric: str) -> Difference:
    name, pair = parse(metric).name, (str(a), str(b))
    for found in differences:
        if found.metric == name and pair in [(found.a, found.b), (found.b, found.a)]:
            return found if found.a == pair[0] else found.reversed()
    models = dict.fromkeys(model for found in differences for model in (found.a, found.b))
    raise KeyError(
        f"No difference between {a!r} and {b!r} in {metric!r}. The models are "
        f"{listing(models) or 'fewer than two'}, and the metrics "
        f"{listing(dict.fromkeys(found.metric for found in differences))}."
    )


def _with_holm(family: list[Difference]) -> list[Difference]:
    pvalues = np.array([found.pvalue for found in family])
    order = np.argsort(pvalues)  # NaN goes last, and stays NaN.
    remaining = np.count_nonzero(~np.isnan(pvalues)) - np.arange(len(family))
    pvalues[order] = np.minimum(np.maximum.accumulate(remaining * pvalues[order]), 1)
    return [replace(d, pvalue_adjusted=p) for d, p in zip(family, pvalues.tolist(), strict=True)]
