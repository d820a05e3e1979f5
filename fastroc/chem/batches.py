"""Runs RDKit over many structures in order, on worker processes where they pay."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from fastroc.chem.jobs import worker_count
from fastroc.chem.molecules import Molecules
from fastroc.chem.parsing import UnparsedWarning, require_rdkit
from fastroc.inputs.errors import warn
from fastroc.progress import Progress

Result = TypeVar("Result")

_SMALL_BATCH = 64
_BATCH_SECONDS = 0.1
_TRIAL_SECONDS = 0.05
_WORTH_STARTING_SECONDS = 1.0  # Starting workers takes about half a second.
_WORTH_WAKING_SECONDS = 0.2
_IDLE_SECONDS = 300  # How long joblib keeps its workers.
_MOST_NAMED = 10

_workers_wait_until = 0.0


def as_structures(source: Any) -> list[Any]:
    """A list of text, RDKit molecules, and None for whatever marks a missing value."""
    require_rdkit()
    if isinstance(source, Molecules):
        return source.structures
    if isinstance(source, str | bytes | os.PathLike):
        raise TypeError(
            f"Expected many molecules, not {str(source)[:80]!r}. Put one SMILES in a list, or "
            "read a file with read_molecules()."
        )
    is_column = isinstance(source, Iterable) and len(getattr(source, "shape", [0])) == 1
    if isinstance(source, Mapping | set) or not is_column:
        raise TypeError(f"Expected one column of molecules, not this {type(source).__name__}.")
    entries = source.to_pylist() if hasattr(source, "to_pylist") else source
    return [
        entry if type(entry) is str else _structure(row, entry) for row, entry in enumerate(entries)
    ]


def _structure(row: int, entry: Any) -> Any:
    if isinstance(entry, str):
        return str(entry)
    if isinstance(entry, bytes):
        return entry.decode(errors="replace")
    if hasattr(entry, "GetNumAtoms"):
        return entry
    is_nan = isinstance(entry, float | np.floating) and np.isnan(entry)
    if entry is None or is_nan or entry is np.ma.masked or type(entry).__name__ == "NAType":
        return None
    raise TypeError(
        f"Row {row} (counting from 0) holds {repr(entry)[:80]}, which is neither a SMILES nor an "
        "RDKit molecule."
    )


def run_batches(
    work: Callable[[list[Any]], tuple[Result, dict[int, str]]],
    structures: list[Any],
    keep: Callable[[slice, Result], None],
    label: str,
    n_jobs: int | None,
    progress: bool | str,
) -> dict[int, str]:
    """Call `keep` with each batch's rows and result, in order. Returns the failures by row."""
    n_workers = worker_count(n_jobs, progress)
    failures: dict[int, str] = {}
    with Progress(label, len(structures), progress) as bar:
        for rows, (result, failed) in _results(work, structures, n_workers):
            keep(rows, result)
            failures.update({rows.start + row: reason for row, reason in failed.items()})
            bar.advance(rows.stop - rows.start)
    return failures


def _results(
    work: Callable[[list[Any]], Result], structures: list[Any], n_workers: int
) -> Iterator[tuple[slice, Result]]:
    """Start here, and hand over to workers once the pace shows that much is left."""
    global _workers_wait_until
    n = len(structures)
    waiting = time.monotonic() < _workers_wait_until
    worthwhile = _WORTH_WAKING_SECONDS if waiting else _WORTH_STARTING_SECONDS
    # Sending a molecule that is already parsed costs more than its fingerprint.
    may_send = n_workers > 1 and all(entry is None or type(entry) is str for entry in structures)
    work([])  # Imports are no part of the pace.
    done, started = 0, time.perf_counter()
    while done < n:
        rows = slice(done, min(done + _SMALL_BATCH, n))
        yield rows, work(structures[rows])
        done, spent = rows.stop, time.perf_counter() - started
        left = spent / done * (n - done)
        if may_send and spent > _TRIAL_SECONDS and left > worthwhile:
            from joblib import Parallel, delayed

            size = max(1, int(done / spent * _BATCH_SECONDS))
            batches = [slice(start, min(start + size, n)) for start in range(done, n, size)]
            # Unlike multiprocessing's workers, loky's never run the calling script again.
            pool = Parallel(n_workers, backend="loky", return_as="generator", batch_size=1)
            results = pool(delayed(work)(structures[rows]) for rows in batches)
            yield from zip(batches, results, strict=True)
            _workers_wait_until = time.monotonic() + _IDLE_SECONDS
            return


def warn_unparsed(source: Any, n: int, failures: dict[int, str], consequence: str) -> None:
    if not failures:
        return
    rows = list(failures)[:_MOST_NAMED]
    more = f" and {len(failures) - len(rows):,} more" if len(failures) > len(rows) else ""
    plural = "s" if len(rows) > 1 else ""
    where = f"row{plural} {', '.join(map(str, rows))}{more} (counting from 0)"
    if isinstance(source, Molecules):
        lines = ", ".join(str(source.lines[row]) for row in rows)
        where += f", at line{plural} {lines} of {source.path}"
    warn(
        f"{len(failures):,} of {n:,} molecules did not parse: {where}. Row {rows[0]}: "
        f"{failures[rows[0]]}. {consequence}",
        UnparsedWarning,
    )
