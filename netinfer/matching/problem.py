"""A b-matching problem, always stated as one of least cost."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from netinfer.core.degrees import DegreeLike
from netinfer.core.errors import InfeasibleError
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.pair_space import PairSpace, name_pair
from netinfer.core.pairs import count_pairs, pair_keys, unique_pairs
from netinfer.core.types import AnyIntegers, Booleans, Floats, Integers, Labels
from netinfer.matching.costs import Costs, EdgeCosts, MatrixCosts, positions_in
from netinfer.matching.degrees import Degrees, read_degrees

#: Whole numbers below this size are exact as doubles, and no cost is more units than this.
EXACT_LIMIT = 2**53


@dataclass(frozen=True)
class Scale:
    """The caller's weight is `sign * (cost + offset)`. Integer weights get an exact optimum."""

    sign: int = 1
    offset: int = 0
    is_integer: bool = False

    def weights(self, costs: Floats) -> Floats:
        return self.sign * (costs + float(self.offset)) + 0.0  # Adding zero turns -0.0 into 0.0.


@dataclass(frozen=True, eq=False)
class Problem:
    """`degrees` count only the free edges: those that `known` does not force."""

    labels: Labels
    costs: Costs
    degrees: Degrees
    known: KnownRows
    scale: Scale

    @property
    def n_nodes(self) -> int:
        return len(self.labels)

    @cached_property
    def most_edges(self) -> int:
        """A bound on the number of free edges."""
        costs = self.costs
        available = len(costs.pairs) if isinstance(costs, EdgeCosts) else count_pairs(self.n_nodes)
        return min(int(self.degrees.upper.sum()) // 2, available)

    @cached_property
    def decided(self) -> Integers:
        """The pairs that are forced, or forbidden by name."""
        return unique_pairs(np.vstack([self.known.edges, self.known.non_edges]), self.n_nodes)

    @property
    def leaves_all_free(self) -> bool:
        """Whether `is_free` holds for every pair."""
        known = self.known
        return len(known.edges) == known.n_non_edges == 0 and bool(self.degrees.upper.all())

    def is_free(self, pairs: AnyIntegers) -> Booleans:
        """Whether the choice of each pair is open."""
        is_open, surveyed = self.degrees.upper > 0, self.known.surveyed
        first, second = pairs.T
        free: Booleans = is_open[first] & is_open[second] & ~(surveyed[first] & surveyed[second])
        if len(self.decided):
            keys = pair_keys(self.decided, self.n_nodes)
            free &= positions_in(keys, pair_keys(pairs, self.n_nodes)) < 0
        return free

    def favouring(self, pairs: Integers, bonus: float) -> Self:
        """The same problem, with these pairs cheaper by `bonus`."""
        assert isinstance(self.costs, EdgeCosts | MatrixCosts)
        return replace(self, costs=self.costs.replaced(pairs, self.costs.of(pairs) - bonus))

    def without(self, pairs: Integers) -> Self:
        """The same problem, with these pairs forbidden and their costs forgotten."""
        assert isinstance(self.costs, EdgeCosts | MatrixCosts)
        non_edges = unique_pairs(np.vstack([self.known.non_edges, pairs]), self.n_nodes)
        known = replace(self.known, non_edges=non_edges)
        return replace(self, costs=self.costs.replaced(pairs, 0), known=known)


def pose(
    labels: Labels,
    costs: Costs,
    b: DegreeLike,
    min_degree: DegreeLike | None,
    known: object,
    scale: Scale | None = None,
) -> Problem:
    """Check the constraints against the nodes, and state the problem."""
    rows = resolve_known(known, PairSpace(labels), "known").listed()
    if isinstance(costs, EdgeCosts) and len(rows.edges):
        for pair in rows.edges[np.isnan(costs.of(rows.edges))][:1]:
            raise InfeasibleError(
                f"known forces {name_pair(labels, *pair)}, which is not an edge of the graph.",
                labels[pair].tolist(),
            )
    degrees = read_degrees(b, min_degree, labels, rows.edges)
    return Problem(labels, costs, degrees, rows, scale or Scale())
