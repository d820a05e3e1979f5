"""The evaluation of a screen, and what can truly be said of several draws of queries.

Repeats score the same compounds, so they are not independent samples: pooling their rows, or a t
interval across them, would shrink towards nothing as repeats are added. Each is therefore
evaluated alone, and the two sources of doubt, the compounds and the queries, are shown apart.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

import fastroc
from fastroc.inference import Comparison, Evaluation
from fastroc.inference.display import Summary, Table, interval_heading
from fastroc.inference.results import Result, strict
from fastroc.screening.compounds import Compounds
from fastroc.screening.search import Library, Search


class Spread(NamedTuple):
    """A metric, or a difference in one, over the repeats."""

    mean: float
    lowest: float
    highest: float
    average_low: float  # The mean of the repeats' own interval ends.
    average_high: float

    @classmethod
    def of(cls, estimates: Sequence[Any]) -> "Spread":
        values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates]).T
        figures = values.mean(), values.min(), values.max(), lows.mean(), highs.mean()
        return cls(*map(float, figures))

    def to_dict(self) -> dict[str, float | None]:
        return {name: strict(x) for name, x in self._asdict().items()}

    def cells(self) -> list[str]:
        size = max(abs(self.lowest), abs(self.highest))
        # A tiny figure, as an average precision may be, keeps two significant digits.
        digits = 1 - math.floor(math.log10(size)) if 0 < size < 0.01 else 1 if size >= 10 else 3
        mean, lowest, highest, low, high = (f"{x:z.{min(digits, 8)}f}" for x in self)
        interval = "" if np.isnan(self.average_low) else f"{low} to {high}"
        return [mean, f"{lowest} to {highest}", interval]


@dataclass(frozen=True, eq=False, repr=False)
class Screen(Result):
    library: Library
    query_file: Compounds | None  # None where the queries were drawn from the actives.
    searches: list[Search]
    results: list[Evaluation | Comparison]  # One for each search.

    @property
    def kinds(self) -> list[str]:
        return list(self.library.actives.fingerprints)

    @property
    def first(self) -> Evaluation:
        """One of the evaluations, for the options that they share."""
        return self.evaluations(self.kinds[0])[0]

    def spreads(self) -> dict[str, dict[str, Spread]]:
        """By fingerprint and metric."""
        spreads = {}
        for kind in self.kinds:
            repeats = self.evaluations(kind)
            spreads[kind] = {name: Spread.of([r[name] for r in repeats]) for name in repeats[0]}
        return spreads

    def differences(self) -> dict[tuple[str, str, str], Spread]:
        """By two fingerprints and a metric: the first less the second, on the same queries."""
        paired = [result for result in self.results if isinstance(result, Comparison)]
        return {
            (a, b, metric): Spread.of([result.difference(a, b, metric) for result in paired])
            for metric in self.first
            for a, b in combinations(self.kinds, 2)
        }

    def evaluations(self, kind: str) -> list[Evaluation]:
        return [r[kind] if isinstance(r, Comparison) else r for r in self.results]

    def files(self) -> dict[str, Compounds]:
        queries = {} if self.query_file is None else {"queries": self.query_file}
        return {"actives": self.library.actives, "decoys": self.library.decoys, **queries}

    def _left_out(self, search: Search) -> tuple[int, int]:
        actives, decoys = np.split(search.is_query, [len(self.library.actives.ids)])
        return int(actives.sum()), int(decoys.sum())

    def to_dict(self) -> dict[str, Any]:
        """For strict JSON. With one set of queries, the evaluation's own form with more keys."""
        files = {
            role: {"path": str(file.path), "n": len(file.ids), "unparsed": file.unparsed()}
            for role, file in self.files().items()
        }
        repeats = [
            result.to_dict()
            | {
                "queries": search.queries,
                "left_out": dict(zip(("actives", "decoys"), self._left_out(search), strict=True)),
            }
            for search, result in zip(self.searches, self.results, strict=True)
        ]
        if len(repeats) == 1:
            return repeats[0] | {"files": files}
        over_repeats = {
            "models": {
                kind: {metric: spread.to_dict() for metric, spread in spreads.items()}
                for kind, spreads in self.spreads().items()
            },
            "differences": [
                {"a": a, "b": b, "metric": metric, **spread.to_dict()}
                for (a, b, metric), spread in self.differences().items()
            ],
        }
        return {"over_repeats": over_repeats, "repeats": repeats, "files": files}

    def summary(self) -> Summary:
        alone = len(self.results) == 1
        return [self._setting(), *(self.results[0].summary() if alone else self._over_repeats())]

    def _setting(self) -> str:
        actives, decoys = self.library.actives, self.library.decoys
        n_queries, n_repeats = len(self.searches[0].queries), len(self.searches)
        origin = "drawn from the actives" if self.query_file is None else "from their own file"
        counts = zip(*map(self._left_out, self.searches), strict=True)
        n_actives, n_decoys = (
            f"{min(n):,}" if min(n) == max(n) else f"{min(n):,} to {max(n):,}" for n in counts
        )
        text = (
            f"Screened {len(actives.ids):,} actives and {len(decoys.ids):,} decoys by Tanimoto "
            f"similarity to the nearest query ({n_queries:,}, {origin}"
            f"{f'; {n_repeats:,} repeats' if n_repeats > 1 else ''}). Left out as queries or "
            f"copies of one: {n_actives} of the actives, {n_decoys} of the decoys."
        )
        unparsed = [
            f"{count:,} of the {role}"
            for role, file in self.files().items()
            if (count := np.count_nonzero(~file.valid))
        ]
        return f"{text} Not parsed: {', '.join(unparsed)}." if unparsed else text

    def _over_repeats(self) -> Summary:
        first, resampling = self.first, self.first.resampling
        width = None if resampling.n_resamples else -1
        header = ["mean", "range of repeats", f"average {interval_heading(resampling)}"][:width]
        spreads = self.spreads()
        rows = [
            [metric, kind, *spreads[kind][metric].cells()[:width]]
            for metric in spreads[self.kinds[0]]
            for kind in self.kinds
        ]
        summary: Summary = [Table(["metric", "fingerprint", *header], rows, 2)]
        if rows := [
            [metric, f"{a} - {b}", *spread.cells()[:width]]
            for (a, b, metric), spread in self.differences().items()
        ]:
            summary.append(Table(["metric", "difference", *header], rows, 2))
        meaning = "The range shows how much the choice of queries matters on these compounds. "
        if resampling.n_resamples:
            meaning += (
                "The interval is the average of the repeats' own, each from "
                f"{resampling.n_resamples:,} bootstrap resamples of the compounds with the queries "
                "fixed. Repeats share their compounds, so more of them do not narrow it. "
            )
        if first.n_omitted or first.n_ranked_last:
            meaning += (
                f"Unparsed molecules are {'left out' if first.n_omitted else 'ranked last'}. "
            )
        return [*summary, f"{meaning}Seed {resampling.seed}.", *self._notes()]

    def _notes(self) -> list[str]:
        if not self.first.resampling.n_resamples:
            return []
        counts = Counter(
            (f"{metric} of {kind}", estimate.note)
            for kind in self.kinds
            for result in self.evaluations(kind)
            for metric, estimate in result.items()
            if estimate.note
        )
        return [
            f"Note on {subject}, in {count} of {len(self.results)} repeats: {note}"
            for (subject, note), count in counts.items()
        ]


def evaluate_screen(
    library: Library, query_file: Compounds | None, searches: list[Search], **options: Any
) -> Screen:
    """Evaluate each search without its queries. `options` are those of `fastroc.evaluate`."""
    results: list[Evaluation | Comparison] = []
    for search in searches:
        labels = library.is_active[~search.is_query]
        scores = {kind: found[~search.is_query] for kind, found in search.scores.items()}
        if len(scores) > 1:
            results.append(fastroc.compare(labels, scores, **options))
        else:
            (kind,) = scores
            results.append(fastroc.evaluate(labels, scores[kind], name=kind, **options))
    return Screen(library, query_file, searches, results)
