"""Trees against SciPy's, and cliques against the enumeration of every partition."""

import re

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist

from benchmarks.duplicates import pairwise_f1s
from netinfer import InfeasibleError, KnownPairs, NetworkCompleter, StructuredMetricLearner
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.decoding import partition
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.families import SHAPES
from tests.decoding.test_top_pairs import Table


def symmetric(values):
    return np.triu(values, 1) + np.triu(values, 1).T


def decode(name, scores, known=None, space=None):
    known = resolve_known(known, space or PairSpace.of(len(scores)))
    return SHAPES[name]().decode(Decoder(Table(scores), known))


@pytest.mark.parametrize("seed", range(30))
def test_a_tree_is_scipys(seed, monkeypatch):
    monkeypatch.setattr("netinfer.decoding.decoder._MOST_ROWS", 7)
    rng = np.random.default_rng(seed)
    n = rng.integers(4, 60)
    costs = symmetric(rng.integers(2, rng.choice([4, 1000]), (n, n)) * 1.0)
    space = [
        PairSpace.of(n),
        PairSpace.of(n).within(rng.integers(2, size=n)),
        PairSpace.of(2, n - 2),
    ][seed % 3]
    pairs = rng.permutation(space.pairs())
    forced, forbidden = pairs[:2], pairs[2 : len(pairs) // 2]
    known = KnownRows.of(space, space.unique(forced), space.unique(forbidden))
    edges, _ = decode("tree", -costs, known, space)
    offered = np.zeros((n, n))
    offered[*pairs.T], offered[*forbidden.T], offered[*forced.T] = costs[*pairs.T], 0, 1
    best = minimum_spanning_tree(offered)
    assert len(edges) + len(forced) == best.nnz
    assert costs[*edges.T].sum() + len(forced) == best.sum()
    assert connected_components(space.adjacency(np.vstack([edges, forced])))[0] == n - best.nnz


def partitions(n):
    found = [[0]]
    for _ in range(n - 1):
        found = [[*each, label] for each in found for label in range(max(each) + 2)]
    return np.array(found)


@pytest.mark.parametrize("exactly", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_cliques_against_every_partition(seed, exactly, monkeypatch):
    if not exactly:
        monkeypatch.setattr(partition, "_MOST_SOLVED", 0)
    rng = np.random.default_rng(seed)
    scores, labels = symmetric(rng.normal(rng.choice([-0.5, 0, 0.5]), size=(8, 8))), partitions(8)
    known = KnownPairs([(0, 1), (1, 2)], [(2, 3)]) if seed % 2 else KnownPairs()
    if seed % 2:
        labels = labels[(labels[:, :3] == 0).all(axis=1) & (labels[:, 3] > 0)]
        scores[[0, 1, 1, 2], [1, 0, 2, 1]] = 0
    best = ((labels[:, :, None] == labels[:, None]) * scores).sum(axis=(1, 2)).max() / 2
    edges, remark = decode("cliques", scores, known)
    adjacency = PairSpace.of(8).adjacency(np.vstack([edges, known.edges]).astype(int))
    clusters = connected_components(adjacency)[1]
    assert adjacency.nnz == (clusters[:, None] == clusters).sum() - 8
    shortfall = best - scores[*edges.T].sum()
    if exactly or "No union" in remark:
        assert "No union" in remark
        assert shortfall == pytest.approx(0, abs=1e-9)
    else:
        found, bound = map(float, re.search(r"gain (\S+), .* over (\S+):", remark).groups())
        assert -1e-9 <= shortfall <= bound - found + 0.01


def test_known_pairs_that_no_cliques_fit_are_named():
    with pytest.raises(InfeasibleError, match=r"connect the pair \(0, 2\)"):
        decode("cliques", np.ones((4, 4)), KnownPairs([(0, 1), (1, 2)], [(0, 2)]))


@pytest.mark.parametrize("estimator", [StructuredMetricLearner, NetworkCompleter])
def test_duplicate_records_are_found_in_cliques_of_any_size(estimator):
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(120), rng.integers(1, 6, 120))
    records = rng.normal(size=(120, 6))[owners] + 0.1 * rng.normal(size=(len(owners), 6))
    X = np.hstack([records, 5 * rng.normal(size=(len(owners), 3))])
    truth, seen = np.triu(owners[:, None] == owners, 1), rng.random(len(owners)) < 0.6
    known = KnownPairs(np.argwhere(truth & np.outer(seen, seen)), surveyed=np.flatnonzero(seen))
    model = estimator(structure="cliques", random_state=0).fit(X, known)
    found = np.triu(model.predict_network(X, known).adjacency.toarray() > 0)
    assert 2 * (found & truth).sum() / (found.sum() + truth.sum()) > 0.97


def test_records_far_from_all_others_are_not_taken_for_duplicates():
    rng = np.random.default_rng(0)
    owners = np.append(np.repeat(np.arange(40), 3), np.arange(40, 50))
    X = rng.normal(size=(50, 4))[owners] + 0.05 * rng.normal(size=(130, 4))
    X[120:] *= 30
    truth = np.triu(owners[:, None] == owners, 1)
    known = KnownPairs(np.argwhere(truth[:60, :60]), surveyed=range(60))
    found = StructuredMetricLearner(structure="cliques").fit(X, known).predict_network(X)
    assert found.degrees[:120].min() >= 2
    assert not found.degrees[120:].any()


@pytest.mark.usefixtures("data_folder")
def test_held_out_faces_are_sorted_by_person():
    assert np.mean([pairwise_f1s(seed)["cliques"] for seed in range(6)]) > 0.94


@pytest.mark.parametrize("estimator", [StructuredMetricLearner, NetworkCompleter])
def test_a_tree_is_learned_from_half_of_its_edges(estimator):
    X = np.random.default_rng(0).normal(size=(200, 6))
    truth = minimum_spanning_tree(cdist(X[:, :2], X[:, :2])).toarray() > 0
    options = {"missing": 0.5, "new_nodes": False} if estimator is NetworkCompleter else {}
    known = KnownPairs(np.argwhere(truth)[::2])
    model = estimator(structure="tree", random_state=0, **options).fit(X, known)
    tree = model.predict_network(X, known)
    assert len(tree.edges) == 199
    assert connected_components(tree.adjacency)[0] == 1
    assert (truth | truth.T)[*tree.edges.T].mean() > 0.7  # Other points give 0.73 to 0.8.
