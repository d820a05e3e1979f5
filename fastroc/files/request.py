"""What to read from the files, checked as far as that can be done without them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from fastroc.files.errors import FileError
from fastroc.files.labels import Cut
from fastroc.files.sheet import folded
from fastroc.inputs.options import check_choice

PathLike: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The fields are `evaluate_files`'s keywords."""

    scores: list[str]
    label: str | None = None
    positive: str | None = None
    cut: str | None = None
    labels: PathLike | None = None
    actives: PathLike | None = None
    id: str | None = None
    labels_id: str | None = None
    poses: str = "best"
    per_file: bool = False
    by: str | None = None
    groups: str | None = None
    scaffolds: str | None = None
    weight: str | None = None
    encoding: str = "utf-8"
    decimal_comma: bool = False
    sheet: str | None = None
    labels_sheet: str | None = None
    greater_is_better: Mapping[str, bool] = field(default_factory=dict)
    nan_policy: str = "raise"
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        check_choice("poses", self.poses, ("best", "all"))
        check_choice("nan_policy", self.nan_policy, ("raise", "omit", "worst"))
        if not self.scores:
            raise FileError("Name a column of scores with --score.")
        names = [name.strip() for name in self.scores]
        if len(set(names)) < len(names):
            raise FileError(f"--score names {max(names, key=names.count)!r} twice. Keep one.")
        if self.label is None and self.actives is None:
            raise FileError(
                "Name the column of true classes with --label, or a list of the active ids with "
                "--actives."
            )
        self._check_combinations()
        if self.cut is not None:
            Cut.parse(self.cut)
        if self.labels is None and self.label in self.scores:
            raise FileError(
                f"--label and --score both name {self.label!r}. Give each its own column, or name "
                "the labels' file with --labels."
            )
        measured = {folded(name) for name in [*self.scores, self.label or ""] if name}
        for option in ("by", "id"):
            if (name := getattr(self, option)) and folded(name) in measured:
                raise FileError(f"--{option} names {name!r}, which holds labels or scores.")

    def _check_combinations(self) -> None:
        given = {
            name.replace("_", "-")
            for name, value in vars(self).items()
            if value is not None and value is not False
        } | ({"poses all"} if self.poses == "all" else set())
        for one, other in [
            *(("actives", other) for other in ("labels", "label", "positive", "cut", "by")),
            ("cut", "positive"),
            ("groups", "scaffolds"),
            ("per-file", "poses all"),
        ]:
            if {one, other} <= given:
                raise FileError(f"--{one} and --{other} cannot be used together. Keep one.")
        for option in ("labels", "actives", "per-file"):
            if option in given and self.id is None:
                raise FileError(f"--{option} matches rows by id. Name that column with --id.")
        for option in ("labels-id", "labels-sheet"):
            if option in given and self.second_file is None:
                raise FileError(f"--{option} is for a second file. Name it with --labels.")

    @property
    def second_file(self) -> PathLike | None:
        return self.actives if self.labels is None else self.labels
