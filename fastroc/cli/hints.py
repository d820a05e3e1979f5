"""Options that a result suggests. They are pointed to, and never applied."""

from collections.abc import Iterator, Mapping

from fastroc.inference import Comparison, Evaluation, Targets

_RARE = 0.05
_EARLY_METRICS = ("ef@", "roc_ef@", "bedroc@", "rie@", "log_auc")


def hints(result: Evaluation | Comparison | Targets, columns: Mapping[str, str]) -> Iterator[str]:
    """`columns` gives each model's column of scores."""
    tables = _models_by_target(result)
    for name, column in columns.items():
        if "roc_auc" not in (model := tables[0][name]):
            break
        auc = model["roc_auc"]
        if isinstance(result, Targets) and len(tables) > 1:
            auc = result.mean("roc_auc", name)
        if auc.high < 0.5:
            remedy = (
                f"If low scores mean positive, pass --lower-is-better {column!r}"
                if model.greater_is_better
                else f"If high scores mean positive, drop --lower-is-better {column!r}"
            )
            yield f"The interval for the AUC of {name!r} lies wholly under 0.5. {remedy}."
    models = [next(iter(table.values())) for table in tables]
    share = sum(model.n_positive for model in models) / max(sum(m.n for m in models), 1)
    if share <= _RARE and not any(name.startswith(_EARLY_METRICS) for name in models[0]):
        yield (
            f"Only {100 * share:.2g}% of the rows are positive. --metric screen adds the "
            "enrichment factor and BEDROC, which judge the top of the ranking."
        )


def _models_by_target(result: Evaluation | Comparison | Targets) -> list[Mapping[str, Evaluation]]:
    if isinstance(result, Targets):
        return list(result.comparisons.values())
    return [result if isinstance(result, Comparison) else {result.name: result}]
