"""A max-margin classifier of pairs, taken as independent: an edge if D(Q) is under a threshold."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.pairs import count_pairs
from netinfer.core.types import Booleans, Floats
from netinfer.metric.supervision import contrasted_nodes, labelled_pairs
from netinfer.metric.training import Descent, Iterate, Training

#: A survey with more pairs than this is sampled.
_MAX_SURVEYED_PAIRS = 200_000


def solve(training: Training) -> Iterator[Iterate]:
    """Projected subgradient descent in Q. The threshold is the best one for each Q."""
    whitening = training.whitening()
    training = training.mapped(whitening)
    rng = np.random.default_rng(training.seed)
    pairs, labels = zip(
        *(labelled_pairs(_sample_survey(known, rng)) for known in training.known), strict=True
    )
    is_edge, ends = np.concatenate(labels), np.cumsum([len(own) for own in pairs])[:-1]

    def hinge_at(factor: Floats) -> tuple[float, float, Floats]:
        mapped = training.mapped(factor).geometries
        distances = [geometry.distances(own) for geometry, own in zip(mapped, pairs, strict=True)]
        return pair_hinge(np.concatenate(distances), is_edge, training.margin)

    descent = Descent(training)
    yield Iterate(whitening, descent.average, *hinge_at(descent.factor)[:2])
    for _ in range(training.max_iter):
        slopes = np.split(hinge_at(descent.factor)[2], ends)
        parts = (
            geometry.scatter(own_pairs, own_slopes, training.diagonal)
            for geometry, own_pairs, own_slopes in zip(
                training.geometries, pairs, slopes, strict=True
            )
        )
        moved = descent.step(reduce(np.add, parts))
        loss, threshold, _ = hinge_at(training.project(descent.average)[1])
        yield Iterate(whitening, descent.average, loss, threshold)
        if not moved:
            return


def work(known: KnownRows, width: int) -> float:
    surveyed = min(count_pairs(int(contrasted_nodes(known).sum())), _MAX_SURVEYED_PAIRS)
    return (surveyed + len(known.edges) + len(known.non_edges)) * (200 + 5 * width)


def pair_hinge(distances: Floats, is_edge: Booleans, margin: float) -> tuple[float, float, Floats]:
    """The hinge loss at the best threshold, that threshold, and the slope in each distance.

    Edges and non-edges weigh the same in total, or calling every pair a non-edge would do well.
    """
    signs = np.where(is_edge, 1.0, -1.0)
    weights = 1 / np.where(is_edge, is_edge.sum(), (~is_edge).sum())
    # An edge is penalised while the threshold is below its kink, and a non-edge while above. So the
    # slope in the threshold starts at −1, and each kink that is passed adds its weight.
    kinks = distances + margin * signs
    order = np.argsort(kinks, kind="stable")
    passed = np.cumsum(weights[order])
    level = np.minimum(np.searchsorted(passed, [1 - 1e-9, 1 + 1e-9]), len(order) - 1)
    threshold = float(kinks[order[level]].mean())
    slopes = is_edge * weights
    slopes[order[: level[0] + 1]] -= weights[order[: level[0] + 1]]
    slopes[order[level[0]]] += passed[level[0]] - 1  # The last kink is passed only in part.
    return float(weights @ np.maximum(signs * (kinks - threshold), 0)), threshold, slopes


def _sample_survey(known: KnownRows, rng: np.random.Generator) -> KnownRows:
    block = np.flatnonzero(contrasted_nodes(known))
    if count_pairs(len(block)) <= _MAX_SURVEYED_PAIRS:
        return known
    pairs = rng.choice(block, (_MAX_SURVEYED_PAIRS, 2))
    pairs = pairs[(pairs[:, 0] != pairs[:, 1]) & (known.status(pairs) != 1)]
    non_edges = known.space.unique(np.vstack([known.non_edges, pairs]))
    return KnownRows.of(known.space, known.edges, non_edges)
