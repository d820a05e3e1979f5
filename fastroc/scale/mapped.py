"""The driver for memory-mapped arrays: slices, on threads."""

import mmap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fastroc.inputs.arrays import ArrayLike
from fastroc.kernels.runtime import spans, thread_count
from fastroc.progress import Progress
from fastroc.scale.source import Chunk, Part, fold_on_threads

CHUNK_ROWS = 1 << 22


@dataclass(frozen=True)
class Slices:
    """Columns of one length."""

    columns: Sequence[ArrayLike]
    n_jobs: int | None = None
    progress: bool | str = "auto"

    def fold(
        self, step: str, work: Callable[[Chunk], Part], combine: Callable[[Part, Part], Part]
    ) -> Part | None:
        n_rows, n_threads = len(self.columns[0]), thread_count(self.n_jobs)
        with Progress(step, n_rows, self.progress) as progress:

            def work_on(span: tuple[int, int]) -> Part:
                columns = [rows_of(column, *span) for column in self.columns]
                part = work(Chunk(columns, span[0]))
                for column in columns:
                    _release(column)
                progress.advance(span[1] - span[0])
                return part

            return fold_on_threads(spans(n_rows, 1, CHUNK_ROWS), work_on, combine, n_threads)


def rows_of(column: ArrayLike, start: int, stop: int) -> ArrayLike:
    return (column.iloc if hasattr(type(column), "iloc") else column)[start:stop]


def _release(column: ArrayLike) -> None:
    """Hand back the pages that were read, which would otherwise count as this process's memory."""
    # Pages of a copy-on-write map may hold the only copy of the user's changes.
    if (
        not isinstance(column, np.memmap)
        or column.mode == "c"
        or not hasattr(mmap, "MADV_DONTNEED")
    ):
        return
    whole = column.base
    while isinstance(whole, np.ndarray):
        whole = whole.base
    if isinstance(whole, mmap.mmap):
        origin = np.frombuffer(whole, np.uint8).ctypes.data
        low, high = (address - origin for address in np.lib.array_utils.byte_bounds(column))
        low -= low % mmap.PAGESIZE
        whole.madvise(mmap.MADV_DONTNEED, low, high - low)
