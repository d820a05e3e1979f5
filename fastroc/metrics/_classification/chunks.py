"""Labels in chunks, reduced to a row for each pair of a true and a predicted class."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fastroc.inputs.arrays import as_array, as_vector
from fastroc.inputs.classes import Encoded, encode_classes, encode_pair
from fastroc.inputs.errors import rows_counted_from
from fastroc.inputs.weights import as_weights
from fastroc.kernels.runtime import Array
from fastroc.metrics._classification.single_label import SingleLabel
from fastroc.scale.reading import no_rows
from fastroc.scale.source import Chunk, Source


class Pairs(NamedTuple):
    """Weighted rows on which every metric is what it is on the rows that they stand for."""

    truth: Array
    guess: Array
    totals: Array  # Integers, unless the weights were not.


def distinct_pairs(source: Source, names: tuple[str, str]) -> Pairs:
    counter = _Counter(names)
    if (pairs := source.fold("Counting", counter.count, counter.combine)) is None:
        raise no_rows()
    return pairs


@dataclass(frozen=True)
class _Counter:
    names: tuple[str, str]

    def count(self, chunk: Chunk) -> Pairs:
        names = *self.names, "sample_weight"
        with rows_counted_from(chunk.first_row):
            truth, guess, *given = map(as_vector, map(as_array, chunk.columns, names), names)
            weights = as_weights(given[0], len(truth), of_chunk=True) if given else None
            # A matrix of weights would lose the pairs that weigh nothing, and so their classes.
            if weights is None or weights.min() > 0:
                counted = SingleLabel(truth, guess, weights, self.names)
                rows, columns, weights = counted.among(None)
                truth = counted.classes()[rows].astype(truth.dtype)
                guess = counted.classes()[columns].astype(guess.dtype)
            true, guessed = map(encode_classes, (truth, guess), self.names)
        return _merged(true, guessed, weights, whole=not given or given[0].dtype.kind in "biu")

    def combine(self, one: Pairs, other: Pairs) -> Pairs:
        true, guessed = map(_joined, one, other, self.names)
        totals = np.concatenate([one.totals, other.totals])
        return _merged(true, guessed, totals, whole=totals.dtype.kind == "i")


def _merged(true: Encoded, guessed: Encoded, weights: Array | None, whole: bool) -> Pairs:
    codes, pairs = encode_classes(true.codes * len(guessed.classes) + guessed.codes, "pairs")
    totals = np.bincount(codes, weights).astype(np.int64 if whole else np.float64)
    rows, columns = np.divmod(pairs, len(guessed.classes))
    return Pairs(true.classes[rows], guessed.classes[columns], totals)


def _joined(one: Array, other: Array, name: str) -> Encoded:
    """`np.concatenate` alone would turn numbers beside strings into strings."""
    *codes, classes = encode_pair((one, other), (f"one chunk of {name}", "another"))
    return Encoded(np.concatenate(codes), classes)
