"""Differences between models, their tests, and Holm's adjustment of those."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fastroc.inference import display, intervals
from fastroc.inference.estimation import Spread
from fastroc.inference.results import Result, strict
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


class Compared(Result):
    """A result that holds a difference for each metric and pair of models."""

    if TYPE_CHECKING:

        @property
        def differences(self) -> list[Difference]: ...

    def difference(self, a: str, b: str, metric: str = "roc_auc") -> Difference:
        """Model `a`'s metric minus model `b`'s."""
        name, known = parse(metric).name, self._by_pair
        if found := known.get((name, str(a), str(b))):
            return found
        if found := known.get((name, str(b), str(a))):
            return found.reversed()
        models = dict.fromkeys(model for _, *pair in known for model in pair)
        raise KeyError(
            f"No difference between {a!r} and {b!r} in {metric!r}. The models are "
            f"{listing(models) or 'fewer than two'}, and the metrics "
            f"{listing(dict.fromkeys(key[0] for key in known))}."
        )

    @cached_property
    def _by_pair(self) -> dict[tuple[str, str, str], Difference]:
        return {(found.metric, found.a, found.b): found for found in self.differences}


def all_pairs(
    names: list[str], metrics: Iterable[Metric], test: Callable[[str, str, Metric], Difference]
) -> list[Difference]:
    """Metric by metric, each being one family for Holm's adjustment."""
    if not (pairs := list(itertools.combinations(names, 2))):
        return []
    return [d for metric in metrics for d in _with_holm([test(a, b, metric) for a, b in pairs])]


def between(
    a: str, b: str, metric: Metric, gap: Spread, note: str | None, **test: Any
) -> Difference:
    """`test` has those of the `Difference`'s other fields that are known."""
    value, error = gap.value, gap.standard_error
    return Difference(
        a=a, b=b, metric=metric.name, value=value, standard_error=error, note=note, **test
    )


def t_test(
    value: float, error: float, df: float, level: float, metric: Metric, method: str = "t"
) -> dict[str, Any]:
    """The interval and the p-value that this standard error gives a difference."""
    span = metric.bounds[1] - metric.bounds[0]
    low, high = intervals.around(value, intervals.t_quantile(level, df) * error, (-span, span))
    pvalue = intervals.two_sided_pvalue(value / error, df)
    return {"low": low, "high": high, "pvalue": pvalue, "method": method}


def without_spread(value: float) -> dict[str, Any]:
    """Where nothing varies, no difference has p = 1, and any other cannot be tested."""
    return {"pvalue": 1.0 if abs(value) < intervals.ROUNDING else math.nan}


def _with_holm(family: list[Difference]) -> list[Difference]:
    pvalues = np.array([found.pvalue for found in family])
    order = np.argsort(pvalues)  # NaN goes last, and stays NaN.
    remaining = np.count_nonzero(~np.isnan(pvalues)) - np.arange(len(family))
    pvalues[order] = np.minimum(np.maximum.accumulate(remaining * pvalues[order]), 1)
    return [replace(d, pvalue_adjusted=p) for d, p in zip(family, pvalues.tolist(), strict=True)]
