"""The wait before a new process has its first answer."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.contenders import SKLEARN, read_auc
from benchmarks.harness.model import Case, Contender, Draw, Section
from benchmarks.harness.targets import AtMost, Faster
from benchmarks.programs import script, script_with_empty_cache
from benchmarks.samples import BALANCED

_LOAD = "import sys, numpy; labels, scores = numpy.load(sys.argv[1]).values(); "
_AUC = _LOAD + "from {} import metrics; print(metrics.roc_auc_score(labels, scores))"
_EVALUATE = _LOAD + "import fastroc; print(fastroc.evaluate(labels, scores)['roc_auc'].value)"
_SKLEARN = Contender(SKLEARN, partial(script, _AUC.format("sklearn")), read_auc)


def _saved_arrays(draw: Draw) -> Path:
    sample, path = BALANCED(draw), draw.directory / "sample.npz"
    np.savez(path, sample.labels, sample.scores)
    return path


SECTION = Section(
    key="startup",
    title="Start-up",
    description=(
        "A whole Python process on 5,000 rows: imports and one call. With an empty cache, as "
        "after installing, fastroc also compiles its kernels."
    ),
    position=50,
    cases=[
        Case(
            "one AUC, filled cache",
            5_000,
            _saved_arrays,
            Contender("fastroc", partial(script, _AUC.format("fastroc")), read_auc),
            [_SKLEARN],
            Faster(1, SKLEARN),
            Faster(2, SKLEARN),
            launches=3,
        ),
        Case(
            "first AUC, empty cache",
            5_000,
            _saved_arrays,
            Contender(
                "fastroc", partial(script_with_empty_cache, _AUC.format("fastroc")), read_auc
            ),
            [_SKLEARN],
            AtMost(4, "s"),
            AtMost(2, "s"),
            launches=2,
        ),
        Case(
            "first evaluate, empty cache",
            5_000,
            _saved_arrays,
            Contender("fastroc", partial(script_with_empty_cache, _EVALUATE), read_auc),
            [replace(_SKLEARN, note="one AUC, no interval")],
            AtMost(15, "s"),
            AtMost(5, "s"),
            launches=2,
        ),
    ],
)
