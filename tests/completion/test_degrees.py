import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from netinfer import DegreeDistribution, Network


@pytest.mark.parametrize(
    "histogram", [[0, 3, 0, 1, 0], {3: 0.25, 1: 0.75}, pd.Series({3: 2, 1: 6})]
)
def test_a_histogram_in_any_form(histogram):
    assert DegreeDistribution(histogram).quantiles(8).tolist() == [1] * 6 + [3] * 2


def test_a_power_law_has_its_exponent():
    counts = np.bincount(DegreeDistribution.power_law(2, min_degree=2).quantiles(100_000))
    assert counts[:2].sum() == 0
    assert counts[2] / counts[20] == pytest.approx(100, rel=0.01)


def test_the_distribution_of_another_network_counts_its_isolated_nodes():
    star = Network([(0, 1), (0, 2), (0, 3)], [1, 1, 1], 5)
    one_way_with_loops = sparse.triu(star.adjacency).toarray() * 7 + np.eye(5)
    for network in (star, star.adjacency, one_way_with_loops):
        assert DegreeDistribution.from_network(network).quantiles(5).tolist() == [0, 1, 1, 1, 3]


def test_a_prior_may_have_a_tail_that_underflows():
    histogram = stats.poisson.pmf(np.arange(1000), 3)
    assert DegreeDistribution(histogram, as_prior=True).probabilities[3] == pytest.approx(
        0.224, 1e-3
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: DegreeDistribution([]), "not all zero"),
        (lambda: DegreeDistribution([1, -1]), "none negative"),
        (lambda: DegreeDistribution([1, np.nan]), "finite"),
        (lambda: DegreeDistribution(["many"]), "must hold numbers"),
        (lambda: DegreeDistribution({1.5: 1}), "whole number"),
        (lambda: DegreeDistribution({10**12: 1}), "at most"),
        (lambda: DegreeDistribution([4, 1, 4], as_prior=True), "dips at degree 1"),
        (lambda: DegreeDistribution([0, 4, 0, 4], as_prior=True), "dips at degree 2"),
        (lambda: DegreeDistribution.power_law(-2), "at least 0"),
        (lambda: DegreeDistribution.power_law(2, min_degree=0), "at least 1"),
        (lambda: DegreeDistribution.from_network("edges.csv"), "read_network"),
        (lambda: DegreeDistribution({9: 1}).quantiles(5), "no degree below 5"),
    ],
)
def test_bad_distributions_are_refused(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()
