"""b-matching against nearest-neighbour graphs, other exact solvers, and its own generic case."""

from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from netinfer import b_matching_graph, match_between, match_points, min_weight_b_matching

from .matching import DEGENERATE, gaussian, random_graph
from .peers.matching import fastest_knn_seconds, highs, lemon, near_pairs
from .timing import Race, best_time


def _against_knn(n_points, n_features):
    points = np.random.default_rng(0).standard_normal((n_points, n_features))
    return best_time(lambda: b_matching_graph(points, 10)), fastest_knn_seconds(points, 10)


def _against_solvers(n_points, solvers):
    """The peers get only the pairs among 3b nearest neighbours, so they may end higher."""
    points = gaussian(n_points, 10)
    solve = partial(match_points, points, 10)
    before = best_time(solve)
    results = [solver(n_points, *near_pairs(points, 30), 10) for solver in solvers]
    assert all(solve().weight <= cost for _, cost in results)
    return min(before, best_time(solve)), min(seconds for seconds, _ in results)


def _against_lemon_on_a_graph(weights):
    graph = random_graph(10_000, weights)
    entries = graph.tocoo()
    solve, ours, theirs = partial(min_weight_b_matching, graph, 1), [], []
    # In turns, so that a slow spell of the machine does not fall on one side alone.
    for _ in range(4):
        seconds, cost = lemon(10_000, np.column_stack(entries.coords), entries.data, 1, repeats=15)
        assert solve().weight == cost
        theirs.append(seconds)
        ours.append(best_time(solve))
    return min(ours), min(theirs)


def _against_uniform_weights(weights):
    graphs = random_graph(10_000, weights), random_graph(10_000)
    return tuple(best_time(partial(min_weight_b_matching, graph, 1)) for graph in graphs)


def _against_generic(shape):
    points, generic = DEGENERATE[shape](10_000), gaussian(10_000, 10)
    return best_time(lambda: match_points(points, 9)), best_time(lambda: match_points(generic, 9))


def _against_scipy_on_points(n_rows, n_partners):
    X, Y = gaussian(n_rows, 8), gaussian(n_partners, 8, seed=1)

    def by_scipy():
        costs = cdist(X, Y, "sqeuclidean")
        return costs[linear_sum_assignment(costs)].sum()

    assert match_between(X, Y).weight == by_scipy()
    return best_time(lambda: match_between(X, Y)), best_time(by_scipy)


RACES = [
    Race(
        "match_between; 2,000 by 20,000, d = 8",
        "SciPy's cdist and linear_sum_assignment",
        1,
        partial(_against_scipy_on_points, 2_000, 20_000),
    ),
    *(
        Race(
            f"b_matching_graph, b = 10; n = {n_points:,}, d = {n_features}",
            "scikit-learn's fastest exact kNN",
            1 / allowed,
            partial(_against_knn, n_points, n_features),
        )
        for n_points, n_features, allowed in [
            (10_000, 10, 3),
            (20_000, 10, 0.6),
            (10_000, 50, 1),
            (30_000, 2, 1.5),
        ]
    ),
    Race(
        "match_points, b = 10; n = 3,000, d = 10",
        "the faster of HiGHS and LEMON, on 3b neighbours",
        100,
        partial(_against_solvers, 3_000, [highs, lemon]),
    ),
    Race(
        "match_points, b = 10; n = 10,000, d = 10",
        "LEMON, on the gadget of 3b neighbours",
        600,
        partial(_against_solvers, 10_000, [lemon]),
    ),
    *(
        Race(
            f"b = 1; 10,000 nodes, 100,000 edges, {weights}",
            "LEMON",
            15,
            partial(_against_lemon_on_a_graph, weights),
        )
        for weights in ("uniform weights", "Gaussian weights")
    ),
    *(
        Race(
            f"b = 1; 10,000 nodes, 100,000 edges, {weights}",
            "our own time on uniform weights",
            1 / 10,
            partial(_against_uniform_weights, weights),
        )
        for weights in ("weights 1, 2 and 3", "log-normal gains")
    ),
    *(
        Race(
            f"match_points, b = 9; n = 10,000, {shape}",
            "our own time on Gaussian points",
            1 / 10,
            partial(_against_generic, shape),
        )
        for shape in DEGENERATE
    ),
]
