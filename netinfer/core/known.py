"""What is known of a network: some edges, some non-edges, and the rest unknown."""

import warnings
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from netinfer.core.edge_table import Join
from netinfer.core.errors import InfeasibleError, quote
from netinfer.core.forms import from_pairs, join_network
from netinfer.core.labels import label_pairs
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import NO_PAIRS, degrees_of, pairs_from_keys
from netinfer.core.resources import require_memory
from netinfer.core.types import AnyIntegers, Booleans, Floats, Integers, Labels


class KnownPairs:
    """Known edges and non-edges: constraints for a solver, or training labels for a learner.

    Nodes are named by label when the table has labels, else by row number.

    Parameters
    ----------
    edges, non_edges : iterables of pairs
        Repeats do not matter. In a directed network a pair is (source, target), and in a two-mode
        one (first side, second side); otherwise its order does not matter. A data frame gives its
        columns `source` and `target`, or else its first two.
    surveyed : iterable of nodes
        Every pair of two of these nodes that is not in `edges` is a non-edge.
    respondents : iterable of nodes
        Every pair of one of these nodes with any other that is not in `edges` is a non-edge. In a
        directed network, that holds for the pairs that start at the respondent.

    Notes
    -----
    A label that both sides of a two-mode network use is surveyed on both, and a respondent on the
    first.

    Examples
    --------
    Nodes 0, 1 and 2 were surveyed, so 0 and 1 are known not to be linked.

    >>> known = KnownPairs([(0, 2)], surveyed=[0, 1, 2])
    >>> netinfer.match_points([[0], [1], [5], [6]], 1, known=known).edges.tolist()
    [[0, 2], [1, 3]]
    """

    def __init__(
        self,
        edges: Iterable[Any] = (),
        non_edges: Iterable[Any] = (),
        surveyed: Iterable[Any] = (),
        respondents: Iterable[Any] = (),
    ) -> None:
        self.edges = label_pairs(edges, "edges")
        self.non_edges = label_pairs(non_edges, "non_edges")
        self.surveyed = _listed_nodes(surveyed, "surveyed")
        self.respondents = _listed_nodes(respondents, "respondents")

    def __repr__(self) -> str:
        more = f", {len(self.respondents):,} respondents" if len(self.respondents) else ""
        return (
            f"<KnownPairs: {len(self.edges):,} edges, {len(self.non_edges):,} non-edges, "
            f"{len(self.surveyed):,} surveyed nodes{more}>"
        )


def _listed_nodes(nodes: Iterable[Any], name: str) -> Labels:
    if isinstance(nodes, str):
        raise TypeError(f"{name} must list nodes, but is the single string {nodes!r}.")
    if not np.iterable(nodes):
        raise TypeError(f"{name} must list nodes, but is {quote(nodes)}.")
    labels: Labels = np.fromiter(nodes, object)
    # True and False would pass for the nodes 1 and 0.
    if len(labels) and all(isinstance(label, bool | np.bool_) for label in labels):
        raise TypeError(
            f"{name} must list nodes, but is a mask of True and False. Pass X.index[mask], or "
            "np.flatnonzero(mask) for row numbers."
        )
    return labels


