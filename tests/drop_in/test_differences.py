"""Where scikit-learn is wrong, and fastroc is meant to differ."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import UndefinedMetricWarning

from fastroc import metrics
from tests.drop_in.outcomes import ours
from tests.drop_in.table import TABLE, Call
from tests.drop_in.test_agreement import ordinary


def test_auc_of_unsigned_integers_does_not_wrap():
    assert metrics.auc(np.uint8([1, 0]), [1, 1]) == 1


def test_boolean_weights_are_counted():
    options = {"sample_weight": np.ones(3, bool), "normalize": False}
    assert metrics.accuracy_score([0, 0, 1], [0, 0, 0], **options) == 2
    assert metrics.zero_one_loss([0, 0, 1], [0, 0, 0], **options) == 1


def test_likelihood_ratios_do_not_overflow():
    weights = np.array([3, 1, 1, 5]) * 10**9
    ratios = metrics.class_likelihood_ratios([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=weights)
    assert ratios == pytest.approx((10 / 3, 2 / 9))


@pytest.mark.parametrize("y_pred", [[0, 0], [0, 1]])
def test_likelihood_ratios_without_positives_are_replaced(y_pred):
    with pytest.warns(UndefinedMetricWarning):
        assert metrics.class_likelihood_ratios([0, 0], y_pred, replace_undefined_by=1.0) == (1, 1)


def test_multiclass_average_precision_takes_nested_lists():
    scores = [[0.6, 0.3, 0.1], [0.7, 0.2, 0.1], [0.1, 0.1, 0.8]]
    assert metrics.average_precision_score([0, 1, 2], scores) == pytest.approx(2 / 3)


def test_lengths_are_compared_even_with_one_class():
    with pytest.raises(ValueError, match="2 rows"):
        metrics.roc_auc_score([1, 1], [0.1, 0.2, 0.3])


def test_float32_scores_are_counted_in_float64():
    counts = metrics.confusion_matrix_at_thresholds(
        [1, 1, 0], np.float32([3, 2, 1]), sample_weight=[2**24, 1, 1]
    )
    assert_array_equal(counts[3], np.float64([2**24, 2**24 + 1, 2**24 + 1]), strict=True)


@pytest.mark.parametrize("name", TABLE)
def test_masked_entries_are_refused(name):
    good, mask = ordinary(name), [0, 0, 1, 0]
    for call in [
        Call(np.ma.array(good.first, mask=mask), good.second, good.options),
        Call(good.first, np.ma.array(good.second, mask=mask), good.options),
    ]:
        error = ours(name, call).result
        assert isinstance(error, ValueError)
        assert "mask" in str(error)


def test_nan_among_strings_is_refused_with_no_warning():
    for _ in range(50):  # Python compares floats another way once a function has warmed up.
        with pytest.raises(ValueError, match="no label at row 1"):
            metrics.accuracy_score(["a", np.nan], ["a", "a"])
