"""Candidate edges that join the components of a neighbour graph, by Borůvka's method.

A component whose degrees have an odd sum must send an edge out. Without a short one among the
candidates the search takes a long one, and pricing needs dozens of rounds to shorten it.
In a partial matching, one unused degree draws all that it can reach into a blossom, which would
grow by a component in each round.
"""

from collections.abc import Callable

import numpy as np

from _netinfer.matching.edges import join_components
from netinfer.core.types import Indices
from netinfer.matching.degrees import Degrees
from netinfer.matching.solution import EdgeList

# A component keeps the bridges of a few nodes, and of this share of the rest.
_FEWEST, _SHARE = 4, 0.5


def find_bridges(
    degrees: Degrees, pairs: Indices, nearest_outside: Callable[[Indices, Indices], EdgeList]
) -> list[EdgeList]:
    """Edges to join the components of `pairs`, if degrees are partial or too many sums are odd.

    `nearest_outside(rows, components)` gives each row its cheapest pair into another component.
    """
    if not (degrees.is_partial or (degrees.are_exact and (degrees.upper % 2).any())):
        return []
    components = np.arange(len(degrees.upper), dtype=np.int32)
    join_components(components, pairs)
    n_odd = np.count_nonzero(np.bincount(components, degrees.upper) % 2)
    if not degrees.is_partial and n_odd <= degrees.n_short:
        return []
    bridges: list[EdgeList] = []
    while True:
        sizes = np.bincount(components)
        rows = np.flatnonzero((components != sizes.argmax()) & (degrees.upper > 0))
        pairs, costs = nearest_outside(rows.astype(np.int32), components)
        if len(pairs) == 0:
            return bridges
        order = np.lexsort((costs, components[pairs[:, 0]]))
        owners = components[pairs[order, 0]]
        ranks = np.arange(len(order)) - np.searchsorted(owners, owners)
        kept = order[ranks < _FEWEST + _SHARE * sizes[owners]]
        bridges.append((pairs[kept], costs[kept]))
        join_components(components, pairs[kept])
