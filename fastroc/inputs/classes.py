"""Labels of any number of classes, read by scikit-learn's rules and numbered in sorted order."""

from typing import Any, NamedTuple

import numpy as np

from fastroc.inputs.labels import distinct_classes
from fastroc.inputs.numbering import number_values
from fastroc.kernels.runtime import Array


class Encoded(NamedTuple):
    codes: Array  # Each row's position in `classes`.
    classes: Array  # Sorted, in the dtype of the labels.


def encode_classes(vector: Array, name: str) -> Encoded:
    """What `np.unique` gives for a vector that is not empty, if it holds class labels."""
    sample, numbers = number_values(vector)
    if vector.dtype.kind in "biuU":
        classes = np.unique(sample)
    else:
        classes = np.array(checked_classes(vector, name, sample), vector.dtype)
    if vector.dtype == object:
        position_of = {label: position for position, label in enumerate(classes.tolist())}
        positions = np.fromiter(map(position_of.__getitem__, sample.tolist()), np.intp, len(sample))
    else:
        positions = classes.searchsorted(sample)
    return Encoded(positions.take(numbers), classes)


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
