"""The known edges of nodes with similar attributes, which speak for a node that has none."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import row_norms

from netinfer.completion.features.base import Feature, Graph, Product, Rows, scaled, unit_rows
from netinfer.completion.features.walks import sketch, smoothed
from netinfer.completion.geometry import Similar, ranks_of
from netinfer.core.known import KnownRows
from netinfer.core.pairs import adjacency_of, unique_pairs
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import PairList, in_pieces

_TOPIC = "edges of similar nodes"
_N_LINKED, _LINK_WEIGHT = 20, 0.02
_STEPS = (1, 2, 4, 12)
# A new node is guessed to have so many edges, spread over its similar nodes by their cosines.
_SHARPNESS, _LEAST_SHARE, _GUESSES = 8, 0.02, 1.5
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


def guesses(known: KnownRows, is_new: Booleans, likeness: Likeness) -> sparse.csr_array:
    """Likely edges of the new nodes, as weights, so that paths and walks reach those nodes too."""
    is_guessed = is_new[likeness.pairs[:, 0]] & (known.space.n_first is None)
    pairs, shape = likeness.pairs[is_guessed].astype(np.int64), (known.n_nodes,) * 2
    if not len(pairs):
        return sparse.csr_array(shape)
    links = adjacency_of(unique_pairs(known.edges, known.n_nodes), known.n_nodes)
    (rows,) = map(unit_rows, smoothed(links + likeness.links, likeness.start, [2]))
    cosines = [PairList(*piece.T).inner(rows, rows) for piece in in_pieces(pairs, 4096)]
    odds = np.exp(_SHARPNESS * (np.concatenate(cosines) + likeness.similarities[is_guessed]))
    shares = odds / np.bincount(pairs[:, 0], odds)[pairs[:, 0]]
    is_kept = shares > _LEAST_SHARE
    is_kept[is_kept] = np.isnan(known.status(pairs[is_kept]))
    guessed = sparse.csr_array(
        (_GUESSES * shares[is_kept], pairs[is_kept].T.astype(np.int32)), shape
    )
    return sparse.csr_array(guessed + guessed.T)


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
    yield from graph.of_ends(_TOPIC, np.log1p(sending @ graph.degrees / graph.share))
    weights = likeness.votes[-1]
    yield from graph.of_ways(_TOPIC, [(weights, inward), (outward, weights)], floor=graph.share)
    yield from graph.of_ends(_TOPIC, np.log1p(weights @ np.sign(graph.degrees) / graph.share))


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
    points[side] = rows @ np.linalg.inv(factor).T
    return points, points * (n_known > 0)[:, None]
