"""The methods paragraph: what was computed and how, as a paper would say it."""

import math
from collections.abc import Iterator

import fastroc
from fastroc.inference import CrossComparison, Difference, Evaluation, Targets, ThresholdChoice
from fastroc.inference.options import Resampling
from fastroc.inference.results import Result
from fastroc.plots.style import percent
from fastroc.plots.subjects import runs_of, simplest
from fastroc.ranking.metric import RankingMetric
from fastroc.ranking.names import parse
from fastroc.screening.results import Screen

_STRAIGHT = "the ROC curve runs straight through tied scores"
_MEAN_RANK = "tied rows share the mean weight of their ranks in BEDROC and RIE"
_TIES = {
    "roc_auc": "a tie between a positive and a negative counts half in the AUC",
    "average_precision": "tied rows are called together in average precision",
    "ef": "a tie across an enrichment factor's cut counts pro rata",
    "bedroc": _MEAN_RANK,
    "rie": _MEAN_RANK,
    **dict.fromkeys(("partial_auc", "log_auc", "roc_ef"), _STRAIGHT),
}
_INTERVALS = {
    "beta": (
        "quantiles of a beta distribution over the metric's range, matched to the bootstrap "
        "standard error and widened to allow for a case that the sample missed and for the "
        "replicates' mean drift from the value"
    ),
    "percentile": "percentile bootstrap intervals",
    "bca": "bias-corrected and accelerated (BCa) bootstrap intervals",
    "delong": "normal intervals from DeLong's variance",
}


def methods(result: Result) -> str:
    subject = simplest(result)
    sentences = [f"Metrics were computed with fastroc {fastroc.__version__}."]
    if isinstance(subject, ThresholdChoice):
        return " ".join([*sentences, *_of_choice(subject)])
    runs = runs_of(subject)
    models = [model for each in runs.values() for model in each]
    if isinstance(result, Screen):
        sentences[:0] = _of_screen(result)
    if isinstance(subject, CrossComparison):
        sentences += [*_scoring(models), *_of_folds(subject, models[0].resampling)]
    elif isinstance(subject, Targets):
        sentences += [*_scoring(models), *_intervals(models), *_bands(models)]
        sentences += _of_targets(subject)
    else:
        if not isinstance(subject, Screen):
            sentences.append(_rows(models[0]))
        sentences += [*_scoring(models), *_intervals(models)]
        if isinstance(subject, Screen):
            sentences.append("Values, and the ends of any interval, are means over the repeats.")
        else:
            sentences += _bands(models)
            sentences += _tests(getattr(subject, "differences", []), models[0].resampling)
    return " ".join(sentences)


def _rows(model: Evaluation | ThresholdChoice) -> str:
    omitted = f", after {model.n_omitted:,} were left out" if model.n_omitted else ""
    return f"They rest on {model.n:,} rows, {model.n_positive:,} of them positive{omitted}."


def _scoring(models: list[Evaluation]) -> Iterator[str]:
    first = models[0]
    by_name = {model.name: model for model in models}
    lower = [name for name, model in by_name.items() if not model.greater_is_better]
    if lower:
        whose = "" if len(lower) == len(by_name) else f" for {', '.join(lower)}"
        yield f"Lower scores rank first{whose}."
    if first.weighted:
        yield "Rows carry sampling weights."
    if any(model.n_ranked_last for model in models):
        yield "Rows without a score were ranked last, tied."
    if any(model.omitted.no_score for model in models):
        yield "Rows with a missing score were left out."
    if first.threshold is not None:
        rules = {name: _rule(model) for name, model in by_name.items()}
        each = ", ".join(f"{rule} ({name})" for name, rule in rules.items())
        rule = _rule(first) if len(set(rules.values())) == 1 else each
        yield f"A row was called positive at a score {rule}."
    ties = dict.fromkeys(_TIES[base] for m in first if (base := m.partition("@")[0]) in _TIES)
    if ties:
        yield f"Ties were not broken: {'; '.join(ties)}."
    elif any(isinstance(parse(metric), RankingMetric) for metric in first):
        yield "Ties were not broken."


def _rule(model: Evaluation | ThresholdChoice) -> str:
    return f"of {model.threshold} or {'more' if model.greater_is_better else 'less'}"


def _intervals(models: list[Evaluation]) -> Iterator[str]:
    models = [model for model in models if model.curves]
    estimates = [e for model in models for e in (*model.values(), *model.confusion.values())]
    used = {estimate.method for estimate in estimates if estimate.method}
    if not used:
        yield "No confidence intervals were computed for single evaluations."
        return
    options = models[0].resampling
    level = percent(options.confidence_level)
    if "delong" in used:
        yield f"The AUC's {level} confidence intervals are {_INTERVALS['delong']}."
    for method in sorted(used - {"delong"}):
        which = "Other" if "delong" in used else "The"
        yield f"{which} {level} confidence intervals are {_INTERVALS[method]}."
        if method == "beta" and "ks" in models[0]:
            yield "The lower limit of KS allows for the upward bias of a maximum."
        if method == "beta" and options.n_groups is not None:
            yield "The standard error was enlarged to allow for the limited number of groups."
    if options.n_resamples:
        yield _scheme([model.resampling for model in models])


