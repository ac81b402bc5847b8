"""Inputs that break other matching tools, and inputs that must be refused."""

import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from netinfer import (
    InfeasibleError,
    KnownPairs,
    b_matching_graph,
    match_points,
    max_weight_b_matching,
    min_weight_b_matching,
)
from tests.matching.oracles import complete, listed, spelt

both_methods = pytest.mark.parametrize("method", ["direct", "reduction"])
K4 = complete(3, 1, 2, 2, 1, 4)
TRIANGLES = dict.fromkeys([(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)], 1)


@both_methods
@pytest.mark.parametrize("unit", [1, 1e-12, 1e12, 1e-300, 1e300])
def test_the_unit_changes_nothing(method, unit):
    weights = complete(1, 2, 3, 7, 1, 3, 2, 1, 7, 1, 3, 2, 3, 2, 1) / 10 * unit
    matching = max_weight_b_matching(weights, 1, method=method)
    assert (spelt(matching), matching.weight / unit) == ("04 15 23", pytest.approx(1.5))
    assert max_weight_b_matching(weights, 2, method=method).weight / unit == pytest.approx(2.5)


@both_methods
@pytest.mark.parametrize(
    ("solve", "weights", "edges", "weight"),
    [
        pytest.param(min_weight_b_matching, complete(1, 4, 7, 7, 5, 12), "02 13", 9, id="least"),
        pytest.param(
            max_weight_b_matching,
            listed({(0, 1): -2, (1, 2): 6, (2, 3): -3}),
            "01 23",
            -5,
            id="negative weights",
        ),
        pytest.param(
            max_weight_b_matching,
            listed(TRIANGLES | {(2, 3): -10}),
            "01 23 45",
            -8,
            id="fractional relaxation",
        ),
        pytest.param(max_weight_b_matching, K4 + 100 * np.eye(4), "01 23", 7, id="diagonal"),
        pytest.param(
            max_weight_b_matching,
            listed({(0, 1): 0, (1, 2): 5, (2, 3): 0, (0, 3): -9}),
            "01 23",
            0,
            id="stored zeros",
        ),
        pytest.param(
            min_weight_b_matching,
            complete(1e15, 0.001, 0.003, 0.001, 0.002, 0),
            "02 13",
            0.003,
            id="huge weight",
        ),
    ],
)
def test_small_optima(method, solve, weights, edges, weight):
    matching = solve(weights, 1, method=method)
    assert (spelt(matching), matching.weight) == (edges, weight)
    assert matching.verify()


@both_methods
def test_a_lower_bound_lets_bad_edges_go(method):
    weights = listed({(0, 1): -2, (1, 2): 6, (2, 3): -3})
    assert max_weight_b_matching(weights, 1, min_degree=0, method=method).weight == 6


@pytest.mark.parametrize("huge", [1e15, 1e300])
def test_a_huge_weight_that_cannot_be_chosen_does_no_harm(huge):
    # Taking 12 would strand node 0, whose only edge is 01.
    square = {(2, 3): 0.001, (4, 5): 0.001, (2, 4): 0.002, (3, 5): 0.001}
    matching = max_weight_b_matching(listed({(0, 1): 0.001, (1, 2): huge} | square), 1)
    assert spelt(matching) == "01 24 35"
    assert matching.error_bound < 1e-12
    assert matching.verify()


@both_methods
def test_infeasibility_names_the_nodes(method):
    weights = listed(TRIANGLES | {(6, 7): 1})
    with pytest.raises(InfeasibleError, match="0, 1, 2, 3, 4, 5") as refusal:
        max_weight_b_matching(weights, 1, method=method)
    assert refusal.value.nodes == (0, 1, 2, 3, 4, 5)


def test_degrees_that_no_graph_has_are_refused():
    points = np.random.default_rng(0).random((400, 2))
    with pytest.raises(InfeasibleError, match="cannot all be given"):
        match_points(points, [399, 399] + [1] * 398)


def test_zero_distances_are_edges():
    points = np.array([[2], [2], [2], [7], [7], [9]])
    matching = match_points(points, 2)
    assert (spelt(matching), matching.weight) == ("01 02 12 34 35 45", 8)
    assert matching.adjacency.sum() == b_matching_graph(points, 2, mode="distance").nnz == 12
    assert len(matching.to_frame()) == len(matching.to_networkx().edges) == 6
    assert matching.to_igraph().ecount() == 6


def test_points_far_from_zero_do_not_cancel():
    matching = match_points(1_700_000_000 + np.array([[0], [9], [1], [11]]), 1)
    assert (spelt(matching), matching.weight) == ("02 13", 5)


