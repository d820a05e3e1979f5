"""The right outcome of a call: scikit-learn's, but for each deliberate difference."""

from dataclasses import replace

import numpy as np
import sklearn.metrics
from scipy import sparse
from sklearn.exceptions import UndefinedMetricWarning

from tests.drop_in.outcomes import Outcome, outcome
from tests.drop_in.table import Call


def expected(name, call):
    found = _CORRECTED.get(name, _sklearn)(name, call)
    if not found.refused and _gives_a_numpy_scalar(name, call):
        return found._replace(result=np.float64(found.result))
    return found


def _gives_a_numpy_scalar(name, call):
    """As scikit-learn 1.9 does. 1.10 gives a float, of which np.float64 is a subclass."""
    option = call.options.get
    if name == "zero_one_loss":
        return option("sample_weight") is not None and option("normalize") is False
    multiclass = name == "roc_auc_score" and (call.first.ndim, call.second.ndim) == (1, 2)
    return multiclass and option("multi_class") == "ovo"


def _sklearn(name, call):
    result, warned = outcome(sklearn.metrics, name, call)
    return Outcome(result, warned - {FutureWarning})  # Its deprecations are not repeated.


def _counted_in_float64(name, call):
    """scikit-learn 1.10 counts in the dtype of the scores."""
    if call.second.dtype != np.float32:
        return _sklearn(name, call)
    found = _sklearn(name, replace(call, second=call.second.astype(np.float64)))
    if found.refused or name in ("roc_curve", "det_curve"):
        return found
    *rates, thresholds = found.result
    return found._replace(result=(*rates, thresholds.astype(np.float32)))


def _area_in_float64(name, call):
    """The same for the areas, which are arrays where there is no average."""
    single = call.second.dtype == np.float32
    return _sklearn(name, replace(call, second=call.second.astype(np.float64)) if single else call)


def _weights_widened(name, call):
    """scikit-learn adds weights in their own dtype, in which True + True is True."""
    weights = call.options.get("sample_weight")
    if getattr(weights, "dtype", None) in (bool, np.float32):
        call = call.having(sample_weight=weights.astype(int if weights.dtype == bool else float))
    return _sklearn(name, call)


def _auc_without_wrapping(name, call):
    """scikit-learn subtracts and adds in the dtype that it is given."""
    return _sklearn(name, Call(np.float64(call.first), np.float64(call.second), {}))


def _ratios_replaced(name, call):
    """scikit-learn fails on one class, and with no positives it ignores the replacement."""
    found = _sklearn(name, call)
    if found.refused:
        undefined = "unpack" in str(found.result) and call.options.get("labels") is None
    else:
        counts = _sklearn("confusion_matrix", Call(call.first, call.second, _counting(call))).result
        undefined = counts[1].sum() == 0
    if not undefined:
        return found
    given = call.options.get("replace_undefined_by", np.nan)
    pair = (given["LR+"], given["LR-"]) if isinstance(given, dict) else (given, given)
    return Outcome(pair, {UndefinedMetricWarning})


def _counting(call):
    return {name: call.options.get(name) for name in ("labels", "sample_weight")}


def _labels_refused_for_indicators(name, call):
    """scikit-learn trips over `labels` with an indicator matrix, where fastroc says why."""
    found = _sklearn(name, call)
    tripped = call.options.get("labels") is not None and isinstance(found.result, TypeError)
    if tripped and "unhashable" in str(found.result):
        return Outcome(ValueError(), set())
    return found


def _of_the_other_class(name, call):
    """Specificity is the recall, and NPV the precision, of all that is not the class."""
    mirror = {"specificity_score": "recall_score", "npv_score": "precision_score"}[name]
    direct = _sklearn(mirror, call)
    if direct.refused:
        return direct
    options = dict(call.options)
    average, positive = options.pop("average", "binary"), options.pop("pos_label", 1)
    truth, called = (x.toarray() if sparse.issparse(x) else x for x in (call.first, call.second))
    if truth.ndim == 1:
        labels = [positive] if average == "binary" else options.get("labels")
        labels = np.union1d(truth, called) if labels is None else labels
        # The spare column keeps a single class from being read as a vector.
        truth, called = (
            np.transpose([x == c for c in [*labels, labels[0]]]) for x in (truth, called)
        )
        options["labels"] = np.arange(len(labels))
    options["average"] = {"binary": "macro", "weighted": None}.get(average, average)
    found = _sklearn(mirror, Call(truth == 0, called == 0, options))
    if average == "weighted":  # By each class's own rows, as everywhere else.
        support = _sklearn("precision_recall_fscore_support", call.having(average=None)).result[3]
        found = found._replace(result=_mean_of_defined(found.result, support))
    return found._replace(warnings=found.warnings | (direct.warnings & {UserWarning}))


def _mean_of_defined(rates, support):
    rates, support = rates[~np.isnan(rates)], support[~np.isnan(rates)]
    if len(rates) == 0:
        return np.nan
    return float(np.average(rates, weights=support if support.sum() else None))


_CORRECTED = {
    "roc_curve": _counted_in_float64,
    "precision_recall_curve": _counted_in_float64,
    "det_curve": _counted_in_float64,
    "confusion_matrix_at_thresholds": _counted_in_float64,
    "roc_auc_score": _area_in_float64,
    "average_precision_score": _area_in_float64,
    "auc": _auc_without_wrapping,
    "accuracy_score": _weights_widened,
    "zero_one_loss": _weights_widened,
    "hamming_loss": _weights_widened,
    "class_likelihood_ratios": _ratios_replaced,
    "log_loss": _labels_refused_for_indicators,
    "brier_score_loss": _labels_refused_for_indicators,
    "specificity_score": _of_the_other_class,
    "npv_score": _of_the_other_class,
}
