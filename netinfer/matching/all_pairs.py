"""All the pairs of a problem, and the ways to draw a few from them that a search lacks."""

import numpy as np

from _netinfer.matching.graph import Graph
from _netinfer.matching.nesting import Nesting
from _netinfer.matching.selection import (
    CLOSED_POTENTIAL,
    HIGHEST_LIMIT,
    Rules,
    Selection,
    deal_partners,
)
from netinfer.core.types import Booleans, Floats, Indices, Integers
from netinfer.matching.candidates import CandidateGraph
from netinfer.matching.costs import PointCosts
from netinfer.matching.degrees import Degrees
from netinfer.matching.problem import Problem, coverage_of
from netinfer.matching.scanners import Scanner
from netinfer.matching.solution import EdgeList, Solution, Stuck, edge_list

_RANDOM_TRIES = 8


class AllPairs:
    """Everything here is in the scanner's order of the nodes."""

    def __init__(self, problem: Problem, degrees: Degrees, scanner: Scanner, unit: float) -> None:
        self.problem, self.scanner, self.unit = problem, scanner, unit
        self.degrees, self.n_nodes = degrees, problem.n_nodes
        self.position = np.empty(self.n_nodes, dtype=np.int32)
        self.position[scanner.order] = np.arange(self.n_nodes)
        self.nothing = Graph(self.n_nodes + 1, [], unit)
        self.is_open = self.degrees.upper > 0
        self.open_rows = np.flatnonzero(self.is_open).astype(np.int32)
        self.vertices, self.caliper = problem.vertices, problem.caliper

        self.loss = problem.costs.loss if isinstance(problem.costs, PointCosts) else None
        known, skipped, self.cover_cost = problem.known, problem.decided, np.inf
        if self.loss is not None:
            # A scan would get the cost of these pairs wrong, so they are always listed.
            known, self.cover_cost = self.loss.known, -self.loss.amount
            skipped = np.vstack([skipped, known.edges, known.non_edges])
        self.coverage = coverage_of(known)[scanner.order]
        self.skipped = self.position[skipped]
        self.rules = self.rules_skipping(self.skipped)
        self.always_listed: list[EdgeList] = []
        if self.loss is not None:
            self.always_listed.append(self.with_costs(self.skipped[problem.is_free(skipped)]))

    def rules_skipping(self, pairs: Indices) -> Rules:
        skipped = Graph(self.n_nodes + 1, [edge_list(pairs, np.zeros(len(pairs)))], self.unit)
        return Rules(
            skipped, self.vertices.partners, self.coverage, self.cover_cost, self.caliper, self.unit
        )

    def with_costs(self, pairs: Indices) -> EdgeList:
        """Those of the pairs that are within the caliper."""
        costs: Floats = self.scanner.costs(pairs)
        if self.loss is not None:
            costs += self.loss.of(self.scanner.order[pairs])
        is_near = costs <= self.caliper
        return pairs[is_near], costs[is_near]

    def potentials(self, duals: Integers) -> Integers:
        return np.where(self.is_open, duals[:-1], CLOSED_POTENTIAL)

    def cheapest(
        self, listed: Graph, rows: Indices, quotas: Indices, potentials: Integers
    ) -> tuple[EdgeList, Integers]:
        """Each row's cheapest unlisted pairs, net of the potentials, and a bound on its others."""
        prices = np.full(len(rows), HIGHEST_LIMIT)
        selection = Selection(self.rules, listed, rows, quotas, prices, potentials)
        if len(rows):
            self.scanner.scan(selection, rows, self.unit)
        return selection.found(), prices

    def nearest_outside(
        self,
        rows: Indices,
        parts: Indices,
        quota: int = 1,
        listed: Graph | None = None,
        is_willing: Booleans | bool = True,
    ) -> EdgeList:
        """Each row's cheapest unlisted pairs with willing nodes of other parts."""
        limit = HIGHEST_LIMIT // 4
        # A dual as high as the limit rules out the pairs within a part.
        codes = np.unique(parts, return_inverse=True)[1] + 1
        duals = np.minimum(np.arange(codes.max() + 1), 1) * limit
        selection = Selection(
            self.rules,
            listed or self.nothing,
            rows,
            np.full_like(rows, quota),
            np.full(len(rows), limit),
            np.where(is_willing & self.is_open, 0, CLOSED_POTENTIAL),
        )
        selection.allow_for_blossoms(Nesting(0 * codes, codes, 0 * duals, duals))
        if len(rows):
            self.scanner.scan(selection, rows, self.unit)
        return selection.found()

    def arbitrary_partners(self, search: CandidateGraph, stuck: Stuck, n_partners: int) -> Indices:
        """Arbitrary pairs that would get the search further, unless there are none.

        Cheap pairs would crowd round the same few nodes. These spread over the whole graph, and
        pricing replaces them later.
        """
        wanting = np.flatnonzero(stuck.wanting & self.is_open).astype(np.int32)
        quota = min(n_partners, self.n_nodes, len(search.edges[1]) // max(1, len(wanting)) + 1)
        if self.caliper < np.inf:  # An arbitrary pair may be beyond it.
            listed = search.graph(wanting)
            return self.nearest_outside(wanting, stuck.blossoms, quota, listed, stuck.willing)[0]
        willing = np.flatnonzero(stuck.willing & self.is_open).astype(np.int32)
        willing = np.random.default_rng(n_partners).permutation(willing)
        willing = willing[np.argsort(self.vertices.cells[willing], kind="stable")]
        coverage, dealt = self.coverage * (self.cover_cost == np.inf), []
        for level in 0, 1:
            rows = wanting[coverage[wanting] == level]
            columns = willing[coverage[willing] < 2 - level]
            spans = np.searchsorted(np.sort(columns), self.vertices.partners[rows])
            dealt.append(
                deal_partners(
                    self.rules, search.graph(), rows, columns, spans, stuck.blossoms, quota
                )
            )
        return np.vstack(dealt)

    def random_violators(self, worst: Indices, solution: Solution, seed: int) -> EdgeList:
        """Those of some random pairs, at the ends of the `worst`, that have negative slack too.

        Where costs tie, every row finds its worst at the same few columns. The search would move
        just those, and the next round a few more.
        """
        rows = np.repeat(np.unique(worst), _RANDOM_TRIES)
        partners = np.random.default_rng(seed).integers(*self.vertices.partners[rows].T)
        pairs = np.column_stack([rows, partners]).astype(np.int32)
        pairs, costs = self.with_costs(pairs[self.problem.is_free(self.scanner.order[pairs])])
        is_violator = costs < solution.nesting.totals[pairs].sum(axis=1) * (self.unit / 2)
        return pairs[is_violator], costs[is_violator]
