"""Every route to the rank table gives the same counts, at every size and thread count."""

import tracemalloc
from unittest.mock import Mock, patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from fastroc import roc_auc_score, roc_curve
from fastroc.inputs import labels as label_inputs
from fastroc.inputs.labels import from_mask, zero_one_labels
from fastroc.inputs.scores import as_scores
from fastroc.ranking import build, few_scores, lookups, rare, rows, sorting
from fastroc.ranking.table import count_dtype
from tests import reference, strategies


def by_sorting(labels, scores, n_threads):
    return sorting.rank_table(*sorting.sorted_classes(labels, scores, n_threads), n_threads)


def by_tally(labels, scores, n_threads):
    n_distinct = len(np.unique(scores.values))
    return few_scores.score_counts(labels, scores, n_threads, n_distinct, np.int32).rank_table()


def by_rows(labels, scores, n_threads):
    positives, negatives = rows.ordered_classes(labels, scores, n_threads)
    return sorting.rank_table(positives.keys, negatives.keys, n_threads)


def by_sieve(labels, scores, n_threads):
    with patch.object(rare, "MOST_NEAREST", 0):
        return rare.rank_table(labels, scores, n_threads)


ROUTES = [by_sorting, rare.rank_table, by_sieve, by_tally, by_rows]
SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "float32": lambda rng, n: rng.normal(size=n).astype(np.float32),
    "skewed": lambda rng, n: np.exp(rng.normal(size=n) * 100),
    "outlier": lambda rng, n: np.r_[1e300, 1 + rng.random(n - 2) * 1e-9, -1e300],
    "adjacent floats": lambda rng, n: np.r_[-1e300, 1 + rng.integers(0, 999, n - 1) * 2.0**-52],
    "clusters": lambda rng, n: (rng.integers(-(2**9), 2**9, n) << 54) + rng.integers(0, 99, n),
    "rising": lambda rng, n: np.arange(n, dtype=np.float64),
    "falling": lambda rng, n: np.arange(n, 0, -1, dtype=np.int32),
    "constant": lambda rng, n: np.full(n, 0.5),
    "votes": lambda rng, n: rng.integers(0, 11, n) / 10,
    "signed zeros": lambda rng, n: rng.choice([-0.0, 0.0, 5e-324, -5e-324], n),
    "mostly zero": lambda rng, n: rng.random(n) * (rng.random(n) < 0.1),
    "all of uint64": lambda rng, n: rng.integers(0, 2**64, n, np.uint64),
}

both_directions = pytest.mark.parametrize("greater", [True, False], ids=["greater", "lower"])


def sample(shape, n, n_positive):
    rng = np.random.default_rng(n)
    y = rng.permutation(n) < n_positive
    return y, SHAPES[shape](rng, n)


def columns(table, scores):
    return scores.scores_of(table.cuts), table.tp, table.fp_ahead, table.fp, table.n_negative


def by_search(y, s, greater=True):
    """The table by binary search in NumPy, for inputs too large for fractions."""
    cuts = np.unique(s[y])[:: -1 if greater else 1]

    def ahead(values, with_ties):
        below = np.sort(values).searchsorted(cuts, "left" if with_ties == greater else "right")
        return len(values) - below if greater else below

    return cuts, np.r_[0, ahead(s[y], True)], ahead(s[~y], False), ahead(s[~y], True), (~y).sum()


def assert_table(table, scores, expected):
    for found, right in zip(columns(table, scores), expected, strict=True):
        assert_array_equal(found, right)


def spy(monkeypatch, module, name):
    watched = Mock(wraps=getattr(module, name))
    monkeypatch.setattr(module, name, watched)
    return watched


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8", "u8", "g"])
@settings(max_examples=40)
@given(data=st.data(), greater=st.booleans(), n_threads=st.integers(1, 3))
def test_each_route_gives_the_exact_table(dtype, data, greater, n_threads):
    y, s, _ = data.draw(strategies.problems([dtype], max_rows=70))
    expected = reference.rank_table(y, s, None, greater)
    scores = as_scores(s, "y_score", greater)
    for route in ROUTES:
        cuts, *counts, n_negative = columns(route(from_mask(y == 1), scores, n_threads), scores)
        found = list(map(reference.exact, cuts)), *(c.tolist() for c in counts), n_negative
        assert found == expected, route


