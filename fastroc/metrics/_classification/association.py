"""How much the prediction says about the truth, beyond chance."""

import math
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.errors import invalid_option, listing, warn_undefined
from fastroc.inputs.options import check_choice, is_number
from fastroc.kernels.runtime import Array
from fastroc.metrics._classification.averaging import divide
from fastroc.metrics._classification.single_label import SingleLabel
from fastroc.metrics._classification.targets import (
    one_class_a_row,
    read_dense_classes,
    read_labels,
    read_targets,
    warn_if_one_class,
)
from fastroc.ranking import confusion
from fastroc.ranking.confusion import Confusion, OneVsRest

_POWERS = {None: 0, "linear": 1, "quadratic": 2}
# Each ratio's formula, the range of its replacement, and the cell that it divides by.
_LIKELIHOODS = {
    "LR+": (confusion.positive_likelihood, 1, math.inf, "false positives"),
    "LR-": (confusion.negative_likelihood, 0, 1, "true negatives"),
}


def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike = None
) -> Any:
    """The correlation of the true and the predicted classes: 1 is perfect, and 0 is chance.

    Args:
        y_true: The class of each row.
        y_pred: The predicted class of each row.
        sample_weight: A weight for each row.

    Returns:
        The coefficient; 0 if either side has only one class.
    """
    targets = read_dense_classes(y_true, y_pred, sample_weight)
    table = targets.table()
    warn_if_one_class(table.shape[1])
    return divide(confusion.mcc(_counts(table, targets)), 0.0)[0]


def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike = None,
    weights: str | None = None,
    sample_weight: ArrayLike = None,
    replace_undefined_by: float = np.nan,
) -> Any:
    """How well two raters agree: 1 is fully, and 0 is no more than by chance.

    Args:
        y1: The class that one rater gave each row.
        y2: The class that the other gave it.
        labels: The classes to count, in order; rows of others are left out. By default, all.
        weights: "linear" or "quadratic" make a disagreement cost the distance between the
            classes' positions, or its square.
        sample_weight: A weight for each row.
        replace_undefined_by: The result, with a warning, if chance allows no disagreement.
    """
    check_choice("weights", weights, _POWERS)
    if not _is_nan_or_within(replace_undefined_by, -1, 1):
        raise invalid_option("replace_undefined_by", replace_undefined_by, "NaN or from -1 to 1")
    targets = read_dense_classes(y1, y2, sample_weight, ("y1", "y2"))
    chosen = read_labels(labels)
    n_classes = len(targets.classes() if chosen is None else chosen)
    if weights is None:
        counted = targets if chosen is None else targets.restricted(chosen)
        ratio = confusion.kappa(_counts(counted.table(), targets))
    else:
        first, second, amounts = targets.among(chosen)
        amounts = np.ones(len(first)) if amounts is None else _scaled(amounts, targets)
        ratio = confusion.graded_kappa(first, second, amounts, n_classes, _POWERS[weights])
    warn_if_one_class(n_classes)
    if targets.weights is not None and not targets.weights.sum():  # They cancel each other.
        ratio = 0.0, 0.0
    kappa, undefined = divide(ratio, replace_undefined_by)
    if undefined:
        warn_undefined(
            "Kappa is 0 / 0, since the rows that count hold at most one class between y1 and y2. "
            f"It is taken as replace_undefined_by, {replace_undefined_by}."
        )
    return kappa


def class_likelihood_ratios(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    sample_weight: ArrayLike = None,
    replace_undefined_by: Any = np.nan,
) -> tuple[Any, Any]:
    """The factors by which a positive and a negative prediction multiply the odds of a positive.

    Args:
        y_true: The class of each row, one of two.
        y_pred: The predicted class of each row.
        labels: The negative class, then the positive. By default the greater is positive.
        sample_weight: A weight for each row.
        replace_undefined_by: What a ratio that divides by 0 becomes, with a warning: NaN, 1, or a
            dict with a value of at least 1 for "LR+" and one from 0 to 1 for "LR-".

    Returns:
        LR+, sensitivity / (1 - specificity), and LR-, (1 - sensitivity) / specificity.
    """
    replacements = _replacements(replace_undefined_by)
    targets = one_class_a_row(read_targets(y_true, y_pred, sample_weight))
    classes, chosen = targets.classes(), read_labels(labels)
    if len(classes) > 2:
        raise ValueError(
            f"Likelihood ratios need two classes, but there are {len(classes):,} "
            f"({listing(classes)}). Compare both vectors with the class of interest first."
        )
    if chosen is not None and len(chosen) != 2:
        raise ValueError(f"labels must be the negative and the positive class, not {labels!r}.")
    table = targets.table()[:, -1] if chosen is None else targets.matrix(chosen).ravel()
    counts = Confusion(*_scaled(table.astype(np.float64, copy=False), targets))
    ratios = []
    for name, (formula, _, _, divisor) in _LIKELIHOODS.items():
        ratio, undefined = divide(formula(counts), float(replacements[name]))
        if undefined:
            warn_undefined(
                f"{name} is undefined without positives in y_true or without {divisor}. It is "
                f"taken as {replacements[name]}, which replace_undefined_by sets."
            )
        ratios.append(ratio)
    return ratios[0], ratios[1]


def _counts(table: Array, targets: SingleLabel) -> Confusion:
    """Of two classes, one's counts say it all, and numbers are quicker than short arrays."""
    scaled = _scaled(table, targets)
    return Confusion.of(scaled[:, 1]) if table.shape[1] == 2 else OneVsRest.of(scaled)


def _scaled(amounts: Array, targets: SingleLabel) -> Array:
    """Sums of weights brought near 1, exactly, so that their products stay in range."""
    if targets.weights is None:
        return amounts
    return np.ldexp(amounts, -math.frexp(np.abs(amounts).max(initial=0))[1])


def _is_nan_or_within(value: Any, lowest: float, highest: float) -> bool:
    return is_number(value) and not (float(value) < lowest or float(value) > highest)


def _replacements(given: Any) -> dict[str, Any]:
    if _is_nan_or_within(given, 1, 1):
        return dict.fromkeys(_LIKELIHOODS, given)
    if isinstance(given, dict) and all(
        _is_nan_or_within(given.get(name), lowest, highest)
        for name, (_, lowest, highest, _) in _LIKELIHOODS.items()
    ):
        return given
    expected = "NaN, 1, or a dict with 'LR+' (NaN or at least 1) and 'LR-' (NaN or from 0 to 1)"
    if isinstance(given, dict):
        raise ValueError(f"replace_undefined_by must be {expected}, not {given!r}.")
    raise invalid_option("replace_undefined_by", given, expected)
