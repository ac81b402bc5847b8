"""Every form of a network, and every order of its rows, gives the same matching."""

import subprocess
import sys

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from netinfer import (
    KnownPairs,
    Network,
    assign,
    match_between,
    match_points,
    max_weight_b_matching,
    min_weight_b_matching,
)
from tests.matching.oracles import complete

seeds = st.integers(0, 2**32)


def by_label(matching):
    """The ranked edges and their scores. The ends of an undirected edge have no order."""
    ends = tuple if matching.directed or matching.space.n_first else frozenset
    return [*zip(map(ends, matching.nodes[matching.edges].tolist()), matching.scores, strict=True)]


def forms_of(frame, *, directed=False, two_mode=False):
    """A labelled matrix in every form that keeps its labels."""
    n_rows, is_square = len(frame), not two_mode
    cells = np.argwhere(np.ones(frame.shape) - np.eye(*frame.shape) * is_square)
    cells = cells if directed or two_mode else cells[cells[:, 0] < cells[:, 1]]
    weights, pairs = frame.to_numpy()[*cells.T].tolist(), cells + np.array([0, n_rows * two_mode])
    labels = [*frame.index, *(frame.columns if two_mode else ())]
    triples = [(labels[u], labels[v], w) for (u, v), w in zip(pairs, weights, strict=True)]
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_weighted_edges_from(triples)
    other = igraph.Graph(pairs.tolist(), directed=directed, edge_attrs={"weight": weights})
    other.vs["name"] = labels
    if two_mode:
        other.vs["type"] = sides = [at >= n_rows for at in range(len(labels))]
        nx.set_node_attributes(graph, dict(zip(labels, sides, strict=True)), "bipartite")
    partners = frame.columns if two_mode else None
    yield Network(pairs, weights, frame.index, directed=directed, partners=partners)
    by_pair = {(u, v): w for u, v, w in triples}
    yield from (frame, graph, other, triples, by_pair, pd.Series(by_pair))
    for columns in ["source", "target", "weight"], ["from", "to", "hours"], ["u", "v", "cost"]:
        yield pd.DataFrame(triples, columns=columns)


@settings(max_examples=40)
@given(seeds, st.sampled_from(["undirected", "directed", "two-mode"]), st.booleans())
def test_every_form_gives_the_same_matching(seed, kind, is_labelled):
    rng, two_mode, directed = np.random.default_rng(seed), kind == "two-mode", kind == "directed"
    values = rng.integers(-1, 2, (6, 6))
    values = np.triu(values) + np.triu(values, 1).T if kind == "undirected" else values
    frame = pd.DataFrame(values)
    if is_labelled:
        frame = pd.DataFrame(values, list("fedcba"), list("uvwxyz" if two_mode else "fedcba"))
    solve = assign if two_mode else min_weight_b_matching
    options = {"capacity": 3} if two_mode else {"directed": directed}
    stored = sparse.coo_array((values.ravel(), np.indices((6, 6)).reshape(2, -1)))
    forms = []
    if not is_labelled:
        forms += [values, values.tolist(), frame, stored, stored.tocsr(), stored.tocsc()]
    if is_labelled or not two_mode:
        forms += forms_of(frame, directed=directed, two_mode=two_mode)
    first, *others = (solve(form, 2, **options) for form in forms)
    for other in others:
        assert by_label(other) == by_label(first)
        assert other.verify()


def test_symmetric_tuples_are_a_matrix():
    assert max_weight_b_matching([(0, 1, 2), (1, 0, 3), (2, 3, 0)], 2).weight == 6


def test_a_frame_gives_out_and_in_degrees_by_label():
    b = pd.DataFrame({"out": [2, 1, 0], "in": [0, 1, 2]}, index=[2, 1, 0])
    for degrees in b, b[["in", "out"]]:
        matching = max_weight_b_matching(np.ones((3, 3)), degrees, directed=True)
        assert matching.edges.tolist() == [[1, 0], [2, 0], [2, 1]]


def test_edges_without_weights_weigh_one():
    for edges in [(0, 1), (1, 2), (2, 3)], [["a", "b"], ["b", "c"], ["c", "d"]], nx.path_graph(4):
        assert max_weight_b_matching(edges, 1).weight == 2


def test_weights_that_may_have_been_missed_are_announced():
    frame = pd.DataFrame({"worker": ["al"], "task": ["x"], "time": [5]})
    with pytest.warns(UserWarning, match="weight of 1.*'time'"):
        assign(frame)
    with pytest.warns(UserWarning, match="weight of 1.*'cost'"):
        min_weight_b_matching(nx.Graph([(0, 1, {"cost": 5})]), 1)


@pytest.mark.parametrize("convert", ["to_networkx", "to_igraph"])
def test_a_matching_can_be_matched_again(convert):
    first = max_weight_b_matching(complete(3, 1, 2, 2, 1, 4), 2)
    assert max_weight_b_matching(getattr(first, convert)(), 1).weight == 7
    plan = assign([[0, 2], [2, 1]], 2, capacity=2)
    assert assign(getattr(plan, convert)()).weight == 1


