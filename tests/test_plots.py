"""What the plots draw, read back from their artists."""

import io
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB

import fastroc
from fastroc import plots
from fastroc.inputs.labels import from_mask
from fastroc.inputs.scores import as_scores
from fastroc.ranking import distribution

CURVES = ["roc", "log_roc", "pr", "enrichment"]
KINDS = [*CURVES, "threshold", "confusion", "scores", "forest"]


def sample(n=400, share=0.3, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < share
    return y, rng.normal(size=n) + 1.5 * y


def drawn(result, kind, **options):
    ax = Figure(layout="constrained").add_subplot()
    assert plots.plot(result, kind, ax=ax, **options) is ax
    return ax


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def svg_text(ax):
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg, format="svg")
    return svg.getvalue()


@pytest.fixture(scope="module")
def pair():
    y, s = sample()
    scores = {"_a": s, r"$\bad$": (s + sample(seed=1)[1]).round()}
    return fastroc.compare(y, scores, threshold=1, n_resamples=64)


@pytest.mark.parametrize("kind", [*KINDS, "differences"])
def test_names_stay_text(pair, kind):
    text = svg_text(drawn(pair, kind))
    assert ">_a" in text
    assert r"$\bad$" in text


@pytest.mark.parametrize("kind", CURVES)
def test_lines_differ_without_colour_and_bands_are_named(pair, kind):
    ax = drawn(pair, kind)
    assert ax.lines[0].is_dashed() != ax.lines[1].is_dashed()
    assert legend(ax)[2:] == ["95% pointwise band"]
    assert legend(drawn(pair, kind, band="simultaneous"))[2:] == ["95% simultaneous band"]
    assert not drawn(pair, kind, band=None).collections


def test_the_band_drawn_is_the_curves_own(pair):
    x, low, high = pair["_a"].roc.band()
    outline = set(map(tuple, drawn(pair, "roc").collections[0].get_paths()[0].vertices))
    assert outline == {*zip(x, low, strict=True), *zip(x, high, strict=True)}


def test_a_second_call_adds_to_the_axes(pair):
    ax = drawn(pair["_a"], "roc")
    pair["_a"].plot("roc", ax=ax)
    first, second = (line for line in ax.lines if line.get_gid())
    assert first.get_color() != second.get_color()
    assert sum(text.startswith("_a") for text in legend(ax)) == 2
    assert legend(ax).count("95% pointwise band") == 1


@pytest.fixture(scope="module")
def large():
    y, s = sample(300_000)
    return y, s, fastroc.evaluate(y, s, n_resamples=256)


@pytest.mark.parametrize("kind", CURVES)
def test_thinning_is_not_visible(large, kind):
    result = large[2]
    ax, curve = drawn(result, kind, band=None), getattr(result, kind.removeprefix("log_"))
    line = ax.lines[0].get_xydata()
    assert len(line) < len(curve.x) / 5
    on_page = ax.transScale + ax.transLimits
    shown = (curve.x >= line[0, 0]) & (curve.x > 0)
    exact, line = on_page.transform(np.c_[curve.x, curve.y][shown]), on_page.transform(line)
    exact = exact[np.unique(np.geomspace(1, len(exact), 600).astype(int)) - 1]
    start, step = line[:-1], np.diff(line, axis=0)
    for point in exact:
        along = ((point - start) * step).sum(1) / np.maximum((step**2).sum(1), 1e-30)
        gaps = np.hypot(*(start + along.clip(0, 1)[:, None] * step - point).T)
        assert gaps.min() < 0.003  # Of the axes' side.


def test_the_band_of_a_long_table_has_the_width_of_its_bootstrap(large):
    y, s, result = large
    x, low, high = result.roc.band()
    at = x.searchsorted(0.1 - 1e-9)
    same = fastroc.evaluate(y, s, metrics="sensitivity@0.9", n_resamples=256)["sensitivity@0.9"]
    assert [low[at], high[at]] == pytest.approx([same.low, same.high], abs=0.0012)


