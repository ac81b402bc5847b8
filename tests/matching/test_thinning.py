"""Two sets of points whose duals vary over a long range."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import expit

from benchmarks.suite.matching_inputs import propensity_scores, shifted_clouds
from netinfer import assign, match_between
from netinfer.core.pair_space import PairSpace
from netinfer.matching import pricing
from netinfer.matching.degrees import read_loads
from netinfer.matching.thinning import Thinning
from netinfer.matching.vertices import Vertices


@pytest.fixture
def thinnings(monkeypatch):
    made = []
    monkeypatch.setattr(pricing, "Thinning", lambda *a: made.append(Thinning(*a)) or made[-1])
    return made


@given(st.integers(0, 2**32), st.integers(12, 40))
def test_thinned_edges_stand_for_pairs_that_can_meet_nearly_every_degree(seed, n):
    rng, space = np.random.default_rng(seed), PairSpace.of(n, n)
    b = rng.integers(0, 12, n)
    degrees = read_loads(space, b, rng.permutation(b), 0, False)
    thinning = Thinning(degrees, Vertices.of(space))
    stubs = np.repeat(np.arange(2 * n), thinning.degrees.upper).reshape(2, -1)
    assert stubs.shape[1] == b.sum() // 4
    pairs = thinning.spread(np.column_stack([stubs[0], rng.permutation(stubs[1])]))
    lack = 4 * degrees.upper - np.bincount(pairs.ravel(), minlength=2 * n)
    assert lack.min() >= 0
    assert lack.sum() == 8 * (b.sum() % 4)


@pytest.mark.parametrize(
    ("sets", "b", "capacity"),
    [
        (shifted_clouds(600), 1, 1),
        (propensity_scores(400, 2_000), 3, 1),
        ([np.rint(each) for each in shifted_clouds(600)], 1, 1),
        ((shifted_clouds(600)[0], shifted_clouds(20)[1]), 1, 32),
    ],
)
def test_competing_cases_are_matched_exactly_in_few_searches(
    sets, b, capacity, thinnings, searches
):
    matching = match_between(*sets, b, capacity=capacity)
    costs = cdist(*sets, "sqeuclidean").repeat(b, axis=0).repeat(capacity, axis=1)
    assert matching.weight == pytest.approx(costs[linear_sum_assignment(costs)].sum(), 1e-9)
    assert thinnings
    assert searches.call_count <= 30


def test_a_far_cluster_keeps_all_its_cases_when_it_is_thinned(searches):
    cases, controls = np.split(np.random.default_rng(0).standard_normal((1905, 1)), [635])
    assert match_between(cases / 5 + 4, controls, partial=True).verify()
    assert searches.call_count <= 50


def test_least_loads_are_thinned_too(thinnings):
    least = np.arange(1000) % 2
    assert match_between(*shifted_clouds(1000), capacity=3, min_load=least).verify()
    assert thinnings[0].degrees.lower[1000:].sum() == pytest.approx(least.sum() / 4, rel=0.2)


@pytest.mark.parametrize("metric", ["cityblock", "canberra", "jensenshannon"])
def test_any_metric_is_thinned(thinnings, metric):
    logits = np.random.default_rng(0).standard_normal((900, 1))
    logits[:300] += 4
    cases, controls = np.split(expit(logits * [1, -1]), [300])
    costs = cdist(cases, controls, metric)
    matching = match_between(cases, controls, metric=metric)
    assert matching.weight == pytest.approx(costs[linear_sum_assignment(costs)].sum(), 1e-9)
    assert thinnings


def test_a_few_columns_of_large_capacity_are_thinned(thinnings):
    rng = np.random.default_rng(0)
    sizes, prices = rng.random(5000), rng.random(10)
    best = np.sort(sizes) @ np.sort(prices)[::-1].repeat(500)
    assert assign(np.outer(sizes, prices), capacity=500).weight == pytest.approx(best, 1e-12)
    assert thinnings


@pytest.mark.parametrize("partial", [False, True])
def test_thinning_keeps_to_the_caliper(partial, thinnings):
    cases = np.arange(600.0)[:, None]
    controls = np.vstack([cases + 5.25, cases[:3] + 1000])
    # Cases are five steps from their controls, so some pairs of their neighbours are too far.
    matching = match_between(cases, controls, metric="euclidean", caliper=5.3, partial=partial)
    assert (len(matching.edges), matching.scores.max()) == (600, 5.25)
    assert matching.verify()
    assert thinnings


def test_ample_capacity_takes_no_memory_for_each_pair(thinnings):
    rng = np.random.default_rng(0)
    cases, controls = rng.normal(size=(8000, 2)), rng.normal(size=(2000, 2)) + 5
    tracemalloc.start()
    matching = match_between(cases, controls, capacity=len(cases))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert thinnings
    assert peak < 2 * len(cases) * len(controls)
    nearest = KDTree(controls).query(cases)[1]
    assert sorted(matching.edges.tolist()) == [[*pair] for pair in enumerate(len(cases) + nearest)]
