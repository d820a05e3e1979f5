"""`cross_evaluate`: scikit-learn estimators, fitted and judged on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol, Unpack, overload

import numpy as np

from fastroc.inference.cross_validation.folds import (
    Responses,
    Split,
    check_estimator,
    fit_and_respond,
    make_splits,
    overlaps,
)
from fastroc.inference.cross_validation.results import CrossComparison, CrossEvaluation, Design
from fastroc.inference.evaluation import evaluate
from fastroc.inference.options import FoldKeywords, Options, check_keywords
from fastroc.inference.results import Evaluation
from fastroc.inputs.arrays import ArrayLike, with_gaps
from fastroc.inputs.cases import Column, read_truth, select_rows
from fastroc.inputs.groups import encode_groups
from fastroc.inputs.scores import as_threshold
from fastroc.kernels.runtime import Array
from fastroc.progress import Progress
from fastroc.ranking.metric import Metric, RankingMetric
from fastroc.ranking.names import names_in, select


class Classifier(Protocol):
    def fit(self, X: Any, y: Any) -> Any: ...


@overload
def cross_evaluate(
    estimators: Mapping[str, Any],
    X: Any,
    y: ArrayLike,
    cv: Any = 5,
    groups: ArrayLike = None,
    **options: Unpack[FoldKeywords],
) -> CrossComparison: ...
@overload
def cross_evaluate(
    estimators: Classifier,
    X: Any,
    y: ArrayLike,
    cv: Any = 5,
    groups: ArrayLike = None,
    **options: Unpack[FoldKeywords],
) -> CrossEvaluation: ...
def cross_evaluate(
    estimators: Any,
    X: Any,
    y: ArrayLike,
    cv: Any = 5,
    groups: ArrayLike = None,
    **options: Unpack[FoldKeywords],
) -> CrossComparison | CrossEvaluation:
    """Cross-validate classifiers on the same folds, with corrected intervals and tests.

    Args:
        estimators: scikit-learn classifiers by name, or just one. Clones of them are fitted.
        X: Whatever they take: an array, a data frame, a sparse matrix or a precomputed kernel.
        y: Two classes. A row with a missing label is neither trained nor tested on.
        cv: A splitter, (train, test) pairs of row positions, or a number of stratified folds.
        groups: Each row's scaffold, patient or the like, for the splitter. Where `cv` is a
            number, the folds keep each group whole.
        **options: As for `evaluate`, with these differences. `threshold` applies to the positive
            class's probability, or to the margin where there is none; without it, metrics such
            as "f1" judge `predict`. `sample_weight` weighs the metrics, not the fits. `n_jobs`
            is the number of fits at a time, by default 1. `n_resamples`, by default 0, `method`,
            `stratify` and `random_state` are for the intervals within each fold.
    """
    from sklearn.utils import indexable
    from sklearn.utils.parallel import Parallel, delayed

    check_keywords("cross_evaluate", options, FoldKeywords)
    given: dict[str, Any] = {"n_resamples": 0, **options, "metrics": None}
    checked, named = Options(**given), _named(estimators)
    metrics = _metrics(options.get("metrics"), checked)
    thresholds = [
        None if threshold is None else as_threshold(threshold, None)
        for threshold in checked.by_model("threshold", list(named))
    ]
    rows = _read_rows(y, checked)
    features, _ = indexable(X, rows.labels)
    codes = None if groups is None else encode_groups(groups, "groups", len(rows.labels)).codes
    splits = [
        Split(train[rows.labelled[train]], test[rows.labelled[test]])
        for train, test in make_splits(
            cv, features, rows.labels, None if groups is None else np.ravel(groups)
        )
    ]
    if not (usable := [number for number, split in enumerate(splits) if rows.can_judge(split)]):
        raise ValueError(
            "No split of cv has both classes among its training rows and among its test rows. "
            "Use fewer, larger or stratified folds."
        )

    calls = None if all(isinstance(m, RankingMetric) for m in metrics) else "predict"
    calls = calls if checked.threshold is None else "threshold"
    tasks = [(*model, fold) for model in zip(named, thresholds, strict=True) for fold in usable]
    checked.check_room(len(tasks))
    n_jobs = checked.n_jobs and min(checked.n_jobs, len(tasks))  # Each is a process.
    fit = delayed(fit_and_respond)
    folds: dict[str, list[Evaluation | None]] = {name: [None] * len(splits) for name in named}
    with (
        Progress("Fitting", len(tasks), checked.progress) as progress,
        Parallel(n_jobs, return_as="generator") as parallel,
    ):
        responses = parallel(
            fit(named[name], features, rows.labels, splits[fold], rows.pos_label, calls)
            for name, _, fold in tasks
        )
        for (name, threshold, fold), found in zip(tasks, responses, strict=True):
            test = splits[fold].test
            folds[name][fold] = _judge(name, found, threshold, rows, test, metrics, checked)
            progress.advance(1)

    design = Design(
        splits=splits,
        size_ratio=sum(len(splits[k].test) for k in usable)
        / sum(len(splits[k].train) for k in usable),
        n=int(rows.labelled.sum()),
        n_positive=int(rows.positive.sum()),
        n_omitted=int((~rows.labelled).sum()),
        pos_label=rows.pos_label,
        n_leaking=0 if codes is None else sum(overlaps(split, codes) for split in splits),
    )
    each = {name: CrossEvaluation(name, found, design) for name, found in folds.items()}
    return CrossComparison(each) if isinstance(estimators, Mapping) else next(iter(each.values()))


def _named(estimators: Any) -> dict[str, Any]:
    given = (
        estimators if isinstance(estimators, Mapping) else {type(estimators).__name__: estimators}
    )
    named = {str(name): estimator for name, estimator in given.items()}
    if not 0 < len(named) == len(given):
        raise ValueError("estimators must hold one or more classifiers, each with its own name.")
    for name, estimator in named.items():
        check_estimator(name, estimator)
    return named


def _metrics(names: Any, options: Options) -> list[Metric]:
    """As `select`, but a threshold's metric may be named without one, to judge `predict`."""
    listed: list[Any] = [None] if names is None else names_in(names)
    weighted, has_threshold = options.sample_weight is not None, options.threshold is not None
    chosen = [
        metric
        for name in listed or [[]]
        for metric in select(name, has_threshold or name not in (None, "screen"), weighted)
    ]
    return list(dict.fromkeys(chosen))


