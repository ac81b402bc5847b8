"""`hsic` and `node_kernel_matrix`."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from netinfer import KnownPairs, NetHSIC, hsic, node_kernel_matrix
from netinfer.nethsic.node_kernels import NODE_KERNELS
from tests.nethsic import oracles
from tests.nethsic.strategies import pair_lists, tables

TIMESTAMPS = 1_700_000_000 + np.array([0, 9, 1, 11])
STAR = [(0, 3), (1, 3), (2, 3)]


@pytest.mark.parametrize("name", [name for name in NODE_KERNELS if name != "auto"])
@settings(max_examples=15)
@given(data=st.data())
def test_matrices_and_hsic_follow_their_definitions(name, data):
    table = data.draw(tables())
    edges = data.draw(pair_lists(len(table), 15))
    adjacency = oracles.adjacency_of(edges, len(table))
    matrix = node_kernel_matrix(
        data.draw(st.sampled_from([np.array, sparse.coo_array]))(adjacency), name
    )
    np.testing.assert_allclose(matrix, oracles.node_kernel(adjacency, name), atol=1e-10)
    gram = table @ table.T
    assert hsic(gram, matrix) == pytest.approx(oracles.hsic(gram, edges, name), abs=1e-9)


def test_timestamps_do_not_cancel():
    model = NetHSIC(3, node_kernel="degree", standardize=False).fit(
        TIMESTAMPS[:, None].astype(float), KnownPairs(STAR)
    )
    assert model.hsic_ == pytest.approx(529 / 36, rel=1e-14)
    degrees = node_kernel_matrix(model.network_, "degree")
    assert hsic(np.outer(TIMESTAMPS, TIMESTAMPS), degrees) == pytest.approx(529 / 36, rel=1e-14)


def test_a_kernel_that_rounding_has_already_ruined_is_refused():
    with pytest.raises(ValueError, match="Centre the attributes"):
        hsic(np.outer(TIMESTAMPS, TIMESTAMPS.astype(float)), np.eye(4))


def test_an_unreachable_node_adds_nothing_to_closeness():
    matrix = node_kernel_matrix(oracles.adjacency_of([(0, 1), (1, 2), (3, 4)], 6), "closeness")
    closeness = [0.6, 0.4, 0.6, 0.2, 0.2, 0]
    np.testing.assert_allclose(matrix, np.outer(closeness, closeness))


def test_betweenness_counts_ordered_pairs():
    graph = nx.karate_club_graph()
    once = list(nx.betweenness_centrality(graph, normalized=False).values())
    matrix = node_kernel_matrix(nx.to_numpy_array(graph, weight=None), "betweenness")
    np.testing.assert_allclose(matrix, 4 * np.outer(once, once))


def test_parameters_reach_the_kernel():
    adjacency = oracles.adjacency_of(STAR, 5)
    matrix = node_kernel_matrix(adjacency, "p_step", {"a": 3, "p": 2})
    np.testing.assert_allclose(matrix, oracles.node_kernel(adjacency, "p_step", 3, 2), atol=1e-12)


@pytest.mark.parametrize(
    ("adjacency", "message"),
    [
        ([[0, np.nan], [np.nan, 0]], "NaN"),
        ([[0]], "two nodes"),
        (np.zeros((2, 3, 4)), "must be a matrix"),
    ],
)
def test_a_matrix_that_is_no_simple_graph_is_refused(adjacency, message):
    with pytest.raises(ValueError, match=message):
        node_kernel_matrix(adjacency, "degree")


def test_kernels_of_two_sizes_are_refused():
    with pytest.raises(ValueError, match="there are 2 nodes"):
        hsic(np.eye(2), np.eye(3))
