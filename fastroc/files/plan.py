"""Which column of which file plays each role. Only headers are read for this."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from fastroc.files.errors import FileError
from fastroc.files.labels import Classes, Cut
from fastroc.files.opening import expand, files_at, open_sheet
from fastroc.files.request import PathLike, Request
from fastroc.files.rows import Part, Role
from fastroc.files.sheet import File, Stamp


@dataclass(frozen=True)
class Plan:
    request: Request
    scored: list[Part]
    labelled: list[Part]  # Of --labels or --actives.
    models: dict[str, str]  # Each model's name, and its column of scores.

    @property
    def parts(self) -> list[Part]:
        return [*self.scored, *self.labelled]

    def positive_name(self, classes: Classes) -> str:
        label, cut = self.request.label, self.request.cut
        if label is None:
            return "active"
        return (classes if cut is None else Cut.parse(cut)).positive_name(label)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """A change is reported in place of whatever other error it has caused."""
        try:
            yield
        finally:
            for file in (part.sheet.file for part in self.parts):
                if not file.path.exists() or Stamp.of(file.path) != file.stamp:
                    raise file.changed()

    def refuse_empty(self, parts: list[Part], n_rows: int) -> None:
        if parts and not n_rows:
            raise FileError(f"{parts[0].sheet.name} has no rows under its header.")


def input_paths(patterns: Sequence[PathLike], request: Request) -> tuple[list[str], list[str]]:
    """The files of scores, and those of labels."""
    scored = expand(patterns)
    labelled = expand([] if request.second_file is None else [request.second_file])
    if not scored:
        raise FileError("Name at least one file.")
    if "-" in scored and "-" in labelled:
        raise FileError("Standard input can give the scores or the labels, but not both.")
    return scored, labelled


@contextmanager
def planned(patterns: Sequence[PathLike], request: Request) -> Iterator[Plan]:
    scored, labelled = input_paths(patterns, request)
    with files_at([*scored, *labelled]) as files:
        yield _plan(files[: len(scored)], files[len(scored) :], request)


def _plan(scored: list[File], labelled: list[File], request: Request) -> Plan:
    def named(*roles: str) -> dict[Role, str]:
        return {role: name for role in roles if (name := getattr(request, role)) is not None}

    own, extras = named("id", "by"), named("groups", "scaffolds", "weight")
    second = own | named("label")
    if request.labels_id is not None:
        second["id"] = request.labels_id
    own = own if labelled else second
    wanted = [*own.values(), *request.scores, *extras.values()]
    sheets = [open_sheet(file, wanted, request) for file in scored]
    for role, name in extras.items():
        (second if request.labels is not None and not sheets[0].has(name) else own)[role] = name

    if request.per_file:
        models = {
            name if len(request.scores) == 1 else f"{name} {column}": column
            for name in _short_names(scored)
            for column in request.scores
        }
    else:
        models = {column: column for column in request.scores}
    step = len(request.scores) if request.per_file else 0
    parts = [
        Part.of(sheet, own | dict(enumerate(request.scores, index * step)))
        for index, sheet in enumerate(sheets)
    ]
    for part in parts:
        if any(part.columns.get("label") == at for r, at in part.columns.items() if r != "label"):
            raise FileError(f"--label names {request.label!r}, which is in use for something else.")
    # Settled here, or a threshold's rounding would turn on which files have rows that are used.
    wide = {r for part in parts for r, at in part.columns.items() if not part.sheet.is_float32(at)}
    parts = [replace(part, widened=frozenset(wide)) for part in parts]
    label_sheets = [open_sheet(f, list(second.values()), request, of_labels=True) for f in labelled]
    return Plan(request, parts, [Part.of(sheet, second) for sheet in label_sheets], models)


def _short_names(files: list[File]) -> list[str]:
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    return stems if len(set(stems)) == len(stems) else [file.name for file in files]
