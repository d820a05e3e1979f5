"""What `choose_threshold` returns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fastroc.inference import display
from fastroc.inference.results import Estimate, OfRows, load_pandas, strict
from fastroc.inference.thresholds.objectives import Objective
from fastroc.kernels.runtime import Array

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ThresholdChoice(OfRows):
    """A threshold, how it does on the rows it was chosen on, and what to expect on others."""

    threshold: Any  # A Python number that equals a score exactly.
    low: Any  # Its interval; NaN without resamples, or if they all choose the worst score.
    high: Any
    replicates: Array  # The threshold of each resample; NaN for the `n_undefined` without one.
    n_undefined: int
    objective: Objective
    confusion_matrix: Array  # [[tn, fp], [fn, tp]] on all the rows.
    apparent: dict[str, float]
    out_of_bag: dict[str, Estimate]  # `low` and `high` give the spread over resamples.
    held: dict[str, float]  # For each required rate, how often it was met out of bag.
    notes: list[str]

    def __float__(self) -> float:
        return float(self.threshold)

    def to_dict(self) -> dict[str, Any]:
        """The result in plain types, ready for strict JSON: None stands for NaN."""
        return {
            **{name: strict(getattr(self, name)) for name in ("threshold", "low", "high")},
            **self._counts(),
            "objective": {name: strict(value) for name, value in vars(self.objective).items()},
            "confusion_matrix": self.confusion_matrix.tolist(),
            "apparent": {name: strict(value) for name, value in self.apparent.items()},
            "out_of_bag": {name: found.to_dict() for name, found in self.out_of_bag.items()},
            "held": {name: strict(share) for name, share in self.held.items()},
            "n_undefined": self.n_undefined,
            "notes": list(self.notes),
            **self._settings(greater_is_better=self.greater_is_better),
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each figure."""
        pandas = load_pandas()
        rows = [
            (self.apparent[name], e.value, e.low, e.high) for name, e in self.out_of_bag.items()
        ]
        index = pandas.Index(list(self.apparent), name="metric")
        return pandas.DataFrame(rows, index, ["apparent", "out_of_bag", "low", "high"])

    def summary(self) -> display.Summary:
        resampled = self.resampling.n_resamples > 0
        opening = f"Called positive: {display.threshold_rule(self)}, for {self.objective}."
        interval = display.interval_heading(self.resampling)
        if self.low < self.high:
            opening += f" The threshold's {interval} is {_brief(self.low)} to {_brief(self.high)}."
        elif resampled:
            opening += " The threshold has no interval, as too few resamples chose another."
        header = ["metric", "apparent", "out of bag", interval.replace("interval", "range")]
        rows = [
            [name, _fixed(self.apparent[name]), *display.numbers(unseen)]
            for name, unseen in self.out_of_bag.items()
        ]
        width = 4 if resampled else 2
        cells = [display.count(cell, self.weighted) for cell in self.confusion_matrix.flat]
        return [
            f"{display.rows_used(self)} {display.ranking_rule(self).capitalize()}.",
            opening,
            display.Table(header[:width], [row[:width] for row in rows]),
            *self._reading(),
            display.confusion_table(cells),
            *display.scheme(self.resampling),
            *(f"Note: {note}" for note in self.notes),
            *(display.notes(self.out_of_bag.items(), self.resampling) if resampled else []),
        ]

    def _reading(self) -> display.Summary:
        text = "Apparent figures tend to flatter, as the threshold was chosen on the same rows."
        if self.resampling.n_resamples:
            text += " Out of bag, it is chosen again in each resample and tried on the rest."
        for rate, share in self.held.items():
            if not math.isnan(share):
                text += f" The required {rate} held out of bag in {share:.0%} of the resamples."
        if self.objective.prevalence is not None:
            text += f" Figures are for a prevalence of {100 * self.objective.goal.prevalence:.4g}%."
        return [text]


def _fixed(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:z.3f}"


def _brief(score: Any) -> str:
    return f"{score:.6g}" if isinstance(score, float) else str(score)
