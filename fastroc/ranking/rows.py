"""The order of the rows themselves, for what counts alone cannot give, such as weights."""

from dataclasses import dataclass

import numpy as np

from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores, as_scores
from fastroc.kernels.ordering import (
    LONGEST_SHORT_RUN,
    finish_short_runs,
    pack_rows,
    running_weights,
    unpack_rows,
)
from fastroc.kernels.runtime import Array, run_tasks
from fastroc.ranking.sorting import sort_all, sorted_classes


@dataclass(slots=True)
class OrderedClass:
    """One class's rows, best first and tied rows in input order, with their keys."""

    rows: Array
    keys: Array

    def running_weights(self, weights: Array) -> Array:
        """The weight of the first 0, 1, 2, ... rows."""
        sums = np.empty(len(self.rows) + 1)
        running_weights(weights, self.rows, sums)
        return sums

    def break_ties(self, weights: Array) -> None:
        """Put the heavier of tied rows first."""
        same = self.keys[1:] == self.keys[:-1]
        if not same.any():
            return
        tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
        rows, keys = self.rows.take(tied), self.keys.take(tied)
        by_weight = stable_order(as_scores(weights.take(rows), "sample_weight"), 1)
        self.rows[tied] = rows.take(by_weight).take(_key_order(keys.take(by_weight), 1))


def ordered_classes(labels: Labels, scores: Scores, n_threads: int) -> list[OrderedClass]:
    """The positives, then the negatives."""
    packing = _Packing(scores.keys())
    words = as_scores(packing.words, scores.name, greater_is_better=False)
    return run_tasks(packing.unpack, sorted_classes(labels, words, n_threads), n_threads)


def stable_order(scores: Scores, n_threads: int) -> Array:
    """The rows, best first and tied rows in input order."""
    return _key_order(scores.keys(), n_threads)


def _key_order(keys: Array, n_threads: int) -> Array:
    packing = _Packing(keys)
    sort_all([packing.words], n_threads)
    return packing.unpack(packing.words).rows


class _Packing:
    """Words that hold the leading bits of each key above its row number."""

    def __init__(self, keys: Array) -> None:
        self.keys, self.lowest = keys, int(keys.min())
        self.row_bits = (len(keys) - 1).bit_length()
        key_bits = (int(keys.max()) - self.lowest).bit_length()
        self.dropped_bits = max(0, key_bits + self.row_bits - 63)
        self.words = np.empty(len(keys), np.int64)
        pack_rows(keys, self.lowest, self.dropped_bits, self.row_bits, self.words)

    def unpack(self, words: Array) -> OrderedClass:
        """Turn sorted words into rows, in place, ordering those that the dropped bits decide."""
        keys = np.empty(len(words), self.keys.dtype)
        unpack_rows(words, self.row_bits, self.keys, keys)
        long_runs = np.empty((len(words) // LONGEST_SHORT_RUN, 2), np.int64)
        n_long = finish_short_runs(keys, words, self.lowest, self.dropped_bits, long_runs)
        for start, stop in long_runs[:n_long].tolist():
            # A run spans so narrow a range that packing it again drops fewer bits, or none.
            packing = _Packing(keys[start:stop])
            run = packing.unpack(np.sort(packing.words))
            words[start:stop], keys[start:stop] = words[start:stop][run.rows], run.keys
        return OrderedClass(words, keys)
