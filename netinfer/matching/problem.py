"""A b-matching problem, always stated as one of least cost."""

import math
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from netinfer.core.errors import InfeasibleError
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.pairs import count_pairs, pair_keys, positions_in, unique_pairs
from netinfer.core.types import AnyIntegers, Booleans, Floats, Integers
from netinfer.matching.costs import Costs, EdgeCosts, MatrixCosts, PointCosts
from netinfer.matching.degrees import Degrees, free_degrees
from netinfer.matching.vertices import Vertices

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
    """Everything here goes by the numbers of the `vertices`.

    `degrees` count only the free edges: those that `known` does not force. A pair that costs more
    than `caliper` is forbidden.
    """

    vertices: Vertices
    costs: Costs
    degrees: Degrees
    known: KnownRows
    scale: Scale
    caliper: float

    @property
    def n_nodes(self) -> int:
        return len(self.vertices)

    @cached_property
    def most_edges(self) -> int:
        """A bound on the number of free edges."""
        costs, upper = self.costs, self.degrees.upper
        available = len(costs.pairs) if isinstance(costs, EdgeCosts) else count_pairs(self.n_nodes)
        sides = self.vertices.space.sides if self.vertices.has_sides else ()
        by_side = (int(upper[side].sum()) for side in sides)
        return min(int(upper.sum()) // 2, available, *by_side)

    @cached_property
    def decided(self) -> Integers:
        """The pairs that are forced, or forbidden by name."""
        return unique_pairs(np.vstack([self.known.edges, self.known.non_edges]), self.n_nodes)

    @property
    def leaves_all_free(self) -> bool:
        """Whether `is_free` holds for every pair."""
        known = self.known
        is_bare = not (len(self.decided) or known.has_cover) and known.space.groups is None
        return is_bare and bool(self.degrees.upper.all())

    def error_bound(self, unit: float, *, is_on_grid: bool) -> float:
        """How much rounding can hide: that of the costs or the points, and of a prior's steps."""
        n_steps = 0 if self.degrees.steps is None else 2
        return self.most_edges * unit * (n_steps + (2 * self.n_gaps if is_on_grid else 1))

    @property
    def n_gaps(self) -> int:
        """The number of columns, if each cost is a sum or a maximum of the gaps in them; else 0."""
        costs = self.costs
        if not isinstance(costs, PointCosts):
            return 0
        is_plain = costs.spreads is None and costs.loss is None and not costs.categories
        return costs.work * (is_plain and costs.take_root and (costs.norm != 2 or costs.work == 1))

    def on_grid(self, unit: float) -> Self:
        """The same problem with the points rounded, so that such costs are whole units.

        The caliper widens enough to keep every pair that it allowed.
        """
        assert isinstance(self.costs, PointCosts)
        points, limit = self.costs.points, unit * EXACT_LIMIT
        rounded = np.rint(points.clip(-limit, limit) / unit) * unit
        costs = replace(self.costs, points=np.where(np.abs(points) < limit, rounded, points))
        leeway = self.n_gaps * unit + 2 * float(costs.rounding(np.array(self.caliper)))
        return replace(self, costs=costs, caliper=self.caliper + leeway)

    def is_free(self, pairs: AnyIntegers) -> Booleans:
        """Whether the choice of each pair is open, whatever it costs."""
        is_open, (first, second) = self.degrees.upper > 0, pairs.T
        free: Booleans = is_open[first] & is_open[second] & ~self.known.covers(pairs)
        free &= self.vertices.space.allows(first, second)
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


def unit_for(largest: float) -> float:
    """The smallest power of two, as a unit, at which `largest` is under 2**53 units."""
    _, exponent = math.frexp(min(largest, sys.float_info.max))
    return max(math.ldexp(1, exponent - 53), sys.float_info.min)


def coverage_of(known: KnownRows) -> NDArray[np.uint8]:
    """1 for a surveyed node and 2 for a respondent, so that a pair is covered if it sums to 2."""
    return np.where(known.respondents, 2, known.surveyed).astype(np.uint8)


def pose(
    vertices: Vertices,
    costs: Costs,
    degrees: Degrees,
    known: object = None,
    scale: Scale | None = None,
    caliper: float = np.inf,
) -> Problem:
    """State the problem. `degrees` and `known` speak of the caller's nodes."""
    nodes = vertices.nodes
    given = resolve_known(known, replace(nodes, groups=None), "known", forces_edges=True)
    rows = vertices.constraints(given)
    if len(rows.edges) and (isinstance(costs, EdgeCosts) or caliper < np.inf):
        for pair in vertices.edges(rows.edges[~(costs.of(rows.edges) <= caliper)])[:1]:
            fault = "not an edge of the graph" if scale else "beyond the caliper"
            raise InfeasibleError(
                f"known forces {nodes.name(*pair)}, which is {fault}.", nodes.labels[pair].tolist()
            )
    degrees = free_degrees(degrees, vertices, rows.edges)
    return Problem(vertices, costs, degrees, rows, scale or Scale(), caliper)
