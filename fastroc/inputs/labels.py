"""Class labels: which there are, which is positive, and the bits that kernels read."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fastroc.inputs.arrays import missing_entries
from fastroc.inputs.errors import first_row, listing, plain
from fastroc.inputs.numbering import HASHED_ROWS, number_by_bits, words_of
from fastroc.kernels.labels import pack_ones
from fastroc.kernels.numbering import match_rows
from fastroc.kernels.runtime import Array, run_tasks, spans, thread_count

_PACKABLE = frozenset(map(np.dtype, ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]))
_THREADED_ROWS = 1 << 19


class LabelKindError(ValueError, TypeError):
    """Labels that cannot be sorted. scikit-learn raises either class, by where it notices."""


@dataclass(slots=True)
class Labels:
    """Binary labels. Row r is positive if bit r % 64 of `bits[r // 64]` is set."""

    bits: Array
    n: int
    n_positive: int

    def words(self, start: int, stop: int) -> Array:
        """The bits of rows `start`, a multiple of 64, to `stop`."""
        return self.bits[start >> 6 : (stop + 63) >> 6]

    def count_positives(self, start: int, stop: int) -> int:
        return int(np.bitwise_count(self.words(start, stop)).sum())

    def mask(self) -> Array:
        return np.unpackbits(self.bits.view(np.uint8), count=self.n, bitorder="little").view(bool)

    def inverted(self) -> "Labels":
        """The same rows with the classes exchanged."""
        bits = ~self.bits
        bits[-1] &= ~np.uint64(0) >> np.uint64(-self.n % 64)
        return Labels(bits, self.n, self.n - self.n_positive)


def zero_one_labels(values: Array, n_jobs: int | None = None) -> Labels | None:
    """A vector of zeros and ones, checked and packed in one pass; None for any other labels."""
    if values.dtype not in _PACKABLE:
        return from_mask(values) if values.dtype == bool else None
    values = np.ascontiguousarray(values)
    n = len(values)
    labels = Labels(np.empty((n + 63) >> 6, np.uint64), n, 0)
    if n < _THREADED_ROWS:
        labels.n_positive = pack_ones(values, labels.bits)
    else:
        n_threads = thread_count(n_jobs)
        counts = run_tasks(
            lambda span: pack_ones(values[slice(*span)], labels.words(*span)),
            spans(n, n_threads),
            n_threads,
        )
        labels.n_positive = sum(counts) if min(counts) >= 0 else -1
    return labels if labels.n_positive >= 0 else None


def from_mask(positive: Array) -> Labels:
    n = len(positive)
    packed = np.zeros((n + 63) >> 6 << 3, np.uint8)
    packed[: (n + 7) >> 3] = np.packbits(positive, bitorder="little")
    return Labels(packed.view(np.uint64), n, int(np.count_nonzero(positive)))


def class_mask(values: Array, label: Any) -> Array:
    """Which rows hold `label`; none do if it is of another kind, such as text among numbers."""
    if values.dtype == object:
        sample, numbers = number_by_bits(values)
        return np.asarray(sample == label).take(numbers)
    if values.dtype.kind == "U" and isinstance(label, str) and len(values) >= HASHED_ROWS:
        matches, wanted = np.zeros(len(values), bool), np.array([label], values.dtype)
        if wanted[0] == label:  # Otherwise it is longer than any of the values.
            match_rows(words_of(values), words_of(wanted), matches)
        return matches
    return np.asarray(values == label)


def distinct_classes(values: Array, name: str, sample: Array | None = None) -> list[Any]:
    """The sorted classes of a vector of labels. Missing values and fractions are refused.

    A `sample` that has every one of the values spares a search for them.
    """
    if sample is None and values.dtype == bool:
        sample = np.array([values.all(), values.any()])
    elif sample is None and values.dtype.kind in "iuf":
        sample = np.array([values.min(), values.max()])
        if np.count_nonzero((values == sample[0]) | (values == sample[1])) < values.size:
            sample = np.unique(values)
    elif sample is None:
        sample = number_by_bits(values)[0]
    try:
        classes = list(set(sample.tolist()))
    except TypeError as error:
        raise LabelKindError(
            f"{name} must hold one label for each row, not collections ({error}). For several "
            "labels a row, pass an indicator matrix, with a column of 0 and 1 for each label."
        ) from error
    if not set(map(type, classes)) <= {bool, int, str}:
        _check_classes(classes, values, name)
    try:
        return sorted(classes)
    except TypeError as error:
        raise LabelKindError(
            f"{name} mixes kinds of label: {listing(classes)}. Use all numbers or all strings."
        ) from error


def _check_classes(classes: list[Any], values: Array, name: str) -> None:
    if missing_entries(np.array(classes, values.dtype), None) is not None:
        missing = missing_entries(values, None)
        assert missing is not None
        kind = LabelKindError if values.dtype == object else ValueError
        raise kind(f"{name} has no label at {first_row(missing)}. Drop those rows.")
    if any(isinstance(c, complex) or (values.dtype.kind == "f" and c % 1 != 0) for c in classes):
        raise _not_classes(values, name)


def _not_classes(values: Array, name: str) -> ValueError:
    if values.dtype.kind == "f":
        wrong = np.isinf(values) | (values != np.floor(values))
    else:
        wrong = np.vectorize(lambda value: isinstance(value, complex), [bool])(values)
    return ValueError(
        f"{name} must hold class labels, but has {plain(values[wrong][0])!r} at "
        f"{first_row(wrong)}. If these are scores, check the order of the arguments, or compare "
        "them with a threshold first."
    )


def implied_positive(classes: list[Any], name: str) -> int:
    """The positive class where `pos_label` is not given: 1, if the labels leave no doubt."""
    if set(classes) <= {0, 1} or set(classes) <= {-1, 1}:
        return 1
    raise ValueError(
        f"{name} holds the labels {listing(classes)}, so which is positive cannot be told. "
        "Name it with pos_label, or use the labels 0 and 1."
    )


def check_positive_present(pos_label: Any, classes: list[Any], name: str) -> None:
    if pos_label not in classes:
        raise ValueError(
            f"pos_label is {plain(pos_label)!r}, but {name} holds {listing(classes)}. "
            "Set pos_label to the one that is positive."
        )
