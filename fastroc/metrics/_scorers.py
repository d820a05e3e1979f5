"""Scorers for `cross_val_score` and `GridSearchCV`, whose own names are bound to scikit-learn."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.options import unknown_name
from fastroc.metrics._classification import (
    accuracy_score,
    balanced_accuracy_score,
    class_likelihood_ratios,
    cohen_kappa_score,
    f1_score,
    jaccard_score,
    matthews_corrcoef,
    multilabel_confusion_matrix,
    npv_score,
    precision_score,
    recall_score,
    specificity_score,
)
from fastroc.metrics._losses import brier_score_loss, log_loss
from fastroc.metrics._named import ranking_score
from fastroc.metrics._ranking import average_precision_score, roc_auc_score
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.metric import ThresholdMetric
from fastroc.ranking.names import parse
from fastroc.ranking.registry import METRICS

_ANY_SCORE = ("decision_function", "predict_proba")


class _Recipe(NamedTuple):
    function: Callable[..., Any]
    options: dict[str, Any] = {}  # noqa: RUF012
    response: str | tuple[str, ...] = "predict"
    greater_is_better: bool = True


def positive_likelihood_ratio(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    return class_likelihood_ratios(y_true, y_pred, replace_undefined_by=1.0)[0]


def negative_likelihood_ratio(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    return class_likelihood_ratios(y_true, y_pred, replace_undefined_by=1.0)[1]


def threshold_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    metric: str,
    pos_label: Any = 1,
    sample_weight: ArrayLike = None,
) -> float:
    """A metric of the confusion matrix that has a name and no function of its own."""
    chosen = parse(metric)
    assert isinstance(chosen, ThresholdMetric)
    cells = multilabel_confusion_matrix(
        y_true, y_pred, sample_weight=sample_weight, labels=[pos_label]
    )
    return float(chosen.of(Confusion(*cells.ravel().astype(float))))


_PER_CLASS = {
    "precision": precision_score,
    "recall": recall_score,
    "f1": f1_score,
    "jaccard": jaccard_score,
    "specificity": specificity_score,
    "npv": npv_score,
}
_RECIPES = {
    "accuracy": _Recipe(accuracy_score),
    "balanced_accuracy": _Recipe(balanced_accuracy_score),
    "matthews_corrcoef": _Recipe(matthews_corrcoef),
    "mcc": _Recipe(matthews_corrcoef),
    "kappa": _Recipe(cohen_kappa_score),
    "positive_likelihood_ratio": _Recipe(positive_likelihood_ratio),
    "neg_negative_likelihood_ratio": _Recipe(negative_likelihood_ratio, greater_is_better=False),
    "neg_log_loss": _Recipe(log_loss, {}, "predict_proba", greater_is_better=False),
    "neg_brier_score": _Recipe(brier_score_loss, {}, "predict_proba", greater_is_better=False),
    "roc_auc": _Recipe(roc_auc_score, {}, _ANY_SCORE),
    "average_precision": _Recipe(average_precision_score, {}, _ANY_SCORE),
    **{
        f"roc_auc_{pairing}{suffix}": _Recipe(
            roc_auc_score, {"multi_class": pairing, **average}, "predict_proba"
        )
        for pairing in ("ovr", "ovo")
        for suffix, average in [("", {}), ("_weighted", {"average": "weighted"})]
    },
    **{name: _Recipe(function, {"average": "binary"}) for name, function in _PER_CLASS.items()},
    **{
        f"{name}_{average}": _Recipe(function, {"pos_label": None, "average": average})
        for name, function in _PER_CLASS.items()
        for average in ("macro", "micro", "samples", "weighted")
    },
}


def get_scorer(scoring: Any, *, pos_label: Any = None) -> Any:
    """A scorer backed by fastroc, to pass as `scoring=` to scikit-learn's model selection.

    Args:
        scoring: One of scikit-learn's scorer names, or one of fastroc's metric names, such as
            "partial_auc@0.1". Names of metrics that fastroc lacks give scikit-learn's own scorer.
            A callable or None is returned as it is.
        pos_label: The positive class, for metrics that have one.
    """
    import sklearn.metrics

    recipe = _recipe(scoring) if isinstance(scoring, str) else None
    if pos_label is not None and not (recipe and _takes_pos_label(recipe)):
        raise ValueError(f"pos_label has no effect on the scorer {scoring!r}. Leave it out.")
    if recipe is None:
        return sklearn.metrics.get_scorer(scoring)
    return sklearn.metrics.make_scorer(
        recipe.function,
        response_method=recipe.response,
        greater_is_better=recipe.greater_is_better,
        **recipe.options | ({} if pos_label is None else {"pos_label": pos_label}),
    )


def _recipe(name: str) -> _Recipe | None:
    from sklearn.metrics import get_scorer_names

    if name in _RECIPES:
        return _RECIPES[name]
    if name in get_scorer_names():
        return None
    if name.partition("@")[0] not in {known.partition("@")[0] for known in METRICS}:
        raise unknown_name("scoring", name, sorted({*_RECIPES, *METRICS, *get_scorer_names()}))
    if isinstance(metric := parse(name), ThresholdMetric):
        return _Recipe(threshold_score, {"metric": metric.name})
    return _Recipe(ranking_score, {"metric": metric.name}, _ANY_SCORE)


def _takes_pos_label(recipe: _Recipe) -> bool:
    parameters = inspect.signature(recipe.function).parameters
    return "pos_label" in parameters and "pos_label" not in recipe.options
