"""Duals by ε-scaling auction, for costs on which the ascent's local moves stall.

Each vertex has two copies in an auction, so `both` is an array of duals with a row for each copy.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from _netinfer.matching.auction import Auction
from _netinfer.matching.bidders import GraphAuction, MatrixAuction, PointAuction
from _netinfer.matching.graph import Graph
from _netinfer.matching.tree import PointTree
from netinfer.core.types import Floats, Indices, Integers
from netinfer.matching.degrees import Degrees
from netinfer.matching.problem import EXACT_LIMIT
from netinfer.matching.solution import EdgeList
from netinfer.matching.vertices import Vertices

_FIRST_SHARE, _SCALING = 1 / 8, 5
# Under this share of a dual, a bid is lost in rounding.
_PRECISION = 2.0**-49
# A phase stops after this many bids per edge, since bidding never ends if no matching exists.
_BIDS_PER_EDGE = 50
_SETTLED_SHARE = 0.02
_SAMPLE_ROWS = 32


def auction_on_graph(edges: EdgeList, targets: Indices, duals: Integers, unit: float) -> Integers:
    """Better duals than these, for edges that include the spare vertex's."""
    (pairs, costs), spare = edges, len(targets) - 1
    costs = np.minimum(costs, unit * EXACT_LIMIT) / unit * 2
    n_spare, penalties = np.zeros(spare, dtype=np.int32), np.zeros(spare)
    if targets[spare] < 0:
        is_spare = pairs[:, 1] == spare
        n_spare += np.bincount(pairs[is_spare, 0], minlength=spare)
        penalties[pairs[is_spare, 0]] = costs[is_spare]
    degrees, both = np.tile(targets[:-1], (2, 1)), np.tile(duals[:-1].astype(np.float64), (2, 1))
    auction = GraphAuction(Graph(spare + 1, [edges], unit), degrees, n_spare, penalties, both)
    spread = np.ptp(costs - duals[pairs[:, 0]] - duals[pairs[:, 1]])
    _scale(auction, degrees, spread, np.abs(duals).max())
    return _rounded(both, degrees, duals[-1])


@np.errstate(all="ignore")
def auction_on_matrix(
    matrix: Floats, vertices: Vertices, degrees: Degrees, unit: float
) -> tuple[Integers, Indices]:
    """Duals and nearly optimal pairs, for costs that are symmetric or first side by second."""
    transposed, both = matrix, np.zeros((2, len(vertices)))
    if vertices.has_sides:
        # With exact degrees, the second side has nothing left to bid for.
        transposed = matrix[:0] if degrees.are_exact else np.ascontiguousarray(matrix.T)
    sample = matrix[:: len(matrix) // _SAMPLE_ROWS + 1]
    sample = np.where(sample < unit * EXACT_LIMIT, sample, 0)
    size = np.abs(sample).max()
    if degrees.are_exact:  # What a whole column has in common belongs in its dual.
        both[1, -matrix.shape[1] :] = means = sample.mean(axis=0)
        sample -= means
    make = partial(MatrixAuction, matrix, transposed, vertices.partners)
    return _over_all_pairs(make, vertices, degrees, both, np.ptp(sample, axis=1).max(), size, unit)


def auction_on_points(
    tree: PointTree, vertices: Vertices, degrees: Degrees, caliper: float, unit: float
) -> tuple[Integers, Indices]:
    """As `auction_on_matrix`, in the tree's order."""
    make = partial(PointAuction, tree, vertices.partners, caliper)
    both = np.zeros((2, len(vertices)))
    return _over_all_pairs(make, vertices, degrees, both, min(tree.largest_cost, caliper), 0, unit)


@np.errstate(all="ignore")  # Duals that overflow are only poor ones.
def _over_all_pairs(
    make: Callable[..., Auction],
    vertices: Vertices,
    degrees: Degrees,
    both: Floats,
    spread: float,
    size: float,
    unit: float,
) -> tuple[Integers, Indices]:
    upper = np.minimum(degrees.upper, np.diff(vertices.partners)[:, 0]).astype(np.int32)
    n_spare = np.maximum(upper - degrees.lower, 0).astype(np.int32)
    penalties = np.zeros(len(upper)) if degrees.penalties is None else degrees.penalties
    wanted = np.stack([upper, upper])
    if vertices.has_sides:
        wanted[0, vertices.is_second] = wanted[1, ~vertices.is_second] = 0
    auction = make(wanted, n_spare, penalties, both)
    _scale(auction, wanted, max(spread, penalties.max()), size)
    return _rounded(both * (2 / unit), wanted, 0), auction.held()[0]


def _scale(auction: Auction, degrees: Indices, spread: float, size: float) -> None:
    """Run the auction at ever smaller ε, until it is small for the costs and moves few partners."""
    spread, size = np.fmin([spread, size], sys.float_info.max)
    least = max(_PRECISION * max(size, spread), sys.float_info.min)
    epsilon = max(_FIRST_SHARE * spread, least)
    earlier: NDArray[Any] = np.zeros(degrees.shape[1])
    while epsilon >= least:
        auction.run(epsilon, _BIDS_PER_EDGE * int(degrees.sum()))
        pairs, costs = auction.held()
        sums = np.bincount(pairs[:, 0], pairs[:, 1] + 1, len(earlier))
        is_settled = np.count_nonzero(sums != earlier) <= _SETTLED_SHARE * np.count_nonzero(sums)
        if not len(costs) or (is_settled and epsilon < np.median(np.abs(costs - np.median(costs)))):
            break
        epsilon, earlier = epsilon / _SCALING, sums


def _rounded(both: Floats, degrees: Indices, of_spare: int) -> Integers:
    """The mean dual of each vertex's copies, as an even number."""
    means = np.where(degrees > 0, both, 0).sum(axis=0) / np.maximum((degrees > 0).sum(axis=0), 1)
    halves = np.rint(np.clip(np.nan_to_num(means) / 2, -4 * EXACT_LIMIT, 4 * EXACT_LIMIT))
    return np.append(2 * halves.astype(np.int64), of_spare)
