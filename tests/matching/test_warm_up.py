"""The warm-up cannot change an optimum, so these tests look at how little it leaves to do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from _netinfer.matching.ascent import Ascent
from benchmarks.suite.matching_inputs import barabasi_graph, tags
from netinfer import match_points, max_weight_b_matching, min_weight_b_matching
from netinfer.matching import restricted
from netinfer.matching.solution import edge_list


def random_pairs(n_nodes, per_node, rng):
    pairs = np.sort(rng.integers(n_nodes, size=(per_node * n_nodes, 2)))
    return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)


@given(st.lists(st.integers(-1000, 1000), min_size=1, max_size=30), st.data())
def test_a_dual_moves_to_the_middle_of_its_best_values(costs, data):
    """The centre of a star, whose leaves want more edges than they have and so stay still."""
    degree, start = data.draw(st.integers(0, len(costs))), 4 * data.draw(st.integers(-1200, 1200))
    # Enough lone nodes that no leaf shares the centre's slice.
    degrees = np.array([degree] + [2] * (len(costs) + 600), np.int32)
    duals = np.zeros(len(degrees), np.int64)
    duals[0] = start
    edges = edge_list([(0, leaf + 1) for leaf in range(len(costs))], 2.0 * np.array(costs))
    ascent = Ascent(edges, degrees, duals.copy(), 1.0)
    n_violations = ascent.sweep(1)

    prices = [-np.inf, *sorted(4 * cost for cost in costs), np.inf]
    below, above = prices[degree], prices[degree + 1]
    ends = [end if np.isfinite(end) else np.clip(start, below, above) for end in (below, above)]
    duals[0] = np.mean(ends)
    assert ascent.duals().tolist() == duals.tolist()
    assert n_violations == (not below <= start <= above)


@pytest.mark.parametrize("b", [1, 8])
def test_the_ascent_fits_nearly_every_degree_alike_on_every_path(b, on_every_path):
    rng = np.random.default_rng(b)
    pairs = random_pairs(1001, 15, rng)
    costs = rng.integers(10**9, size=len(pairs)) * 1.0

    def ascend():
        degrees, duals = np.full(1001, b, np.int32), np.zeros(1001, np.int64)
        ascent = Ascent(edge_list(pairs, costs), degrees, duals, 1.0)
        for step in [1.5] * 30 + [1] * 3:
            ascent.sweep(step)
        return ascent.duals()

    duals, *others = on_every_path(ascend)
    assert all((other == duals).all() for other in others)
    negative = pairs[2 * costs < duals[pairs].sum(axis=1)]
    assert np.count_nonzero(np.bincount(negative.ravel(), minlength=1001) != b) < 30


@pytest.fixture
def forests(monkeypatch):
    """Every compiled search that is started."""
    started, start = [], restricted.Forest

    def start_and_note(*arguments):
        started.append(start(*arguments))
        return started[-1]

    monkeypatch.setattr(restricted, "Forest", start_and_note)
    return started


def count(step, forests):
    return sum(forest.counts[step] for forest in forests)


@pytest.mark.parametrize("b", [1, 3])
@pytest.mark.parametrize("values", [(1, 2, 3), (1000, 2000, 3000)])
def test_few_distinct_weights_breed_few_blossoms(values, b, forests):
    pairs = random_pairs(3000, 8, np.random.default_rng(1))
    weights = np.random.default_rng(0).choice(values, len(pairs))
    assert min_weight_b_matching(sparse.coo_array((weights, pairs.T), (3000, 3000)), b).verify()
    assert count("shrinks", forests) < 2000


@pytest.mark.parametrize("metric", ["euclidean", "jaccard", "cosine", "hamming"])
def test_ties_off_a_grid_leave_few_augmentations(metric, forests):
    assert match_points(tags(4000), 10, metric=metric, standardize=False).verify()
    assert count("augmentations", forests) < 8000


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.lognormal(0, 8, size),
        lambda rng, size: rng.random(size) * np.where(rng.random(size) < 0.05, 1e6, 1),
        lambda rng, size: rng.random(size) + 1e6 * (rng.random(size) < 0.1),
    ],
)
def test_weights_on_several_scales_leave_few_augmentations(draw, forests):
    rng = np.random.default_rng(0)
    pairs = random_pairs(3000, 10, rng)
    graph = sparse.coo_array((draw(rng, len(pairs)), pairs.T), (3000, 3000))
    assert max_weight_b_matching(graph, 2).verify()
    assert count("augmentations", forests) < 400


@pytest.mark.parametrize("huge", [1e300, 2**80])
def test_ties_among_capped_costs(huge):
    ring = np.arange(40)
    weights = np.full((40, 40), huge)
    weights[ring, ring - 1] = weights[ring - 1, ring] = 1
    assert min_weight_b_matching(weights, 2).weight == 40


def test_weights_that_add_up_by_node_need_no_auction(monkeypatch):
    monkeypatch.setattr("netinfer.matching.warm_start.auction_on_graph", None)
    graph = barabasi_graph(20_000, structured=True)
    matching = max_weight_b_matching(graph, 1, min_degree=0)
    assert len(matching.edges) == 10_000
    assert matching.verify()
