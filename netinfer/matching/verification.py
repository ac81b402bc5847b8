"""Checking a certificate, in NumPy, with none of the solver's code.

Why it is a proof: any other b-matching differs from this one by closed alternating trails. Along
them the vertex duals cancel, and they cross each blossom's boundary an even number of times, at
most once by its base. So the change in cost is at least the sum of the slacks on the trails.

A partial matching has a second such proof, in which edges cost nothing and unused degrees do.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from netinfer.core.pairs import are_among, degrees_of, pair_keys, positions_in
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.matching.certificate import Certificate
from netinfer.matching.costs import BlockCosts, EdgeCosts, PointCosts
from netinfer.matching.problem import EXACT_LIMIT, Problem
from netinfer.matching.suspects import suspects

_LARGEST_DUAL = 2.0**60


def verify(
    problem: Problem, edges: Integers, scores: Floats, certificate: Certificate, error_bound: float
) -> None:
    """Raise ValueError unless `edges` are an optimal b-matching, to within `error_bound`."""
    n_nodes = problem.n_nodes
    _check_pairs(edges, n_nodes)
    is_forced = are_among(edges, problem.known.edges, n_nodes)
    _require(is_forced.sum() == len(problem.known.edges), "a forced edge is missing")
    _check_feasible(problem, edges[~is_forced])
    costs = problem.costs.of(edges)
    is_right = np.abs(scores - problem.scale.weights(costs)) <= problem.costs.rounding(costs)
    if problem.scale.is_integer:
        _require(certificate.unit <= 1, "the unit is too coarse for integer weights")
    else:
        bound = problem.error_bound(certificate.unit, is_on_grid=certificate.is_on_grid)
        _require(bound <= error_bound, "the unit is too coarse")

    if problem.degrees.is_partial:
        proofs = [certificate, *(exclusion.proof for exclusion in certificate.exclusions)]
        _check_size(
            problem, certificate.maximality, [edges[~is_forced], *(each.edges for each in proofs)]
        )
    for exclusion in certificate.exclusions:
        proof = exclusion.proof
        _check_optimal(problem.favouring(exclusion.pairs, exclusion.bonus), proof)
        _require(
            exclusion.bonus > (problem.most_edges + 1) * proof.unit
            and not are_among(exclusion.pairs, proof.edges, n_nodes).any(),
            "some pairs are excluded without proof",
        )
        problem = problem.without(exclusion.pairs)
    if certificate.is_on_grid:
        _require(problem.n_gaps > 0, "these costs cannot be rounded by rounding points")
        problem = problem.on_grid(certificate.unit)
        costs = problem.costs.of(edges)
    _check_optimal(problem, certificate)

    free_costs, best_costs = costs[~is_forced], problem.costs.of(certificate.edges)
    if problem.degrees.steps is not None:
        own, proved = (degrees_of(each, n_nodes) for each in (edges[~is_forced], certificate.edges))
        _require((own == proved).all(), "the degrees are not those that were proved")
    excess = sum(_rounded(free_costs, certificate.unit).tolist()) - sum(
        _rounded(best_costs, certificate.unit).tolist()
    )
    _require(
        excess <= _leeway(problem, free_costs, certificate.unit).sum()
        and (free_costs <= certificate.unit * EXACT_LIMIT).all(),
        "the edges are not optimal",
    )
    _require(is_right.all(), "the scores are not the weights of the edges")


def _require(holds: bool | np.bool_, otherwise: str) -> None:
    if not holds:
        raise ValueError(f"The matching fails its check: {otherwise}.")


def _check_pairs(pairs: Integers, n_nodes: int) -> None:
    _require(
        ((pairs >= 0) & (pairs < n_nodes)).all()
        and (pairs[:, 0] != pairs[:, 1]).all()
        and len(np.unique(pair_keys(pairs, n_nodes))) == len(pairs),
        "the edges are not those of a simple graph",
    )


def _check_size(problem: Problem, proof: Certificate | None, matchings: list[Integers]) -> None:
    """Require that no matching has more edges than these."""
    _require(proof is not None, "nothing proves that it is the largest")
    assert proof is not None
    vertices = problem.vertices
    own, others = vertices.sum_by_side(1 * (_penalties(problem, proof) > 0))
    has_pairs = np.diff(vertices.partners)[:, 0] > 0
    _require((own + others > 0)[has_pairs].all(), "an unused degree costs nothing")
    _check_optimal(problem, proof, counts_only=True)
    _require(all(len(each) == len(proof.edges) for each in matchings), "it is not the largest")


def _penalties(problem: Problem, certificate: Certificate) -> Integers:
    """The costs of the spare edges, if they add the same to every rival of the greatest size."""
    if certificate.penalties is None:
        return np.zeros(problem.n_nodes, dtype=np.int64)
    penalties, cells = _rounded(certificate.penalties, certificate.unit), problem.vertices.cells
    _require(
        problem.degrees.is_partial
        and penalties.shape == cells.shape
        and (penalties >= 0).all()
        and not np.diff(penalties)[np.diff(cells) == 0].any(),
        "the penalties favour some nodes",
    )
    return penalties


def _check_feasible(problem: Problem, edges: Integers) -> None:
    _require(problem.is_free(edges).all(), "an edge is forbidden")
    if isinstance(problem.costs, EdgeCosts) or problem.caliper < np.inf:
        is_near = _are_within_caliper(problem, edges).any(axis=0)
        _require(is_near.all(), "an edge is not in the graph")
    bounds, degrees = problem.degrees, degrees_of(edges, problem.n_nodes)
    lack = np.maximum(bounds.lower - degrees, 0)
    _require(
        (degrees <= bounds.upper).all()
        and (lack <= bounds.may_fall_short).all()
        and lack.sum() == bounds.n_short,
        "a degree is wrong",
    )


def _check_optimal(problem: Problem, certificate: Certificate, counts_only: bool = False) -> None:
    edges, n_nodes, unit = certificate.edges, problem.n_nodes, certificate.unit
    _check_pairs(edges, n_nodes)
    _check_feasible(problem, edges)
    duals = _Duals(certificate, n_nodes)
    matched_keys = np.sort(pair_keys(edges, n_nodes))
    for pairs, costs in _pairs_to_check(problem, duals, certificate, matched_keys, counts_only):
        costs, leeway = (0 * costs, 0) if counts_only else (costs, _leeway(problem, costs, unit))
        is_matched = positions_in(matched_keys, pair_keys(pairs, n_nodes)) >= 0
        # Capping a cost can only flatter a rival, unless it is one of ours.
        _require(
            (costs >= -unit * EXACT_LIMIT).all()
            and (costs[is_matched] <= unit * EXACT_LIMIT).all(),
            "a cost is out of the unit's range",
        )
        slack = duals.slack(pairs, _rounded(costs, unit), is_matched)
        slack += 2 * duals.base_duals(pairs, is_matched)
        for pair in pairs[slack < -leeway][:1]:
            _require(False, f"{problem.vertices.name(pair)} has negative slack")
    _check_spare_edges(problem, duals, degrees_of(edges, n_nodes), certificate)


def _check_spare_edges(
    problem: Problem, duals: "_Duals", degrees: Integers, certificate: Certificate
) -> None:
    """A node has one matched spare edge for each edge it could gain, and so on for losing one."""
    bounds, n_nodes = problem.degrees, problem.n_nodes
    if not bounds.are_exact:
        _require(duals.vertex[-1] == duals.innermost[-1] == 0, "the spare node has a dual")
    could_gain, could_lose = bounds.upper - degrees, degrees - bounds.lower + bounds.may_fall_short
    penalties = _penalties(problem, certificate)
    # Of parallel edges only one is a base, so the two with the least slack stand for them all.
    for (counts, matched), rank in product([(could_gain, True), (could_lose, False)], [0, 1]):
        nodes = np.flatnonzero(counts > rank)
        pairs = np.column_stack([nodes, np.full(len(nodes), n_nodes)])
        is_matched, costs = np.full(len(nodes), matched), penalties[nodes]
        if bounds.steps is not None:
            reached = len(bounds.steps) - could_gain[nodes] + (rank if matched else -1 - rank)
            costs = _rounded(bounds.steps[reached], certificate.unit)
        slack = duals.slack(pairs, costs, is_matched)
        slack += 2 * duals.base_duals(pairs, is_matched) * (rank == 0)
        _require((slack >= 0).all(), "a change of degree has negative slack")


def _pairs_to_check(
    problem: Problem,
    duals: "_Duals",
    certificate: Certificate,
    matched_keys: Integers,
    counts_only: bool,
) -> Iterator[tuple[Integers, Floats]]:
    """Every free pair and its cost, less the unmatched ones that plainly have slack."""
    costs, edges = problem.costs, certificate.edges
    if isinstance(costs, EdgeCosts):
        free = problem.is_free(costs.pairs)
        yield costs.pairs[free].astype(np.int64), costs.values[free]
        return
    yield edges, costs.of(edges)
    rows, totals = np.arange(problem.vertices.space.sides[0].stop), duals.totals[:-1]
    if isinstance(costs, PointCosts):
        blossoms, caliper = duals.innermost[:-1], problem.caliper
        alike = _roles(problem), _most_exceptions(problem, certificate)
        unit = None if counts_only else certificate.unit
        for pairs in suspects(costs, unit, caliper, totals, blossoms, duals.shared, *alike):
            values = costs.of(pairs)
            rounded = 0 if counts_only else _rounded(values, certificate.unit)
            # Where costs tie, most suspects are exactly tight.
            charges = np.maximum(totals[pairs[:, 0]] + totals[pairs[:, 1]], 1 - 2 * EXACT_LIMIT)
            is_left = (rounded < charges) & (values <= caliper)
            pairs, values = pairs[is_left], values[is_left]
            is_left = problem.is_free(pairs)
            is_left &= positions_in(matched_keys, pair_keys(pairs, len(totals))) < 0
            yield pairs[is_left], values[is_left]
        return
    for span, columns in costs.blocks(rows):
        block = costs.block(rows[span], columns)
        first = max(span.start, columns.start)
        block, charges = block[:, first - columns.start :], totals[first : columns.stop]
        charges = np.maximum(totals[span, None] + charges, 1 - 2 * EXACT_LIMIT)
        is_suspect = (0 if counts_only else _rounded(block, certificate.unit)) < charges
        if problem.caliper < np.inf:
            is_suspect &= block - costs.rounding(block) <= problem.caliper
        pairs, values = np.argwhere(is_suspect) + np.array([span.start, first]), block[is_suspect]
        free = (pairs[:, 0] < pairs[:, 1]) & problem.is_free(pairs)
        if (is_borderline := free & (values + costs.rounding(values) > problem.caliper)).any():
            free[is_borderline] = _are_within_caliper(problem, pairs[is_borderline]).all(axis=0)
        yield pairs[free], values[free]


def _roles(problem: Problem) -> Integers:
    """A code for all that `is_free` asks of a node, but for the pairs that are named."""
    known, is_open = problem.known, problem.degrees.upper > 0
    flags = 4 * is_open + 2 * known.respondents + known.surveyed
    return np.asarray(8 * problem.vertices.cells.astype(np.int64) + flags)


def _most_exceptions(problem: Problem, certificate: Certificate) -> int:
    """A bound on how many of one node's pairs are matched, named by the user, or a base."""
    pairs = np.vstack([certificate.edges, problem.decided, certificate.bases[1:]])
    return int(np.bincount(pairs.ravel(), minlength=problem.n_nodes)[: problem.n_nodes].max())


