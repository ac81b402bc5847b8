"""The solvers' gradients and recursions, against naive ones."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from netinfer import StructuredMetricLearner
from netinfer.core.known import resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.decoding.families import FAMILIES
from netinfer.metric import extragradient, iid, subgradient
from netinfer.metric.geometry import NodeGeometry, PairGeometry
from netinfer.metric.polytope import RelaxedPolytope
from netinfer.metric.screening import PartlyKnown
from netinfer.metric.settings import plan
from netinfer.metric.structure import Structure
from netinfer.metric.subnetworks import sample_subnetworks
from netinfer.tables import Category
from tests.metric import oracles
from tests.metric.oracles import BY_DEGREE

seeds = st.integers(0, 10**6)


def plain(X):
    return NodeGeometry(X, np.empty((0, X.shape[1])), sparse.csr_array((len(X), 0)), X[:0])


def random_geometry(kind, rng):
    if kind == "pairs":
        differences = rng.standard_normal((12, 12, 3))
        return PairGeometry(differences + differences.transpose(1, 0, 2))
    weights = sparse.csr_array(rng.random((12, 2)) * (rng.random((12, 2)) < 0.3))
    points, blank_axes, category_axes = (rng.standard_normal((n, 3)) for n in (12, 2, 1))
    category = Category(rng.integers(-1, 3, 12), np.array([0.5, 0.3, 0.2]))
    return NodeGeometry(points, blank_axes, weights, category_axes, [category])


def assert_is_gradient(function, diagonal, rng):
    """`function(factor)` returns a value, and its gradient in the metric."""
    if diagonal:
        metric, direction, root = 1 + rng.random(3), rng.standard_normal(3), np.sqrt
    else:
        first, second = rng.standard_normal((2, 3, 3))
        metric, direction = first @ first.T + np.eye(3), second + second.T

        def root(matrix):
            return np.linalg.cholesky(matrix).T

    above, below = (function(root(metric + step * direction))[0] for step in (1e-6, -1e-6))
    slope = np.sum(function(root(metric))[1] * direction)
    assert slope == pytest.approx((above - below) / 2e-6, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("structure", BY_DEGREE)
@settings(max_examples=20)
@given(seeds, st.sampled_from(["nodes", "pairs"]), st.booleans())
def test_the_structured_hinge_has_its_gradient(structure, seed, kind, diagonal):
    rng = np.random.default_rng(seed)
    geometry = random_geometry(kind, rng)
    known = resolve_known(
        oracles.scattered(oracles.cliques(3, 4)[1], 0.5, seed), PairSpace(np.arange(12))
    )
    family = Structure(FAMILIES[structure](), known, np.full(12, 3))
    assert_is_gradient(lambda P: subgradient.hinge(geometry, P, family, 0.3), diagonal, rng)


@settings(max_examples=30)
@given(seeds, st.sampled_from(["nodes", "pairs"]), st.booleans())
def test_the_pair_hinge_has_its_gradient(seed, kind, diagonal):
    rng = np.random.default_rng(seed)
    geometry, pairs = random_geometry(kind, rng), oracles.all_pairs(12)
    is_edge = rng.permutation(len(pairs)) < 11

    def hinge(factor):
        loss, _, slopes = iid.pair_hinge(geometry.mapped(factor).distances(pairs), is_edge, 1.0)
        return loss, geometry.scatter(pairs, slopes, diagonal)

    assert_is_gradient(hinge, diagonal, rng)


@settings(max_examples=30)
@given(seeds, st.sampled_from(["nodes", "pairs"]), st.booleans())
def test_the_saddle_objective_has_its_gradient(seed, kind, diagonal):
    rng = np.random.default_rng(seed)
    pairs = oracles.all_pairs(12)
    example = extragradient.Example(random_geometry(kind, rng), pairs, rng.random(66) < 0.3)
    z = rng.random(66)

    def objective(factor):
        value = example.distances(factor) @ (example.is_edge - z)
        return value, -extragradient.descent([example], [z], diagonal)

    assert_is_gradient(objective, diagonal, rng)


@given(seeds)
def test_no_threshold_beats_the_one_chosen(seed):
    rng = np.random.default_rng(seed)
    distances, is_edge = rng.integers(0, 8, 20) * 1.0, rng.permutation(20) < 6

    def loss_at(threshold):
        edges = np.maximum(0, 1 + distances[is_edge] - threshold)
        return edges.mean() + np.maximum(0, 1 - distances[~is_edge] + threshold).mean()

    loss, threshold, _ = iid.pair_hinge(distances, is_edge, 1.0)
    assert loss == pytest.approx(loss_at(threshold))
    assert loss == pytest.approx(min(map(loss_at, range(-2, 10))))


def small_saddle(**params):
    """Two triangles with random attributes, as a `Training`, its example and a projection."""
    X = np.random.default_rng(0).standard_normal((6, 2))
    known = resolve_known(oracles.cliques(2, 3)[1], PairSpace(np.arange(6)))
    learner = StructuredMetricLearner(solver="extragradient", **params)
    _, training = plan(learner.get_params(), [PartlyKnown(plain(X), known, np.full(6, 2))])
    example = extragradient.Example.of(plain(X), known, FAMILIES["b_matching"]())
    polytope = RelaxedPolytope(example.pairs, example.is_edge, 1e-11, 10_000)
    return X, training, example, lambda points: [polytope(points[0])]


@pytest.mark.parametrize("max_loss", [100, 6.5])
@pytest.mark.parametrize("decay", [0, 0.5])
def test_the_memory_efficient_recursion_is_dual_extrapolation(max_loss, decay):
    X, training, example, project = small_saddle(max_loss=max_loss, max_norm=1.0)
    y, constraints = 1.0 * example.is_edge, oracles.incidence(example.pairs)
    features = np.array([np.outer(X[i] - X[j], X[i] - X[j]).ravel() for i, j in example.pairs])

    def operator(point):
        metric, z = point[:4], point[4:]
        loss_slope = (1 - 2 * y) * (np.abs(z - y).sum() < max_loss)
        return np.r_[features.T @ (y - z), features @ metric - loss_slope]

    def project_both(point):
        metric, _ = training.project(point[:4].reshape(2, 2))
        return np.r_[metric.ravel(), oracles.quadratic_projection(point[4:], constraints, 2)]

    weights = np.arange(1.0, 9) ** -decay
    centre, steps = np.r_[1, 0, 0, 1, np.full(15, 0.4)], np.repeat([0.03, 0.1], [4, 15])
    expected = oracles.dual_extrapolation(operator, project_both, centre, steps, weights)
    found = extragradient.dual_extragradient(training, [example], project, (0.03, 0.1), weights)
    for (metric, _), point in zip(found, expected, strict=True):
        assert_allclose(metric.ravel(), point[:4], atol=1e-5)


def test_safe_steps_reach_the_least_hinge_loss():
    X, training, example, project = small_saddle(diagonal=True)
    y, constraints = 1.0 * example.is_edge, oracles.incidence(example.pairs)

    def hinge(diagonal):
        distances = oracles.squared_distances(X, example.pairs, np.diag(diagonal))
        rival = oracles.least_cost(distances - (1 - 2 * y), constraints, 2, integral=False)
        return distances @ y + y.sum() - rival

    step = 1 / extragradient.operator_norm([example], training.identity)
    features = (X[example.pairs[:, 0]] - X[example.pairs[:, 1]]) ** 2
    assert 1 / step == pytest.approx(np.linalg.norm(features, 2), rel=1e-3)
    *_, (metric, _) = extragradient.dual_extragradient(
        training, [example], project, (step, step), np.ones(1000)
    )
    grid = np.linspace(0, 1, 6)
    least = min(hinge([first, second]) for first in grid for second in grid)
    assert hinge(metric) < least + 0.05 < hinge([1, 1])


def test_subnetworks_of_a_large_network_overlap_and_hold_edges():
    X, truth, y = oracles.cliques(200)
    known = resolve_known(y, PairSpace(np.arange(1000)))
    samples = list(sample_subnetworks(plain(X), known, 20, np.random.default_rng(0)))
    assert all(len(set(rows)) == 20 and known.surveyed[rows].all() for rows in samples)
    assert min(truth[np.ix_(rows, rows)].sum() / 2 for rows in samples) >= 10
    assert np.median(np.bincount(np.concatenate(samples))[known.surveyed.nonzero()[0][:-9]]) >= 3
