"""Averages of an area over the columns of a matrix, or over its rows."""

from typing import Any

import numpy as np

from fastroc.inputs.errors import first_row, listing
from fastroc.inputs.labels import from_mask
from fastroc.inputs.scores import as_scores
from fastroc.kernels.runtime import Array, run_tasks
from fastroc.kernels.samples import row_sweep
from fastroc.metrics._ranking.binary import weighted_rows
from fastroc.metrics._ranking.binary_areas import Area, area_or_warning
from fastroc.metrics._ranking.matrices import Columns
from fastroc.ranking.build import near_one, threads_for

_CELLS_PER_TASK = 1 << 16  # Rows are sorted and then swept while they are in the cache.


def averaged(area: Area, columns: Columns, average: str | None) -> Any:
    if average == "micro":
        return _pooled(area, columns)
    if average == "samples":
        return _mean(_of_each_row(area, columns), columns.weights)
    if average == "weighted":
        support = columns.support()
        # With no positives at all, scikit-learn gives the integer 0, and no warning.
        return _mean(_of_each_column(area, columns), support) if support.sum() else 0
    values = _of_each_column(area, columns)
    return values if average is None else _mean(values, None)


def _mean(values: Array, weights: Array | None) -> float:
    if weights is None:
        return float(values.sum() / len(values))
    weights, _ = near_one(weights)
    # What has no weight does not count, even where it is NaN.
    return float(np.average(np.where(weights == 0, 0, values), weights=weights))


def _pooled(area: Area, columns: Columns) -> float:
    weights = columns.weights
    if weights is not None:
        weights = near_one(weights)[0].repeat(columns.scores.shape[1])
    labels = from_mask(columns.positive.ravel())
    scores = as_scores(columns.scores.ravel(), "y_score")
    return area_or_warning(area, weighted_rows(labels, scores, weights))


def _of_each_column(area: Area, columns: Columns) -> Array:
    found = [
        area.of(weighted_rows(from_mask(positive), scores, columns.weights))
        for positive, scores in columns
    ]
    if None in found:
        undefined = [column for column, value in enumerate(found) if value is None]
        area.warn(f" for column{'s' * (len(undefined) > 1)} {listing(undefined)} of y_score")
    return np.array([area.if_undefined if value is None else value for value in found])


def _of_each_row(area: Area, columns: Columns) -> Array:
    (n_rows, n_columns), metric = columns.scores.shape, area.metric
    sweep = row_sweep(metric.term, metric.fold)
    values, n_positive = np.empty(n_rows), np.empty(n_rows, np.int64)

    def sweep_block(block: slice) -> None:
        positive = np.ascontiguousarray(columns.positive[block])
        scores = as_scores(columns.scores[block], "y_score").values
        sweep(
            positive, scores, scores.argsort(), metric.parameter, values[block], n_positive[block]
        )

    height = max(1, _CELLS_PER_TASK // n_columns)
    blocks = [slice(start, start + height) for start in range(0, n_rows, height)]
    run_tasks(sweep_block, blocks, threads_for(n_rows * n_columns, None))
    values = metric.within_bounds(values)
    if (undefined := area.undefined_among(n_positive, n_columns)).any():
        area.warn(f" in {first_row(undefined)}")
        values[undefined] = area.if_undefined
    return values