@dataclass(frozen=True, eq=False)
class KnownRows:
    """Known pairs by row number, checked. Pairs are canonical, sorted and distinct.

    The pairs of two surveyed nodes, and those of a respondent, are *covered*: they are non-edges
    unless `edges` has them. `non_edges` does not list them, so a survey takes O(n) memory.
    """

    space: PairSpace
    edges: Integers
    non_edges: Integers
    surveyed: Booleans
    respondents: Booleans
    #: Whether the edges came with weights that differ, which are not kept.
    had_weights: bool = False
    #: Whether the edges came from a two-mode network, although `space` has one side.
    had_sides: bool = False

    @classmethod
    def of(
        cls,
        space: PairSpace,
        edges: Integers = NO_PAIRS,
        non_edges: Integers = NO_PAIRS,
        surveyed: Booleans | bool = False,
        respondents: Booleans | bool = False,
    ) -> Self:
        """From pairs that are already canonical and sorted. One bool applies to every node."""
        marks = [np.full(space.n_nodes, each, dtype=bool) for each in (surveyed, respondents)]
        return cls(space, edges, non_edges, marks[0], marks[1])

    @property
    def n_nodes(self) -> int:
        return self.space.n_nodes

    @property
    def has_cover(self) -> bool:
        return bool(self.surveyed.any() or self.respondents.any())

    @cached_property
    def n_non_edges(self) -> int:
        """How many pairs are known non-edges, listed or covered."""
        if not self.has_cover:
            return len(self.non_edges)
        n_covered = self.space.count(self.covers, self.surveyed, self.respondents)
        return len(self.non_edges) + n_covered - int(self.covers(self.edges).sum())

    def require_one_side(self, name: str, advice: str) -> Self:
        """Refuse edges that would silently lose their sides."""
        if self.had_sides:
            raise ValueError(
                f"{name} is a two-mode network, but there is only one table of nodes. {advice} "
                "To ignore the sides, give the edges as a plain list of pairs."
            )
        return self

    def covers(self, pairs: AnyIntegers) -> Booleans:
        """Which pairs are non-edges unless they are listed as edges."""
        return self.covers_ends(*pairs.T)

    def covers_ends(self, first: AnyIntegers, second: AnyIntegers) -> Booleans:
        """As `covers`, for ends that broadcast against each other."""
        covered: Booleans = self.surveyed[first] & self.surveyed[second] | self.respondents[first]
        return covered if self.space.directed else covered | self.respondents[second]

    def count_partners(self, *, incoming: bool = False) -> Integers:
        """For each node, how many of its pairs are known: if directed, outgoing or `incoming`."""
        ends = slice(None, None, -1 if incoming else 1)
        listed = np.vstack([self.edges[~self.covers(self.edges)], self.non_edges])[:, ends]
        covered = self.space.count_by_node(
            lambda pairs: self.covers(pairs[:, ends]), self.surveyed, self.respondents
        )
        return covered + degrees_of(listed[:, :1] if self.space.directed else listed, self.n_nodes)

    def has_known_pair(self) -> Booleans:
        """Which nodes are an end of any known edge or non-edge."""
        return self.count_partners() + self.count_partners(incoming=True) > 0

    def degree_range(self, *, incoming: bool = False) -> tuple[Integers, Integers]:
        """The fewest and the most edges that each node can end with; see `count_partners`."""
        ends = self.edges[:, int(incoming)] if self.space.directed else self.edges
        fewest = degrees_of(ends, self.n_nodes)
        n_pairs = self.space.count_by_node(lambda pairs: np.ones(len(pairs), dtype=bool))
        return fewest, fewest + n_pairs - self.count_partners(incoming=incoming)

    def status(self, pairs: Integers) -> Floats:
        """For each pair: 1 for an edge, 0 for a non-edge, NaN if unknown or not in the space."""
        status = np.where(self.covers(pairs) & self.space.allows(*pairs.T), 0.0, np.nan)
        status[self.space.are_among(pairs, self.non_edges)] = 0
        status[self.space.are_among(pairs, self.edges)] = 1
        return status

    def has_status(self, keys: Integers, status: float) -> Booleans:
        """Which of the pairs with these keys have that `status`, in little memory."""
        parts = np.array_split(keys, len(keys) // 2**21 + 1)
        found = (self.status(pairs_from_keys(part, self.n_nodes)) for part in parts)
        return np.concatenate([np.isclose(each, status, equal_nan=True) for each in found])

    def unknown_part(self, network: Network) -> Network:
        """The edges of a network on these nodes that were not known, in their order."""
        is_new = np.isnan(self.status(network.edges))
        return Network(network.edges[is_new], network.scores[is_new], network.space)

    def marked(self, network: Network) -> Network:
        """A network on these nodes, with `is_known` set if it holds any known edge."""
        if (is_known := self.status(network.edges) == 1).any():
            network = copy(network)
            network.is_known = is_known
        return network

    def covering(
        self, surveyed: Booleans | bool = False, respondents: Booleans | bool = False
    ) -> Self:
        """The same pairs, with more nodes surveyed or more respondents."""
        known = replace(
            self, surveyed=self.surveyed | surveyed, respondents=self.respondents | respondents
        )
        return replace(known, non_edges=self.non_edges[~known.covers(self.non_edges)])

    def take(self, rows: Integers) -> "KnownRows":
        """What is known among some nodes, numbered as listed. See `PairSpace.take`."""
        position = np.full(self.n_nodes, -1)
        position[rows] = np.arange(len(rows))
        return self.moved(self.space.take(rows), position)

    def moved(self, space: PairSpace, position: Integers) -> "KnownRows":
        """What is known in another space, in which each node has a `position`, or else -1."""
        edges, non_edges = (
            space.unique(pairs[(pairs.min(axis=1) >= 0) & space.allows(*pairs.T)])
            for pairs in (position[self.edges], position[self.non_edges])
        )
        # The spare last place takes the nodes at -1.
        surveyed, respondents = np.zeros((2, space.n_nodes + 1), dtype=bool)
        surveyed[position], respondents[position] = self.surveyed, self.respondents
        if space.n_nodes > np.count_nonzero(position >= 0) and self.respondents.any():
            return self.listed().moved(space, position)  # A respondent must not cover new nodes.
        return replace(
            self,
            space=space,
            edges=edges,
            non_edges=non_edges,
            surveyed=surveyed[:-1],
            respondents=respondents[:-1],
        )

    def listed(self, nodes: Booleans | bool = False) -> Self:
        """The same knowledge, with the non-edges of the respondents and of `nodes` listed."""
        expanded = np.flatnonzero(self.respondents | (self.surveyed & nodes))
        if not len(expanded):
            return self
        require_memory(
            100 * len(expanded) * self.n_nodes,
            f"Listing the pairs of {len(expanded):,} surveyed nodes or respondents",
            "Use a part of the network.",
        )
        pairs = np.stack(np.meshgrid(expanded, np.arange(self.n_nodes)), axis=-1).reshape(-1, 2)
        pairs = np.vstack([pairs, pairs[:, ::-1]]) if self.space.directed else pairs
        non_edges = self.space.unique(np.vstack([self.non_edges, pairs[self.status(pairs) == 0]]))
        nobody = np.zeros(self.n_nodes, dtype=bool)
        uncovered = replace(self, non_edges=non_edges, surveyed=nobody, respondents=nobody)
        return uncovered.covering(self.surveyed & np.logical_not(nodes))

    def without(self, hidden: Booleans) -> Self:
        """What would be known if nothing were known of the `hidden` nodes."""
        known = self.listed()
        edges, non_edges = (
            pairs[~hidden[pairs].any(axis=1)] for pairs in (known.edges, known.non_edges)
        )
        return replace(known, edges=edges, non_edges=non_edges, surveyed=known.surveyed & ~hidden)

    def by_label(self) -> KnownPairs:
        """The same knowledge, as a user would give it."""
        labels, known = self.space.labels, self
        if self.space.n_first is not None and len(set(labels.tolist())) < len(labels):
            known = self.listed(True)  # A label alone would not say which side.
        parts = known.edges, known.non_edges, known.surveyed, known.respondents
        return KnownPairs(*(labels[part] for part in parts))


def resolve_known(
    y: object, space: PairSpace, name: str = "y", *, forces_edges: bool = False
) -> KnownRows:
    """Check `y` against the nodes. It is None, `KnownPairs`, or a network in any form.

    A matrix states its non-edges with 0, and NaN leaves a pair unknown. A form that lists only
    edges leaves every other pair unknown, but for those that it gives a weight of 0.

    An edge that `space` rules out is left out with a warning or, if `y` `forces_edges`, refused.
    """
    if y is None:
        return KnownRows.of(space)
    if isinstance(y, KnownRows):
        if y.n_nodes != space.n_nodes:
            raise ValueError(f"{name} is about {y.n_nodes:,} nodes, not {space.n_nodes:,}.")
        return y
    known, join = join_known(y, space, name)
    if isinstance(y, KnownPairs) and join.n_self_loops:
        is_loop = join.table.present & (join.all_pairs[:, 0] == join.all_pairs[:, 1])
        node = space.labels[join.all_pairs[is_loop][0, 0]]
        raise ValueError(f"{name} joins {quote(node)} to itself; graphs have no loops.")
    if join.table.is_filled is not None:
        _check_matrix(join)
    join.check()
    if len(barred := join.barred):
        problem = f"{space.name(*barred[0])}, which the groups or sides rule out"
        if forces_edges:
            raise InfeasibleError(f"{name} forces {problem}.", space.labels[barred[0]].tolist())
        warnings.warn(f"{name} has {problem}. Such edges, left out: {len(barred):,}.", stacklevel=2)
    return known


def edges_of(network: object, space: PairSpace, name: str) -> Integers:
    """The sorted edges of `KnownPairs`, or of a network in any form."""
    if isinstance(network, KnownPairs | KnownRows):
        return resolve_known(network, space, name).edges
    return join_network(network, name, space).check().edges


def join_known(
    y: object, space: PairSpace, name: str, *, is_whole: bool = False
) -> tuple[KnownRows, Join]:
    """What a network says of the nodes, and its join to them, which may have left things out.

    A network that `is_whole` lacks no edge, unless it is `KnownPairs` or has blank cells.
    """
    if isinstance(y, KnownPairs):
        return _from_pairs(y, space, name)
    join = join_network(y, name, space)
    if join.table.is_filled is not None:
        known = _from_matrix(join, is_whole)
    elif is_whole:
        known = KnownRows.of(space, join.edges, surveyed=True)
    else:
        zeros = space.unique(join.pairs[~join.present])
        known = KnownRows.of(space, join.edges, zeros[~space.are_among(zeros, join.edges)])
    weights = np.ones(0) if join.table.weights is None else join.table.weights[join.table.present]
    had_weights = bool((weights != weights[:1]).any())
    # A matrix whose axes differ may be just a block of a network of one side.
    has_sides = join.table.is_second is not None and join.table.is_filled is None
    had_sides = has_sides and space.n_first is None
    return replace(known, had_weights=had_weights, had_sides=had_sides), join


def _from_pairs(y: KnownPairs, space: PairSpace, name: str) -> tuple[KnownRows, Join]:
    # As loops of weight 0, the surveyed nodes and respondents go through the same join.
    nodes = np.concatenate([y.surveyed, y.respondents])
    parts = [part for part in (y.edges, y.non_edges, np.column_stack([nodes, nodes])) if len(part)]
    dtype = None if all(part.dtype.kind == "i" for part in parts) else object
    pairs = np.concatenate(parts or [NO_PAIRS], dtype=dtype)
    table = from_pairs(pairs, name, weights=1.0 * (np.arange(len(pairs)) < len(y.edges)))
    n_listed = len(pairs) - len(nodes)
    listed = replace(table, pairs=table.pairs[:n_listed], weights=table.present[:n_listed])
    join = listed.join(space, name)
    first, second = (rows[table.pairs[n_listed:, 0]] for rows in join.rows)
    surveyed, respondents = np.zeros((2, space.n_nodes + 1), dtype=bool)
    surveyed[first[: len(y.surveyed)]] = surveyed[second[: len(y.surveyed)]] = True
    respondents[np.where(first < 0, second, first)[len(y.surveyed) :]] = True
    non_edges = space.unique(join.pairs[~join.present])
    for pair in non_edges[space.are_among(non_edges, join.edges)][:1]:
        raise ValueError(
            f"{name} is contradictory: {space.name(*pair)} is both an edge and a non-edge."
        )
    known = KnownRows.of(space, join.edges, non_edges)
    return known.covering(surveyed[:-1], respondents[:-1]), join


def _from_matrix(join: Join, is_whole: bool) -> KnownRows:
    space, is_filled = join.space, join.table.is_filled
    assert is_filled is not None
    if is_filled.all():
        return KnownRows.of(space, join.edges, surveyed=is_whole or join.named)
    first, second = (np.arange(space.n_nodes)[side] for side in space.sides)
    is_known = np.zeros((len(first), len(second)), dtype=bool)
    if is_whole:
        is_known[~join.named[first]] = is_known[:, ~join.named[second]] = True
    down = np.arange(len(is_filled))
    across = np.arange(len(join.table.nodes))[-is_filled.shape[1] :]
    # One triangle may speak for both, unless pairs have a direction.
    readings = [(down, across, is_filled), (across, down, is_filled.T)]
    for sources, targets, cells in readings[: 1 if space.directed else 2]:
        rows, columns = join.rows[0][sources], join.rows[1][targets] - second[0]
        are_rows, are_columns = (rows >= 0) & (rows < len(first)), columns >= 0
        is_known[np.ix_(rows[are_rows], columns[are_columns])] |= cells[are_rows][:, are_columns]
    is_pair = space.allows(first[:, None], second)
    is_known &= is_pair

    # A fully known block is a survey, and must behave as KnownPairs(surveyed=...) does.
    surveyed = np.zeros(space.n_nodes, dtype=bool)
    surveyed[first] |= is_known.any(axis=1)
    surveyed[second] |= is_known.any(axis=0)
    if (is_known == np.outer(surveyed[first], surveyed[second]) & is_pair).all():
        return KnownRows.of(space, join.edges, surveyed=surveyed)
    is_known[join.edges[:, 0], join.edges[:, 1] - second[0]] = False
    non_edges = np.argwhere(is_known & (space.directed | (first[:, None] < second)))
    non_edges[:, 1] += second[0]
    return KnownRows.of(space, join.edges, non_edges)


def _check_matrix(join: Join) -> None:
    table, space = join.table, join.space
    assert table.weights is not None
    assert table.is_filled is not None
    weights = table.weights[join.lines]
    for at in np.flatnonzero((weights < 0) | (weights == np.inf))[:1]:
        raise ValueError(
            f"{join.name} must hold 1 or a weight (edge), 0 (non-edge) or NaN (unknown), but "
            f"holds {weights[at]:g} for {space.name(*join.pairs[at])}."
        )
    if space.directed or table.is_second is not None:
        return
    is_zero = table.is_filled.copy()
    is_zero[tuple(table.pairs[table.present].T)] = False
    for pair in join.pairs[join.present & is_zero[tuple(table.pairs[join.lines].T[::-1])]][:1]:
        raise ValueError(
            f"{join.name} is contradictory: it is not symmetric, so {space.name(*pair)} is both "
            "an edge and a non-edge. Where edges have a direction, pass directed=True if this "
            "method takes it, or else make the matrix symmetric."
        )
