"""From real costs to the integers that the search needs: choosing, and refining, the unit."""

import math
from dataclasses import replace

import numpy as np

from _netinfer.matching.edges import count_ends
from netinfer.core.pairs import degrees_of
from netinfer.core.resources import check_jobs, require_memory
from netinfer.core.types import AnyIntegers, Floats, Indices, Integers
from netinfer.matching.candidates import solve_edges
from netinfer.matching.certificate import Certificate, Exclusion
from netinfer.matching.costs import EdgeCosts, MatrixCosts, PointCosts
from netinfer.matching.degrees import refuse
from netinfer.matching.pricing import solve_all_pairs
from netinfer.matching.problem import EXACT_LIMIT, Problem, coverage_of, unit_for
from netinfer.matching.scanners import Scanner, scanner_for
from netinfer.matching.solution import EdgeList, Solution, Stuck

METHODS = ("direct", "reduction")

# Rounding error, against the summed sizes of the chosen costs, that is not worth refining.
_TOLERANCE = 2.0**-40
# A change of unit that is worth another solve.
_STEP = 16
_BYTES_PER_EDGE = 100
# A partial matching starts with a penalty of about so many times the largest cost.
_HEADROOM = 16
# Every cost rounds to zero at this unit.
_COUNTING_UNIT = 2.0**960
# With more columns, few sums of gaps tie.
_MOST_GAPS_ON_GRID = 5


def solve(
    problem: Problem, method: str = "direct", n_jobs: int | None = None, progress: bool = False
) -> Solution:
    """The free edges of an optimal b-matching.

    The first unit makes the largest cost fit. If the chosen costs prove far smaller, the unit
    shrinks to suit them. Costs that then no longer fit are capped if they are high, which is
    harmless while they stay unchosen, and have to be ruled out first if they are low.

    A partial matching is first solved for its size alone. Unused degrees then pay as high a penalty
    as the unit can hold, and a result with too few edges calls for a coarser unit.
    """
    route = _Route(problem, method, check_jobs(n_jobs), progress)
    largest = max(min(route.highest, problem.caliper), -route.lowest)
    if problem.degrees.is_partial:
        route.maximality, largest = route.prove_size(), _HEADROOM * largest
    elif problem.caliper < np.inf:
        route.check_feasible()
    solution = route.solve(unit_for(largest))
    exclusions: tuple[Exclusion, ...] = ()
    while not problem.scale.is_integer:
        unit = solution.certificate.unit
        with np.errstate(over="ignore"):
            size = float(np.abs(solution.costs).sum())
        bound = problem.error_bound(unit, is_on_grid=solution.certificate.is_on_grid)
        if bound <= _TOLERANCE * size or size == 0 <= route.lowest:
            break
        finer = unit_for(max(4 * size, -route.lowest))
        refined = route.solve(finer) if finer * _STEP <= unit else solution
        if refined.certificate.unit < unit:
            solution = replace(
                refined, certificate=replace(refined.certificate, exclusions=exclusions)
            )
        elif -route.lowest > 4 * size and (exclusion := _exclude_lowest(route, size, unit)):
            exclusions += (exclusion,)
            route = route.for_variant(route.problem.without(exclusion.pairs))
        else:
            break
    return replace(solution, certificate=replace(solution.certificate, maximality=route.maximality))


def too_large_integers() -> ValueError:
    """The refusal of integer weights that cannot be solved exactly."""
    return ValueError(
        "These integer weights are too large to be matched exactly. Divide them by a common "
        "factor, or pass them as floats to accept rounding."
    )


def _exclude_lowest(route: "_Route", size: float, unit: float) -> Exclusion | None:
    """Try to prove that no optimum has any of the pairs of very low cost."""
    problem = route.problem
    if not isinstance(problem.costs, EdgeCosts | MatrixCosts) or problem.degrees.steps is not None:
        return None
    threshold = min(route.lowest / 1024, -4 * size)
    pairs = problem.costs.below(threshold)
    bonus = 4 * unit * (problem.most_edges + 2)
    if route.lowest - bonus == -math.inf:
        return None
    trial = route.for_variant(problem.favouring(pairs, bonus))
    solution = trial.solve(2 * unit)
    if (solution.costs < threshold).any() or solution.certificate.unit > 2 * unit:
        return None
    return Exclusion(pairs, bonus, solution.certificate)


