"""Everything that an evaluation needs, in memory and checked."""

from dataclasses import dataclass

import numpy as np

from fastroc.files.account import Account
from fastroc.files.cells import encoded
from fastroc.files.labels import POSITIVE, UNLABELLED, Classes
from fastroc.files.matching import Matching
from fastroc.files.plan import Plan
from fastroc.files.rows import MISSING_SCORE, Role, Stack, is_missing
from fastroc.files.sheet import folded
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
            self._columns, self._origins = matching.columns()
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
        labels = self._columns["label"] == POSITIVE
        if not self._labelled.all():
            labels = np.ma.masked_array(labels, ~self._labelled)
        weights, targets, groups = self._weights(used), self._targets(), self._groups(used)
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

    def _targets(self) -> Array | None:
        if "by" not in self._columns:
            return None
        codes, names = self._names("by", "target")
        nameless = (names == "").take(codes)
        self._refuse("by", nameless & self._labelled, "but --by needs a target on labelled rows.")
        # Unlabelled rows are left out and counted, which they can be under any target.
        return names.take(np.where(nameless, codes[np.argmin(nameless)], codes))

    def _groups(self, used: Array) -> Array | None:
        if "groups" in self._columns:
            codes, names = self._names("groups", None)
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

    def _names(self, role: str, kind: str | None) -> tuple[Array, Array]:
        """Names of a `kind` must not look alike. Groups may: SMILES differ by letter case."""
        codes, distinct = encoded(self._columns[role])
        names = np.array(distinct.to_pylist(), object)
        spelling_of: dict[str, str] = {}
        for code, name in enumerate(names if kind else []):
            if (first := spelling_of.setdefault(folded(name), name)) != name:
                doubt = f"which may or may not be the {kind} {first!r}. Make them match, or differ."
                self._refuse(role, codes == code, doubt)
        return codes, names

    def _origin(self, flagged: Array) -> int:
        row = int(np.argmax(flagged))
        return row if self._origins is None else int(self._origins[row])

    def _refuse(self, role: Role, flagged: Array, complaint: str) -> None:
        if count := np.count_nonzero(flagged):
            others = f" {count:,} rows are like this." if count > 1 else ""
            raise self._stack.cell(self._origin(flagged), role).error(complaint + others)
