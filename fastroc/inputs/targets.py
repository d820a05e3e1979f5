"""Stacked rows, dealt out to the targets that a column names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.inputs.cases import Cases, Column, Omitted, Truth, read_truth, select_rows
from fastroc.inputs.groups import encode_groups
from fastroc.inputs.labels import from_mask
from fastroc.inputs.scores import Scores
from fastroc.inputs.weights import as_weights
from fastroc.kernels.runtime import Array

MOST_TARGETS = 100_000


def read_targets(
    y_true: ArrayLike,
    by: ArrayLike,
    methods: Sequence[Column],
    sample_weight: ArrayLike,
    pos_label: Any,
    nan_policy: str,
    n_jobs: int | None,
) -> dict[Any, list[Cases]]:
    """For each target, in sorted order, the rows of each method.

    All the rows are read at once, so that errors count them as the user does.
    """
    truth = read_truth(y_true, pos_label, n_jobs)
    codes, targets = encode_groups(by, "by", truth.labels.n)
    if len(targets) > MOST_TARGETS:
        raise ValueError(f"by names {len(targets):,} targets, and the limit is {MOST_TARGETS:,}.")
    stacked = select_rows(truth, methods, sample_weight, nan_policy)
    for cases in stacked:
        cases.scores.check()

    kept = stacked[0].rows
    positive, weights = stacked[0].labels.mask(), stacked[0].weights
    last_places = [cases.last_place() for cases in stacked]
    members = _members(stacked[0].of_rows(codes), len(targets))
    left_out = _left_out(truth, sample_weight, kept, codes, len(targets))
    found = {}
    for target, rows, (*omitted, n_positive) in zip(_keys(targets), members, left_out, strict=True):
        shared = replace(
            stacked[0],
            labels=from_mask(positive[rows]),
            weights=None if weights is None else weights[rows],
            rows=rows if kept is None else kept[rows],
            omitted=Omitted(*omitted),
            n_omitted_positive=n_positive,
        )
        found[target] = [
            replace(shared, scores=(own := cases.scores.take(rows)), n_ranked_last=_n_at(own, last))
            for cases, last in zip(stacked, last_places, strict=True)
        ]
    return found


def _keys(targets: Array) -> list[Any]:
    # As a Python object, a time in nanoseconds would be a bare number.
    return list(targets) if targets.dtype.kind in "mM" else targets.tolist()


def _members(codes: Array, n_targets: int) -> list[Array]:
    order = np.argsort(codes.astype(np.min_scalar_type(n_targets)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=n_targets))[:-1])


def _n_at(scores: Scores, value: Any) -> int:
    return 0 if value is None else int(np.count_nonzero(scores.values == value))


def _left_out(
    truth: Truth, sample_weight: ArrayLike, kept: Array | None, codes: Array, n_targets: int
) -> list[list[int]]:
    """For each target, the counts of `Omitted`, then the positives among those rows."""
    if kept is None:
        return [[*Omitted(), 0]] * n_targets
    n = len(codes)
    left_out = np.ones(n, bool)
    left_out[kept] = False
    unlabelled = np.zeros(n, bool) if truth.unlabelled is None else truth.unlabelled
    weightless = ~unlabelled & (sample_weight is not None and as_weights(sample_weight, n) == 0)
    unscored = left_out & ~unlabelled & ~weightless
    kinds = unlabelled, weightless, unscored, left_out & truth.labels.mask()
    return np.transpose([np.bincount(codes[rows], minlength=n_targets) for rows in kinds]).tolist()
