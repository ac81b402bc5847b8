"""Euclidean projection on a predictor's relaxed polytope."""

import numpy as np
from scipy import sparse

from _netinfer.learning.projection import balance_shifts
from netinfer.core.pairs import are_among
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.matching import max_weight_b_matching


class RelaxedPolytope:
    """The vectors z in [0, 1] whose sum over each group equals that of `member`.

    Parameters
    ----------
    groups : (k, 1) or (k, 2) array
        The one or two groups that each entry of z counts toward. For a b-matching these are a
        pair's two nodes, and the polytope lacks only the odd-set constraints.
    member : (k,) array of bool
        A point of the polytope.
    tolerance, max_rounds
        A projection ends when a sweep moves no sum by more than `tolerance`, or after
        `max_rounds`. Each starts from the last one's dual solution.
    """

    def __init__(
        self, groups: Integers, member: Booleans, tolerance: float = 1e-2, max_rounds: int = 10
    ) -> None:
        n_groups, width = int(groups.max(initial=0)) + 1, groups.shape[1]
        self._groups, self._tolerance, self._max_rounds = groups, tolerance, max_rounds
        order = np.argsort(groups.ravel(), kind="stable")
        self._entries = order // width
        self._starts = np.searchsorted(groups.ravel()[order], np.arange(n_groups + 1))
        # An entry with one group gets as its partner an extra one, whose shift stays 0.
        partners = groups[:, ::-1].ravel()[order] if width == 2 else np.full(len(order), n_groups)
        self._partners = partners.astype(np.int32)
        self._totals = np.bincount(groups[member].ravel(), minlength=n_groups).astype(np.float64)
        self._shifts = np.zeros(n_groups + 1)

    def __call__(self, values: Floats) -> Floats:
        """The point of the polytope nearest to `values`."""
        balance_shifts(
            self._starts,
            self._partners,
            values[self._entries],
            self._totals,
            self._shifts,
            self._tolerance,
            self._max_rounds,
        )
        for groups in self._groups.T:
            values = values - self._shifts[groups]
        return np.clip(values, 0, 1, out=values)


def nearest_vertex(groups: Integers, member: Booleans, values: Floats) -> Floats:
    """The 0–1 point of `RelaxedPolytope(groups, member)` nearest to `values`.

    All such points have the same norm, so the nearest is the one of most weight.
    """
    n_groups = int(groups.max()) + 1
    totals = np.bincount(groups[member].ravel(), minlength=n_groups)
    if groups.shape[1] == 2:
        weights = sparse.coo_array((values, tuple(groups.T)), (n_groups, n_groups))
        chosen = max_weight_b_matching(weights, totals).edges
        return are_among(groups, chosen, n_groups).astype(np.float64)
    order = np.lexsort((-values, groups[:, 0]))
    group = groups[order, 0]
    vertex = np.empty(len(values))
    vertex[order] = np.arange(len(order)) - np.searchsorted(group, group) < totals[group]
    return vertex
