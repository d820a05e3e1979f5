"""Changes to the input that must not change the answer."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse

from tests.drop_in.calls import picks, predictions
from tests.drop_in.outcomes import answered, assert_same, assert_same_outcome, ours, tolerance
from tests.drop_in.table import TABLE, Call, calls_of
from tests.strategies import CONTAINERS, FRAMES

# auc takes the points of a curve, not rows.
ON_ROWS = [name for name in TABLE if name != "auc"]
few = answered(12)


def draw_call(data, name, kinds=None):
    kind = data.draw(st.sampled_from([k for k in TABLE[name].kinds if kinds is None or k in kinds]))
    call = data.draw(calls_of(TABLE[name], kind, every_class=True))
    # The text rounds, and with inexact sums a point is or is not exactly between its neighbours.
    if name == "classification_report":
        return call.having(output_dict=True)
    return (
        call.having(drop_intermediate=False) if "drop_intermediate" in TABLE[name].options else call
    )


def on_rows(call, rows):
    weights = call.options["sample_weight"]
    call = call.having(sample_weight=None if weights is None else weights[rows])
    return replace(call, first=call.first[rows], second=call.second[rows])


@pytest.mark.parametrize("name", ON_ROWS)
@few
@given(data=st.data())
def test_row_order(name, data):
    call = draw_call(data, name)
    rows = np.array(data.draw(st.permutations(range(call.first.shape[0]))))
    before = ours(name, call)
    if call.options.get("samplewise") and not before.refused:
        before = before._replace(result=before.result[rows])
    assert_same_outcome(ours(name, on_rows(call, rows)), before, tolerance(call))
    assume(not before.refused)


@pytest.mark.parametrize("name", ON_ROWS)
@few
@given(data=st.data())
def test_integer_weights_are_repeated_rows(name, data):
    call = draw_call(data, name).having(sample_weight=None)
    # These give an entry for each row, and refuse weights.
    assume(not call.options.get("samplewise") and call.options.get("multi_class") != "ovo")
    counts = data.draw(picks(np.array([2, 1, 3]), call.first.shape[0]))
    repeated = ours(name, on_rows(call, np.repeat(np.arange(len(counts)), counts)))
    weighted = ours(name, call.having(sample_weight=counts))
    assert_same_outcome(weighted, repeated, tolerance(call), strict=False)
    assume(not weighted.refused)


# metric_at_thresholds compares the labels with predictions of 0 and 1.
@pytest.mark.parametrize("name", [name for name in ON_ROWS if name != "metric_at_thresholds"])
@few
@given(data=st.data())
def test_relabelling_that_keeps_the_order(name, data):
    call = draw_call(data, name, ["binary", "multiclass"])
    old, new = (
        np.unique(call.first),
        data.draw(st.sampled_from([np.array([-70, 3, 4, 2**40]), np.array(list("abcd"))])),
    )
    options = {
        key: value for key, value in call.options.items() if key not in ("pos_label", "labels")
    }
    renamed = dict(options)
    if "pos_label" in TABLE[name].options and (
        len(old) == 2 or "average" not in TABLE[name].options
    ):
        position = data.draw(st.integers(0, len(old) - 1))
        options["pos_label"], renamed["pos_label"] = old[position].item(), new[position].item()
    first = new[np.searchsorted(old, call.first)]
    second = (
        new[np.searchsorted(old, call.second)] if TABLE[name].second is predictions else call.second
    )
    before = ours(name, replace(call, options=options)).result
    after = ours(name, Call(first, second, renamed)).result
    if isinstance(before, dict):  # A report is keyed by label.
        before, after = tuple(before.values()), tuple(after.values())
    assert_same(after, before, tolerance(call))
    assume(not isinstance(before, Exception))


@pytest.mark.parametrize("name", TABLE)
@answered(20)
@given(data=st.data())
def test_container_type(name, data):
    def wrapped(array):
        if array is None or sparse.issparse(array):
            return array
        containers = CONTAINERS if array.ndim == 1 else FRAMES
        return containers[data.draw(st.sampled_from(list(containers)))](array)

    def widened(array):
        """In the dtype that it would have after passing through a list."""
        return np.array(array.tolist()) if isinstance(array, np.ndarray) else array

    call = draw_call(data, name)
    weights = {key: widened(w) for key, w in call.options.items() if key == "sample_weight"}
    call = Call(widened(call.first), widened(call.second), {**call.options, **weights})
    options = {**call.options, **{key: wrapped(w) for key, w in weights.items()}}
    found = ours(name, Call(wrapped(call.first), wrapped(call.second), options))
    assert_same_outcome(found, ours(name, call), 1e-12)
    assume(not found.refused)


@pytest.mark.parametrize("name", TABLE)
@few
@given(data=st.data())
def test_inputs_are_neither_changed_nor_handed_back(name, data):
    def contents():
        return pickle.dumps([x.toarray() if sparse.issparse(x) else x for x in arguments])

    call = draw_call(data, name)
    arguments = [call.first, call.second, *call.options.values()]
    before = contents()
    result = ours(name, call).result
    for array in result if isinstance(result, tuple) else [result]:
        if isinstance(array, np.ndarray):
            array[...] = 77
    assert contents() == before