@given(strategies.problems(weights=st.integers(1, 99)), st.booleans())
def test_the_weighted_table_is_exact_up_to_scale(problem, greater):
    y, s, w = problem
    expected = reference.rank_table(y, s, w, greater)
    table = build.rank_table(from_mask(y == 1), as_scores(s, "y_score", greater), w)
    scale = float(expected.n_negative) / table.n_negative
    for name in ["tp", "fp_ahead", "fp"]:
        assert (getattr(table, name) * scale).tolist() == getattr(expected, name)


@both_directions
@pytest.mark.parametrize("shape", SHAPES)
def test_routes_agree_on_awkward_scores(shape, greater):
    for n_positive in [1, 300, 9_000, 20_011]:
        y, s = sample(shape, 20_011, n_positive)
        scores, expected = as_scores(s, "y_score", greater), by_search(y, s, greater)
        for route in ROUTES:
            for n_threads in [1, 2, 7]:
                assert_table(route(from_mask(y), scores, n_threads), scores, expected)


@pytest.mark.parametrize("route", [by_sorting, by_tally, by_rows])
@pytest.mark.parametrize("n_threads", [1, 2])
def test_no_positives_give_an_empty_table(route, n_threads):
    y, s = sample("normal", 200, 0)
    scores = as_scores(s, "y_score")
    assert_table(route(from_mask(y), scores, n_threads), scores, by_search(y, s))


@both_directions
@pytest.mark.parametrize("route", [rare.rank_table, by_sieve])
def test_rows_in_crowded_buckets_are_set_aside_and_merged(monkeypatch, route, greater):
    y, s = sample("adjacent floats", 3 * lookups._LEAST_ROOM, 500)
    y[0] = True  # An outlying cut, which squeezes the others into one bucket.
    scores, merges = as_scores(s, "y_score", greater), spy(monkeypatch, rare, "count_ahead")
    assert_table(route(from_mask(y), scores, 1), scores, by_search(y, s, greater))
    assert merges.call_count >= 3


@pytest.mark.parametrize("route", [rare.rank_table, by_sieve])
def test_a_missing_score_is_named_by_its_row_in_the_whole(route):
    y, s = sample("normal", 20_005, 500)
    s[-7] = np.nan
    with pytest.raises(ValueError, match=f"missing.* row {len(s) - 7}"):
        route(from_mask(y), as_scores(s, "y_score"), 2)


def test_the_sieve_sets_few_rows_aside(monkeypatch):
    y, s = sample("normal", 400_000, rare.MOST_NEAREST + 1)
    s[y] += 2
    scores, merges = as_scores(s, "y_score"), spy(monkeypatch, rare, "count_ahead")
    assert_table(rare.rank_table(from_mask(y), scores, 1), scores, by_search(y, s))
    n_sorted = sum(len(call.args[1]) for call in merges.call_args_list)
    assert y.sum() <= n_sorted < y.sum() + len(y) / 8


@pytest.mark.parametrize("n_rows", [1, 63, 257, 3 * lookups._LEAST_ROOM + 1])
def test_each_row_finds_its_cell_inside_and_beyond_crowded_cuts(n_rows):
    cuts = np.array([-(2**40), 1 - 2**40, *range(0, 60, 2), 2**40, 2**40 + 1])
    rng = np.random.default_rng(n_rows)
    keys = rng.choice(cuts, n_rows) + rng.integers(-2, 3, n_rows)
    found = rare.Cuts(cuts, np.arange(len(cuts) + 1)).cells_of(as_scores(keys, "s", False))
    assert (found == cuts.searchsorted(keys) + cuts.searchsorted(keys, "right")).all()


