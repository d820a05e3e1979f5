"""What became of the input: the counts that go with a result, as data and as sentences."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fastroc.files.plan import Plan

N_EXAMPLES = 5

_SENTENCES = {
    "repeated_ids": "Ids on several rows of the scores, {poses}",
    "repeated_label_ids": "Ids listed more than once among the labels, and counted once",
    "ids_without_label": "Scored ids that are not among the labels, and are left out",
    "ids_without_score": "Labelled ids that are not among the scores, and {missing}",
    "ids_not_in_every_file": "Ids that are absent from some files, and so {missing}",
    "ids_not_listed": "Scored ids that are not in the list of actives, and so are negatives",
}


class Ids(NamedTuple):
    n: int
    examples: list[str]


@dataclass
class Account:
    plan: Plan
    n_rows: list[int]  # For each of the plan's parts.
    ids: dict[str, Ids] = field(default_factory=dict)  # By the keys of _SENTENCES.
    n_without_id: int = 0  # Rows of the second file.
    n_without_target: int = 0
    streamed: bool = False

    def notes(self) -> list[str]:
        request, n_files = self.plan.request, len(self.plan.scored)
        notes = []
        if n_files > 1:
            how = "one for each model" if request.per_file else "as one table"
            notes.append(f"Read {sum(self.n_rows[:n_files]):,} rows from {n_files:,} files, {how}.")
        titled = [part.sheet for part in self.plan.parts if part.sheet.n_titles]
        if titled:
            others = f" and {len(titled) - 1:,} more" if len(titled) > 1 else ""
            n_lines = sum(sheet.n_titles for sheet in titled)
            notes.append(
                f"Lines skipped above the header of {titled[0].name}{others}: {n_lines:,}."
            )
        return notes + self.cautions()

    def cautions(self) -> list[str]:
        """The notes on rows that were merged, or matched nothing."""
        request, notes = self.plan.request, []
        fates = {
            "poses": "each reduced to its best score"
            if request.poses == "best"
            else "all of which count",
            "missing": "rank last" if request.nan_policy == "worst" else "are left out",
        }
        for kind, (n, examples) in self.ids.items():
            if n:
                shown = ", ".join(name[:60] for name in examples) + ", ..." * (n > len(examples))
                notes.append(f"{_SENTENCES[kind].format(**fates)}: {n:,} ({shown}).")
        for n, what in (
            (self.n_without_id, "of the labels that have no id"),
            (self.n_without_target, "that have neither a label nor a target"),
        ):
            if n:
                notes.append(f"Rows {what}, and are left out: {n:,}.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        files = [
            {"name": part.sheet.name, "n_rows": n_rows, "n_title_lines": part.sheet.n_titles}
            for part, n_rows in zip(self.plan.parts, self.n_rows, strict=True)
        ]
        return {
            "files": files[: len(self.plan.scored)],
            "label_files": files[len(self.plan.scored) :],
            **{kind: ids._asdict() for kind, ids in self.ids.items()},
            "n_label_rows_without_id": self.n_without_id,
            "n_rows_without_target": self.n_without_target,
            "streamed": self.streamed,
            "notes": self.notes(),
        }
