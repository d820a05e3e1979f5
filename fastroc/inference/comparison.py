"""`compare`: several models on the same rows and the same resamples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fastroc.inference import differences, display, summaries
from fastroc.inference.by_model import ByModel
from fastroc.inference.differences import Difference
from fastroc.inference.judging import Entrant, Judged, entrants, judge_together, named_models
from fastroc.inference.options import Keywords, Options, check_keywords
from fastroc.inference.pairs import Pairs
from fastroc.inference.results import Evaluation, as_frame
from fastroc.inference.streaming import judge_source, source_for
from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import read_cases
from fastroc.kernels.runtime import Array
from fastroc.ranking.registry import ROC_AUC
from fastroc.scale import limits
from fastroc.scale.source import Source

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ByModel[Evaluation]):
    """Each model's `Evaluation`, by name, and the differences between every pair."""

    models: dict[str, Evaluation]
    differences: list[Difference]

    def to_dict(self) -> dict[str, Any]:
        """The result in plain types, ready for strict JSON: None stands for NaN."""
        each = {name: model.to_dict() for name, model in self.items()}
        return next(iter(each.values())) | {
            "models": {name: stored["models"][name] for name, stored in each.items()},
            "differences": [found.to_dict() for found in self.differences],
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each model and metric. `pandas.DataFrame(c.differences)` gives the rest."""
        rows = {(name, m): e for name, model in self.items() for m, e in model.items()}
        return as_frame(rows, ["model", "metric"])

    def summary(self) -> display.Summary:
        return summaries.of_comparison(self)


def compare(
    y_true: ArrayLike, scores: Mapping[str, ArrayLike], **options: Unpack[Keywords]
) -> Comparison:
    """Judge several models on the same rows, and test the difference between each pair.

    Args:
        y_true: Two classes. A row with a missing label is left out, and counted.
        scores: Each model's scores by name, or a data frame with a column for each.
        **options: As for `evaluate`. `greater_is_better` and `threshold` may be mappings by model.
            Under `nan_policy="omit"`, a row that one model has not scored is left out for all.
    """
    check_keywords("compare", options, Keywords)
    checked = Options(**options)
    models = entrants(named_models(scores, "scores"), checked, "scores")
    columns, weights = [model.column for model in models], checked.sample_weight
    given, names = (
        [y_true, *(c.values for c in columns)],
        ["y_true", *(c.argument for c in columns)],
    )
    if source := source_for(given, names, len(models), checked):
        return compare_source(source, models, checked)
    rows = read_cases(
        y_true, columns, weights, checked.pos_label, checked.nan_policy, checked.n_jobs
    )
    return comparison_of(judge_together(models, rows, checked), checked)


def compare_source(source: Source, models: list[Entrant], options: Options) -> Comparison:
    """`compare`, for chunks of labels and each model's scores."""
    if len(models) > 1 and options.method != "delong":
        raise limits.needs_rows(
            "A paired bootstrap", "Test the AUCs with method='delong', or evaluate each model alone"
        )
    streamed = judge_source(source, models, options)
    covariance = (
        streamed.auc_covariance() if len(models) > 1 and ROC_AUC in options.chosen else None
    )
    return comparison_of(streamed.judged[None], options, paired=False, covariance=covariance)


def comparison_of(
    judged: list[Judged], options: Options, paired: bool = True, covariance: Array | None = None
) -> Comparison:
    """Unless the replicates are `paired`, only AUCs are tested, and those by their `covariance`."""
    pairs = Pairs({each.evaluation.name: each for each in judged}, paired, covariance)
    return Comparison(
        {name: each.evaluation for name, each in pairs.judged.items()},
        differences.all_pairs(list(pairs.judged), options.chosen, pairs.test),
    )
