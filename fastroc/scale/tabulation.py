"""Rank tables from two passes over a source: find the positives, then count the rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.cases import Cases, Column, unlabelled_rows
from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores, as_scores
from fastroc.ranking.distribution import Distribution
from fastroc.ranking.rare import Cuts
from fastroc.ranking.table import RankTable
from fastroc.scale import limits
from fastroc.scale.counting import Counter, Counts, changed
from fastroc.scale.positives import Survey, Surveyor
from fastroc.scale.reading import Reader, Slot, no_rows, positive_class
from fastroc.scale.source import Source


class Tabulated(NamedTuple):
    """One model on one target."""

    cases: Cases  # With the numbers of rows, but none of the rows.
    table: RankTable | None  # None without positives.
    n_called: int
    negatives: Distribution


def tabulate(
    source: Source, read: Reader, thresholds: Sequence[Any]
) -> tuple[dict[Any, list[Tabulated]], Counter]:
    """By target, each model's table, and what places a chunk's rows in those on a later pass."""
    counter, pos_label, checksums = _first_pass(source, read, thresholds)
    counts = source.fold("Counting rows", counter.count, counter.combine) or {}
    if checksums != {slot: found.checksum % 2**64 for slot, found in counts.items()}:
        raise changed()
    targets = list(dict.fromkeys(slot.target for slot in counts))
    return {
        target: [
            _finished(counts[slot], counter.cuts[slot], counter.blanks[slot.model], pos_label)
            for slot in (Slot(target, model) for model in range(len(read.models)))
        ]
        for target in (sorted(targets) if read.by else targets)
    }, counter


def tabulate_complete(
    source: Source, models: Sequence[Column], pos_label: Any
) -> tuple[list[Tabulated], Counter]:
    """For functions that return bare numbers, and so cannot say that rows were left out."""
    read = Reader([model._replace(values=None) for model in models], pos_label)
    tables, counter = tabulate(source, read, [None] * len(models))
    if missing := tables[None][0].cases.omitted.no_label:
        raise unlabelled_rows(f"{missing:,} of its rows")
    return tables[None], counter


def _first_pass(
    source: Source, read: Reader, thresholds: Sequence[Any]
) -> tuple[Counter, Any, dict[Slot, int]]:
    """The counter, the positive class, and the checksums that the second pass must find."""
    surveyor = Surveyor(read, limits.most_positives())
    survey = source.fold("Finding positives", surveyor.survey, surveyor.combine)
    if survey is None:
        raise no_rows()
    pos_label = positive_class(survey.classes, read.pos_label)
    blanks = [_blank(survey, read, model) for model in range(len(read.models))]
    cuts = {slot: found.cuts(blanks[slot.model]) for slot, found in survey.positives.items()}
    checksums = {slot: found.checksum % 2**64 for slot, found in survey.positives.items()}
    return Counter(read, blanks, cuts, thresholds), pos_label, checksums


def _blank(survey: Survey, read: Reader, model: int) -> Scores:
    """No scores, in a dtype that holds all of a model's."""
    of_model = [found for slot, found in survey.positives.items() if slot.model == model]
    dtypes = {dtype for found in of_model for dtype in found.dtypes}
    dtype = np.result_type(*dtypes) if dtypes else np.dtype(float)
    ranks_last = read.nan_policy == "worst"
    if ranks_last and dtype.kind != "f":  # Last place is infinity.
        dtype = np.dtype(float)
    _, name, greater_is_better = read.models[model]
    blank = as_scores(np.empty(0, dtype), name, greater_is_better)
    return replace(blank, missing_are_infinite=ranks_last)


def _finished(counts: Counts, cuts: Cuts | None, blank: Scores, pos_label: Any) -> Tabulated:
    tallies = counts.tallies
    cases = Cases(
        Labels(np.empty(0, np.uint64), tallies.n, tallies.n_positive),
        blank,
        weights=None,
        pos_label=pos_label,
        omitted=counts.omitted,
        n_omitted_positive=tallies.n_omitted_positive,
        n_ranked_last=tallies.n_ranked_last,
    )
    table = None if cuts is None else cuts.table(counts.reached, tallies.n)
    return Tabulated(cases, table, tallies.n_called, counts.negatives)
