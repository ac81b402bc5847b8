"""The textbook route: a b-matching as a 1-matching of a larger graph.

A node of degree b becomes b copies. An edge becomes two ports, one joined to every copy of each
end, and both to each other. Either the ports match each other and the edge is left out, or each
takes a copy and the edge is in.
"""

import numpy as np

from netinfer.core.pairs import degrees_of
from netinfer.core.resources import require_memory
from netinfer.core.types import AnyIntegers, Booleans, Floats, Integers
from netinfer.matching.candidates import solve_edges
from netinfer.matching.degrees import Degrees

_BYTES_PER_EDGE = 150
_BYTES_PER_VERTEX = 300


def require_room_for_gadget(degrees: Degrees, n_neighbors: AnyIntegers) -> None:
    """Refuse a gadget that cannot fit in memory."""
    n_ports = float(n_neighbors.sum())
    n_links = float(_count_copies(degrees, n_neighbors) @ n_neighbors.astype(np.float64))
    require_memory(
        _BYTES_PER_EDGE * (n_links + n_ports / 2) + _BYTES_PER_VERTEX * n_ports,
        f"The gadget of {n_links + n_ports / 2:,.0f} edges",
        'Use method="direct", which gives the same weight without one.',
    )


def solve_by_gadget(degrees: Degrees, pairs: AnyIntegers, costs: Floats, unit: float) -> Booleans:
    """Which of the pairs are in an optimal b-matching."""
    matched = solve_edges(*build_gadget(degrees, pairs, costs), unit).edges
    chosen = np.ones(len(pairs), dtype=bool)
    chosen[matched[matched[:, 1] < pairs.size, 0] // 2] = False
    return chosen


def build_gadget(
    degrees: Degrees, pairs: AnyIntegers, costs: Floats
) -> tuple[Degrees, Integers, Floats]:
    """The degrees, edges and costs of the 1-matching."""
    n_copies = _count_copies(degrees, degrees_of(pairs, len(degrees.upper)))
    # Port i belongs to the node ends[i], and the copies come after the ports.
    ends, n_ports = pairs.ravel(), pairs.size
    ports, rank = _spread(n_copies[ends])
    first_copy = n_ports + np.cumsum(n_copies) - n_copies
    links = np.column_stack([ports, first_copy[ends[ports]] + rank])
    link_costs = np.where(ports % 2 == 0, costs[ports // 2], 0)

    owners, rank = _spread(n_copies)
    every_port = np.ones(n_ports, dtype=bool)
    is_required = np.concatenate([every_port, rank < degrees.lower[owners]])
    may_fall_short = np.concatenate([~every_port, degrees.may_fall_short[owners] & (rank == 0)])
    return (
        Degrees(
            1 * is_required, np.ones(len(is_required), np.int64), may_fall_short, degrees.n_short
        ),
        np.vstack([np.arange(n_ports).reshape(-1, 2), links]),
        np.concatenate([np.zeros(len(pairs)), link_costs]),
    )


def _count_copies(degrees: Degrees, n_neighbors: AnyIntegers) -> Integers:
    return np.clip(n_neighbors, degrees.lower, degrees.upper)


def _spread(counts: Integers) -> tuple[Integers, Integers]:
    """Each index repeated by its count, and beside it 0, 1, ... within each run."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
