"""Screens too large for memory, fastroc's ways to judge them, and reading them for comparison."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness.model import Answer, Call, Contender, Draw

N_ACTIVES = 100_000
READING = "reading twice"
TENTH = "10 x a tenth"
_CHUNK_ROWS = 1 << 22
_RESAMPLES = 2000
_METRICS = ["roc_auc", "average_precision", "ef@0.01", "bedroc@20"]


class Campaign(NamedTuple):
    """Labels of int8 and scores of float32, unless stated."""

    labels: Any
    scores: Any
    path: Path | None = None


def generated(draw: Draw, dtype: Any = np.float32) -> Campaign:
    """Dask arrays, whose chunks are drawn afresh on every pass."""
    import dask.array as da

    spacing = max(draw.rows // N_ACTIVES, 10)
    chunks = da.core.normalize_chunks(_CHUNK_ROWS, (draw.rows,))
    labels = da.map_blocks(partial(_labels, spacing), chunks=chunks, meta=np.empty(0, np.int8))
    noise = da.random.default_rng(draw.seed).standard_normal(draw.rows, chunks, dtype=dtype)
    return Campaign(labels, noise + labels * np.float32(1.5))


def _labels(spacing: int, block_info: dict[Any, Any]) -> Any:
    ((start, stop),) = block_info[None]["array-location"]
    labels = np.zeros(stop - start, np.int8)
    labels[-start % spacing :: spacing] = 1
    return labels


def memory_mapped(draw: Draw) -> Campaign:
    paths = [draw.directory / f"{name}-{draw.rows}-{draw.seed}.npy" for name in ("y", "s")]
    if not paths[0].exists():  # A peer's process finds them written.
        labels, scores, _ = generated(draw)
        for path, column in zip(paths, (labels, scores), strict=True):
            column.store(np.lib.format.open_memmap(path, "w+", column.dtype, column.shape))
    return Campaign(np.load(paths[0], "r"), np.load(paths[1], "r"))


def parquet(draw: Draw, wide: bool = False) -> Campaign:
    """If `wide`, with int64 labels and float64 scores, as pandas would write them."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    path = draw.directory / f"{draw.rows}-{draw.seed}-{wide}.parquet"
    campaign = generated(draw, np.float64 if wide else np.float32)._replace(path=path)
    if not path.exists():
        kinds = (pa.int64(), pa.float64()) if wide else (pa.int8(), pa.float32())
        schema = pa.schema(zip(("active", "score"), kinds, strict=True))
        with pq.ParquetWriter(path, schema, use_dictionary=["active"]) as writer:
            for columns in _computed_chunks(campaign):
                writer.write_table(pa.table(columns, schema=schema))
    return campaign


def _computed_chunks(campaign: Campaign) -> Iterator[list[Any]]:
    for labels, scores in zip(campaign.labels.blocks, campaign.scores.blocks, strict=True):
        yield [labels.compute(), scores.compute()]


def _judge(n_resamples: int, campaign: Campaign) -> Any:
    import fastroc

    options: dict[str, Any] = {"metrics": _METRICS, "n_resamples": n_resamples, "progress": False}
    if campaign.path:
        return fastroc.evaluate_files(campaign.path, label="active", score="score", **options)
    return fastroc.evaluate(campaign.labels, campaign.scores, **options)


def _read_twice(campaign: Campaign) -> int:
    """On every core, as fastroc does. Returns the number of rows."""
    if campaign.path:
        read = _read_parquet
    else:
        read = _read_maps if isinstance(campaign.labels, np.memmap) else _read_dask
    read(campaign)
    return read(campaign)


def _read_dask(campaign: Campaign) -> int:
    import dask.array as da

    lengths = da.map_blocks(
        lambda labels, _: np.array([len(labels)]), *campaign[:2], chunks=(1,), dtype=int
    )
    return int(lengths.sum().compute())


def _read_maps(campaign: Campaign) -> int:
    def copy(start: int) -> int:
        return min(len(np.array(each[start : start + _CHUNK_ROWS])) for each in campaign[:2])

    return _on_threads(copy, range(0, len(campaign.labels), _CHUNK_ROWS))


def _read_parquet(campaign: Campaign) -> int:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(campaign.path)

    def decode(group: int) -> int:
        with pq.ParquetFile(campaign.path, metadata=metadata) as file:
            return len(file.read_row_group(group, use_threads=False))

    return _on_threads(decode, range(metadata.num_row_groups))


def _on_threads(read: Callable[[int], int], tasks: range) -> int:
    from fastroc.kernels.runtime import thread_count

    with ThreadPoolExecutor(thread_count(None)) as pool:
        return sum(pool.map(read, tasks))


def _prepare_judging(n_resamples: int, campaign: Campaign) -> Call:
    """Imports and kernels are loaded beforehand."""
    with TemporaryDirectory() as folder:
        make = parquet if campaign.path else generated
        _judge(32, make(Draw(min(len(campaign.labels), 10**6), 0, Path(folder))))
    return partial(_judge, n_resamples, campaign)


def _prepare_tenth(campaign: Campaign) -> Call:
    return _prepare_judging(_RESAMPLES, generated(Draw(len(campaign.labels) // 10, 0, Path())))


def _prepare_reading(campaign: Campaign) -> Call:
    return partial(_read_twice, campaign)


def _of_evaluation(evaluation: Any) -> Answer:
    auc = evaluation["roc_auc"].value
    return {"roc_auc": auc, "rows": evaluation.n, "actives": evaluation.n_positive}


def _of_tenth(evaluation: Any) -> Answer:
    return {"actives": evaluation.n_positive}


def _of_reading(n_rows: int) -> Answer:
    return {"rows": n_rows}


JUDGING = Contender("fastroc", partial(_prepare_judging, _RESAMPLES), _of_evaluation)
NO_INTERVALS = Contender("fastroc", partial(_prepare_judging, 0), _of_evaluation)
READING_TWICE = Contender(
    READING, _prepare_reading, _of_reading, note="it computes nothing, so only rows are compared"
)
A_TENTH = Contender(
    TENTH,
    _prepare_tenth,
    _of_tenth,
    scale=10,
    note="fastroc on a tenth of the rows with as many actives; only that number is compared",
)
