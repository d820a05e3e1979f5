"""The driver for files: passes over their pieces, on threads or on a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from fastroc.extras import require
from fastroc.files.account import Account
from fastroc.files.errors import FileError
from fastroc.files.labels import Classes
from fastroc.files.marked import Marked
from fastroc.files.pieces import Folded, Piece, combine_folded, cut_into_pieces
from fastroc.files.plan import Plan
from fastroc.kernels.runtime import thread_count
from fastroc.progress import Progress
from fastroc.scale import limits
from fastroc.scale.on_dask import fold_delayed
from fastroc.scale.source import Chunk, Part, fold_on_threads

CHUNK_ROWS = 1 << 20
_MOST_CHUNK_ROWS = 1 << 25
_MOST_THREADS = 8  # Each holds a chunk.
_LEAST_STREAMED_ROWS = 1 << 24  # Fewer are read once, into a few hundred megabytes.
_MOST_MARKED_SENT = 1 << 19  # They travel in the task graph, and Dask warns of one past 10 MB.
_SECONDS_TO_CONNECT = 10


def must_stream(plan: Plan, method: str, on_cluster: bool) -> bool:
    """Decided from the files' sizes, so that what cannot work is refused before any reading."""
    request = plan.request
    n_rows = sum(part.sheet.estimated_rows() for part in plan.parts)
    piped = any(part.sheet.file.piped for part in plan.parts)
    paired = len(plan.models) > 1
    obstacles = [
        (piped, "Input from a pipe", "Save it as a file, and name that"),
        (
            request.id is not None,
            "Matching rows by --id",
            "Write a file with one row for each compound, holding its label and its best score",
        ),
        *(
            (getattr(request, name) is not None, f"--{name}", "Leave it out, or judge a sample")
            for name in ("groups", "scaffolds", "weight")
        ),
        (
            paired and method != "delong" and request.by is None,
            "A paired bootstrap of several --score columns",
            "Test their AUCs with --method delong, or evaluate each alone",
        ),
    ]
    obstacle = next(((what, remedy) for found, what, remedy in obstacles if found), None)
    needed, budget = n_rows * limits.BYTES_PER_ROW, limits.memory_budget()
    if not on_cluster and needed <= budget:
        return n_rows >= _LEAST_STREAMED_ROWS and not (obstacle or paired)
    if obstacle:
        why = (
            "--scheduler never gathers them"
            if on_cluster
            else f"about {n_rows:,} rows would take {needed / 1e9:.3g} GB where there are "
            f"{budget / 1e9:.3g} (FASTROC_MEMORY_BYTES sets that)"
        )
        raise FileError(f"{obstacle[0]} needs every row in memory, but {why}. {obstacle[1]}.")
    return True


class FileSource:
    """After the first pass, `positive` and `account` say what the files held."""

    def __init__(self, plan: Plan, progress: bool | str, on_cluster: bool) -> None:
        self._plan, self._progress, self._on_cluster = plan, progress, on_cluster
        self._n_threads = 1 if on_cluster else min(thread_count(plan.request.n_jobs), _MOST_THREADS)
        self._chunk_rows = self._affordable(2)
        self._marked: dict[int, Marked] = {}
        self.positive = ""
        self.account = Account(plan, [p.sheet.estimated_rows() for p in plan.parts], streamed=True)

    def fold(
        self, step: str, work: Callable[[Chunk], Part], combine: Callable[[Part, Part], Part]
    ) -> Part | None:
        first_pass = not self.positive
        fold_piece = partial(Piece.fold, work=work, combine=combine, first_pass=first_pass)
        with self._plan.unchanged():
            folded = self._fold(step, fold_piece, combine)
        folded = folded or Folded(Classes(None))
        if first_pass:
            self._learn(folded)
        return folded.result

    def _learn(self, first_pass: Folded) -> None:
        plan, account = self._plan, self.account
        plan.refuse_empty(plan.scored, first_pass.n_rows.total())
        self.positive = plan.positive_name(first_pass.classes)
        account.n_rows = [first_pass.n_rows[index] for index in range(len(plan.scored))]
        account.n_without_target = first_pass.n_without_target
        if not self._on_cluster or first_pass.n_marked <= _MOST_MARKED_SENT:
            self._marked = first_pass.marked_by_file()
        # In later passes each chunk costs a step for every positive, however short it is.
        ample = self._affordable(4 if first_pass.n_positive > CHUNK_ROWS // 32 else 2)
        self._chunk_rows = min(max(ample, 2 * first_pass.n_positive), _MOST_CHUNK_ROWS)

    def _affordable(self, n_chunks: int) -> int:
        """Up to that many chunks' rows, as the threads share a fixed number of them."""
        return CHUNK_ROWS * min(n_chunks, _MOST_THREADS // self._n_threads)

    def _fold(self, step: str, work: Any, combine: Callable[[Any, Any], Any]) -> Folded | None:
        combine, n_threads = partial(combine_folded, combine), self._n_threads
        n_each = max(1, n_threads // len(self._plan.scored))
        pieces = cut_into_pieces(self._plan, self._marked, self._chunk_rows, n_each)
        if self._on_cluster:
            import dask

            delayed = [dask.delayed(piece, traverse=False) for piece in pieces]
            return fold_delayed(delayed, partial(_on_worker, work), combine)
        with Progress(step, sum(self.account.n_rows), self._progress) as bar:
            return fold_on_threads(pieces, partial(work, advance=bar.advance), combine, n_threads)


def _on_worker(work: Callable[[Piece], Folded], piece: Any) -> Folded:
    file = piece.part.sheet.file
    if not file.path.is_file() or file.path.stat().st_size != file.stamp.size:
        raise FileError(
            f"A worker does not find the same file at {file.path}. Keep the files where every "
            "worker sees them under one path."
        )
    return work(piece)


@contextmanager
def connected(scheduler: str | None) -> Iterator[None]:
    """Make the cluster at that address Dask's scheduler for a while."""
    if scheduler is None:
        yield
        return
    require("A scheduler", "dask", "distributed")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise FileError(
            f"--scheduler is {scheduler!r}, which cannot be reached: {error}"
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
        except TimeoutError:
            raise FileError(f"The scheduler at {scheduler} has no workers. Start some.") from None
        yield
