"""The parts of the model, each against a plainer way to the same numbers."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from benchmarks.suite.completion_tasks import planted_task
from netinfer import KnownPairs
from netinfer.completion.attributes import AttributeLearner
from netinfer.completion.folds import gather_evidence
from netinfer.completion.logistic import fit_logistic
from netinfer.completion.training import TrainingPairs
from netinfer.core.known import resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.decoding.batches import PairList
from netinfer.tables import encode_table


def training_for(known, n_nodes):
    return TrainingPairs.from_known(
        resolve_known(known, PairSpace(np.arange(n_nodes))), new_nodes=True
    )


def test_logistic_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    features, counts = rng.standard_normal((300, 4)), rng.integers(1, 5, 300)
    linked = features @ [2, -1, 0, 0.5] + rng.logistic(size=300) > 0
    # A third of the counts under a penalty of 1 is the counts under a penalty of 3.
    peer = LogisticRegression(fit_intercept=False, tol=1e-10).fit(features, linked, counts / 3)
    weights = fit_logistic(features, linked, np.full(4, 3.0), counts=counts)
    assert_allclose(weights, peer.coef_[0], atol=1e-4)


def test_the_features_of_a_known_edge_do_not_give_it_away():
    task, rng = planted_task(40, 150), np.random.default_rng(0)
    training = training_for(KnownPairs(task.edges, surveyed=range(40)), 40)
    sample = training.sample(rng)
    learner = AttributeLearner(encode_table(task.table, standardize=True), rng)
    attributes = learner.fit(sample, (10, 10))
    ties = gather_evidence(attributes, training, sample).neighborhoods
    for at, edge in enumerate(task.edges[:10]):
        others = training_for(KnownPairs(np.delete(task.edges, at, 0), surveyed=range(40)), 40)
        blind = gather_evidence(attributes, others, others.sample(rng)).neighborhoods
        pair = PairList(edge[:1], edge[1:])
        assert_allclose(ties.resemblance(pair), blind.resemblance(pair))
        assert_allclose(ties.path_features(pair), blind.path_features(pair))
        assert_allclose(ties.node_features(pair), blind.node_features(pair), atol=0.01)


def test_the_sample_holds_every_edge_and_stands_for_every_non_edge():
    task = planted_task(900, 3000)
    known = task.hide_nodes(0)
    sample = training_for(known, 900).sample(np.random.default_rng(0))
    assert len(np.unique(sample.pairs, axis=0)) == len(sample) < 40_000
    assert np.isin(sample.pairs, known.surveyed).all()
    assert (sample.linked == task.is_edge(sample.pairs)).all()
    assert sample.linked.sum() == len(known.edges)
    assert sample.counts.sum() == pytest.approx(600 * 599 / 2, rel=0.005)


RING = [(node, (node + 1) % 30) for node in range(30)]
CHORDS = [(a, b) for a, b in combinations(range(30), 2) if 1 < b - a < 29]


@pytest.mark.parametrize(
    ("known", "is_edge_list"),
    [
        (KnownPairs(RING), True),
        (KnownPairs(RING, CHORDS[:2]), True),
        (KnownPairs(RING, CHORDS[::14]), True),
        (KnownPairs(RING, surveyed=range(4)), True),
        (KnownPairs(RING, CHORDS[::2]), False),
        (KnownPairs(RING, surveyed=range(25)), False),
    ],
)
def test_a_few_non_edges_are_not_taken_for_a_fair_sample(known, is_edge_list):
    assert training_for(known, 40).is_edge_list == is_edge_list
