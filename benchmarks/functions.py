"""Each function that replaces one of scikit-learn's, and the call that suits each form of input."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from benchmarks.contenders import SKLEARN
from benchmarks.forms import NARROW, Form, Output, Target
from benchmarks.harness.model import Answer, Call, Case, Cell, Contender
from benchmarks.harness.targets import Faster

_BINARY: tuple[Target, ...] = ("binary",)
_VECTORS: tuple[Target, ...] = ("binary", "multiclass")
_DENSE: tuple[Target, ...] = (*_VECTORS, "multilabel")


@dataclass(frozen=True)
class Function:
    name: str
    targets: tuple[Target, ...] = (*_DENSE, "sparse")
    second: str = "predictions"  # fields of `Output`
    first: str = "truth"
    options: Mapping[str, Any] = field(default_factory=dict)
    callback: str = ""  # one of the same library's functions

    def takes(self, form: Form) -> bool:
        if self.first != "truth" and (form.labels or form.weighted):
            return False
        if self.name in ("log_loss", "brier_score_loss") and form is NARROW:
            return False  # scikit-learn sums float32 losses in float32, so the answers differ.
        # A callback compares the labels with predictions of 0 and 1.
        return form.target in self.targets and not (self.callback and form.pos_label != 1)

    def contenders(self, form: Form) -> tuple[Contender, Contender]:
        """fastroc's and scikit-learn's."""
        return (
            Contender("fastroc", partial(self._prepare, "fastroc.metrics", form), _read),
            Contender(SKLEARN, partial(self._prepare, "sklearn.metrics", form), _read),
        )

    def _prepare(self, module: str, form: Form, output: Output) -> Call:
        library = import_module(module)
        function = getattr(library, self.name)
        suited = {"pos_label": form.pos_label} if form.pos_label != 1 else {}
        if form.target != "binary":
            suited |= {"average": "macro", "multi_class": "ovr"}
        if self.callback:
            suited["metric_func"] = getattr(library, self.callback)
        suited["sample_weight"] = output.weights
        accepted = inspect.signature(function).parameters
        options = {name: value for name, value in suited.items() if name in accepted}
        arguments = getattr(output, self.first), getattr(output, self.second)
        return partial(function, *arguments, **(options | dict(self.options)))


def cells(grid: str, rows: int, functions: Sequence[Function], forms: Sequence[Form]) -> list[Case]:
    """A grid with a row for each function and a column for each form."""
    return [
        Case(
            f"{function.name}, {form.name}, {grid}",
            rows,
            form,
            ours,
            [theirs],
            Faster(2, SKLEARN),
            cell=Cell(grid, function.name, form.name),
        )
        for form in forms
        for function in functions
        if function.takes(form)
        for ours, theirs in [function.contenders(form)]
    ]


def _read(result: Any) -> Answer:
    if isinstance(result, str):
        return {"report": np.frombuffer(result.encode(), np.uint8)}
    parts = result if isinstance(result, tuple) else (result,)
    return {f"result {i}": part for i, part in enumerate(parts) if part is not None}


OF_PREDICTIONS = [
    Function("confusion_matrix", _VECTORS),
    Function("multilabel_confusion_matrix"),
    Function("accuracy_score"),
    Function("balanced_accuracy_score", _VECTORS),
    Function("zero_one_loss"),
    Function("hamming_loss"),
    Function("precision_score"),
    Function("recall_score"),
    Function("f1_score"),
    Function("fbeta_score", options={"beta": 2}),
    Function("jaccard_score"),
    Function("precision_recall_fscore_support", options={"average": None, "pos_label": 1}),
    Function("matthews_corrcoef", _VECTORS),
    Function("cohen_kappa_score", _VECTORS),
    Function("class_likelihood_ratios", _BINARY),
    Function("classification_report", options={"zero_division": 0}),
]
FUNCTIONS = [
    Function("roc_curve", _BINARY, "scores"),
    Function("precision_recall_curve", _BINARY, "scores"),
    Function("det_curve", _BINARY, "scores"),
    Function("confusion_matrix_at_thresholds", _BINARY, "scores"),
    Function("metric_at_thresholds", _BINARY, "grades", callback="f1_score"),
    Function("roc_auc_score", _DENSE, "scores"),
    Function("average_precision_score", _DENSE, "scores"),
    Function("auc", _BINARY, "scores", first="ascending"),
    *OF_PREDICTIONS,
    Function("log_loss", _VECTORS, "scores"),
    Function("brier_score_loss", _VECTORS, "scores"),
]
ONE_OF_EACH_FAMILY = [
    function
    for function in FUNCTIONS
    if function.name in ("roc_curve", "roc_auc_score", "accuracy_score", "f1_score", "log_loss")
]
