"""Degree distributions as targets, and as priors against the enumeration of every graph."""

from dataclasses import replace
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist

from netinfer import (
    DegreeDistribution,
    InfeasibleError,
    KnownPairs,
    b_matching_graph,
    match_points,
    max_weight_b_matching,
    min_weight_b_matching,
)

PAIRS = np.array([*combinations(range(6), 2)])
GRAPHS = np.array([*product([0, 1], repeat=len(PAIRS))])
DEGREES = GRAPHS @ (PAIRS[:, :, None] == np.arange(6)).any(axis=1)
POINTS = np.random.default_rng(0).standard_normal((400, 3))


@pytest.mark.parametrize("seed", range(120))
def test_a_prior_gives_the_best_of_all_graphs(seed):
    rng = np.random.default_rng(seed)
    steps = -np.sort(3 * rng.standard_normal(rng.integers(1, 7)))
    histogram = np.concatenate([np.zeros(rng.integers(3)), np.exp(np.cumsum([0, *steps]))])
    prior, points = DegreeDistribution(histogram, as_prior=True), rng.integers(3, size=(6, 2))
    form, n_forced = ["sparse", "complete", "points"][seed % 3], int(seed % 5 >= 3)
    settings = {"method": ["direct", "reduction"][seed % 2], "known": KnownPairs(PAIRS[:n_forced])}
    gains = rng.integers(-4, 4, len(PAIRS))
    is_offered = (rng.random(len(PAIRS)) < 0.8) | (form != "sparse")
    is_offered[0] = True
    weights = sparse.coo_array((gains[is_offered], PAIRS[is_offered].T), (6, 6))
    if form == "points":
        gains = -cdist(points, points, "sqeuclidean")[*PAIRS.T]
    with np.errstate(divide="ignore"):
        preference = np.log(np.pad(histogram, (0, 6)))
    is_allowed = ~GRAPHS[:, ~is_offered].any(axis=1) & (GRAPHS[:, 0] >= n_forced)
    best = (GRAPHS @ gains + preference[DEGREES].sum(axis=1))[is_allowed].max()
    try:
        if form == "points":
            found = match_points(points, prior, **settings)
        else:
            found = max_weight_b_matching(weights, prior, **settings)
    except InfeasibleError:
        assert best == -np.inf
        return
    assert found.verify()
    gain = -found.weight if form == "points" else found.weight
    assert gain + preference[found.degrees].sum() == pytest.approx(best)


def test_the_proof_under_one_prior_fails_under_another():
    prior = DegreeDistribution(stats.poisson.pmf(np.arange(60), 6), as_prior=True)
    found = match_points(POINTS, prior)
    assert found.verify()
    assert 4 < found.degrees.mean() < 6
    degrees = found._problem.degrees
    found._problem = replace(found._problem, degrees=replace(degrees, steps=degrees.steps + 0.3))
    with pytest.raises(ValueError, match="change of degree"):
        found.verify()


def test_a_target_is_met_and_its_hubs_are_central():
    graph = nx.barabasi_albert_graph(400, 2, seed=0)
    target = DegreeDistribution.from_network(graph)
    found = match_points(POINTS, target)
    assert found.verify()
    assert sorted(found.degrees) == sorted(degree for _, degree in graph.degree)
    shuffled = match_points(POINTS, np.random.default_rng(0).permutation(found.degrees))
    assert found.weight < 0.7 * shuffled.weight
    dense = min_weight_b_matching(cdist(POINTS, POINTS, "sqeuclidean"), target)
    assert dense.weight == pytest.approx(found.weight)
    assert (b_matching_graph(POINTS, target) != found.adjacency).nnz == 0


def test_a_sparse_graph_gives_high_degrees_to_nodes_that_can_have_them():
    edges = [(0, leaf, 1) for leaf in range(1, 6)] + [(1, 2, 9), (3, 4, 9)]
    found = max_weight_b_matching(edges, DegreeDistribution({1: 5, 5: 1}))
    assert found.degrees.tolist() == [5, 1, 1, 1, 1, 1]


def test_a_histogram_that_no_graph_has_is_approached_with_a_warning():
    with pytest.warns(UserWarning, match="off by 4 in all"):
        found = match_points(POINTS[:6], DegreeDistribution({1: 4, 5: 2}))
    assert len(found.edges) == 5


def test_a_distribution_takes_no_range():
    with pytest.raises(ValueError, match="cannot go with"):
        match_points(POINTS, DegreeDistribution([0, 1]), min_degree=0)
