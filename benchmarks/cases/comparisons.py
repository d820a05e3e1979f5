"""`compare`, `groups=` and `delong_test`."""

import shutil
import subprocess
import weakref
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.contenders import SKLEARN
from benchmarks.harness.model import Answer, Call, Case, Contender, Draw, Section
from benchmarks.harness.targets import Faster
from benchmarks.samples import SEPARATION, Floats, probabilities

RESAMPLES = 2_000
TIMED_RESAMPLES = 10
ROWS_A_GROUP = 10

# R answers each line with one test, so that starting it and reading the rows are not timed.
_PROC = """
if (!requireNamespace("pROC", quietly = TRUE)) quit()
path <- commandArgs(TRUE)
rows <- matrix(readBin(path, "double", file.size(path) / 8), ncol = 3)
curve <- function(i) pROC::roc(rows[, 1], rows[, i], levels = 0:1, direction = "<")
requests <- file("stdin", "r")
cat("ready\\n")
while (length(readLines(requests, 1))) {
    test <- pROC::roc.test(curve(2), curve(3), method = "delong")
    cat(sprintf("%.17g", c(test$statistic, test$estimate)), "\\n")
}
"""


class Models(NamedTuple):
    labels: NDArray[np.int64]
    first: Floats
    others: list[Floats]
    groups: NDArray[np.int64]
    scratch: Path

    @property
    def scores(self) -> list[Floats]:
        return [self.first, *self.others]


def _answer(aucs: Sequence[float], **more: float) -> Answer:
    return {"roc_auc": aucs[0], "every roc_auc": aucs, **more}


def _models(n_models: int, draw: Draw) -> Models:
    """Models whose errors are correlated with each other's, and within groups."""
    rng = np.random.default_rng(draw.seed)
    labels, groups = (
        rng.integers(2, size=draw.rows),
        rng.integers(draw.rows // ROWS_A_GROUP, size=draw.rows),
    )
    of_row, of_group, *own = rng.standard_normal((2 + n_models, draw.rows))
    latent = (of_row + of_group[groups] + np.array(own)) / np.sqrt(3) + SEPARATION * labels
    first, *others = probabilities(latent)
    return Models(labels, first, others, groups, draw.directory / f"models-{draw.seed}")


def _compare(grouped: bool, models: Models) -> Call:
    from fastroc import compare, evaluate

    options: dict[str, Any] = {"metrics": "roc_auc", "n_resamples": RESAMPLES}
    options["groups"] = models.groups if grouped else None
    if len(models.scores) == 1:
        return lambda: {"0": evaluate(models.labels, models.scores[0], **options)}
    scores = {str(index): column for index, column in enumerate(models.scores)}
    return partial(compare, models.labels, scores, **options)


def _read_comparison(result: Any) -> Answer:
    return _answer([model["roc_auc"].value for model in result.values()])


def _sklearn_loop(grouped: bool, models: Models) -> Call:
    from sklearn.metrics import roc_auc_score

    labels, scores, groups = models.labels, models.scores, models.groups
    members = np.split(np.argsort(groups), np.cumsum(np.bincount(groups))[:-1])

    def loop() -> list[list[float]]:
        rng = np.random.default_rng(0)
        aucs = [[roc_auc_score(labels, column) for column in scores]]
        for _ in range(TIMED_RESAMPLES):
            if grouped:
                drawn = rng.integers(len(members), size=len(members))
                rows = np.concatenate([members[group] for group in drawn])
            else:
                rows = rng.integers(len(labels), size=len(labels))
            aucs.append([roc_auc_score(labels[rows], column[rows]) for column in scores])
        return aucs

    return loop


def _read_loop(aucs: list[list[float]]) -> Answer:
    return _answer(aucs[0])


def _resampling_case(name: str, n_models: int, *, grouped: bool) -> Case:
    loop = Contender(
        SKLEARN,
        partial(_sklearn_loop, grouped),
        _read_loop,
        scale=(RESAMPLES + 1) / (TIMED_RESAMPLES + 1),
        note=f"scaled up from {TIMED_RESAMPLES} resamples",
    )
    ours = Contender("fastroc", partial(_compare, grouped), _read_comparison)
    return Case(name, 10**5, partial(_models, n_models), ours, [loop], Faster(150), Faster(500))


def _delong_test(models: Models) -> Call:
    from fastroc import delong_test

    return partial(delong_test, models.labels, *models.scores)


def _read_test(test: Any) -> Answer:
    return _answer(test.aucs, z=test.statistic)


def _mlstatkit(models: Models) -> Call:
    test = import_module("MLstatkit").Delong_test
    return partial(test, models.labels, *models.scores, return_ci=False)


def _read_mlstatkit(output: tuple[float, ...]) -> Answer:
    second_minus_first, _, *aucs = output
    return _answer(aucs, z=-second_minus_first)


def _proc(models: Models) -> Call:
    absent = ModuleNotFoundError(name="pROC")
    if not shutil.which("Rscript"):
        raise absent
    np.vstack([models.labels, *models.scores]).tofile(models.scratch)
    command = ["Rscript", "-e", _PROC, str(models.scratch)]
    r = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def call() -> str:
        assert r.stdout
        print(file=r.stdin, flush=True)
        return r.stdout.readline()

    weakref.finalize(call, r.communicate)  # R stops at the end of its input
    if not (r.stdout and r.stdout.readline()):
        raise absent
    return call


def _read_proc(line: str) -> Answer:
    z, *aucs = map(float, line.split())
    return _answer(aucs, z=z)


SECTION = Section(
    key="comparisons",
    title="Comparisons and groups",
    description=(
        f"AUCs of balanced classes. Bootstraps take {RESAMPLES:,} resamples, and scikit-learn is a "
        f"loop over them. Groups hold {ROWS_A_GROUP} rows on average."
    ),
    position=45,
    cases=[
        _resampling_case("compare, 3 models, 10^5 rows", 3, grouped=False),
        _resampling_case("evaluate with groups, 10^5 rows", 1, grouped=True),
        _resampling_case("compare with groups, 3 models, 10^5 rows", 3, grouped=True),
        Case(
            "delong_test, 2 models, 10^6 rows",
            10**6,
            partial(_models, 2),
            Contender("fastroc", _delong_test, _read_test),
            [
                Contender("MLstatkit", _mlstatkit, _read_mlstatkit),
                Contender("pROC", _proc, _read_proc, note="in an R that has the rows loaded"),
            ],
            Faster(15),
            Faster(40),
        ),
    ],
)