def test_precision_through_a_tie_follows_the_counts():
    result = fastroc.evaluate([1, 1, 0, 0, 0, 0], [2, 1, 1, 1, 1, 1], n_resamples=0)
    x, y = drawn(result, "pr").lines[0].get_data()
    assert np.interp(0.75, x, y) == pytest.approx(1.5 / 3.5, abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weighted", [False, True])
def test_precision_and_recall_at_each_threshold(sign, weighted):
    y, s = sample()
    w = np.random.default_rng(2).random(len(y)) + 0.1 if weighted else None
    options = {"greater_is_better": sign > 0, "sample_weight": w, "n_resamples": 0}
    precision, recall = drawn(fastroc.evaluate(y, sign * s, **options), "threshold").lines
    for (cut, p), r in zip(precision.get_xydata()[::40], recall.get_ydata()[::40], strict=True):
        called = s >= sign * cut
        assert p == pytest.approx(metrics.precision_score(y, called, sample_weight=w))
        assert r == pytest.approx(metrics.recall_score(y, called, sample_weight=w))


@pytest.mark.parametrize(
    ("n", "share", "error"), [(2000, 0.3, 1e-12), (200_000, 1e-4, 0.012), (200_000, 0.99, 0.002)]
)
def test_histograms(n, share, error):
    y, s = sample(n, share)
    ax = drawn(fastroc.evaluate(y, s, n_resamples=0), "scores")
    for patch, rows in zip(ax.patches, (~y, y), strict=True):
        heights, edges, _ = patch.get_data()
        assert heights == pytest.approx(np.histogram(s[rows], edges)[0] / rows.sum(), abs=error)
    assert ("sample" in ax.get_title("right")) == ((~y).sum() > distribution.MOST_SAMPLED)


def test_merged_samples_stay_bounded_and_weigh_chunks_by_size():
    y, s = sample(200_000, 0.01)
    y, s = y[s.argsort()], np.sort(s)
    chunks = zip(*(np.split(column, [100, 20_000, 30_000]) for column in (y, s)), strict=True)
    merged = distribution.merge(
        distribution.of_rows(from_mask(labels), as_scores(scores, "s")) for labels, scores in chunks
    )
    assert len(merged.scores) == distribution.MOST_SAMPLED
    assert merged.weights.sum() == pytest.approx((~y).sum())
    levels = [0.05, 0.5, 0.95]
    assert np.quantile(merged.scores, levels) == pytest.approx(np.quantile(s[~y], levels), abs=0.01)


@pytest.mark.parametrize(
    "scores",
    [
        [1] * 6,
        [0, 1, 0, 1, 1, 0],
        [True, False] * 3,
        [None, 3, None, 1, 2, 5],
        [np.nan, 0.1, np.nan, 0.4, np.nan, 1e9],
        [2**70, 1, 2, 3, 4, 5],
    ],
)
@pytest.mark.parametrize("greater_is_better", [True, False])
def test_awkward_scores(scores, greater_is_better):
    options = {"nan_policy": "worst", "greater_is_better": greater_is_better, "n_resamples": 32}
    result = fastroc.evaluate([1, 0, 1, 0, 1, 0], scores, threshold=1, **options)
    for kind in KINDS:
        assert np.isfinite(drawn(result, kind).get_xlim()).all()


def test_confusion_and_forest_show_the_results_numbers(pair):
    counts = [int(text.get_text().split()[0]) for text in drawn(pair, "confusion").texts]
    assert counts == [cell for model in pair.values() for cell in model.confusion_matrix.flat]
    ax = drawn(pair, "forest", metric="f1")
    assert list(ax.lines[0].get_xdata()) == [model["f1"].value for model in pair.values()]
    bars = [list(bar[:, 0]) for bar in ax.collections[0].get_segments()]
    assert bars == [[model["f1"].low, model["f1"].high] for model in pair.values()]


def test_a_few_of_many_rows_are_not_shown_as_none():
    y, s = np.arange(90_000) < 2, np.arange(90_000) < 41
    ax = drawn(fastroc.evaluate(y, s, threshold=1, n_resamples=0), "confusion")
    shares = [text.get_text().split()[1] for text in ax.texts]
    assert shares == ["(99.96%)", "(0.04%)", "(0.0%)", "(100.0%)"]


def test_scores_on_unlike_scales_each_fill_the_axis():
    y, s = sample()
    thresholds = {"a": 1, "b": 1005}
    result = fastroc.compare(y, {"a": s, "b": 1000 * s + 5}, threshold=thresholds, n_resamples=0)
    ax = drawn(result, "scores")
    a, b = (patch.get_data() for patch in ax.patches[::2])
    assert a.edges == pytest.approx(b.edges)
    assert a.values - a.baseline == pytest.approx(b.values - b.baseline)
    assert ax.get_yticklabels()[0].get_text() == f"a\n({s.min():.4g} to {s.max():.4g})"
    lines = drawn(result, "threshold").lines
    assert lines[2].get_xdata() == pytest.approx(lines[5].get_xdata())  # The two thresholds.
    alike = fastroc.compare(y, {"a": s, "b": 2 * s}, n_resamples=0)
    assert drawn(alike, "scores").patches[0].get_data().edges[0] == 2 * s.min()


@pytest.mark.parametrize("kind", ["threshold", "scores"])
def test_a_threshold_far_from_one_models_scores_does_not_squeeze_the_plot(kind):
    y, s = sample()
    ax = drawn(fastroc.compare(y, {"a": s, "b": s / 1000}, threshold=0.5, n_resamples=0), kind)
    assert ax.get_xlim() == pytest.approx((0, 1), abs=0.1)
    assert "not drawn" in ax.get_title("right")


@pytest.mark.parametrize("kind", ["roc", "threshold", "scores"])
@pytest.mark.parametrize("n_models", [12, 30])
def test_many_models_leave_the_plot_its_shape(kind, n_models):
    y, s = sample(60)
    result = fastroc.compare(y, {f"model {i}": s + i / 99 for i in range(n_models)}, n_resamples=0)
    ax = result.plot(kind)
    ax.figure.draw_without_rendering()
    width, height = ax.bbox.size / ax.figure.dpi
    pyplot.close(ax.figure)
    assert min(width, height) > 2.5


def test_targets():
    y, s = sample()
    by = np.repeat(["a", "b", "empty", "d"], 100)
    result = fastroc.evaluate_targets(y & (by != "empty"), s, by, n_resamples=32)
    ax = drawn(result, "forest")
    assert {"empty (undefined)", "Mean"} < {label.get_text() for label in ax.get_yticklabels()}
    assert ax.lines[1].get_xdata()[-1] == result.mean().value
    assert len(legend(drawn(result, "roc", band=None))) == 3


def test_folds_and_their_mean():
    y, s = sample()
    result = fastroc.cross_evaluate({"bayes": GaussianNB()}, s[:, None], y, cv=3)
    ax, expected = drawn(result, "roc"), result["bayes"].roc
    *folds, mean, _ = ax.lines
    assert len(folds) == 3
    assert np.interp(expected.x[1:], *mean.get_data()) == pytest.approx(expected.y[1:], abs=0.01)
    assert legend(ax)[1] == "± 1 SD of the 3 folds"


def test_overview(pair):
    assert len(plots.overview(pair, figure=Figure()).get_axes()) == 4


def test_mistakes_are_named(pair):
    plain = fastroc.evaluate(*sample(), n_resamples=0)
    for result, kind, options, message in [
        (plain, "confusion", {}, "needs a threshold"),
        (plain, "differences", {}, "several models"),
        (plain, "roc", {"band": "pointwise"}, "needs resamples"),
        (pair, "forest", {"metric": "ks"}, "not evaluated"),
        (pair, "rocs", {}, "log_roc"),
    ]:
        with pytest.raises(ValueError, match=message):
            drawn(result, kind, **options)


def test_a_missing_library_is_named():
    code = "import sys, fastroc; sys.modules['matplotlib'] = None; fastroc.plots"
    outcome = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert outcome.stderr.endswith("Plotting needs matplotlib: pip install matplotlib\n")
