"""`warmup`: compiles ahead of time, by making the usual calls on made-up rows."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

import fastroc
from fastroc.inputs.errors import warn
from fastroc.inputs.options import check_switch
from fastroc.kernels.keys import all_finite
from fastroc.kernels.runtime import Array, cache
from fastroc.progress import Progress
from fastroc.ranking.build import COUNTING_ROWS, ROWS_PER_RARE_POSITIVE, ROWS_PER_THREAD
from fastroc.ranking.rare import MOST_NEAREST
from fastroc.ranking.registry import METRICS

_FEW_ROWS = 200
_ROWS_FOR_EVERY_ROUTE = 2 * max(COUNTING_ROWS, ROWS_PER_THREAD)


def warmup(*, progress: bool | str = "auto") -> Path | None:
    """Compile the kernels that usual calls need, and return the folder that keeps them.

    That covers float32 and float64 scores, with or without weights and groups. The code is for
    this CPU model: on another, kernels are compiled again. If the folder cannot be used, this
    warns and returns None, and only this process gains.
    """
    check_switch("progress", progress)
    rng = np.random.default_rng(0)
    with Progress("Compiling", len(_STEPS), progress) as bar:
        for step in _STEPS:
            step(rng)
            bar.advance(1)
    if cache.is_usable():
        return cache.directory()
    warn(
        "The compiled kernels could not be saved, so each process will compile them again. Set "
        "FASTROC_CACHE_DIR to a folder that you can write to."
    )
    return None


def _labels(rng: np.random.Generator) -> None:
    truth, guess = rng.integers(0, 3, (2, _FEW_ROWS))
    dtypes = [np.int64, np.int32, np.bool_]
    for weights in (None, rng.random(_FEW_ROWS)):
        for first, second in itertools.product(dtypes, dtypes):
            fastroc.confusion_matrix(
                truth.astype(first), guess.astype(second), sample_weight=weights
            )
    names = np.array(["first", "second", "third"])
    for width in ("U6", "U7"):  # Strings are read in words of eight bytes, or else of four.
        fastroc.confusion_matrix(names[truth].astype(width), names[guess].astype(width))
    fastroc.multilabel_confusion_matrix(*rng.integers(0, 2, (2, _FEW_ROWS, 3)))
    fastroc.accuracy_score(*rng.integers(0, 2, (2, _FEW_ROWS, 3)))
    for floats, n in itertools.product((np.float64, np.float32), (2, 3)):
        fastroc.brier_score_loss(truth % n, np.full((_FEW_ROWS, n), 1 / n, floats))
    for dtype in [*dtypes, np.int8, np.uint8, np.float32, np.float64]:
        fastroc.roc_auc_score((truth > 0).astype(dtype), rng.random(_FEW_ROWS))
    fastroc.average_precision_score(names[truth % 2], rng.random(_FEW_ROWS), pos_label="first")


def _rankings(rng: np.random.Generator) -> None:
    n = _ROWS_FOR_EVERY_ROUTE
    for dtype in (np.float64, np.float32):
        spread = rng.random(n).astype(dtype)
        for share, scores in itertools.product(
            [0.5, 0.5 / ROWS_PER_RARE_POSITIVE], [spread, spread.round(1)]
        ):
            for weights in (None, rng.random(n)):
                _curves_and_areas(rng.random(n) < share, scores, sample_weight=weights)


def _large_screens(rng: np.random.Generator) -> None:
    truth = np.arange(2 * MOST_NEAREST * ROWS_PER_RARE_POSITIVE) < 2 * MOST_NEAREST
    for dtype in (np.float64, np.float32):
        scores = rng.random(len(truth)).astype(dtype)
        fastroc.roc_auc_score(truth, scores)
        all_finite(scores)  # As the readers of files do.


def _curves_and_areas(truth: Array, scores: Array, **options: Any) -> None:
    fastroc.roc_auc_score(truth, scores, **options)
    fastroc.roc_auc_score(truth, scores, max_fpr=0.1, **options)
    fastroc.average_precision_score(truth, scores, **options)
    fastroc.precision_recall_curve(truth, scores, drop_intermediate=True, **options)
    fastroc.auc(*fastroc.roc_curve(truth, scores, **options)[:2])


def _intervals(rng: np.random.Generator) -> None:
    truth, groups = rng.random(_FEW_ROWS) < 0.5, np.arange(_FEW_ROWS) // 2
    weighable = [name for name, m in METRICS.items() if getattr(m, "takes_weights", True)]
    options: dict[str, Any] = {"threshold": 0.5, "n_resamples": 2, "progress": False}
    for dtype in (np.float64, np.float32):
        a, b = rng.random((2, _FEW_ROWS)).astype(dtype)
        fastroc.evaluate(truth, a, metrics=METRICS, **options).roc.band()
        fastroc.evaluate(truth, a, metrics=weighable, sample_weight=b, **options)
        fastroc.compare(truth, {"a": a, "b": b}, metrics=METRICS, groups=groups, **options)
        fastroc.delong_test(truth, a, b)
        fastroc.choose_threshold(truth, a, n_resamples=2, progress=False)


def _similarities(rng: np.random.Generator) -> None:
    words = rng.integers(0, 1 << 63, (_FEW_ROWS, 2), np.uint64)
    for queries in (words[:1], words):
        fastroc.chem.max_similarity(words.repeat(50, axis=0), queries, progress=False)


_STEPS = [_labels, _rankings, _large_screens, _intervals, _similarities]
