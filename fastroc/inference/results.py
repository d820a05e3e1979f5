"""What `evaluate` returns."""

import contextlib
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

import fastroc
from fastroc.atomic import write_atomically
from fastroc.extras import require
from fastroc.inference import display, summaries
from fastroc.inference.curves import Curve, Curves
from fastroc.inference.options import Resampling
from fastroc.inputs.cases import Cases, Column, Omitted
from fastroc.kernels.runtime import Array
from fastroc.ranking.names import parse

if TYPE_CHECKING:
    import pandas


class Result(ABC):
    """Prints its summary, in a terminal and in a notebook."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # Not a mapping's, which compares items.

    @abstractmethod
    def summary(self) -> display.Summary: ...

    def __repr__(self) -> str:
        return display.as_text(self.summary())

    def _repr_html_(self) -> str:
        return display.as_html(self.summary())

    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """An overview, as a Figure; or, as Axes, the plot of that name in `fastroc.plots`."""
        return fastroc.plots.plot(self, kind, **options)

    def to_html(
        self, path: str | os.PathLike[str] | None = None, *, title: str | None = None
    ) -> str:
        """The report, as one self-contained page. Given a `path`, it is also written there."""
        page = fastroc.report.html(self, title=title)
        if path is not None:
            write_atomically(path, page)
        return page


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class OfRows(Result):
    """A result that says which of one model's rows it rests on, and how they were resampled."""

    n: int  # The rows that were used.
    n_positive: int
    omitted: Omitted
    n_omitted_positive: int
    n_ranked_last: int  # Rows without a score, under nan_policy="worst".
    pos_label: Any
    greater_is_better: bool
    nan_policy: str
    weighted: bool
    resampling: Resampling
    threshold: Any  # A Python number, or None.

    @property
    def n_omitted(self) -> int:
        return sum(self.omitted)

    def _counts(self) -> dict[str, Any]:
        return {
            "n": self.n,
            "n_positive": self.n_positive,
            "n_omitted": self.n_omitted,
            "n_omitted_positive": self.n_omitted_positive,
            "omitted": self.omitted._asdict(),
            "n_ranked_last": self.n_ranked_last,
        }

    def _settings(self, **more: Any) -> dict[str, Any]:
        """What it takes to repeat the run."""
        options = {
            "pos_label": strict(self.pos_label),
            **more,
            "nan_policy": self.nan_policy,
            "weighted": self.weighted,
            **vars(self.resampling),
        }
        return {"seed": options.pop("seed"), "options": options, "version": fastroc.__version__}


def account_of(cases: Cases, column: Column, nan_policy: str) -> dict[str, Any]:
    """The fields of an `OfRows` that come from its input."""
    return {
        "n": cases.labels.n,
        "n_positive": cases.labels.n_positive,
        "omitted": cases.omitted,
        "n_omitted_positive": cases.n_omitted_positive,
        "n_ranked_last": cases.n_ranked_last,
        "pos_label": cases.pos_label,
        "greater_is_better": bool(column.greater_is_better),
        "nan_policy": nan_policy,
        "weighted": cases.weights is not None,
    }


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimate:
    """A metric's value and its confidence interval.

    Where there is no interval, `low` and `high` are NaN, `method` is None and `note` says why.
    `replicates` holds NaN for each of the `n_undefined` resamples that gave the metric no value.
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    standard_error: float = math.nan
    method: str | None = None
    replicates: Array
    n_undefined: int = 0
    note: str | None = None
    details: dict[str, float] = field(default_factory=dict)  # An EF's cut "k" and its "max".

    def to_dict(self) -> dict[str, Any]:
        """Every field but the replicates, with None for NaN."""
        return {name: strict(value) for name, value in self._columns().items()}

    def _columns(self) -> dict[str, Any]:
        fields = {k: v for k, v in vars(self).items() if k not in ("replicates", "details")}
        return fields | self.details

    def __float__(self) -> float:
        return self.value

    def __format__(self, style: str) -> str:
        return format(self.value, style) if style else repr(self)

    def __repr__(self) -> str:
        return display.estimate_text(self)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Evaluation(OfRows, Mapping[str, Estimate]):
    """One model's metrics, by name, with its curves and what they were measured on."""

    name: str
    metrics: dict[str, Estimate]
    confusion: dict[str, Estimate]  # The cells tn, fp, fn and tp; empty without a threshold.
    curves: Curves | None  # None for a target that lacks a class.

    @property
    def confusion_matrix(self) -> Array | None:
        """[[tn, fp], [fn, tp]] at the threshold, as scikit-learn lays it out."""
        if not self.confusion:
            return None
        cells = [cell.value for cell in self.confusion.values()]
        return np.array(cells, float if self.weighted else np.int64).reshape(2, 2)

    @cached_property
    def roc(self) -> Curve:
        """The false positive rate as x, and the true positive rate as y."""
        return self._curves.roc()

    @cached_property
    def pr(self) -> Curve:
        """Recall as x, and precision as y."""
        return self._curves.precision_recall()

    @cached_property
    def enrichment(self) -> Curve:
        """The share of the rows screened as x, and the share of the positives found as y."""
        return self._curves.enrichment()

    @property
    def _curves(self) -> Curves:
        if self.curves is None:
            raise ValueError("This target lacks a class, so it has no curves.")
        return self.curves

    def __getitem__(self, name: str) -> Estimate:
        if name in self.metrics:
            return self.metrics[name]
        with contextlib.suppress(ValueError, KeyError):
            return self.metrics[parse(name).name]
        raise KeyError(f"{name!r} was not evaluated. This result has: {', '.join(self.metrics)}.")

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    def __len__(self) -> int:
        return len(self.metrics)

    def to_dict(self) -> dict[str, Any]:
        """The result in plain types, ready for strict JSON: None stands for NaN."""
        matrix = self.confusion_matrix
        model = {
            **self._counts(),
            "greater_is_better": self.greater_is_better,
            "threshold": strict(self.threshold),
            "metrics": {name: estimate.to_dict() for name, estimate in self.items()},
            "confusion_matrix": None if matrix is None else matrix.tolist(),
            "confusion": {name: cell.to_dict() for name, cell in self.confusion.items()},
        }
        return {"models": {self.name: model}, "differences": [], **self._settings()}

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each metric."""
        pandas, rows = load_pandas(), [estimate._columns() for estimate in self.values()]
        return pandas.DataFrame(rows, pandas.Index(list(self), name="metric"))

    def summary(self) -> display.Summary:
        return summaries.of_evaluation(self)


def load_pandas() -> Any:
    require("to_pandas", "pandas")
    import pandas

    return pandas


def as_frame(
    estimates: Mapping[tuple[Any, ...], Estimate], levels: list[str]
) -> "pandas.DataFrame":
    """A row for each estimate, indexed by its key."""
    pandas = load_pandas()
    index = pandas.MultiIndex.from_tuples(list(estimates), names=levels)
    return pandas.DataFrame([estimate._columns() for estimate in estimates.values()], index)


def strict(value: Any) -> Any:
    """A value as strict JSON can hold it."""
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Real | Decimal):
        return float(value) if math.isfinite(value) else None
    return str(value)
