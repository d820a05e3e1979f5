"""The second pass: every row counted into the gaps between the cuts, and the finished tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.cases import Cases, Column, Omitted, unlabelled_rows
from fastroc.inputs.errors import rows_counted_from
from fastroc.inputs.labels import Labels, check_positive_present, implied_positive
from fastroc.inputs.scores import Scores, as_scores, check_finite
from fastroc.kernels.runtime import Array
from fastroc.ranking import distribution
from fastroc.ranking.distribution import Distribution
from fastroc.ranking.rare import Cuts
from fastroc.ranking.table import RankTable
from fastroc.scale import limits
from fastroc.scale.positives import Slot, Surveyor, checksum, positive_scores
from fastroc.scale.reading import Reader, in_order
from fastroc.scale.source import Chunk, Source


class Counts(NamedTuple):
    """All that a slot's rows add up to."""

    reached: Array  # See Cuts.reached.
    tallies: Array  # Rows, positives, rows called, ranked last, positives omitted, then Omitted.
    checksum: int
    negatives: Distribution

    def plus(self, other: "Counts") -> "Counts":
        sample = distribution.merge([self.negatives, other.negatives])
        reached, tallies = self.reached + other.reached, self.tallies + other.tallies
        return Counts(reached, tallies, self.checksum + other.checksum, sample)


class Tabulated(NamedTuple):
    """One model on one target."""

    cases: Cases  # With the numbers of rows, but none of the rows.
    table: RankTable | None  # None without positives.
    n_called: int
    negatives: Distribution


@dataclass(frozen=True)
class Counter:
    read: Reader
    blanks: Sequence[Scores]  # For each model, no scores, in the dtype that holds every chunk's.
    cuts: dict[Slot, Cuts | None]
    thresholds: Sequence[Any]

    def rows(self, chunk: Chunk) -> dict[Slot, Cases]:
        found = {
            (target, model): replace(cases, scores=_like(self.blanks[model], cases.scores))
            for target, models in self.read(chunk).items()
            for model, cases in enumerate(models)
        }
        if not found.keys() <= self.cuts.keys():
            raise changed()
        return found

    def count(self, chunk: Chunk) -> dict[Slot, Counts]:
        rows = self.rows(chunk)
        with rows_counted_from(chunk.first_row):
            return {slot: self._counts(slot, cases) for slot, cases in rows.items()}

    def _counts(self, slot: Slot, cases: Cases) -> Counts:
        labels, scores = cases.labels, cases.scores
        cuts, threshold = self.cuts[slot], self.thresholds[slot[1]]
        if cuts is None and not scores.missing_are_infinite:
            check_finite(scores.values, scores.name)
        called = 0 if threshold is None else scores.count_called(scores.values, threshold)
        tallies = labels.n, labels.n_positive, called, cases.n_ranked_last, cases.n_omitted_positive
        return Counts(
            np.zeros((2, 0), np.int64) if cuts is None else cuts.reached(scores).astype(np.int64),
            np.array([*tallies, *cases.omitted], np.int64),
            checksum(positive_scores(cases)),
            distribution.of_rows(labels, scores),
        )


def tabulate(
    source: Source, read: Reader, thresholds: Sequence[Any]
) -> tuple[dict[Any, list[Tabulated]], Counter]:
    """By target, each model's table, and what places a chunk's rows in those on a later pass."""
    surveyor = Surveyor(read, limits.most_positives())
    survey = source.fold("Finding positives", surveyor.survey, surveyor.combine)
    classes = in_order(survey and survey.classes)
    assert survey is not None
    pos_label = read.pos_label
    if pos_label is None:
        pos_label = True if isinstance(classes[0], bool) else implied_positive(classes, "y_true")
    elif len(classes) == 2:
        check_positive_present(pos_label, classes, "y_true")

    blanks = []
    for model, column in enumerate(read.models):
        dtypes = [d for slot, p in survey.positives.items() if slot[1] == model for d in p.dtypes]
        blanks.append(
            as_scores(np.empty(0, np.result_type(*dtypes) if dtypes else float), *column[1:])
        )
    if read.nan_policy == "worst":  # Last place is infinity, which takes a floating dtype.
        blanks = [_able_to_rank_last(blank) for blank in blanks]
    cuts = {slot: found.cuts(blanks[slot[1]]) for slot, found in survey.positives.items()}
    counter = Counter(read, blanks, cuts, thresholds)
    counts = source.fold("Counting rows", counter.count, _added) or {}
    if counts.keys() != cuts.keys() or any(
        (counts[slot].checksum - found.checksum) % 2**64 for slot, found in survey.positives.items()
    ):
        raise changed()

    targets = list(dict.fromkeys(target for target, _ in cuts))
    tables = {
        target: [
            _finished(counts[target, model], cuts[target, model], blank, pos_label)
            for model, blank in enumerate(blanks)
        ]
        for target in (sorted(targets) if read.by else targets)
    }
    return tables, counter


def tabulate_complete(
    source: Source, models: Sequence[Column], pos_label: Any
) -> tuple[list[Tabulated], Counter]:
    """For functions that return bare numbers, and so cannot say that rows were left out."""
    read = Reader([model._replace(values=None) for model in models], pos_label)
    tables, counter = tabulate(source, read, [None] * len(models))
    if missing := tables[None][0].cases.omitted.no_label:
        raise unlabelled_rows(f"{missing:,} of its rows")
    return tables[None], counter


def changed() -> ValueError:
    return ValueError(
        "The rows changed between one pass over them and the next. Make sure that nothing is "
        "writing to them, and that any random numbers they are computed from have a seed."
    )


def _added(one: dict[Slot, Counts], other: dict[Slot, Counts]) -> dict[Slot, Counts]:
    return one | {slot: one[slot].plus(new) if slot in one else new for slot, new in other.items()}


def _able_to_rank_last(blank: Scores) -> Scores:
    if blank.dtype.kind != "f":
        blank = as_scores(np.empty(0), blank.name, bool(blank.flip))
    return replace(blank, missing_are_infinite=True)


def _like(blank: Scores, scores: Scores) -> Scores:
    values = scores.values.astype(blank.values.dtype, copy=False)
    rounded = scores.values.dtype.kind in "iu" and values.dtype.kind == "f"
    if rounded and np.abs(values).max(initial=0) >= 2**53:
        raise ValueError(
            f"{scores.name} has integers past 2**53, which cannot be ranked in chunks beside "
            "missing or fractional scores. Fill in the missing scores first."
        )
    return replace(blank, values=values)


def _finished(counts: Counts, cuts: Cuts | None, blank: Scores, pos_label: Any) -> Tabulated:
    n, n_positive, called, ranked_last, omitted_positive, *omitted = counts.tallies.tolist()
    labels = Labels(np.empty(0, np.uint64), n, n_positive)
    cases = Cases(
        labels, blank, None, pos_label, None, Omitted(*omitted), omitted_positive, ranked_last
    )
    return Tabulated(
        cases, cuts.table(counts.reached, n) if cuts else None, called, counts.negatives
    )
