"""The optimum over a list of candidate edges, which can grow."""

import numpy as np

from _netinfer.matching.edges import count_ends, edges_around, put_in_order
from _netinfer.matching.graph import Graph
from netinfer.core.types import AnyIntegers, Booleans, Floats, Indices
from netinfer.matching.degrees import Degrees
from netinfer.matching.restricted import RestrictedSolve, TooManyUnfixed
from netinfer.matching.solution import NO_EDGES, EdgeList, Solution, edge_list, joined
from netinfer.matching.warm_start import are_few, optimum
from netinfer.matching.warm_up import first_duals, spacing_of, warm_up

# This share of the nodes touches half of the edges, so the whole graph is worth building to keep.
_SHARE_FOR_WHOLE_GRAPH = 0.3


class CandidateGraph:
    """The listed edges, and vertex duals that carry over from one solve to the next."""

    #: In order, and with the spare vertex's.
    edges: EdgeList
    targets: Indices
    #: The edges that `resume` has taken, which `edges` does not list.
    late: EdgeList
    #: Whether the duals come from a solve, and so need no warm start.
    is_warm: bool
    #: Whether the warm start may set edges aside.
    may_fix_edges = True
    _restricted: RestrictedSolve | None
    _graph: Graph | None

    def __init__(
        self,
        degrees: Degrees,
        edges: list[EdgeList],
        unit: float,
        has_sides: bool = False,
        method: str = "direct",
    ) -> None:
        self.degrees, self.unit, self.has_sides = degrees, unit, has_sides
        self.method, self.spare, self.is_warm = method, len(degrees.upper), False
        self.duals = np.zeros(self.spare + 1, dtype=np.int64)
        self._list(edges)

    def add(self, edges: EdgeList) -> None:
        """List more edges, for a search that starts again from the vertex duals."""
        pairs, costs = self.edges
        if self.targets[self.spare] != 0:
            is_real = pairs[:, 1] != self.spare
            pairs, costs = pairs.compress(is_real, axis=0), costs[is_real]
        self._list([(pairs, costs), self.late, edges])

    def graph(self, rows: Indices | None = None) -> Graph:
        """A graph that has at least the listed edges at these rows, and by default all."""
        if self._graph is None:
            if rows is not None and len(rows) < _SHARE_FOR_WHOLE_GRAPH * self.spare:
                around = edges_around(self.spare + 1, self.edges, rows)
                return Graph(self.spare + 1, [around], self.unit)
            self._graph = Graph(self.spare + 1, [self.edges], self.unit)
        return self._graph

    def warm_up(self, n_sweeps: int) -> None:
        """Improve the duals."""
        steps = [1] * n_sweeps
        self.duals, n_violations = warm_up(self.edges, self.targets, self.duals, self.unit, steps)
        # Where costs tie, duals that are only nearly right would slow the search a hundredfold.
        if not are_few(n_violations, len(self.targets)) and spacing_of(self.edges[1], self.unit):
            self.is_warm = False

    def solve(self, progress: bool, *, may_give_up: bool = False) -> Solution:
        """The optimum over the listed edges. Raises what `optimum` does."""
        # A gadget is worth keeping small, however good the duals are.
        graph = self.graph() if self.is_warm and self.method == "direct" else None
        self.is_warm = True
        self._restricted, solution = optimum(
            self.edges,
            self.targets,
            self.duals,
            self.unit,
            self.method,
            progress,
            graph,
            fixes_edges=self.may_fix_edges,
            may_give_up=may_give_up,
        )
        return self._keep_duals(solution)

    def can_resume(self, pairs: Indices) -> bool:
        """Whether the last search has room for these edges, and every spare edge at their ends."""
        has_room = self._restricted is not None and len(pairs) <= self._restricted.room
        return has_room and bool((self.targets[pairs] == self.degrees.upper[pairs]).all())

    def resume(self, edges: EdgeList) -> tuple[Solution, Booleans]:
        """The optimum with a few more edges, and the nodes whose pairs may have lost slack."""
        assert self._restricted is not None
        try:
            solution, moved = self._restricted.resume(edges)
        except TooManyUnfixed:
            self.add(edges)
            return self.solve(progress=False), np.ones(self.spare, dtype=bool)
        self.late = joined(self.late, edges)
        return self._keep_duals(solution), moved

    def _list(self, edges: list[EdgeList]) -> None:
        self._restricted, self._graph, self.late = None, None, NO_EDGES
        self.targets, spare_edges = _with_spare(self.degrees, edges, self.has_sides)
        self.edges = put_in_order(self.spare + 1, [*edges, spare_edges])

    def _keep_duals(self, solution: Solution) -> Solution:
        self.duals = solution.certificate.vertex_duals & ~1
        return solution


def solve_edges(
    degrees: Degrees,
    pairs: AnyIntegers,
    costs: Floats,
    unit: float,
    *,
    has_sides: bool = False,
    method: str = "direct",
    progress: bool = False,
) -> Solution:
    """The optimum when these are all the edges there are, each once with its lower node first."""
    edges = edge_list(pairs, costs)
    targets, spare_edges = _with_spare(degrees, [edges], has_sides)
    if len(spare_edges[0]):
        edges = put_in_order(len(targets), [edges, spare_edges])
    duals = first_duals(edges, targets, unit)
    return optimum(edges, targets, duals, unit, method, progress)[1]


def _with_spare(
    degrees: Degrees, edges: list[EdgeList], has_sides: bool
) -> tuple[Indices, EdgeList]:
    """Every vertex's target degree, and the edges to an added spare vertex.

    Edges to this spare vertex fill the degree that a node may leave unused, at its penalty.
    """
    spare = len(degrees.upper)
    targets = np.empty(spare + 1, dtype=np.int32)
    if degrees.are_exact:
        owners = np.flatnonzero(degrees.may_fall_short)
        targets[:-1], targets[-1] = degrees.upper, degrees.n_short
    else:
        # Two spare edges that are always matched constrain the duals as any number would.
        listed = sum(count_ends(spare, pairs) for pairs, _ in edges)
        upper = np.clip(listed + 2, degrees.lower, degrees.upper)
        # One that is never matched keeps the dual of an idle node from rising to its nearest pair's
        # price, which would make pricing look at it.
        is_capped = has_sides & (degrees.lower == 0) & (upper > 0)
        owners = np.repeat(np.arange(spare), upper - degrees.lower + is_capped)
        targets[:-1], targets[-1] = upper, -1
    pairs = np.full((len(owners), 2), spare, dtype=np.int32)
    pairs[:, 0] = owners
    reached = degrees.lower[owners] + np.arange(len(owners)) - np.searchsorted(owners, owners)
    return targets, (pairs, degrees.step_from(owners, reached))
