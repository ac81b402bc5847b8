"""The pairs to score: a reference network, joined to the nodes and narrowed to a part."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from netinfer.core.edge_table import Join
from netinfer.core.errors import list_some
from netinfer.core.forms import join_network
from netinfer.core.known import KnownPairs, KnownRows, join_known, resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class Reference:
    """What is true of the pairs that are scored: those that `whole` knows and `excluded` does not.

    Surveys are counted, never listed, so that this takes O(n) beyond the listed pairs.
    """

    whole: KnownRows
    excluded: KnownRows
    join: Join
    #: The nodes that are taken as isolated because the reference never names them.
    unnamed: tuple[object, ...] = ()

    @property
    def space(self) -> PairSpace:
        return self.whole.space

    @cached_property
    def edges(self) -> Integers:
        return self.whole.edges[np.isnan(self.excluded.status(self.whole.edges))]

    @cached_property
    def n_pairs(self) -> int:
        """How many pairs are scored."""
        return self.space.count(self.covers, *self.marks) + int(self.exceptions[1].sum())

    @property
    def marks(self) -> list[Booleans]:
        """What `covers` knows of each node."""
        whole, excluded = self.whole, self.excluded
        return [whole.surveyed, whole.respondents, excluded.surveyed, excluded.respondents]

    @cached_property
    def exceptions(self) -> tuple[Integers, Integers]:
        """The pairs that are scored though not covered (+1), and covered but not scored (−1)."""
        parts = (self.whole, self.excluded)
        listed = self.space.unique(np.vstack([p for k in parts for p in (k.edges, k.non_edges)]))
        signs = ~np.isnan(self.status(listed)) * 1 - self.covers(listed)
        return listed[signs != 0], signs[signs != 0]

    def covers(self, pairs: Integers) -> Booleans:
        """Which pairs are scored, but for the `exceptions`."""
        return self.whole.covers(pairs) & ~self.excluded.covers(pairs)

    def status(self, pairs: Integers) -> Floats:
        """For each pair: 1 for an edge, 0 for a non-edge, NaN if it is not scored."""
        return np.where(np.isnan(self.excluded.status(pairs)), self.whole.status(pairs), np.nan)

    def describe(self) -> list[str]:
        """One sentence for each thing that the join did."""
        sentences = self.join.describe()
        if self.unnamed:
            sentences.append(f"Nodes never named, scored as isolated: {list_some(self.unnamed)}.")
        if self.unnamed or self.whole.surveyed.all():
            sentences += self.join.describe_zeros()
        if n_denied := np.count_nonzero(self.excluded.status(self.whole.edges) == 0):
            sentences.append(f"Edges that were given as known non-edges, not scored: {n_denied:,}.")
        return [f"Reference: {sentence}" for sentence in sentences]


def join_reference(
    reference: Any, space: PairSpace, pairs: Any = None, exclude: Any = None
) -> Reference:
    """Match `reference` to the nodes. Only `pairs` are to be scored, and none in `exclude`.

    A `Reference` is taken to be joined to these nodes already.
    """
    if not isinstance(reference, Reference):
        whole, join = join_known(reference, space, "The reference", is_whole=True)
        unnamed = () if isinstance(reference, KnownPairs) else space.labels[~join.named].tolist()
        reference = Reference(whole, KnownRows.of(space), join, tuple(unnamed))
    space = reference.space
    if pairs is not None:
        chosen = space.unique(join_network(pairs, "pairs", space).check().pairs)
        status = reference.status(chosen)
        whole = KnownRows.of(space, chosen[status == 1], chosen[status == 0])
        reference = replace(reference, whole=whole)
    if exclude is not None:
        reference = replace(reference, excluded=resolve_known(exclude, space, "exclude"))
    joined: Reference = reference
    return joined
