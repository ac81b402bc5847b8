"""The undirected graph on which a problem is solved, and the way to it from the caller's nodes.

A directed network is solved as a two-mode one, with a source and a target vertex for each node.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from netinfer.core.errors import InfeasibleError
from netinfer.core.known import KnownRows
from netinfer.core.labels import are_row_numbers
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import NO_PAIRS
from netinfer.core.types import AnyIntegers, Booleans, Indices, Integers


@dataclass(frozen=True, eq=False)
class Vertices:
    """Vertices are sorted by side, then by group, then in label order.

    So the rows' order cannot break a tie, and the partners of a vertex are one run of numbers.

    Attributes
    ----------
    nodes : PairSpace
        The caller's nodes.
    space : PairSpace
        The vertices. It is never directed.
    ends : array of int
        Each vertex's row among `nodes`, plus their number if it is a target.
    """

    nodes: PairSpace
    space: PairSpace
    ends: Integers

    @classmethod
    def of(cls, nodes: PairSpace, is_second: Booleans | None = None) -> Self:
        """The vertices of these nodes. `is_second` gives sides to nodes that are not sorted so."""
        space, ends = nodes, np.arange(nodes.n_nodes)
        if is_second is None and nodes.is_plain and are_row_numbers(nodes.labels):
            return cls(nodes, space, ends)
        if is_second is not None:
            ends = np.argsort(is_second, kind="stable")
            space = replace(nodes.take(ends), n_first=int(np.count_nonzero(~is_second)))
        order = space.label_order()
        space, ends = space.take(order), ends[order]
        if space.groups is not None:
            # A group's code may follow the rows' order, and the place of its first label does not.
            _, firsts, codes = np.unique(space.groups, return_index=True, return_inverse=True)
            space = replace(space, groups=np.argsort(np.argsort(firsts))[codes])
            order = np.argsort(cls(nodes, space, ends).cells, kind="stable")
            space, ends = space.take(order), ends[order]
        if nodes.directed:
            twice = space.take(np.tile(np.arange(len(ends)), 2))
            space = replace(twice, directed=False, n_first=len(ends))
            ends = np.concatenate([ends, ends + len(ends)])
        return cls(nodes, space, ends)

    def __len__(self) -> int:
        return len(self.ends)

    @property
    def has_sides(self) -> bool:
        return self.space.n_first is not None

    @cached_property
    def are_rows(self) -> bool:
        """Whether the vertices are numbered as their ends are."""
        return are_row_numbers(self.ends)

    @cached_property
    def rows(self) -> Integers:
        """Each vertex's row among the nodes."""
        return self.ends % self.nodes.n_nodes if self.nodes.directed else self.ends

    @cached_property
    def of_ends(self) -> Integers:
        """The inverse of `ends`."""
        return np.argsort(self.ends)

    @cached_property
    def is_second(self) -> Booleans:
        return np.arange(len(self)) >= int(self.space.sides[0].stop)

    @cached_property
    def groups(self) -> Integers:
        return np.zeros_like(self.ends) if self.space.groups is None else self.space.groups

    @cached_property
    def cells(self) -> Integers:
        """A number for each group on each side, which never falls."""
        return self.groups + len(self) * self.is_second

    @cached_property
    def partners(self) -> Indices:
        """For each vertex, the start and the stop of those that it could be paired with."""
        wanted = self.groups + len(self) * (~self.is_second & self.has_sides)
        return np.searchsorted(self.cells, wanted[:, None] + [0, 1]).astype(np.int32)

    @property
    def n_partners(self) -> Indices:
        return self.partners[:, 1] - self.partners[:, 0]

    def sum_by_side(self, values: Integers) -> tuple[Integers, Integers]:
        """For each vertex, the sum over its side of its group, and that over its partners."""
        sums = np.concatenate([[0], np.cumsum(values)])
        own = np.searchsorted(self.cells, self.cells[:, None] + [0, 1])
        return np.diff(sums[own])[:, 0], np.diff(sums[self.partners])[:, 0]

    def pairs(self, pairs: AnyIntegers) -> AnyIntegers:
        """Pairs of nodes as pairs of vertices."""
        if self.nodes.directed:
            pairs = pairs + np.array([0, self.nodes.n_nodes])
        return pairs if self.are_rows else self.of_ends[pairs]

    def edges(self, pairs: Integers) -> Integers:
        """Pairs of vertices as pairs of nodes."""
        if self.nodes.directed:
            return self.rows[self.space.canonical(pairs)]
        return pairs if self.are_rows else self.rows[pairs]

    def name(self, pair: Iterable[int]) -> str:
        """Two vertices, as a message should name them."""
        return self.nodes.name(*self.nodes.canonical(self.edges(np.array([[*pair]])))[0])

    def known(self, known: KnownRows) -> KnownRows:
        """What is known of the nodes, as it bears on the vertices."""
        if self.are_rows and self.space.is_plain:
            return replace(known, space=self.space)
        space, edges, non_edges = self.space, NO_PAIRS, NO_PAIRS
        if len(known.edges) or len(known.non_edges):
            edges, non_edges = (
                space.unique(self.pairs(pairs)) for pairs in (known.edges, known.non_edges)
            )
            edges, non_edges = (pairs[space.allows(*pairs.T)] for pairs in (edges, non_edges))
        respondents = known.respondents[self.rows] & (self.ends < self.nodes.n_nodes)
        return KnownRows(space, edges, non_edges, known.surveyed[self.rows], respondents)

    def constraints(self, known: KnownRows) -> KnownRows:
        """As `known`, for pairs to force or forbid. A node is never its own target."""
        for pair in known.edges[~self.space.allows(*self.pairs(known.edges).T)][:1]:
            raise InfeasibleError(
                f"known forces {self.nodes.name(*pair)}, which the groups or sides rule out.",
                self.nodes.labels[pair].tolist(),
            )
        known = self.known(known)
        if not self.nodes.directed:
            return known
        loops = np.arange(len(self)).reshape(2, -1).T
        non_edges = self.space.unique(np.vstack([known.non_edges, loops]))
        return replace(known, non_edges=non_edges).covering()
