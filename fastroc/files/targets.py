"""The column that names each row's target."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow

from fastroc.files.cells import encoded
from fastroc.files.sheet import Place, folded
from fastroc.kernels.runtime import Array

NO_TARGET = "but --by needs a target on every row with a label."


class TargetNames:
    """The names met so far. Two that differ only in letter case may be one target, or two."""

    def __init__(self) -> None:
        self.firsts: dict[str, tuple[str, Place]] = {}

    def read(self, text: pyarrow.Array, place_of: Callable[[int], Place]) -> tuple[Array, Array]:
        """Each row's target, and whether it has none."""
        codes, distinct = encoded(text)
        names = np.array(distinct.to_pylist(), object)
        # Codes are in order of appearance, so the running highest reaches each at its first row.
        last_new = np.argmax(codes == len(names) - 1) if len(codes) else 0
        highest = np.maximum.accumulate(codes[: last_new + 1])
        rows = highest.searchsorted(np.arange(len(names))).tolist()
        self.add((name, place_of(row)) for name, row in zip(names, rows, strict=True))
        return names.take(codes), (names == "").take(codes)

    def add(self, names: Iterable[tuple[str, Place]]) -> None:
        for name, place in names:
            first, _ = self.firsts.setdefault(folded(name), (name, place))
            if first != name:
                raise place.error(
                    f"which may or may not be the target {first!r}. Make them match, or differ."
                )
