"""Judging rows that come in chunks. The bootstrap does not care where its table came from.

To get results from a `Source` of your own, make `Options` and `entrants` (whose values may be
None), and call `evaluate_source`, `compare_source` or `targets_of_source`, which stand beside
`evaluate`, `compare` and `evaluate_targets`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fastroc.inference import delong
from fastroc.inference.bootstrap import Bootstrap
from fastroc.inference.judging import Entrant, Judged, judged, resampling_of
from fastroc.inference.model import model_of_table, positives_called
from fastroc.inference.options import Options
from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import check_judgeable
from fastroc.kernels.runtime import Array
from fastroc.scale import limits
from fastroc.scale.counting import Counter
from fastroc.scale.detection import chunked_source
from fastroc.scale.reading import Reader
from fastroc.scale.source import Source
from fastroc.scale.tabulation import Tabulated, tabulate


def source_for(
    columns: Sequence[ArrayLike], names: Sequence[str], n_models: int, options: Options
) -> Source | None:
    """None if the columns are to be ranked in memory."""
    wants_rows = n_models > 1 or options.sample_weight is not None or options.groups is not None
    return chunked_source(columns, names, wants_rows, options.n_jobs, options.progress)


@dataclass(frozen=True)
class Streamed:
    source: Source
    counter: Counter
    tables: dict[Any, list[Tabulated]]  # By target; the one target of a plain call is None.
    judged: dict[Any, list[Judged]]

    def auc_covariance(self) -> Array:
        """Of the models of a plain call. It takes a third pass."""
        return delong.covariance_in_chunks(self.source, self.counter, self.tables[None])[1]


def judge_source(
    source: Source, models: list[Entrant], options: Options, **layout: Any
) -> Streamed:
    """Each model is judged on its own. `layout` is `Reader`'s `by` or `tasks`."""
    for name in ("sample_weight", "groups"):
        if getattr(options, name) is not None:
            raise limits.needs_rows(name)
    columns = [model.column._replace(values=None) for model in models]
    read = Reader(columns, options.pos_label, options.nan_policy, **layout)
    tables, counter = tabulate(source, read, [model.threshold for model in models])
    if not layout:
        check_judgeable([each.cases for each in tables[None]], columns)
    options.check_room(len(tables) * len(models))
    found = {
        target: [_judge(*pair, options) for pair in zip(models, of_target, strict=True)]
        for target, of_target in tables.items()
    }
    return Streamed(source, counter, tables, found)


def _judge(entrant: Entrant, tabulated: Tabulated, options: Options) -> Judged:
    cases, table, n_called, negatives = tabulated
    bootstrap = Bootstrap(resampling_of(cases, None, options), options.n_jobs, options.progress)
    if table is None or not cases.has_both_classes:
        return judged(entrant, cases, None, None, bootstrap, options)
    tp = positives_called(table, cases.scores, entrant.threshold)
    model = model_of_table(table, (tp, n_called - tp))
    (replicates,) = bootstrap.replicates([model], options.chosen)
    return judged(entrant, cases, model, replicates, bootstrap, options, negatives)
