"""A rate for each class, and the ways to make one number of them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.errors import invalid_option, listing, warn, warn_undefined
from fastroc.inputs.labels import check_positive_present
from fastroc.inputs.options import check_choice, check_label, is_number
from fastroc.kernels.runtime import Array
from fastroc.metrics._classification.multilabel import Multilabel
from fastroc.metrics._classification.targets import Targets, as_result, table_of, table_of_rows
from fastroc.ranking.confusion import Confusion, Ratio

_AVERAGES = ("binary", "micro", "macro", "weighted", "samples", None)


class Rate(NamedTuple):
    name: str
    ratio: Callable[[Confusion], Ratio]
    undefined_if: str  # Empty if that deserves no warning.


def check_averaging(average: str | None, pos_label: Any) -> None:
    check_choice("average", average, _AVERAGES)
    if pos_label is not None:
        check_label("pos_label", pos_label)
    if average != "binary" and pos_label not in (None, 1):
        warn(
            f"pos_label={pos_label!r} has no effect with average={average!r}. To judge that class "
            f"alone, pass labels=[{pos_label!r}]."
        )


def check_zero_division(value: Any, nan_allowed: bool = True) -> None:
    if isinstance(value, str):
        valid = value == "warn"
    else:
        valid = is_number(value) and (value in (0, 1) or (nan_allowed and math.isnan(value)))
    if not valid:
        expected = "'warn', 0, 1 or NaN" if nan_allowed else "'warn', 0 or 1"
        raise invalid_option("zero_division", value, expected)


def counts_for(
    targets: Targets, labels: Array | None, pos_label: Any, average: str | None
) -> Confusion:
    """The counts behind each of the rates that `average` combines."""
    if average == "samples":
        return Confusion.of(table_of_rows(targets, labels, "average='samples'"))
    if average == "binary":
        return Confusion.of(_positive_column(targets, pos_label))
    table = table_of(targets, labels)
    return Confusion.of(np.add.reduce(table, 1) if average == "micro" else table)


def averaged(
    rate: Rate, counts: Confusion, targets: Targets, average: str | None, zero_division: Any
) -> Any:
    values, undefined = rate_of_each(rate, counts, average, zero_division)
    if average == "macro":
        return mean(values, None, undefined)
    if average == "weighted":
        return mean(values, counts.tp + counts.fn, undefined)
    if average == "samples":
        return mean(values, targets.weights, undefined)
    # A negative total weight gives -0.0. Like any mean, a pooled rate drops that sign.
    return values if average is None else values + 0.0


def rate_of_each(
    rate: Rate, counts: Confusion, average: str | None, zero_division: Any
) -> tuple[Any, bool]:
    """The values that `average` combines, and whether any was 0 / 0."""
    warns = isinstance(zero_division, str)
    values, undefined = divide(rate.ratio(counts), 0.0 if warns else float(zero_division))
    if undefined and warns and rate.undefined_if:
        unit = "row" if average == "samples" else "class"
        warn_undefined(
            f"{rate.name} is 0 / 0 for a {unit} that {rate.undefined_if}, and is taken as 0. "
            "Set zero_division to choose the value and silence this warning."
        )
    return values, undefined


def divide(ratio: Ratio, replacement: Any) -> tuple[Any, bool]:
    """The quotient, with `replacement` wherever it would divide by 0, and whether it did."""
    above, below = ratio
    if isinstance(below, float):
        return (as_result(above / below), False) if below else (replacement, True)
    if np.count_nonzero(below) == below.size:
        return above / below, False
    return np.divide(above, below, np.full(below.shape, replacement, float), where=below != 0), True


def mean(values: Array, weights: Array | None, any_undefined: bool) -> Any:
    """Over the first axis, without the NaNs. Weights that add up to 0 are ignored."""
    counted: Any = float(len(values))
    if any_undefined and (missing := np.isnan(values)).any():
        values, counted = np.where(missing, 0, values), np.add.reduce(~missing, dtype=np.float64)
        weights = None if weights is None else np.where(missing, 0, weights)
    found = divide((np.add.reduce(values), counted), math.nan)[0]
    if weights is not None:
        found = divide((np.add.reduce(values * weights), np.add.reduce(weights)), found)[0]
    return as_result(found)


def _positive_column(targets: Targets, pos_label: Any) -> Array:
    others = "'micro', 'macro', 'weighted' or None"
    if isinstance(targets, Multilabel):
        raise ValueError(
            f"average='binary' does not suit indicator matrices. Choose 'samples', {others}."
        )
    classes = targets.classes().tolist()
    if len(classes) > 2:
        raise ValueError(
            f"average='binary' needs two classes, but there are {len(classes):,} "
            f"({listing(classes)}). Choose {others}."
        )
    if pos_label in classes:
        return targets.table()[:, classes.index(pos_label)]
    if len(classes) == 2:
        check_positive_present(pos_label, classes, "y_true or y_pred")
    check_label("pos_label", pos_label)
    return table_of(targets, np.array([pos_label]))[:, 0]
