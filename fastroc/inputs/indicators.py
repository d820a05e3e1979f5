"""Multilabel targets: a matrix, dense or sparse, with a column for each label."""

from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, as_array
from fastroc.inputs.errors import listing
from fastroc.inputs.labels import distinct_classes, zero_one_labels
from fastroc.kernels.runtime import Array


def is_sparse(values: ArrayLike) -> bool:
    """Whether `values` is one of SciPy's sparse matrices, which takes no import of SciPy."""
    return hasattr(values, "tocsr")


def as_target(values: ArrayLike, name: str) -> Any:
    """A sparse matrix as it is, and anything else as an array."""
    if not is_sparse(values):
        return as_array(values, name)
    if getattr(values, "format", None) in ("csr", "csc") and values.ndim == 2:
        _check_entries_inside(values, name)
    return values


def _check_entries_inside(matrix: Any, name: str) -> None:
    """SciPy builds these formats without looking, and kernels write wherever an entry says."""
    n_lines, length = matrix.shape[:: 1 if matrix.format == "csr" else -1]
    starts, places = matrix.indptr, matrix.indices
    if not (
        len(starts) == n_lines + 1
        and starts[0] == 0
        and starts[-1] <= min(len(places), len(matrix.data))
        and (starts[:-1] <= starts[1:]).all()
        and (not len(used := places[: starts[-1]]) or (used.min() >= 0 and used.max() < length))
    ):
        raise ValueError(
            f"{name} is a damaged sparse matrix: its indices or indptr do not fit its shape, "
            f"{matrix.shape}. Build it again."
        )


def is_multilabel(target: Any) -> bool:
    """Whether a target has the shape of an indicator matrix. One column is a vector of labels."""
    return target.ndim == 2 and target.shape[1] > 1


def as_indicator(target: Any, name: str) -> Any:
    """A multilabel target, checked to hold at most two whole numbers. Any but 0 marks a label.

    An array comes back as it is; a sparse matrix as CSR with sorted columns, and with no
    duplicate entries or stored zeros. The caller's own is never changed.
    """
    if target.shape[0] == 0:
        raise ValueError(f"{name} is empty. Pass at least one row.")
    if target.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} has {target.shape[1]:,} columns, so it must hold 0 or 1 for each row and "
            f"label, but its dtype is {target.dtype}. Convert it, or pass one column of classes."
        )
    if not is_sparse(target):
        if target.dtype != bool and zero_one_labels(target.ravel("K")) is None:
            _check_two_values(distinct_classes(target, name), name)
        return target
    matrix = target.tocsr()
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if not (matrix.data == 1).all():
        stored: Array = np.append(matrix.data, 0)
        _check_two_values(distinct_classes(stored, f"The list of entries stored in {name}"), name)
    return matrix


def _check_two_values(values: list[Any], name: str) -> None:
    if len(values) > 2:
        raise ValueError(
            f"{name} has several columns, so it must hold 0 or 1 for each row and label, but it "
            f"holds {listing(values)}. Judge each column of classes on its own."
        )
