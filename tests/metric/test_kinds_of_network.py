"""Directions, a degree for each node, row order, and the attributes that matter."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from netinfer import (
    KnownPairs,
    NodeSplit,
    StructuredMetricLearner,
    assign,
    evaluate,
    match_points,
    min_weight_b_matching,
    read_network,
    read_table,
)
from netinfer.metric.settings import SOLVERS
from tests.metric.oracles import BY_DEGREE

POINTS = np.random.default_rng(0).standard_normal((80, 8))
SQUARES = np.square(POINTS[:, None, :2] - POINTS[:, :2]).sum(axis=2)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("structure", BY_DEGREE)
def test_a_directed_network_is_learned(solver, structure):
    truth = min_weight_b_matching(SQUARES, 3, directed=True)
    fold = next(
        NodeSplit(4, directed=True, random_state=0).split(POINTS, truth.adjacency.toarray())
    )
    learner = StructuredMetricLearner(
        directed=True, solver=solver, structure=structure, max_iter=10
    )
    network = learner.fit(POINTS, fold.train).predict_network(POINTS)
    assert (learner.b_, network.directed, len(network.edges)) == (3, True, 240)
    assert evaluate(network, truth, pairs=fold.test_pairs).recall > (
        0.6 if structure == "b_matching" else 0.4
    )
    assert learner.feature_importances_[:2].sum() > 0.9
    assert len(learner.rank_pairs(POINTS).edges) == 80 * 79


def test_the_attributes_of_a_directed_pair_need_not_be_symmetric():
    differences = np.random.default_rng(0).random((30, 30, 3))
    truth = min_weight_b_matching(differences[..., 0] ** 2, 2, directed=True)
    learner = StructuredMetricLearner(2, directed=True).fit(differences, truth.to_networkx())
    assert learner.score(differences, truth) > 0.9
    assert learner.feature_importances_.argmax() == 0


def test_a_directed_graph_is_not_made_undirected_in_silence():
    with pytest.warns(UserWarning, match="2 one-way edges"):
        StructuredMetricLearner(1, max_iter=0).fit(POINTS, nx.DiGraph([(0, 1), (2, 3)]))


@pytest.mark.parametrize("directed", [False, True])
def test_each_node_may_have_its_own_degree(directed):
    table = pd.DataFrame(POINTS, [f"n{at}" for at in range(80)])
    degrees = pd.Series([1, 2, 3, 6] * 20, table.index)
    truth = match_points(table[[0, 1]], degrees)
    learner = StructuredMetricLearner(degrees[::-1], directed=directed).fit(table, truth)
    network = learner.predict_network(table)
    for axis in (0, 1):
        assert network.adjacency.sum(axis).tolist() == degrees.tolist()
    assert evaluate(network, truth).recall > 0.7


@pytest.mark.parametrize("structure", BY_DEGREE)
def test_row_order_changes_nothing(structure):
    table = pd.DataFrame(np.sign(POINTS[:40, :3].round()) * 0.1, [f"n{at}" for at in range(40)])
    table.iloc[0, 0] = np.nan
    truth = match_points(table[[1, 2]], 2)
    known = KnownPairs(truth.nodes[truth.edges[:25]])

    def predict(rows):
        learner = StructuredMetricLearner(2, structure=structure, max_iter=3).fit(rows, known)
        network = learner.predict_network(rows, known)
        return [*map(set, network.nodes[network.edges])], network.scores.tolist(), learner.summary()

    assert predict(table) == predict(table.sample(frac=1, random_state=0))


@pytest.mark.parametrize("diagonal", [False, True])
def test_one_row_with_a_rare_level_cannot_swing_the_importances(diagonal):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"class": np.arange(120) // 20, "sex": random.choice(["f", "m"], 120)})
    table.loc[0, "sex"] = "unknown!"
    chance = np.where(np.equal.outer(*[table["class"].to_numpy()] * 2), 0.4, 0.02)
    edges = np.argwhere(np.triu(random.random((120, 120)) < chance, 1))
    learner = StructuredMetricLearner(diagonal=diagonal, column_types={"class": "category"})
    learner.fit(table, KnownPairs(edges[edges[:, 0] > 0]))
    assert learner.feature_importances_[:6].sum() > 0.9
    assert learner.feature_importances_.sum() == pytest.approx(1)


def test_class_outweighs_gender_in_a_real_school(data_folder):
    table = read_table(data_folder / "highschool" / "nodes.csv")
    friends = read_network(data_folder / "highschool" / "edges.csv", table.index)
    shares = StructuredMetricLearner().fit(table, friends).summary()[-2:]
    assert shares[0].endswith("class")
    assert int(shares[0].split("%")[0]) > 75


def test_a_two_mode_network_is_refused():
    two_mode = assign(SQUARES[:40, 40:])
    learner = StructuredMetricLearner(1, max_iter=1).fit(POINTS, [(0, 1)])
    for method in learner.predict_network, learner.rank_pairs, learner.score, learner.fit:
        with pytest.raises(ValueError, match="y is a two-mode network"):
            method(POINTS, two_mode)
    with pytest.raises(ValueError, match="validation is a two-mode network"):
        learner.fit(POINTS, [(0, 1)], validation=two_mode)


def test_one_node_is_no_network():
    learner = StructuredMetricLearner(max_iter=1).fit(POINTS, [(0, 1)])
    with pytest.raises(ValueError, match="at least two nodes, but X has 1"):
        learner.predict_network(POINTS[:1])


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_network_with_no_known_edge_takes_the_threshold_of_the_others(solver):
    points = np.repeat(POINTS[:10, :3], 2, axis=0) + 0.01 * POINTS[:20, 3:6]
    couples = KnownPairs(np.arange(20).reshape(-1, 2))
    learner = StructuredMetricLearner(structure="cliques", solver=solver, max_iter=2)
    learner.fit([points, points], [couples, KnownPairs()], validation=[None, couples])
    assert learner.history_["validation_recall"].max() == 1
