"""Bootstrap replicates: the same table with other counts.

Batches of replicates have their own random streams, so the numbers depend on neither the threads
nor the metrics asked for, and a longer run begins with the replicates of a shorter one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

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
from fastroc.kernels.multinomial import Cells
from fastroc.kernels.poisson import LARGEST_SIZE, poisson_tables
from fastroc.kernels.random import STREAM_WORDS
from fastroc.kernels.resampling import Layout, Outputs, draw_units, resample_table, sweep_rows
from fastroc.kernels.runtime import Array, run_tasks, thread_count
from fastroc.kernels.runtime.alignment import aligned
from fastroc.kernels.sweep import BATCH
from fastroc.progress import Progress
from fastroc.ranking.confusion import Confusion
from fastroc.ranking.metric import Metric, RankingMetric
from fastroc.ranking.table import count_dtype

# Work is reckoned in small cells drawn for one batch, each of which takes about ten nanoseconds.
_LARGE_CELL_WORK = 10
_WORK_PER_BATCH = 100
ROW_WORK = 2
_WORK_PER_THREAD = 20_000
_WORK_PER_TASK = 4_000_000  # Keeps the progress bar moving and Ctrl-C prompt.

_BYTES_AT_ONCE = 1 << 18  # Of multiplicities. Few units would not pay for a call a batch.
_NO_MARKS = np.empty(0, np.intp), np.empty(0, np.intp)

Batches = tuple[int, int]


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
    n_jobs: int | None = None
    show_progress: bool | str = "auto"

    def replicates(self, models: Sequence[Model], metrics: list[Metric]) -> list[Replicates]:
        """Several models must be models with rows, on the same units: they share each draw."""
        ranking = [metric for metric in metrics if isinstance(metric, RankingMetric)]
        layouts = [table_layout(model.counts) for model in models if self.options.n_resamples]
        if not layouts:
            nothing = np.empty(0)
            none = Replicates(dict.fromkeys(ranking, nothing), Confusion(*[nothing] * 4))
            return [none] * len(models)
        if models[0].classes is None:
            drawn = self._draw(models, layouts, _around(layouts[0], models[0].called), ranking)
            self._split_at_threshold(layouts[0], models[0].called[1], drawn[0])
        else:
            drawn = self._draw(models, layouts, _NO_MARKS, ranking)
        kept = slice(self.options.n_resamples)
        return [
            Replicates(
                {m: m.within_bounds(row[kept]) for m, row in zip(ranking, out.values, strict=True)},
                confusion_of(*out.totals[:, kept], *out.called[:, kept]),
            )
            for out in drawn
        ]

    def at_most(self, n_resamples: int) -> "Bootstrap":
        fewer = min(n_resamples, self.options.n_resamples)
        return replace(self, options=replace(self.options, n_resamples=fewer))

    def running_counts(self, model: Model, tp: Array, fp: Array) -> tuple[Array, Array]:
        """What the running counts `tp` and `fp` of `model.counts` become, a row a replicate."""
        layout = table_layout(model.counts)
        marks = layout.positives.bounds.searchsorted(tp), layout.negatives.bounds.searchsorted(fp)
        (out,) = self._draw([model], [layout], marks, [])
        return out.tp[:, : self.options.n_resamples].T, out.fp[:, : self.options.n_resamples].T

    def multiplicities(self, strata: list[Cells], batches: Batches) -> Iterator[tuple[int, Array]]:
        """Runs of batches, in one reused array: the first's number, and a row for each batch.

        A row says how often each unit is drawn, in BATCH bytes a unit.
        """
        sizes = [int(units.bounds[-1]) for units in strata]
        stream, tables, (seed, _) = aligned(STREAM_WORDS, np.uint64), poisson_tables(), self._seeds
        left = np.empty(2 * BATCH, count_dtype(sum(sizes)))
        counts = [block_counts(units, left.dtype) for units in strata]
        width = sum(sizes) * BATCH
        n_at_once = max(1, _BYTES_AT_ONCE // width)
        drawn = aligned(n_at_once * width, np.uint8).reshape(n_at_once, width)
        for first in range(*batches, n_at_once):
            run = drawn[: batches[1] - first]
            for stratum, units in enumerate(strata):
                place = stratum, stratum * sizes[0], first
                draw_units(units, tables, seed, *place, stream, left, counts[stratum], run)
            yield first, run

    def strata(self, model: Model) -> list[Cells]:
        n_positive = int(model.counts.n_positive)
        sizes = (
            [n_positive, model.n_units - n_positive] if self.options.stratified else [model.n_units]
        )
        return [single_units(size) for size in sizes]

    def run(self, draw: Callable[[Batches], None], batch_work: int) -> None:
        """Call `draw` on ranges of batches that cover all the replicates, on threads."""
        n_batches = self.n_batches
        work = n_batches * (batch_work + _WORK_PER_BATCH)
        n_threads = min(thread_count(self.n_jobs), 1 + work // _WORK_PER_THREAD)
        n_tasks = min(n_batches, n_threads * (1 + work // (n_threads * _WORK_PER_TASK)))
        edges = [task * n_batches // max(n_tasks, 1) for task in range(n_tasks + 1)]
        with Progress("Resampling", n_batches, self.show_progress) as progress:

            def draw_and_report(task: int) -> None:
                draw((edges[task], edges[task + 1]))
                progress.advance(edges[task + 1] - edges[task])

            run_tasks(draw_and_report, range(n_tasks), n_threads)

    @property
    def n_batches(self) -> int:
        return -(-self.options.n_resamples // BATCH)

    @property
    def _seeds(self) -> tuple[int, int]:
        """One for the replicates, and one for splitting the threshold's cell."""
        words = np.random.SeedSequence(self.options.seed).generate_state(2, np.uint64)
        return int(words[0]) >> 1, int(words[1])

    def _draw(
        self,
        models: Sequence[Model],
        layouts: list[Layout],
        marks: tuple[Array, Array],
        metrics: list[RankingMetric],
    ) -> list[Outputs]:
        def rows(count: int) -> Array:
            return np.zeros((count, self.n_batches * BATCH))

        tp, fp = marks
        outputs = [
            Outputs(rows(len(metrics)), rows(2), rows(2), tp, rows(len(tp)), fp, rows(len(fp)))
            for _ in models
        ]
        if models[0].classes is None:
            self._draw_cells(layouts[0], models[0].counts.tp.dtype, metrics, outputs[0])
        else:
            self._draw_rows(models, layouts, metrics, outputs)
        return outputs

    def _draw_cells(
        self,
        layout: Layout,
        dtype: np.dtype[np.generic],
        metrics: list[RankingMetric],
        out: Outputs,
    ) -> None:
        sweeps, tables, (seed, _) = compile_sweeps(metrics, dtype), poisson_tables(), self._seeds
        stratified = self.options.stratified

        def draw(batches: Batches) -> None:
            scratch = new_scratch([layout], len(metrics), dtype)
            resample_table(layout, sweeps, tables, seed, stratified, batches, scratch, out)

        n_cells, n_negative = len(layout.negatives.bounds), int(layout.negatives.bounds[-1])
        most_large = min(n_cells, (n_negative - len(layout.negatives.owners)) // LARGEST_SIZE)
        self.run(draw, len(layout.fp_cells) + n_cells + _LARGE_CELL_WORK * most_large)

    def _draw_rows(
        self,
        models: Sequence[Model],
        layouts: list[Layout],
        metrics: list[RankingMetric],
        outputs: list[Outputs],
    ) -> None:
        sweeps, strata = compile_sweeps(metrics, np.dtype(float)), self.strata(models[0])

        def draw(batches: Batches) -> None:
            scratch = new_scratch(layouts, len(metrics), np.dtype(float))
            for first, drawn in self.multiplicities(strata, batches):
                for model, layout, out in zip(models, layouts, outputs, strict=True):
                    sweep_rows(layout, model.rows, drawn, sweeps, first, scratch, out)

        n_rows = sum(model.counts.n_positive + model.counts.n_negative for model in models)
        self.run(draw, models[0].n_units + ROW_WORK * int(n_rows))

    def _split_at_threshold(self, layout: Layout, fp: int, out: Outputs) -> None:
        """Splitting the threshold's cell only now leaves all else as it is without a threshold."""
        out.called[:] = out.tp[0], out.fp[0]
        start = layout.negatives.bounds[out.fp_cells[0]]
        if fp > start:
            share = (fp - start) / (layout.negatives.bounds[out.fp_cells[1]] - start)
            in_cell = (out.fp[1] - out.fp[0]).astype(np.int64)
            out.called[1] += np.random.default_rng(self._seeds[1]).binomial(in_cell, share)


def _around(layout: Layout, called: tuple[int, int]) -> tuple[Array, Array]:
    """The positives' edge at the threshold, and the two edges of the negatives' cell around it."""
    split = layout.negatives.bounds.searchsorted(called[1], "right") - 1
    return layout.positives.bounds.searchsorted(called[:1]), np.array([split, split + 1])
