"""The table as a whole: the nodes as points, and a distance between them learned from edges."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import randomized_svd, row_norms

from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import Batch, PairGrid, dense, in_pieces
from netinfer.tables import Attributes

_FEW_FEATURES = 64
_MOSTLY_ZERO = 0.2
_LARGEST_Z_SCORE = 5.0
_MOST_LANDMARKS = 2048
_NEIGHBORS_IN_RADIUS = 6


class Distance:
    """The expected squared distance between points, each uncertain by its `variance`."""

    def __init__(self, points: Any, variance: Floats) -> None:
        self.points = points
        self._norms = row_norms(points, squared=True) + variance

    def __call__(self, pairs: Batch) -> Floats:
        squared = pairs.inner(self.points, self.points)
        squared *= -2
        squared += self._norms[pairs.first] + self._norms[pairs.second]
        return np.maximum(squared, 0, out=squared)


class Geometry:
    """What can be made of the table before any edge is seen.

    The form depends on what the table holds, and not on whether it came as a sparse matrix.

    Attributes
    ----------
    values : (n, d) ndarray or csr_array
        Z-scores or, for a wide table of mostly zeros, unit rows weighted by rarity (tf-idf).
    variance : (n, columns) csr_array
        What the blanks leave uncertain.
    components : (n, k) array
        The leading principal components of a wide table. A narrow one has none.
    profiles : ndarray or csr_array
        Rows whose inner product is the cosine of two nodes.
    landmarks : array
        The nodes, or a sample of them, by which to judge how crowded a node's surroundings are.
    """

    def __init__(self, attributes: Attributes, rng: np.random.Generator) -> None:
        n_nodes, n_features = attributes.values.shape
        self.variance = attributes.blank_variance
        is_wide = n_features > _FEW_FEATURES
        values = _less_medians(attributes.values)
        n_nonzero = (values != 0).sum()
        self.is_sparse = is_wide and n_nonzero < _MOSTLY_ZERO * n_nodes * n_features
        if self.is_sparse:
            self.values: Any = _weighted_by_rarity(sparse.csr_array(values))
        else:
            values = dense(values)
            self.values = (values - values.mean(axis=0)).clip(-_LARGEST_Z_SCORE, _LARGEST_Z_SCORE)

        self.components = np.empty((n_nodes, 0))
        seed = rng.integers(2**32)
        if is_wide:
            left, strengths, _ = randomized_svd(self.values, _FEW_FEATURES, random_state=seed)
            self.components = left * strengths
        if self.is_sparse:
            self.profiles = self.values
        else:
            points = self.components if is_wide else self.values
            length = np.sqrt(row_norms(points, squared=True) + self.variance.sum(axis=1))
            self.profiles = points / np.where(length > 0, length, 1)[:, None]
        self.landmarks = np.sort(rng.permutation(n_nodes)[:_MOST_LANDMARKS])

    def plain_distance(self) -> Distance:
        """The distance that one would use without learning."""
        return Distance(self.values, self.variance.sum(axis=1) * (not self.is_sparse))


def learn_distance(points: Floats, variance: Floats, edges: Integers) -> Distance:
    """The Mahalanobis distance that best tells edges from random pairs, if both are Gaussian.

    `variance` is what blanks leave uncertain of each coordinate.
    """
    n_nodes, n_features = points.shape
    points = points - points.mean(axis=0)
    at_random = 2 * points.T @ points / n_nodes
    at_random += (1e-3 * np.trace(at_random) / n_features or 1) * np.eye(n_features)
    steps = points[edges[:, 0]] - points[edges[:, 1]]
    # Shrinking towards random pairs keeps a few edges from collapsing a direction.
    along_edges = (steps.T @ steps + n_features * at_random) / (len(edges) + n_features)
    contraction, directions = linalg.eigh(along_edges, at_random)
    transform = directions * np.sqrt(np.maximum(1 / contraction - 1, 0))
    return Distance(points @ transform, variance @ row_norms(transform, squared=True))


def neighborhood_radius(distance: Distance, landmarks: Integers) -> Floats:
    """Each node's mean squared distance to its few nearest landmarks."""
    count = min(_NEIGHBORS_IN_RADIUS, len(landmarks) - 1)
    radii = []
    for rows in in_pieces(np.arange(len(distance.points)), 128):
        squared = distance(PairGrid(rows, landmarks))
        squared[rows[:, None] == landmarks] = np.inf
        squared.partition(count - 1, axis=1)
        radii.append(squared[:, :count].mean(axis=1))
    return np.concatenate(radii)


def _less_medians(values: Any) -> Any:
    """A column that is mostly one value becomes mostly zero."""
    if isinstance(values, np.ndarray):
        return values - np.median(values, axis=0)
    n_nodes, n_features = values.shape
    full = np.flatnonzero(2 * np.bincount(values.indices, minlength=n_features) >= n_nodes)
    medians = np.zeros((1, n_features))
    medians[0, full] = np.median(values[:, full].toarray(), axis=0)
    values = values - sparse.csr_array(np.ones((n_nodes, 1))) @ sparse.csr_array(medians)
    return values.sorted_indices()


def _weighted_by_rarity(values: sparse.csr_array) -> sparse.csr_array:
    n_nodes, n_features = values.shape
    at = values.indices
    n_nonzero = np.bincount(at, minlength=n_features)[at]
    typical = np.bincount(at, np.abs(values.data), n_features)[at] / n_nonzero
    values.data *= np.log((n_nodes + 1) / n_nonzero) / typical
    values.data /= np.repeat(row_norms(values), np.diff(values.indptr))
    return values
