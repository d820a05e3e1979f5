"""Each function has scikit-learn's signature, and does what scikit-learn's does."""

import inspect

import numpy as np
import pytest
import sklearn.metrics
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import fastroc
from fastroc import metrics
from tests.drop_in.calls import KINDS
from tests.drop_in.outcomes import answered, assert_same_outcome, ours, tolerance
from tests.drop_in.reference import expected
from tests.drop_in.table import SHARED, TABLE, Call, calls_of

every_function = pytest.mark.parametrize("name", TABLE)


def assert_agrees(name, call):
    found = ours(name, call)
    assert_same_outcome(found, expected(name, call), tolerance(call))
    return found


def parameters(function):
    return [
        (p.name, p.kind, repr(p.default)) for p in inspect.signature(function).parameters.values()
    ]


@every_function
def test_is_our_own_plain_function(name):
    function = getattr(metrics, name)
    assert function.__module__.startswith("fastroc.")
    assert inspect.isfunction(function)
    assert function.__name__ == name
    assert getattr(fastroc, name) is function


@pytest.mark.parametrize("name", [function.name for function in SHARED])
def test_signature(name):
    found, theirs = parameters(getattr(metrics, name)), parameters(getattr(sklearn.metrics, name))
    if name == "precision_recall_fscore_support":
        # scikit-learn 1.10 holds a placeholder here, while it deprecates the default of None.
        theirs = [(*p[:2], "None") if p[0] == "average" else p for p in theirs]
    assert found == theirs


@every_function
def test_the_table_tries_every_option(name):
    options = {option for option, *_ in parameters(getattr(metrics, name))[2:]}
    # log_loss keeps y_pred as the deprecated spelling of its second argument.
    assert options - {"sample_weight", "y_pred"} == set(TABLE[name].options)


@pytest.mark.parametrize(
    ("name", "kind"), [(f.name, kind) for f in TABLE.values() for kind in f.kinds]
)
@answered(50)
@given(data=st.data())
def test_agrees(name, kind, data):
    assume(not assert_agrees(name, data.draw(calls_of(TABLE[name], kind))).refused)


@pytest.mark.parametrize(
    ("name", "kind"),
    [(f.name, kind) for f in SHARED for kind in KINDS if kind not in f.kinds and f.name != "auc"],
)
@settings(max_examples=4)
@given(data=st.data())
def test_agrees_on_targets_that_it_is_not_meant_for(name, kind, data):
    assert_agrees(name, data.draw(calls_of(TABLE[name], kind)))


Y = np.array([0, 1, 1, 0])


def ordinary(name):
    function = TABLE[name]
    return Call(
        Y, Y[::-1] * 1.0, {option: function.options[option][0] for option in function.required}
    )


@pytest.mark.parametrize("name", [function.name for function in SHARED if function.name != "auc"])
def test_bad_input_raises_the_same_class(name):
    good = ordinary(name)
    assert not ours(name, good).refused
    # On no rows, some of scikit-learn's functions fail with an IndexError instead.
    assert type(ours(name, Call(Y[:0], good.second[:0], good.options)).result) is ValueError
    spoilt = [
        Call(Y[:3], good.second, good.options),
        Call(Y, np.array([0, 1, np.nan, 1]), good.options),
        Call(Y, np.array([0, 1, np.inf, 1]), good.options),
        Call(np.array([0, 1, np.nan, 1]), good.second, good.options),
        Call(None, good.second, good.options),
        *(good.having(sample_weight=w) for w in ([1, 1], [1, np.nan, 1, 1], np.ones((4, 2)), 2.0)),
        *(good.having(**{option: object()}) for option in TABLE[name].options),
    ]
    for call in spoilt:
        assert_agrees(name, call)


@pytest.mark.parametrize("labels", [None, [0], [1]])
@pytest.mark.parametrize("weights", [[1, 2], [0, 2], [True, True], [1.0, 2.0]])
@pytest.mark.parametrize("mark", [0, 1])
def test_weighted_counts_of_indicators_are_integers_only_if_none_is_marked(mark, weights, labels):
    call = Call(np.array([[0, mark], [0, 0]]), np.zeros((2, 2), int), {"labels": labels})
    for name in ("multilabel_confusion_matrix", "classification_report"):
        assert not assert_agrees(name, call.having(sample_weight=np.array(weights))).refused


@pytest.mark.parametrize(("scale", "error"), [(1, NotImplementedError), (2, ValueError)])
def test_one_vs_one_checks_the_probabilities_before_the_average(scale, error):
    call = Call(np.arange(3), np.eye(3) * scale, {"multi_class": "ovo", "average": None})
    assert type(assert_agrees("roc_auc_score", call).result) is error


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("n", [2**14, 2**14 + 1, 2**14 + 2])
def test_auc_of_long_strided_views(n, step):
    points = np.random.default_rng(n).random((n, 2))
    points[:, 0].sort()
    assert not assert_agrees("auc", Call(*points[::step].T, {})).refused
    points[-1, 0] = 0
    assert assert_agrees("auc", Call(*points[::step].T, {})).refused


@pytest.mark.parametrize("names", [{"cat": 0, "dog": 1}, {"cat": 0, "dog": 1}.keys(), "ab"])
def test_target_names_are_any_collection_but_a_string(names):
    found = assert_agrees("classification_report", Call(Y, Y, {"target_names": names}))
    assert found.refused == isinstance(names, str)
