"""The confusion-matrix family: its counting routes, edge cases, messages and sweeps."""

import tracemalloc
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics as sk
from sklearn.exceptions import UndefinedMetricWarning

from fastroc import metrics
from fastroc.inputs.classes import encode_classes
from fastroc.inputs.labels import class_mask
from fastroc.metrics._classification.sweeps import can_sweep, over_thresholds
from fastroc.ranking.confusion import Confusion

Y = np.array([[1, 0, 1], [0, 0, 0], [1, 1, 0]])
SPELLINGS = {
    "plain": lambda v: v,
    "negative": lambda v: v - 1,
    "far apart": lambda v: v * 10**15,
    "past int64": lambda v: v.astype(np.uint64) + np.uint64(2**63),
    "float": lambda v: v * 1.0,
    "text": lambda v: v.astype(str),
    "objects": lambda v: v.astype(str).astype(object),
}


def pairs(n, k):
    rng = np.random.default_rng(n + k)
    truth = np.sort(rng.integers(0, k, n))  # Sorted, so the first rows understate the range.
    return truth, np.where(rng.random(n) < 0.9, truth, truth // 2), rng.integers(0, 4, n)


def check_counts(truth, guess, weights):
    classes, codes = np.unique(np.concatenate([truth, guess]), return_inverse=True)
    expected = np.zeros((len(classes),) * 2, np.int64)
    np.add.at(expected, tuple(codes.reshape(2, -1)), 1 if weights is None else weights)
    assert_array_equal(metrics.confusion_matrix(truth, guess, sample_weight=weights), expected)
    tp, actual, called = expected.diagonal(), expected.sum(1), expected.sum(0)
    cells = [expected.sum() - actual - called + tp, called - tp, actual - tp, tp]
    tables = metrics.multilabel_confusion_matrix(truth, guess, sample_weight=weights)
    assert_array_equal(tables.reshape(-1, 4).T, cells)
    assert metrics.accuracy_score(truth, guess, normalize=False, sample_weight=weights) == tp.sum()


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(("n", "k"), [(63, 2), (64, 17), (1025, 2), (5000, 3), (5000, 1100)])
def test_every_route_counts_alike(spelling, n, k):
    truth, guess, weights = pairs(n, k)
    for sample_weight in (None, weights):
        check_counts(*map(SPELLINGS[spelling], (truth, guess)), sample_weight)


@pytest.mark.parametrize("k", [2, 3, 300])
def test_threads_count_alike(k):
    check_counts(*pairs((1 << 19) + 1, k)[:2], None)


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(("n", "k"), [(63, 3), (64, 3), (9000, 512), (9000, 513)])
def test_encoding_is_that_of_unique(spelling, n, k):
    labels = SPELLINGS[spelling](pairs(n, k)[0])[::-1]
    classes, codes = np.unique(labels, return_inverse=True)
    encoded = encode_classes(labels, "y")
    assert_array_equal(encoded.classes, classes, strict=True)
    assert_array_equal(encoded.codes, codes)
    assert_array_equal(class_mask(labels, classes[1]), codes == 1)


def test_a_longer_string_matches_no_label():
    assert not class_mask(np.array(["ab"] * 100), "abc").any()


@pytest.mark.parametrize("samplewise", [False, True])
@pytest.mark.parametrize("form", [np.asfortranarray, sparse.csr_array, sparse.csc_matrix])
@pytest.mark.parametrize("width", [4, 8, 9])
def test_indicator_matrices(form, samplewise, width):
    rng = np.random.default_rng(0)
    truth, guess = (rng.random((2, 40, width)) < 0.3).astype(int)
    options = {"sample_weight": rng.random(40), "labels": [3, 0], "samplewise": samplewise}
    assert_allclose(
        metrics.multilabel_confusion_matrix(form(truth), form(guess), **options),
        sk.multilabel_confusion_matrix(truth, guess, **options),
    )
    assert metrics.hamming_loss(form(truth), form(guess)) == (truth != guess).mean()


def test_memory_does_not_grow_with_the_square_of_the_classes():
    truth, guess, _ = pairs(10_000, 5000)
    metrics.matthews_corrcoef(truth, guess)
    tracemalloc.start()
    metrics.matthews_corrcoef(truth, guess)
    metrics.cohen_kappa_score(truth, guess, weights="linear")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
@pytest.mark.parametrize("labels", [None, [4, 0, 99, 2]])
def test_kappa(weights, labels):
    first, second, amounts = pairs(200, 6)
    options = {"weights": weights, "labels": labels, "sample_weight": amounts}
    expected = sk.cohen_kappa_score(first, second, **options)
    assert metrics.cohen_kappa_score(first, second, **options) == pytest.approx(expected)


@pytest.mark.parametrize("scale", [10**4, 10**9, 1e-200, 1e200])
def test_products_of_counts_stay_in_range(scale):
    rows = [0, 0, 1, 1], [0, 1, 0, 1]
    weights = np.array([6, 2, 2, 6]) * scale
    assert metrics.matthews_corrcoef(*rows, sample_weight=weights) == pytest.approx(0.5)
    ratios = metrics.class_likelihood_ratios(*rows, sample_weight=np.array([3, 1, 1, 5]) * scale)
    assert ratios == pytest.approx((10 / 3, 2 / 9))


@pytest.mark.parametrize("rows", [([1, 1], [1, 1]), ([0, 0], [0, 1])])
def test_undefined_likelihood_ratios_are_replaced(rows):
    with pytest.warns(UndefinedMetricWarning, match="replace_undefined_by"):
        assert metrics.class_likelihood_ratios(*rows, replace_undefined_by=1.0) == (1, 1)


def test_specificity_and_npv():
    rows = [0, 0, 0, 0, 1, 1, 2], [0, 0, 0, 1, 1, 0, 1]
    assert_allclose(metrics.specificity_score(*rows, average=None), [2 / 3, 3 / 5, 1])
    assert_allclose(metrics.npv_score(*rows, average=None), [2 / 3, 3 / 4, 6 / 7])


def test_rounding_does_not_hide_an_undefined_rate():
    truth, weights = np.arange(100) % 7, np.random.default_rng(0).random(100)
    options = {"average": None, "sample_weight": weights, "zero_division": np.nan}
    assert np.isnan(metrics.npv_score(truth, truth * 0, **options)[0])
    assert np.isnan(metrics.specificity_score(truth * 0, truth, **options)[0])


def test_counts_have_scikit_learns_dtypes():
    assert metrics.confusion_matrix([0, 1], [0, 1], sample_weight=[2, 1]).dtype == np.int64
    assert metrics.multilabel_confusion_matrix([0, 1], [0, 1]).dtype == np.int64
    assert metrics.multilabel_confusion_matrix([0, 1], [1, 0]).dtype == np.float64


def test_integer_counts_do_not_wrap_silently():
    with pytest.warns(RuntimeWarning, match="as floats"):
        metrics.confusion_matrix([0, 1, 1], [0, 1, 1], sample_weight=[2**62] * 3)


def test_report_is_laid_out_as_scikit_learns():
    rows = pairs(100, 4)[:2]
    for options in ({}, {"labels": [2, 0], "digits": 14}):
        expected = sk.classification_report(*rows, **options)
        assert metrics.classification_report(*rows, **options) == expected


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (([0, 1], [0.2, 0.7]), {}, "y_pred must hold class labels.*threshold"),
        (([0, 1], ["0", "1"]), {}, "strings in both or numbers in both"),
        (([0, 1], [0]), {}, "2 rows but y_pred has 1"),
        (([0, 1], [1, 2]), {}, r"there are 3 \(0, 1, 2\)"),
        ((["a", "b"], ["a", "b"]), {}, "pos_label is 1"),
        ((Y, [0, 1, 2]), {}, "shape"),
        ((Y * [1, 2, 1], Y), {"average": None}, "must hold 0 or 1.*holds 0, 1, 2"),
        ((Y, Y), {"average": None, "labels": [3]}, "column numbers from 0 to 2"),
        ((np.array([[1], [2, 3]], object),) * 2, {}, "indicator matrix"),
        ((np.ma.array([0, 1], mask=[0, 1]), [0, 1]), {}, "mask"),
    ],
)
def test_errors_name_their_cause(rows, options, message):
    with pytest.raises(ValueError, match=message):
        metrics.f1_score(*rows, **options)


