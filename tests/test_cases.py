"""Small inputs, with exact answers, of the kinds on which other tools have failed."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest

from fastroc import auc, average_precision_score, precision_recall_curve, roc_auc_score, roc_curve
from tests import reference

AREAS = {
    "top score tied": ([1, 0, 1, 0, 0], [1, 1, 1, 0, 0], None, Fraction(5, 6)),
    "constant score": ([1] * 10 + [0] * 990, [0.5] * 1000, None, Fraction(1, 2)),
    "tiny scores": ([0, 1, 0, 1], [0, 1e-300, 2e-300, 3e-300], None, Fraction(3, 4)),
    "float32 weights": (
        [1, 0, 1, 1, 0],
        [5, 4, 3, 2, 1],
        np.float32([2**24, 1, 1, 1, 1]),
        Fraction(16777217, 16777218),
    ),
    "worse than chance": ([1, 1, 0, 1, 0, 0], [1, 2, 3, 4, 5, 6], None, Fraction(1, 9)),
    "perfect": ([0, 0, 1, 1], [1, 2, 3, 4], None, 1),
    "one positive": ([1, 0, 0], [3, 2, 1], None, 1),
}


@pytest.mark.parametrize(("y", "s", "w", "area"), AREAS.values(), ids=AREAS)
def test_area(y, s, w, area):
    assert reference.roc_auc(y, s, w) == area
    assert roc_auc_score(y, s, sample_weight=w) == float(area)
    assert auc(*roc_curve(y, s, sample_weight=w)[:2]) == pytest.approx(float(area), abs=1e-15)


def test_row_order_does_not_decide_ties():
    for rows in permutations([(1, 0.7), (1, 0.7), (0, 0.7), (0, 0.2)]):
        assert roc_auc_score(*zip(*rows, strict=True)) == 3 / 4


def test_actives_listed_first_gain_nothing_from_a_constant_score():
    assert average_precision_score([1] * 10 + [0] * 990, [0.5] * 1000) == 1 / 100


def test_rounding_never_passes_one():
    y, s, w = [1, 1, 1, 0, 0, 0], [6, 5, 4, 3, 2, 1], [0.1, 0.7, 0.2, 0.3, 0.3, 0.1]
    assert roc_auc_score(y, s, sample_weight=w) == 1
    assert roc_auc_score(y, s, sample_weight=w, max_fpr=0.3) == 1
    assert average_precision_score(y, s, sample_weight=w) == 1


def test_zero_weights_make_no_thresholds():
    y, s, w = [0, 1, 0, 1], [9, 3, 2, 1], [0, 1, 1, 1]
    assert precision_recall_curve(y, s, sample_weight=w)[2].tolist() == [1, 2, 3]
    assert reference.average_precision(y, s, w) == Fraction(5, 6)
    assert average_precision_score(y, s, sample_weight=w) == pytest.approx(5 / 6, abs=1e-15)


def test_the_positive_class_among_strings():
    y, s = ["case", "control", "case", "control"], [0.9, 0.6, 0.5, 0.1]
    assert auc(*roc_curve(y, s, pos_label="case")[:2]) == 3 / 4
    assert roc_auc_score(y, s) == 1 / 4  # scikit-learn's rule: the later in the alphabet.
    with pytest.raises(ValueError, match="pos_label"):
        roc_curve(y, s)


def test_partial_area_cut_inside_a_tie():
    y, s = [1, 0, 1, 0, 0], [3, 2, 2, 1, 1]
    assert reference.partial_auc(y, s, Fraction(1, 6)) == Fraction(35, 44)
    assert roc_auc_score(y, s, max_fpr=1 / 6) == pytest.approx(35 / 44, abs=1e-15)


def test_falling_unsigned_x_does_not_wrap():
    assert auc(np.uint8([1, 0]), [1, 1]) == 1


def test_lengths_are_compared_even_with_one_class():
    with pytest.raises(ValueError, match="2 rows but y_score has 3"):
        roc_auc_score([1, 1], [1, 2, 3])


def test_counts_past_float32_precision_stay_exact():
    n = 2**24 + 3
    y, s = np.zeros(n, bool), np.ones(n, np.float32)
    y[0], s[1] = True, 0
    assert roc_curve(y, s)[0].tolist() == [0, (n - 2) / (n - 1), 1]
    assert roc_auc_score(y, s) == n / (2 * (n - 1))
