"""Clique partitioning: the clusters whose inner pairs have the most weight. It is NP-hard.

Weights are a symmetric matrix with a zero diagonal, in which −inf keeps two nodes apart.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from netinfer.core.types import Floats, Integers

# The limits of branch and cut: nodes, rounds of cuts, and branches in a round.
_MOST_SOLVED, _MOST_ROUNDS, _MOST_BRANCHES = 40, 12, 50
_MOST_SWEEPS, _MOST_CONFLICTS = 20, 20_000


def weight_of(weights: Floats, clusters: Integers) -> float:
    return float(weights[clusters[:, None] == clusters].sum() / 2)


def good_partition(weights: Floats) -> Integers:
    """Merge the two clusters that gain most, while any do, and move single nodes; in turn."""
    clusters = np.arange(len(weights))
    for _ in range(_MOST_SWEEPS):
        clusters = _merged(weights, clusters)
        if not _move_nodes(weights, clusters):
            break
    return clusters


def proved_partition(weights: Floats) -> tuple[Integers, float]:
    """A partition, and a bound on the weight of any. Those of a few nodes are mostly optimal."""
    clusters = good_partition(weights)
    found, bound = weight_of(weights, clusters), _bound_by_conflicts(weights)
    if len(weights) > _MOST_SOLVED or bound <= found * (1 + 1e-9):
        return clusters, max(bound, found)
    first, second = np.triu_indices(len(weights), 1)
    numbers = np.zeros(weights.shape, dtype=np.int64)
    numbers[first, second] = numbers[second, first] = np.arange(len(first))
    is_open, triples = np.isfinite(weights[first, second]), np.empty((0, 3), dtype=np.int64)
    scale = bound / 1e4  # The solver's tolerances are absolute.
    gains, together = np.where(is_open, weights[first, second], 0) / scale, weights > 0
    for _ in range(_MOST_ROUNDS):
        # Two pairs that share a node, without the third.
        apex, one, other = np.nonzero(
            together[:, :, None] & together[:, None] & np.triu(~together, 1)
        )
        if not len(apex):
            np.fill_diagonal(together, True)
            clusters = max(
                clusters, together.argmax(axis=1), key=lambda each: weight_of(weights, each)
            )
            break
        triples = np.vstack(
            [triples, np.c_[numbers[apex, one], numbers[apex, other], numbers[one, other]]]
        )
        cells = np.repeat(np.arange(len(triples)), 3), triples.ravel()
        cuts = sparse.csr_array(
            (np.tile([1.0, 1, -1], len(triples)), cells), (len(triples), len(first))
        )
        result = milp(
            -gains,
            integrality=np.ones(len(first), dtype=int),
            bounds=Bounds(0, 1.0 * is_open),
            constraints=LinearConstraint(cuts, ub=1),
            options={"node_limit": _MOST_BRANCHES, "mip_rel_gap": 0},
        )
        if result.x is None or result.mip_dual_bound is None:
            break
        bound = min(bound, -result.mip_dual_bound * scale)
        together = (result.x > 0.5)[numbers] & ~np.eye(len(weights), dtype=bool)
    return clusters, max(bound, weight_of(weights, clusters))


def _merged(weights: Floats, clusters: Integers) -> Integers:
    clusters = np.unique(clusters, return_inverse=True)[1]
    between = summed(weights, clusters)
    np.fill_diagonal(between, -np.inf)
    best, homes = between.max(axis=1), np.arange(len(between))
    while best[kept := best.argmax()] > 0:
        gone = between[kept].argmax()
        is_stale = ((between[kept] == best) | (between[gone] == best)) & (best > 0)
        between[kept] += between[gone]
        between[:, kept], between[gone], between[:, gone] = between[kept], -np.inf, -np.inf
        homes[homes == gone] = kept
        best = np.maximum(best, between[kept])
        is_stale[[kept, gone]] = True
        best[is_stale] = between[is_stale].max(axis=1)
    return homes[clusters]


def _move_nodes(weights: Floats, clusters: Integers) -> bool:
    """Move each node to the cluster that it gains most in, or to a new one. Say if any moved."""
    has_moved = False
    for node, row in enumerate(weights):
        gains = np.bincount(clusters, row, len(clusters) + 1)
        best = gains.argmax()
        if gains[best] > gains[clusters[node]] + 1e-12 * abs(gains[best]):
            clusters[node], has_moved = best, True
    return has_moved


def summed(weights: Floats, clusters: Integers) -> Floats:
    """The weights between clusters, which are numbered from 0 without a gap."""
    order = np.argsort(clusters, kind="stable")
    starts = np.searchsorted(clusters[order], np.arange(clusters.max() + 1))
    return np.add.reduceat(np.add.reduceat(weights[order], starts)[:, order], starts, axis=1)


def _bound_by_conflicts(weights: Floats) -> float:
    """All positive weight, less what is surely lost where two such pairs span a negative one."""
    left, is_positive = np.maximum(weights, 0), (weights > 0).astype(np.float32)
    conflicts = np.argwhere(np.triu((weights < 0) & (is_positive @ is_positive > 0)))
    bound = left.sum() / 2
    for one, other in conflicts[np.argsort(weights[*conflicts.T], kind="stable")[:_MOST_CONFLICTS]]:
        shared = np.minimum(left[one], left[other])
        lost = np.diff(np.minimum(shared.cumsum(), -weights[one, other]), prepend=0)
        for end in one, other:
            left[:, end] = left[end] = left[end] - lost
        bound -= lost.sum()
    return float(bound)
