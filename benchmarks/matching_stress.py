"""Solve many random b-matching problems, and check every answer.

    python -m benchmarks.matching_stress --instances 100000

A feasible result must pass `verify()`. A refusal must be confirmed by HiGHS, and so must the weight
of every fiftieth result, if it has at most 24 nodes. Each seed also gives a two-mode, directed,
grouped or partial problem, from `matching_sides`.
docs/matching-internals.md shows how to run this under the sanitizers.
"""

import argparse
import sys
from collections import Counter
from contextlib import contextmanager, nullcontext
from functools import partial
from unittest.mock import patch

import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint, milp
from scipy.spatial.distance import pdist, squareform

from _netinfer.base import cpu
from benchmarks import matching_sides
from netinfer import InfeasibleError, KnownPairs, match_points, min_weight_b_matching
from netinfer.matching.restricted import RestrictedSolve, Stalled

METRIC_SHARES = {
    "sqeuclidean": 0.45,
    "euclidean": 0.25,
    "cityblock": 0.1,
    "chebyshev": 0.1,
    "canberra": 0.1,
}


def random_points(rng, n_nodes):
    """Generic points, or a shape that breeds blossoms or ties."""
    points = rng.standard_normal((n_nodes, rng.integers(1, 7) + 40 * (rng.random() < 0.1)))
    shape = rng.integers(5)
    if shape == 1:
        points += 30 * points[np.arange(n_nodes) // rng.choice([3, 5, 7, 21, 71])]
    elif shape == 2:
        points = points[rng.integers(n_nodes // 4 + 1, size=n_nodes)]
    elif shape == 3:
        points = np.rint(2 * points)
    elif shape == 4:
        points *= rng.standard_cauchy((n_nodes, 1))
    return points


def random_weights(rng, n_nodes):
    """A symmetric matrix: distances, a few integers, floats of either sign, or sums or products."""
    kind = rng.integers(5)
    if kind == 4:
        return (np.add if rng.random() < 0.5 else np.multiply).outer(*[rng.random(n_nodes)] * 2)
    if kind < 2:
        return squareform(pdist(random_points(rng, n_nodes))) * rng.choice([1, 1, -1])
    n_pairs = n_nodes * (n_nodes - 1) // 2
    if kind == 2:
        return squareform(rng.integers(-1, rng.choice([1, 3, 20]), size=n_pairs))
    return squareform(rng.standard_normal(n_pairs))


def random_instance(rng):
    """A call to make, and the same problem as costs with NaN where a pair cannot be an edge."""
    n_nodes = int(rng.integers(2, rng.choice([10, 24, 60, 200], p=[0.3, 0.4, 0.25, 0.05])))
    form = rng.choice(["points", "dense", "sparse"])
    method = "reduction" if rng.random() < 0.3 else "direct"
    if form == "points":
        points = random_points(rng, n_nodes)
        metric = rng.choice(list(METRIC_SHARES), p=list(METRIC_SHARES.values()))
        call = partial(match_points, points, metric=str(metric), method=method)
        costs = squareform(pdist(points, metric))
    else:
        weights = random_weights(rng, n_nodes)
        costs = weights.astype(float)
        if form == "sparse":
            offered = np.triu(rng.random(costs.shape) < rng.uniform(4, 16) / n_nodes, 1)
            weights = sparse.coo_array((weights[offered], offered.nonzero()), costs.shape)
            costs[~(offered | offered.T)] = np.nan
        call = partial(min_weight_b_matching, weights, method=method)

    most = int(rng.integers(1, min(n_nodes, 6)))
    upper = np.full(n_nodes, most) if rng.random() < 0.6 else rng.integers(most + 1, size=n_nodes)
    lower = rng.integers(upper + 1) if rng.random() < 0.25 else None
    forced, known = np.empty((0, 2), dtype=int), None
    if rng.random() < 0.25:
        pairs = rng.permutation(np.argwhere(np.triu(~np.isnan(costs), 1)))
        forced, forbidden = pairs[: n_nodes // 8], pairs[n_nodes // 8 : n_nodes // 2]
        surveyed = rng.permutation(n_nodes)[: rng.integers(n_nodes // 2 + 2)]
        known = KnownPairs(forced, forbidden, surveyed)
        forced_costs = costs[*forced.T]
        costs[np.ix_(surveyed, surveyed)] = costs[*forbidden.T] = np.nan
        costs[*forced.T] = forced_costs
    return partial(call, upper, min_degree=lower, known=known), (costs, upper, lower, forced)


def least_cost_by_highs(costs, upper, lower, forced):
    """The optimum of the integer program, or None if it is infeasible."""
    n_nodes = len(costs)
    first, second = np.nonzero(np.triu(~np.isnan(costs), 1))
    is_forced = np.isin(first * n_nodes + second, forced[:, 0] * n_nodes + forced[:, 1])
    # One more variable for each node says that it is the one to end short.
    n_short = int(lower is None and upper.sum() % 2)
    columns = np.arange(len(first))
    incidence = sparse.coo_array(
        (np.ones(2 * len(first)), (np.r_[first, second], np.r_[columns, columns])),
        shape=(n_nodes, len(first)),
    )
    degrees = sparse.hstack([incidence, sparse.eye_array(n_nodes)])
    result = milp(
        np.r_[costs[first, second], np.zeros(n_nodes)],
        integrality=1,
        bounds=(np.r_[is_forced, np.zeros(n_nodes)], 1),
        constraints=[
            LinearConstraint(degrees, upper if lower is None else lower, upper),
            LinearConstraint(np.r_[np.zeros(len(first)), np.ones(n_nodes)], n_short, n_short),
        ],
        options={"mip_rel_gap": 0},
    )
    return result.fun if result.success else None


def check(seed, *, always_compare=False):
    """Solve and check one instance, and say how it ended."""
    call, problem = random_instance(np.random.default_rng(seed))
    try:
        matching = call()
    except InfeasibleError:
        assert least_cost_by_highs(*problem) is None
        return "infeasible, and HiGHS agrees"
    assert matching.verify()
    # HiGHS can take minutes on larger odd clusters.
    if len(matching.nodes) > 24 or not (always_compare or seed % 50 == 0):
        return "verified"
    assert np.isclose(matching.weight, least_cost_by_highs(*problem), rtol=1e-7, atol=1e-5)
    return "verified, and HiGHS agrees"


@contextmanager
def auctions_always():
    """Start every search from an auction or a thinned problem, which small ones never need."""
    search = RestrictedSolve.solve

    def stall(self, progress, *, may_stall=False):
        if may_stall and len(self.graph.costs):
            raise Stalled
        return search(self, progress)

    with (
        patch.object(RestrictedSolve, "solve", stall),
        patch("netinfer.matching.pricing._CROWD_PER_SCAN", -1),
        patch("netinfer.matching.pricing._FEWEST_TO_THIN", 4),
    ):
        yield


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--instances", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    paths = cpu.instruction_paths()
    outcomes, unraisable = Counter(), []
    sys.unraisablehook = unraisable.append  # A failed bounds check cannot always raise.
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.instances):
        cpu.select_instruction_path(paths[seed % len(paths)])
        try:
            kind, is_small = matching_sides.KINDS[seed % len(matching_sides.KINDS)], seed % 25 > 0
            with auctions_always() if seed % 7 < 2 else nullcontext():
                outcomes[check(seed)] += 1
                sided = matching_sides.check(seed, kind, 16 if is_small else 150, compare=is_small)
            outcomes[sided] += 1
            assert not unraisable, unraisable[0].exc_value
        except Exception as error:
            error.add_note(f"The seed was {seed}.")
            raise
    for outcome, count in outcomes.most_common():
        print(f"{count:9,}  {outcome}")


if __name__ == "__main__":
    main()
