"""A network on its own terms, as a file or an object gives it, and its join to the nodes."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netinfer.core.errors import list_some, option
from netinfer.core.labels import are_row_numbers, unknown_labels
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import pair_keys, pairs_from_keys
from netinfer.core.types import AnyIntegers, Booleans, Floats, Integers, Labels, Numbers


@dataclass(eq=False, kw_only=True)
class Source:
    """What every form of a network says of its nodes.

    Attributes
    ----------
    nodes : (n,) array
        Every label, those without edges too. Only on different sides may two be equal.
    is_second : (n,) array of bool, or None
        If the network has two sides, which nodes are on the second.
    directed : bool or None
        None if the source does not say.
    by_position : bool
        The source has no labels, so its nodes are the rows of whatever it is joined to.
    is_text : bool
        The labels come from a file, whose 7 is also the node whose label is the number 7.
    has_every_node : bool
        An edge list may leave isolated nodes out.
    notes : list of str
        What was skipped or interpreted on the way here.
    """

    nodes: Labels
    is_second: Booleans | None = None
    directed: bool | None = None
    by_position: bool = False
    is_text: bool = False
    has_every_node: bool = True
    notes: list[str] = field(default_factory=list)

    def own_space(self, *, directed: bool = False) -> PairSpace:
        """The space of these nodes. It is directed if either the source or the caller says so."""
        if self.is_second is None:
            return PairSpace(self.nodes, directed or bool(self.directed))
        labels = self.nodes[np.argsort(self.is_second, kind="stable")]
        return PairSpace(labels, n_first=int(np.count_nonzero(~self.is_second)))

    def rows_in(self, space: PairSpace, name: str) -> tuple[Integers, Integers]:
        """Each node's row in `space`, as a pair's first end and as its second, or else -1."""
        if self.by_position:
            self._check_size(space, name)
        if self.by_position or (space.labels is self.nodes and space.n_first is None):
            return (np.arange(space.n_nodes),) * 2
        first, second = space.find(self.nodes, as_text=self.is_text)
        if self.is_second is not None:
            straight, crossed = (
                np.where(self.is_second, *sides) for sides in ((second, first), (first, second))
            )
            is_crossed = np.count_nonzero(crossed >= 0) > np.count_nonzero(straight >= 0)
            first = second = crossed if is_crossed else straight
        if len(self.nodes) and max(first.max(), second.max()) < 0:
            alike = not set(map(str, self.nodes)).isdisjoint(map(str, space.labels))
            advice = " One has numbers where the other has text: read both as text." * alike
            if self.is_text and (others := getattr(self, "other_columns", ())):
                advice += (
                    f" If two of the columns {list_some(others)} hold the nodes, name them with "
                    f"{option('source')} and {option('target')}."
                )
            raise ValueError(
                f"{name} names only nodes that do not exist: {list_some(self.nodes, 3)}. The nodes "
                f"are {list_some(space.labels, 3)}.{advice}"
            )
        return first, second

    def _check_size(self, space: PairSpace, name: str) -> None:
        own = self.own_space()
        if own.n_nodes != space.n_nodes or own.n_first not in (None, space.n_first):
            raise ValueError(
                f"{name} has shape {own.shape}, but these nodes need {space.shape}. To join by "
                "label, pass a data frame with the labels on both axes, or a list of pairs."
            )


@dataclass(eq=False, kw_only=True)
class Matrix(Source):
    """A value for every pair, or NaN. With two sides, rows are the first and columns the second."""

    values: Numbers

    def edge_table(self, *, zeros: bool = False) -> "EdgeTable":
        """The cells that are not blank, and not 0 unless `zeros`."""
        is_filled = self.values == self.values  # Unlike np.isnan, this takes Python integers.
        pairs = np.argwhere(is_filled if zeros else is_filled & (self.values != 0))
        weights = self.values[pairs[:, 0], pairs[:, 1]]
        if self.is_second is not None:
            pairs[:, 1] += len(self.values)
        shared = {name: getattr(self, name) for name in Source.__dataclass_fields__}
        return EdgeTable(**shared, pairs=pairs, weights=weights, is_filled=is_filled)


@dataclass(eq=False, kw_only=True)
class EdgeTable(Source):
    """Listed pairs, with their directions, repeats, loops and zeros.

    Attributes
    ----------
    pairs : (k, 2) array
        Positions in `nodes`.
    weights, ranks : (k,) arrays, or None
    is_known : (k,) array of bool, or None
        In a completed network, which pairs were known. The others were predicted.
    are_distances : bool
        The lowest weight is the best, and 0 is an edge like any other.
    spare : (k,) array, or None
        The only other column of numbers, which is the weight where weights are required.
    unclear_weights : str
        If there are several such columns, the question to ask where weights are required.
    other_columns : sequence
        The names of a frame's columns besides the ends, or of a graph's edge attributes.
    is_filled : array of bool, or None
        If the pairs come from a matrix, its cells that are not blank. Those not listed held 0.
    """

    pairs: AnyIntegers
    weights: Numbers | None = None
    ranks: Floats | None = None
    is_known: Booleans | None = None
    are_distances: bool = False
    spare: Numbers | None = None
    unclear_weights: str = ""
    other_columns: Sequence[object] = ()
    is_filled: Booleans | None = None

    @property
    def present(self) -> Booleans:
        """Which pairs are edges: those above 0 or, in a ranking, all, whatever their scores."""
        if self.weights is None or self.ranks is not None or self.are_distances:
            return np.ones(len(self.pairs), dtype=bool)
        return np.asarray(~(self.weights <= 0))

    @property
    def required_weights(self) -> Numbers | None:
        """The weights for a method that cannot do without."""
        if self.weights is None and self.unclear_weights:
            raise ValueError(self.unclear_weights)
        return self.spare if self.weights is None else self.weights

    def join(self, space: PairSpace, name: str) -> "Join":
        """The pairs as rows of `space`. Messages call the network `name`."""
        first, second = self.rows_in(space, name)
        if first is second:
            pairs = self.pairs.astype(np.int64, copy=False)
            pairs = pairs if are_row_numbers(first) else first[pairs]
        else:  # The source does not know the sides, so a pair may be reversed.
            source, target = self.pairs.T
            pairs = np.column_stack([first[source], second[target]])
            crossed = np.column_stack([first[target], second[source]])
            pairs = np.where((pairs < 0).any(axis=1, keepdims=True), crossed, pairs)
            is_within = (pairs < 0).any(axis=1)
            pairs[is_within] = np.maximum(first, second)[self.pairs[is_within]]
        return Join(self, space, name, pairs, (first, second))


@dataclass(frozen=True, eq=False)
class Join:
    """A table's pairs as rows of a space, with -1 for a label that no node has."""

    table: EdgeTable
    space: PairSpace
    name: str
    all_pairs: Integers
    rows: tuple[Integers, Integers]

    @cached_property
    def lines(self) -> Integers:
        """The line of the table behind each of `pairs`."""
        lines = np.flatnonzero(self._is_allowed)
        return np.repeat(lines, 2) if self._goes_both_ways else lines

    @cached_property
    def pairs(self) -> Integers:
        """The listed pairs that the space allows, in the table's order, repeats included."""
        pairs = self._of_pairs(self.all_pairs)
        if self._goes_both_ways:
            pairs[1::2] = pairs[::2, ::-1]
        return pairs

    @cached_property
    def present(self) -> Booleans:
        """Which of `pairs` are edges."""
        return self._of_pairs(self.table.present)

    @cached_property
    def edges(self) -> Integers:
        """The distinct edges, sorted."""
        return self.space.unique(self.pairs[self.present])

    @property
    def named(self) -> Booleans:
        """Which nodes of the space the table names."""
        named = np.zeros(self.space.n_nodes + 1, dtype=bool)
        named[np.concatenate(self.rows)] = True
        return named[:-1]

    @property
    def unmatched(self) -> Labels:
        """The table's labels that no node has."""
        return self.table.nodes[np.maximum(*self.rows) < 0]

    @cached_property
    def n_one_way(self) -> int:
        """How many edges lose their direction. A list with no pair both ways has none to lose."""
        if self.space.directed or self.space.n_first is not None or self.table.directed is False:
            return 0
        changes = self._arcs[1:] ^ self._arcs[:-1]
        n_returned = int(np.count_nonzero(changes == 1))
        n_one_way = len(self._arcs) - int(np.count_nonzero(changes == 0)) - 2 * n_returned
        return n_one_way if self.table.directed or n_returned else 0

    @cached_property
    def n_self_loops(self) -> int:
        return self._count(self._is_matched & (self.all_pairs[:, 0] == self.all_pairs[:, 1]))

    @property
    def barred(self) -> Integers:
        """The listed edges that the sides or the groups rule out."""
        is_barred = self._is_matched & ~self._is_allowed & self.table.present
        edges = self.all_pairs.compress(is_barred, axis=0)
        return np.asarray(edges[edges[:, 0] != edges[:, 1]])

    def describe(self) -> list[str]:
        """One sentence for each thing that the join left out or interpreted."""
        n_barred = len(self.barred)
        barrier = "within a side" if self.space.groups is None else "between groups"
        n_repeats = np.count_nonzero(self._arcs[1:] == self._arcs[:-1])
        sentences = {
            f"Labels that match no node: {list_some(self.unmatched)}. Edges left out with them: "
            f"{self._count(~self._is_matched):,}.": len(self.unmatched),
            f"One-way edges, taken as undirected: {self.n_one_way:,}.": self.n_one_way,
            f"Self-loops, left out: {self.n_self_loops:,}.": self.n_self_loops,
            f"Edges {barrier}, left out: {n_barred:,}.": n_barred,
            f"Repeated edges, counted once: {n_repeats:,}.": n_repeats,
        }
        return [sentence for sentence, applies in sentences.items() if applies]

    def describe_zeros(self) -> list[str]:
        """A note on the pairs of weight 0 or less, for a caller that ignores non-edges."""
        if self.table.is_filled is None and (count := np.count_nonzero(~self.present)):
            return [f"Pairs of weight 0 or less, left out: {count:,}."]
        return []

    def check(self) -> "Join":
        """For a caller with no summary: refuse unknown labels, and warn of lost directions."""
        if len(self.unmatched):
            raise unknown_labels(self.unmatched, self.space.labels, self.name)
        # The order within a listed pair means nothing, unless the list says so.
        table = self.table
        if (table.directed or table.by_position or table.is_filled is not None) and self.n_one_way:
            warnings.warn(
                f"{self.name} has {self.n_one_way:,} one-way edges, which were taken as "
                "undirected.",
                stacklevel=2,
            )
        return self

    def network(self) -> Network:
        """The edges by rank, else best weight first, else in the table's order."""
        table, pairs = self.table, _chosen(self.pairs, self.present)
        weights, places = (
            None if column is None else _chosen(self._of_pairs(column), self.present)
            for column in (table.weights, table.ranks)
        )
        scores = np.ones(len(pairs)) if weights is None else weights.astype(np.float64, copy=False)
        if places is None and weights is not None:
            places = scores if table.are_distances else -scores
        order = np.arange(len(pairs)) if places is None else _stable_order(places)
        # A repeated edge keeps its best place.
        keys = self._arcs >> 1
        if len(repeated := keys[1:][keys[1:] == keys[:-1]]):
            from pandas import Index

            is_suspect = np.zeros(self.space.n_nodes, dtype=bool)
            is_suspect[pairs_from_keys(repeated, self.space.n_nodes)] = True
            suspects = np.flatnonzero((is_suspect[pairs[:, 0]] & is_suspect[pairs[:, 1]])[order])
            is_repeat = Index(self.space.keys(pairs.take(order[suspects], axis=0))).duplicated()
            order = np.delete(order, suspects[is_repeat])
        network = Network(pairs.take(order, axis=0), scores[order], self.space)
        network.has_scores = weights is not None
        if table.is_known is not None:
            known = self.space.unique(self.pairs[self._of_pairs(table.is_known)])
            network.is_known = self.space.are_among(network.edges, known)
        return network

    def _of_pairs(self, column: NDArray[Any]) -> NDArray[Any]:
        """From a value for each line of the table, one for each of `pairs`."""
        if self._goes_both_ways:
            return column.take(self.lines, axis=0)
        return _chosen(column, self._is_allowed)

    @property
    def _goes_both_ways(self) -> bool:
        return self.space.directed and self.table.directed is False

    @cached_property
    def _arcs(self) -> Integers:
        """The listed edges' keys, sorted. A pair's two directions differ in the last bit."""
        edges = _chosen(self.pairs, self.present)
        arcs = pair_keys(edges, self.space.n_nodes)
        arcs *= 2
        arcs += edges[:, 0] < edges[:, 1]
        arcs.sort()
        return arcs

    @cached_property
    def _is_allowed(self) -> Booleans:
        return self._is_matched & self.space.allows(*self.all_pairs.T)

    @cached_property
    def _is_matched(self) -> Booleans:
        return (self.all_pairs[:, 0] >= 0) & (self.all_pairs[:, 1] >= 0)

    def _count(self, lines: Booleans) -> int:
        return int(np.count_nonzero(lines & self.table.present))


def _chosen(rows: NDArray[Any], is_chosen: Booleans) -> NDArray[Any]:
    """`rows[is_chosen]`, with no copy if that is all of them."""
    return rows if is_chosen.all() else rows.compress(is_chosen, axis=0)


def _stable_order(values: Floats) -> Integers:
    """A stable argsort, by way of NumPy's vectorised sort, which is several times as fast.

    Each value's last bits make room for its position. That leaves the true sort little to do.
    """
    mask = 2 ** len(values).bit_length() - 1
    keys = (values + 0.0).view(np.int64)  # The sum turns -0 into 0.
    np.bitwise_xor(keys, 2**63 - 1, out=keys, where=keys < 0)
    keys &= ~mask
    keys |= np.arange(len(values))
    keys.sort()
    keys &= mask
    return keys[np.argsort(values[keys], kind="stable")]
