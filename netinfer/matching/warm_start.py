"""The warm start: rounds of reduced-cost fixing and dual ascent, and then a restricted solve."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from _netinfer.matching.edges import count_ends
from _netinfer.matching.fixing import ReducedCostFixing, reach_of
from _netinfer.matching.graph import Graph
from netinfer.core.types import Indices, Integers
from netinfer.matching.auction import auction_on_graph
from netinfer.matching.restricted import RestrictedSolve, Stalled, TooManyUnfixed
from netinfer.matching.solution import EdgeList, Solution, Stuck
from netinfer.matching.warm_up import warm_up


class _Round(NamedTuple):
    #: Each node keeps so many of its tightest edges on either side of zero.
    n_kept: int
    #: Any edge is kept whose reduced cost is within so many times the reach of the median node,
    #: because the search moves all the duals of a large tree alike.
    least_reach: float
    #: Steps above 1 overshoot, which converges sooner, and the plain ones settle what is far off.
    steps: list[float]


# The first sweeps move the duals so far that the edges have to be chosen again. The later rounds
# are for weights on several scales, where errors on one must shrink until they are small on the
# next.
_ROUNDS = (
    _Round(4, 0, [1] + [1.6] * 6 + [1]),
    _Round(2, 2.25, [1.7] * 12 + [1] * 2),
    *[_Round(4, 2.25, [1.5] * 8 + [1] * 8)] * 6,
)
_FEW_VIOLATIONS, _NODES_PER_VIOLATION = 50, 20
_SAMPLE_SIZE = 256
_SHARE_WITH_TIES = 0.4


def optimum(
    edges: EdgeList,
    targets: Indices,
    duals: Integers,
    unit: float,
    method: str,
    progress: bool,
    graph: Graph | None = None,
    *,
    fixes_edges: bool = True,
    may_give_up: bool = False,
) -> tuple[RestrictedSolve, Solution]:
    """The optimum, and its search. Raises Stuck or OverflowError as that does.

    Rough duals are warmed up first. Good ones come with the `graph` of the edges, to search whole.
    A search that stalls turns to an auction or, if it `may_give_up`, raises Stalled.
    """

    def attempt(duals: Integers, *, may_stall: bool) -> tuple[RestrictedSolve, Solution]:
        if graph is not None:
            restricted = RestrictedSolve(graph, targets, duals, unit, method)
            return restricted, restricted.solve(progress, may_stall=may_stall)
        restricted = _prepare(edges, targets, duals, unit, method, fixes_edges=fixes_edges)
        if restricted.fixing is not None:
            # These errors may only mean that the wrong edges were set aside, so retry with all.
            with suppress(TooManyUnfixed, Stuck, OverflowError):
                return restricted, restricted.solve(progress, may_stall=may_stall)
            restricted = _prepare(edges, targets, duals, unit, method, fixes_edges=False)
        return restricted, restricted.solve(progress, may_stall=may_stall)

    try:
        return attempt(duals, may_stall=True)
    except Stalled:
        if may_give_up:
            raise
        return attempt(auction_on_graph(edges, targets, duals, unit), may_stall=False)


def are_few(n_violations: int, n_vertices: int) -> bool:
    """Whether searching is quicker than warming up further."""
    return n_violations <= _FEW_VIOLATIONS + n_vertices // _NODES_PER_VIOLATION


def _prepare(
    edges: EdgeList,
    targets: Indices,
    duals: Integers,
    unit: float,
    method: str,
    *,
    fixes_edges: bool,
) -> RestrictedSolve:
    searched, degrees, fixing = edges, targets, None
    for number, (n_kept, least_reach, steps) in enumerate(_ROUNDS):
        if fixes_edges:
            # The edges searched so far stand in for all of them, which can only widen the reach.
            reach, violations = reach_of(searched, degrees, duals, unit, n_kept)
            if least_reach > 0:
                sample = np.sort(reach[:: len(reach) // _SAMPLE_SIZE + 1, 0])
                np.maximum(reach, least_reach * sample[len(sample) // 2], out=reach)
            reach[violations > 1] = reach[-1] = np.inf
            fixing = ReducedCostFixing(edges, duals, unit, reach)
            searched = fixing.searched()
            degrees = targets - count_ends(len(targets), fixing.fixed()[0])
        duals, n_violations = warm_up(searched, degrees, duals, unit, steps)
        if number > 0 and are_few(n_violations, len(targets)):
            break
        # Most edges tie, or nearly. The few that are set aside by chance would hold the duals back.
        if number > 0 and n_violations > _SHARE_WITH_TIES * len(targets):
            searched, degrees, fixing, fixes_edges = edges, targets, None, False
    return RestrictedSolve(
        Graph(len(targets), [searched], unit), degrees, duals, unit, method, fixing
    )
