"""A run of a file's rows that one thread or worker reads, a chunk at a time."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastroc.files.formats import ParquetSheet
from fastroc.files.labels import POSITIVE, UNLABELLED, Classes, as_truth
from fastroc.files.plan import Plan
from fastroc.files.request import Request
from fastroc.files.rows import MISSING_SCORE, Batch, Part, Role, is_missing
from fastroc.files.sheet import Cells
from fastroc.files.targets import NO_TARGET, TargetNames
from fastroc.scale.source import Chunk, combined

_CHUNKS_IN_A_PIECE = 4


@dataclass
class Folded:
    """What some pieces add up to, with what was learned of their cells."""

    classes: Classes
    result: Any = None
    targets: TargetNames = field(default_factory=TargetNames)
    n_rows: Counter[int] = field(default_factory=Counter)  # By file.
    n_positive: int = 0
    n_without_target: int = 0


def combine_folded(combine: Callable[[Any, Any], Any], one: Folded, other: Folded) -> Folded:
    """Neither is changed, since Dask may run a task again."""
    both = Folded(
        Classes(one.classes.positive),
        combined(combine, one.result, other.result),
        n_rows=one.n_rows + other.n_rows,
        n_positive=one.n_positive + other.n_positive,
        n_without_target=one.n_without_target + other.n_without_target,
    )
    for each in (one, other):
        both.classes.add(each.classes)
        both.targets.add(each.targets.firsts.values())
    return both


@dataclass(frozen=True)
class Piece:
    request: Request
    index: int  # Of the file.
    part: Part
    groups: range | None  # Of a Parquet file's rows. Text has no safe place to start but the top.

    def fold(
        self,
        work: Callable[[Chunk], Any],
        combine: Callable[[Any, Any], Any],
        advance: Callable[[int], None] | None = None,
    ) -> Folded:
        folded = Folded(Classes(self.request.positive))
        for cells, batch in self.part.parse(self._cells(), self.request, folded.classes):
            n_rows = len(batch["label"])
            folded.n_rows[self.index] += n_rows
            folded.n_positive += int(np.count_nonzero(batch["label"] == POSITIVE))
            if len((columns := self._checked(cells, batch, folded))[0]):
                folded.result = combined(combine, folded.result, work(Chunk(columns)))
            if advance:
                advance(n_rows)
        return folded

    def _cells(self) -> Iterator[list[Cells]]:
        if isinstance(self.part.sheet, ParquetSheet):
            return self.part.sheet.batches(list(self.part.columns.values()), self.groups)
        return self.part.cells()

    def _checked(self, cells: dict[Role, Cells], batch: Batch, folded: Folded) -> list[Any]:
        marks, models = batch["label"], range(len(self.request.scores))
        for role in models if self.request.nan_policy == "raise" else []:
            if (missing := is_missing(batch[role])).any():
                complaint = f"a missing score. {MISSING_SCORE}"
                cells[role].refuse(missing & (marks != UNLABELLED), complaint)
        columns = [as_truth(marks), *(batch[role] for role in models)]
        if "by" not in batch:
            return columns
        targets, nameless = folded.targets.read(batch["by"], cells["by"].place)
        cells["by"].refuse(nameless & (marks != UNLABELLED), NO_TARGET)
        folded.n_without_target += int(np.count_nonzero(nameless))
        return [column[~nameless] if nameless.any() else column for column in [*columns, targets]]


def cut_into_pieces(plan: Plan, chunk_rows: int, n_threads_each: int) -> list[Piece]:
    pieces = []
    for index, whole in enumerate(plan.scored):
        sheet = copy.copy(whole.sheet)
        sheet.batch_rows, sheet.n_jobs = chunk_rows, n_threads_each
        runs: list[range | None] = [None]
        if isinstance(sheet, ParquetSheet):
            runs = [*_runs(sheet.group_sizes, _CHUNKS_IN_A_PIECE * chunk_rows)]
        pieces += [Piece(plan.request, index, Part(sheet, whole.columns), run) for run in runs]
    return pieces


def _runs(sizes: list[int], least: int) -> Iterator[range]:
    start, n_rows = 0, 0
    for stop, size in enumerate(sizes, 1):
        n_rows += size
        if n_rows >= least or stop == len(sizes):
            yield range(start, stop)
            start, n_rows = stop, 0
