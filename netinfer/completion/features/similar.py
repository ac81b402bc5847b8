"""The known edges of nodes with similar attributes, which speak for a node that has none."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import row_norms

from netinfer.completion.features.base import (
    Computed,
    Feature,
    Graph,
    Product,
    Rows,
    scaled,
    unit_rows,
)
from netinfer.completion.features.walks import sketch, smoothed
from netinfer.completion.geometry import Similar, ranks_of
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import Batch

_TOPIC = "edges of similar nodes"
_N_LINKED, _LINK_WEIGHT = 20, 0.02
_STEPS = (1, 2, 4, 12)
_POWERS = (3, 10)
_FEW_COORDINATES = 16


class Likeness:
    """What the features here need of both sides' attributes, whichever edges are known."""

    def __init__(self, sides: Sequence[Similar | None], sizes: Sequence[int]) -> None:
        sides = [
            side or Similar(np.empty((0, 2), int), np.empty(0), np.empty((size, 0)))
            for side, size in zip(sides, sizes, strict=True)
        ]
        pairs = np.vstack(
            [side.pairs + start for side, start in zip(sides, [0, sizes[0]], strict=False)],
            dtype=np.int32,
        )
        shape, ranks = (sum(sizes),) * 2, np.concatenate([ranks_of(side.pairs) for side in sides])
        similarities = np.concatenate([side.similarities for side in sides])
        relative = np.concatenate([_over_mean(side.similarities) for side in sides])
        self.votes = [sparse.csr_array((relative**power, pairs.T), shape) for power in _POWERS]
        weights = _LINK_WEIGHT * _over_mean(similarities)
        self.pairs, self.similarities = pairs, similarities
        is_near = ranks < _N_LINKED
        near = sparse.csr_array((weights[is_near], pairs[is_near].T), shape)
        self.links = sparse.csr_array(near + near.T)
        starts = [unit_rows(side.coordinates) for side in sides]
        self.start = linalg.block_diag(*(each - each.mean(axis=0) for each in starts))
        if min(each.shape[1] for each in starts) <= _FEW_COORDINATES:
            self.start = sketch(len(self.start))
        self.by_side = [side.coordinates for side in sides]


def _over_mean(similarities: Floats) -> Floats:
    return similarities / (similarities.mean() if similarities.any() else 1)


def smoothing(graph: Graph, likeness: Likeness) -> Iterator[Feature]:
    """The cosine of two nodes, once each is averaged over its edges and its similar nodes.

    A row that stays long has met few unlike nodes, so its cosines mean more.
    """
    averages = smoothed(graph.links + likeness.links, likeness.start, _STEPS)
    for steps, rows in zip(_STEPS, averages, strict=True):
        yield Product(_TOPIC, *[unit_rows(rows)] * 2)
        if steps in (_STEPS[0], _STEPS[-1]):
            lengths = row_norms(rows) / np.sqrt(1 + graph.strengths)
            yield from graph.of_ends(_TOPIC, np.log(lengths + 1e-3))


def votes(graph: Graph, likeness: Likeness) -> Iterator[Feature]:
    """The share of one end's similar nodes that have an edge with the other end.

    A share hides how similar those nodes are, so their summed weights count too.
    """
    outward, inward = graph.arcs, sparse.csr_array(graph.arcs.T)
    for weights in likeness.votes:
        totals = (np.asarray(weights @ (1.0 * (n_known > 0))) for n_known in graph.n_known)
        sending, receiving = (scaled(weights, 1 / np.maximum(total, 1e-100)) for total in totals)
        yield from graph.of_ways(_TOPIC, [(sending, inward), (outward, receiving)], floor=0.05)
    yield from graph.of_ends(_TOPIC, np.log1p(sending @ graph.whole_degrees))
    weights = likeness.votes[-1]
    yield from graph.of_ways(_TOPIC, [(weights, inward), (outward, weights)], floor=graph.share)
    yield from graph.of_ends(_TOPIC, np.log1p(weights @ np.sign(graph.degrees) / graph.share))


def nearest_with_edge(graph: Graph, likeness: Likeness) -> Iterator[Feature]:
    """With two sides: how like one end is the likest node that has an edge with the other end."""
    if graph.space.n_first is None:
        return
    nodes, ranks = likeness.pairs[:, 0], ranks_of(likeness.pairs)
    places = sparse.csr_array((0.5 ** (ranks + 2), likeness.pairs.T), graph.arcs.shape)
    by_place = np.zeros((len(graph.degrees), ranks.max(initial=0) + 2))
    by_place[nodes, ranks + 1] = likeness.similarities
    for end, factors in enumerate([(places, graph.arcs), (graph.arcs, places)]):
        yield Computed(_TOPIC, partial(_at_first_place, by_place, end, factors))


def _at_first_place(
    by_place: Floats, end: int, factors: tuple[sparse.csr_array, ...], pairs: Batch
) -> Floats:
    """Each place weighs half of the one before, so a sum's exponent is its first place, or 0."""
    _, exponents = np.frexp(pairs.inner(*factors))
    return np.asarray(by_place[(pairs.first, pairs.second)[end], -exponents])


def ridge(graph: Graph, likeness: Likeness) -> Iterator[Feature]:
    """Kronecker ridge regression of the edges on both ends' attributes, and on one end's."""
    first, second = graph.space.sides
    sides = zip(
        (first, second)[: 1 + graph.has_order], likeness.by_side * 2, graph.n_known, strict=False
    )
    fits = [_ridge_fit(side, rows, n_known) for side, rows, n_known in sides]
    (senders, by_sender), (receivers, by_receiver) = fits[0], fits[-1]
    arcs = (graph.arcs / graph.share).astype(np.float32)
    of_columns = of_rows = arcs.T @ by_sender
    if graph.has_order:
        of_rows = arcs @ by_receiver
    yield Product(_TOPIC, senders @ (by_sender.T @ of_rows), receivers)
    yield from graph.of_ways(_TOPIC, [(senders, of_columns), (of_rows, receivers)])


def _ridge_fit(side: slice, rows: Floats, n_known: Integers) -> tuple[Rows, Rows]:
    """A side's points, with zeros for the other, and the map from outcomes to their weights.

    The points are whitened, after which single precision will do.
    """
    seen = rows[n_known[side] > 0]
    penalty = np.vdot(rows, rows) / len(rows) or 1
    factor = np.linalg.cholesky(seen.T @ seen + penalty * np.eye(rows.shape[1]))
    points = np.zeros((len(n_known), rows.shape[1]), np.float32)
    points[side] = rows.astype(np.float32) @ np.linalg.inv(factor).T.astype(np.float32)
    return points, points * (n_known > 0)[:, None]
