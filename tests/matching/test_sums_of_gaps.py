"""Two sets under a distance that sums gaps, as on one score. Most of their pairings tie."""

from dataclasses import replace
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from netinfer import match_between

FORMS = [("euclidean", 1), ("cityblock", 1), ("cityblock", 3), ("chebyshev", 2)]


def shifted(n_cases, n_controls, width=1, shift=4, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(shift, 1, (n_cases, width)), rng.normal(0, 1, (n_controls, width))


@pytest.mark.parametrize(("n_cases", "n_controls", "b"), [(1500, 3000, 1), (700, 3500, 3)])
def test_sets_that_hardly_overlap_need_few_searches(searches, n_cases, n_controls, b):
    cases, controls = shifted(n_cases, n_controls)
    matching = match_between(cases, controls, b, metric="euclidean")
    # On a line, the highest controls serve the cases in their order.
    chosen = np.sort(controls[:, 0])[-b * n_cases :]
    assert matching.weight == pytest.approx(
        np.abs(np.repeat(np.sort(cases[:, 0]), b) - chosen).sum(), rel=1e-12
    )
    assert searches.call_count <= 16


@pytest.mark.parametrize(("metric", "width"), FORMS)
def test_the_scores_are_the_distances_of_the_points_as_given(metric, width):
    cases, controls = shifted(150, 200, width, shift=1)
    matching, costs = match_between(cases, controls, metric=metric), cdist(cases, controls, metric)
    rows, columns = matching.nodes[matching.edges].T
    np.testing.assert_array_equal(matching.scores, costs[rows, columns])
    assert matching.weight == pytest.approx(costs[linear_sum_assignment(costs)].sum(), rel=1e-13)
    assert matching.certificate.is_on_grid
    assert matching.verify()


@given(
    seed=st.integers(0, 2**32),
    width=st.integers(1, 3),
    outlier=st.sampled_from([1, 1e9, 1e20]),
    offset=st.sampled_from([0, 1e6]),
)
def test_the_error_bound_holds_in_exact_arithmetic(seed, width, outlier, offset):
    cases, controls = shifted(4, 5, width, shift=0.5, seed=seed)
    controls[0] *= outlier
    cases, controls = cases + offset, controls + offset
    matching = match_between(cases, controls, metric="cityblock")
    exact = np.vectorize(Fraction)
    costs = np.abs(exact(cases)[:, None] - exact(controls)).sum(axis=2)
    best = min(costs[range(4), list(order)].sum() for order in permutations(range(5), 4))
    assert costs[*matching.nodes[matching.edges].T].sum() - best <= matching.error_bound
    assert matching.error_bound < 1e-11 * best
    assert matching.verify()


@pytest.mark.parametrize("caliper", [0.1, 0.3, 0.7])
def test_the_caliper_applies_to_the_points_as_given(caliper):
    """In floats, 0.4 - 0.1 is over 0.3, and 0.5 - 0.2 is not."""
    cases, controls = (each.round(1) for each in shifted(60, 60, shift=1))
    matching = match_between(cases, controls, metric="euclidean", caliper=caliper, partial=True)
    costs = np.abs(cases - controls.T)
    chosen = costs[linear_sum_assignment(np.where(costs <= caliper, costs, 1000))]
    assert len(matching.edges) == np.count_nonzero(chosen <= caliper)
    assert matching.weight == pytest.approx(chosen[chosen <= caliper].sum())
    assert matching.scores.max() <= caliper
    assert matching.verify()


def test_other_distances_cannot_be_proved_on_rounded_points():
    matching = match_between(*shifted(5, 6, width=2), metric="euclidean")
    matching.certificate = replace(matching.certificate, is_on_grid=True)
    with pytest.raises(ValueError, match="cannot be rounded"):
        matching.verify()
