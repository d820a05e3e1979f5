"""What a result does not rest on: rows, molecules, targets and folds that were left out."""

from collections.abc import Mapping

from fastroc.inference import CrossComparison, Evaluation, Targets, ThresholdChoice
from fastroc.inference.display import Summary, Table, some_of
from fastroc.inference.results import Result
from fastroc.plots.subjects import runs_of, simplest
from fastroc.screening.results import Screen

_MOST_LISTED = 200


def left_out(result: Result) -> Summary:
    subject = simplest(result)
    if isinstance(result, Screen):
        return _of_screen(result)
    if isinstance(subject, CrossComparison):
        return _of_folds(subject)
    if isinstance(subject, ThresholdChoice):
        return _of_rows("model", {"all": subject})
    models = {name: each[0] for name, each in runs_of(subject).items()}
    if not isinstance(subject, Targets):
        return _of_rows("model", models)
    if not any(model.n_ranked_last for model in models.values()):  # All else, methods share.
        models = {str(t): found[subject.methods[0]] for t, found in subject.comparisons.items()}
    found = _of_rows("target", models)
    if lacking := ", ".join(map(str, subject.undefined)):
        found.append(f"In no mean, for lack of a class: {lacking}.")
    return found


def _of_rows(heading: str, models: Mapping[str, Evaluation | ThresholdChoice]) -> Summary:
    counts = {n: [*m.omitted, m.n_omitted_positive, m.n_ranked_last] for n, m in models.items()}
    reasons = ["no label", "zero weight", "no score", "of those, known positive"]
    rows = [
        [name, *(f"{n:,}" if n else "" for n in each)] for name, each in counts.items() if any(each)
    ]
    if not rows:
        return ["Every row that reached the evaluation was used."]
    header = [heading, *reasons, "no score, kept and ranked last"]
    return ["Rows, by reason:", Table(header, rows).without_blank_columns()]


def _of_folds(result: CrossComparison) -> Summary:
    found: Summary = []
    if result.design.n_omitted:
        found.append(f"Rows without a label: {result.design.n_omitted:,}.")
    if n_undefined := next(iter(result.values())).n_undefined:
        found.append(f"Folds in no mean, for lack of a class: {n_undefined:,}.")
    folds = {
        f"{name}, fold {index}": fold
        for name, model in result.items()
        for index, fold in enumerate(model.folds)
        if fold is not None and (fold.n_omitted or fold.n_ranked_last)
    }
    return found + _of_rows("model", folds) if folds or not found else found


def _of_screen(result: Screen) -> Summary:
    found: Summary = ["The queries, and any copies of them, were not evaluated."]
    draws = [
        [f"{n}", some_of(search.queries, _MOST_LISTED)]
        for n, search in enumerate(result.searches, 1)
    ]
    found.append(
        Table(["repeat", "queries"], draws, 2) if len(draws) > 1 else f"Queries: {draws[0][1]}."
    )
    rows = [
        [role, f"{molecule['line']}", f"{molecule['id']}", molecule["reason"]]
        for role, file in result.files().items()
        for molecule in file.unparsed()
    ]
    if rows:
        listed = f"; the first {_MOST_LISTED}" if len(rows) > _MOST_LISTED else ""
        found.append(f"Molecules that did not parse ({len(rows):,}{listed}):")
        found.append(Table(["file", "line", "id", "reason"], rows[:_MOST_LISTED], 4))
    return found
