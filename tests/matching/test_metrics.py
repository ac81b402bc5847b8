"""Bits, sparse rows and places on a sphere, against SciPy's and scikit-learn's distances."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.metrics.pairwise import haversine_distances

from netinfer import match_between, match_points, min_weight_b_matching

SEEDS = st.integers(0, 2**32)
BIT_METRICS = st.sampled_from(["dice", "hamming", "jaccard", "rogerstanimoto", "sokalsneath"])


def check(points, distances, metric, b):
    """Within one set, across two, and with a caliper that one chosen pair just meets."""
    matching = match_points(points, b, metric=metric)
    assert matching.verify()
    assert matching.weight == pytest.approx(min_weight_b_matching(distances, b).weight, abs=1e-7)
    assert matching.scores == pytest.approx(distances[*matching.edges.T], abs=1e-7)
    capped = match_points(points, b, metric=metric, caliper=matching.scores.max())
    assert capped.verify()
    assert capped.weight == pytest.approx(matching.weight)
    cut = len(distances) // 3
    across, costs = match_between(points[:cut], points[cut:], metric=metric), distances[:cut, cut:]
    assert across.verify()
    assert across.weight == pytest.approx(costs[linear_sum_assignment(costs)].sum(), abs=1e-7)


@settings(max_examples=40)
@given(SEEDS, BIT_METRICS, st.integers(6, 80), st.integers(1, 300), st.integers(1, 3))
def test_bits(seed, metric, n_rows, n_bits, b):
    bits = np.random.default_rng(seed).random((n_rows, n_bits)) < 0.2
    check(bits, np.nan_to_num(cdist(bits, bits, metric)), metric, b)


def test_rows_may_share_more_bits_than_a_byte_counts():
    rng = np.random.default_rng(0)
    bits = rng.random((530, 600)) < rng.random((530, 1))
    bits[:2], bits[-2:] = True, False
    check(bits, cdist(bits, bits, "hamming"), "hamming", 2)


@pytest.mark.parametrize("metric", ["hamming", "jaccard", "sqeuclidean"])
def test_sparse_rows_need_no_room_for_their_zeros(metric):
    bits, width = np.random.default_rng(0).random((60, 400)) < 0.02, 10**9
    rows, columns = np.nonzero(np.ones_like(bits))  # The zeros are stored, too.
    wide = sparse.csr_array((bits.ravel(), (rows, columns * 10**6)), (60, width))
    matching = match_points(wide, 2, metric=metric)
    assert matching.verify()
    best = min_weight_b_matching(cdist(bits, bits, metric), 2).weight
    assert matching.weight == pytest.approx(best * (400 / width if metric == "hamming" else 1))


@settings(max_examples=30)
@given(SEEDS, st.sampled_from(["cosine", "euclidean", "sqeuclidean"]), st.integers(0, 6))
def test_sparse_rows(seed, metric, n_full):
    rng = np.random.default_rng(seed)
    dense = rng.normal(size=(40, 900)) * (rng.random((40, 900)) < 0.01)
    dense[:, :n_full], dense[np.arange(40), rng.integers(10, 30, 40)] = rng.random((40, n_full)), 1
    dense[-3:] = dense[:3]
    check(sparse.csr_array(dense), cdist(dense, dense, metric), metric, 3)


@settings(max_examples=30)
@given(SEEDS, st.integers(6, 200), st.sampled_from([1, 1e-3]), st.integers(1, 3))
def test_places(seed, n_places, extent, b):
    places = np.random.default_rng(seed).uniform(-1, 1, (n_places, 2)) * [np.pi / 2, np.pi] * extent
    check(places, haversine_distances(places), "haversine", b)


@settings(max_examples=40)
@given(SEEDS, st.sampled_from(["cityblock", "chebyshev"]), st.integers(6, 200), st.integers(1, 50))
def test_other_norms(seed, metric, n_points, width):
    points = np.random.default_rng(seed).standard_normal((n_points, width))
    check(points, cdist(points, points, metric), metric, 2)


@settings(max_examples=40)
@given(
    SEEDS,
    st.sampled_from(["braycurtis", "canberra", "hamming"]),
    st.integers(6, 99),
    st.integers(1, 50),
)
def test_counts_and_codes(seed, metric, n_rows, width):
    rng = np.random.default_rng(seed)
    counts = rng.negative_binomial(0.5, 0.3, (n_rows, width)) * rng.choice([1, 0.1, -0.3])
    check(counts, np.nan_to_num(cdist(counts, counts, metric)), metric, 2)


@pytest.mark.parametrize("metric", ["braycurtis", "canberra", "hamming"])
def test_counts_match_alike_on_any_path_and_thread_count(on_every_path, metric):
    counts = np.random.default_rng(0).poisson(2, (700, 37)) / 7
    first = match_points(counts, 3, metric=metric, n_jobs=1)
    for other in on_every_path(lambda: match_points(counts, 3, metric=metric, n_jobs=2)):
        np.testing.assert_array_equal(other.edges, first.edges)


@pytest.mark.parametrize("metric", ["braycurtis", "canberra", "hamming", "cityblock"])
@pytest.mark.parametrize("kind", [np.uint8, np.int64, np.float32, sparse.csr_array])
def test_counts_of_any_type_give_the_same_distances(metric, kind):
    counts = np.random.default_rng(0).integers(256, size=(50, 7))
    check(kind(counts), cdist(counts, counts, metric), metric, 2)


@pytest.mark.parametrize("seed", range(12))
def test_jensen_shannon_distances_with_rows_in_proportion(seed):
    counts = np.random.default_rng(seed).poisson(3, (30, 9)) + 1.0
    counts = np.vstack([counts, 0.3 * counts[:9], 7 * counts[5:20]])
    shares = counts / counts.sum(axis=1, keepdims=True)
    mixed = entropy(shares[:, None] + shares, axis=2)
    divergences = mixed - np.add.outer(*[entropy(shares, axis=1)] * 2) / 2
    best = min_weight_b_matching(np.sqrt(divergences.clip(0)).round(7), 2)
    matching = match_points(counts, 2, metric="jensenshannon")
    assert matching.weight == pytest.approx(best.weight, abs=1e-5)
    for caliper in np.sort(matching.scores)[-5:]:
        assert match_points(
            counts, 2, metric="jensenshannon", caliper=caliper, partial=True
        ).verify()


@pytest.mark.parametrize(("row", "cause"), [([0, 0], "are all zero"), ([2, -1], "hold negative")])
def test_jensen_shannon_distances_need_shares(row, cause):
    with pytest.raises(ValueError, match=f"whose rows {cause}.*: 2"):
        match_points([[1, 2], [2, 1], row, [3, 3]], 1, metric="jensenshannon")


def test_antipodes_are_half_a_circle_apart():
    matching = match_points([[0.3, 0], [-0.3, np.pi]], 1, metric="haversine")
    assert matching.verify()
    assert matching.weight == pytest.approx(np.pi)


@pytest.mark.parametrize(
    ("places", "options", "message"),
    [
        ([[48.9, 2.4], [51.5, 0]], {}, "in radians"),
        ([[0, 0, 0], [1, 1, 1]], {}, "two columns"),
        ([[0, 0], [1, 1]], {"standardize": True}, "as they are"),
    ],
)
def test_what_is_no_latitude_and_longitude_is_refused(places, options, message):
    with pytest.raises(ValueError, match=message):
        match_points(places, 1, metric="haversine", **options)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_bits_match_alike_on_any_path_and_thread_count(on_every_path, n_jobs):
    bits = np.random.default_rng(0).random((700, 130)) < 0.1
    expected = match_points(bits, 3, metric="jaccard", n_jobs=1).edges
    for matching in on_every_path(lambda: match_points(bits, 3, metric="jaccard", n_jobs=n_jobs)):
        assert np.array_equal(matching.edges, expected)


def test_families_of_fingerprints_whose_pairs_tie_take_few_searches(searches):
    rng = np.random.default_rng(1)
    bits = np.repeat(rng.random((4, 1024)) < 0.05, 250, axis=0) ^ (rng.random((1000, 1024)) < 0.004)
    assert match_points(bits, 10, metric="hamming").verify()
    assert searches.call_count <= 6


def test_one_column_is_paired_in_order_without_dozens_of_searches(searches):
    values = np.random.default_rng(0).standard_normal(10_000)
    matching = match_points(values[:, None], 1, metric="euclidean")
    assert matching.weight == pytest.approx(np.diff(np.sort(values))[::2].sum())
    assert searches.call_count <= 8


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "cityblock", "chebyshev"])
@pytest.mark.parametrize("seed", range(4))
def test_huge_blossom_duals_hide_no_pair_from_the_scan(seed, metric):
    points = np.random.default_rng(seed).standard_cauchy((900, 2)) ** 2
    assert match_points(points, 1, metric=metric).verify()


def wide_points(shape, n_points, rng):
    points = rng.standard_normal((n_points, 131 if shape == "plain" else 45 + rng.integers(2)))
    if shape == "tight clusters far apart":
        points += 1e5 * points[np.arange(n_points) % 3]
    elif shape == "heavy tails":
        points *= rng.standard_cauchy((n_points, 1))
    elif shape == "duplicates, some at the centre":
        points = points[rng.integers(40, size=n_points)] * (rng.random((n_points, 1)) < 0.4)
    return np.sign(points) if shape == "ties" else points


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean"])
@pytest.mark.parametrize("n_points", [300, 1302], ids=["by descents", "by a tournament"])
@pytest.mark.parametrize(
    "shape",
    ["plain", "ties", "tight clusters far apart", "heavy tails", "duplicates, some at the centre"],
)
def test_the_filter_for_wide_points_loses_no_pair(on_every_path, shape, n_points, metric):
    points = wide_points(shape, n_points, np.random.default_rng(len(shape)))
    first = match_points(points, 3, metric=metric, n_jobs=1)
    assert first.verify()
    for other in on_every_path(lambda: match_points(points, 3, metric=metric, n_jobs=2)):
        np.testing.assert_array_equal(other.edges, first.edges)
    best = min_weight_b_matching(cdist(points, points, metric), 3)
    assert first.weight == pytest.approx(best.weight, rel=1e-9)


def test_a_tournament_allows_for_a_caliper_and_for_nodes_without_edges():
    points = wide_points("plain", 1400, np.random.default_rng(0))
    b = np.where(np.arange(1400) % 9, 3, 0)
    costs = cdist(points, points, "sqeuclidean")
    caliper = np.quantile(costs, 0.004)
    matching = match_points(points, b, caliper=caliper, partial=True)
    assert matching.verify()
    assert 500 < len(matching.edges) < b.sum() // 2
    assert matching.scores.max() <= caliper


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean"])
@pytest.mark.parametrize("n_numbers", [0, 2, 41])
@pytest.mark.parametrize("blank_share", [0, 0.3])
def test_levels_and_blanks_cost_their_expected_distance(
    on_every_path, metric, n_numbers, blank_share
):
    rng, n_rows = np.random.default_rng(0), 400
    numbers = pd.DataFrame(rng.standard_normal((n_rows, n_numbers))).add_prefix("x")
    levels = pd.DataFrame({f"of {n}": rng.zipf(1.5, n_rows) % n for n in (3, 60)}).map("v{}".format)
    table = numbers.join(levels).mask(rng.random((n_rows, n_numbers + 2)) < blank_share)
    squares = np.zeros((n_rows, n_rows))
    for name, cells in table.items():
        # A blank is any of the column's filled cells, each as likely as the next.
        filled = cells.dropna().to_numpy()
        apart = (
            2.0 * (filled[:, None] != filled) if name in levels else (filled[:, None] - filled) ** 2
        )
        chances = np.full((n_rows, len(filled)), 1 / len(filled))
        chances[cells.notna()] = np.eye(len(filled))
        squares += chances @ apart @ chances.T
    costs = (squares + squares.T) / 2
    best = min_weight_b_matching(costs if metric == "sqeuclidean" else np.sqrt(costs), 3)
    first, *others = on_every_path(lambda: match_points(table, 3, metric=metric))
    assert first.verify()
    assert first.weight == pytest.approx(best.weight, rel=1e-9)
    assert all(np.array_equal(each.edges, first.edges) for each in others)


def test_a_divergence_needs_two_sets():
    shares = np.random.default_rng(0).dirichlet(np.ones(3), 16)

    def divergence(p, q):
        return p @ np.log(p / q)

    with pytest.raises(ValueError, match="depends on the order of its two rows"):
        match_points(shares, 1, metric=divergence)
    assert match_between(shares[:8], shares[8:], metric=divergence).verify()
