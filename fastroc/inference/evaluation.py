"""`evaluate`: every metric of one model, with intervals, from one table."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from fastroc.inference.bootstrap import Bootstrap, Replicates
from fastroc.inference.estimation import estimate_all
from fastroc.inference.model import Model, rank_model
from fastroc.inference.options import (
    Resampling,
    check_resampling,
    resolve_seed,
    resolve_stratify,
)
from fastroc.inference.results import Estimate, Evaluation
from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import read_cases
from fastroc.inputs.options import check_switch
from fastroc.inputs.scores import as_threshold
from fastroc.ranking.corners import Ranking
from fastroc.ranking.registry import CELL_SHARES, select


def evaluate(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    metrics: str | Iterable[str] | None = None,
    threshold: float | None = None,
    pos_label: Any = None,
    greater_is_better: bool = True,
    sample_weight: ArrayLike = None,
    nan_policy: str = "raise",
    confidence_level: float = 0.95,
    method: str = "auto",
    stratify: bool | Literal["auto"] = "auto",
    n_resamples: int = 2000,
    random_state: int | np.random.Generator | np.random.RandomState | None = 0,
    n_jobs: int | None = None,
    progress: bool | Literal["auto"] = "auto",
    name: str = "model",
) -> Evaluation:
    """Judge one model's scores: its metrics with confidence intervals, and its curves.

    Args:
        y_true: Two classes. A row with a missing label is left out, and counted.
        y_score: A number for each row.
        metrics: Names, such as "roc_auc" or "ef@1%". By default ROC AUC and average precision,
            and with a threshold the confusion matrix's metrics; "screen" adds EF 1% and BEDROC.
        threshold: A score at or beyond it is called positive.
        pos_label: The positive class; needed unless the labels are 0 and 1, -1 and 1, or booleans.
        greater_is_better: False where low scores mark positives, as docking energies do.
        sample_weight: Sampling weights: rows are resampled, and keep their weights.
        nan_policy: For missing scores: "raise", "omit" the rows, or rank them "worst", tied.
        confidence_level: Of the intervals.
        method: "auto", which keeps its coverage in small samples; "percentile"; or "bca".
        stratify: Whether every resample keeps the number of rows in each class.
        n_resamples: Bootstrap replicates; 0 for values alone.
        random_state: The same seed gives the same numbers, on any number of threads.
        n_jobs: Threads; by default, all that the process may use.
        progress: Show a bar on standard error; by default, for long interactive runs.
        name: What to call the model in the result.

    Raises:
        ValueError: For bad input, naming the argument, the first bad row and the remedy.
    """
    chosen = select(metrics, threshold is not None, weighted=sample_weight is not None)
    threshold = None if threshold is None else as_threshold(threshold, y_score)
    check_resampling(confidence_level, method, stratify, n_resamples, n_jobs)
    check_switch("progress", progress)
    seed = resolve_seed(random_state)

    cases = read_cases(
        y_true, y_score, sample_weight, pos_label, greater_is_better, nan_policy, n_jobs
    )
    n, n_positive = cases.labels.n, cases.labels.n_positive
    stratified = resolve_stratify(stratify, min(n_positive, n - n_positive))
    options = Resampling(float(confidence_level), method, stratified, int(n_resamples), seed)
    model = rank_model(cases, threshold, n_jobs)
    replicates = Bootstrap(options, n_jobs, progress).replicates(model, chosen)
    return Evaluation(
        name=str(name),
        metrics=estimate_all(model, chosen, replicates, options),
        n=n,
        n_positive=n_positive,
        omitted=cases.omitted,
        n_omitted_positive=cases.n_omitted_positive,
        n_ranked_last=cases.n_ranked_last,
        pos_label=cases.pos_label,
        greater_is_better=bool(greater_is_better),
        nan_policy=nan_policy,
        weighted=cases.weights is not None,
        threshold=threshold,
        confusion={} if threshold is None else _confusion_cells(model, replicates, options),
        resampling=options,
        ranking=Ranking.of(model.table, cases.scores),
    )


def _confusion_cells(
    model: Model, replicates: Replicates, options: Resampling
) -> dict[str, Estimate]:
    total = float(sum(model.confusion)) * model.weight_unit
    shares = estimate_all(model, CELL_SHARES, replicates, options)
    return {
        cell: replace(
            share,
            value=float(count) * model.weight_unit,
            low=share.low * total,
            high=share.high * total,
            standard_error=share.standard_error * total,
            replicates=share.replicates * total,
        )
        for (cell, share), count in zip(shares.items(), model.confusion, strict=True)
    }
