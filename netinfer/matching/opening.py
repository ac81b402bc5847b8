"""The first optimum over a list of edges: rounds of focusing and warming up, and then a search."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from _netinfer.matching.edges import count_ends
from _netinfer.matching.focus import Focus, reach_of
from _netinfer.matching.graph import Graph
from netinfer.core.types import Indices, Integers
from netinfer.matching.attempt import Attempt, OutOfFocus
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
# So few misfits are quicker to search from than to warm up further.
_FEW_MISFITS, _NODES_PER_MISFIT = 50, 20
_SAMPLE_SIZE = 256


def first_optimum(
    edges: EdgeList, targets: Indices, duals: Integers, unit: float, progress: bool
) -> tuple[Attempt, Solution]:
    """The optimum from rough duals, and its search. Raises Stuck or OverflowError as that does."""
    # With edges set aside, these say only that the attempt has failed.
    with suppress(OutOfFocus, Stuck, OverflowError):
        attempt = _prepare(edges, targets, duals, unit, is_focused=True)
        return attempt, attempt.solve(progress)
    attempt = _prepare(edges, targets, duals, unit, is_focused=False)
    return attempt, attempt.solve(progress)


def _prepare(
    edges: EdgeList, targets: Indices, duals: Integers, unit: float, *, is_focused: bool
) -> Attempt:
    searched, degrees, focus = edges, targets, None
    for number, (n_kept, least_reach, steps) in enumerate(_ROUNDS):
        if is_focused:
            # The edges searched so far stand in for all of them, which can only widen the reach.
            reach, misfits = reach_of(searched, degrees, duals, unit, n_kept)
            if least_reach > 0:
                sample = np.sort(reach[:: len(reach) // _SAMPLE_SIZE + 1, 0])
                np.maximum(reach, least_reach * sample[len(sample) // 2], out=reach)
            reach[misfits > 1] = reach[-1] = np.inf
            focus = Focus(edges, duals, unit, reach)
            searched = focus.searched()
            degrees = targets - count_ends(len(targets), focus.fixed()[0])
        duals, n_misfits = warm_up(searched, degrees, duals, unit, steps)
        if number > 0 and n_misfits <= _FEW_MISFITS + len(targets) // _NODES_PER_MISFIT:
            break
    return Attempt(Graph(len(targets), [searched], unit), degrees, duals, unit, focus)
