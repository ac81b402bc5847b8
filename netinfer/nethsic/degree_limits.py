"""Where greed is not enough under `max_degree`, and b-matching takes over."""

import numpy as np
from scipy import sparse

from netinfer.core.errors import option
from netinfer.core.pairs import are_among, unique_pairs
from netinfer.core.resources import require_memory
from netinfer.core.types import Integers
from netinfer.matching import max_weight_b_matching
from netinfer.nethsic.constraints import Constraints


def within_limits(ranking: Integers, constraints: Constraints, n_free: int) -> Integers:
    """The first `n_free` pairs of a ranking, passing over those at a node that is full."""
    room = constraints.room().tolist()
    kept: list[tuple[int, int]] = []
    for u, v in ranking.tolist():
        if len(kept) == n_free:
            break
        if room[u] and room[v]:
            room[u] -= 1
            room[v] -= 1
            kept.append((u, v))
    return np.array(kept, dtype=np.int64).reshape(-1, 2)


def make_room(free: Integers, constraints: Constraints, n_free: int) -> Integers:
    """Rewire a graph that can take no more edges so that it has `n_free`, or as many as any can.

    As few edges as possible are given up, and the rest keep their order.
    """
    # A short rewiring through the nodes with room nearly always serves, and needs few candidates.
    for nodes in (np.flatnonzero(constraints.room(free)), np.arange(constraints.n_nodes)):
        rewired = _most_edges(free, constraints, nodes)
        if len(rewired) >= n_free:
            break
    kept = free[are_among(free, rewired, constraints.n_nodes)]
    return np.vstack([kept, rewired[~are_among(rewired, free, constraints.n_nodes)]])[:n_free]


def _most_edges(free: Integers, constraints: Constraints, nodes: Integers) -> Integers:
    """A largest graph from `free` and the unknown pairs that touch `nodes`."""
    n_nodes = constraints.n_nodes
    require_memory(
        200 * len(nodes) * n_nodes,
        f"Fitting this many edges under {option('max_degree')}",
        "Ask for slightly fewer edges.",
    )
    touching = np.column_stack([np.repeat(nodes, n_nodes), np.tile(np.arange(n_nodes), len(nodes))])
    pairs = unique_pairs(np.vstack([free, touching]), n_nodes)
    pairs = pairs[
        constraints.known.space.allows(*pairs.T) & np.isnan(constraints.known.status(pairs))
    ]
    # One more edge outweighs keeping all of the old ones.
    weights = len(free) + 1 + are_among(pairs, free, n_nodes)
    graph = sparse.csr_array((weights, tuple(pairs.T)), shape=(n_nodes, n_nodes))
    return max_weight_b_matching(graph, constraints.room(), min_degree=0).edges