def test_a_bipartite_graph_keeps_the_order_of_its_nodes():
    graph = nx.Graph()
    graph.add_nodes_from((node, {"bipartite": node in "xy"}) for node in "xayb")
    graph.add_weighted_edges_from([("a", "x", 1), ("a", "y", 2), ("b", "x", 4), ("b", "y", 8)])
    matching = max_weight_b_matching(graph, [2, 1, 0, 1])
    assert (matching.nodes.tolist(), matching.degrees.tolist()) == ([*"xayb"], [2, 1, 0, 1])
    assert matching.verify()


def test_a_lost_direction_is_announced():
    graph = nx.DiGraph([(0, 1), (1, 2), (2, 3), (3, 0)])
    with pytest.warns(UserWarning, match="taken as undirected.*directed=True") as caught:
        assert len(max_weight_b_matching(graph, 1).edges) == 2
    assert caught[0].filename == __file__
    assert sorted(max_weight_b_matching(graph, 1, directed=True).to_networkx().edges) == [
        *graph.edges
    ]


POINTS = [[0, 5], [9, 1], [1, 2], [11, 3]]


@pytest.mark.parametrize(
    "points",
    [
        POINTS,
        np.array(POINTS),
        np.random.default_rng(0).random((4, 3)),
        [(0.5, 1.5), (2.5, 3.5), (4.5, 5.5)],
        sparse.csr_array(POINTS),
        pd.DataFrame(POINTS, columns=["x", "y"]),
        pd.DataFrame(POINTS, index=list("abcd"), columns=["x", "y"]),
        pd.DataFrame(POINTS, columns=["x", "y"]).assign(z=1.5),
        pd.DataFrame({"name": list("abcd"), "x": [0, 9, 1, 11], "y": [5, 1, 2, 3]}),
    ],
)
def test_points_are_not_weights(points):
    with pytest.raises(ValueError, match="For points, use match_points"):
        max_weight_b_matching(points, 1)


def tied_table(rng, n_rows, prefix):
    """Ratings with duplicates, blanks, a category and a group."""
    table = pd.DataFrame(rng.integers(3, size=(n_rows, 2)) / 10, columns=["p", "q"])
    table.loc[rng.random(n_rows) < 0.15, "q"] = np.nan
    table = table.assign(kind=rng.choice([*"uv"], n_rows), site=np.resize([*"stt"], n_rows))
    return table.set_axis([f"{prefix}{row}" for row in range(n_rows)])


@settings(max_examples=15)
@given(seeds, st.booleans(), st.sampled_from([None, "site"]))
def test_the_order_of_a_tables_rows_changes_nothing(seed, standardize, groups):
    rng, results = np.random.default_rng(seed), []
    X, Y = tied_table(rng, 31, "x"), tied_table(rng, 90, "y")
    options = {"standardize": standardize, "groups": groups}
    for _ in range(2):
        X, Y = (table.iloc[rng.permutation(len(table))] for table in (X, Y))
        matchings = [
            match_points(Y, 3, known=KnownPairs([("y1", "y2")]), **options),
            match_points(X.drop(columns="q"), 1, metric="cityblock", **options),
            match_between(X, Y, 2, caliper=0.05, partial=True, **options),
        ]
        assert all(matching.verify() for matching in matchings)
        results.append([(by_label(each), each.short_nodes) for each in matchings])
    assert results[0] == results[1]


@settings(max_examples=15)
@given(seeds)
def test_the_order_of_a_networks_nodes_changes_nothing(seed):
    rng, labels, results = np.random.default_rng(seed), [*"abcdefghi"], []
    frame = pd.DataFrame(rng.integers(2, size=(9, 9)), labels, labels)
    for _ in range(2):
        frame = frame.iloc[rng.permutation(9), rng.permutation(9)]
        both = frame.loc[:, frame.index] + frame.T.loc[frame.index]
        matchings = [
            assign(frame),
            max_weight_b_matching(frame, 2, directed=True),
            max_weight_b_matching(both, 3),
            max_weight_b_matching(nx.from_pandas_adjacency(both), 1, min_degree=0),
        ]
        results.append([by_label(each) for each in matchings])
    assert results[0] == results[1]


def test_arrays_load_no_heavy_package():
    program = """
import sys
import numpy as np
from scipy import sparse
import netinfer

points = np.random.default_rng(0).random((40, 3))
weights = points @ points.T
for form in np.asarray, sparse.csr_array:
    netinfer.match_points(form(points), 2, standardize=True, groups=np.arange(40) % 2, n_jobs=1)
    netinfer.b_matching_graph(form(points), 2)
    netinfer.match_between(form(points[:9]), form(points), caliper=1.0, partial=True)
    netinfer.max_weight_b_matching(form(weights), 2, known=netinfer.KnownPairs([(0, 1)]))
    netinfer.min_weight_b_matching(form(weights), 2, directed=True)
    netinfer.assign(form(points), capacity=20)
print(*{"pandas", "sklearn", "joblib", "tqdm", "psutil", "scipy.spatial"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.stderr, result.stdout.split()) == ("", [])
