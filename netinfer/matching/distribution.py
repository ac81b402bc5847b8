"""b-matchings whose degrees are a distribution's quantiles.

Which node should get which quantile is NP-hard to decide. So they are handed out by how cheap each
node's best pairs are, and the matching is optimal for the degrees that result.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from heapq import heappop, heappush

import numpy as np

from netinfer.core.errors import InfeasibleError, list_some
from netinfer.core.pairs import degrees_of
from netinfer.core.types import Floats, Integers
from netinfer.matching.costs import EdgeCosts
from netinfer.matching.degrees import Degrees
from netinfer.matching.neighbors import cheapest_partners
from netinfer.matching.problem import Problem
from netinfer.matching.result import Matching, best_matching

_MOST_PARTNERS = 50


def match_degrees(
    pose: Callable[[Degrees], Problem],
    degrees: Degrees,
    method: str,
    n_jobs: int | None,
    progress: bool,
) -> Matching:
    """The optimum of the problem that `pose` states, once any quantiles are handed out."""
    if not degrees.are_unassigned:
        return best_matching(pose(degrees), method, n_jobs, progress)
    quantiles, n_nodes = degrees.upper, len(degrees.upper)
    zeros, nobody = np.zeros_like(quantiles), np.zeros(n_nodes, dtype=bool)
    loose = pose(Degrees(zeros, np.full(n_nodes, n_nodes), nobody))
    fewest, most, prices = _prospects(loose, quantiles, n_jobs)
    # If the cheapest nodes cannot have the degrees, those with the most partners may.
    for priorities in prices, -most.astype(np.float64):
        wanted = np.empty_like(quantiles)
        wanted[loose.vertices.rows] = _hand_out(quantiles, priorities, fewest, most)
        exact = replace(degrees, lower=wanted, upper=wanted, are_unassigned=False)
        with suppress(InfeasibleError):
            matching = best_matching(pose(exact), method, n_jobs, progress)
            break
    else:
        nearest = Degrees(zeros, wanted, nobody, is_partial=True)
        matching = best_matching(pose(nearest), method, n_jobs, progress)
    n_missed = np.abs(np.sort(matching.degrees) - quantiles).sum()
    if n_missed > len(matching.short_nodes):
        missed = matching.nodes[matching.degrees != wanted]
        warnings.warn(
            f"No network was found with just that distribution. The degrees are off by "
            f"{n_missed:,} in all" + (f", at {list_some(missed)}." if len(missed) else "."),
            stacklevel=4,
        )
    return matching


def _prospects(
    problem: Problem, quantiles: Integers, n_jobs: int | None
) -> tuple[Integers, Integers, Floats]:
    """Each vertex's fewest and most edges, and the mean cost of its best pairs."""
    fewest, most = problem.known.degree_range()
    # As many pairs as the node at the end of a typical edge has.
    typical_degree = float(quantiles @ quantiles) / max(int(quantiles.sum()), 1)
    count = min(round(typical_degree) or 1, _MOST_PARTNERS)
    if isinstance(problem.costs, EdgeCosts):
        is_free = problem.is_free(problem.costs.pairs)
        pairs = problem.costs.pairs[is_free].astype(np.int64)
        costs = np.repeat(problem.costs.values[is_free], 2)
        most = fewest + degrees_of(pairs, problem.n_nodes)
        order = np.lexsort((costs, pairs.ravel()))
        ends, costs = pairs.ravel()[order], costs[order]
        is_best = np.arange(len(ends)) - np.searchsorted(ends, ends) < count
        ends, costs = ends[is_best], costs[is_best]
    else:
        pairs, costs = cheapest_partners(problem.costs, count, n_jobs=n_jobs)
        ends = problem.vertices.of_ends[pairs[:, 0]]
    sums, counts = (np.bincount(ends, each, problem.n_nodes) for each in (costs, None))
    return fewest, most, sums / np.maximum(counts, 1)


def _hand_out(
    quantiles: Integers, priorities: Floats, fewest: Integers, most: Integers
) -> Integers:
    """Give each quantile, highest first, to a node that has room for it.

    The node with the most forced edges wins, and then the one with the lowest `priorities` value.
    """
    waiting, ready = np.argsort(most, kind="stable").tolist(), list[tuple[int, float, int]]()
    degrees = np.empty_like(quantiles)
    for quantile in quantiles[::-1].tolist():
        while waiting and (most[waiting[-1]] >= quantile or not ready):
            node = waiting.pop()
            heappush(ready, (-fewest[node], priorities[node], node))
        degrees[heappop(ready)[-1]] = quantile
    return degrees.clip(fewest, most)
