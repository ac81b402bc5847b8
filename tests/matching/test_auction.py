"""The auction's duals, and the structured costs that need them."""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from _netinfer.matching.bidders import GraphAuction, MatrixAuction
from benchmarks import matching_sides, matching_stress
from benchmarks.suite.matching_inputs import barabasi_graph, shifted_clouds
from netinfer import assign, max_weight_b_matching
from netinfer.matching import warm_start
from netinfer.matching.auction import auction_on_graph

SEEDS = st.integers(0, 2**32)


@given(SEEDS, st.integers(1, 40), st.integers(0, 40), st.integers(1, 3), st.integers(1, 3))
def test_a_phase_ends_with_every_degree_met_and_slack_within_epsilon(seed, n, extra, b, capacity):
    rng, m, epsilon = np.random.default_rng(seed), b * n + extra, 0.01
    costs, is_second = rng.random((n, m)), np.arange(n + m) >= n
    degrees = np.array([b * ~is_second, capacity * is_second], dtype=np.int32)
    partners = np.where(is_second[:, None], [0, n], [n, n + m]).astype(np.int32)
    duals = rng.normal(size=(2, n + m))
    auction = MatrixAuction(
        costs, costs.T.copy(), partners, degrees, degrees[1], np.zeros(n + m), duals
    )
    auction.run(epsilon, 10**6)
    pairs, held_costs = auction.held()
    is_held = np.zeros((n, m), dtype=bool)
    is_held[pairs[:, 0], pairs[:, 1] - n] = True
    loads, prices, slack = is_held.sum(axis=0), duals[1, n:], 1.001 * epsilon
    reduced = costs - duals[0, :n, None] - prices
    assert (held_costs == costs[pairs[:, 0], pairs[:, 1] - n]).all()
    assert (is_held.sum(axis=1) == b).all()
    assert loads.max() <= capacity
    assert (reduced[is_held] <= slack).all()
    assert (reduced[~is_held] >= -slack).all()
    assert (prices[loads < capacity] >= -slack).all()
    assert (prices[loads > 0] <= slack).all()


@settings(max_examples=60)
@given(SEEDS)
def test_a_search_from_an_auctions_duals_is_exact(seed):
    with matching_stress.auctions_always():
        matching_stress.check(seed, always_compare=True)


@settings(max_examples=100)
@given(SEEDS, st.sampled_from(matching_sides.KINDS))
def test_a_search_from_an_auctions_duals_is_exact_with_two_sides(seed, kind):
    with matching_stress.auctions_always():
        matching_sides.check(seed, kind)


@pytest.mark.parametrize("kind", ["ranks", "products", "clouds"])
def test_structured_assignments_need_few_searches(kind, searches):
    x, y = np.random.default_rng(0).random((2, 400))
    costs = {
        "ranks": np.outer(np.arange(400), np.arange(400)),
        "products": np.outer(x, y),
        "clouds": cdist(*shifted_clouds(400), "sqeuclidean"),
    }[kind]
    assert assign(costs).weight == pytest.approx(costs[linear_sum_assignment(costs)].sum(), 1e-12)
    assert searches.call_count <= 5


@pytest.fixture
def phases(monkeypatch):
    """The ε of each phase of an auction."""
    epsilons = []

    def counting(kind):
        def make(*args):
            def run(epsilon, most_work):
                epsilons.append(epsilon)
                return auction.run(epsilon, most_work)

            auction = kind(*args)
            return SimpleNamespace(run=run, held=auction.held)

        return make

    for kind in MatrixAuction, GraphAuction:
        monkeypatch.setattr(f"netinfer.matching.auction.{kind.__name__}", counting(kind))
    return epsilons


def test_an_auction_on_whole_numbers_stops_once_it_can_tell_them_apart(phases):
    costs = np.rint(20 * cdist(*shifted_clouds(400)))
    assert assign(costs).weight == costs[linear_sum_assignment(costs)].sum()
    assert 0 < len(phases) < 8


def test_an_auction_that_cannot_end_is_given_up(phases):
    star = np.array([[0, 1], [0, 2], [0, 3]], dtype=np.int32), np.array([1.0, 2.5, 4.1])
    degrees, duals = np.array([1, 1, 1, 1, 0], dtype=np.int32), np.zeros(5, dtype=np.int64)
    assert auction_on_graph(star, degrees, duals, 2.0**-40) is duals
    assert len(phases) == 1


def test_a_stalled_search_of_a_sparse_graph_turns_to_the_auction():
    graph = barabasi_graph(20_000, 4, structured=True)
    with patch.object(warm_start, "auction_on_graph", wraps=warm_start.auction_on_graph) as auction:
        assert max_weight_b_matching(graph, 1, min_degree=0).verify()
    assert auction.called


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
@pytest.mark.parametrize("outlier", [0, 1.7e308, -1e305, np.inf])
def test_extreme_costs_do_not_upset_the_auction(scale, outlier):
    rng = np.random.default_rng(0)
    costs = np.outer(*rng.random((2, 80))) * scale
    costs[rng.random(costs.shape) < 0.02] = outlier
    costs[0, 2:] = 1e305
    with matching_stress.auctions_always():
        assert assign(costs).verify()
        assert assign(costs[:40]).verify()
