"""A column of labels as positives and negatives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow

from fastroc.files.cells import Class, class_of
from fastroc.files.errors import FileError
from fastroc.inputs.errors import listing
from fastroc.kernels.runtime import Array

MISSING = -1
_BATCH_ROWS = 1 << 17


@dataclass(frozen=True)
class LabelColumn:
    codes: Array  # For each row, a position in `classes`, or MISSING.
    classes: list[Class]
    spellings: list[str]  # Each class as the file first writes it.

    def positive_code(self, positive: str | None, column: str) -> int:
        """The code of the class named `positive`; by default of 1, if that leaves no doubt."""
        holds = f"Column {column!r} holds {listing(self.spellings) or 'no labels'}"
        if len(self.classes) < 2:
            raise FileError(f"{holds}, but both a positive and a negative class are needed.")
        if positive is None and set(self.classes) not in ({0, 1}, {-1, 1}):
            raise FileError(f"{holds}. Say which is the positive class with --positive.")
        wanted = class_of("1" if positive is None else positive)
        if wanted is None or wanted not in self.classes:
            raise FileError(f"{holds}, but --positive is {positive!r}. Set it to one of the two.")
        return self.classes.index(wanted)


def encode_labels(
    texts: pyarrow.ChunkedArray, cell_error: Callable[[int, str], FileError]
) -> LabelColumn:
    """Sort labels into at most two classes. `cell_error(row, complaint)` reports a third."""
    codes = np.empty(len(texts), np.int8)
    code_of: dict[Class | None, int] = {None: MISSING}
    spellings: list[str] = []
    # In batches, so that a column of measurements is refused without reading all its values.
    for start in range(0, len(texts), _BATCH_ROWS):
        batch = texts.slice(start, _BATCH_ROWS).combine_chunks().dictionary_encode()
        batch_codes = []
        for text in batch.dictionary.to_pylist():
            if (label := class_of(text)) not in code_of:
                code_of[label] = len(spellings)
                spellings.append(text.strip())
            batch_codes.append(code_of[label])
        indices: Array = np.from_dlpack(batch.indices)
        found = np.array(batch_codes, np.int32).take(indices)
        if len(spellings) > 2:
            raise _third_label(np.concatenate([codes[:start], found]), spellings, cell_error)
        codes[start : start + len(found)] = found
    return LabelColumn(codes, [label for label in code_of if label is not None], spellings)


def _third_label(
    codes: Array, spellings: list[str], cell_error: Callable[[int, str], FileError]
) -> FileError:
    """Blame the first label outside the two commonest, since a slip may come before them."""
    commonest = np.argsort(-np.bincount(codes[codes != MISSING]), kind="stable")[:2]
    return cell_error(
        int(np.argmax(~np.isin(codes, [MISSING, *commonest]))),
        f"a third label beside {listing(spellings[code] for code in commonest)}. --label needs "
        "a column of two classes; leave a cell empty where the class is unknown.",
    )
