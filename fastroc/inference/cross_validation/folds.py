"""Splitting rows into folds, and fitting one scikit-learn estimator on one of them."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from fastroc.kernels.runtime import Array


class Split(NamedTuple):
    train: Array
    test: Array


class Responses(NamedTuple):
    """What a fitted estimator says of the test rows. Higher is always more positive."""

    ranking: Array
    calling: Array | None  # What the threshold applies to, or else the predicted class as 0 or 1.


def make_splits(cv: Any, features: Any, labels: Array, groups: Array | None) -> list[Split]:
    from sklearn.model_selection import StratifiedGroupKFold, check_cv

    if groups is not None and (cv is None or isinstance(cv, Integral)):
        cv = StratifiedGroupKFold(5 if cv is None else cv)
    rows = np.arange(len(labels))
    pairs = check_cv(cv, labels, classifier=True).split(features, labels, groups)
    splits = []
    for number, pair in enumerate(pairs):
        try:
            split = Split(*(rows[np.asarray(side)] if len(side) else rows[:0] for side in pair))
        except (IndexError, TypeError) as error:
            raise ValueError(
                f"Split {number} of cv must be a pair (train, test) of positions among the "
                f"{len(rows):,} rows: {error}."
            ) from error
        if overlaps(split, rows):
            raise ValueError(f"Split {number} of cv tests on rows that it trains on. Part them.")
        splits.append(split)
    if not splits:
        raise ValueError("cv gave no splits. If it is a generator, it may have been used up.")
    return splits


def overlaps(split: Split, codes: Array) -> bool:
    return bool(np.isin(codes[split.test], codes[split.train]).any())


def check_estimator(name: str, estimator: Any) -> None:
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise ValueError(
            f"estimators has {name!r}, which is no scikit-learn estimator. Pass an instance, such "
            "as LogisticRegression(); for scores that are already made, use fastroc.compare."
        )
    if not (hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")):
        raise ValueError(
            f"estimators has {name!r}, with neither decision_function nor predict_proba, so it "
            "ranks no rows. Pass a classifier that has one."
        )


def fit_and_respond(
    estimator: Any, features: Any, labels: Array, split: Split, pos_label: Any, calls: str | None
) -> Responses:
    """`calls` says how rows are called positive, if at all: by "threshold" or by "predict"."""
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing, get_tags

    train, test = (_safe_indexing(features, rows) for rows in split)
    if get_tags(estimator).input_tags.pairwise:
        if getattr(features, "shape", None) != (len(labels), len(labels)):
            raise ValueError("X must be a square array for a precomputed kernel or distance.")
        train, test = (_safe_indexing(rows, split.train, axis=1) for rows in (train, test))
    fitted = clone(estimator)
    fitted.fit(train, labels[split.train])
    column = list(fitted.classes_).index(pos_label)

    # Margins come first, as in scikit-learn's scorers: probabilities round to ties at 0 and 1.
    by_margin = hasattr(fitted, "decision_function")
    ranking = np.asarray((fitted.decision_function if by_margin else fitted.predict_proba)(test))
    ranking = ranking[:, column] if ranking.ndim == 2 else ranking if column else -ranking
    if calls == "predict":
        return Responses(ranking, (np.asarray(fitted.predict(test)) == pos_label).astype(float))
    if calls and by_margin and hasattr(fitted, "predict_proba"):
        return Responses(ranking, np.asarray(fitted.predict_proba(test))[:, column])
    return Responses(ranking, ranking if calls else None)
