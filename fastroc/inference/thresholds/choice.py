"""`choose_threshold`: the best threshold, and how that way of choosing does on unseen rows."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fastroc.inference import intervals
from fastroc.inference.bootstrap import ROW_WORK, Batches, Bootstrap
from fastroc.inference.estimation import Spread
from fastroc.inference.judging import resampling_of
from fastroc.inference.model import Model, Units, confusion_of, group_units, rank_model
from fastroc.inference.options import Options, Seed, Switch
from fastroc.inference.results import Estimate, account_of
from fastroc.inference.thresholds.objectives import Objective
from fastroc.inference.thresholds.results import ThresholdChoice
from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import Cases, Column, read_cases
from fastroc.inputs.errors import plain
from fastroc.kernels.choosing import NO_CUT, SLACK, choose_cuts
from fastroc.kernels.resampling import ClassRows
from fastroc.kernels.runtime import Array
from fastroc.kernels.sweep import BATCH
from fastroc.ranking.confusion import Confusion

_FEW_UNITS = 20
_N_FOUND = 9  # The rows that choose_cuts fills.


def choose_threshold(
    y_true: ArrayLike,
    y_score: ArrayLike,
    objective: str = "youden",
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    *,
    miss_cost: float = 1.0,
    false_alarm_cost: float = 1.0,
    prevalence: float | None = None,
    pos_label: Any = None,
    greater_is_better: bool = True,
    sample_weight: ArrayLike = None,
    groups: ArrayLike = None,
    nan_policy: str = "raise",
    confidence_level: float = 0.95,
    stratify: Switch = "auto",
    n_resamples: int = 2000,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: Switch = "auto",
) -> ThresholdChoice:
    """Choose a threshold, and estimate how it will do on rows that it was not chosen on.

    The threshold is a score that a positive row holds; of equally good ones, the most sensitive.
    It is chosen again in each resample, and tried on the rows that the resample left out.

    Args:
        y_true: Two classes. A row with a missing label is left out, and counted.
        y_score: A number for each row.
        objective: "youden", "f1", "mcc" or "cost"; or "sensitivity" or "specificity", given a
            least value for the other.
        min_sensitivity: Only thresholds that find this share of the positives are considered.
        min_specificity: Only thresholds that clear this share of the negatives are considered.
        miss_cost: What a false negative costs, under objective="cost".
        false_alarm_cost: What a false positive costs.
        prevalence: The share of positives where the threshold will be used. Precision, NPV,
            accuracy, F1, MCC and cost are then those at that share, in the choice too.

    The other arguments are those of `evaluate`.

    Raises:
        ValueError: For bad input, and where no threshold meets the requirements.
    """
    aim = Objective(
        objective, min_sensitivity, min_specificity, miss_cost, false_alarm_cost, prevalence
    )
    options = Options(
        groups=groups,
        confidence_level=confidence_level,
        method="percentile",
        stratify=stratify,
        n_resamples=n_resamples,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    column = Column(y_score, "y_score", greater_is_better)
    (cases,) = read_cases(y_true, [column], sample_weight, pos_label, nan_policy, n_jobs)
    units = None if groups is None else group_units(groups, cases)
    model = _model_with_rows(cases, units, n_jobs)
    search = _Search(model, cases)
    best = search.on_all_rows(aim)
    if best.cut == NO_CUT:
        raise search.impossible(aim)

    resampling = resampling_of(cases, units, options)
    again = search.in_replicates(aim, Bootstrap(resampling, n_jobs, progress))
    level, chosen = resampling.confidence_level, again.cut != NO_CUT
    unseen = Confusion(*(np.where(chosen, cell, np.nan) for cell in again.out_of_bag))
    # Pooled counts give the value: a mean of ratios of a few rows each would be biased.
    pooled, each = aim.figures(Confusion(*np.nansum(unseen, axis=1))), aim.figures(unseen)
    ends = search.interval(int(best.cut), again.cut[chosen], level)
    cells = np.reshape(best.in_bag, (2, 2)) * model.weight_unit
    return ThresholdChoice(
        threshold=search.threshold(int(best.cut)),
        low=ends[0],
        high=ends[1],
        replicates=search.thresholds(again.cut),
        objective=aim,
        confusion_matrix=cells if model.weighted else cells.astype(np.int64),
        apparent={name: float(value) for name, value in aim.figures(best.in_bag).items()},
        out_of_bag={name: _with_spread(float(pooled[name]), each[name], level) for name in each},
        held={rate: _share_at_least(each[rate], x) for rate, x in aim.requirements.items()},
        n_undefined=int(np.count_nonzero(~chosen)),
        notes=_cautions(model, int(best.cut), again.cut),
        **account_of(cases, column, nan_policy),
        resampling=resampling,
    )


def _model_with_rows(cases: Cases, units: Units | None, n_jobs: int | None) -> Model:
    model = rank_model(cases, None, n_jobs, units)
    if model.classes is not None:
        return model
    # Plain rows differ only in their rank, so the table says all there is to know of them.
    by_class = np.split(np.arange(cases.labels.n), [cases.labels.n_positive])
    positives, negatives = (ClassRows(rows, np.ones(len(rows)), 0) for rows in by_class)
    return replace(model, classes=(positives, negatives), n_units=cases.labels.n)


class _Found(NamedTuple):
    cut: Array
    in_bag: Confusion
    out_of_bag: Confusion

    @classmethod
    def of(cls, out: Array) -> "_Found":
        return cls(out[0].astype(np.int64), confusion_of(*out[1:5]), confusion_of(*out[5:]))


class _Search:
    """Cut 0 calls no row positive, and cut k those at or beyond the table's k-th score."""

    def __init__(self, model: Model, cases: Cases) -> None:
        self.model, self.scores, table = model, cases.scores, model.counts
        n_cuts, self.unscored = len(table.cuts), cases.last_place()
        if self.unscored is not None:  # No threshold calls a row that has no score.
            n_cuts -= int(table.tp[-1]) + int(table.fp[-1]) == cases.labels.n
        self.keys = table.cuts[:n_cuts]
        self.tp = table.tp[: n_cuts + 1].astype(np.int64)
        self.fp = np.r_[0, table.fp[:n_cuts]].astype(np.int64)

    def on_all_rows(self, aim: Objective) -> _Found:
        # As one unit, drawn once.
        positives, negatives = (
            side._replace(units=np.zeros_like(side.units)) for side in self.model.rows
        )
        out, once = np.empty((_N_FOUND, BATCH)), np.ones(BATCH, np.uint8)
        choose_cuts(self.tp, self.fp, (positives, negatives), once, aim.goal, 0, out)
        return _Found.of(out[:, 0])

    def in_replicates(self, aim: Objective, bootstrap: Bootstrap) -> _Found:
        out = np.empty((_N_FOUND, bootstrap.n_batches * BATCH))
        strata = bootstrap.strata(self.model) if bootstrap.n_batches else []

        def draw(batches: Batches) -> None:
            for first, run in bootstrap.multiplicities(strata, batches):
                for batch, drawn in enumerate(run, first):
                    choose_cuts(self.tp, self.fp, self.model.rows, drawn, aim.goal, batch, out)

        if bootstrap.n_batches:
            bootstrap.run(draw, self.model.n_units + 2 * ROW_WORK * len(self.scores.values))
        return _Found.of(out[:, : bootstrap.options.n_resamples])

    def threshold(self, cut: int) -> Any:
        """As a Python number, which holds a score of any dtype exactly."""
        if cut:
            return _number(self.scores.scores_of(self.keys[cut - 1 : cut])[0])
        first = self._extremes[0]
        step = max(1, abs(first))  # Large enough to outlast rounding to any dtype.
        return first + step if self.scores.flip else first - step

    def thresholds(self, cuts: Array) -> Array:
        found = np.full(len(cuts), np.nan)
        found[cuts > 0] = self.scores.scores_of(self.keys[cuts[cuts > 0] - 1])
        if (cuts == 0).any():
            found[cuts == 0] = self.threshold(0)
        return found

    def interval(self, best: int, cuts: Array, level: float) -> list[Any]:
        """Percentiles of the replicates' cuts, widened to hold the `best`.

        A cut stands for every threshold that finds the same positives, so the lax end goes on to
        the next positive's score, or to the worst score of all.
        """
        if len(cuts) < 2:
            return [math.nan] * 2
        ends = intervals.percentile(cuts, level)
        first, last = min(math.floor(ends[0]), best), max(math.ceil(ends[1]), best)
        strict = self.threshold(first)
        lax = self.threshold(last + 1) if last < len(self.keys) else self._extremes[1]
        return sorted([strict, lax]) if strict != lax else [math.nan] * 2

    def impossible(self, aim: Objective) -> ValueError:
        nearest = replace(
            aim, name="specificity", min_specificity=None, miss_cost=1, false_alarm_cost=1
        )
        found, table = self.on_all_rows(nearest), self.model.table
        if found.cut == NO_CUT:
            most = table.tp[len(self.keys)] / table.n_positive
            reason = f"Rows without a score are never called, so sensitivity stops at {most:.4g}"
        else:
            most = nearest.figures(found.in_bag)["specificity"]
            reason = f"At that sensitivity, specificity is at most {most:.4g}"
        return ValueError(f"No threshold has {aim.required()}. {reason}. Ask for less.")

    @cached_property
    def _extremes(self) -> list[Any]:
        """The best score and the worst."""
        values, levels, direction = self.scores.values, self.scores.levels, self.scores.flip or 1
        if self.unscored is not None:
            values = values[values != self.unscored]
        ends = [values.min(), values.max()][::direction]
        return [_number(end if levels is None else levels[end]) for end in ends]


