"""The default solver's start: impute the unknown pairs and whiten, in turn."""

from collections.abc import Sequence

import numpy as np

from netinfer.core.progress import progress_bar
from netinfer.core.types import Floats, Integers
from netinfer.metric import cone
from netinfer.metric.geometry import Geometry, Relative
from netinfer.metric.structure import Structure
from netinfer.metric.training import Training

# A wrong guess confirms itself in the next round, so the surest cliques come first.
_SHARES_OF_THRESHOLD = (0.7, 0.825, 0.95, 1.075, 1.2)
_PAIRS_PER_NODE, _LEAST_SEPARATION = 32, 0.1


def whiten_with_imputation(training: Training, structures: Sequence[Structure]) -> Floats:
    """The factor that whitens the known edges and the guessed ones."""
    has_threshold, n_rounds = training.family.needs_threshold, len(_SHARES_OF_THRESHOLD)

    def whitening(imputed: Sequence[Integers]) -> Floats:
        factor = training.whitening(imputed)
        return _discriminant(training, factor) if has_threshold else factor

    def guess(geometry: Geometry, structure: Structure, share: float) -> Integers:
        if has_threshold:
            links = structure.impute(Relative(geometry), share)
        else:
            links = structure.impute(geometry)
        return structure.known.space.unique(links)

    previous: list[Integers] = []
    factor = whitening(previous)
    with progress_bar(training.progress, n_rounds, "Imputing pairs", "round") as report:
        for done, share in enumerate(_SHARES_OF_THRESHOLD):
            imputed = [
                guess(geometry.mapped(factor), structure, share)
                for geometry, structure in zip(training.geometries, structures, strict=True)
            ]
            if done and not has_threshold and all(map(np.array_equal, imputed, previous)):
                break
            factor, previous = whitening(imputed), imputed
            report(done + 1)
    return factor


def _discriminant(training: Training, whitening: Floats) -> Floats:
    """Weigh each direction by how well it tells cliques apart, as a Gaussian likelihood ratio does.

    A direction in which any two nodes differ no more than linked ones only adds noise.
    """
    rng, scatter, n_pairs = np.random.default_rng(0), 0 * training.identity, 0
    for geometry in training.mapped(whitening).geometries:
        nodes = np.tile(np.arange(geometry.n_nodes), (2, _PAIRS_PER_NODE, 1))
        pairs = rng.permuted(nodes, axis=2).reshape(2, -1).T
        scatter += geometry.scatter(pairs, np.ones(len(pairs)), training.diagonal)
        n_pairs += len(pairs)
    variances, axes = cone.spectrum(scatter * len(scatter) / n_pairs)
    between = np.maximum(variances - 1, _LEAST_SEPARATION)
    return cone.compose(cone.stretch(axes, np.sqrt(between / (between + 0.5))), whitening)
