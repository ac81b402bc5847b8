"""One network, in every form, gives the same result in every argument that takes one."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import netinfer
from netinfer import KnownPairs, Network, plotting

LABELS = ["NA", "007", "7", "ash", "birch", "cedar", "elm", "fir"]
#: A ring of rows, with chords and one pair of weight 0.
TRIPLES = [(u, (u + 1) % 8, u + 1) for u in range(8)] + [(0, 4, 9), (5, 1, 2), (2, 6, 0)]
POINTS = np.random.default_rng(0).standard_normal((8, 3))


def named(labels, triples=TRIPLES):
    return [(labels[u], labels[v], weight) for u, v, weight in triples]


def matrix(directed, blank=0.0):
    cells = np.full((8, 8), blank)
    for u, v, weight in TRIPLES:
        cells[u, v] = weight
        cells[v, u] = cells[v, u] if directed else weight
    return cells


def as_networkx(labels, directed):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(labels)
    graph.add_weighted_edges_from(named(labels))
    return graph


def as_igraph(labels, directed, key="name"):
    pairs, weights = [triple[:2] for triple in TRIPLES], [triple[2] for triple in TRIPLES]
    return igraph.Graph(
        8, pairs, directed, vertex_attrs={key: labels}, edge_attrs={"weight": weights}
    )


def as_sparse(labels, directed, form):
    *ends, weights = np.transpose(TRIPLES)
    return form((weights, ends), shape=(8, 8))


def as_network(labels, directed, triples=TRIPLES[:-1]):
    *ends, weights = np.transpose(triples)
    return Network(np.transpose(ends), weights, labels, directed=directed)


#: These list pairs, and so can hold the pair of weight 0.
LISTS = {
    "networkx": as_networkx,
    "igraph": as_igraph,
    "igraph by label": lambda labels, directed: as_igraph(labels, directed, "label"),
    "triples": lambda labels, _: named(labels),
    "frame": lambda labels, _: pd.DataFrame(named(labels), columns=["from", "to", "Weight"]),
    "csr": lambda *given: as_sparse(*given, sparse.csr_array),
    "csc": lambda *given: as_sparse(*given, sparse.csc_matrix),
    "coo": lambda *given: as_sparse(*given, sparse.coo_array),
}
#: These cannot tell a weight of 0 from no edge.
OTHERS = {
    "Network": as_network,
    "its frame": lambda *given: as_network(*given).to_frame(),
    "its networkx": lambda *given: as_network(*given).to_networkx(),
    "its igraph": lambda *given: as_network(*given).to_igraph(),
    "pairs": lambda labels, _: [triple[:2] for triple in named(labels, TRIPLES[:-1])],
    "array of pairs": lambda labels, _: np.array(labels)[np.array(TRIPLES)[:-1, :2]],
}
MATRICES = {
    "array": lambda _, directed, blank=0.0: matrix(directed, blank),
    "nested lists": lambda _, directed, blank=0.0: matrix(directed, blank).tolist(),
    "square frame": lambda labels, directed, blank=0.0: pd.DataFrame(
        matrix(directed, blank), labels, labels
    ).iloc[:, ::-1],
}
each_naming = pytest.mark.parametrize("labels", [LABELS, list(range(8))], ids=["text", "numbers"])


def by_label(network):
    pairs = network.nodes[network.edges].tolist()
    keys = (tuple(pair if network.directed else sorted(pair, key=str)) for pair in pairs)
    return dict(zip(keys, network.scores.tolist(), strict=True))


def uses_of_the_edges(labels, directed):
    """The arguments to which only the edges matter."""
    table = pd.DataFrame(POINTS, labels)
    learner = netinfer.StructuredMetricLearner(2, directed=directed, max_iter=0)
    ranking = learner.fit(table, [(labels[0], labels[1])]).rank_pairs(table)
    uses = {
        "reference": lambda y: repr(netinfer.evaluate(ranking, y)),
        "score": lambda y: learner.score(table, y),
        "picture": lambda y: (
            plotting.plot_overview(ranking, y).axes[0].get_legend_handles_labels()[1]
        ),
    }
    if not directed:
        uses |= {
            "compare": lambda y: netinfer.compare_kernels(
                table[[0]], y, node_kernels="auto", n_permutations=19
            ).to_csv(),
            "test": lambda y: netinfer.dependence_test(
                netinfer.NetHSIC(), table, network=y, n_permutations=19, random_state=0
            ),
            "degrees": lambda y: netinfer.DegreeDistribution.from_network(y).probabilities.tolist(),
            "kernel": lambda y: sorted(netinfer.node_kernel_matrix(y, "common_neighbors").flat),
        }
    return uses


def uses_as_known(labels, directed):
    table, pair = pd.DataFrame(POINTS, labels), [(labels[3], labels[7])]
    learner = netinfer.StructuredMetricLearner(4, directed=directed, max_iter=2)
    ranking = learner.fit(table, pair).rank_pairs(table)
    folds = netinfer.NodeSplit(2, directed=directed, random_state=0)
    weights = pd.DataFrame(POINTS @ POINTS.T, labels, labels)
    uses = {
        "exclude": lambda y: repr(netinfer.evaluate(ranking, pair, exclude=y)),
        "folds": lambda y: [fold.test_pairs.tolist() for fold in folds.split(table, y)],
        "learn": lambda y: by_label(learner.fit(table, y).predict_network(table, y)),
        "validation": lambda y: learner.fit(table, pair, validation=y).history_.to_csv(),
        "weights": lambda y: by_label(
            netinfer.max_weight_b_matching(weights, 4, known=y, directed=directed)
        ),
    }
    if not directed:
        uses |= {
            "NetHSIC": lambda y: by_label(netinfer.NetHSIC("all").fit(table, y).network_),
            "complete": lambda y: by_label(
                netinfer.NetworkCompleter(random_state=0).fit(table, y).network_
            ),
            "points": lambda y: by_label(netinfer.match_points(table, 4, known=y)),
        }
    return uses


def assert_same(uses, model, forms):
    for use, call in uses.items():
        expected = call(model)
        for form, network in forms.items():
            assert call(network) == expected, (use, form)


@each_naming
@pytest.mark.parametrize("directed", [False, True])
def test_every_form_gives_the_same_result_in_every_argument(labels, directed, monkeypatch):
    monkeypatch.setattr("netinfer.completion.folds._MOST_ROUNDS", 1)  # Rounds only cost time here.
    lists, others, matrices = (
        {name: make(labels, directed) for name, make in makers.items()}
        for makers in (LISTS, OTHERS, MATRICES)
    )
    edges, zero = (
        [triple[:2] for triple in named(labels, part)] for part in (TRIPLES[:-1], TRIPLES[-1:])
    )
    assert_same(uses_of_the_edges(labels, directed), edges, lists | others | matrices)

    blanks = {f"blank {name}": make(labels, directed, np.nan) for name, make in MATRICES.items()}
    assert_same(uses_as_known(labels, directed), KnownPairs(edges, zero), lists | blanks)
    assert_same(uses_as_known(labels, directed), KnownPairs(edges), others)


@each_naming
def test_every_form_gives_the_same_weights(labels):
    lists = {name: make(labels, False) for name, make in LISTS.items()}
    lists["Network"] = as_network(labels, False, TRIPLES)
    lists |= {"graph": lists["Network"].to_networkx(), "ranking": lists["Network"].to_frame()}
    for form, weights in lists.items():
        matching = netinfer.min_weight_b_matching(weights, 1)
        own = range(8) if sparse.issparse(weights) else labels
        expected = [(2, 6, 0), (3, 4, 4), (5, 1, 2), (7, 0, 8)]
        assert matching.weight == 14, form
        assert {frozenset(pair) for pair in by_label(matching)} == {
            frozenset(triple[:2]) for triple in named(own, expected)
        }, form
        assert netinfer.min_weight_b_matching(matching.to_networkx(), 1).weight == 14


@pytest.mark.parametrize("second", [["x", "y", "z"], ["a", "b", "z"]], ids=["apart", "shared"])
def test_every_form_of_a_two_mode_network(second):
    first, cells = ["a", "b", "c", "d"], np.array([[1, 0, 0], [0, 2, 3], [0, 0, 0], [4, 0, 0]])
    edges = np.argwhere(cells) + np.array([0, 4])
    network = Network(edges, cells[cells > 0], first, partners=second)
    costs = pd.DataFrame(POINTS[:4], first, second)
    ranking = netinfer.assign(costs, 3, capacity=4)
    lists = {
        "Network": network,
        "networkx": network.to_networkx(),
        "igraph": network.to_igraph(),
        "frame": network.to_frame(),
        "sparse": sparse.csr_array(cells),
    }
    matrices = {
        "array": cells,
        "labelled": pd.DataFrame(cells, first, second).iloc[::-1, ::-1],
        "adjacency": network.adjacency,
    }
    pairs = list(map(tuple, network.nodes[network.edges]))
    assert netinfer.evaluate(ranking, pairs).n_true == 4
    assert_same(
        {"reference": lambda y: repr(netinfer.evaluate(ranking, y))}, pairs, lists | matrices
    )
    known = {"known": lambda y: by_label(netinfer.assign(costs, 2, capacity=3, known=y))}
    assert_same(known, KnownPairs(pairs), lists)


def test_dates_stay_dates_as_labels():
    days = np.array(["2020-01-01", "2020-01-02"], dtype="datetime64[ns]")
    assert list(Network([(0, 1)], [1], days).nodes) == list(days)