@both_methods
def test_equal_weights(method):
    matching = max_weight_b_matching(np.ones((31, 31)), 3, method=method)
    assert matching.weight == 46
    assert matching.adjacency.sum(axis=0)[matching.short_node] == 2
    assert matching.verify()


@pytest.mark.parametrize("base", [2**60, 10**30])
def test_integers_beyond_a_double_stay_exact(base):
    weights = [[base + weight for weight in row] for row in K4.tolist()]
    matching = min_weight_b_matching(weights, 1)
    assert (spelt(matching), matching.weight) == ("02 13", 2 * base + 2)
    assert matching.verify()


def test_integers_that_span_too_much_are_refused():
    with pytest.raises(ValueError, match="too large to be matched exactly"):
        max_weight_b_matching(complete(2**60, 2**60 + 1, 0, 0, 2**60, 2**60 + 2), 1, min_degree=0)


def read_only(array):
    array.setflags(write=False)
    return array


@pytest.mark.parametrize(
    "convert",
    [
        read_only,
        np.asfortranarray,
        lambda array: np.kron(array, np.ones((2, 2)))[::2, ::2],
        *(lambda array, kind=kind: array.astype(kind) for kind in ("f4", "f2", "u1", "i1", ">f8")),
    ],
)
def test_any_array_gives_the_same_result_and_is_left_alone(convert):
    plain = complete(*np.random.default_rng(0).permutation(120)[:66] * 1.0)
    array = convert(plain.copy())
    for solve in (max_weight_b_matching, min_weight_b_matching, match_points):
        assert solve(array, 3).weight == solve(plain, 3).weight
    np.testing.assert_array_equal(array, plain)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok"])
@pytest.mark.parametrize("part", [sparse.triu, sparse.tril, sparse.coo_array])
def test_any_sparse_layout(layout, part):
    assert spelt(max_weight_b_matching(part(sparse.coo_array(K4)).asformat(layout), 1)) == "01 23"


def test_labels_come_from_frames_and_graphs():
    labels = ["d", "c", "b", "a"]
    frame = pd.DataFrame(K4, index=labels, columns=labels)
    graph = nx.from_pandas_adjacency(frame)
    known, b = KnownPairs(edges=[("d", "b")]), {"a": 1, "b": 2, "c": 0, "d": 1}
    for weights in frame[sorted(labels)], graph, igraph.Graph.from_networkx(graph, "name"):
        matching = max_weight_b_matching(weights, b, known=known)
        assert matching.nodes[matching.edges].tolist() == [["b", "a"], ["d", "b"]]


@pytest.mark.parametrize("n_nodes", [1, 2, 5])
def test_no_edges_are_asked_for(n_nodes):
    assert max_weight_b_matching(np.ones((n_nodes, n_nodes)), 0).weight == 0
    assert match_points(np.arange(n_nodes + 1)[:, None], 0).verify()


def test_a_matching_survives_pickling():
    matching = pickle.loads(pickle.dumps(match_points(K4, 1, metric="cityblock")))
    assert matching.verify()


@pytest.mark.parametrize(
    ("weights", "settings", "message"),
    [
        (complete(np.nan, 2, 3, 4, 6, 5), {}, r"pair \(0, 1\) is NaN"),
        (listed({(0, 1): 1, (2, 3): np.inf}), {}, r"pair \(2, 3\) is infinite"),
        (np.triu(K4), {}, r"symmetric, but the pair \(0, 1\) has both 3 and 0"),
        (np.ones((4, 2)), {}, "must be a square matrix"),
        ([("a", "b", "c")], {}, "must be real numbers"),
        (K4 * 1j, {}, "must be real numbers"),
        (K4, {"b": -1}, "at least 0, not -1"),
        (K4, {"b": 1.5}, "at least 0, not 1.5"),
        (K4, {"b": "1"}, "must be a whole number"),
        (K4, {"b": [1, 1]}, "one for each of the 4 nodes"),
        (K4, {"b": 10**30}, "fewer possible neighbours"),
        (K4, {"min_degree": 2}, "min_degree exceeds b"),
        (K4, {"method": "greedy"}, "method"),
        (
            K4,
            {"known": KnownPairs([(0, 1), (0, 2)])},
            "more forced edges than their degrees allow: 0",
        ),
        (listed(TRIANGLES), {"known": KnownPairs([(0, 5)])}, "not an edge of the graph"),
    ],
)
def test_bad_input_is_named(weights, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        max_weight_b_matching(weights, **{"b": 1} | settings)
