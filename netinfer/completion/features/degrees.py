"""How many edges a node has, how many its neighbours have, and what it is connected to."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse.csgraph import connected_components

from netinfer.completion.features.base import Computed, Feature, Graph, Product
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import Batch


def being_new(graph: Graph, is_new: Booleans) -> Iterator[Feature]:
    yield from graph.of_ends("being new", is_new.astype(np.float64))
    yield Product("being new", *[1.0 * is_new[:, None]] * 2)


def degrees(graph: Graph) -> Iterator[Feature]:
    """A degree is set against the known pairs, so that a node with none of them is typical."""
    counts = [graph.arcs.sum(axis=axis) for axis in (1, 0)[: 1 + graph.space.directed]]
    for count, n_known in zip(counts, graph.n_known, strict=False):
        density = (count.sum() + 0.5) / (n_known.sum() + 1)
        odds = (count + 0.5) / (n_known - count + 0.5 * (1 - density) / density)
        yield from graph.of_ends("degrees", np.log(odds * (1 - density) / density))
    yield from graph.of_ends("degrees", 1.0 * ((graph.degrees == 0) & (sum(graph.n_known) > 0)))
    around = np.log1p(graph.links @ graph.whole_degrees / np.maximum(graph.strengths, 1))
    yield from graph.of_ends("degrees", around)
    leaves = graph.links @ (1 / np.maximum(graph.degrees, 1))  # Neighbours with few other edges.
    yield from graph.of_ends("degrees", np.log(leaves + 0.05))
    own = np.log1p(graph.whole_degrees)[:, None]
    yield Product("degrees", own, own)
    yield Computed("degrees", partial(_gap, own[:, 0]))


def components(graph: Graph) -> Iterator[Feature]:
    codes = connected_components(graph.links, directed=False)[1].astype(np.int64)
    smallness = 1 / np.sqrt(np.bincount(codes)[codes]) * (sum(graph.n_known) > 0)
    yield from graph.of_ends("components", smallness)
    yield Computed("components", partial(_apart, codes, np.ones(len(codes))))
    yield Computed("components", partial(_apart, codes, smallness))


def _gap(values: Floats, pairs: Batch) -> Floats:
    return np.abs(values[pairs.first] - values[pairs.second])


def _apart(codes: Integers, values: Floats, pairs: Batch) -> Floats:
    """For nodes in different components, the greater of their values."""
    greater = np.maximum(values[pairs.first], values[pairs.second])
    greater *= codes[pairs.first] != codes[pairs.second]
    return greater
