"""The b-matching that the solvers return."""

import math
from typing import Any

import numpy as np

from netinfer.core.network import Network
from netinfer.core.pairs import degrees_of, pair_keys
from netinfer.core.types import Floats, Integers
from netinfer.core.validation import check_choice
from netinfer.matching import verification
from netinfer.matching.certificate import Certificate
from netinfer.matching.problem import EXACT_LIMIT, Problem, Scale
from netinfer.matching.solution import Solution
from netinfer.matching.solver import METHODS, solve, too_large_integers


class Matching(Network):
    """An optimal b-matching: a `Network` whose `scores` are the weights of its edges, best first.

    Attributes
    ----------
    weight : int or float
        The sum over the edges, in the input's units. It is an int if the weights were.
    short_node : label or None
        The node that ends one edge short, when exact degrees have an odd sum.
    short_nodes : list of labels
        With groups, that node in each group that has one. `short_node` is the first.
    error_bound : float
        No b-matching is better by more than this. It is 0 for integer weights.
    certificate : Certificate
        The duals that prove it.

    Examples
    --------
    The matching functions make it.

    >>> matching = netinfer.match_points([[0], [1], [5], [7]], 1)
    >>> matching.weight, matching.verify()
    (5.0, True)
    """

    def __init__(self, problem: Problem, solution: Solution) -> None:
        edges, costs = solution.edges, solution.costs
        if len(forced := problem.known.edges):
            edges = np.vstack([forced, edges])
            costs = np.concatenate([problem.costs.of(forced), costs])
        order = _cheapest_first(edges, costs, problem.n_nodes)
        vertices, proof = problem.vertices, solution.certificate
        edges = vertices.edges(edges.take(order, axis=0))
        super().__init__(edges, problem.scale.weights(costs[order]), vertices.nodes)
        self._problem = problem
        self.weight: int | float = _total(costs, problem.scale)
        self.certificate: Certificate = (
            proof if vertices.are_rows else proof.renumbered(vertices.ends)
        )
        bound = problem.error_bound(proof.unit, is_on_grid=proof.is_on_grid)
        self.error_bound = 0.0 if problem.scale.is_integer else bound
        self.short_nodes: list[Any] = []
        if problem.degrees.n_short:
            is_short = degrees_of(solution.edges, problem.n_nodes) < problem.degrees.lower
            self.short_nodes = vertices.space.labels[is_short].tolist()
        self.short_node: Any = next(iter(self.short_nodes), None)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, weight {self.weight}>"

    def verify(self) -> bool:
        """Check the certificate against every pair, with none of the solver's code.

        For a partial matching, that includes the proof that none is larger.
        Returns True, or raises a ValueError that says what is wrong.
        """
        problem, proof = self._problem, self.certificate
        vertices, scale = problem.vertices, problem.scale
        edges = vertices.pairs(self.edges).astype(np.int64)
        proof = proof if vertices.are_rows else proof.renumbered(vertices.of_ends)
        verification.verify(problem, edges, self.scores, proof, self.error_bound)
        costs = problem.costs.of(edges) if scale.is_integer else scale.sign * self.scores
        if self.weight != _total(costs, scale):
            raise ValueError("The matching fails its check: the weight is not that of the edges.")
        return True

    def _edge_attributes(self) -> dict[str, list[Any]]:
        is_whole = self._problem.scale.is_integer
        weights = [int(score) if is_whole else score for score in self.scores.tolist()]
        return super()._edge_attributes() | {"weight": weights}


def best_matching(
    problem: Problem, method: str = "direct", n_jobs: int | None = None, progress: bool = False
) -> Matching:
    """Solve a problem. The reduction's proof is translated from its gadget, so it is checked."""
    method = check_choice("method", method, METHODS)
    matching = Matching(problem, solve(problem, method, n_jobs, progress))
    if method == "reduction":
        try:
            matching.verify()
        except ValueError as error:
            raise RuntimeError(f"The reduction went wrong, which is a bug. {error}") from None
    return matching


def _cheapest_first(edges: Integers, costs: Floats, n_nodes: int) -> Integers:
    """Ties go by their nodes. Only they get the stable sort, which is several times slower."""
    order = np.argsort(costs)
    rising = costs[order]
    ties = np.flatnonzero(rising[1:] == rising[:-1])
    is_tied = np.zeros(len(order), dtype=bool)
    is_tied[ties] = is_tied[ties + 1] = True
    places = np.flatnonzero(is_tied)
    tied = order[places]
    tied = tied[np.argsort(pair_keys(edges[tied], n_nodes))]
    order[places] = tied[np.argsort(costs[tied], kind="stable")]
    return order


def _total(costs: Floats, scale: Scale) -> int | float:
    if scale.is_integer:
        if costs.max(initial=0) >= EXACT_LIMIT:  # It was capped on the way in.
            raise too_large_integers()
        whole = costs.astype(np.int64)
        # In two halves, whose sums cannot overflow.
        total = (int((whole >> 27).sum()) << 27) + int((whole & (2**27 - 1)).sum())
        return scale.sign * (total + len(costs) * scale.offset)
    try:
        return scale.sign * math.fsum(costs.data) + 0.0
    except OverflowError:
        raise ValueError("The total weight is too large for a float. Scale the weights.") from None
