"""The random draws under the bootstrap, against their exact distributions."""

import numpy as np
import pytest
from scipy import stats

from fastroc.inference.layout import block_counts
from fastroc.kernels.binomial import binomials, quick_quantile, series, summed_quantile
from fastroc.kernels.elementary import on_circle
from fastroc.kernels.multinomial import draw_block, make_cells
from fastroc.kernels.poisson import LARGEST_SIZE, SLACKS, poisson_tables
from fastroc.kernels.random import STREAM_WORDS, next_words, normals, start_stream
from fastroc.kernels.runtime import Out, kernel
from fastroc.kernels.runtime.lanes import store
from fastroc.kernels.sweep import BATCH

# Seeds are fixed, so this is the chance that a change to the streams fails a sound sampler.
UNLIKELY = 1e-4


@kernel
def fill_binomials(trials, part: int, whole: int, stream: Out, out: Out):
    start_stream(stream, 1, trials[0])
    for start in range(0, len(out), BATCH):
        binomials(stream, trials, part, whole, out[start:])


@kernel
def fill_multinomials(cells, tables, stream: Out, left: Out, counts: Out, out: Out):
    for batch in range(out.shape[1] // BATCH):
        start_stream(stream, 2, batch)
        for lane in range(BATCH):
            left[lane] = cells.bounds[-1]
        for block in range(len(cells.blocks) - 1):
            draw_block(stream, tables, cells, block, left, counts)
            for cell in range(cells.blocks[block], cells.blocks[block + 1]):
                for lane in range(BATCH):
                    slot = cell - cells.blocks[block] + 1
                    out[cell, batch * BATCH + lane] = counts[slot * BATCH + lane]


@kernel
def fill_words(stream: Out, out: Out):
    for start in range(0, len(out), 8):
        store(out, start, next_words(stream))


@kernel
def fill_normals(stream: Out, out: Out):
    start_stream(stream, 3, 0)
    for start in range(0, len(out), BATCH):
        store(out, start, normals(stream))


def fit_to_binomial(draws, trials, chance):
    """The p-value of a chi-square test on up to 60 bins, each expecting 50 draws or more."""
    law, tail = stats.binom(trials, chance), 50 / len(draws)
    edges = np.unique(law.ppf([tail, *np.linspace(0.01, 0.99, 57), 1 - 10 * tail]))
    edges = edges[law.sf(edges) >= tail]
    expected = np.diff(law.cdf(edges), prepend=0, append=1) * len(draws)
    observed = np.bincount(np.searchsorted(edges, draws), minlength=len(expected))
    return stats.chisquare(observed, expected).pvalue


def multinomials(sizes, blocks, n_draws):
    cells = make_cells(np.cumsum([0, *sizes]), np.array(blocks))
    out, left = np.empty((len(sizes), n_draws), np.int32), np.empty(2 * BATCH, np.int32)
    stream = np.empty(STREAM_WORDS, np.uint64)
    fill_multinomials(cells, poisson_tables(), stream, left, block_counts(cells, out.dtype), out)
    return out


def test_each_lane_is_xoshiro256_plus_plus():
    # The first outputs from the state (1, 2, 3, 4), as published with the generator.
    stream, words = np.repeat(np.array([1, 2, 3, 4, 0], np.uint64), 8), np.empty(32, np.uint64)
    fill_words(stream, words)
    assert words[3::8].tolist() == [41943041, 58720359, 3588806011781223, 3591011842654386]


@pytest.mark.parametrize(
    ("trials", "part", "whole"),
    [
        (1, 1, 3),
        (19, 1, 2),
        (20, 1, 2),
        (1000, 1, 101),
        (1000, 1, 100),
        (1000, 995, 1000),
        (5000, 7, 10),
        (10**9, 3, 10**9),
        (10**9, 70, 10**9),
        (10**10, 1, 3),
    ],
)
def test_binomial(trials, part, whole):
    draws = np.empty(1_000_000, np.int64)
    fill_binomials(np.full(BATCH, trials), part, whole, np.empty(STREAM_WORDS, np.uint64), draws)
    assert 0 <= draws.min() <= draws.max() <= trials
    assert fit_to_binomial(draws, trials, part / whole) > UNLIKELY


CHANCES = [1e-7, 0.003, 0.1, 1 / 3, 0.5, 0.8, 0.9999]


def steps_of_the_quantile(trials, chance):
    """Counts, and the normal draw past which the quantile exceeds each."""
    law = stats.binom(trials, chance)
    reach = 12 * law.std() + 30
    counts = np.arange(max(0, int(law.mean() - reach)), min(trials, int(law.mean() + reach)))
    below, above = law.cdf(counts), law.sf(counts)
    return counts, np.where(below < 0.5, stats.norm.ppf(below), stats.norm.isf(above))


def trials_for(chance, n_sizes):
    variances = np.geomspace(0.01, 1e5, n_sizes)
    return np.unique(np.ceil(variances / (chance * (1 - chance))).astype(int)).tolist()


@pytest.mark.parametrize("chance", CHANCES)
def test_a_certain_quantile_is_the_exact_one(chance):
    everywhere = np.linspace(-8.6, 8.6, 2001)  # No normal draw lies further out.
    for trials in trials_for(chance, 80):
        counts, steps = steps_of_the_quantile(trials, chance)
        reached = abs(steps) < 8.6
        value, error = series(float(trials), chance, steps[reached])
        assert (abs(value - counts[reached] - 0.5) < 0.8 * error)[error < 0.5].all()
        z = np.concatenate([everywhere, steps[reached] - 1e-7, steps[reached] + 1e-7])
        count, certain = quick_quantile(float(trials), chance, z)
        assert (count == counts[0] + np.searchsorted(steps, z))[certain].all()
    assert certain[1000 - 300 : 1000 + 300].mean() > 0.99


@pytest.mark.parametrize("chance", CHANCES)
def test_summed_quantile(chance):
    for trials in trials_for(chance, 12):
        counts, steps = steps_of_the_quantile(trials, chance)
        some = steps[abs(steps) < 5][:: 1 + len(steps) // 20]
        for z in [*(some - 1e-5), *(some + 1e-5), -6.0, 0.01]:
            assert summed_quantile(trials, chance, z) == counts[0] + np.searchsorted(steps, z)


def test_normal_draws_are_normal_and_independent():
    draws = np.empty((40_000, BATCH))
    fill_normals(np.empty(STREAM_WORDS, np.uint64), draws.ravel())
    assert stats.kstest(draws.ravel(), "norm").pvalue > UNLIKELY
    assert stats.kstest((draws**2).sum(axis=1), stats.chi2(BATCH).cdf).pvalue > UNLIKELY
    assert abs(np.corrcoef(draws.T) - np.eye(BATCH)).max() < 5 / np.sqrt(len(draws))


def test_on_circle():
    turns = np.linspace(-0.5, 0.5, 10_001)
    exact = 2 * np.longdouble("3.14159265358979323846") * turns
    np.testing.assert_allclose(on_circle(turns), (np.cos(exact), np.sin(exact)), 0, 2e-15)


@pytest.mark.parametrize("size", [1, 2, 7, LARGEST_SIZE])
def test_poisson_steps_and_remainders_add_up_to_the_distribution(size):
    tables = poisson_tables()
    for level, slack in enumerate(SLACKS):
        row = level * (LARGEST_SIZE + 1) + size
        lowest, n_steps, left_over = tables.shapes[row]
        assert size > 1 or n_steps <= 8  # draw_poisson looks no further for a single row.
        counts = lowest + np.searchsorted(tables.steps[row, :n_steps], range(left_over), "right")
        remainders = np.diff(tables.remainders[row], prepend=0) * (2**16 - left_over)
        chances = (np.bincount(counts, minlength=len(remainders)) + remainders) / 2**16
        expected = stats.poisson.pmf(range(len(chances)), size * (1 - slack))
        np.testing.assert_allclose(chances, expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("sizes", "blocks"),
    [
        ([1, 1, 2], [0, 3]),
        ([1] * 300, [0, 300]),
        ([3, 64, 65, 1, 5000, 2, 40, 1, 1, 900], [0, 4, 4, 5, 10]),
        ([1, 2, 30, 64] * 60, [0, 100, 240]),
    ],
)
def test_cells_and_their_unions_are_binomial(sizes, blocks):
    draws, n = multinomials(sizes, blocks, 64_000), sum(sizes)
    assert (draws.sum(axis=0) == n).all()
    sizes, rng = np.array(sizes), np.random.default_rng(0)
    cells = np.arange(len(sizes))
    unions = [cells[[0]], cells[[1]], cells[[-1]], cells[: len(cells) // 2], cells[::2]]
    unions += [rng.choice(cells, len(cells) // 3, replace=False) for _ in range(3)]
    for union in unions:
        assert fit_to_binomial(draws[union].sum(axis=0), n, sizes[union].sum() / n) > UNLIKELY


def test_far_tail_of_a_single_row_is_reached():
    # Counts of 8 and more are too rare for sixteen bits: they come from the left-over draws.
    draws = multinomials([1] * 2000, [0, 2000], 16_000)
    expected = stats.binom.sf(7, 2000, 1 / 2000) * draws.size
    assert abs(np.count_nonzero(draws >= 8) - expected) < 4 * np.sqrt(expected)


def test_replicates_are_uncorrelated_within_and_between_batches():
    half = multinomials([1] * 200, [0, 200], 64_000)[:100].sum(axis=0)
    for lag in (1, 2, 4, BATCH):
        assert stats.pearsonr(half[lag:], half[:-lag]).pvalue > UNLIKELY
