"""Ranking metrics of fastroc's own, as plain functions.

All take two classes by `evaluate`'s rules: `pos_label` is needed unless the labels are 0 and 1,
-1 and 1, or booleans, and `greater_is_better=False` ranks low scores first.
"""

from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import Column, check_judgeable, read_complete_cases
from fastroc.inputs.errors import invalid_option
from fastroc.inputs.options import is_number
from fastroc.inputs.scores import Scores
from fastroc.inputs.weights import check_classes_comparable
from fastroc.kernels.runtime import Array
from fastroc.metrics._chunked import ranked_in_chunks
from fastroc.ranking.build import rank_table
from fastroc.ranking.corners import Ranking
from fastroc.ranking.metric import RankingMetric
from fastroc.ranking.names import check_takes_weights, parse, with_parameter
from fastroc.ranking.table import RankTable
from fastroc.scale.tabulation import tabulate_complete

__all__ = [
    "bedroc_score",
    "enrichment_curve",
    "enrichment_factor",
    "log_auc_score",
    "rie_score",
    "roc_enrichment",
]


def enrichment_factor(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    fraction: float = 0.01,
    pos_label: Any = None,
    greater_is_better: bool = True,
) -> float:
    """How many times richer in positives the top `fraction` of the rows is than the whole.

    The top is `fraction` of the rows, rounded up. A tie across its edge counts pro rata.
    """
    metric = _at("ef", "fraction", fraction)
    return _value(metric, y_true, y_score, None, pos_label, greater_is_better)


def roc_enrichment(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    fpr: float = 0.01,
    pos_label: Any = None,
    greater_is_better: bool = True,
    sample_weight: ArrayLike = None,
) -> float:
    """The true positive rate at the false positive rate `fpr`, divided by `fpr`."""
    metric = _at("roc_ef", "fpr", fpr)
    return _value(metric, y_true, y_score, sample_weight, pos_label, greater_is_better)


def rie_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    alpha: float = 20.0,
    pos_label: Any = None,
    greater_is_better: bool = True,
) -> float:
    """Robust initial enhancement: the positives' weights exp(-alpha rank / n), over chance's.

    Under ties it is the mean over all orders of the tied rows.
    """
    return _value(_at("rie", "alpha", alpha), y_true, y_score, None, pos_label, greater_is_better)


def bedroc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    alpha: float = 20.0,
    pos_label: Any = None,
    greater_is_better: bool = True,
) -> float:
    """`rie_score`, rescaled from 0 with the positives last to 1 with them first.

    At `alpha=20` the top 8% of the rows carry 80% of the weight.
    """
    metric = _at("bedroc", "alpha", alpha)
    return _value(metric, y_true, y_score, None, pos_label, greater_is_better)


def log_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    greater_is_better: bool = True,
    sample_weight: ArrayLike = None,
) -> float:
    """The area under the ROC curve over log10 FPR from 0.001 to 1, divided by 3.

    A random ranking gives 0.14462.
    """
    metric = _ranking_metric("log_auc")
    return _value(metric, y_true, y_score, sample_weight, pos_label, greater_is_better)


def enrichment_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    greater_is_better: bool = True,
) -> tuple[Array, Array, Array]:
    """The share of the positives found against the share of the rows screened.

    Returns:
        `screened, found, thresholds`, at the curve's corners from (0, 0) to (1, 1).
    """
    return Ranking.of(*_ranked(y_true, y_score, None, pos_label, greater_is_better)).enrichment()


def ranking_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    metric: str,
    pos_label: Any = None,
    greater_is_better: bool = True,
    sample_weight: ArrayLike = None,
) -> float:
    """Any ranking metric by its name, for scorers."""
    chosen = _ranking_metric(metric)
    return _value(chosen, y_true, y_score, sample_weight, pos_label, greater_is_better)


def _ranking_metric(name: str) -> RankingMetric:
    metric = parse(name)
    assert isinstance(metric, RankingMetric)
    return metric


def _at(name: str, argument: str, parameter: object) -> RankingMetric:
    if not is_number(parameter):
        raise invalid_option(argument, parameter, "a number")
    # Through its text, so that a float32 0.01 means what was typed.
    typed = float(str(parameter)) if isinstance(parameter, np.floating) else float(parameter)
    return with_parameter(_ranking_metric(name), typed, f"{argument}={typed:g}")


def _value(
    metric: RankingMetric,
    y_true: ArrayLike,
    y_score: ArrayLike,
    sample_weight: ArrayLike,
    pos_label: Any,
    greater_is_better: bool,
) -> float:
    if sample_weight is not None:
        check_takes_weights(metric)
    table, _ = _ranked(y_true, y_score, sample_weight, pos_label, greater_is_better)
    check_classes_comparable(table.n_positive, table.n_negative)
    return metric.of(table)


def _ranked(
    y_true: ArrayLike,
    y_score: ArrayLike,
    sample_weight: ArrayLike,
    pos_label: Any,
    greater_is_better: bool,
) -> tuple[RankTable, Scores]:
    columns = [Column(y_score, greater_is_better=greater_is_better)]
    if source := ranked_in_chunks(y_true, y_score, sample_weight):
        ((cases, table, *_),), _ = tabulate_complete(source, columns, pos_label)
        check_judgeable([cases], columns)
        assert table is not None
        return table, cases.scores
    (cases,) = read_complete_cases(y_true, columns, sample_weight, pos_label)
    return rank_table(cases.labels, cases.scores, cases.weights), cases.scores