def with_warnings(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return call(), {str(warning.message) for warning in caught}


UNSWEPT = {"classification_report", "precision_recall_fscore_support", "fbeta_score"}


@pytest.mark.parametrize("weights", [None, np.arange(1, 7) / 8, np.arange(1.0, 7)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in metrics._classification.__all__ if name not in UNSWEPT),
        ("fbeta_score", {"beta": 2, "average": "micro"}),
        ("precision_score", {"pos_label": 0}),
        ("precision_score", {"average": "macro", "zero_division": np.nan}),
        ("npv_score", {"average": "weighted", "labels": [1, 7], "zero_division": np.nan}),
        ("recall_score", {"average": None}),
        ("confusion_matrix", {"normalize": "pred"}),
        ("zero_one_loss", {"normalize": False}),
        ("confusion_matrix", {"labels": [1, 0]}),
        ("class_likelihood_ratios", {"labels": [1, 0]}),
        ("cohen_kappa_score", {"labels": [0, 1], "weights": "quadratic"}),
    ],
)
def test_a_sweep_equals_a_call_at_each_threshold(name, options, weights):
    metric, truth, guesses = getattr(metrics, name), [1, 0, 1, 1, 0, 0], np.tri(6, dtype=int)
    cells = [sk.confusion_matrix(truth, g, sample_weight=weights).ravel() for g in guesses]
    counts = Confusion(*np.transpose(cells))
    swept, warned = with_warnings(lambda: over_thresholds(metric, options, counts))
    called, expected_warnings = with_warnings(
        lambda: np.array([metric(truth, g, sample_weight=weights, **options) for g in guesses])
    )
    assert_allclose(swept, called, atol=1e-15, strict=True)
    assert warned == expected_warnings


def test_other_functions_are_not_swept():
    functions = metrics.f1_score, sk.f1_score, metrics.classification_report, metrics.log_loss
    assert list(map(can_sweep, functions)) == [True, False, False, False]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_brier_score_of_a_table_by_definition(dtype, order):
    proba = np.array([[0.5, 0.25, 0.25], [0, 1, 0], [0.125, 0.125, 0.75]], dtype, order=order)
    several = np.array([[1, 1, 0], [0, 0, 0], [0, 0, 1]])
    for truth, marks in [([2, 1, 0], np.eye(3)[::-1]), (several, several)]:
        assert metrics.brier_score_loss(truth, proba) == np.square(proba - marks).sum() / 3


@pytest.mark.parametrize("dtype", ["f4", "f8", "i1", "u1"])
@pytest.mark.parametrize("last", [1, 2])
def test_long_labels_of_other_dtypes(dtype, last):
    truth, guess = np.random.default_rng(0).integers(2, size=(2, 5000)).astype(dtype)
    guess[-1] = last
    assert metrics.classification_report(truth, guess, zero_division=0) == (
        sk.classification_report(truth, guess, zero_division=0)
    )