@dataclass(frozen=True)
class _Rows:
    labels: Array  # As given, for the estimators. Rows without one borrow the negative class's.
    labelled: Array
    positive: Array
    weights: Array | None
    pos_label: Any

    def can_judge(self, split: Split) -> bool:
        test = split.test if self.weights is None else split.test[self.weights[split.test] > 0]
        return all(0 < self.positive[rows].sum() < len(rows) for rows in (split.train, test))


def _read_rows(y: ArrayLike, options: Options) -> _Rows:
    truth = read_truth(y, options.pos_label, name="y")
    positive, weights = truth.labels.mask(), None
    blank = Column(np.zeros(len(positive)))
    (cases,) = select_rows(truth, [blank], options.sample_weight, options.nan_policy)
    if not cases.has_both_classes:
        raise ValueError("y must have rows of both classes, and has not. Check it and pos_label.")
    if cases.weights is not None:
        weights = np.zeros(len(positive))
        weights[cases.of_rows(np.arange(len(positive)))] = cases.weights
    labels, labelled = with_gaps(y, "y")[0].ravel(), np.ones(len(positive), bool)
    if truth.unlabelled is not None:
        labelled = ~truth.unlabelled
        labels = np.where(labelled, labels, labels[[np.argmax(labelled & ~positive)]])
    if labels.dtype == object:  # scikit-learn takes no numbers as objects.
        labels = np.array(labels.tolist())
    return _Rows(labels, labelled, positive, weights, truth.pos_label)


def _judge(
    name: str,
    found: Responses,
    threshold: Any,
    rows: _Rows,
    test: Array,
    metrics: list[Metric],
    options: Options,
) -> Evaluation:
    def judged(scores: Array, ranking: bool, threshold: Any = None) -> Evaluation:
        return evaluate(
            rows.positive[test],
            scores,
            metrics=[m.name for m in metrics if isinstance(m, RankingMetric) == ranking] or None,
            threshold=threshold,
            sample_weight=None if rows.weights is None else rows.weights[test],
            nan_policy=options.nan_policy,
            confidence_level=options.confidence_level,
            method=options.method,
            stratify=options.stratify,
            n_resamples=options.n_resamples,
            random_state=options.seed,
            progress=False,
            name=name,
        )

    try:
        result = judged(found.ranking, ranking=True)
        if found.calling is not None:
            called = judged(found.calling, False, 1 if threshold is None else threshold)
            result = replace(called, metrics=called.metrics | result.metrics, curves=result.curves)
    except ValueError as error:
        error.add_note(f"These are the scores that {name!r} gave to a test fold.")
        raise
    chosen = {metric.name: result.metrics[metric.name] for metric in metrics}
    if threshold is None:
        result = replace(result, threshold=None, confusion={})
    return replace(result, metrics=chosen, pos_label=rows.pos_label)
