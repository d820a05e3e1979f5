"""`fastroc evaluate` on a large file, beside the script that it replaces."""

import json
import sysconfig
from functools import partial
from pathlib import Path

from benchmarks.harness.model import Answer, Call, Case, Contender, Draw, Section
from benchmarks.harness.targets import Faster
from benchmarks.programs import launch, script
from benchmarks.samples import BALANCED, RARE, Binary

_PANDAS = """
import json, sys
import pandas
from sklearn.metrics import roc_auc_score

frame = pandas.read_csv(sys.argv[1])
print(json.dumps({"roc_auc": roc_auc_score(frame["label"], frame["score"])}))
"""
_PEER = Contender(
    "pandas + scikit-learn", partial(script, _PANDAS), json.loads, note="AUC only, no interval"
)


def _csv(inputs: Binary, draw: Draw) -> Path:
    from pyarrow import csv, table

    path = draw.directory / "predictions.csv"
    if not path.exists():
        sample = inputs(draw)
        csv.write_csv(table({"label": sample.labels, "score": sample.scores}), path)
    return path


def _evaluate(path: Path) -> Call:
    program = Path(sysconfig.get_path("scripts"), "fastroc")
    options = ["--label", "label", "--score", "score", "--format", "json"]
    return partial(launch, [program, "evaluate", path, *options])


def _read_report(printed: str) -> Answer:
    metrics = json.loads(printed)["models"]["score"]["metrics"]
    return {name: estimate["value"] for name, estimate in metrics.items()}


SECTION = Section(
    key="command_line",
    title="Command line",
    description=(
        "The whole process of `fastroc evaluate` on a CSV of labels and scores: AUC and average "
        "precision, each with an interval from 2,000 resamples."
    ),
    position=60,
    cases=[
        Case(
            f"CSV, 10^7 rows, {classes}",
            10**7,
            partial(_csv, inputs),
            Contender("fastroc", _evaluate, _read_report),
            [_PEER],
            Faster(3, _PEER.name),
            Faster(6, _PEER.name),
            launches=launches,
        )
        for classes, inputs, launches in [("0.1% positive", RARE, 2), ("balanced", BALANCED, 1)]
    ],
)
