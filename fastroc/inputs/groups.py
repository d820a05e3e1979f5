"""Columns that sort rows into groups: scaffolds, patients, targets."""

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_vector, missing_entries, with_gaps
from fastroc.inputs.classes import Encoded, encode_classes
from fastroc.inputs.errors import check_same_length, first_row, listing
from fastroc.inputs.numbering import number_values
from fastroc.kernels.runtime import Array


def encode_groups(groups: ArrayLike, name: str, n_rows: int) -> Encoded:
    """Each row's group as a number, and the groups in sorted order."""
    values, marked = with_gaps(groups, name)
    values = as_vector(values, name)
    check_same_length(n_rows, len(values), name)
    if marked is None and values.dtype.kind in "mM":
        marked = np.isnat(values)
    if marked is None and values.dtype == object:
        sample, numbers = number_values(values)
        if set(map(type, sample.tolist())) == {str}:
            codes, names = encode_classes(sample, name)
            return Encoded(codes.take(numbers), names)
    missing = missing_entries(values, None if marked is None else marked.ravel())
    if missing is not None:
        raise ValueError(f"{name} is missing at {first_row(missing)}. Give every row a value.")
    if values.dtype.kind in "biuU":
        return encode_classes(values, name)
    try:
        distinct, codes = np.unique(values, return_inverse=True)
    except TypeError as error:
        kinds = listing(sorted({type(value).__name__ for value in values.tolist()}))
        raise ValueError(f"{name} mixes {kinds}. Use all numbers or all strings.") from error
    return Encoded(codes, distinct)


def renumbered(codes: Array) -> Array:
    """The same groups, numbered without the gaps that dropped rows leave."""
    return (np.cumsum(np.bincount(codes) > 0) - 1).take(codes)
