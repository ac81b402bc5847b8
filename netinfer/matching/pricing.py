"""The optimum over all pairs, from a search that lists only a few of them.

Each node nominates its cheapest pairs, measured against the duals of the other ends. The search
solves the problem on those candidates, and its duals then price the pairs left out. Any of negative
slack are listed too, and the search resumes or starts again, until there are none.
"""

import numpy as np

from _netinfer.matching.duals import ranked_prices
from _netinfer.matching.graph import Graph
from _netinfer.matching.selection import (
    CLOSED_POTENTIAL,
    HIGHEST_LIMIT,
    Rules,
    Selection,
)
from netinfer.core.resources import require_memory
from netinfer.core.types import Booleans, Indices, Integers
from netinfer.matching.all_pairs import AllPairs
from netinfer.matching.auction import auction_on_matrix
from netinfer.matching.bridges import find_bridges
from netinfer.matching.candidates import CandidateGraph
from netinfer.matching.costs import MatrixCosts
from netinfer.matching.degrees import Degrees
from netinfer.matching.problem import EXACT_LIMIT, Problem
from netinfer.matching.restricted import Stalled
from netinfer.matching.scanners import Scanner
from netinfer.matching.solution import NO_EDGES, EdgeList, Solution, Stuck, joined
from netinfer.matching.thinning import Thinning

_BYTES_PER_CANDIDATE = 130
_MOST_NOMINATIONS, _FEW_RESTARTS = 6, 2
# A scan thins a crowd of nominations by about so many quotas.
_CROWD_PER_SCAN = 8
# A side has partners to spare if its room is this many times the demand on it.
_AMPLE_ROOM = 1.5
_FEWEST_TO_THIN = 64
# Duals from a thinned problem are rougher than an auction's, so each node nominates more pairs.
_EXTRA_NOMINATIONS = 4
_N_SAMPLES, _ROWS_PER_SAMPLE = 32, 32


def solve_all_pairs(
    problem: Problem, scanner: Scanner, unit: float, method: str, earlier: list[EdgeList]
) -> tuple[Solution, list[EdgeList]]:
    """The optimum at a unit. Raises Stuck if there is none, or OverflowError if it is too fine.

    It also returns the edges that pricing added. Pass them back as `earlier` to skip those rounds.
    """
    pricing = _Pricing(problem, problem.degrees[scanner.order], scanner, unit, method)
    solution, added = pricing.solve(earlier)
    certificate = solution.certificate.renumbered(scanner.order)
    return Solution(certificate.edges, solution.costs, certificate), added


