"""Each library's bootstrap interval for the AUC."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.contenders import SKLEARN
from benchmarks.harness.agreement import Interval
from benchmarks.harness.model import Answer, Call, Contender
from benchmarks.samples import Sample


def auc_answer(resamples: int, low: float, value: float, high: float) -> Answer:
    return {"roc_auc": value, "roc_auc interval": Interval(low, high, resamples)}


def evaluate(resamples: int, name: str = "fastroc", **options: Any) -> Contender:
    options["n_resamples"] = resamples
    return Contender(name, partial(_evaluate, options), partial(_read_evaluation, resamples))


def rocci(resamples: int) -> Contender:
    read = partial(_read_band, resamples)
    return Contender("rocci", partial(_rocci, resamples), read, note="it computes a ROC band too")


def sklearn_loop(resamples: int, *, timed: int) -> Contender:
    return _scaled(SKLEARN, _sklearn_loop, resamples, timed)


def rapidstats(resamples: int, *, timed: int) -> Contender:
    return _scaled("rapidstats", _rapidstats, resamples, timed)


def _scaled(name: str, prepare: Callable[..., Call], resamples: int, timed: int) -> Contender:
    return Contender(
        name,
        partial(prepare, timed),
        partial(_read_triple, timed),
        scale=(resamples + 1) / (timed + 1),  # the point estimate costs as much as a resample
        note=f"scaled up from {timed} resamples" if timed < resamples else "",
    )


def _evaluate(options: dict[str, Any], sample: Sample) -> Call:
    import fastroc

    return partial(fastroc.evaluate, sample.labels, sample.scores, **options)


def _read_evaluation(resamples: int, evaluation: Any) -> Answer:
    auc = evaluation["roc_auc"]
    return auc_answer(resamples, auc.low, auc.value, auc.high)


def _rocci(resamples: int, sample: Sample) -> Call:
    roc_band = import_module("rocci").roc_band
    return partial(roc_band, sample.labels, sample.scores, n_boot=resamples, random_state=0)


def _read_band(resamples: int, band: Any) -> Answer:
    return auc_answer(resamples, band.auc_ci[0], band.auc, band.auc_ci[1])


def _rapidstats(resamples: int, sample: Sample) -> Call:
    import polars

    bootstrap = import_module("rapidstats").Bootstrap(iterations=resamples, seed=0)
    return partial(bootstrap.roc_auc, polars.Series(sample.labels), polars.Series(sample.scores))


def _sklearn_loop(resamples: int, sample: Sample) -> Call:
    from sklearn.metrics import roc_auc_score

    def loop() -> tuple[float, float, float]:
        labels, scores, _ = sample
        rng = np.random.default_rng(0)
        draws = (rng.integers(len(labels), size=len(labels)) for _ in range(resamples))
        replicates = [roc_auc_score(labels[rows], scores[rows]) for rows in draws]
        low, high = np.quantile(replicates, [0.025, 0.975])
        return low, roc_auc_score(labels, scores), high

    return loop


def _read_triple(resamples: int, triple: tuple[float, float, float]) -> Answer:
    return auc_answer(resamples, *triple)
