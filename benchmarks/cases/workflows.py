"""`evaluate_targets`, `choose_threshold` and `cross_evaluate`, against the loops they replace."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.contenders import SKLEARN
from benchmarks.harness.model import Answer, Call, Case, Contender, Draw, Section
from benchmarks.harness.targets import Faster
from benchmarks.samples import SEPARATION, Binary, Floats, Sample

RESAMPLES = 2_000
ROWS_A_TARGET = 100
_METRICS = ["roc_auc", "average_precision"]
_ROWS = Binary(prevalence=0.3)
_FEATURES = 10


class Stacked(NamedTuple):
    labels: NDArray[np.int64]
    scores: Floats
    targets: NDArray[np.int64]


def _stacked(draw: Draw) -> Stacked:
    labels, scores, _ = _ROWS(draw)
    targets = np.random.default_rng(draw.seed).permutation(draw.rows) // ROWS_A_TARGET
    return Stacked(labels, scores, targets)


def _evaluate_targets(n_resamples: int, rows: Stacked) -> Call:
    from fastroc import evaluate_targets

    return partial(evaluate_targets, *rows, n_resamples=n_resamples)


def _read_targets(result: Any) -> Answer:
    return {"values": [[target[name].value for name in _METRICS] for target in result.values()]}


def _loop_over_targets(n_resamples: int, rows: Stacked) -> Call:
    from sklearn.metrics import average_precision_score, roc_auc_score

    def both(labels: NDArray[np.int64], scores: Floats) -> list[float]:
        return [roc_auc_score(labels, scores), average_precision_score(labels, scores)]

    def loop() -> list[list[list[float]]]:
        rng, found = np.random.default_rng(0), []
        for own in np.argsort(rows.targets).reshape(-1, ROWS_A_TARGET):
            samples = [own, *(rng.choice(own, len(own)) for _ in range(n_resamples))]
            found.append([both(rows.labels[drawn], rows.scores[drawn]) for drawn in samples])
        return found

    return loop


def _read_target_loop(found: list[list[list[float]]]) -> Answer:
    return {"values": [samples[0] for samples in found]}


def _choose_threshold(n_resamples: int, rows: Sample) -> Call:
    from fastroc import choose_threshold

    return partial(choose_threshold, rows.labels, rows.scores, n_resamples=n_resamples)


def _read_choice(choice: Any) -> Answer:
    return {"youden": choice.apparent["youden"]}


def _loop_over_choices(n_resamples: int, rows: Sample) -> Call:
    from sklearn.metrics import roc_curve

    labels, scores = rows.labels, rows.scores

    def youden(chosen_on: Any, tried_on: Any) -> float:
        fpr, tpr, thresholds = roc_curve(labels[chosen_on], scores[chosen_on])
        called = scores[tried_on] >= thresholds[np.argmax(tpr - fpr)]
        positive = labels[tried_on] == 1
        return float(called[positive].mean() - called[~positive].mean())

    def loop() -> list[float]:
        rng, n = np.random.default_rng(0), len(labels)
        draws = (rng.integers(n, size=n) for _ in range(n_resamples))
        unseen = [youden(drawn, np.bincount(drawn, minlength=n) == 0) for drawn in draws]
        return [youden(slice(None), slice(None)), *unseen]

    return loop


def _read_choice_loop(found: list[float]) -> Answer:
    return {"youden": found[0]}


def _features(draw: Draw) -> tuple[Floats, NDArray[np.int64]]:
    labels = _ROWS(draw).labels
    noise = np.random.default_rng([draw.seed, 1]).standard_normal((draw.rows, _FEATURES))
    return noise + SEPARATION / np.sqrt(_FEATURES) * labels[:, None], labels


def _models_and_folds() -> tuple[dict[str, Any], Any]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import RepeatedStratifiedKFold
    from sklearn.naive_bayes import GaussianNB

    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
    return {"logistic": LogisticRegression(), "bayes": GaussianNB()}, folds


def _cross_evaluate(rows: tuple[Floats, NDArray[np.int64]]) -> Call:
    from fastroc import cross_evaluate

    models, folds = _models_and_folds()
    return partial(cross_evaluate, models, *rows, folds)


def _read_folds(result: Any) -> Answer:
    return {name: [model.per_fold(name) for model in result.values()] for name in _METRICS}


def _cross_validate(rows: tuple[Floats, NDArray[np.int64]]) -> Call:
    from sklearn.model_selection import cross_validate

    models, folds = _models_and_folds()
    return lambda: [cross_validate(m, *rows, cv=folds, scoring=_METRICS) for m in models.values()]


def _read_validations(found: list[dict[str, Floats]]) -> Answer:
    return {name: [model[f"test_{name}"] for model in found] for name in _METRICS}


def _scaled(
    loop: Callable[[int, Any], Call], read: Callable[[Any], Answer], timed: int
) -> Contender:
    note = f"scaled up from {timed} of the resamples"
    return Contender(SKLEARN, partial(loop, timed), read, (RESAMPLES + 1) / (timed + 1), note)


SECTION = Section(
    key="workflows",
    title="Targets, thresholds and folds",
    description=(
        f"30% of the rows are positive, and bootstraps take {RESAMPLES:,} resamples. Targets and "
        "folds get AUC and average precision. scikit-learn is a loop over targets and resamples; "
        "a loop that chooses Youden's threshold from `roc_curve` and tries it out of bag; and "
        "`cross_validate`. Cross-validation fits a logistic regression and naive Bayes to "
        f"{_FEATURES} features, and both times include the fits."
    ),
    position=47,
    cases=[
        Case(
            f"evaluate_targets, 1,000 targets of {ROWS_A_TARGET} rows, values only",
            1_000 * ROWS_A_TARGET,
            _stacked,
            Contender("fastroc", partial(_evaluate_targets, 0), _read_targets),
            [Contender(SKLEARN, partial(_loop_over_targets, 0), _read_target_loop)],
            Faster(10),
        ),
        Case(
            f"evaluate_targets, 1,000 targets of {ROWS_A_TARGET} rows, intervals",
            1_000 * ROWS_A_TARGET,
            _stacked,
            Contender("fastroc", partial(_evaluate_targets, RESAMPLES), _read_targets),
            [_scaled(_loop_over_targets, _read_target_loop, timed=2)],
            Faster(150),
        ),
        *(
            Case(
                f"choose_threshold, {name} rows",
                rows,
                _ROWS,
                Contender("fastroc", partial(_choose_threshold, RESAMPLES), _read_choice),
                [_scaled(_loop_over_choices, _read_choice_loop, timed)],
                Faster(150),
            )
            for name, rows, timed in [("5,000", 5_000, 100), ("10^5", 10**5, 20)]
        ),
        Case(
            "cross_evaluate, 2 models, 5 x 5 folds, 5,000 rows",
            5_000,
            _features,
            Contender("fastroc", _cross_evaluate, _read_folds),
            [Contender(SKLEARN, _cross_validate, _read_validations)],
            Faster(1),
        ),
    ],
)
