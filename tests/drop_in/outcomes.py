"""What a call did, and whether two calls did the same."""

import warnings
from typing import NamedTuple

import numpy as np
from hypothesis import HealthCheck, settings
from numpy.testing import assert_allclose

from fastroc import metrics


class Outcome(NamedTuple):
    result: object  # Or the exception.
    warnings: set

    @property
    def refused(self):
        return isinstance(self.result, Exception)


def outcome(library, name, call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call.on(library, name)
        except Exception as error:
            return Outcome(error, set())
    return Outcome(result, {warning.category for warning in caught})


def ours(name, call):
    assert getattr(metrics, name).__module__.startswith("fastroc."), f"{name} is not fastroc's"
    return outcome(metrics, name, call)


def answered(count):
    """Settings for a test that checks refused calls too, but does not count them."""
    checks = [HealthCheck.too_slow, HealthCheck.filter_too_much]
    return settings(max_examples=count, suppress_health_check=checks)


def tolerance(call):
    arrays = call.first, call.second, call.options.get("sample_weight")
    return 1e-5 if any(getattr(x, "dtype", None) == np.float32 for x in arrays) else 1e-10


def assert_same_outcome(found, expected, tolerance, strict=True):
    assert found.refused == expected.refused, (found.result, expected.result)
    assert_same(found.result, expected.result, tolerance, strict or found.refused)
    # A warning that leaks from NumPy's arithmetic need not be repeated, and may not be added.
    assert expected.warnings - {RuntimeWarning} <= found.warnings <= expected.warnings


def assert_same(found, expected, tolerance, strict=True):
    """Equal values and shapes and, if `strict`, equal types and dtypes."""
    assert not strict or type(found) is type(expected), (found, expected)
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        assert_same(tuple(found.values()), tuple(expected.values()), tolerance, strict)
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, tolerance, strict)
    elif isinstance(expected, str):
        assert found == expected
    elif expected is None:
        assert found is None
    elif not isinstance(expected, Exception):
        assert np.shape(found) == np.shape(expected), (found, expected)
        if strict and isinstance(expected, np.ndarray):
            assert found.dtype == expected.dtype
        assert_allclose(np.float64(found), np.float64(expected), tolerance, tolerance)