@both_directions
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_misleading_sample_makes_the_tally_give_up(monkeypatch, greater, n_jobs):
    y, s = sample("normal", 70_000, 30_000)
    s[:: len(s) // few_scores._SAMPLE | 1] = 0
    tallies = spy(monkeypatch, few_scores, "score_counts")
    sorts = spy(monkeypatch, sorting, "sorted_classes")
    scores = as_scores(s, "y_score", greater)
    table = build.rank_table(from_mask(y), scores, n_jobs=n_jobs)
    assert_table(table, scores, by_search(y, s, greater))
    assert (tallies.call_count, sorts.call_count) == (1, 1)


@both_directions
@pytest.mark.parametrize("shape", SHAPES)
def test_rows_are_ordered_with_ties_in_input_order(shape, greater):
    y, s = sample(shape, 20_011, 6_000)
    ranks = np.unique(s, return_inverse=True)[1]
    order = np.argsort(-ranks if greater else ranks, kind="stable")
    positives, negatives = rows.ordered_classes(from_mask(y), as_scores(s, "y_score", greater), 2)
    assert_array_equal(positives.rows, order[y[order]])
    assert_array_equal(negatives.rows, order[~y[order]])


@pytest.mark.parametrize("excess", [-1, 0, 1, 500])
def test_only_long_runs_of_close_scores_are_packed_again(monkeypatch, excess):
    s = np.r_[0, 2**62 + np.arange(rows.LONGEST_SHORT_RUN + excess)[::-1] // 2, -(2**63)]
    packings = spy(monkeypatch, rows, "pack_rows")
    _, ordered = rows.ordered_classes(
        from_mask(np.zeros(len(s), bool)), as_scores(s, "s", False), 1
    )
    assert_array_equal(ordered.rows, np.argsort(s, kind="stable"))
    assert packings.call_count == 1 + (excess > 0)


@pytest.mark.parametrize("shape", ["normal", "constant", "votes"])
def test_long_sorts_are_cut_into_pieces(monkeypatch, shape):
    monkeypatch.setattr(sorting, "LONGEST_SORT", 100)
    y, s = sample(shape, 1001, 300)
    scores = as_scores(s, "y_score")
    assert_table(by_sorting(from_mask(y), scores, 1), scores, by_search(y, s))


COUNTING, THREADED = build.COUNTING_ROWS, 2 * build.ROWS_PER_THREAD
MOST_RARE = COUNTING // build.ROWS_PER_RARE_POSITIVE


@pytest.mark.parametrize(
    ("shape", "n", "n_positive", "route"),
    [
        ("normal", COUNTING - 1, 10, "sorting"),
        ("normal", COUNTING, 10, "rare"),
        ("normal", COUNTING, 0, "sorting"),
        ("normal", COUNTING, MOST_RARE, "rare"),
        ("normal", COUNTING, MOST_RARE + 1, "sorting"),
        ("votes", COUNTING - 1, 9_000, "sorting"),
        ("votes", COUNTING, 9_000, "tally"),
        *(
            (shape, n, n_positive, route)
            for n in [THREADED - 1, THREADED, THREADED + 1]
            for shape, n_positive, route in [
                ("normal", 10, "rare"),
                ("normal", 9_000, "sorting"),
                ("votes", 9_000, "tally"),
            ]
        ),
    ],
)
def test_each_side_of_each_switch(monkeypatch, shape, n, n_positive, route):
    routes = {
        "sorting": spy(monkeypatch, sorting, "rank_table"),
        "rare": spy(monkeypatch, rare, "rank_table"),
        "tally": spy(monkeypatch, few_scores, "score_counts"),
    }
    y, s = sample(shape, n, n_positive)
    scores = as_scores(s, "y_score")
    for n_jobs in [None, 1, 2, -2]:
        assert_table(build.rank_table(from_mask(y), scores, None, n_jobs), scores, by_search(y, s))
    assert [name for name, watched in routes.items() if watched.called] == [route]


@pytest.mark.parametrize("n", [COUNTING, 2 * build.MOST_DISTINCT_SCORES * 64])
@pytest.mark.parametrize("excess", [0, 1])
def test_each_side_of_the_most_scores_tallied(monkeypatch, n, excess):
    n_distinct = min(build.MOST_DISTINCT_SCORES, n // build.ROWS_PER_DISTINCT_SCORE) + excess
    monkeypatch.setattr(few_scores, "estimate_distinct", lambda scores: n_distinct)
    tallies = spy(monkeypatch, few_scores, "score_counts")
    s = np.arange(n, dtype=np.int32) % n_distinct
    y = np.random.default_rng(0).random(n) < 0.1
    scores = as_scores(s, "y_score")
    assert_table(build.rank_table(from_mask(y), scores), scores, by_search(y, s))
    assert tallies.called == (not excess)


def test_counts_widen_before_they_overflow():
    assert (count_dtype(2**31 - 1), count_dtype(2**31)) == (np.int32, np.int64)


@pytest.mark.parametrize("dtype", ["i1", "i8", "f8"])
@pytest.mark.parametrize(
    "n", [1, 15, 16, 17, 63, 64, 65, *(label_inputs._THREADED_ROWS + step for step in (-1, 0, 1))]
)
def test_labels_are_packed_and_any_stray_is_seen(dtype, n):
    y = (np.random.default_rng(n).random(n) < 0.5).astype(dtype)
    y[-1] = 1
    labels = zero_one_labels(y)
    assert_array_equal(labels.mask(), y == 1)
    for found, mask in [(labels, y == 1), (labels.inverted(), y == 0)]:
        assert_array_equal(found.bits, from_mask(mask).bits)
        assert found.n_positive == mask.sum()
    for row in [0, n // 2, n - 1]:
        assert zero_one_labels(np.where(np.arange(n) == row, 2, y)) is None


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_each_route_names_the_first_bad_score(route, bad, dtype):
    for bad_rows in [[0], [2999], [1700, 2500], [700, 2500]]:
        for label in [False, True]:
            for n_threads in [1, 3]:
                y, s = sample("votes", 3000, 50)
                y[bad_rows], s[bad_rows] = label, bad
                with pytest.raises(ValueError, match=f"y_score .* row {bad_rows[0]} "):
                    route(from_mask(y), as_scores(s.astype(dtype), "y_score"), n_threads)


def peak_bytes(y, s):
    roc_auc_score(y, s)  # Loads the kernels.
    tracemalloc.start()
    try:
        roc_auc_score(y, s)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("shape", ["normal", "float32", "votes", "all of uint64"])
@pytest.mark.parametrize("share", [0.03, 0.5, 0.6, 0.95])
def test_an_area_takes_at_most_24_bytes_a_row(shape, share):
    n = 500_000
    y, s = sample(shape, n, share * n)
    assert peak_bytes(y.astype(np.int64), s) <= 24 * n


@pytest.mark.parametrize("shape", ["normal", "adjacent floats"])
def test_rare_positives_cost_one_bit_for_each_further_row(monkeypatch, shape):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Each thread has a buffer of its own.
    n = 500_000
    small, large = (
        peak_bytes(y.astype(np.int8), s)
        for y, s in [sample(shape, n, 99), sample(shape, 3 * n, 99)]
    )
    assert large - small < 2 * n / 8 + 50_000


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n_positive", [0, 3, 9_000, 20_001])
@pytest.mark.parametrize("n_threads", [1, 5])
def test_counts_at_every_score_merge_in_stretches(shape, n_positive, n_threads):
    y, s = sample(shape, 20_001, n_positive)
    scores = as_scores(s, "s", greater_is_better=False)
    classes = sorting.sorted_classes(from_mask(y), scores, n_threads)
    counts, distinct = sorting.score_counts(*classes, n_threads), np.unique(s)
    assert_array_equal(scores.scores_of(counts.keys), np.r_[distinct[0], distinct])
    assert_array_equal(counts.tp, np.r_[0, np.sort(s[y]).searchsorted(distinct, "right")])
    assert_array_equal(counts.fp, np.r_[0, np.sort(s[~y]).searchsorted(distinct, "right")])


def test_a_short_curve_does_not_keep_the_memory_of_its_rows():
    y, s = sample("normal", 100_000, 50)
    roc_curve(y, s)  # Loads the kernels.
    tracemalloc.start()
    try:
        curve = roc_curve(y, s)
        assert tracemalloc.get_traced_memory()[0] < 10 * sum(part.nbytes for part in curve)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("first_tie", [*range(18), 39])
def test_the_first_tie_among_the_positives_may_come_anywhere(first_tie):
    s = np.r_[np.arange(40.0), first_tie, 7.5]
    y, scores = s != 7.5, as_scores(s, "y_score", greater_is_better=False)
    assert_table(by_sorting(from_mask(y), scores, 1), scores, by_search(y, s, greater=False))


def test_numbers_that_float64_cannot_tell_apart_keep_their_order():
    steps = np.random.default_rng(0).integers(50, size=500)
    wide = np.finfo(np.longdouble)
    for s in (1 + steps * wide.eps, steps * (wide.max / 64), steps.astype(object) + 2**80):
        assert_array_equal(as_scores(s, "y_score").values, steps)
