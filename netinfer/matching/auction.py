"""Duals by ε-scaling auction, for costs on which the ascent's local moves stall.

Each vertex has two copies in an auction, so `both` is an array of duals with a row for each copy.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from _netinfer.matching.auction import Auction
from _netinfer.matching.bidders import GraphAuction, MatrixAuction
from _netinfer.matching.graph import Graph
from netinfer.core.types import Floats, Indices, Integers
from netinfer.matching.degrees import Degrees
from netinfer.matching.problem import EXACT_LIMIT
from netinfer.matching.solution import EdgeList
from netinfer.matching.vertices import Vertices
from netinfer.matching.warm_up import spacing_of

_FIRST_SHARE, _SCALING = 1 / 8, 5
# Under this share of a dual, a bid is lost in rounding.
_PRECISION = 2.0**-49
# Phases take up to about 40. Far more means that no matching exists, or only just.
_SWEEPS_PER_PHASE, _BID_WORK = 100, 16
# Where costs take few values, a finer ε would only shuffle the partners that tie.
_SHARE_OF_SPACING = 1 / 25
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
    sweep, size = 2 * len(costs) + _BID_WORK * spare, np.abs(duals).max()
    is_done = _scale(auction, degrees, sweep, spread, size, spacing_of(edges[1], unit))
    return _rounded(both, degrees, duals[-1]) if is_done else duals


@np.errstate(all="ignore")  # Duals that overflow are only poor ones.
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
    size, spacing = np.abs(sample).max(), spacing_of(sample.ravel(), unit) * unit / 2
    if degrees.are_exact:  # What a whole column has in common belongs in its dual.
        both[1, -matrix.shape[1] :] = means = sample.mean(axis=0)
        sample -= means
    upper = np.minimum(degrees.upper, vertices.n_partners).astype(np.int32)
    n_spare = np.maximum(upper - degrees.lower, 0).astype(np.int32)
    penalties = np.zeros(len(upper)) if degrees.penalties is None else degrees.penalties
    wanted = np.stack([upper, upper])
    if vertices.has_sides:
        wanted[0, vertices.is_second] = wanted[1, ~vertices.is_second] = 0
    auction = MatrixAuction(matrix, transposed, vertices.partners, wanted, n_spare, penalties, both)
    sweep = int(wanted.sum()) * (matrix.shape[1] + int(upper.max()) + _BID_WORK)
    spread = max(np.ptp(sample, axis=1).max(), penalties.max())
    _scale(auction, wanted, sweep, spread, size, spacing)
    return _rounded(both * (2 / unit), wanted, 0), auction.held()[0]


def _scale(
    auction: Auction, degrees: Indices, sweep: int, spread: float, size: float, spacing: float
) -> bool:
    """Run the auction at ever smaller ε, until it is small for the costs and moves few partners.

    Returns False if a phase was cut off. A `sweep` is the work of reading every row. `spacing` is
    the least gap between costs that take few values, or else 0.
    """
    spread, size = np.fmin([spread, size], sys.float_info.max)
    least = max(_PRECISION * max(size, spread), sys.float_info.min, _SHARE_OF_SPACING * spacing)
    epsilon = max(_FIRST_SHARE * spread, least)
    earlier: NDArray[Any] = np.zeros(degrees.shape[1])
    while epsilon >= least:
        if auction.run(epsilon, _SWEEPS_PER_PHASE * sweep) >= _SWEEPS_PER_PHASE * sweep:
            return False
        pairs, costs = auction.held()
        sums = np.bincount(pairs[:, 0], pairs[:, 1] + 1, len(earlier))
        is_settled = np.count_nonzero(sums != earlier) <= _SETTLED_SHARE * np.count_nonzero(sums)
        if not len(costs) or (is_settled and epsilon < np.median(np.abs(costs - np.median(costs)))):
            break
        epsilon, earlier = epsilon / _SCALING, sums
    return True


def _rounded(both: Floats, degrees: Indices, of_spare: int) -> Integers:
    """The mean dual of each vertex's copies, as an even number."""
    means = np.where(degrees > 0, both, 0).sum(axis=0) / np.maximum((degrees > 0).sum(axis=0), 1)
    halves = np.rint(np.clip(np.nan_to_num(means) / 2, -4 * EXACT_LIMIT, 4 * EXACT_LIMIT))
    return np.append(2 * halves.astype(np.int64), of_spare)
