"""The degrees that a b-matching must have."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from netinfer.core.degrees import DegreeLike, degrees_per_node, out_and_in
from netinfer.core.distribution import DegreeDistribution, possible_degrees
from netinfer.core.errors import InfeasibleError, list_some, option
from netinfer.core.labels import as_labels
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import degrees_of
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.core.validation import check_flag
from netinfer.matching.vertices import Vertices


@dataclass(frozen=True, eq=False)
class Degrees:
    """Bounds on each degree.

    Attributes
    ----------
    lower, upper, may_fall_short : arrays
    n_short : int
        How many nodes, among those that `may_fall_short`, end one edge below their bound.
    is_partial : bool
        Within the bounds, there must be as many edges as possible.
    penalties : array, or None
        What a node pays for each edge that it ends below `upper`.
    steps : array, or None
        Under a prior, `steps[k]` is what a node pays for not going from k edges to k + 1, forced
        ones included. They never rise, and the last is for the step to `upper`.
    are_unassigned : bool
        The degrees are a distribution's quantiles, which have yet to be handed out to the nodes.
    """

    lower: Integers
    upper: Integers
    may_fall_short: Booleans
    n_short: int = 0
    is_partial: bool = False
    penalties: Floats | None = None
    steps: Floats | None = None
    are_unassigned: bool = False

    @cached_property
    def are_exact(self) -> bool:
        return bool((self.lower == self.upper).all())

    @property
    def demands(self) -> Integers:
        """The degrees that the nodes must have, or pay for lacking."""
        if self.steps is not None:
            return np.asarray(np.maximum(self.upper - np.count_nonzero(self.steps < 0), self.lower))
        if self.penalties is None:
            return self.lower
        return np.where(self.penalties > 0, self.upper, self.lower)

    def step_from(self, rows: Integers, degrees: Integers) -> Floats:
        """What these nodes pay for not having one more free edge than `degrees`."""
        if self.steps is not None:
            return np.asarray(self.steps[degrees - self.upper[rows]])
        return np.zeros(len(rows)) if self.penalties is None else self.penalties[rows]

    def __getitem__(self, rows: Integers) -> Self:
        return replace(
            self,
            lower=self.lower[rows],
            upper=self.upper[rows],
            may_fall_short=self.may_fall_short[rows],
            penalties=None if self.penalties is None else self.penalties[rows],
        )


def read_degrees(
    nodes: PairSpace, b: DegreeLike, min_degree: DegreeLike | None = None, partial: bool = False
) -> Degrees:
    """The degrees of the nodes or, if they are directed, of the sources and then the targets."""
    if isinstance(b, DegreeDistribution):
        if nodes.directed or nodes.n_first is not None or min_degree is not None or partial:
            raise ValueError(
                f"A degree distribution cannot go with a direction, two sides, "
                f"{option('min_degree')} or {option('partial', True)}."
            )
        return _from_distribution(b, nodes.n_nodes)

    def read(name: str, degrees: DegreeLike) -> Integers:
        if nodes.n_first is not None and hasattr(degrees, "items"):
            as_labels(nodes.labels)  # A label that both sides use would not say which is meant.
        if not nodes.directed:
            return degrees_per_node(name, degrees, nodes.labels)
        both = out_and_in(degrees, nodes.n_nodes)
        return np.concatenate([degrees_per_node(name, each, nodes.labels) for each in both])

    upper = read("b", b)
    is_exact = not check_flag("partial", partial) and min_degree is None
    lower = upper if is_exact else read("min_degree", 0 if min_degree is None else min_degree)
    _check_order("min_degree", "b", nodes.labels[np.flatnonzero(lower > upper) % nodes.n_nodes])
    return Degrees(lower, upper, np.full(len(upper), is_exact), is_partial=partial)


def read_loads(
    nodes: PairSpace, b: DegreeLike, capacity: DegreeLike, min_load: DegreeLike, partial: bool
) -> Degrees:
    """The degrees of two sides: `b` on the first, and a range on the second."""
    first, second = (nodes.labels[side] for side in nodes.sides)
    wanted = degrees_per_node("b", b, first, most=len(second))
    most = degrees_per_node("capacity", capacity, second, most=len(first))
    least = degrees_per_node("min_load", min_load, second, most=len(first))
    _check_order("min_load", "capacity", second[least > most])
    lower = np.concatenate([0 * wanted if check_flag("partial", partial) else wanted, least])
    return Degrees(lower, np.concatenate([wanted, most]), lower < 0, is_partial=partial)


def free_degrees(degrees: Degrees, vertices: Vertices, forced: Integers) -> Degrees:
    """The degrees of the vertices, less their `forced` edges."""
    degrees = degrees if vertices.are_rows else degrees[vertices.ends]
    used = degrees_of(forced, len(vertices))
    refuse(vertices, used > degrees.upper, "have more forced edges than their degrees allow")
    lower, upper = np.maximum(degrees.lower - used, 0), degrees.upper - used
    groups = vertices.space.groups
    sums = upper.sum(keepdims=True) if groups is None else np.bincount(groups, upper)
    are_odd = (sums % 2 == 1) & degrees.may_fall_short.any()
    is_odd = are_odd if groups is None else are_odd[groups]
    if vertices.has_sides:
        (needed, asked), (room, offered) = map(vertices.sum_by_side, (lower, upper))
        at_fault = (needed - is_odd > offered) & (lower > 0)
        refuse(vertices, at_fault, "together need more edges than the other side can take")
        lower = np.where(asked == room, upper, lower)  # Exact degrees are solved sooner.
    return replace(
        degrees,
        lower=lower,
        upper=upper,
        may_fall_short=is_odd & (upper > 0),
        n_short=int(are_odd.sum()),
    )


def refuse(vertices: Vertices, at_fault: Booleans, reason: str) -> None:
    """Raise InfeasibleError if any vertex is at fault. Of two sides, it blames the first."""
    if not at_fault.any():
        return
    if (at_fault & ~vertices.is_second).any():
        at_fault = at_fault & ~vertices.is_second
    nodes = vertices.nodes.labels[np.sort(vertices.rows[at_fault])]
    kind = "nodes"
    if vertices.has_sides:
        kinds = ("sources", "targets") if vertices.nodes.directed else ("rows", "partners")
        kind = kinds[int(vertices.is_second[at_fault][0])]
    raise InfeasibleError(
        f"No b-matching exists, because these {kind} {reason}: {list_some(nodes)}.", nodes.tolist()
    )


def _from_distribution(distribution: DegreeDistribution, n_nodes: int) -> Degrees:
    if not distribution.as_prior:
        quantiles = distribution.quantiles(n_nodes)
        return Degrees(quantiles, quantiles, np.ones(n_nodes, dtype=bool), are_unassigned=True)
    probabilities = possible_degrees(distribution, n_nodes)
    lowest, highest = np.flatnonzero(probabilities)[[0, -1]]
    steps = np.minimum.accumulate(np.diff(np.log(probabilities[lowest:])))
    steps = np.concatenate([np.full(lowest, steps.max(initial=0)), steps])
    lower, upper = np.full(n_nodes, lowest), np.full(n_nodes, highest)
    return Degrees(lower, upper, np.zeros(n_nodes, dtype=bool), steps=steps)


def _check_order(lower: str, upper: str, crossed: Integers) -> None:
    if len(crossed):
        raise ValueError(
            f"{option(lower)} exceeds {option(upper)} for these nodes: {list_some(crossed)}."
        )
