"""Everything that an evaluation needs, in memory and checked."""

from dataclasses import dataclass

import numpy as np

from fastroc.files.account import Account
from fastroc.files.cells import encoded
from fastroc.files.labels import UNLABELLED, Classes, as_truth
from fastroc.files.matching import Matching
from fastroc.files.plan import Plan
from fastroc.files.rows import MISSING_SCORE, Role, Stack, is_missing
from fastroc.files.targets import NO_TARGET, TargetNames
from fastroc.kernels.runtime import Array


@dataclass(frozen=True)
class Predictions:
    labels: Array  # True for a positive, and masked where there is no label.
    positive: str  # The positive class, as the file writes it.
    scores: dict[str, Array]  # By model; NaN or masked where missing.
    weights: Array | None
    targets: Array | None
    groups: Array | None
    account: Account


def read_predictions(plan: Plan) -> Predictions:
    with plan.unchanged():
        return _Reading(plan).predictions()


class _Reading:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._request = plan, plan.request
        classes = Classes(plan.request.positive)
        self._stack = stack = Stack(plan.parts, plan.request, classes)
        n_scored = stack.starts[len(plan.scored)]
        plan.refuse_empty(plan.scored, n_scored)
        plan.refuse_empty(plan.labelled, len(stack) - n_scored)
        self._positive = plan.positive_name(classes)
        self._account = Account(plan, np.diff(stack.starts).tolist())
        self._columns, self._origins = stack.columns, None
        if plan.request.id is not None:
            matching = Matching(stack, plan)
            self._account.ids = matching.counts()
            self._account.n_without_id = matching.n_without_id
            self._columns, self._origins = matching.columns()
        if "by" in self._columns:
            self._name_targets()
        self._labelled = self._columns["label"] != UNLABELLED

    def predictions(self) -> Predictions:
        scores = {name: self._columns[role] for role, name in enumerate(self._plan.models)}
        # Rows that will be left out need no weight, target or group.
        used = self._labelled
        for role, values in enumerate(scores.values()):
            if self._request.nan_policy == "raise":
                self._refuse_missing(role, is_missing(values) & self._labelled)
            elif self._request.nan_policy == "omit":
                used = used & ~is_missing(values)
        labels, targets = as_truth(self._columns["label"]), self._columns.get("by")
        weights, groups = self._weights(used), self._groups(used)
        return Predictions(labels, self._positive, scores, weights, targets, groups, self._account)

    def _refuse_missing(self, role: int, missing: Array) -> None:
        if missing.any():
            what = "a missing score"
            if self._stack.place(self._origin(missing), role) is None:
                what = f"an id with a label but no score for {list(self._plan.models)[role]!r}"
            self._refuse(role, missing, f"{what}. {MISSING_SCORE}")

    def _weights(self, used: Array) -> Array | None:
        if (weights := self._columns.get("weight")) is None:
            return None
        self._refuse("weight", ~(weights >= 0) & used, "but a weight must be a number, 0 or more.")
        return np.where(weights >= 0, weights, 1.0)

    def _name_targets(self) -> None:
        """A row with neither a label nor a target is counted apart, as it belongs to no result."""
        origins = np.arange(len(self._stack)) if self._origins is None else self._origins
        self._columns["by"], nameless = TargetNames().read(
            self._columns["by"], lambda row: self._stack.cell(origins[row], "by")
        )
        self._refuse("by", nameless & (self._columns["label"] != UNLABELLED), NO_TARGET)
        if nameless.any():
            kept = np.flatnonzero(~nameless)
            self._columns = {role: values.take(kept) for role, values in self._columns.items()}
            self._origins, self._account.n_without_target = origins[kept], len(origins) - len(kept)

    def _groups(self, used: Array) -> Array | None:
        if "groups" in self._columns:
            codes, distinct = encoded(self._columns["groups"])
            names = np.array(distinct.to_pylist(), object)
            self._refuse_empty("groups", (names == "").take(codes) & used)
            # In the order of their names, as `groups=` numbers them, for the same resamples.
            return np.argsort(np.argsort(names)).take(codes)
        if "scaffolds" not in self._columns:
            return None
        from fastroc.chem import scaffolds

        codes, structures = encoded(self._columns["scaffolds"].filter(used))
        if "" in (texts := structures.to_pylist()):
            empty = used.copy()
            empty[used] = codes == texts.index("")
            self._refuse_empty("scaffolds", empty)
        groups = np.zeros(len(used), np.int64)
        groups[used] = scaffolds(texts, n_jobs=self._request.n_jobs).take(codes)
        return groups

    def _refuse_empty(self, role: str, empty: Array) -> None:
        self._refuse(role, empty, f"but --{role} needs a value on every row that is used.")

    def _origin(self, flagged: Array) -> int:
        row = int(np.argmax(flagged))
        return row if self._origins is None else int(self._origins[row])

    def _refuse(self, role: Role, flagged: Array, complaint: str) -> None:
        if count := np.count_nonzero(flagged):
            others = f" {count:,} rows are like this." if count > 1 else ""
            raise self._stack.cell(self._origin(flagged), role).error(complaint + others)
