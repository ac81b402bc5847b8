"""What the attributes alone say of a pair."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
from scipy import sparse

from netinfer.completion.attributes import AttributeModel, Curves
from netinfer.completion.features.base import Computed, Feature, Graph, Product, entry
from netinfer.completion.geometry import Distance, Points, ranks_of
from netinfer.completion.inputs import Nodes
from netinfer.completion.pair_table import PairTable
from netinfer.core.types import Floats
from netinfer.decoding.batches import Batch, in_pieces
from netinfer.decoding.correlations import Relatedness

TOGETHER = "all columns together"
_MOST_LANDMARKS, _NEIGHBORS_IN_RADIUS = 512, 4
_N_NEAREST = 12


@dataclass(frozen=True, eq=False)
class OfColumns(Feature):
    """The first stage's likeness or, at some `ends`, its popularity: a sum over the columns."""

    curves: Curves
    ends: tuple[int, ...] = ()
    # These are log-odds already, and were fitted under a penalty of their own.
    doubt: ClassVar[float] = 0.03

    @property
    def n_views(self) -> int:
        return len(self.ends) or 1

    def views(self, pairs: Batch) -> list[Floats]:
        nodes = pairs.first, pairs.second
        by_end = [self.curves.popularity[end, nodes[end]] for end in self.ends]
        return by_end or [self.curves.likeness(pairs)]

    def parts(self, pairs: Batch) -> dict[int, list[Floats]]:
        """The `views` of each column alone."""
        nodes = pairs.first, pairs.second
        return {
            at: [term.popularity[end, nodes[end]] for end in self.ends] or [term.likeness(pairs)]
            for at, term in self.curves.terms.items()
        }


def learned(graph: Graph, points: Points, model: AttributeModel) -> Iterator[Feature]:
    """A distance and the radii around its ends are logarithms, so one can offset the other."""
    curves, distance = model.curves(points), model.distance(points)
    for ends in [(), (0,), (1,)] if graph.has_order else [(), (0, 1)]:
        yield OfColumns(TOGETHER, curves, ends)
    radii = _radii(distance)
    floor = 0.1 * np.median(radii) + 1e-3 * np.mean(radii) + 1e-6
    yield Computed(TOGETHER, partial(_log_distance, distance, floor))
    yield from graph.of_ends(TOGETHER, np.log(radii + floor))
    if model.by_end:
        first, second = model.ends(points)
        certain = np.zeros(len(first))
        factors = Distance(first, certain).factors()[0], Distance(second, certain).factors()[1]
        yield Product(TOGETHER, *factors, floor=0.01 * np.vdot(first, first) / len(first) + 1e-6)
    if not points.is_wide and graph.space.n_first is None:
        # Where edges are local, being among the very nearest says more than any distance.
        pairs = distance.nearest(graph.space, _N_NEAREST, 1)[0]
        places = sparse.csr_array((1 / (ranks_of(pairs) + 1), pairs.T), graph.links.shape)
        same = sparse.eye_array(len(radii), format="csr")
        yield from graph.of_ways(TOGETHER, [(places, same), (same, places)])


def given(nodes: Nodes, n_threads: int) -> Iterator[Feature]:
    """The features that no edge has a part in."""
    if nodes.likeness is not None:
        yield Computed("similarity", partial(entry, nodes.likeness))
    if nodes.points is not None and nodes.space.n_first is None:
        yield Product(TOGETHER, *[nodes.points.profiles()] * 2)
    if nodes.space.n_first is None and (similar := nodes.similar[0]):
        # Two nodes that are high on each other's lists of similar nodes.
        shape = (nodes.space.n_nodes,) * 2
        places = sparse.csr_array(((ranks_of(similar.pairs) + 1) ** -0.5, similar.pairs.T), shape)
        topic = TOGETHER if nodes.likeness is None else "similarity"
        yield Computed(topic, partial(entry, sparse.csr_array(places * places.T)))
    if (squares := nodes.squared_correlations) is not None:
        yield Computed("correlation", squares.score)
        yield Computed(
            "correlation", partial(_compressed, Relatedness(squares, n_threads, False).score)
        )
    if (table := nodes.pair_table) is not None:
        for column, name in enumerate(table.names):
            yield Computed(name, partial(_of_pair, table, column))


def _radii(distance: Distance) -> Floats:
    """Each node's mean squared distance to its few nearest in a sample of the nodes."""
    nodes = np.arange(len(distance.points))
    landmarks = np.sort(np.random.default_rng(0).permutation(nodes)[:_MOST_LANDMARKS])
    count = min(_NEIGHBORS_IN_RADIUS, len(landmarks) - 1)
    left, right = distance.factors()
    right, radii = right[landmarks].T, []
    for rows in in_pieces(nodes, 256):
        squared = left[rows] @ right
        is_here = (landmarks >= rows[0]) & (landmarks <= rows[-1])
        squared[landmarks[is_here] - rows[0], is_here] = np.inf
        squared.partition(count - 1, axis=1)
        radii.append(np.maximum(squared[:, :count], 0).mean(axis=1))
    return np.concatenate(radii)


def _log_distance(distance: Distance, floor: float, pairs: Batch) -> Floats:
    return np.asarray(np.log(distance(pairs) + floor))


def _compressed(score: Callable[[Batch], Floats], pairs: Batch) -> Floats:
    return np.asarray(np.arcsinh(score(pairs)))


def _of_pair(table: PairTable, column: int, pairs: Batch) -> Floats:
    return np.asarray(table.values[pairs.entry(table.lines), column])