class _Pricing(AllPairs):
    """The rounds of nomination, search and pricing."""

    def __init__(
        self, problem: Problem, degrees: Degrees, scanner: Scanner, unit: float, method: str
    ) -> None:
        super().__init__(problem, degrees, scanner, unit)
        self.method = method
        self.nominators = self._choose_nominators()

        # Where no cost is negative, nodes take little more than they must.
        is_eager = scanner.lowest < 0 and len(self.nominators) == len(self.open_rows)
        expected = degrees.upper if is_eager else degrees.demands
        self.quotas = np.minimum(expected * 1.5 + 3, self.vertices.n_partners + 1).astype(np.int32)
        require_memory(
            _BYTES_PER_CANDIDATE * int(self.quotas.sum(dtype=np.int64)),
            f"Matching {self.n_nodes:,} nodes with up to {problem.most_edges:,} edges",
            "Lower b, or match fewer nodes.",
        )

        #: How many more scans of every node may settle nothing, before the duals are found afresh.
        self.patience = scanner.patience
        # A bid reads all its partner's edges, so a few columns of large capacity are thinned.
        self.has_auction = isinstance(problem.costs, MatrixCosts) and (
            not self.vertices.has_sides or degrees.upper.max() <= problem.costs.matrix.shape[1]
        )
        if not self.has_auction and degrees.demands.sum() < _FEWEST_TO_THIN:
            self.patience = np.inf

        self.n_restarts = 0

        # Every unlisted pair costs at least safe[u] + safe[v].
        self.safe = np.zeros(self.n_nodes, dtype=np.int64)

    def solve(self, earlier: list[EdgeList]) -> tuple[Solution, list[EdgeList]]:
        search = self._gather_candidates()
        if not self.degrees.is_partial:
            self._bridge(search)
        if earlier:
            search.add(joined(*earlier))
        n_partners, added = 1, [*earlier]
        while True:
            try:
                solution = search.solve(self.scanner.progress, may_give_up=self.patience < np.inf)
            except Stalled:
                search = self._candidates_afresh()
                continue
            except Stuck as stuck:
                partners = self.arbitrary_partners(search, stuck, n_partners)
                if len(partners) == 0:
                    at = self.position
                    raise Stuck(stuck.wanting[at], stuck.willing[at], stuck.blossoms[at]) from None
                search.add(joined(self.with_costs(partners), self._likely_partners(search, stuck)))
                n_partners, setback = 2 * n_partners, 1.0
            else:
                solution, violators = self._repair(search, solution)
                if len(violators[0]) == 0:
                    return solution, [edges for edges in (*added, search.late) if len(edges[1])]
                if self.vertices.has_sides and self.n_restarts >= _FEW_RESTARTS:
                    others = self.random_violators(violators[0], solution, self.n_restarts)
                    violators = joined(violators, others)
                added += [search.late, violators]
                search.add(violators)
                if self.degrees.is_partial and not self.n_restarts:  # Most never get this far.
                    self._bridge(search)
                setback, self.n_restarts = 0.5, self.n_restarts + 1
            # Two sides have no blossoms, so only their duals can be at fault.
            self.patience -= setback * self.vertices.has_sides
            if self.patience <= 0:
                search = self._candidates_afresh()
            else:
                search.warm_up(4)

    def _bridge(self, search: CandidateGraph) -> None:
        if not self.vertices.has_sides and (
            bridges := find_bridges(self.degrees, search.edges[0], self.nearest_outside)
        ):
            search.add(joined(*bridges))
            # Bridges would be set aside for their length. At b = 1, hardly any edge is, and a
            # gadget has to be kept small regardless.
            search.may_fix_edges = self.degrees.upper.max() < 2 or self.method != "direct"

    def _choose_nominators(self) -> Indices:
        """The open nodes, but for a side that needs no edges and has plenty of room."""
        degrees = self.degrees
        if not self.vertices.has_sides:
            return self.open_rows
        demand, asked = self.vertices.sum_by_side(degrees.demands)
        room = self.vertices.sum_by_side(degrees.upper)[0]
        is_passive = (demand == 0) & (asked > 0) & (room >= _AMPLE_ROOM * asked)
        return self.open_rows.compress(~is_passive[self.open_rows])

    def _gather_candidates(self) -> CandidateGraph:
        """Nominate pairs and improve the duals in turn, until each suits the other."""
        if self.patience <= 0:
            return self._candidates_afresh()
        limits = np.full(len(self.nominators), HIGHEST_LIMIT)
        nominated = self._nominate(self.nothing, self.nominators, self._first_duals(), limits)
        if (
            self.patience < np.inf
            and self._crowding(nominated[0]) > _CROWD_PER_SCAN * self.patience
        ):
            return self._candidates_afresh()
        edges = [*self.always_listed, nominated]
        search = CandidateGraph(
            self.degrees, edges, self.unit, self.vertices.has_sides, self.method
        )
        del nominated, edges
        search.duals[self.open_rows] = np.minimum(self.safe[self.open_rows], 2**53) & ~1
        search.warm_up(3)
        for _ in range(_MOST_NOMINATIONS):
            rows = self._doubtful_rows(search.duals)
            if len(rows) == 0:
                break
            if len(rows) > 0.3 * len(self.nominators):
                self.patience -= 1
                if self.patience <= 0:
                    return self._candidates_afresh()
                rows = self.nominators
            listed = search.graph(rows)
            limits = ranked_prices(listed, rows, self.quotas[rows], search.duals)
            pairs, costs = self._nominate(listed, rows, search.duals, limits)
            n_wanted = np.count_nonzero(
                costs * (2 / self.unit) < search.duals[pairs[:, 0]] + search.duals[pairs[:, 1]]
            )
            del listed
            search.add((pairs, costs))
            if n_wanted <= 0.01 * len(self.nominators):
                break
            search.warm_up(4)
        return search

    def _crowding(self, nominated: Indices) -> float:
        """How often a typical nominee is nominated, as a multiple of its quota."""
        counts = np.bincount(nominated[:, 1], minlength=self.n_nodes)
        return float(counts @ (counts / self.quotas)) / max(len(nominated), 1)

    def _candidates_afresh(self) -> CandidateGraph:
        """Start again from duals that vary over a long range, which nominations never reach."""
        self.patience, costs = np.inf, self.problem.costs
        if self.has_auction:
            assert isinstance(costs, MatrixCosts)
            duals, held = auction_on_matrix(costs.matrix, self.vertices, self.degrees, self.unit)
        else:
            duals, held = self._solve_thinned()
            self.quotas += _EXTRA_NOMINATIONS
        held = held[self.problem.is_free(self.scanner.order[held])]
        limits = np.full(len(self.nominators), HIGHEST_LIMIT)
        nominated = self._nominate(self.nothing, self.nominators, duals, limits)
        edges = [*self.always_listed, nominated, self.with_costs(held)]
        search = CandidateGraph(
            self.degrees, edges, self.unit, self.vertices.has_sides, self.method
        )
        search.duals = duals
        # Under rough duals, the edges set aside would too often leave no b-matching.
        search.may_fix_edges = self.has_auction or self.method != "direct"
        return search

    def _solve_thinned(self) -> tuple[Integers, Indices]:
        """Duals, and pairs that nearly hold a b-matching, from a problem of a quarter the size."""
        thinning = Thinning(self.degrees, self.vertices)
        thinned = _Pricing(self.problem, thinning.degrees, self.scanner, self.unit, "direct")
        thinned.patience = 0 if thinned.patience < np.inf else np.inf
        try:
            solution = thinned.solve([])[0]
        except Stuck:  # A caliper may leave the fewer nodes too far apart.
            return np.zeros(self.n_nodes + 1, dtype=np.int64), NO_EDGES[0]
        # A node that was left out gets the dual at which it would just take one edge.
        duals = solution.certificate.vertex_duals.copy()
        rows = np.flatnonzero(self.is_open & ~thinned.is_open).astype(np.int32)
        potentials = thinned.potentials(duals)
        _, prices = self.cheapest(self.nothing, rows, np.ones_like(rows), potentials)
        penalties = self.degrees.penalties
        spared = 0 if penalties is None else 2 * penalties[rows] / self.unit
        prices = np.where(self.degrees.lower[rows] == 0, np.minimum(prices, spared), prices)
        duals[rows] = np.where(np.abs(prices) < 8 * EXACT_LIMIT, prices, 0)
        return duals & ~1, thinning.spread(solution.edges)

    def _first_duals(self) -> Integers:
        """A guess that keeps central points from taking every nomination, which saves a scan."""
        duals = np.zeros(self.n_nodes + 1, dtype=np.int64)
        step = len(self.open_rows) // _N_SAMPLES
        is_mutual = len(self.nominators) == len(self.open_rows)
        if is_mutual:
            duals[:-1] = 2 * np.minimum(self.scanner.surcharges / self.unit, EXACT_LIMIT / 4)
        if is_mutual and self.scanner.remoteness is not None and step >= _ROWS_PER_SAMPLE:
            rows = self.open_rows[::step].copy()
            _, prices = self.cheapest(self.nothing, rows, self.quotas[rows], self.potentials(duals))
            if (typical := np.median(prices - duals[rows])) < HIGHEST_LIMIT / 2:
                duals[:-1] = np.clip(
                    duals[:-1] + typical / 2 * self.scanner.remoteness, 0, EXACT_LIMIT
                )
        return duals

    def _nominate(
        self, listed: Graph, rows: Indices, duals: Integers, limits: Integers
    ) -> EdgeList:
        """The quota of cheapest unlisted pairs for each row, of those under its limit."""
        limits = np.minimum(limits, HIGHEST_LIMIT)
        potentials = self.potentials(duals)
        if not (is_whole := np.array_equal(rows, self.nominators)):
            # Aim to make each row safe halfway from its dual to its limit.
            limits = np.minimum((limits + duals[rows]) >> 1, duals[rows] + EXACT_LIMIT)
            potentials = np.where(self.is_open, self.safe, CLOSED_POTENTIAL)
            potentials[rows] = np.maximum(limits, self.safe[rows])
        selection = Selection(self.rules, listed, rows, self.quotas[rows], limits, potentials)
        self.scanner.scan(selection, rows, self.unit)
        # A pair left out costs at least limits[u] + potentials[v], for either of its ends u that
        # was scanned.
        if is_whole:
            partners = self.vertices.partners[rows]
            n_scanned = np.diff(np.searchsorted(rows, partners))[:, 0]
            self.safe[:] = duals[:-1]
            self.safe[rows] = np.where(n_scanned > 0, (limits + duals[rows]) >> 1, limits)
        else:
            self.safe[rows] = np.maximum(limits, self.safe[rows])
        return selection.found()

    def _repair(self, search: CandidateGraph, solution: Solution) -> tuple[Solution, EdgeList]:
        """Take in violators while they are few. Return the last solution, and its violators."""
        violators = self._price(search, self.rules, solution, None)
        while len(violators[0]) and search.can_resume(violators[0]):
            solution, changed = search.resume(violators)
            changed[violators[0]] = True  # They may have had more violators than their quota.
            rules = self.rules_skipping(np.vstack([self.skipped, search.late[0]]))
            violators = self._price(search, rules, solution, changed)
        return solution, violators

    def _price(
        self, search: CandidateGraph, rules: Rules, solution: Solution, suspects: Booleans | None
    ) -> EdgeList:
        """Some of the unlisted pairs of negative slack, unless there are none.

        If `suspects` are given, every such pair is known to have an end among them.
        """
        totals = solution.nesting.totals
        rows = self._doubtful_rows(totals)
        if suspects is not None and np.count_nonzero(suspects) < len(rows):
            rows = np.flatnonzero(suspects & self.is_open).astype(np.int32)
        elif self.n_restarts >= _FEW_RESTARTS and not self.vertices.has_sides:
            # Duplicates would join a blossom a leaf at a time, unless each can ask to.
            rows = self.open_rows
        quotas = self.quotas[rows] // 2 + 1
        selection = Selection(
            rules, search.graph(rows), rows, quotas, totals[rows], self.potentials(totals)
        )
        if len(rows):
            selection.allow_for_blossoms(solution.nesting)
            self.scanner.scan(selection, rows, self.unit)
        return selection.found()

    def _likely_partners(self, search: CandidateGraph, stuck: Stuck) -> EdgeList:
        """The stuck nodes' cheapest pairs with each other, net of their duals.

        Where costs tie, the ascent cannot see that a few hubs are all that many nodes have listed.
        """
        rows = np.flatnonzero(stuck.wanting & self.is_open).astype(np.int32)
        if self.vertices.has_sides or not len(rows):
            return NO_EDGES
        potentials = np.where(stuck.willing, self.potentials(search.duals), CLOSED_POTENTIAL)
        return self.cheapest(search.graph(rows), rows, self.quotas[rows], potentials)[0]

    def _doubtful_rows(self, duals: Integers) -> Indices:
        """An unlisted pair can have negative slack only if one of its ends is among these."""
        return np.flatnonzero((duals[:-1] > self.safe) & self.is_open).astype(np.int32)
