"""Known pairs and limits on degree."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netinfer import InfeasibleError, KnownPairs, NetHSIC
from tests.nethsic import oracles
from tests.nethsic.strategies import INCREMENTAL, as_tuples, tables

TABLE = np.random.default_rng(0).standard_normal((8, 2))


def degrees(model):
    return model.network_.adjacency.sum(axis=1).tolist()


@pytest.mark.parametrize("name", ["laplacian", "random_walk"])
@pytest.mark.parametrize("attribute_kernel", ["linear", "precomputed"])
@settings(max_examples=10)
@given(table=tables(4, 6), max_degree=st.integers(1, 2))
def test_filling_every_degree_gives_the_exact_optimum(name, attribute_kernel, table, max_degree):
    gram, n_edges = table @ table.T, len(table) * max_degree // 2
    model = NetHSIC(n_edges, node_kernel=name, attribute_kernel=attribute_kernel)
    model.set_params(max_degree=max_degree, standardize=False)
    model.fit(table if attribute_kernel == "linear" else gram)
    assert max(degrees(model)) == max_degree
    assert model.hsic_ == pytest.approx(oracles.optimum(gram, n_edges, name, max_degree), abs=1e-9)


def test_the_exact_filling_gives_up_the_nearest_pair():
    model = NetHSIC(2, node_kernel="random_walk", max_degree=1).fit([[0], [10], [19], [30]])
    assert model.network_.edges.tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize("name", INCREMENTAL)
@settings(max_examples=10)
@given(table=tables(5, 7), max_degree=st.integers(2, 3))
def test_forward_selection_passes_over_full_nodes(name, table, max_degree):
    model = NetHSIC(len(table) - 2, node_kernel=name, max_degree=max_degree, standardize=False)
    edges = as_tuples(model.fit(table).network_.edges)
    assert oracles.is_forward(table @ table.T, edges, name, max_degree=max_degree)


@pytest.mark.parametrize("name", ["auto", *INCREMENTAL])
@pytest.mark.parametrize("search", ["forward", "backward", "swap"])
def test_a_count_that_fits_is_reached_even_where_greed_gets_stuck(name, search):
    for max_degree in (2, 3, 5):
        model = NetHSIC(4 * max_degree, node_kernel=name, search=search, max_degree=max_degree)
        assert degrees(model.fit(TABLE)) == [max_degree] * 8


def test_running_out_of_open_pairs_ends_the_search():
    """Every gain is then -inf, which a vector maximum must report as such under any compiler."""
    for name in "closeness", "common_neighbors", "degree":
        assert degrees(NetHSIC(12, node_kernel=name, max_degree=3).fit(TABLE)) == [3] * 8


def test_each_node_may_have_its_own_limit_joined_by_label():
    table = pd.DataFrame(TABLE[:4], index=list("abcd"))
    limits = pd.Series({"d": 3, "c": 1, "b": 1, "a": 1})
    assert degrees(NetHSIC(3, max_degree=limits).fit(table)) == [1, 1, 1, 3]
    assert degrees(NetHSIC(3, max_degree=limits.to_dict()).fit(table)) == [1, 1, 1, 3]
    assert degrees(NetHSIC("all", max_degree=[0, 2, 2, 2]).fit(table)) == [0, 2, 2, 2]


def test_known_edges_come_first_and_count_toward_the_total():
    table = pd.DataFrame(TABLE, index=list("abcdefgh"))
    known = KnownPairs(edges=[("h", "g")], non_edges=[("a", "h")], surveyed=list("abc"))
    network = NetHSIC(5).fit(table, known).network_
    assert len(network.edges) == 5
    assert network.edges[0].tolist() == [6, 7]
    everything = as_tuples(NetHSIC("all").fit(table, known).network_.edges)
    assert set(combinations(range(8), 2)) - set(everything) == {(0, 7), (0, 1), (0, 2), (1, 2)}


@pytest.mark.parametrize("name", ["auto", "degree", "common_neighbors", "closeness"])
@pytest.mark.parametrize("search", ["forward", "backward", "swap", "anneal"])
def test_groups_and_respondents_close_their_pairs(name, search):
    table = pd.DataFrame(TABLE).assign(ward=list("xyxyxyxx"))
    known = KnownPairs([(0, 2)], respondents=[0])
    allowed = {(0, 2), *combinations([2, 4, 6, 7], 2), *combinations([1, 3, 5], 2)}
    model = NetHSIC("all", node_kernel=name, search=search, random_state=0)
    assert set(as_tuples(model.fit(table, known, groups="ward").network_.edges)) == allowed
    model.set_params(n_edges=6, max_degree=2).fit(TABLE, known, groups=table["ward"])
    assert len(allowed & set(as_tuples(model.network_.edges))) == 6


def test_a_matrix_of_known_pairs_means_the_same_as_a_list():
    matrix = np.full((8, 8), np.nan)
    matrix[1, 2] = matrix[2, 1] = 1
    matrix[0, 3] = matrix[3, 0] = 0
    listed = NetHSIC("all").fit(TABLE, KnownPairs([(1, 2)], [(0, 3)])).network_.edges
    np.testing.assert_array_equal(NetHSIC("all").fit(TABLE, matrix).network_.edges, listed)


@pytest.mark.parametrize(
    ("model", "known", "message"),
    [
        (NetHSIC(9, max_degree=2), None, "max_degree"),
        (NetHSIC(28), KnownPairs(non_edges=[(0, 1)]), "known non-edges"),
        (NetHSIC(3, max_degree=1), KnownPairs([(0, 1), (0, 2)]), "exceed max_degree at 0"),
        (NetHSIC(4, max_degree=1), KnownPairs(surveyed=range(5)), "at most 3 edges fit"),
    ],
)
def test_what_cannot_be_met_is_refused(model, known, message):
    with pytest.raises(InfeasibleError, match=message):
        model.fit(TABLE, known)