class _Route:
    """One problem, ready to be solved at any unit."""

    def __init__(self, problem: Problem, method: str, n_jobs: int | None, progress: bool) -> None:
        self.problem, self.method = problem, method
        self.n_jobs, self.progress = n_jobs, progress
        self.scanner: Scanner | None = None
        self._priced: list[EdgeList] = []
        #: For a partial matching, a largest one.
        self.maximality: Certificate | None = None
        if isinstance(problem.costs, EdgeCosts):
            require_memory(
                _BYTES_PER_EDGE * len(problem.costs.values),
                f"Matching over {len(problem.costs.values):,} edges",
                "Leave out edges that could not be wanted.",
            )
            self.pairs, self.costs = self._free(problem.costs.pairs, problem.costs.values)
            self._check_neighbors(count_ends(problem.n_nodes, self.pairs))
            return
        self._check_neighbors(_count_free_pairs(problem))
        self.scanner = scanner_for(problem.costs, n_jobs, progress)

    @property
    def lowest(self) -> float:
        lowest = self.costs.min(initial=0) if self.scanner is None else self.scanner.lowest
        steps = self.problem.degrees.steps
        # The steps of a prior must fit the unit as they are, just as the lowest cost must.
        return float(lowest if steps is None else min(lowest, -np.abs(steps).max(initial=0)))

    @property
    def highest(self) -> float:
        return float(self.costs.max(initial=0)) if self.scanner is None else self.scanner.highest

    def for_variant(self, problem: Problem) -> "_Route":
        """The route of a problem whose largest matching is as large."""
        route = _Route(problem, self.method, self.n_jobs, self.progress)
        route.maximality = self.maximality
        return route

    def check_feasible(self) -> None:
        """Refuse a problem that has no solution. That is far quicker to find without costs."""
        self._solve_at(_COUNTING_UNIT, 0)

    def prove_size(self) -> Certificate:
        """A largest matching, whatever it costs."""
        solution = self._solve_at(_COUNTING_UNIT, 2 * _COUNTING_UNIT)
        if max(self.highest, -self.lowest) >= _COUNTING_UNIT / 2:
            raise ValueError("These costs are too large for a partial matching. Scale them down.")
        return solution.certificate

    def solve(self, unit: float) -> Solution:
        """The optimum at this unit or, if that proves too fine, at a coarser one."""
        is_integer, largest = self.problem.scale.is_integer, self.maximality
        unit = min(unit, 1) if is_integer else unit
        while True:
            try:
                solution = self._solve_at(unit, unit * EXACT_LIMIT / 2)
            except OverflowError:
                needed = -self.lowest
            else:
                needed = float(solution.costs.max(initial=0))
                is_largest = largest is None or len(solution.edges) == len(largest.edges)
                if is_largest and needed <= unit * EXACT_LIMIT:
                    return solution
            if is_integer and (unit == 1 or unit_for(needed) > 1):
                raise too_large_integers()
            unit = min(max(unit * _STEP, unit_for(needed)), 1 if is_integer else math.inf)

    def _solve_at(self, unit: float, penalty: float) -> Solution:
        vertices, degrees = self.problem.vertices, self.problem.degrees
        if degrees.is_partial:
            # Of two sides, the one with less room pays, since more of its nodes will be full.
            room, offered = vertices.sum_by_side(degrees.upper)
            degrees = replace(
                degrees, penalties=np.where(room + vertices.is_second <= offered, penalty, 0.0)
            )
        try:
            if self.scanner is None:
                solution = solve_edges(
                    degrees,
                    self.pairs,
                    self.costs,
                    unit,
                    has_sides=vertices.has_sides,
                    method=self.method,
                    progress=self.progress,
                )
            else:
                problem = replace(self.problem, degrees=degrees)
                solution = self._solve_on_grid(problem, unit) or self._solve_pairs(problem, unit)
        except Stuck as stuck:
            refuse(vertices, stuck.wanting, "cannot all be given enough edges")
            raise
        if degrees.is_partial:
            certificate = replace(solution.certificate, penalties=degrees.penalties)
            return replace(solution, certificate=certificate)
        return solution

    def _solve_pairs(self, problem: Problem, unit: float) -> Solution:
        assert self.scanner is not None
        solution, self._priced = solve_all_pairs(
            problem, self.scanner, unit, self.method, self._priced
        )
        return solution

    def _solve_on_grid(self, problem: Problem, unit: float) -> Solution | None:
        """Where one side lies beyond the other, any pairing has the same sum of gaps.

        Rounded costs would break those ties at random, which leaves a hard problem that nobody
        posed. Rounded points keep them.
        """
        has_ties = problem.vertices.has_sides and 0 < problem.n_gaps <= _MOST_GAPS_ON_GRID
        if not has_ties or unit == _COUNTING_UNIT:
            return None
        rounded = problem.on_grid(unit)
        assert isinstance(rounded.costs, PointCosts)
        scanner = scanner_for(rounded.costs, self.n_jobs, self.progress)
        solution, _ = solve_all_pairs(rounded, scanner, unit, self.method, [])
        costs = problem.costs.of(solution.edges)
        if (costs > problem.caliper).any() or (solution.costs > unit * EXACT_LIMIT).any():
            return None
        return Solution(solution.edges, costs, replace(solution.certificate, is_on_grid=True))

    def _free(self, pairs: Indices, costs: Floats) -> EdgeList:
        if self.problem.leaves_all_free:
            return pairs, costs
        free = self.problem.is_free(pairs)
        return pairs.compress(free, axis=0), costs[free]

    def _check_neighbors(self, n_neighbors: AnyIntegers) -> None:
        vertices, degrees = self.problem.vertices, self.problem.degrees
        lack = np.maximum(degrees.lower - n_neighbors, 0)
        # On the second side the search finds the fault, which may be that of some rows.
        lack[vertices.space.sides[0].stop :] = 0
        if lack.sum() > degrees.n_short:
            refuse(vertices, lack > 0, "have fewer possible neighbours than they need")


def _count_free_pairs(problem: Problem) -> Integers:
    """How many neighbours each node could have, when all pairs have a cost."""
    is_open, coverage = problem.degrees.upper > 0, coverage_of(problem.known)
    counts, vertices = np.zeros(problem.n_nodes, dtype=np.int64), problem.vertices
    for level in 0, 1:
        is_eligible = is_open & (coverage < 2 - level)
        before = np.concatenate([[0], np.cumsum(is_eligible)])[vertices.partners]
        others = before[:, 1] - before[:, 0] - (is_eligible & (not vertices.has_sides))
        counts += others * (is_open & (coverage == level))
    decided = problem.decided
    decided = decided[is_open[decided].all(axis=1) & ~problem.known.covers(decided)]
    return counts - degrees_of(decided, problem.n_nodes)
