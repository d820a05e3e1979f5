"""A seeded slice of the coverage study. Its limits are the targets, less the simulation's error."""

import math

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from benchmarks.coverage import bands, comparisons, intervals, thresholds
from benchmarks.coverage.__main__ import studies_on, with_table
from benchmarks.coverage.comparisons import Pair
from benchmarks.coverage.designs import AUCS, Effort, Groups, Rows, grid
from benchmarks.coverage.populations import SHAPES, Population
from fastroc import evaluate
from fastroc.ranking.registry import METRICS

EFFORT = Effort(n_simulations=500, n_resamples=128, seed=0)


def error(share, effort=EFFORT):
    return 2 * math.sqrt(share * (1 - share) / effort.n_simulations)


@pytest.mark.parametrize("shape", SHAPES)
def test_population_values_are_those_of_a_huge_sample(shape):
    population, sizes = Population(shape, 0.75, 0.1), (100_000, 900_000)
    positive, threshold = np.repeat([True, False], sizes), population.threshold("Youden")
    evenly = np.concatenate([ndtri((np.arange(n) + 0.5) / n) for n in sizes])
    scores = population.scores(positive, evenly)
    found = evaluate(positive, scores, metrics=METRICS, threshold=threshold, n_resamples=0)
    values = population.values(threshold)
    assert values == pytest.approx({name: e.value for name, e in found.items()}, rel=2e-3)
    assert values["roc_auc"] == pytest.approx(0.75, abs=1e-3)


def test_grid_has_every_level_of_every_factor():
    cells = grid(1)
    assert {cell.population.shape for cell in cells} == set(SHAPES)
    assert {cell.population.auc for cell in cells} == set(AUCS)
    assert {cell.smaller_class for cell in cells} == {10, 30, 100, 1000}
    assert len({cell.population.prevalence for cell in cells}) == 6
    assert len({(cell.fixed_counts, cell.threshold) for cell in cells}) == 6


@pytest.mark.parametrize(
    "design",
    [
        Rows(Population("equal variances", 0.98, 0.01), 10, fixed_counts=True),
        Rows(Population("partly found", 0.6, 0.01), 10, threshold="strict"),
        Rows(Population("exponential", 0.98, 0.01), 30, fixed_counts=True),
        Rows(Population("equal variances", 0.6, 0.01), 30, threshold="lax"),
        Rows(Population("whole numbers", 0.98, 0.5), 10),
        Rows(Population("narrow positives", 0.6, 0.99), 10, threshold="strict"),
    ],
    ids=str,
)
def test_default_intervals_cover_where_percentile_ones_do_not(design):
    outcomes = intervals.simulate(design, EFFORT)
    short = {name: o.coverage for name, o in outcomes.items() if o.coverage < 0.93 - error(0.93)}
    assert not short
    assert min(o.percentile_coverage for o in outcomes.values()) < 0.85


@pytest.mark.parametrize(("size", "widest"), [(30, 1.35), (300, 1.15)])
def test_default_intervals_are_little_wider_than_the_estimates_spread(size, widest):
    metrics = ["roc_auc", "average_precision", "bedroc@20", "recall", "precision", "mcc"]
    design = Rows(Population("equal variances", 0.85, 0.05), size)
    for name, outcome in intervals.simulate(design, EFFORT, metrics).items():
        assert 0.85 < outcome.width / outcome.spread < widest, name


@pytest.mark.parametrize(("n_groups", "unequal"), [(12, False), (100, True)])
def test_groups_restore_the_coverage_that_rows_lose(n_groups, unequal):
    design = Groups(Population("equal variances", 0.75, 0.2), n_groups, unequal, correlation=0.8)
    metrics = ["roc_auc", "average_precision", "recall"]
    grouped, plain = (intervals.simulate(design, EFFORT, metrics, given) for given in (True, False))
    for name in metrics:
        assert grouped[name].coverage >= 0.93 - error(0.93)
        assert plain[name].coverage < 0.85


def test_equal_models_are_seldom_called_different():
    pair = Pair(Rows(Population("equal variances", 0.75, 0.02), 10), correlation=0)
    rates = comparisons.rejections(pair, EFFORT)
    del rates[comparisons.DELONG]
    assert max(rates.values()) <= 0.065 + error(0.065)


def test_equal_aucs_from_unlike_curves_are_seldom_called_different():
    one, other = (Population(f"{kind} positives", 0.98, 0.1) for kind in ("wide", "narrow"))
    effort = Effort(1500, 128, 0)
    rates = comparisons.rejections(Pair(Rows(one, 100), 0, other), effort)
    assert rates["roc_auc"] <= 0.065 < rates[comparisons.DELONG]


def test_a_real_difference_is_found_about_as_often_as_by_delongs_test():
    rates = comparisons.rejections(comparisons.UNEQUALS[-1], EFFORT)
    assert rates["roc_auc"] > rates[comparisons.DELONG] - 0.07 > 0.5


@pytest.mark.parametrize("curve", ["roc", "pr", "enrichment"])
def test_bands_hold_the_true_curve(curve):
    effort = Effort(100, 500, 0)
    found = bands.simulate(Rows(Population("equal variances", 0.9, 0.05), 20), effort, curve)
    assert found.pointwise >= 0.95
    assert found.simultaneous >= 0.95 - error(0.95, effort)


@pytest.mark.parametrize("figure", thresholds.AIMS)
def test_a_chosen_threshold_flatters_and_its_interval_holds_the_best(figure):
    effort = Effort(300, 128, 0)
    found = thresholds.simulate(thresholds.DESIGNS[1], effort, figure)
    assert found.apparent > found.true == pytest.approx(found.out_of_bag, abs=0.015)
    assert found.coverage >= 0.93 - error(0.93, effort)


def test_binormal_population_has_its_closed_form():
    population = Population("equal variances", 0.9, 0.5)
    d = math.sqrt(2) * ndtri(population.roc.area)
    values = population.values(d / 2)
    assert values["ks"] == pytest.approx(2 * ndtr(d / 2) - 1, abs=1e-4)
    assert values["sensitivity@0.9"] == pytest.approx(ndtr(d - ndtri(0.9)), abs=1e-4)


def test_a_table_replaces_only_its_own_place():
    page = "a\n<!-- rows -->\nold\n<!-- /rows -->\n<!-- bands -->\nkept\n<!-- /bands -->"
    assert with_table(page, "rows", "new") == page.replace("old", "new")
    assert studies_on(page) == ["rows", "bands"]
    with pytest.raises(SystemExit, match="groups"):
        with_table(page, "groups", "new")
