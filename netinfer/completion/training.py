"""Which of the known pairs to learn from, and which nodes are known well."""

from dataclasses import dataclass, field, replace

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.pairs import NO_PAIRS, degrees_of
from netinfer.core.surveys import fair_sample
from netinfer.core.types import Booleans, Integers


@dataclass(frozen=True, eq=False)
class TrainingPairs:
    """Known pairs among which edges are as common as they are in the network.

    Attributes
    ----------
    known : KnownRows
    is_edge_list : bool
        The non-edges were not stated: they are the unlisted pairs of the covered nodes.
    covers_named_only : bool
        The list is taken to cover just the nodes that have an edge in it.
    ruled_out : (k, 2) array
        Non-edges that were listed beside it, and so are not among the edges that it lacks.
    """

    known: KnownRows
    is_edge_list: bool = False
    covers_named_only: bool = False
    ruled_out: Integers = field(default_factory=lambda: NO_PAIRS)

    @staticmethod
    def from_known(known: KnownRows, new_nodes: bool) -> "TrainingPairs":
        """A fair sample if `known` holds one, and else its edges as a plain list."""
        if (sample := fair_sample(known)) is not None:
            return TrainingPairs(_with_respondents(sample))
        is_covered = degrees_of(known.edges, known.n_nodes) > 0
        if not new_nodes:
            is_covered = in_group_with_edges(known)  # A group with no edge is all new.
        listed = KnownRows.of(known.space, known.edges, surveyed=is_covered)
        return TrainingPairs(listed, True, new_nodes, known.non_edges)

    def without_nodes(self, hidden: Booleans) -> KnownRows:
        """What would be known if the `hidden` nodes had been neither surveyed nor respondents."""
        known = self.known
        rest = KnownRows.of(known.space).covering(
            known.surveyed & ~hidden, known.respondents & ~hidden
        )
        edges, non_edges = (
            pairs[~hidden[pairs].any(axis=1) | rest.covers(pairs)]
            for pairs in (known.edges, known.non_edges)
        )
        if self.covers_named_only:
            rest = replace(rest, surveyed=degrees_of(edges, known.n_nodes) > 0)
        return replace(rest, edges=edges, non_edges=non_edges)

    def without_pairs(self, hidden: Integers) -> KnownRows:
        """What would be known if these pairs had not been listed."""
        known = self.known
        edges, non_edges = (
            pairs[~known.space.are_among(pairs, hidden)] for pairs in (known.edges, known.non_edges)
        )
        return replace(known, edges=edges, non_edges=non_edges)


def in_group_with_edges(known: KnownRows) -> Booleans:
    """The nodes whose group has a known edge. Without groups, all nodes are one group."""
    groups = np.zeros(known.n_nodes, int) if known.space.groups is None else known.space.groups
    return np.isin(groups, groups[known.edges])


def find_seen_nodes(known: KnownRows) -> Booleans:
    """The nodes of which enough is known to judge them by their own edges. The others are *new*.

    Where there are respondents, a node that others merely named counts as new.
    """
    if known.respondents.any():
        return known.respondents | known.surveyed
    shares = known.count_partners() + known.count_partners(incoming=True)
    shares = shares / np.maximum(_count_possible(known), 1)
    if not shares.any():
        return np.zeros(known.n_nodes, dtype=bool)
    sides = (shares[side] for side in known.space.sides[: 1 + bool(known.space.n_first)])
    return np.concatenate([side >= np.median(side[side > 0]) / 4 for side in sides])


def _count_possible(known: KnownRows) -> Integers:
    return known.space.count_by_node(lambda pairs: np.ones(len(pairs), dtype=bool))


def _with_respondents(known: KnownRows) -> KnownRows:
    """The same pairs in one form, whether respondents were named or their pairs were listed."""
    n_known, space = known.count_partners(), known.space
    is_whole = (n_known == _count_possible(known)) & (n_known > 0)
    if space.n_first is not None:
        is_first = np.arange(known.n_nodes) < space.n_first
        # Respondents on one side are a survey of them and of all the other side.
        for side in is_first, ~is_first:
            if known.respondents.any() and not ((known.respondents | known.surveyed) & ~side).any():
                everyone = known.respondents | ~side
                return KnownRows.of(space, known.edges, known.non_edges).covering(everyone)
        return known
    if known.has_cover or is_whole.all():
        return known
    listed = known.covering(respondents=is_whole)
    return known if len(listed.non_edges) else listed
