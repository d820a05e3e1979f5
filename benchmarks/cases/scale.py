"""Screens beyond memory, beside merely reading their rows twice."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks import campaigns
from benchmarks.campaigns import A_TENTH, JUDGING, NO_INTERVALS, READING, READING_TWICE, TENTH
from benchmarks.harness.model import Case, Contender, Draw, Section
from benchmarks.harness.targets import NoSlower

_NEAR_READING = NoSlower(3, READING)
_LINEAR = NoSlower(1.2, TENTH)


def _on_dask(power: int) -> Case:
    peers = [READING_TWICE, A_TENTH]
    name, inputs = f"Dask, 10^{power}", campaigns.generated
    return Case(name, 10**power, inputs, JUDGING, peers, _LINEAR, _NEAR_READING, launches=1)


def _on_disk(
    name: str, rows: int, inputs: Callable[[Draw], Any], ours: Contender = JUDGING
) -> Case:
    # The best of several, as the first may find the file gone from the page cache.
    return Case(name, rows, inputs, ours, [READING_TWICE], _NEAR_READING, launches=3)


SECTION = Section(
    key="scale",
    title="Screens beyond memory",
    description=(
        "AUC, average precision, EF at 1% and BEDROC with intervals from 2,000 resamples, for "
        f"{campaigns.N_ACTIVES:,} actives; int8 labels and float32 scores unless stated. "
        "Dask's chunks are generated on each pass, on its threaded scheduler. "
        "Files are in the page cache, and each time is the best of 3. "
        "Time is linear in the rows if it is no more than 10 times that of a tenth of them."
    ),
    position=75,
    cases=[
        *map(_on_dask, (7, 8, 9)),
        _on_disk("Parquet, 10^9, int64 and float64", 10**9, partial(campaigns.parquet, wide=True)),
        _on_disk("Parquet, 10^9", 10**9, campaigns.parquet),
        _on_disk("Parquet, 2 x 10^8", 2 * 10**8, campaigns.parquet),
        _on_disk("Parquet, 2 x 10^8, no intervals", 2 * 10**8, campaigns.parquet, NO_INTERVALS),
        _on_disk("memory-mapped, 2 x 10^8", 2 * 10**8, campaigns.memory_mapped),
    ],
)
