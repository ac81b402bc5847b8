"""The promised number of edges holds however the known pairs were gathered."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit

from netinfer import KnownPairs, NetworkCompleter
from netinfer.completion.edge_lists import missing_under
from netinfer.completion.training import TrainingPairs
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.core.surveys import fair_sample

N_NODES = 150
IS_PAIR = np.triu(np.ones((N_NODES, N_NODES), dtype=bool), 1)


def spatial(seed):
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((N_NODES, 2))
    return points, rng.random(IS_PAIR.shape) < expit(1.5 - 4 * cdist(points, points)), rng


def sampled(truth, is_known):
    return KnownPairs(*(np.argwhere(IS_PAIR & is_known & kind) for kind in (truth, ~truth)))


@pytest.mark.parametrize("per_edge", [1.7, 2, 5])
def test_non_edges_that_were_drawn_per_edge_say_nothing_of_the_density(per_edge):
    points, truth, rng = spatial(0)
    edges, others = (rng.permutation(np.argwhere(IS_PAIR & kind)) for kind in (truth, ~truth))
    n_listed = len(edges) * 9 // 10
    known = KnownPairs(edges[:n_listed], others[: int(per_edge * n_listed)])
    model = NetworkCompleter(new_nodes=False, random_state=0).fit(points, known)
    assert len(model.predicted_.edges) == pytest.approx(len(edges) - n_listed, rel=0.3)


@pytest.mark.parametrize("design", ["uniform", "by hubs", "by blocks"])
@pytest.mark.parametrize("seed", range(3))
def test_pairs_that_were_chosen_whatever_they_hold_are_a_fair_sample(design, seed):
    _, truth, rng = spatial(seed)
    degrees, blocks = truth.sum(axis=1) / truth.sum(axis=1).max(), rng.integers(3, size=N_NODES)
    chances = {
        "uniform": 0.2,
        "by hubs": 0.6 * np.outer(degrees, degrees),
        "by blocks": 0.6 * (blocks[:, None] == blocks),
    }[design]
    known = resolve_known(sampled(truth, rng.random(truth.shape) < chances), PairSpace.of(N_NODES))
    assert fair_sample(known) is known


def test_degrees_tell_how_many_edges_a_list_lacks():
    points, truth, rng = spatial(1)
    edges = rng.permutation(np.argwhere(IS_PAIR & truth))
    degrees = np.bincount(edges.ravel(), minlength=N_NODES)
    model = NetworkCompleter(degrees, random_state=0).fit(points, edges[: len(edges) // 2])
    predicted = model.predicted_
    assert predicted.scores.sum() == pytest.approx(truth[*predicted.edges.T].sum(), rel=0.35)


def test_another_network_may_be_known_more_fully_than_the_fitted_one():
    (points, truth, rng), (others, wanted, _) = spatial(0), spatial(10)
    lots = rng.random(truth.shape)
    model = NetworkCompleter(random_state=0).fit(points, sampled(truth, lots < 0.2))
    network = model.predict_network(others, sampled(wanted, lots < 0.8))
    n_unknown = np.count_nonzero(IS_PAIR & wanted & (lots >= 0.8))
    assert np.count_nonzero(~network.is_known) == pytest.approx(n_unknown, rel=0.2)


@pytest.mark.parametrize("kind", ["groups", "sides"])
def test_new_nodes_take_only_the_edges_that_could_reach_them(kind):
    space = PairSpace.of(8).within([0] * 4 + [1] * 4) if kind == "groups" else PairSpace.of(4, 2)
    # Each list has three of the four edges among the nodes that it names.
    edges = [(0, 1), (1, 2), (2, 3)] if kind == "groups" else [(0, 4), (0, 5), (1, 4)]
    degrees = np.array([2] * 8 if kind == "groups" else [2, 2, 2, 2, 4, 4])
    training = TrainingPairs.from_known(KnownRows.of(space, np.array(edges)), new_nodes=True)
    assert missing_under(training, degrees) == pytest.approx(0.25)


def test_a_node_whose_only_partners_are_new_is_not_written_off():
    """Every row has one edge, so a row with no known edge has one among the new columns."""
    rng = np.random.default_rng(0)
    truth = np.eye(100)[rng.integers(100, size=1500)]
    truth[:, 90:] = np.nan
    y = pd.DataFrame(truth).add_prefix("r", axis=0).add_prefix("c")
    model = NetworkCompleter(n_edges=0, random_state=0).fit(None, y)
    rows = np.flatnonzero(np.nansum(truth, axis=1) == 0)
    pairs = [(row, column) for row in rows for column in range(90, 100)]
    assert model.score_pairs(pairs).sum() == pytest.approx(len(rows), rel=0.25)


def test_pairs_of_two_new_nodes_are_calibrated_and_explained():
    points, truth, _ = spatial(0)
    edges, seen = np.argwhere(IS_PAIR & truth), np.arange(100)
    known = KnownPairs(edges[(edges < 100).all(axis=1)], surveyed=seen)
    model = NetworkCompleter(n_edges=0, random_state=0).fit(points, known)
    pairs = 100 + np.argwhere(IS_PAIR[100:, 100:])
    chances = model.score_pairs(pairs)
    assert chances.sum() == pytest.approx(truth[*pairs.T].sum(), rel=0.25)
    np.testing.assert_allclose(model.explain(pairs[:20])["probability"], chances[:20])
