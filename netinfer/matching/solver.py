"""From real costs to the integers that the search needs: choosing, and refining, the unit."""

import math
import sys
from dataclasses import replace

import numpy as np

from _netinfer.matching.edges import count_ends
from netinfer.core.pairs import degrees_of
from netinfer.core.resources import require_memory, thread_count
from netinfer.core.types import AnyIntegers, Floats, Indices, Integers
from netinfer.matching.certificate import Exclusion
from netinfer.matching.costs import EdgeCosts, MatrixCosts
from netinfer.matching.degrees import refuse
from netinfer.matching.pricing import solve_all_pairs
from netinfer.matching.problem import EXACT_LIMIT, Problem
from netinfer.matching.reduction import require_room_for_gadget, solve_by_gadget
from netinfer.matching.scanners import Scanner, scanner_for
from netinfer.matching.search import solve_edges
from netinfer.matching.solution import EdgeList, Solution, Stuck, edge_list

METHODS = ("direct", "reduction")

# Rounding error, against the summed sizes of the chosen costs, that is not worth refining.
_TOLERANCE = 2.0**-40
# A change of unit that is worth another solve.
_STEP = 16
_BYTES_PER_EDGE = 100


def solve(
    problem: Problem, method: str = "direct", n_jobs: int | None = None, progress: bool = False
) -> Solution:
    """The free edges of an optimal b-matching.

    The first unit makes the largest cost fit. If the chosen costs prove far smaller, the unit
    shrinks to suit them. Costs that then no longer fit are capped if they are high, which is
    harmless while they stay unchosen, and have to be ruled out first if they are low.
    """
    n_threads = thread_count(n_jobs)
    route = _Route(problem, method, n_threads, progress)
    solution = route.solve(_unit_for(max(route.highest, -route.lowest)))
    exclusions: tuple[Exclusion, ...] = ()
    while not problem.scale.is_integer:
        unit = solution.certificate.unit
        with np.errstate(over="ignore"):
            size = float(np.abs(solution.costs).sum())
        if problem.most_edges * unit <= _TOLERANCE * size or size == 0 <= route.lowest:
            break
        if (finer := _unit_for(max(4 * size, -route.lowest))) * _STEP <= unit:
            refined = route.solve(finer)
            if refined.certificate.unit >= unit:
                break
            solution = replace(
                refined, certificate=replace(refined.certificate, exclusions=exclusions)
            )
        elif -route.lowest > 4 * size and (exclusion := _exclude_lowest(route, size, unit)):
            exclusions += (exclusion,)
            route = _Route(route.problem.without(exclusion.pairs), method, n_threads, progress)
        else:
            break
    return solution


def too_large_integers() -> ValueError:
    """The refusal of integer weights that cannot be solved exactly."""
    return ValueError(
        "These integer weights are too large to be matched exactly. Divide them by a common "
        "factor, or pass them as floats to accept rounding."
    )


def _unit_for(largest: float) -> float:
    """The least power of two of which `largest` is under 2**53."""
    _, exponent = math.frexp(min(largest, sys.float_info.max))
    return max(math.ldexp(1, exponent - 53), sys.float_info.min)


def _exclude_lowest(route: "_Route", size: float, unit: float) -> Exclusion | None:
    """Try to prove that no optimum has any of the pairs of very low cost."""
    problem = route.problem
    if not isinstance(problem.costs, EdgeCosts | MatrixCosts):
        return None
    pairs = problem.costs.below(min(route.lowest / 1024, -4 * size))
    bonus = 4 * unit * (problem.most_edges + 2)
    if route.lowest - bonus == -math.inf:
        return None
    trial = _Route(problem.favouring(pairs, bonus), "direct", route.n_threads, route.progress)
    solution = trial.solve(2 * unit)
    is_chosen = solution.costs < min(route.lowest / 1024, -4 * size)
    if is_chosen.any() or solution.certificate.unit > 2 * unit:
        return None
    return Exclusion(pairs, bonus, solution.certificate)


class _Route:
    """One problem, ready to be solved at any unit."""

    def __init__(self, problem: Problem, method: str, n_threads: int, progress: bool) -> None:
        self.problem, self.method = problem, method
        self.n_threads, self.progress = n_threads, progress
        self.scanner: Scanner | None = None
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
        self.scanner = scanner_for(problem.costs, n_threads, progress)
        if method == "reduction":
            pairs = np.column_stack(np.triu_indices(problem.n_nodes, 1))
            self.pairs, self.costs = self._free(*edge_list(pairs, problem.costs.of(pairs)))

    @property
    def lowest(self) -> float:
        return float(self.costs.min(initial=0)) if self.scanner is None else self.scanner.lowest

    @property
    def highest(self) -> float:
        return float(self.costs.max(initial=0)) if self.scanner is None else self.scanner.highest

    def solve(self, unit: float) -> Solution:
        """The optimum at this unit or, if that proves too fine, at a coarser one."""
        if self.problem.scale.is_integer:
            unit = min(unit, 1)
        while True:
            try:
                solution = self._solve_at(unit)
            except OverflowError:
                unit = max(unit * _STEP, _unit_for(-self.lowest))
            except Stuck as stuck:
                refuse(self.problem.labels, stuck.wanting, "cannot all be given enough edges")
                raise
            else:
                if (dearest := float(solution.costs.max(initial=0))) <= unit * EXACT_LIMIT:
                    return solution
                unit = max(unit * _STEP, _unit_for(dearest))
            if self.problem.scale.is_integer and unit > 1:
                raise too_large_integers()

    def _solve_at(self, unit: float) -> Solution:
        degrees = self.problem.degrees
        if self.scanner is None:
            solution = solve_edges(degrees, self.pairs, self.costs, unit, progress=self.progress)
        else:
            solution = solve_all_pairs(self.problem, self.scanner, unit)
        if self.method == "direct":
            return solution
        # The gadget's duals speak of the gadget, so the certificate is the direct method's.
        chosen = solve_by_gadget(degrees, self.pairs, self.costs, unit)
        edges = self.pairs[chosen].astype(np.int64)
        return Solution(edges, self.costs[chosen], solution.certificate)

    def _free(self, pairs: Indices, costs: Floats) -> EdgeList:
        if self.problem.leaves_all_free:
            return pairs, costs
        free = self.problem.is_free(pairs)
        return pairs.compress(free, axis=0), costs[free]

    def _check_neighbors(self, n_neighbors: AnyIntegers) -> None:
        degrees = self.problem.degrees
        lack = np.maximum(degrees.lower - n_neighbors, 0)
        if lack.sum() > degrees.may_fall_short.any():
            refuse(self.problem.labels, lack > 0, "have fewer possible neighbours than they need")
        if self.method == "reduction":
            require_room_for_gadget(degrees, n_neighbors)


def _count_free_pairs(problem: Problem) -> Integers:
    """How many neighbours each node could have, when all pairs have a cost."""
    is_open, surveyed = problem.degrees.upper > 0, problem.known.surveyed
    counts = np.count_nonzero(is_open) - np.where(surveyed, np.count_nonzero(is_open & surveyed), 1)
    decided = problem.decided
    decided = decided[is_open[decided].all(axis=1) & ~surveyed[decided].all(axis=1)]
    return np.where(is_open, counts - degrees_of(decided, problem.n_nodes), 0)
