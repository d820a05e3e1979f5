"""Labels of any number of classes, read by scikit-learn's rules and numbered in sorted order."""

from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.errors import listing
from fastroc.inputs.labels import distinct_classes
from fastroc.inputs.numbering import number_values
from fastroc.kernels.runtime import Array

_SURELY_CLASSES = "biuU"  # The kinds of dtype whose values need no check.


class Encoded(NamedTuple):
    codes: Array  # Each row's position in `classes`.
    classes: Array  # Sorted, in the dtype of the labels.


def encode_classes(vector: Array, name: str) -> Encoded:
    """What `np.unique` gives for a vector that is not empty, if it holds class labels."""
    sample, numbers = number_values(vector)
    if vector.dtype.kind in _SURELY_CLASSES:
        classes = np.unique(sample)
    else:
        classes = np.array(checked_classes(vector, name, sample), vector.dtype)
    if vector.dtype == object:
        position_of = {label: position for position, label in enumerate(classes.tolist())}
        positions = np.fromiter(map(position_of.__getitem__, sample.tolist()), np.intp, len(sample))
    else:
        positions = classes.searchsorted(sample)
    return Encoded(positions.take(numbers), classes)


def encode_pair(vectors: tuple[Array, Array], names: tuple[str, str]) -> tuple[Array, Array, Array]:
    """The codes of each of two vectors, and the classes of both."""
    (codes, sample), (other_codes, other_sample) = map(_unsorted, vectors, names)
    if isinstance(sample[0], str) != isinstance(other_sample[0], str):
        raise ValueError(
            f"{names[0]} holds {listing(np.unique(sample))} but {names[1]} holds "
            f"{listing(np.unique(other_sample))}. Use strings in both or numbers in both."
        )
    try:
        joined = np.concatenate([sample, other_sample])
    except TypeError:
        raise ValueError(
            f"{names[0]} holds {sample.dtype} but {names[1]} holds {other_sample.dtype}. "
            "Use one kind of label in both."
        ) from None
    positions, classes = encode_classes(joined, names[0])
    return positions.take(codes), positions[len(sample) :].take(other_codes), classes


def _unsorted(vector: Array, name: str) -> tuple[Array, Array]:
    """Each row's position in a sample that has every class, and that sample, checked."""
    sample, numbers = number_values(vector)
    if vector.dtype.kind not in _SURELY_CLASSES and set(map(type, sample.tolist())) != {str}:
        checked_classes(vector, name, sample)
    return numbers, sample


def checked_classes(vector: Array, name: str, sample: Array | None = None) -> list[Any]:
    """`distinct_classes`, with bytes and objects other than strings refused too."""
    classes = distinct_classes(vector, name, sample)
    if isinstance(classes[0], bytes):
        raise TypeError(f"{name} holds bytes. Decode the labels to strings first.")
    if vector.dtype == object and not isinstance(classes[0], str):
        raise ValueError(
            f"{name} holds Python objects that are not strings. Give it a numeric dtype first, "
            "as with .astype(int)."
        )
    return classes
