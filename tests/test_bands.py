"""The confidence bands of the ROC, precision-recall and enrichment curves."""

import pickle

import numpy as np
import pytest
from sklearn import metrics as sk

from fastroc import compare, evaluate, evaluate_targets
from fastroc.kernels import heights
from tests.test_bootstrap import binormal

CURVES = ["roc", "pr", "enrichment"]
FEW = {"metrics": "roc_auc", "n_resamples": 400}


def plain_height(curve, y, s, x):
    fpr, tpr, _ = sk.roc_curve(y, s, drop_intermediate=False)
    screened = tpr * y.mean() + fpr * (1 - y.mean())
    if curve == "pr":
        first = np.searchsorted(tpr, x)
        return tpr[first] * y.mean() / screened[first]
    return np.interp(x, fpr if curve == "roc" else screened, tpr)


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("copies", [1, 3])
def test_a_large_samples_band_is_a_plain_bootstraps(curve, copies):
    y, s = binormal(3_000, 0.4)
    x, rng = np.array([0.2, 0.5, 0.7]), np.random.default_rng(1)
    draws = rng.integers(len(y), size=(400, len(y)))
    low, high = np.quantile([plain_height(curve, y[r], s[r], x) for r in draws], [0.025, 0.975], 0)
    rows = np.tile(np.arange(len(y)), copies)
    result = evaluate(y[rows], s[rows], groups=rows if copies > 1 else None, metrics="roc_auc")
    band = getattr(result, curve).band()
    assert (np.abs(np.interp(x, band.x, band.low) - low) < 0.2 * (high - low)).all()
    assert (np.abs(np.interp(x, band.x, band.high) - high) < 0.2 * (high - low)).all()


@pytest.mark.parametrize("kind", [heights.ROC, heights.PRECISION_RECALL, heights.ENRICHMENT])
def test_heights_are_interpolated_along_each_path_and_its_added_rows(kind):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 13)[kind == heights.PRECISION_RECALL :]
    steps = rng.integers(3, size=(2, 8, 200)).astype(float)  # Many are flat, and end on the grid.
    steps[:, 0], steps[:, 4] = 0, 1
    added, found = rng.integers(2, size=(4, 200)).astype(float), np.empty((len(x), 200))
    heights.read_heights(kind, *steps.cumsum(axis=1), added, x, found)
    for path, ours in enumerate(found.T):
        tp, fp = (
            np.cumsum([0, first, *own[:, path], last])
            for own, (first, last) in zip(steps, added[:, path].reshape(2, 2), strict=True)
        )
        if kind == heights.PRECISION_RECALL:
            hits = x * tp[-1]
            expected = hits / (hits + np.interp(hits - 1e-10, tp, fp))
        else:
            along = fp if kind == heights.ROC else tp + fp
            expected = np.interp(x, along / along[-1], tp / tp[-1])
        assert ours == pytest.approx(expected)


def results():
    y, s = binormal(150, 0.3, decimals=1)
    gaps = np.where(np.arange(150) % 9, s, np.nan)
    yield evaluate(y, s, **FEW)
    yield evaluate(y, y, **FEW)
    yield evaluate(y, np.zeros(150), **FEW)
    yield evaluate(y, -gaps, greater_is_better=False, nan_policy="worst", **FEW)
    yield compare(y, {"a": -s, "b": s}, **FEW)["b"]
    yield evaluate_targets(y, s, np.arange(150) % 2, groups=np.arange(150) // 3, **FEW)[1]


@pytest.mark.parametrize("curve", CURVES)
def test_bands_nest_and_stay_in_the_frame(curve):
    for result in results():
        found = getattr(pickle.loads(pickle.dumps(result)), curve)
        narrow, usual, whole = found.band(0.5), found.band(), found.band(simultaneous=True)
        assert (usual.kind, whole.kind) == ("pointwise", "simultaneous")
        assert (narrow.confidence_level, usual.confidence_level) == (0.5, 0.95)
        x, low, high = usual
        limits = [0 * x, whole.low, low, narrow.low, narrow.high, high, whole.high, 0 * x + 1]
        assert (np.diff(limits, axis=0) >= -1e-12).all()
        assert (high - low).max() > 0


def test_weights_move_the_band_with_the_curve():
    y, s = binormal(3_000, 0.4)
    weights = np.where(y & (s > 1), 5.0, 1.0)
    x, low, high = evaluate(y, s, sample_weight=weights, **FEW).roc.band()
    weighted = np.interp(x, *sk.roc_curve(y, s, sample_weight=weights)[:2])
    middle = (x > 0.1) & (x < 0.6)
    assert ((low < weighted) & (weighted < high))[middle].all()
    assert (plain_height("roc", y, s, x) < low)[middle].all()


def test_a_band_that_cannot_be_made_is_refused():
    y, s = binormal(50, 0.4)
    for result in (evaluate(y, s, n_resamples=0), evaluate([1, 0, 0], [3, 2, 1])):
        with pytest.raises(ValueError, match="A band needs"):
            result.roc.band()
    with pytest.raises(ValueError, match="confidence_level"):
        evaluate(y, s, **FEW).roc.band(95)


def test_a_band_is_refused_if_no_resample_holds_both_classes():
    options = {"metrics": "roc_auc", "n_resamples": 2, "stratify": False}
    each = (evaluate([1, 1, 0, 0], [4, 2, 3, 1], random_state=k, **options) for k in range(2_000))
    unlucky = next(result for result in each if result["roc_auc"].n_undefined == 2)
    with pytest.raises(ValueError, match="hold both classes"):
        unlucky.roc.band()


def test_a_model_has_the_same_band_in_a_comparison_as_alone():
    rng = np.random.default_rng(0)
    y = rng.random(300) < 0.3
    a, b = rng.normal(y, size=(2, 300))
    alone, compared = evaluate(y, a), compare(y, {"a": a, "b": b})["a"]
    np.testing.assert_array_equal([*alone.roc.band()], [*compared.roc.band()])
