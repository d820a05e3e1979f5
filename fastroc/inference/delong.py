"""DeLong's variance of the AUC, and the test of whether AUCs on the same rows differ.

A row's placement is the share of the other class that it is rightly ordered against. The AUC is
each class's mean placement, so its variance is that of two means (DeLong et al. 1988).
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import Cases, Column, read_complete_cases
from fastroc.kernels.runtime import Array, run_tasks
from fastroc.ranking import sorting
from fastroc.ranking.build import threads_for
from fastroc.ranking.registry import ROC_AUC
from fastroc.ranking.rows import ordered_classes
from fastroc.ranking.table import RankTable

_NEGLIGIBLE = 1e-12


@dataclass(frozen=True, eq=False)
class DelongTest:
    """The test that all the AUCs are equal. Where it cannot be made, `note` says why."""

    statistic: float  # For two models z, of the first minus the second; for more, chi-square.
    pvalue: float
    df: int
    aucs: Array
    covariance: Array
    note: str | None = None


def placements(table: RankTable) -> tuple[Array, Array]:
    """Of each cell of the positives, then of the negatives, as in `RankTable.cell_sizes`."""
    behind = 1 - np.add(table.fp_ahead, table.fp, dtype=float) / (2 * table.n_negative)
    ahead = np.empty(2 * len(table.cuts) + 1)
    ahead[0::2], ahead[1::2] = table.tp, np.add(table.tp[:-1], table.tp[1:], dtype=float) / 2
    return behind, ahead / table.n_positive


def variance(table: RankTable) -> float:
    """NaN if a class has a single row."""
    auc, sizes = ROC_AUC.of(table), (table.n_positive, table.n_negative)
    if min(sizes) < 2:
        return math.nan
    return sum(
        float(np.sum(table.cell_sizes(positive) * (values - auc) ** 2)) / (n * (n - 1))
        for positive, values, n in zip((True, False), placements(table), sizes, strict=True)
    )


def covariance(models: list[Cases], n_jobs: int | None = None) -> tuple[Array, Array]:
    """The AUCs of models that share their rows, and the covariance matrix of those."""
    labels = models[0].labels
    n_threads = threads_for(labels.n, n_jobs)
    aucs, centred = np.empty(len(models)), np.empty((len(models), labels.n))

    def place(index: int) -> None:
        threads = max(1, n_threads // len(models))
        classes = ordered_classes(labels, models[index].scores, threads)
        table = sorting.rank_table(classes[0].keys, classes[1].keys, threads)
        aucs[index] = ROC_AUC.of(table)
        for positive, side, values in zip((True, False), classes, placements(table), strict=True):
            n = len(side.rows)
            scaled = (values - aucs[index]) / (math.sqrt(n * (n - 1)) or math.nan)
            centred[index, side.rows] = np.repeat(scaled, table.cell_sizes(positive))

    run_tasks(place, range(len(models)), n_threads)
    return aucs, centred @ centred.T


def delong_test(
    y_true: ArrayLike,
    a: ArrayLike,
    b: ArrayLike,
    *more: ArrayLike,
    pos_label: Any = None,
    greater_is_better: Any = True,
) -> DelongTest:
    """Test whether models scored on the same rows have the same AUC.

    Args:
        y_true: Two classes.
        a, b, *more: Each model's scores.
        pos_label: The positive class; needed unless the labels are 0 and 1, -1 and 1, or booleans.
        greater_is_better: One direction for all the models, or a sequence with one for each.
    """
    scores, directions = [a, b, *more], greater_is_better
    if np.ndim(directions) == 0:
        directions = [directions] * len(scores)
    if len(directions) != len(scores):
        raise ValueError(
            f"greater_is_better has {len(directions)} entries for {len(scores)} models. "
            "Give each model one."
        )
    names = ["a", "b", *(f"more[{index}]" for index in range(len(more)))]
    columns = list(map(Column, scores, names, directions))
    return joint_test(*covariance(read_complete_cases(y_true, columns, None, pos_label)))


def joint_test(aucs: Array, covariances: Array) -> DelongTest:
    from scipy.special import chdtrc

    df = len(aucs) - 1
    if np.isnan(covariances).any():
        note = "DeLong's variance is undefined, as one row cannot show how its class varies."
        return DelongTest(math.nan, math.nan, df, aucs, covariances, note)
    # Models that rank alike make the differences' covariance singular, and add no freedom.
    contrasts = np.hstack([np.ones((df, 1)), -np.eye(df)])
    spreads, axes = np.linalg.eigh(contrasts @ covariances @ contrasts.T)
    varies, along = spreads > _NEGLIGIBLE * covariances.max(), axes.T @ contrasts @ aucs
    if (np.abs(along[~varies]) > 1e3 * _NEGLIGIBLE).any():
        note = "No test, as a difference has no variance in this sample. fastroc.compare gives one."
        return DelongTest(math.nan, math.nan, df, aucs, covariances, note)
    chi_square, df = float(np.sum(along[varies] ** 2 / spreads[varies])), int(varies.sum())
    z = math.copysign(math.sqrt(chi_square), aucs[0] - aucs[1])
    pvalue = float(chdtrc(df, chi_square)) if df else 1.0
    return DelongTest(z if len(aucs) == 2 else chi_square, pvalue, df, aucs, covariances)
