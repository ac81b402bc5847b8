"""The restricted solve: one search over some of the edges, which can then take a few more."""

import math
from collections.abc import Callable

import numpy as np

from _netinfer.base.monitor import WORK_PER_POLL, Monitor
from _netinfer.matching.fixing import ReducedCostFixing
from _netinfer.matching.forest import Forest
from _netinfer.matching.graph import Graph
from _netinfer.matching.nesting import Nesting
from netinfer.core.progress import progress_bar
from netinfer.core.types import Booleans, Indices, Integers
from netinfer.matching.certificate import Certificate
from netinfer.matching.reduction import Gadget
from netinfer.matching.solution import NO_EDGES, EdgeList, Solution, Stuck, joined
from netinfer.matching.warm_up import spacing_of

_OUTER = 1
# Beyond one added edge per this many nodes, starting again is as quick as resuming.
_NODES_PER_ADDED_EDGE = 12
# An auction takes about as long as a search that reads every edge so many times.
_SWEEPS_PER_AUCTION = 100
# Where costs tie, an auction takes many more phases, and leaves the ties inexact.
_PATIENCE_WITH_TIES = 10
# The last few trees are slow because of their blossoms, so an auction would not help.
_FEW_TREES = 128


class TooManyUnfixed(Exception):
    """Too many of the edges that were set aside are needed."""


class Stalled(Exception):
    """The search would take far longer than finding better duals afresh."""


class RestrictedSolve:
    """A search of `graph`, whose last vertex is the spare one.

    With `fixing`, the graph has only the edges that were not set aside, and `targets` leave out
    the fixed ones. A solution is optimal over those set aside too.
    """

    def __init__(
        self,
        graph: Graph,
        targets: Indices,
        duals: Integers,
        unit: float,
        method: str = "direct",
        fixing: ReducedCostFixing | None = None,
    ) -> None:
        self.graph, self.unit, self.fixing = graph, unit, fixing
        self.spare = len(targets) - 1
        #: How many more edges can be added.
        self.room = self.spare // _NODES_PER_ADDED_EDGE + 4
        self._forest = (
            Forest(graph, targets, duals, self.room)
            if method == "direct"
            else Gadget(graph, targets, duals, unit)
        )
        self._added = NO_EDGES

    def solve(self, progress: bool, *, may_stall: bool = False) -> Solution:
        """The optimum. Raises Stuck, TooManyUnfixed, or OverflowError at too fine a unit."""
        sweep = (16 * len(self.graph.costs) + 64 * self.spare) / WORK_PER_POLL
        with progress_bar(progress, 100, "Searching", "%") as report:
            patience = _SWEEPS_PER_AUCTION * sweep if may_stall else math.inf
            if spacing_of(self.graph.costs, self.unit):
                patience *= _PATIENCE_WITH_TIES
            is_solved = self._forest.solve(Monitor(_by_trees_left(report, patience)))
        if not is_solved:
            labels, blossoms = self._forest.obstacle()
            raise Stuck(labels[:-1] == _OUTER, labels[:-1] >= 0, blossoms)
        return self._settle(np.zeros(self.spare + 1, dtype=bool))

    def resume(self, edges: EdgeList) -> tuple[Solution, Booleans]:
        """The optimum with these edges too, and the nodes whose pairs may have lost slack."""
        self._add(edges, as_matched=False)
        moved = self._forest.resume()
        return self._settle(moved), moved[:-1]

    def _settle(self, moved: Booleans) -> Solution:
        """Take back the edges set aside that have negative slack, until none has."""
        while True:
            chosen, duals, innermost, blossoms = self._forest.solution()
            if self.fixing is None:
                break
            nesting = Nesting(duals, innermost, blossoms[:, 0], blossoms[:, 1])
            matched, unmatched = self.fixing.recall(duals, nesting)
            if len(matched[0]) + len(unmatched[0]) == 0:
                break
            self._add(matched, as_matched=True)
            self._add(unmatched, as_matched=False)
            moved |= self._forest.resume()
        return self._solution(chosen, duals, innermost, blossoms)

    def _add(self, edges: EdgeList, *, as_matched: bool) -> None:
        if len(edges[0]) > self.room:
            raise TooManyUnfixed
        if len(edges[0]):
            added = Graph(self.spare + 1, [edges], self.unit)
            self._forest.add(added, as_matched)
            self._added = joined(self._added, (added.pairs, added.costs))
            self.room -= len(added.costs)

    def _solution(
        self, chosen: Integers, duals: Integers, innermost: Integers, blossoms: Integers
    ) -> Solution:
        n_listed = len(self.graph.costs)
        listed, added = chosen[chosen < n_listed], chosen[chosen >= n_listed] - n_listed
        listed = listed[self.graph.pairs[listed, 1] != self.spare]
        pairs, costs = joined(
            (self.graph.pairs.take(listed, axis=0), self.graph.costs.take(listed)),
            (self._added[0][added], self._added[1][added]),
            NO_EDGES if self.fixing is None else self.fixing.fixed(),
        )
        # A base that ends at a port stands for the edge to the node beyond it.
        far_ends: Integers = np.append(np.arange(self.spare + 1), self._added[0][:, ::-1])
        certificate = Certificate(
            edges=pairs.astype(np.int64),
            unit=self.unit,
            vertex_duals=duals,
            innermost=innermost,
            parents=blossoms[:, 0],
            blossom_duals=blossoms[:, 1],
            bases=far_ends[blossoms[:, 2:4]],
            base_is_matched=blossoms[:, 4] == 1,
        )
        return Solution(certificate.edges, costs, certificate)


def _by_trees_left(report: Callable[[int], object], patience: float) -> Callable[[int], None]:
    """Report a percentage. As trees get fewer they get larger, so each halving takes as long.

    Raise Stalled if, at the latest rate, the trees left need over `patience` more polls. Polls come
    after so much work, not time, so every run stalls alike.
    """
    counts: list[int] = []

    def hear(n_trees: int) -> None:
        if n_trees == 0:
            return
        counts.append(n_trees)
        report(int(100 * (1 - math.log1p(n_trees) / math.log1p(counts[0]))))
        if len(counts) > 1 + patience / 4 and n_trees > _FEW_TREES:
            n_polls = len(counts) // 2
            if n_trees * n_polls > patience * (counts[-1 - n_polls] - n_trees):
                raise Stalled

    return hear
