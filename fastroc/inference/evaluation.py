"""`evaluate`: every metric of one model, with intervals, from one table."""

from collections.abc import Iterable
from typing import Any

from fastroc.inference.judging import Entrant, entrants, judge_together
from fastroc.inference.options import Options, Seed, Switch
from fastroc.inference.results import Evaluation
from fastroc.inference.streaming import judge_source, source_for
from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import read_cases
from fastroc.scale.source import Source


def evaluate(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    metrics: str | Iterable[str] | None = None,
    threshold: float | None = None,
    pos_label: Any = None,
    greater_is_better: bool = True,
    sample_weight: ArrayLike = None,
    groups: ArrayLike = None,
    nan_policy: str = "raise",
    confidence_level: float = 0.95,
    method: str = "auto",
    stratify: Switch = "auto",
    n_resamples: int = 2000,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: Switch = "auto",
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
        groups: Each row's scaffold, patient or the like. Whole groups are then resampled.
        nan_policy: For missing scores: "raise", "omit" the rows, or rank them "worst", tied.
        confidence_level: Of the intervals.
        method: "auto", which keeps its coverage in small samples; "percentile"; "bca"; or
            "delong", for the AUC.
        stratify: Whether every resample keeps the number of rows in each class.
        n_resamples: Bootstrap replicates; 0 for values alone.
        random_state: The same seed gives the same numbers, on any number of threads.
        n_jobs: Threads; by default, all that the process may use.
        progress: Show a bar on standard error; by default, for long interactive runs.
        name: What to call the model in the result.

    Raises:
        ValueError: For bad input, naming the argument, the first bad row and the remedy.
    """
    options = Options(
        metrics=metrics,
        threshold=threshold,
        pos_label=pos_label,
        greater_is_better=greater_is_better,
        sample_weight=sample_weight,
        groups=groups,
        nan_policy=nan_policy,
        confidence_level=confidence_level,
        method=method,
        stratify=stratify,
        n_resamples=n_resamples,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    models = entrants({str(name): y_score}, options, "y_score", indexed=False)
    if source := source_for([y_true, y_score], ["y_true", "y_score"], 1, options):
        return evaluate_source(source, models[0], options)
    rows = read_cases(y_true, [models[0].column], sample_weight, pos_label, nan_policy, n_jobs)
    return judge_together(models, rows, options)[0].evaluation


def evaluate_source(source: Source, model: Entrant, options: Options) -> Evaluation:
    """`evaluate`, for chunks of labels and scores."""
    return judge_source(source, [model], options).judged[None][0].evaluation
