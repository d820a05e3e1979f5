"""Scores: held in a dtype that kernels rank exactly, and given back in the user's own."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from fastroc.inputs.arrays import ArrayLike, missing_entries
from fastroc.inputs.errors import first_row, invalid_option, plain
from fastroc.inputs.options import is_number
from fastroc.kernels.keys import decode, encode
from fastroc.kernels.runtime import Array

# Each dtype's stand-in, which holds all its values exactly. Fewer dtypes, fewer compilations.
_RANKED_AS = {
    np.dtype(given): np.dtype(ranked)
    for ranked, group in [
        ("f8", "f8"),
        ("f4", "f2 f4"),
        ("i8", "i8 u4"),
        ("i4", "? i1 i2 i4 u1 u2"),
        ("u8", "u8"),
    ]
    for given in group.split()
}
_REAL = Real | Decimal | np.bool_
_KEY_DTYPES: dict[int, np.dtype[Any]] = {4: np.dtype(np.int32), 8: np.dtype(np.int64)}


@dataclass(slots=True)
class Scores:
    """Scores for kernels to read.

    Numbers that no machine type holds, such as fractions, become positions in `levels`.
    """

    values: Array
    dtype: np.dtype[Any]  # As the user gave them.
    flip: int  # See kernels.keys.
    name: str
    levels: Array | None = None
    missing_are_infinite: bool = False

    @property
    def key_dtype(self) -> np.dtype[Any]:
        return _KEY_DTYPES[self.values.itemsize]

    def take(self, rows: Array) -> "Scores":
        return replace(self, values=self.values[rows])

    def keys(self) -> Array:
        keys = np.empty(len(self.values), self.key_dtype)
        self.require(encode(self.values, self.flip, keys))
        return keys

    def values_of(self, keys: Array, in_place: bool = False) -> Array:
        """The entries of `values` that have these keys."""
        values = (
            keys.view(self.values.dtype) if in_place else np.empty_like(keys, self.values.dtype)
        )
        decode(keys, self.flip, values)
        return values

    def scores_of(self, keys: Array, in_place: bool = False) -> Array:
        """The scores, in the user's dtype, that have these keys."""
        values = self.values_of(keys, in_place)
        if self.levels is not None:
            return self.levels[values.astype(np.intp)]
        return values.astype(self.dtype, copy=False)

    def count_called(self, values: Array, threshold: float) -> int:
        """How many `values` are at or beyond `threshold`, rounded to a floating score's dtype."""
        bound: Any = threshold
        if self.dtype.kind == "f":
            with np.errstate(over="ignore"):
                bound = self.dtype.type(threshold)
            if self.missing_are_infinite and np.isinf(bound) and (bound < 0) == bool(self.flip):
                bound = np.nextafter(bound, 0)
        elif self.levels is not None and isinstance(self.levels[len(self.levels) // 2], Decimal):
            bound = Decimal(str(threshold)) if isinstance(threshold, float) else threshold
        if self.levels is not None:
            bound = np.searchsorted(self.levels, bound, "left" if self.flip else "right")
            bound = int(bound) if self.flip else int(bound) - 1
        elif self.dtype.kind != "f":
            bound = math.ceil(threshold) if self.flip else math.floor(threshold)
        return int(np.count_nonzero(values >= bound if self.flip else values <= bound))

    def require(self, all_finite: bool) -> None:
        """Act on a kernel's report, so that finiteness costs no pass of its own."""
        if not all_finite:
            self.check()

    def check(self) -> None:
        """Refuse NaN and infinity now, where no kernel will read every score."""
        if not self.missing_are_infinite:
            check_finite(self.values, self.name)


def as_scores(vector: Array, name: str, greater_is_better: bool = True) -> Scores:
    """A vector as `Scores`. NaN and infinity are found later, by the kernel that reads them."""
    flip = -1 if greater_is_better else 0
    dtype = vector.dtype
    if dtype not in _RANKED_AS:
        vector = as_numbers(vector, name)
        dtype = vector.dtype
        if dtype not in _RANKED_AS:
            levels, positions = _levels(vector.ravel())
            return Scores(positions.reshape(vector.shape), dtype, flip, name, levels)
    return Scores(np.ascontiguousarray(vector, _RANKED_AS[dtype]), dtype, flip, name)


def _levels(numbers: Array) -> tuple[Array, Array]:
    """The sorted distinct numbers, and each row's position among them.

    Comparing such numbers is slow, so float64 orders them first, and leaves a merge sort little.
    """
    with np.errstate(over="ignore", under="ignore"):
        order = numbers.astype(np.float64).argsort()
    order = order.take(numbers.take(order).argsort(kind="stable"))
    ascending = numbers.take(order)
    is_new = np.ones(len(numbers), bool)
    is_new[1:] = ascending[1:] != ascending[:-1]
    positions = np.empty(len(numbers), np.int64)
    positions[order] = np.cumsum(is_new) - 1
    return ascending[is_new], positions


def as_threshold(threshold: Any, y_score: ArrayLike) -> Any:
    if not ((is_number(threshold) or isinstance(threshold, Decimal)) and math.isfinite(threshold)):
        raise invalid_option("threshold", threshold, "a finite number")
    if str(getattr(y_score, "dtype", None)) == "torch.bfloat16":  # Which NumPy cannot round to.
        return y_score.new_tensor(threshold).item()
    return plain(threshold)


def with_missing_last(scores: Scores, missing: Array) -> Scores:
    """`scores` of the present rows, spread over all rows with the `missing` tied in last place."""
    if scores.values.dtype.kind != "f" and scores.levels is None:
        levels, positions = np.unique(scores.values, return_inverse=True)
        scores = replace(
            scores, values=positions, levels=levels.astype(object), dtype=np.dtype("O")
        )
    scores.check()
    worst = -np.inf if scores.flip else np.inf
    if scores.levels is None:
        values = np.full(len(missing), worst, scores.values.dtype)
        values[~missing] = scores.values
        return replace(scores, values=values, missing_are_infinite=True)
    values = np.full(len(missing), 0 if scores.flip else len(scores.levels), np.int64)
    values[~missing] = scores.values - scores.flip
    levels = np.insert(scores.levels, 0 if scores.flip else len(scores.levels), worst)
    return replace(scores, values=values, levels=levels)


def as_numbers(array: Array, name: str) -> Array:
    """Real numbers in native byte order; objects become a machine type if one holds them all."""
    if array.dtype.kind in "biuf":
        if array.dtype.itemsize > 8:
            check_finite(array, name)
        return array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind == "O":
        if (missing := missing_entries(array, None)) is not None:
            raise missing_score(missing, name)
        kind, *other_kinds = kinds = set(map(type, array.ravel().tolist()))
        if issubclass(kind, np.number | float) and not other_kinds:
            return as_numbers(array.astype(kind if issubclass(kind, np.number) else float), name)
        if all(issubclass(kind, _REAL) for kind in kinds):
            from_numpy = any(issubclass(kind, np.generic) for kind in kinds)
            return _narrowed(np.vectorize(plain, [object])(array) if from_numpy else array, name)
        is_number = np.vectorize(lambda x: isinstance(x, _REAL), [bool])(array)
    else:
        is_number = np.zeros(array.shape, bool)
    raise ValueError(
        f"{name} must hold real numbers, but has {plain(array[~is_number][0])!r} at "
        f"{first_row(~is_number)}. Convert it to numbers first."
    )


def _narrowed(numbers: Array, name: str) -> Array:
    try:
        rounded = numbers.astype(np.float64)
    except OverflowError as error:
        raise ValueError(f"{name} has a number past 1e308. Scale the values down.") from error
    check_finite(rounded, name)
    return rounded if (numbers == rounded.astype(object)).all() else numbers


def missing_score(missing: Array, name: str) -> ValueError:
    return ValueError(
        f"{name} is missing (NaN, null or masked) at {first_row(missing)}. Drop those rows, or "
        "let fastroc.evaluate leave them out (nan_policy='omit') or rank them last ('worst')."
    )


def check_finite(values: Array, name: str) -> None:
    if values.dtype.kind != "f" or np.isfinite(values).all():
        return
    if np.isnan(values).any():
        raise missing_score(np.isnan(values), name)
    raise ValueError(
        f"{name} is infinite at {first_row(np.isinf(values))}. "
        "Replace those values with finite ones, or drop the rows."
    )
