"""The ROC AUC and the average precision: which kind of problem a call poses."""

from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_array
from fastroc.inputs.indicators import is_multilabel
from fastroc.inputs.labels import check_positive_present
from fastroc.inputs.options import check_choice, check_fraction, check_label
from fastroc.metrics._chunked import ranked_in_chunks
from fastroc.metrics._ranking.averages import averaged
from fastroc.metrics._ranking.binary import binary_rows, check_binary
from fastroc.metrics._ranking.binary_areas import (
    PRECISION_AREA,
    WHOLE_ROC_AREA,
    area_in_chunks,
    area_or_warning,
    roc_area_up_to,
)
from fastroc.metrics._ranking.matrices import (
    check_ones_are_positive,
    check_probabilities,
    finite_scores,
    multiclass_rows,
    multilabel_columns,
    one_vs_rest,
)
from fastroc.metrics._ranking.pairs import one_vs_one
from fastroc.scale.reading import PositiveUnknown, all_classes

_AVERAGES = ("macro", "micro", "samples", "weighted", None)
_COLUMN_A_CLASS = " For more, y_score needs a column for each class, as from predict_proba."


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    sample_weight: ArrayLike = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: ArrayLike = None,
) -> Any:
    """The area under the ROC curve: the chance that a positive outscores a negative.

    Args:
        y_true: The class of each row; of two, the greater is positive. Or a matrix of zeros and
            ones with a column for each label.
        y_score: Higher means more likely positive, and a tie counts half. One score a row for
            two classes; otherwise a column for each label, or each class's probability.
        average: How columns are combined. "macro" is their mean, "weighted" weighs each by its
            positives, "micro" pools all cells, "samples" ranks the labels within each row, and
            None gives every column's area.
        sample_weight: A weight for each row.
        max_fpr: Stop at this false positive rate, and rescale so that chance is still 0.5.
            Not for more than two classes.
        multi_class: Needed for more than two classes. "ovr" sets each against the rest; "ovo"
            sets each against each other (Hand and Till, 2001), whatever their sizes.
        labels: The sorted classes of the columns, needed if y_true lacks some of them.

    Returns:
        The area; NaN, with a warning, where only one class is present.
    """
    check_choice("average", average, _AVERAGES)
    check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    area = WHOLE_ROC_AREA
    if max_fpr is not None:
        check_fraction("max_fpr", max_fpr, one_allowed=True)
        area = roc_area_up_to(float(max_fpr))
    if labels is not None:
        labels = as_array(labels, "labels")
    if type(y_score) is not np.ndarray and (
        source := ranked_in_chunks(y_true, y_score, sample_weight)
    ):
        try:
            return area_in_chunks(area, source, None)
        except PositiveUnknown:  # Only then is a pass over the labels needed.
            pos_label = _greater_class(all_classes(source), None)
        return area_in_chunks(area, source, pos_label)
    truth, scores = as_array(y_true, "y_true"), as_array(y_score, "y_score")
    if scores.ndim > 1 or truth.ndim > 1:
        if is_multilabel(truth):
            columns = multilabel_columns(truth, scores, sample_weight)
            check_ones_are_positive(truth)
            return averaged(area, columns, average)
        if scores.ndim == 2 and scores.shape[1] > 2:
            _check_multiclass_options(multi_class, average, max_fpr)
            scores = finite_scores(scores)
            check_probabilities(scores)
            if multi_class == "ovo":
                _check_one_vs_one_options(average, sample_weight)
            rows = multiclass_rows(truth, scores, labels)
            if multi_class == "ovo":
                return one_vs_one(rows, by_size=average == "weighted")
            return averaged(area, one_vs_rest(rows, sample_weight), average)
    return area_or_warning(area, binary_rows(truth, scores, sample_weight, None, _greater_class))


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: ArrayLike = None,
) -> Any:
    """The mean, over the positives, of the precision at each one's score.

    Args:
        y_true: The class of each row, or a matrix of zeros and ones with a column for each label.
        y_score: Higher means more likely positive. One score a row for two classes; otherwise a
            column for each label, or for each class in sorted order.
        average: How columns are combined. "macro" is their mean, "weighted" weighs each by its
            positives, "micro" pools all cells, "samples" ranks the columns within each row, and
            None gives every column's value.
        pos_label: The positive one of two classes.
        sample_weight: A weight for each row.

    Returns:
        The average precision; 0, with a warning, where there are no positives.
    """
    check_choice("average", average, _AVERAGES)
    check_label("pos_label", pos_label)
    if type(y_score) is not np.ndarray and (
        source := ranked_in_chunks(y_true, y_score, sample_weight)
    ):
        return area_in_chunks(PRECISION_AREA, source, pos_label)
    truth, scores = as_array(y_true, "y_true"), as_array(y_score, "y_score")
    if scores.ndim > 1 or truth.ndim > 1:
        if is_multilabel(truth):
            _check_no_pos_label(pos_label)
            columns = multilabel_columns(truth, scores, sample_weight)
            return averaged(PRECISION_AREA, columns, average)
        if scores.ndim == 2 and scores.shape[1] > 2:
            _check_no_pos_label(pos_label)
            rows_of_classes = multiclass_rows(truth, finite_scores(scores), None)
            columns = one_vs_rest(rows_of_classes, sample_weight)
            return averaged(PRECISION_AREA, columns, average)
    rows = binary_rows(truth, scores, sample_weight, pos_label, _named_class)
    return area_or_warning(PRECISION_AREA, rows)


def _greater_class(classes: list[Any], _: None) -> Any:
    check_binary(classes, _COLUMN_A_CLASS)
    return classes[-1]


def _named_class(classes: list[Any], pos_label: Any) -> Any:
    check_binary(classes, _COLUMN_A_CLASS)
    if len(classes) == 2:
        check_positive_present(pos_label, classes, "y_true")
    return pos_label


def _check_no_pos_label(pos_label: Any) -> None:
    if pos_label != 1:
        raise ValueError(
            f"pos_label is {pos_label!r}, but with several columns each has its own positives. "
            "Leave pos_label out, and pass average=None to see one column's value."
        )


def _check_multiclass_options(multi_class: str, average: str | None, max_fpr: float | None) -> None:
    if multi_class == "raise":
        raise ValueError(
            "y_score has columns for more than two classes, so say how to compare them: "
            "multi_class='ovr' (each against the rest) or 'ovo' (each against each other)."
        )
    if max_fpr not in (None, 1):
        raise ValueError(
            "max_fpr does not apply to more than two classes. For one class's partial area, pass "
            "y_true == that_class and its column of y_score."
        )
    if average == "samples" or (multi_class, average) == ("ovo", "micro"):
        raise ValueError(
            f"average={average!r} does not go with multi_class={multi_class!r}. "
            "Use 'macro' or 'weighted'."
        )


def _check_one_vs_one_options(average: str | None, sample_weight: ArrayLike) -> None:
    if average is None:
        raise NotImplementedError(
            "multi_class='ovo' gives only an average. For each class's area, use 'ovr'."
        )
    if sample_weight is not None:
        raise ValueError("multi_class='ovo' takes no sample_weight. Use 'ovr', or leave it out.")
