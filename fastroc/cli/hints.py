"""Options that a result suggests. They are pointed to, and never applied."""

from collections.abc import Iterator, Mapping
from typing import Any

_RARE = 0.05
_EARLY_METRICS = ("ef@", "roc_ef@", "bedroc@", "rie@", "log_auc")


def hints(result: Mapping[str, Any], columns: Mapping[str, str]) -> Iterator[str]:
    """`result` is a result's `to_dict()`, and `columns` gives each model's column of scores."""
    tables = [found["models"] for found in result.get("targets", {"": result}).values()]
    for name, column in columns.items():
        metrics = result["mean"][name] if len(tables) > 1 else tables[0][name]["metrics"]
        high = metrics.get("roc_auc", {}).get("high")
        if high is not None and high < 0.5:
            remedy = (
                f"If low scores mean positive, pass --lower-is-better {column!r}"
                if tables[0][name]["greater_is_better"]
                else f"If high scores mean positive, drop --lower-is-better {column!r}"
            )
            yield f"The interval for the AUC of {name!r} lies wholly under 0.5. {remedy}."
    models = [next(iter(table.values())) for table in tables]
    share = sum(model["n_positive"] for model in models) / max(sum(m["n"] for m in models), 1)
    if share <= _RARE and not any(name.startswith(_EARLY_METRICS) for name in models[0]["metrics"]):
        yield (
            f"Only {100 * share:.2g}% of the rows are positive. --metric screen adds the "
            "enrichment factor and BEDROC, which judge the top of the ranking."
        )
