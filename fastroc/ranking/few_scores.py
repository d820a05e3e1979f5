"""The few-distinct-scores route, for votes and rounded energies: count without sorting the rows."""

import numpy as np

from fastroc.inputs.labels import Labels
from fastroc.inputs.scores import Scores
from fastroc.kernels.keys import encode
from fastroc.kernels.runtime import Array, run_tasks, spans
from fastroc.kernels.tally import tally_scores
from fastroc.ranking.table import ScoreCounts

_SAMPLE = 1024
_SLOTS_PER_SCORE = 16  # Sparse, because each collision is a mispredicted branch.
_MOST_SLOTS = 1 << 17


def estimate_distinct(scores: Scores) -> float:
    """Chao's estimate of the number of distinct scores, from the repeats in a sample."""
    sample = np.sort(scores.values[:: len(scores.values) // _SAMPLE | 1])
    repeats = sample[1:] == sample[:-1]
    distinct = len(sample) - np.count_nonzero(repeats)
    at_least_twice = np.count_nonzero(repeats[1:] > repeats[:-1]) + repeats[:1].sum()
    return float(distinct + (distinct - at_least_twice) ** 2 / (2 * at_least_twice + 0.1))


def score_counts(
    labels: Labels, scores: Scores, n_threads: int, n_distinct: float, dtype: type[np.generic]
) -> ScoreCounts | None:
    """The counts, as `dtype`, at every score; None if there are far more than `n_distinct`."""
    n_slots = min(_MOST_SLOTS, 1 << int(_SLOTS_PER_SCORE * (n_distinct + 64)).bit_length())
    patterns = scores.values.view(scores.key_dtype)

    def tally(span: tuple[int, int]) -> tuple[Array, Array] | None:
        slots, counts = np.zeros(n_slots, patterns.dtype), np.zeros(2 * n_slots, np.int32)
        if not tally_scores(labels.words(*span), patterns[slice(*span)], slots, counts):
            return None
        used = np.flatnonzero(counts.view(np.int64) != 0)
        return slots[used], counts.reshape(-1, 2).take(used, axis=0)

    tallies = run_tasks(tally, spans(labels.n, n_threads), n_threads)
    if any(found is None for found in tallies):
        return None
    found, counts = (np.concatenate(parts) for parts in zip(*tallies, strict=True))
    keys = np.empty_like(found)
    scores.require(encode(found.view(scores.values.dtype), scores.flip, keys))
    order = np.argsort(keys)
    keys = keys.take(np.append(order[0], order))
    running = np.zeros((len(keys), 2), dtype)
    np.cumsum(counts.take(order, axis=0), axis=0, dtype=dtype, out=running[1:])
    rows = np.flatnonzero(np.concatenate([[True], keys[2:] != keys[1:-1], [True]]))
    return ScoreCounts(keys[rows], running[rows, 1], running[rows, 0])
