"""Projected subgradient descent on the structured hinge loss, with unknown pairs imputed."""

from collections.abc import Iterator

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import pairs_from_keys
from netinfer.core.types import Floats, Integers
from netinfer.metric.geometry import Geometry
from netinfer.metric.imputation import whiten_with_imputation
from netinfer.metric.structure import Structure
from netinfer.metric.training import Descent, Iterate, Training


def solve(training: Training) -> Iterator[Iterate]:
    """Each step costs two predictions per network: the completion, and its hardest negative."""
    if training.family.needs_threshold:  # A network with no known edge has no threshold.
        training = training.with_edges_only()
    structures = [
        Structure(training.family, known, degrees)
        for known, degrees in zip(training.known, training.degrees, strict=True)
    ]
    whitening = whiten_with_imputation(training, structures)
    training = training.mapped(whitening)
    descent = Descent(training)
    yield Iterate(whitening, descent.average)

    n_links = sum(len(structure.known_links) for structure in structures)
    for _ in range(training.max_iter):
        loss, gradient = 0.0, 0 * descent.average
        for geometry, structure in zip(training.geometries, structures, strict=True):
            own_loss, own_gradient = hinge(geometry, descent.factor, structure, training.margin)
            loss += own_loss / n_links
            gradient += own_gradient / n_links
        moved = descent.step(gradient)
        yield Iterate(whitening, descent.average, loss)
        if not moved:
            return


def work(known: KnownRows, width: int) -> float:
    partners = min(known.n_nodes, 3 ** min(width, 20))  # In few dimensions, a tree spares the rest.
    return known.n_nodes * (7_000 + partners * (1.5 + width / 50))


def hinge(
    geometry: Geometry, factor: Floats, structure: Structure, margin: float
) -> tuple[float, Floats]:
    """By how much the hardest negative violates the margin, and the gradient in Q."""
    mapped = geometry.mapped(factor)
    target = np.vstack([structure.known_links, structure.impute(mapped)])
    negative = structure.hardest_negative(mapped, target, margin)
    pairs, signs = _difference(target, negative, structure.known.space)
    costs = mapped.distances(pairs) - structure.threshold(mapped)
    loss = signs @ (costs - margin * structure.loss.signs(pairs))
    return float(loss), geometry.scatter(pairs, signs, diagonal=factor.ndim == 1)


def _difference(plus: Integers, minus: Integers, space: PairSpace) -> tuple[Integers, Floats]:
    """The pairs that two lists hold unequally often, and by how much."""
    keys, index = np.unique(space.keys(np.vstack([plus, minus])), return_inverse=True)
    counts = np.bincount(index, np.repeat([1.0, -1.0], [len(plus), len(minus)]))
    return pairs_from_keys(keys[counts != 0], space.n_nodes), counts[counts != 0]
