"""The enrichment factor and BEDROC, beside RDKit's."""

from functools import partial
from typing import Any

from benchmarks.harness.model import Answer, Call, Case, Contender, Section
from benchmarks.harness.targets import Faster
from benchmarks.rdkit_calls import RDKIT, early_enrichment
from benchmarks.samples import RARE, Sample

_METRICS = ["ef@0.01", "bedroc@20"]


def _functions(sample: Sample) -> Call:
    from fastroc import bedroc_score, enrichment_factor

    return lambda: {
        "ef@0.01": enrichment_factor(sample.labels, sample.scores),
        "bedroc@20": bedroc_score(sample.labels, sample.scores),
    }


def _evaluate(options: dict[str, Any], sample: Sample) -> Call:
    from fastroc import evaluate

    return partial(evaluate, sample.labels, sample.scores, **options)


def _read_evaluation(evaluation: Any) -> Answer:
    return {name: evaluation[name].value for name in _METRICS}


def _rdkit(sample: Sample) -> Call:
    return partial(early_enrichment, sample.labels, sample.scores)


_PEERS = [Contender(RDKIT, _rdkit, dict, note="one argsort, then EF and BEDROC; no intervals")]


def _evaluation(**options: Any) -> Contender:
    return Contender("fastroc", partial(_evaluate, options), _read_evaluation)


def _case(name: str, ours: Contender) -> Case:
    return Case(name, 10**6, RARE, ours, _PEERS, Faster(25, RDKIT), Faster(100, RDKIT))


SECTION = Section(
    key="enrichment",
    title="Early enrichment",
    description="EF at 1% and BEDROC at 20, on 10^6 rows of which 0.1% are positive, with no ties.",
    position=70,
    cases=[
        _case("enrichment_factor, then bedroc_score", Contender("fastroc", _functions, dict)),
        _case("evaluate, both values", _evaluation(metrics=_METRICS, n_resamples=0)),
        Case(
            "evaluate, screen metrics with intervals",
            10**6,
            RARE,
            _evaluation(metrics="screen"),
            _PEERS,
            Faster(1, RDKIT),
        ),
    ],
)
