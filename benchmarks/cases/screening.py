"""Whole screens, from files to metrics, beside the usual RDKit and scikit-learn script."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np

from benchmarks import rdkit_calls, screens
from benchmarks.harness.model import Answer, Call, Case, Contender, Draw, Section
from benchmarks.harness.targets import Faster
from benchmarks.screens import Target

_SCRIPT = "RDKit + scikit-learn"
# RDKit's EF and BEDROC depend on the order of tied rows, and similarities tie.
_COMPARED = ["roc_auc", "average_precision"]


class Run:
    """The seconds spent in each stage, and each target's similarities and metrics."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.outcomes: list[tuple[Any, dict[str, float]]] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[name] += time.perf_counter() - start


def _with_fastroc(targets: list[Target]) -> Run:
    from fastroc import chem, evaluate

    run = Run()
    for target in targets:
        if target.library.suffix == ".npy":
            with run.stage("read"):
                library, queries, labels = _mapped(target)
        else:
            with run.stage("read"):
                molecules = [chem.read_smiles(path) for path in target]
                labels = np.array(molecules[0].columns["2"], np.int64)
            with run.stage("fingerprints"):
                library, queries = (chem.fingerprints(each, progress=False) for each in molecules)
        with run.stage("similarity"):
            scores = chem.max_similarity(library, queries, progress=False)
        with run.stage("metrics"):
            result = evaluate(labels, scores, metrics="screen", progress=False)
        run.outcomes.append((scores, {name: result[name].value for name in _COMPARED}))
    return run


def _with_script(stride: int, targets: list[Target]) -> Run:
    from sklearn.metrics import average_precision_score, roc_auc_score

    run = Run()
    for target in targets:
        if target.library.suffix == ".npy":
            with run.stage("read"):
                words, query_words, labels = _mapped(target)
                library, queries = map(rdkit_calls.bit_vectors, (words[::stride], query_words))
                labels = labels[::stride]
        else:
            with run.stage("read"):
                lines, query_lines = (path.read_text().splitlines() for path in target)
                rows = [line.split() for line in lines[::stride]]
                labels = np.array([int(row[1]) for row in rows])
            with run.stage("fingerprints"):
                library = rdkit_calls.fingerprint_loop(row[0] for row in rows)
                queries = rdkit_calls.fingerprint_loop(line.split()[0] for line in query_lines)
        with run.stage("similarity"):
            scores = rdkit_calls.nearest(library, queries)
        with run.stage("metrics"):
            values = rdkit_calls.early_enrichment(labels, scores)
            values["roc_auc"] = roc_auc_score(labels, scores)
            values["average_precision"] = average_precision_score(labels, scores)
        run.outcomes.append((scores, values if stride == 1 else {}))
    return run


def _mapped(target: Target) -> tuple[Any, Any, Any]:
    return np.load(target.library, mmap_mode="r"), np.load(target.queries), np.load(target.labels)


def _prepare_ours(targets: list[Target]) -> Call:
    """Imports and kernels are loaded beforehand, as the script's imports are."""
    from fastroc import chem, evaluate

    alkanes = chem.fingerprints(["C" * length for length in range(1, 21)])
    for n_queries in (1, 20):
        chem.max_similarity(alkanes.words.repeat(500, axis=0), alkanes[:n_queries])
    rows = np.arange(100_000)
    for scores in (rows / 7, rows % 7 / 7):
        evaluate(rows % 1000 == 0, scores, metrics="screen")
    return partial(_with_fastroc, targets)


def _prepare_script(stride: int, n_targets: int, targets: list[Target]) -> Call:
    for module in ("rdkit.Chem.MACCSkeys", "rdkit.ML.Scoring.Scoring", "sklearn.metrics"):
        import_module(module)
    return partial(_with_script, stride, targets[:n_targets])


def _read(stride: int, run: Run) -> Answer:
    answer = {}
    for at, (scores, values) in enumerate(run.outcomes):
        answer[f"similarities {at}"] = scores[::stride]
        answer |= {f"{name} {at}": value for name, value in values.items()}
    return answer


def _case(
    name: str,
    rows: int,
    inputs: Callable[[Draw], list[Target]],
    stride: int = 1,
    targets: tuple[int, int] = (1, 1),
) -> Case:
    timed, n_targets = targets
    part = f"one row in {stride}" if stride > 1 else f"{timed} of the {n_targets} targets"
    stages = attrgetter("seconds")
    script = Contender(
        _SCRIPT,
        partial(_prepare_script, stride, timed),
        partial(_read, 1),
        stride * n_targets / timed,
        f"scaled up from {part}",
        stages,
    )
    ours = Contender("fastroc", _prepare_ours, partial(_read, stride), stages=stages)
    return Case(name, rows, inputs, ours, [script], Faster(1), launches=1)


SECTION = Section(
    key="screening",
    title="Whole screens",
    description=(
        "From files to AUC, average precision, EF at 1% and BEDROC. fastroc adds an interval to "
        "each, from 2,000 resamples; the script gives none, and uses one core. Real screens start "
        f"from SMILES, with Morgan fingerprints and {screens.N_QUERIES} actives as queries. The "
        "synthetic one maps a 2.6 GB file of 2,048-bit fingerprints, and has 100 queries."
    ),
    position=73,
    cases=[
        _case("AID 1706, 290,726 compounds", 290_726, screens.aid1706_screen, stride=4),
        _case("MUV, 17 targets of 15,030", 17 * 15_030, screens.muv_screen, targets=(4, 17)),
        _case("10^7 synthetic fingerprints", 10**7, screens.synthetic_screen, stride=49),
    ],
)