def _are_within_caliper(problem: Problem, pairs: Integers) -> Booleans:
    """A row for each order of the ends, on which the last bits of a block's costs may depend."""
    orders = (pairs, pairs[:, ::-1]) if isinstance(problem.costs, BlockCosts) else (pairs,)
    return np.array([problem.costs.of(each) <= problem.caliper for each in orders])


def _rounded(costs: Floats, unit: float) -> Integers:
    """Costs in half units."""
    limit = unit * EXACT_LIMIT
    return 2 * np.rint(np.clip(costs, -limit, limit) / unit).astype(np.int64)


def _leeway(problem: Problem, costs: Floats, unit: float) -> Floats:
    """How many half units a cost may be off when it is computed afresh."""
    limit = unit * EXACT_LIMIT
    return 2 * np.ceil(problem.costs.rounding(np.clip(costs, -limit, limit)) / unit)


class _Duals:
    """A certificate's duals, once they are known to be well formed."""

    def __init__(self, certificate: Certificate, n_nodes: int) -> None:
        self.n_vertices = n_nodes + 1
        self.vertex, self.innermost = certificate.vertex_duals, certificate.innermost
        parents, duals, bases = certificate.parents, certificate.blossom_duals, certificate.bases
        _require(
            certificate.unit > 0
            and all(each.dtype == np.int64 for each in (self.vertex, duals))
            and self.vertex.shape == self.innermost.shape == (self.n_vertices,)
            and len(parents) == len(duals) == len(bases) == len(certificate.base_is_matched) > 0
            and ((self.innermost >= 0) & (self.innermost < len(parents))).all()
            and ((bases >= 0) & (bases < self.n_vertices)).all(),
            "the certificate is malformed",
        )
        _require(duals[0] == 0 and (duals >= 0).all(), "a blossom's dual is negative")
        enclosing, ends = _walk(parents.tolist(), duals.tolist())
        _require(
            max(*enclosing, -int(self.vertex.min()), int(self.vertex.max())) < _LARGEST_DUAL,
            "a dual is too large",
        )
        self.enclosing = np.array(enclosing)
        self.totals = self.vertex + self.enclosing[self.innermost]

        homes = self.innermost[bases]
        is_inside = (homes >= np.arange(len(ends))[:, None]) & (homes < np.array(ends)[:, None])
        _require((is_inside[1:] == (True, False)).all(), "a base does not leave its blossom")
        keys = self._keys(bases, certificate.base_is_matched)
        self.base_keys, which = np.unique(keys, return_inverse=True)
        self.base_sums = np.zeros(len(self.base_keys) + 1, dtype=np.int64)
        np.add.at(self.base_sums, which, duals)

        # minima[k, i] is the least `enclosing` among the parents of blossoms i to i + 2**k - 1.
        minima = [self.enclosing[np.append(0, parents[1:])]]
        for level in range(len(parents).bit_length() - 1):
            minima.append(np.minimum(minima[-1], np.roll(minima[-1], -(2**level))))
        self.minima = np.array(minima)

    def slack(self, pairs: Integers, costs: Integers, is_matched: Booleans) -> Integers:
        """The slack of each pair, were it no blossom's base."""
        (one, other), (first, last) = self.vertex[pairs.T], self.innermost[pairs.T]
        reduced = costs - one - other
        crossed = self.enclosing[first] + self.enclosing[last]
        crossed -= 2 * self.shared(np.minimum(first, last), np.maximum(first, last))
        slack: Integers = np.where(is_matched, -reduced, reduced) - crossed
        return slack

    def shared(self, first: Integers, last: Integers) -> Integers:
        """The summed duals of the blossoms that hold all the blossoms from `first` to `last`."""
        # In depth-first order, the blossoms after `first` up to `last` include a child of their
        # common ancestor, and nothing higher.
        level = np.frexp(np.maximum(last - first, 1))[1] - 1
        start = np.minimum(first + 1, last)
        common = np.minimum(self.minima[level, start], self.minima[level, last + 1 - (1 << level)])
        return np.where(first == last, self.enclosing[first], common)

    def base_duals(self, pairs: Integers, is_matched: Booleans) -> Integers:
        """The summed duals of the blossoms whose base each pair is."""
        return self.base_sums[positions_in(self.base_keys, self._keys(pairs, is_matched))]

    def _keys(self, pairs: Integers, is_matched: Booleans) -> Integers:
        return 2 * pair_keys(pairs, self.n_vertices) + is_matched


def _walk(parents: list[int], duals: list[int]) -> tuple[list[int], list[int]]:
    """For each blossom, the sum of duals from it up, and where its descendants end."""
    enclosing, ends, path = [0], [len(parents)] * len(parents), [0]
    for blossom in range(1, len(parents)):
        while path and path[-1] != parents[blossom]:
            ends[path.pop()] = blossom
        _require(bool(path), "the blossoms are not nested in depth-first order")
        enclosing.append(enclosing[path[-1]] + duals[blossom])
        path.append(blossom)
    return enclosing, ends
