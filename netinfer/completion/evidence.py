"""All the features of one network, for any of its edges that are known."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from netinfer.completion.attributes import AttributeModel
from netinfer.completion.features import degrees, paths, similar, table, walks
from netinfer.completion.features.base import Feature, Graph
from netinfer.completion.features.guesses import guesses
from netinfer.completion.inputs import Nodes
from netinfer.completion.training import find_seen_nodes
from netinfer.core.known import KnownRows
from netinfer.core.threads import in_threads
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import Batch, PairList

_LIST_SIZE = 2**14
_LEAST_SPREAD = 0.05
_OF_EDGES = (
    *(degrees.degrees, degrees.components, paths.paths, paths.directions),
    *(walks.long_walks, walks.low_rank),
)
_OF_SIMILAR_NODES = similar.smoothing, similar.votes, similar.nearest_with_edge, similar.ridge


@dataclass(frozen=True, eq=False)
class Evidence:
    """The `features`, of which the first `n_of_attributes` need no known edge of these nodes.

    The last `n_given` of those owe nothing to any edge, so they are the same in every fold.
    """

    features: Sequence[Feature]
    n_of_attributes: int
    n_given: int
    is_new: Booleans

    @cached_property
    def owners(self) -> Integers:
        """The feature that each column of `describe` is a view of."""
        return np.repeat(np.arange(len(self.features)), [each.n_views for each in self.features])

    @property
    def doubts(self) -> Floats:
        return np.array([each.doubt for each in self.features])

    @property
    def floors(self) -> Floats:
        """The least variance to penalise each feature by.

        One that is nearly constant would get a steep line, which would blow up its small change
        from a fold to the whole network. Those that change are logarithms, cosines or log-odds.
        """
        floors = _LEAST_SPREAD**2 * np.maximum(self.doubts, 1)
        floors[self.n_of_attributes - self.n_given : self.n_of_attributes] = 0
        return floors

    @cached_property
    def has_curves(self) -> bool:
        """Whether a first stage has learned from the columns of a table."""
        return any(isinstance(each, table.OfColumns) for each in self.features)

    def describe(self, pairs: Integers) -> Floats:
        """A row for each listed pair, and a column for each view of a feature."""
        values = np.empty((len(self.owners), len(pairs))).T
        for start in range(0, len(pairs), _LIST_SIZE):
            rows = slice(start, start + _LIST_SIZE)
            values[rows] = self.describe_batch(PairList(*pairs[rows].T))
        return values

    def describe_batch(self, pairs: Batch) -> Floats:
        """As `describe`. A grid's pairs go row by row."""
        shape = np.broadcast_shapes(pairs.first.shape, pairs.second.shape)
        values = np.empty((len(self.owners), *shape))
        for at, view in enumerate(_views(self.features, pairs)):
            values[at] = view
        return values.reshape(len(values), -1).T


class EvidenceSource:
    """Gives the evidence for any known edges, sharing what depends on the tables alone."""

    def __init__(self, nodes: Nodes, n_threads: int) -> None:
        self.nodes, self._given = nodes, [*table.given(nodes, n_threads)]
        sizes = nodes.space.shape[: len(nodes.similar)]
        self.likeness = similar.Likeness(nodes.similar, sizes) if any(nodes.similar) else None
        self._nearest: dict[tuple[AttributeModel, int], Any] = {}

    def nearest(self, model: AttributeModel, count: int, n_threads: int) -> Any:
        """Each node's nearest under a learned distance. The scan is large, so it runs once."""
        if (model, count) not in self._nearest:
            assert self.nodes.points is not None
            pairs, _ = model.distance(self.nodes.points).nearest(self.nodes.space, count, n_threads)
            self._nearest[model, count] = pairs.astype(np.int32)
        return self._nearest[model, count]

    def evidence(self, known: KnownRows, model: AttributeModel | None, n_threads: int) -> Evidence:
        units, is_new = self._units(known, model)
        of_attributes, *of_edges = in_threads(list, units, n_threads)
        features = [*chain(of_attributes, *of_edges)]
        return Evidence(features, len(of_attributes), len(self._given), is_new)

    def describe(
        self,
        known: KnownRows,
        model: AttributeModel | None,
        pairs: Integers,
        shares: Floats | float = 1.0,
    ) -> Floats:
        """As `evidence(...).describe(pairs)`, but holding only a few features at a time."""
        units, _ = self._units(known, model, shares)
        listed = PairList(*np.ascontiguousarray(pairs.T))
        return np.array([*_views(chain(*units), listed)], np.float64).T

    def _units(
        self, known: KnownRows, model: AttributeModel | None, shares: Floats | float = 1.0
    ) -> tuple[list[Iterator[Feature]], Booleans]:
        """Sets of features, which are not computed until they are read; and the new nodes."""
        points, likeness, is_new = self.nodes.points, self.likeness, ~find_seen_nodes(known)
        graph = Graph(known, guesses(known, is_new, likeness) if likeness else None, shares)
        learned = table.learned(graph, points, model) if points and model else ()
        units = [chain(learned, self._given), degrees.being_new(graph, is_new)]
        units += [unit(graph) for unit in _OF_EDGES]
        if likeness is not None:
            units += [unit(graph, likeness) for unit in _OF_SIMILAR_NODES]
        return units, is_new


def _views(features: Iterable[Feature], pairs: Batch) -> Iterator[Floats]:
    return (view for feature in features for view in feature.views(pairs))
