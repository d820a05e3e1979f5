"""A result as CSV, with a row for each figure."""

import csv
import io
from collections.abc import Iterator
from typing import Any

Row = dict[str, Any]

_LEADING = ("kind", "repeat", "target", "model", "versus", "metric", "value", "low", "high")


def as_csv(result: Row) -> str:
    """`result` is a result's `to_dict()`."""
    from fastroc.files.outputs import inert

    rows = list(_rows(result))
    names = dict.fromkeys(name for row in rows for name in row)
    header = [name for name in _LEADING if name in names]
    header += [name for name in names if name not in (*_LEADING, "note")] + ["note"]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow(inert(c) if isinstance(c, str) else c for c in map(row.get, header))
    return text.getvalue()


def _rows(result: Row) -> Iterator[Row]:
    for name, model in result.get("models", {}).items():
        counts = {key: model[key] for key in ("n", "n_positive", "n_omitted", "n_ranked_last")}
        for kind, figures in (("metric", model["metrics"]), ("count", model["confusion"])):
            for metric, estimate in figures.items():
                yield {"kind": kind, "model": name, "metric": metric, **estimate, **counts}
    for target, found in result.get("targets", {}).items():
        yield from ({"target": target, **row} for row in _rows(found))
    for repeat, found in enumerate(result.get("repeats", []), 1):
        yield from ({"repeat": repeat, **row} for row in _rows(found))
    over_repeats = result.get("over_repeats", {})
    for name, means in (result.get("mean", {}) | over_repeats.get("models", {})).items():
        for metric, mean in means.items():
            yield _renamed({"kind": "mean", "model": name, "metric": metric, **mean})
    kind = "difference" if "models" in result else "mean difference"
    for difference in [*result.get("differences", []), *over_repeats.get("differences", [])]:
        yield _renamed({"kind": kind, **difference})


def _renamed(row: Row) -> Row:
    return {{"a": "model", "b": "versus", "mean": "value"}.get(k, k): v for k, v in row.items()}