def _number(score: Any) -> Any:
    score = plain(score)
    return int(score) if isinstance(score, bool) else score


def _with_spread(value: float, replicates: Array, level: float) -> Estimate:
    spread = Spread.of(value, replicates)
    if len(spread.defined) < 2:
        return spread.estimate(note="No range, as under two resamples give it a value.")
    low, high = intervals.percentile(spread.defined, level)
    if not low < high:
        return spread.estimate(note="No range, as nearly every resample gives the same value.")
    note = "Undefined in some resamples, which its range leaves out."
    return spread.estimate(
        low=min(low, value),
        high=max(high, value),
        method="range",
        note=note if spread.n_undefined else None,
    )


def _share_at_least(rates: Array, least: float) -> float:
    defined = rates[~np.isnan(rates)]
    return float(np.mean(defined >= float(least) - SLACK)) if len(defined) else math.nan


def _cautions(model: Model, best: int, cuts: Array) -> list[str]:
    notes = []
    if best == 0:
        notes.append("It is best to call no row positive, so the threshold lies past every score.")
    if n_undefined := np.count_nonzero(cuts == NO_CUT):
        notes.append(
            f"{n_undefined:,} of the resamples gave no threshold, for lack of a class or of one "
            "that meets the requirements. The out-of-bag figures rest on the others."
        )
    if len(cuts) and round(model.smaller_class) < _FEW_UNITS:
        units = "groups" if model.grouped else "rows"
        notes.append(f"A class has under {_FEW_UNITS} effective {units}, so all this is rough.")
    return notes
