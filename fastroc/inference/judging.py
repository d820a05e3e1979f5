"""From rows to evaluations: the steps that `evaluate`, `compare` and `evaluate_targets` share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastroc.inference.bootstrap import Bootstrap, Replicates
from fastroc.inference.curves import Curves
from fastroc.inference.estimation import Estimator
from fastroc.inference.model import Model, Units, group_units, rank_model, row_units
from fastroc.inference.options import Options, Resampling
from fastroc.inference.results import Estimate, Evaluation, account_of
from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import Cases, Column
from fastroc.inputs.errors import listing
from fastroc.inputs.scores import as_threshold
from fastroc.inputs.tables import named_columns
from fastroc.ranking import distribution
from fastroc.ranking.corners import Ranking
from fastroc.ranking.registry import CELL_SHARES

MOST_MODELS = 1000  # Every pair of them is tested.


class Entrant(NamedTuple):
    """A model as the user gave it."""

    name: str
    column: Column
    threshold: Any


class Judged(NamedTuple):
    """An evaluation, with what a comparison needs beside it."""

    evaluation: Evaluation
    estimator: Estimator | None  # None where a class is absent.


def entrants(
    scores: Mapping[Any, ArrayLike], options: Options, argument: str, indexed: bool = True
) -> list[Entrant]:
    names = [str(name) for name in scores]
    if len(names) > MOST_MODELS:
        raise ValueError(f"{argument} has {len(names):,} models, and the limit is {MOST_MODELS:,}.")
    if len(set(names)) < len(names):
        raise ValueError(f"{argument} repeats a name: {listing(names)}. Give each model its own.")
    directions = options.by_model("greater_is_better", names)
    thresholds = options.by_model("threshold", names)
    return [
        Entrant(
            name,
            Column(values, f"{argument}[{name!r}]" if indexed else argument, direction),
            None if threshold is None else as_threshold(threshold, values),
        )
        for name, values, direction, threshold in zip(
            names, scores.values(), directions, thresholds, strict=True
        )
    ]


def named_models(scores: Any, argument: str) -> Mapping[Any, ArrayLike]:
    if not (models := named_columns(scores, argument)):
        raise ValueError(
            f"{argument} must map each model's name to its scores, as in "
            "{'forest': a, 'knn': b}, or be a data frame with a column for each."
        )
    return models


class Trial:
    """Models that are ranked, each on its rows, and will share each draw of the units."""

    def __init__(
        self,
        models: list[Entrant],
        rows: list[Cases],
        units: Sequence[Units | None],
        resampling: Resampling,
        options: Options,
    ) -> None:
        options.check_room(len(rows))
        self._entered, self._options = list(zip(models, rows, strict=True)), options
        self._bootstrap = Bootstrap(resampling, options.n_jobs, options.progress)
        self._ranked = {
            index: rank_model(cases, model.threshold, options.n_jobs, units[index])
            for index, (model, cases) in enumerate(self._entered)
            if cases.has_both_classes
        }

    @classmethod
    def on_shared_rows(cls, models: list[Entrant], rows: list[Cases], options: Options) -> "Trial":
        cases, units = rows[0], None
        if options.groups is not None:
            units = group_units(options.groups, cases)
        elif len(rows) > 1 and cases.has_both_classes and options.pairs_rows:
            units = row_units(cases.labels)
        return cls(models, rows, [units] * len(rows), resampling_of(cases, units, options), options)

    def draw(self) -> list[Replicates]:
        return self._bootstrap.replicates([*self._ranked.values()], self._options.chosen)

    def judge(self, drawn: list[Replicates]) -> list[Judged]:
        replicates = dict(zip(self._ranked, drawn, strict=True))
        return [
            judged(*entered, self._ranked.get(i), replicates.get(i), self._bootstrap, self._options)
            for i, entered in enumerate(self._entered)
        ]


def judge_together(models: list[Entrant], rows: list[Cases], options: Options) -> list[Judged]:
    """Judge models that share their rows, on the same resamples."""
    trial = Trial.on_shared_rows(models, rows, options)
    return trial.judge(trial.draw())


def resampling_of(cases: Cases, units: Units | None, options: Options) -> Resampling:
    smaller_class = min(cases.labels.n_positive, cases.labels.n - cases.labels.n_positive)
    return options.resampling(smaller_class, units.total if units and units.are_groups else None)


def judged(
    entrant: Entrant,
    cases: Cases,
    model: Model | None,
    replicates: Replicates | None,
    bootstrap: Bootstrap,
    options: Options,
    negatives: distribution.Distribution | None = None,
) -> Judged:
    estimator, curves, confusion = None, None, {}
    if model is None or replicates is None:
        absent = "negative" if cases.labels.n_positive else "positive"
        note = f"Undefined, as there are no {absent} rows."
        undefined = Estimate(value=math.nan, replicates=np.empty(0), note=note)
        estimates = {metric.name: undefined for metric in options.chosen}
    else:
        cells = [] if entrant.threshold is None else CELL_SHARES
        estimator = Estimator(model, [*options.chosen, *cells], replicates, bootstrap.options)
        estimates = {metric.name: estimator.estimate(metric) for metric in options.chosen}
        confusion = {
            cell.name: _as_count(estimator.estimate(cell), cell.name, model) for cell in cells
        }
        negatives = negatives or distribution.of_rows(cases.labels, cases.scores, cases.weights)
        curves = Curves(Ranking.of(model.table, cases.scores), model, bootstrap, negatives)
    evaluation = Evaluation(
        name=entrant.name,
        metrics=estimates,
        **account_of(cases, entrant.column, options.nan_policy),
        threshold=entrant.threshold,
        confusion=confusion,
        resampling=bootstrap.options,
        curves=curves,
    )
    return Judged(evaluation, estimator)


def _as_count(share: Estimate, cell: str, model: Model) -> Estimate:
    total = float(sum(model.confusion)) * model.weight_unit
    return replace(
        share,
        value=float(getattr(model.confusion, cell)) * model.weight_unit,
        low=share.low * total,
        high=share.high * total,
        standard_error=share.standard_error * total,
        replicates=share.replicates * total,
    )
