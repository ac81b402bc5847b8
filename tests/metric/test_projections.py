import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from netinfer.decoding.families import FAMILIES
from netinfer.metric import cone
from netinfer.metric.polytope import RelaxedPolytope, nearest_vertex
from tests.metric import oracles

seeds = st.integers(0, 10**6)


def random_polytope(structure, rng):
    """Some pairs of 7 nodes, a triangle among them so that the constraints are independent."""
    pairs = oracles.all_pairs(7)
    is_kept = (rng.random(len(pairs)) < 0.7) | (pairs[:, 0] == 0) | (pairs[:, 1] == 2)
    family = FAMILIES[structure]()
    groups = family.counters(family.links(pairs[is_kept]))
    return groups, rng.random(len(groups)) < rng.uniform(0.2, 0.8)


@pytest.mark.parametrize("structure", FAMILIES)
@settings(max_examples=30)
@given(seeds, st.sampled_from([0.1, 1, 10]))
def test_the_relaxed_projection_is_that_of_a_quadratic_solver(structure, seed, scale):
    rng = np.random.default_rng(seed)
    groups, member = random_polytope(structure, rng)
    constraints = oracles.incidence(groups)
    project = RelaxedPolytope(groups, member, tolerance=1e-10, max_rounds=10_000)
    for values in scale * rng.standard_normal((2, len(groups))):  # The second starts warm.
        expected = oracles.quadratic_projection(values, constraints, constraints @ member)
        assert_allclose(project(values), expected, atol=1e-5)


@pytest.mark.parametrize("structure", FAMILIES)
@settings(max_examples=15)
@given(seeds)
def test_the_nearest_vertex_is_that_of_an_integer_program(structure, seed):
    rng = np.random.default_rng(seed)
    groups, member = random_polytope(structure, rng)
    values, constraints = rng.standard_normal(len(groups)), oracles.incidence(groups)
    vertex = nearest_vertex(groups, member, values)
    assert set(vertex) <= {0, 1}
    assert_allclose(constraints @ vertex, constraints @ member)
    best = oracles.least_cost((1 - values) ** 2 - values**2, constraints, constraints @ member)
    assert np.sum((vertex - values) ** 2) == pytest.approx(best + values @ values)


@settings(max_examples=25)
@given(seeds, st.sampled_from([1.0, 100.0]), st.booleans())
def test_the_projected_metric_is_that_of_a_general_solver(seed, max_norm, diagonal):
    matrix = np.random.default_rng(seed).standard_normal((3, 3))
    matrix = np.diag(np.diag(matrix)) if diagonal else matrix + matrix.T
    metric, factor = cone.project(np.diag(matrix) if diagonal else matrix, max_norm)
    if diagonal:
        metric, factor = np.diag(metric), np.diag(factor)
    assert_allclose(metric, oracles.nearest_metric(matrix, max_norm), atol=1e-3)
    assert_allclose(factor.T @ factor, metric, atol=1e-12)
