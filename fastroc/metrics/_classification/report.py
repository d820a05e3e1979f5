"""Precision, recall and the F-score of every class, as a table."""

from collections.abc import Collection
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.errors import invalid_option, listing, warn
from fastroc.inputs.options import check_flag, check_integer
from fastroc.kernels.runtime import Array
from fastroc.metrics._classification.averaging import (
    averaged,
    check_zero_division,
    counts_for,
    mean,
    rate_of_each,
)
from fastroc.metrics._classification.multilabel import Multilabel
from fastroc.metrics._classification.rates import F1, PRECISION, RECALL
from fastroc.metrics._classification.targets import Targets, as_counts, read_labels, read_targets
from fastroc.ranking.confusion import Confusion

_COLUMNS = ("precision", "recall", "f1-score", "support")
_RATES = (PRECISION, RECALL, F1)
_MOST_DIGITS = 1000

Line = tuple[Any, ...]  # Its name, and its value in each column.


def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike = None,
    target_names: ArrayLike = None,
    sample_weight: ArrayLike = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
) -> Any:
    """A table of each class's precision, recall, F1 and true rows, followed by their averages.

    Args:
        y_true: The class of each row, or an indicator matrix.
        y_pred: The predictions, in the same form.
        labels: The classes or columns to show, in order. By default, all, sorted.
        target_names: What to call each of them.
        sample_weight: A weight for each row.
        digits: The decimal places in the text.
        output_dict: Give a dict of lines, each a dict of unrounded values, instead of text.
        zero_division: As for `recall_score`.
    """
    check_integer("digits", digits, 0, _MOST_DIGITS)
    check_flag("output_dict", output_dict)
    check_zero_division(zero_division)
    targets, chosen = read_targets(y_true, y_pred, sample_weight), read_labels(labels)
    if chosen is not None and not len(chosen):
        raise ValueError("labels is empty. List the classes to show, or leave it out.")
    counts = counts_for(targets, chosen, None, None)
    true_rows = counts.tp + counts.fn
    names = _names(targets, chosen, true_rows, target_names)

    def rates(counts: Confusion, average: str) -> list[Any]:
        return [averaged(rate, counts, targets, average, zero_division) for rate in _RATES]

    support = as_counts(true_rows, targets, chosen)
    total = np.add.reduce(support).item()
    by_class = [rate_of_each(rate, counts, None, zero_division) for rate in _RATES]
    columns = [values.tolist() for values, _ in by_class]
    lines = list(zip(names, *columns, support.tolist(), strict=False))
    multilabel = isinstance(targets, Multilabel)
    complete = chosen is None or set(chosen.tolist()) >= set(targets.classes().tolist())
    pooled = Confusion.of(np.add.reduce(counts, 1))
    means = {
        "accuracy" if complete and not multilabel else "micro avg": rates(pooled, "micro"),
        "macro avg": [mean(values, None, undefined) for values, undefined in by_class],
        "weighted avg": [mean(values, true_rows, undefined) for values, undefined in by_class],
    }
    if multilabel:
        means["samples avg"] = rates(counts_for(targets, chosen, None, "samples"), "samples")
    summary = [(name, *values, total) for name, values in means.items()]
    return _as_dict(lines, summary) if output_dict else _as_text(lines, summary, names, digits)


def _names(
    targets: Targets, chosen: Array | None, true_rows: Array, target_names: ArrayLike
) -> list[Any]:
    classes = targets.classes() if chosen is None else chosen
    if target_names is None:
        if chosen is None and not isinstance(targets, Multilabel):
            # Classes are spelt as in y_true, if it has them all: True, 1 or 1.0.
            all_true = np.count_nonzero(true_rows) == len(true_rows)
            dtype = targets.dtypes[0] if all_true else np.result_type(*targets.dtypes)
            classes = classes.astype(dtype)
        return list(map(str, classes.tolist()))
    several = isinstance(target_names, Collection) and getattr(target_names, "ndim", 1) > 0
    if isinstance(target_names, str) or not several:
        raise invalid_option("target_names", target_names, "a collection of names")
    names = list(map(str, target_names))
    if len(names) != len(classes):
        mismatch = (
            f"target_names has {len(names):,} names for {len(classes):,} classes "
            f"({listing(classes)})."
        )
        if chosen is None:
            raise ValueError(f"{mismatch} List the classes that they stand for in labels.")
        warn(f"{mismatch} Those without a partner get no line.")
    return names


def _as_dict(lines: list[Line], summary: list[Line]) -> dict[Any, Any]:
    report: dict[Any, Any] = {
        name: dict(zip(_COLUMNS, map(float, values), strict=True))
        for name, *values in lines + summary
    }
    if summary[0][0] == "accuracy":
        report["accuracy"] = summary[0][1]
    return report


def _as_text(lines: list[Line], summary: list[Line], names: list[str], digits: int) -> str:
    width = max(*map(len, names), *(len(line[0]) for line in summary), digits)
    name, cell, number = f"{{:>{width}}} ", " {:>9}", f" {{:>9.{digits}f}}"
    layout = f"{name}{number * 3}{cell}\n"
    ending = [layout.format(*line) for line in summary]
    if summary[0][0] == "accuracy":
        ending[0] = f"{name}{cell * 2}{number}{cell}\n".format("accuracy", "", "", *summary[0][3:])
    header = f"{name}{cell * 4}\n".format("", *_COLUMNS)
    return "\n".join([header, "".join(layout.format(*line) for line in lines), "".join(ending)])
