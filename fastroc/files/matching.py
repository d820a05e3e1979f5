"""Rows that share an id: a ligand's poses, and its label from another file."""

import numpy as np
import pyarrow
from pyarrow import compute

from fastroc.files.account import N_EXAMPLES, Ids
from fastroc.files.cells import MISSING_WORDS, as_array, encoded, is_given, matches
from fastroc.files.delimited import IdList
from fastroc.files.errors import FileError
from fastroc.files.labels import NEGATIVE, POSITIVE, UNLABELLED
from fastroc.files.plan import Plan
from fastroc.files.rows import Batch, Role, Stack, is_missing
from fastroc.inputs.errors import listing
from fastroc.kernels.runtime import Array


class Matching:
    """The stack's rows by compound: an id, within its target if there are several."""

    def __init__(self, stack: Stack, plan: Plan) -> None:
        self._stack, self._plan = stack, plan
        self._n_scored = stack.starts[len(plan.scored)]
        self._named = is_given(stack.columns["id"])
        if not self._named[: self._n_scored].all():
            raise stack.cell(np.argmin(self._named), "id").error("but --id needs one on every row.")
        self.n_without_id = int(np.count_nonzero(~self._named))
        self._of_row, distinct = encoded(stack.columns["id"])
        if "by" in stack.columns:
            targets = encoded(stack.columns["by"])[0].astype(np.int64)
            self._of_row, distinct = encoded(pyarrow.array(targets * len(distinct) + self._of_row))
        self._n = len(distinct)
        self._first = self._first_rows(np.arange(len(stack)))
        self._n_poses, self._n_listings = (
            np.bincount(part, minlength=self._n)
            for part in np.split(self._of_row, [self._n_scored])
        )
        self._exists = self._named.take(self._first)
        self._refuse_a_repeated_gap()
        if plan.labelled and not (self._n_poses * self._n_listings).any():
            one, other = (
                f"{parts[0].sheet.name} ({listing(self._ids(counts > 0).examples[:3])})"
                for parts, counts in (
                    (plan.scored, self._n_poses),
                    (plan.labelled, self._n_listings),
                )
            )
            raise FileError(
                f"No id of {one} is among those of {other}. Check --id and --labels-id."
            )
        if plan.labelled and isinstance(plan.labelled[0].sheet, IdList):
            self._refuse_a_header()

    def _refuse_a_repeated_gap(self) -> None:
        """R writes NA for every id that it lacks, and those rows are no poses of one compound."""
        rows = self._first[self._n_poses > 1]
        words = compute.utf8_lower(self._stack.columns["id"].take(rows))
        gaps = as_array(compute.is_in(words, pyarrow.array(MISSING_WORDS, words.type)))
        if gaps.any():
            raise self._stack.cell(rows[np.argmax(gaps)], "id").error(
                "as do other rows, which may be poses of one compound or may lack an id. Give "
                "each compound an id that cannot mean missing."
            )

    def _refuse_a_header(self) -> None:
        """In a bare list, a header would pass for an active whose docking failed."""
        first, ids = self._n_scored, self._stack.columns["id"]
        numbered = matches(ids[first:], r"\d")
        if not self._n_poses[self._of_row[first]] and not numbered[0] and numbered[1:].all():
            raise self._stack.cell(first, "id").error(
                "which has no score and looks like a header. If it is one, name it with "
                "--labels-id; if it is an id, move it down the list."
            )

    def counts(self) -> dict[str, Ids]:
        request, starts = self._plan.request, self._stack.starts
        counts = {"repeated_ids": self._ids(self._n_poses > 1)}
        if request.per_file:
            files = np.split(self._of_row[: self._n_scored], starts[1 : len(self._plan.scored)])
            n_poses: Array = np.array([np.bincount(ids, minlength=self._n) for ids in files])
            counts["repeated_ids"] = self._ids(n_poses.max(0) > 1)
            counts["ids_not_in_every_file"] = self._ids(
                (n_poses.max(0) > 0) & (n_poses.min(0) == 0)
            )
        if self._plan.labelled:
            unlisted = "ids_without_label" if request.actives is None else "ids_not_listed"
            counts["repeated_label_ids"] = self._ids(self._n_listings > 1)
            counts[unlisted] = self._ids(self._n_listings == 0)
            counts["ids_without_score"] = self._ids(self._n_poses == 0)
        return counts

    def columns(self) -> tuple[Batch, Array]:
        """The rows to evaluate, and a row of the stack that stands for each."""
        request, stack = self._plan.request, self._stack
        rows = self._first[self._exists]
        if request.poses == "all":
            rows = np.append(
                np.arange(self._n_scored), self._first[self._exists & (self._n_poses == 0)]
            )
        compounds = self._of_row.take(rows)
        columns: Batch = {}
        for role, values in stack.columns.items():
            in_own_file = role in self._plan.scored[0].columns or isinstance(role, int)
            if role in ("id", "by") or (request.poses == "all" and in_own_file):
                columns[role] = values.take(rows)
            elif isinstance(role, int):
                column = list(self._plan.models.values())[role]
                best = self._best(values, request.greater_is_better.get(column, True))
                columns[role] = best.take(compounds)
            else:
                columns[role] = values.take(self._agreed(role).take(compounds))
        if request.actives is not None:
            marks = np.where(self._n_listings > 0, POSITIVE, NEGATIVE)
            columns["label"] = marks.astype(np.int8).take(compounds)
        return columns, rows

    def _best(self, scores: Array, greater_is_better: bool) -> Array:
        """A pose without a score is passed over, unless the compound has no other."""
        scored = np.flatnonzero(~is_missing(scores))
        best = scores.take(self._first_rows(scored, self._first))
        better = np.maximum if greater_is_better else np.minimum
        better.at(np.asarray(best), self._of_row.take(scored), np.asarray(scores).take(scored))
        return best

    def _agreed(self, role: Role) -> Array:
        """For each compound, the first row that gives `role` a value. Others must give the same."""
        values = self._stack.columns[role]
        if isinstance(values, pyarrow.Array):
            given, values = is_given(values), encoded(values)[0]
        else:
            given = values != UNLABELLED if role == "label" else ~np.isnan(values)
        first = self._first_rows(np.flatnonzero(given), self._first)
        differs = given & self._named & (values != values.take(first).take(self._of_row))
        # The poses of a ligand are written differently, but have one scaffold.
        if role != "scaffolds" and differs.any():
            row = int(np.argmax(differs))
            name = self._stack.columns["id"][row].as_py()
            raise self._stack.cell(row, role).error(
                f"but the same id, {name!r}, has {self._stack.cell(first[self._of_row[row]], role)}"
                ". Keep one, or if they are for different targets, name that column with --by."
            )
        return first

    def _first_rows(self, rows: Array, otherwise: Array | None = None) -> Array:
        first = np.full(self._n, len(self._stack))
        np.minimum.at(first, self._of_row.take(rows), rows)
        return first if otherwise is None else np.where(first < len(self._stack), first, otherwise)

    def _ids(self, flagged: Array) -> Ids:
        rows = self._first[flagged & self._exists]
        return Ids(len(rows), self._stack.columns["id"].take(rows[:N_EXAMPLES]).to_pylist())
