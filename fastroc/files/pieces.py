"""A run of a file's rows that one thread or worker reads, a chunk at a time."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fastroc.files.labels import POSITIVE, UNLABELLED, Classes, as_truth
from fastroc.files.marked import MOST_MARKED, Marked
from fastroc.files.parquet import ParquetSheet
from fastroc.files.plan import Plan
from fastroc.files.request import Request
from fastroc.files.rows import MISSING_SCORE, Parsed, Part, is_missing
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
    n_marked: int = 0
    marked: list[tuple[int, Marked]] = field(default_factory=list)  # Each with its file.

    def keep(self, n_marked: int, marked: list[tuple[int, Marked]]) -> None:
        self.n_marked += n_marked
        self.marked = self.marked + marked if self.n_marked <= MOST_MARKED else []

    def marked_by_file(self) -> dict[int, Marked]:
        """Empty if there were too many to keep."""
        runs: dict[int, list[Marked]] = {}
        for index, run in self.marked:
            runs.setdefault(index, []).append(run)
        return {index: Marked.joined(of_file) for index, of_file in runs.items()}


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
        both.keep(each.n_marked, each.marked)
    return both


@dataclass(frozen=True)
class Piece:
    request: Request
    index: int  # Of the file.
    part: Part
    groups: range | None  # Of a Parquet file's rows. Text has no safe place to start but the top.
    marked: Marked | None  # If known; `part` then has no column of labels.

    def fold(
        self,
        work: Callable[[Chunk], Any],
        combine: Callable[[Any, Any], Any],
        first_pass: bool,
        advance: Callable[[int], None] | None = None,
    ) -> Folded:
        folded = Folded(Classes(self.request.positive))
        for parsed in self.part.parse(self._cells(), self.request, folded.classes):
            rows = parsed.rows
            folded.n_rows[self.index] += len(rows)
            if first_pass:
                marked = Marked.among(parsed.batch["label"], rows.start)
                folded.n_positive += int(np.count_nonzero(marked.marks == POSITIVE))
                folded.keep(len(marked.rows), [(self.index, marked)])
            elif self.marked is not None:
                parsed.batch["label"] = self.marked.of_every_row(rows.start, rows.stop)
            if len((columns := self._checked(parsed, folded))[0]):
                folded.result = combined(combine, folded.result, work(Chunk(columns)))
            if advance:
                advance(len(rows))
        return folded

    def _cells(self) -> Iterator[list[Cells]]:
        if isinstance(self.part.sheet, ParquetSheet):
            return self.part.sheet.batches(list(self.part.columns.values()), self.groups)
        return self.part.cells()

    def _checked(self, parsed: Parsed, folded: Folded) -> list[Any]:
        cells, batch, incomplete = parsed
        marks, models = batch["label"], range(len(self.request.scores))
        for role in models:
            if role in incomplete and self.request.nan_policy == "raise":
                complaint = f"a missing score. {MISSING_SCORE}"
                cells[role].refuse(is_missing(batch[role]) & (marks != UNLABELLED), complaint)
        columns = [as_truth(marks), *(batch[role] for role in models)]
        if "by" not in batch:
            return columns
        targets, nameless = folded.targets.read(batch["by"], cells["by"].place)
        cells["by"].refuse(nameless & (marks != UNLABELLED), NO_TARGET)
        folded.n_without_target += int(np.count_nonzero(nameless))
        return [column[~nameless] if nameless.any() else column for column in [*columns, targets]]


def cut_into_pieces(
    plan: Plan, marked: dict[int, Marked], chunk_rows: int, n_threads_each: int
) -> list[Piece]:
    pieces = []
    for index, whole in enumerate(plan.scored):
        sheet, known = copy.copy(whole.sheet), marked.get(index)
        sheet.batch_rows, sheet.n_jobs = chunk_rows, n_threads_each
        wanted = [role for role in whole.columns if known is None or role != "label"]
        part = replace(whole, sheet=sheet, columns={role: whole.columns[role] for role in wanted})
        if not isinstance(sheet, ParquetSheet):
            pieces.append(Piece(plan.request, index, part, None, known))
            continue
        for groups, rows in _runs(sheet.group_sizes, _CHUNKS_IN_A_PIECE * chunk_rows):
            own = known and known.within(rows.start, rows.stop)
            pieces.append(Piece(plan.request, index, part, groups, own))
    return pieces


def _runs(sizes: list[int], least: int) -> Iterator[tuple[range, range]]:
    """Runs of row groups, and their rows."""
    first_group = first_row = row = 0
    for group, size in enumerate(sizes, 1):
        row += size
        if row - first_row >= least or group == len(sizes):
            yield range(first_group, group), range(first_row, row)
            first_group, first_row = group, row
