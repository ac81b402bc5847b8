"""Which of the known pairs to learn from, and a sample of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.pairs import are_among, count_pairs, degrees_of
from netinfer.core.surveys import fair_sample
from netinfer.core.types import Booleans, Floats, Integers

_NON_EDGES_PER_EDGE = 3
_FEW_NON_EDGES = 30_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Known pairs and their outcomes. Each pair stands for `counts` pairs like it."""

    pairs: Integers
    linked: Booleans
    counts: Floats

    def __getitem__(self, which: Booleans | Integers) -> "Sample":
        return Sample(self.pairs[which], self.linked[which], self.counts[which])

    def __len__(self) -> int:
        return len(self.pairs)

    @staticmethod
    def of(edges: Integers, non_edges: Integers, non_edge_counts: Floats | float) -> "Sample":
        pairs = np.vstack([edges, non_edges])
        counts = np.ones(len(pairs))
        counts[len(edges) :] = non_edge_counts
        return Sample(pairs, np.arange(len(pairs)) < len(edges), counts)

    @staticmethod
    def join(parts: Sequence["Sample"]) -> "Sample":
        fields = zip(*((part.pairs, part.linked, part.counts) for part in parts), strict=True)
        return Sample(*map(np.concatenate, fields))

    def touches(self, nodes: Booleans) -> Booleans:
        """Which pairs have an end among the marked nodes."""
        return np.asarray(nodes[self.pairs[:, 0]] | nodes[self.pairs[:, 1]])

    def totals(self, values: Floats | float, n_nodes: int) -> Floats:
        """For each node, the sum of `values` over all the pairs that its own stand for."""
        by_end = np.repeat(self.counts * values, 2)
        return np.bincount(self.pairs.ravel(), by_end, n_nodes).astype(np.float64)

    def at_most(self, size: int) -> "Sample":
        """Evenly spaced pairs, if there are more than `size`."""
        return self if len(self) <= size else self[np.arange(size) * len(self) // size]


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
    """

    known: KnownRows
    is_edge_list: bool = False
    covers_named_only: bool = False

    @staticmethod
    def from_known(known: KnownRows, new_nodes: bool) -> "TrainingPairs":
        """A fair sample if `known` holds one, and else its edges as a plain list."""
        if not len(known.edges):
            raise ValueError(
                "No edge is known, so there is nothing to learn from. To infer a network from "
                "attributes alone, use NetHSIC or match_points."
            )
        if (sample := fair_sample(known)) is not None:
            return TrainingPairs(sample)
        if new_nodes:
            training = TrainingPairs._of_named_nodes(known)
        else:
            training = TrainingPairs(
                KnownRows.of(known.space, known.edges, surveyed=True), is_edge_list=True
            )
        if not training.known.n_non_edges:
            raise ValueError(
                "The nodes that have a known edge are all linked to each other, so there is no "
                "non-edge to learn from. Give more edges, or the nodes that were surveyed."
            )
        return training

    @staticmethod
    def _of_named_nodes(known: KnownRows) -> "TrainingPairs":
        known = KnownRows.of(
            known.space, known.edges, surveyed=degrees_of(known.edges, known.n_nodes) > 0
        )
        return TrainingPairs(known, is_edge_list=True, covers_named_only=True)

    def without(self, hidden: Booleans) -> "TrainingPairs":
        """What would be known if nothing were known of the `hidden` nodes."""
        known = self.known.without(hidden)
        if self.covers_named_only:
            return TrainingPairs._of_named_nodes(known)
        return replace(self, known=known)

    def sample(self, rng: np.random.Generator) -> Sample:
        """Every edge, and a uniform sample of the non-edges."""
        known = self.known
        wanted = max(_FEW_NON_EDGES, _NON_EDGES_PER_EDGE * len(known.edges))
        share = min(1.0, wanted / known.n_non_edges)
        surveyed = np.flatnonzero(known.surveyed)
        n_pairs = count_pairs(len(surveyed))
        places = np.sort(rng.choice(n_pairs, round(share * n_pairs), replace=False, shuffle=False))
        row_starts = np.cumsum(np.arange(len(surveyed)))
        higher = np.searchsorted(row_starts, places, side="right")
        drawn = surveyed[np.column_stack([places - row_starts[higher - 1], higher])]
        is_edge = are_among(drawn, known.edges, known.n_nodes)
        listed = known.non_edges[rng.random(len(known.non_edges)) < share]
        return Sample.of(known.edges, np.vstack([drawn[~is_edge], listed]), 1 / share)


def find_seen_nodes(known: KnownRows) -> Booleans:
    """The nodes of which enough is known to judge them by their edges. The others are *new*."""
    n_known = known.count_partners()
    if not n_known.any():
        return n_known > 0
    return np.asarray(n_known >= np.median(n_known[n_known > 0]) / 4)
