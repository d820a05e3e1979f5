"""The table: each function, what it takes, and the values to try for each of its options."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from hypothesis import strategies as st

from tests.drop_in import calls
from tests.drop_in.calls import KINDS, class_scores, one_score, predictions, probabilities

VECTORS = ["binary", "multiclass", "strings"]
FLAG = [False, True]


@dataclass(frozen=True)
class Call:
    first: object
    second: object
    options: dict

    def on(self, library, name):
        options = self.options
        if isinstance(callback := options.get("metric_func"), str):
            options = {**options, "metric_func": getattr(library, callback)}
        return getattr(library, name)(self.first, self.second, **options)

    def having(self, **options):
        return replace(self, options={**self.options, **options})


@dataclass(frozen=True)
class Function:
    name: str
    second: Callable  # From the target and its classes, a strategy for the second argument.
    kinds: list  # Those that it accepts.
    options: dict  # A list of values, or a function from the classes to a strategy.
    required: tuple = ()


@st.composite
def calls_of(draw, function, kind, every_class=False):
    first, classes = draw(calls.targets(kind, every_class))
    second = draw(function.second(first, classes))
    if function.name == "auc":
        return Call(
            draw(st.sampled_from([np.sort(first), np.sort(first)[::-1], first])), second, {}
        )
    options = {"sample_weight": draw(calls.weights(first.shape[0]))}
    for name, values in function.options.items():
        # Beyond binary targets, most calls that leave these out are refused.
        needed = name in ("average", "multi_class")
        needed |= name == "pos_label" and function.second is one_score
        needed = (needed and kind != "binary") or (name, kind) == ("pos_label", "strings")
        if name in function.required or draw(st.integers(0, 7)) in (
            range(7) if needed else range(5, 8)
        ):
            options[name] = draw(values(classes) if callable(values) else st.sampled_from(values))
    weights = options["sample_weight"]
    if function.name == "classification_report" and weights is not None and (weights % 0.25).any():
        options["output_dict"] = True  # The text shows every digit of a sum, down to its rounding.
    return Call(first, second, options)


def hits(y_true, y_pred, sample_weight=None):
    """A user's own metric, with an array for its result."""
    weights = np.ones(len(y_true)) if sample_weight is None else np.asarray(sample_weight, float)
    return np.array([weights @ (np.asarray(y_true) == y_pred), weights @ y_pred])


LABELS = {"labels": calls.some_labels}
POSITIVE = {"pos_label": calls.one_label}
CURVE = {**POSITIVE, "drop_intermediate": FLAG}
RANKED = {"average": ["macro", "micro", "weighted", "samples", None]}
ZERO_DIVISION = {"zero_division": ["warn", 0, 1, 0.0, 1.0, np.nan]}
RATE = {**LABELS, **POSITIVE, **ZERO_DIVISION, "average": [*RANKED["average"], "binary"]}
BETA = {"beta": [2, 0.5, 1.0, 0, np.inf]}
NORMALIZE = {"normalize": FLAG}

SHARED = [
    Function("roc_curve", one_score, VECTORS, CURVE),
    Function("precision_recall_curve", one_score, VECTORS, CURVE),
    Function("det_curve", one_score, ["binary", "strings"], CURVE),
    Function("confusion_matrix_at_thresholds", one_score, VECTORS, POSITIVE),
    # A name stands for the function of that name in the library being called.
    Function(
        "metric_at_thresholds",
        one_score,
        ["binary", "multiclass"],
        {
            "metric_func": [
                hits,
                "accuracy_score",
                "f1_score",
                "precision_score",
                "matthews_corrcoef",
                "balanced_accuracy_score",
                "cohen_kappa_score",
                "confusion_matrix",
            ],
            "metric_params": [None, {}],
        },
        required=("metric_func",),
    ),
    Function(
        "roc_auc_score",
        class_scores,
        [*VECTORS, "multilabel"],
        {
            **RANKED,
            **LABELS,
            "max_fpr": [None, 1, 0.3, 0.5],
            "multi_class": ["ovr", "ovo", "ovr", "ovo", "raise"],
        },
    ),
    Function(
        "average_precision_score", class_scores, [*VECTORS, "multilabel"], {**RANKED, **POSITIVE}
    ),
    Function("auc", one_score, ["binary", "multiclass"], {}),
    Function(
        "confusion_matrix",
        predictions,
        VECTORS,
        {**LABELS, "normalize": [None, "true", "pred", "all"]},
    ),
    Function("multilabel_confusion_matrix", predictions, KINDS, {**LABELS, "samplewise": FLAG}),
    Function("accuracy_score", predictions, KINDS, NORMALIZE),
    Function("balanced_accuracy_score", predictions, VECTORS, {"adjusted": FLAG}),
    Function("zero_one_loss", predictions, KINDS, NORMALIZE),
    Function("hamming_loss", predictions, KINDS, {}),
    Function("precision_score", predictions, KINDS, RATE),
    Function("recall_score", predictions, KINDS, RATE),
    Function("f1_score", predictions, KINDS, RATE),
    Function("fbeta_score", predictions, KINDS, {**RATE, **BETA}, required=("beta",)),
    Function("jaccard_score", predictions, KINDS, RATE),
    Function(
        "precision_recall_fscore_support",
        predictions,
        KINDS,
        {**RATE, **BETA, "warn_for": [(), ("precision",), ["recall"], {"f-score"}]},
    ),
    Function("matthews_corrcoef", predictions, VECTORS, {}),
    Function(
        "cohen_kappa_score",
        predictions,
        VECTORS,
        {
            **LABELS,
            "weights": [None, "linear", "quadratic"],
            "replace_undefined_by": [np.nan, 0.0, -1, 1.0],
        },
    ),
    Function(
        "class_likelihood_ratios",
        predictions,
        ["binary", "strings"],
        {
            **LABELS,
            "replace_undefined_by": [
                np.nan,
                1.0,
                {"LR+": 5.0, "LR-": 0.5},
                {"LR+": np.inf, "LR-": np.nan},
            ],
        },
    ),
    Function(
        "classification_report",
        predictions,
        KINDS,
        {
            **LABELS,
            **ZERO_DIVISION,
            "target_names": calls.names,
            "digits": [0, 2, 5],
            "output_dict": FLAG,
        },
    ),
    Function("log_loss", probabilities, [*VECTORS, "multilabel"], {**LABELS, **NORMALIZE}),
    Function(
        "brier_score_loss",
        probabilities,
        [*VECTORS, "multilabel"],
        {**LABELS, **POSITIVE, "scale_by_half": ["auto", True, False]},
    ),
]
ADDED = [
    Function("specificity_score", predictions, KINDS, RATE),
    Function("npv_score", predictions, KINDS, RATE),
]
TABLE = {function.name: function for function in [*SHARED, *ADDED]}
