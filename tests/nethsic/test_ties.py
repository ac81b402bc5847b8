"""Row order decides nothing, and pairs that tie spread over the nodes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import KnownPairs, NetHSIC, compare_kernels, evaluate, relevance_network
from netinfer.nethsic.baselines import METHODS
from netinfer.nethsic.node_kernels import NODE_KERNELS
from netinfer.nethsic.search import SEARCHES
from tests.nethsic.strategies import tables

TEAMS = pd.DataFrame({"team": np.repeat(list("abcd"), 50)}, [f"p{at:03}" for at in range(200)])


def by_label(network):
    pairs = map(frozenset, network.nodes[network.edges].tolist())
    return list(zip(pairs, network.scores.tolist(), strict=True))


@st.composite
def two_orders(draw):
    table = pd.DataFrame(draw(tables(6, 8))).assign(
        kind=lambda frame: list("xxyxyyxy")[: len(frame)]
    )
    table.iloc[-1, 0] = np.nan
    labels = draw(st.sampled_from([list("hgfedcba"), range(8), range(10, 90, 10)]))
    table.index = labels[: len(table)]
    return table, table.iloc[draw(st.permutations(range(len(table))))]


@pytest.mark.parametrize("name", NODE_KERNELS)
@pytest.mark.parametrize("search", SEARCHES)
@settings(max_examples=5)
@given(orders=two_orders(), max_degree=st.sampled_from([None, 2, 3]), has_known=st.booleans())
def test_a_labelled_table_gives_one_network_in_any_row_order(
    name, search, orders, max_degree, has_known
):
    a, b, c, d = orders[0].index[:4]
    known = KnownPairs([(a, b), (c, d)], [(a, c)]) if has_known else None
    model = NetHSIC(6, node_kernel=name, search=search, max_degree=max_degree, random_state=0)
    model.set_params(search_params={"n_steps": 30} if search == "anneal" else None)
    first, second = (
        (by_label(model.fit(table, known).network_), model.summary()) for table in orders
    )
    assert first == second


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=10)
@given(orders=two_orders())
def test_so_does_a_baseline(method, orders):
    first, second = (by_label(relevance_network(table, 9, method=method)) for table in orders)
    assert first == second


@settings(max_examples=3)
@given(orders=two_orders())
def test_so_do_a_precomputed_kernel_the_significance_test_and_a_comparison(orders):
    ring = list(zip(orders[0].index, np.roll(orders[0].index, 1), strict=True))

    def results(table):
        dummies = pd.get_dummies(table["kind"], dtype=float)
        given = NetHSIC(5, attribute_kernel="precomputed").fit(dummies @ dummies.T).network_
        tested = NetHSIC("significance", alpha=0.5, random_state=0).fit(table)
        cells = compare_kernels(table[["kind"]], ring, node_kernels="degree", n_permutations=19)
        return by_label(given), evaluate(given, ring), tested.significance_, cells.to_csv()

    assert results(orders[0]) == results(orders[1])


def test_functions_see_the_nodes_in_the_order_of_the_table():
    table, weights = pd.DataFrame({"x": [0, 1, 5, 7]}, list("abcd")), np.array([1, 1, 9, 9])
    by_row = NetHSIC(1, node_kernel=lambda A: A * np.outer(weights, weights)).fit(table)
    assert by_row.network_.edges.tolist() == [[2, 3]]
    by_row = NetHSIC(1, attribute_kernel=lambda X: np.outer([0, 4, 4, 9], [0, 4, 4, 9])).fit(table)
    assert by_row.network_.edges.tolist() == [[1, 2]]


@pytest.mark.parametrize("name", ["auto", "random_walk", "laplacian"])
@pytest.mark.parametrize("table", [TEAMS, TEAMS.reset_index(drop=True)])
def test_equal_teams_get_equal_edges_and_no_hubs(name, table):
    model = NetHSIC(node_kernel=name).fit(table)
    assert set(model.network_.degrees) <= {3, 4, 5}
    assert model.network_.degrees.reshape(4, 50).sum(axis=1) == pytest.approx(200, abs=8)
    assert len(set(model.network_.scores)) == 1
    assert model.summary()[-1].startswith("No hubs")


def test_the_degree_kernel_spreads_a_teams_edges_over_its_members():
    degrees = NetHSIC(node_kernel="degree").fit(TEAMS).network_.degrees
    assert set(degrees[degrees > 0]) <= {15, 16, 17}


def test_more_ties_than_are_kept_still_spread():
    network = NetHSIC().fit((np.arange(4000) // 2000)[:, None]).network_
    assert np.ptp(network.edges // 2000, axis=1).max() == 0
    assert set(network.degrees) <= {3, 4, 5}


def test_a_first_edge_that_gains_nothing_joins_the_nearest_pair():
    table = [[0], [10], [30], [31], [50]]
    assert NetHSIC(1, node_kernel="betweenness").fit(table).network_.edges.tolist() == [[2, 3]]


def test_a_short_ranking_begins_a_long_one():
    short, long = (NetHSIC(n_edges).fit(TEAMS).network_.edges for n_edges in (300, "all"))
    assert short.tolist() == long[:300].tolist()
