"""DeLong's variance of the AUC, and the test of whether AUCs on the same rows differ.

A row's placement is the share of the other class that it is rightly ordered against. The AUC is
each class's mean placement, so its variance is that of two means (DeLong et al. 1988).
"""

import math
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.inference.model import Model
from fastroc.inputs.arrays import ArrayLike, as_plain
from fastroc.inputs.cases import Cases, Column, check_judgeable, read_complete_cases
from fastroc.kernels.runtime import Array, run_tasks
from fastroc.ranking import sorting
from fastroc.ranking.build import threads_for
from fastroc.ranking.registry import ROC_AUC
from fastroc.ranking.rows import ordered_classes
from fastroc.ranking.table import RankTable
from fastroc.scale.counting import Counter, changed
from fastroc.scale.detection import chunked_source
from fastroc.scale.source import Chunk, Source
from fastroc.scale.tabulation import Tabulated, tabulate_complete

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


def _placements(table: RankTable) -> tuple[Array, Array]:
    """Of each cell of the positives, then of the negatives, as in `RankTable.cell_sizes`."""
    behind = 1 - np.add(table.fp_ahead, table.fp, dtype=float) / (2 * table.n_negative)
    ahead = np.empty(2 * len(table.cuts) + 1)
    ahead[0::2], ahead[1::2] = table.tp, np.add(table.tp[:-1], table.tp[1:], dtype=float) / 2
    return behind, ahead / table.n_positive


def variance(table: RankTable) -> float:
    """NaN if a class has a single row."""
    return sum(
        float(np.sum(table.cell_sizes(positive) * values**2))
        for positive, values in zip((True, False), _centred(table), strict=True)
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
        _place(table, [side.rows for side in classes], centred[index])

    run_tasks(place, range(len(models)), n_threads)
    return aucs, centred @ centred.T


def covariance_of_ranked(models: list[Model]) -> Array:
    """The same matrix, for models whose rows are in order already, each as a unit."""
    centred = np.zeros((len(models), models[0].n_units))
    for model, by_row in zip(models, centred, strict=True):
        _place(model.table, [side.units for side in model.rows], by_row)
    return centred @ centred.T


def _place(table: RankTable, ranked_rows: list[Array], by_row: Array) -> None:
    """Give each class's rows, which are listed best first, their `_centred` placements."""
    for positive, rows, values in zip((True, False), ranked_rows, _centred(table), strict=True):
        by_row[rows] = np.repeat(values, table.cell_sizes(positive))


def covariance_in_chunks(
    source: Source, counter: Counter, tabulated: list[Tabulated]
) -> tuple[Array, Array]:
    """The same for rows in chunks, whose products of placements add up."""
    tables = [each.table for each in tabulated if each.table is not None]
    products = _Products(counter, [_centred(table) for table in tables])
    covariances = source.fold("Placing rows", products.of, operator.add)
    assert covariances is not None
    alone = [variance(table) for table in tables]
    if not np.allclose(np.diag(covariances), alone, rtol=1e-8, atol=1e-30, equal_nan=True):
        raise changed()
    return np.array([ROC_AUC.of(table) for table in tables]), covariances


@dataclass(frozen=True)
class _Products:
    counter: Counter
    centred: list[list[Array]]

    def of(self, chunk: Chunk) -> Array:
        by_row = []
        for slot, cases in self.counter.rows(chunk).items():
            cuts, (of_positives, of_negatives) = self.counter.cuts[slot], self.centred[slot.model]
            assert cuts is not None
            cells, positive = cuts.cells_of(cases.scores), np.flatnonzero(cases.labels.mask())
            by_row.append(of_negatives.take(cells))
            by_row[-1][positive] = of_positives.take(cells[positive] // 2, mode="clip")
        return np.array([[np.einsum("i,i", one, other) for other in by_row] for one in by_row])


def _centred(table: RankTable) -> list[Array]:
    """`_placements`, scaled so that their products over the rows add up to covariances."""
    auc, sizes = ROC_AUC.of(table), (table.n_positive, table.n_negative)
    return [
        (values - auc) / (math.sqrt(n * (n - 1)) or math.nan)
        for values, n in zip(_placements(table), sizes, strict=True)
    ]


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
    if as_plain(directions, "greater_is_better").ndim == 0:
        directions = [directions] * len(scores)
    if len(directions) != len(scores):
        raise ValueError(
            f"greater_is_better has {len(directions)} entries for {len(scores)} models. "
            "Give each model one."
        )
    names = ["a", "b", *(f"more[{index}]" for index in range(len(more)))]
    columns = list(map(Column, scores, names, directions))
    if source := chunked_source([y_true, *scores], ["y_true", *names], wants_rows=True):
        tabulated, counter = tabulate_complete(source, columns, pos_label)
        check_judgeable([each.cases for each in tabulated], columns)
        return joint_test(*covariance_in_chunks(source, counter, tabulated))
    return joint_test(*covariance(read_complete_cases(y_true, columns, None, pos_label)))


def error_of_difference(covariances: Array, first: int, second: int) -> float:
    """0 where the two models rank alike, whatever rounding leaves."""
    alone = covariances[first, first] + covariances[second, second]
    spread = alone - 2 * covariances[first, second]
    return 0.0 if spread <= _NEGLIGIBLE * alone else math.sqrt(spread)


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
