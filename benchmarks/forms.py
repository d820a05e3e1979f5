"""One classifier's output, in each form that users hold it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness.model import Draw
from benchmarks.samples import SEPARATION, probabilities

Target = Literal["binary", "multiclass", "multilabel", "sparse"]
Wrap = Callable[[NDArray[Any]], Any]
COLUMNS = 4
DISTINCT_GRADES = 5
_NAMES = np.array(["benign", "malignant"])


class Output(NamedTuple):
    truth: Any
    predictions: Any
    scores: Any
    grades: Any  # scores with few distinct values
    ascending: Any  # the x of a curve
    weights: Any


@dataclass(frozen=True)
class Form:
    name: str
    target: Target = "binary"
    numbers: Wrap = np.asarray
    labels: Wrap | None = None  # where they are held otherwise than numbers are
    pos_label: int | str = 1
    weighted: bool = False
    prevalence: float = 0.5
    shape: Wrap = probabilities  # turns two normal classes into their scores
    ordered: bool = False

    def __call__(self, draw: Draw) -> Output:
        rng = np.random.default_rng(draw.seed)
        if self.target == "multiclass":
            truth = rng.integers(COLUMNS, size=draw.rows)
            odds = np.exp(rng.normal(SEPARATION * np.eye(COLUMNS)[truth]))
            scores, predictions = odds / odds.sum(1, keepdims=True), odds.argmax(1)
        else:
            size = (draw.rows,) if self.target == "binary" else (draw.rows, COLUMNS)
            truth = (rng.random(size) < self.prevalence).astype(np.int64)
            scores = self.shape(rng.normal(SEPARATION * (truth - 0.5)))
            if self.ordered:
                order = np.argsort(-scores)
                truth, scores = truth[order], scores[order]
            predictions = (scores >= 0.5).astype(np.int64)
        # Sixty-fourths add up exactly in any order, so that weighted reports match as text.
        weights = rng.integers(6, 129, draw.rows) / 64 if self.weighted else None
        labels = self.labels or self.numbers
        return Output(
            labels(truth),
            labels(predictions),
            self.numbers(scores),
            self.numbers(np.floor(DISTINCT_GRADES * scores)),
            self.numbers(np.linspace(0, 1, draw.rows)),
            weights,
        )


def _built_by(module: str, constructor: str) -> Wrap:
    return lambda array: getattr(import_module(module), constructor)(array)


def _categorical(labels: NDArray[Any]) -> Any:
    import pandas

    return pandas.Series(pandas.Categorical.from_codes(labels, _NAMES))


def _strided(array: NDArray[Any]) -> NDArray[Any]:
    return np.stack([array, array], axis=1)[:, 1]


def _saturated(latent: NDArray[Any]) -> NDArray[Any]:
    return probabilities(30 * latent)


def _rounded(latent: NDArray[Any]) -> NDArray[Any]:
    return probabilities(latent).round(2)


BINARY = Form("int64")
NARROW = Form(
    "narrow", numbers=partial(np.asarray, dtype="f4"), labels=partial(np.asarray, dtype="i1")
)
VARIED = [
    Form("1% positive", prevalence=0.01),
    Form("99% positive", prevalence=0.99),
    Form("saturated", prevalence=0.3, shape=_saturated),
    Form("rounded", prevalence=0.1, shape=_rounded),
    Form("sorted", prevalence=0.1, ordered=True),
    NARROW,
    Form("weighted", prevalence=0.3, weighted=True),
]
FORMS = [
    BINARY,
    Form("multiclass", "multiclass"),
    Form("weighted", weighted=True),
    Form("strings", labels=_NAMES.take, pos_label=str(_NAMES[1])),
    Form("lists", numbers=np.ndarray.tolist),
    Form("pandas", numbers=_built_by("pandas", "Series")),
    Form("categorical", labels=_categorical, pos_label=str(_NAMES[1])),
    Form("Polars", numbers=_built_by("polars", "Series")),
    Form("Arrow", numbers=_built_by("pyarrow", "array")),
    Form("strided", numbers=_strided),
    Form("multilabel", "multilabel"),
    Form("sparse", "sparse", labels=_built_by("scipy.sparse", "csr_array")),
]
