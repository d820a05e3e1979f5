"""Bootstrap replicates: the same table with other counts.

Batches of replicates have their own random streams, so the numbers depend on neither the threads
nor the metrics asked for, and a longer run begins with the replicates of a shorter one.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fastroc.inference.layout import (
    block_counts,
    compile_sweeps,
    new_scratch,
    single_units,
    table_layout,
)
from fastroc.inference.model import Model, confusion_of
from fastroc.inference.options import Resampling
from fastroc.kernels.poisson import LARGEST_SIZE, poisson_tables
from fastroc.kernels.resampling import (
    FIRST_METRIC,
    FP_MARK,
    NEGATIVES,
    NEXT_FP_MARK,
    POSITIVES,
    TP_MARK,
    ClassRows,
    draw_units,
    resample_table,
    sweep_rows,
)
from fastroc.kernels.runtime import Array, run_tasks, thread_count
from fastroc.kernels.sweep import BATCH
from fastroc.progress import Progress
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.registry import Metric, RankingMetric

# Work is reckoned in small cells drawn for one batch, each of which takes about ten nanoseconds.
_LARGE_CELL_WORK = 100
_ROW_WORK = 4
_WORK_PER_THREAD = 20_000
_WORK_PER_TASK = 4_000_000  # Keeps the progress bar moving and Ctrl-C prompt.


@dataclass(frozen=True)
class Replicates:
    rankings: dict[RankingMetric, Array]
    confusion: Confusion

    def of(self, metric: Metric) -> Array:
        """The metric in each replicate; NaN where it is undefined."""
        if isinstance(metric, RankingMetric):
            return self.rankings[metric]
        return metric.of(self.confusion)


@dataclass(frozen=True)
class Bootstrap:
    """Draws replicates by one set of options."""

    options: Resampling
    n_jobs: int | None
    show_progress: bool | str

    def replicates(self, model: Model, metrics: list[Metric]) -> Replicates:
        ranking = [metric for metric in metrics if isinstance(metric, RankingMetric)]
        results = np.zeros((FIRST_METRIC + len(ranking), self._n_batches * BATCH))
        if self.options.n_resamples and model.classes is None:
            self._draw_cells(model, ranking, results)
        elif self.options.n_resamples and model.classes is not None:
            self._draw_rows(model, model.classes, ranking, results)
        results = results[:, : self.options.n_resamples]
        return Replicates(
            {
                metric: metric.within_bounds(values)
                for metric, values in zip(ranking, results[FIRST_METRIC:], strict=True)
            },
            confusion_of(*results[[POSITIVES, NEGATIVES, TP_MARK, FP_MARK]]),
        )

    @property
    def _n_batches(self) -> int:
        return -(-self.options.n_resamples // BATCH)

    def _seeds(self) -> tuple[int, int]:
        """One for the replicates, and one for splitting the threshold's cell."""
        words = np.random.SeedSequence(self.options.seed).generate_state(2, np.uint64)
        return int(words[0]) >> 1, int(words[1])

    def _draw_cells(self, model: Model, metrics: list[RankingMetric], results: Array) -> None:
        layout, dtype = table_layout(model.counts), model.counts.tp.dtype
        sweeps, tables = compile_sweeps(metrics, dtype), poisson_tables()
        (seed, split_seed), stratified = self._seeds(), self.options.stratified
        (tp, fp), fp_bounds = model.called, layout.negatives.bounds
        split = int(fp_bounds.searchsorted(fp, "right")) - 1
        marks = int(layout.positives.bounds.searchsorted(tp)), split, split + 1

        def draw(batches: tuple[int, int]) -> None:
            scratch = new_scratch(layout, len(metrics), dtype)
            resample_table(
                layout, marks, sweeps, tables, seed, stratified, batches, scratch, results
            )

        n_large = int(np.count_nonzero(np.diff(fp_bounds) > LARGEST_SIZE))
        self._run(draw, len(model.counts.cuts) + len(fp_bounds) + _LARGE_CELL_WORK * n_large)

        # Splitting the threshold's cell only now leaves all else as it is without a threshold.
        if fp > fp_bounds[split]:
            share = (fp - fp_bounds[split]) / (fp_bounds[split + 1] - fp_bounds[split])
            in_cell = (results[NEXT_FP_MARK] - results[FP_MARK]).astype(np.int64)
            results[FP_MARK] += np.random.default_rng(split_seed).binomial(in_cell, share)

    def _draw_rows(
        self,
        model: Model,
        classes: tuple[ClassRows, ClassRows],
        metrics: list[RankingMetric],
        results: Array,
    ) -> None:
        layout, tables = table_layout(model.counts), poisson_tables()
        sweeps, (seed, _) = compile_sweeps(metrics, np.dtype(float)), self._seeds()
        sizes = [len(rows.units) for rows in classes]
        strata = [
            single_units(size) for size in (sizes if self.options.stratified else [sum(sizes)])
        ]

        def draw(batches: tuple[int, int]) -> None:
            scratch = new_scratch(layout, len(metrics), np.dtype(float))
            left = np.empty(2 * BATCH, model.counts.tp.dtype)
            counts = [block_counts(units, left.dtype) for units in strata]
            multiplicities = np.empty(sum(sizes) * BATCH, np.uint8)
            for batch in range(*batches):
                for stratum, units in enumerate(strata):
                    drawn, number = (
                        multiplicities[stratum * sizes[0] * BATCH :],
                        2 * batch + stratum,
                    )
                    draw_units(
                        units, tables, seed, number, scratch.stream, left, counts[stratum], drawn
                    )
                sweep_rows(layout, classes, multiplicities, sweeps, batch, scratch, results)

        self._run(draw, _ROW_WORK * sum(sizes))

    def _run(self, draw: Callable[[tuple[int, int]], None], batch_work: int) -> None:
        n_batches = self._n_batches
        work = n_batches * (batch_work + 3 * _LARGE_CELL_WORK)
        n_threads = min(thread_count(self.n_jobs), 1 + work // _WORK_PER_THREAD)
        n_tasks = min(n_batches, n_threads * (1 + work // (n_threads * _WORK_PER_TASK)))
        edges = [task * n_batches // n_tasks for task in range(n_tasks + 1)]
        # Drawing nothing compiles the kernels here, where Ctrl-C reaches and the bar is not timing.
        draw((0, 0))
        with Progress("Resampling", n_batches, self.show_progress) as progress:

            def draw_and_report(task: int) -> None:
                draw((edges[task], edges[task + 1]))
                progress.advance(edges[task + 1] - edges[task])

            run_tasks(draw_and_report, range(n_tasks), n_threads)
