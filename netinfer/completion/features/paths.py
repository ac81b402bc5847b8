"""Paths of two to four known edges between the nodes. Those through hubs count for less."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from netinfer.completion.features.base import Computed, Feature, Graph, Product, entry, scaled
from netinfer.core.known import KnownRows
from netinfer.core.types import Booleans, Floats
from netinfer.decoding.batches import Batch

_MOST_PATHS, _PATHS_PER_NODE = 4_000_000, 150


def first_steps(graph: Graph, steps: sparse.csr_array) -> sparse.csr_array:
    """The `steps` to start paths of two edges with. If those are too many, none goes to a hub."""
    first = scaled(steps, columns=~_has_too_many_paths(graph)).copy()
    first.eliminate_zeros()
    return first


def two_steps(graph: Graph, middles: Floats) -> sparse.csr_array:
    """Paths of two edges, weighted by `middles`."""
    return sparse.csr_array(first_steps(graph, scaled(graph.links, columns=middles)) @ graph.links)


def paths(graph: Graph) -> Iterator[Feature]:
    links, damping = graph.links, 1 / np.sqrt(np.maximum(graph.strengths, 1))
    step, walks = (
        scaled(links, damping, damping),
        scaled(two_steps(graph, damping**2), damping, damping),
    )
    if graph.space.n_first is None:
        yield Product("shared neighbours", links, links, floor=1)
        yield Product("shared neighbours", scaled(links, columns=damping**2), links, floor=0.01)
        yield Product("paths", walks, walks, floor=1e-4)
        # How much of a node's neighbourhood is in triangles, drawn towards the mean.
        closed = scaled(sparse.csr_array(walks * links), 1 / damping, 1 / damping).sum(axis=1)
        usual = closed.sum() / max(graph.strengths.sum(), 1)
        clustering = (closed + usual / 2 + 1e-3) / (graph.strengths + 0.5)
        yield from graph.of_ends("shared neighbours", np.log(clustering))
    # Where hubs are left out as middles, three steps differ by the end that they start from.
    is_lopsided = not graph.has_order and _has_too_many_paths(graph).any()
    for left, right, floor in (
        (walks, step, 1e-3),
        (scaled(two_steps(graph, damping), columns=damping), links, 0.1),
    ):
        if is_lopsided:
            left, right = (
                sparse.hstack(each, format="csr") for each in ([left / 2, right / 2], [right, left])
            )
        yield Product("paths", left, right, floor=floor)


def directions(graph: Graph) -> Iterator[Feature]:
    """The edge the other way, and the four ways in which two nodes can share a neighbour."""
    if not graph.space.directed:
        return
    outward, inward = graph.arcs, sparse.csr_array(graph.arcs.T)
    denied = sparse.csr_array(graph.space.adjacency(graph.known.non_edges).T)
    yield Computed("reciprocity", partial(entry, inward))
    yield Computed("reciprocity", partial(_is_denied_in_reverse, graph.known, inward, denied))
    for left in outward, inward:
        for right in outward, inward:
            yield Product("shared neighbours", left, right, floor=1)
    # The pair as a leg of a triangle. An edge gains less from one, the more it already has.
    closed = sparse.csr_array((first_steps(graph, outward) @ outward) * outward)
    closed.data = 1 - 0.5 ** (closed.data / graph.share**2)
    gains = outward - closed
    legs = (sparse.hstack(each, format="csr") for each in ([gains, inward], [outward, gains.T]))
    yield Product("shared neighbours", *legs, floor=1)
    mutual = sparse.csr_array(outward * inward)
    yield from graph.of_ends("reciprocity", (mutual.sum(axis=1) + 0.5) / (inward.sum(axis=1) + 1))


def _is_denied_in_reverse(
    known: KnownRows, edges: sparse.csr_array, non_edges: sparse.csr_array, pairs: Batch
) -> Floats:
    is_covered = known.covers_ends(pairs.second, pairs.first)
    return np.asarray(pairs.entry(non_edges) + is_covered * (1 - pairs.entry(edges)))


def _has_too_many_paths(graph: Graph) -> Booleans:
    """The hubs through which there are more paths than can be held."""
    counts = np.diff(graph.links.indptr).astype(np.int64)
    rising, allowed = np.sort(counts), max(_MOST_PATHS, _PATHS_PER_NODE * len(counts))
    is_over = (np.cumsum(rising**2) > allowed) & (len(counts) ** 2 > allowed)
    return np.asarray(counts >= rising[is_over].min(initial=len(counts)))