def _bands(models: list[Evaluation]) -> Iterator[str]:
    if any(model.curves and model.curves.has_bands for model in models):
        yield "Where a curve has a band, it is a pointwise bootstrap band."


def _scheme(each: list[Resampling]) -> str:
    options = each[0]
    if options.n_groups is not None:
        drawn = f"{options.n_groups:,} whole groups"
        if len({other.n_groups for other in each}) > 1:
            drawn = "whole groups"
    elif len({other.stratified for other in each}) > 1:
        drawn = "the rows, stratified by class where one class is small"
    else:
        drawn = f"the rows, {'' if options.stratified else 'not '}stratified by class"
    return f"The bootstrap drew {options.n_resamples:,} resamples of {drawn} (seed {options.seed})."


def _tests(differences: list[Difference], options: Resampling) -> Iterator[str]:
    tested = [found for found in differences if not math.isnan(found.pvalue)]
    if not tested:
        return
    by_delong = [options.method == "delong" and found.metric == "roc_auc" for found in tested]
    if any(by_delong):
        yield "AUCs were compared by DeLong's paired two-sided test."
    if not all(by_delong):
        yield (
            f"{'Other metrics' if any(by_delong) else 'Models'} were compared on the same "
            "resamples, by two-sided t tests on the paired bootstrap standard error, enlarged "
            "to allow for a small class and for a case that the sample missed. The degrees of "
            "freedom are the smaller class's effective size less one."
        )
        if any(found.method == "t" for found in tested):
            yield "The same t distribution gives the intervals of those differences."
    yield from _holm(differences)


def _holm(differences: list[Difference]) -> Iterator[str]:
    if len({(found.a, found.b) for found in differences}) > 1:
        yield "Holm's method adjusted the p-values over the pairs of models, within each metric."


def _of_targets(result: Targets) -> Iterator[str]:
    n_defined = len(result) - result.n_undefined
    yield (
        f"Each target was evaluated separately. Means are unweighted, over the {n_defined:,} "
        "with both classes, and have Student's t intervals across them."
    )
    if result.differences:
        yield "Methods were compared by paired two-sided t tests across the targets."
        yield from _holm(result.differences)


def _of_folds(result: CrossComparison, options: Resampling) -> Iterator[str]:
    design = result.design
    yield (
        f"Values are means over {len(design.splits):,} cross-validation folds of {design.n:,} "
        f"rows, {design.n_positive:,} of them positive. Their {percent(options.confidence_level)} "
        "confidence intervals are t intervals with Nadeau and Bengio's correction for shared "
        "training rows. Mean curves average the folds' heights."
    )
    if n_undefined := next(iter(result.values())).n_undefined:
        yield f"Folds that lack a class ({n_undefined:,}) are in no mean."
    if result.differences:
        yield "Models were compared by paired two-sided t tests with the same correction."
        yield from _holm(result.differences)


def _of_screen(result: Screen) -> Iterator[str]:
    library, n_repeats = result.library, len(result.searches)
    seed = result.first.resampling.seed
    drawn = result.query_file is None
    origin = f"drawn from the actives with seed {seed}" if drawn else "given separately"
    kinds = "; ".join(str(each.settings) for each in library.actives.fingerprints.values())
    yield (
        f"{len(library.actives.ids):,} actives and {len(library.decoys.ids):,} decoys were ranked "
        f"by Tanimoto similarity to the nearest query ({len(result.searches[0].queries):,}, "
        f"{origin}), on fingerprints ({kinds}). Queries and their copies "
        "were left out of the evaluation."
    )
    if n_repeats > 1:
        yield f"The queries were drawn {n_repeats:,} times, and each repeat was evaluated alone."


def _of_choice(result: ThresholdChoice) -> Iterator[str]:
    options = result.resampling
    yield _rows(result)
    if result.weighted:
        yield "Rows carry sampling weights."
    if result.n_ranked_last:
        yield "Rows without a score were never called positive."
    yield (
        f"The threshold was chosen for {result.objective}: a row is called positive at a score "
        f"{_rule(result)}, and tied rows are called together."
    )
    if (prevalence := result.objective.prevalence) is not None:
        yield f"Figures are for a prevalence of {percent(float(prevalence))}."
    yield "Apparent figures come from the rows that it was chosen on."
    if options.n_resamples:
        yield _scheme([options])
        yield (
            "In each, the threshold was chosen again and tried on the rows not drawn. Out-of-bag "
            f"figures pool those counts, and their ranges hold the central "
            f"{percent(options.confidence_level)} of the resamples."
        )
    if result.low < result.high:
        yield (
            "The threshold's interval is the percentile interval of the choices, widened to the "
            "next positive's score."
        )
