"""The plain functions on Dask collections and large memory-mapped arrays."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_array, as_vector, is_dask
from fastroc.inputs.classes import encode_classes
from fastroc.inputs.errors import rows_counted_from
from fastroc.kernels.runtime import Array
from fastroc.scale import limits
from fastroc.scale.detection import chunked_source
from fastroc.scale.on_dask import DaskColumns
from fastroc.scale.reading import no_rows
from fastroc.scale.source import Chunk, Source

_Pairs = dict[tuple[Any, Any], Any]


def is_one_column(values: ArrayLike) -> bool:
    n_dimensions = getattr(values, "ndim", 1)
    return n_dimensions == 1 or (n_dimensions == 2 and values.shape[1] == 1)


def ranked_in_chunks(
    y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike
) -> Source | None:
    """None unless these are two vectors that call for it."""
    if not (is_one_column(y_true) and is_one_column(y_score)):
        return None
    weighted = sample_weight is not None
    source = chunked_source(
        [y_true, y_score],
        ["y_true", "y_score"],
        weighted,
        progress=False,
        bytes_per_sorted_row=limits.BYTES_PER_SORTED_ROW,
    )
    if source is not None and weighted:
        raise limits.needs_rows("sample_weight")
    return source


def on_dask(
    y_true: ArrayLike, other: ArrayLike, name: str, sample_weight: ArrayLike
) -> Source | None:
    """For metrics that add up over rows, with weights or without. None unless they are on Dask."""
    if not (is_dask(y_true) or is_dask(other)) or not is_one_column(y_true):
        return None
    given = {"y_true": y_true, name: other, "sample_weight": sample_weight}
    names = [name for name, values in given.items() if values is not None]
    return DaskColumns([given[name] for name in names], names)


def distinct_pairs(source: Source) -> tuple[Array, Array, Array]:
    """Each pair of a true and a predicted class that occurs, and its rows or their weight."""
    pairs = source.fold("Counting", _pairs_in, _pairs_added)
    if pairs is None:
        raise no_rows()
    truth, guess = zip(*pairs, strict=True)
    return np.array(truth), np.array(guess), np.array([*pairs.values()])


def summed_loss(source: Source, mean_loss: Callable[..., float]) -> tuple[float, float]:
    """The total of a loss, and of the weights."""
    total = source.fold("Summing", _Loss(mean_loss).of, operator.add)
    if total is None or total[1] == 0:
        raise ValueError("y_true is empty, or sample_weight adds up to 0. Pass rows with weight.")
    return float(total[0]), float(total[1])


@dataclass(frozen=True)
class _Loss:
    mean: Callable[..., float]

    def of(self, chunk: Chunk) -> Array:
        truth, proba, *given = chunk.columns
        weights = as_array(given[0], "sample_weight") if given else None
        weight = len(truth) if weights is None else weights.sum(dtype=float)
        if weights is not None and not weights.any():
            return np.zeros(2)
        with rows_counted_from(chunk.first_row):
            return np.array([self.mean(truth, proba, sample_weight=weights) * weight, weight])


def _pairs_in(chunk: Chunk) -> _Pairs:
    with rows_counted_from(chunk.first_row):
        names = "y_true", "y_pred", "sample_weight"
        vectors = list(map(as_vector, map(as_array, chunk.columns, names), names))
        (truth, guess), weights = map(encode_classes, vectors[:2], names), vectors[2:]
    codes, pairs = encode_classes(truth.codes * len(guess.classes) + guess.codes, "pairs")
    totals = np.bincount(codes, *weights)
    if weights and weights[0].dtype.kind in "biu":
        totals = totals.astype(np.int64)
    rows, columns = np.divmod(pairs, len(guess.classes))
    keys = zip(truth.classes[rows].tolist(), guess.classes[columns].tolist(), strict=True)
    return dict(zip(keys, totals.tolist(), strict=True))


def _pairs_added(one: _Pairs, other: _Pairs) -> _Pairs:
    return one | {pair: one.get(pair, 0) + total for pair, total in other.items()}
