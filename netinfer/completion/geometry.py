"""A table as a whole: the nodes as points, and each node's most similar others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd, row_norms

from netinfer.core.pair_space import PairSpace
from netinfer.core.resources import row_blocks
from netinfer.core.types import AnyIntegers, Floats, Integers
from netinfer.decoding.batches import Batch, dense
from netinfer.matching.costs import PointCosts
from netinfer.matching.features import Features
from netinfer.matching.metrics import point_costs
from netinfer.matching.neighbors import cheapest_partners
from netinfer.matching.vertices import Vertices
from netinfer.tables import Attributes

_FEW_FEATURES = 64
_N_COMPONENTS = 128
_MOSTLY_ZERO = 0.2
_LARGEST_Z_SCORE = 5.0
_N_SIMILAR = 30


@dataclass(frozen=True, eq=False)
class Similar:
    """Each node's most similar others.

    Attributes
    ----------
    pairs : (k, 2) array
        Sorted by their first node, and then from the most similar on.
    similarities : (k,) array
        From 0 to 1.
    coordinates : (n, d) array
        Rows whose inner products are like the similarities of all pairs.
    """

    pairs: Integers
    similarities: Floats
    coordinates: Floats

    @classmethod
    def from_matrix(cls, matrix: Floats) -> "Similar":
        """From similarities on any scale."""
        n_nodes, count = len(matrix), min(_N_SIMILAR, len(matrix) - 1)
        matrix = matrix - min(matrix.min(), 0)
        matrix /= matrix.max() or 1
        left, strengths, _ = randomized_svd(matrix, _N_COMPONENTS, random_state=0)
        np.fill_diagonal(matrix, -1)
        blocks = (-matrix[rows] for rows in row_blocks(n_nodes, n_nodes))
        best = np.vstack([np.argsort(each, axis=1, kind="stable")[:, :count] for each in blocks])
        pairs = np.column_stack([np.repeat(np.arange(n_nodes), count), best.ravel()])
        return cls(pairs, matrix[*pairs.T], left * np.sqrt(strengths))


def ranks_of(pairs: AnyIntegers) -> Integers:
    """Each pair's place, from 0, among those of its first node, by which they are sorted."""
    return np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])


class Distance:
    """The expected squared distance between points, each uncertain by its `variance`."""

    def __init__(self, points: Any, variance: Floats) -> None:
        self.points, self._variance = points, variance
        self._norms = row_norms(points, squared=True) + variance

    def __call__(self, pairs: Batch) -> Floats:
        squared = pairs.inner(self.points, self.points)
        squared *= -2
        squared += self._norms[pairs.first]
        squared += self._norms[pairs.second]
        return np.maximum(squared, 0, out=squared)

    def factors(self) -> tuple[Floats, Floats]:
        """For dense points: rows for each end of a pair, whose product is the distance."""
        points, norms, ones = self.points, self._norms, np.ones(len(self._norms))
        return np.c_[points, norms, ones], np.c_[-2 * points, ones, norms]

    def nearest(self, space: PairSpace, count: int, n_jobs: int) -> tuple[Integers, Floats]:
        """Each node's nearest partners, nearest first, and their distances."""
        vertices = Vertices.of(
            PairSpace(np.arange(space.n_nodes), False, space.n_first, space.groups)
        )
        points, variance = self.points[vertices.rows], self._variance[vertices.rows]
        if isinstance(points, np.ndarray):
            costs: Any = PointCosts(vertices, np.ascontiguousarray(points), spreads=variance)
        else:
            table = Features(vertices, points, sparse.csr_array(points.shape))
            costs = point_costs(table, "sqeuclidean", standardize=False)
        return cheapest_partners(costs, count, n_jobs=n_jobs)


@dataclass(frozen=True, eq=False)
class Points:
    """A table in the terms of a `Geometry`.

    Attributes
    ----------
    values : (n, d) ndarray or csr_array
        Z-scores or, for a wide table of mostly zeros, unit rows weighted by rarity (tf-idf).
    components : (n, k) array
        The leading principal components of a wide table. A narrow one has none.
    """

    attributes: Attributes
    values: Any
    components: Floats

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def is_wide(self) -> bool:
        return bool(self.components.shape[1])

    def distance(self) -> Distance:
        """The distance that one would use without learning."""
        variance = self.attributes.blank_variance.sum(axis=1)
        return Distance(self.values, variance * (not self.is_sparse))

    def profiles(self) -> Any:
        """Rows whose inner product is the cosine of two nodes."""
        if self.is_sparse:
            return self.values
        points = self.components if self.is_wide else self.values
        squares = row_norms(points, squared=True) + self.attributes.blank_variance.sum(axis=1)
        return points / np.sqrt(np.where(squares > 0, squares, 1))[:, None]

    def similar(self, groups: Integers | None, n_jobs: int) -> Similar:
        space = PairSpace(np.arange(self.values.shape[0]), groups=groups)
        distance = self.distance()
        if self.is_wide and not self.is_sparse:
            distance = Distance(self.profiles(), np.zeros(space.n_nodes))
        pairs, squares = distance.nearest(space, _N_SIMILAR, n_jobs)
        pairs = pairs.astype(np.int32)
        if self.is_wide:
            return Similar(pairs, np.maximum(1 - squares / 2, 0), self.components)
        scale = 2 * np.var(self.values, axis=0).sum() or 1
        return Similar(pairs, np.exp(-squares / scale), self.values)


class Geometry:
    """How a table becomes points, which is settled before any edge is seen.

    The form depends on what the table holds, and not on whether it came as a sparse matrix.
    """

    def __init__(self, attributes: Attributes) -> None:
        n_nodes, n_features = attributes.values.shape
        self._centres, self._rarities = _medians(attributes.values), None
        values = self._centred(attributes.values)
        is_wide = n_features > _FEW_FEATURES
        if is_wide and (values != 0).sum() < _MOSTLY_ZERO * n_nodes * n_features:
            values = sparse.csr_array(values)
            counts = np.bincount(values.indices, minlength=n_features)
            sizes = np.bincount(values.indices, np.abs(values.data), n_features)
            rarities = np.log((n_nodes + 1) / np.maximum(counts, 1))
            self._rarities = rarities * counts / np.where(sizes > 0, sizes, 1)
        else:
            self._centres = np.asarray(attributes.values.mean(axis=0))
        self._axes = np.empty((n_features, 0))
        if is_wide:
            values = self._scaled(attributes.values)
            self._axes = randomized_svd(values, _N_COMPONENTS, n_iter=2, random_state=0)[2].T

    def points(self, attributes: Attributes) -> Points:
        values = self._scaled(attributes.values)
        return Points(attributes, values, np.asarray(values @ self._axes))

    def _centred(self, values: Any) -> Any:
        if isinstance(values, np.ndarray):
            return values - self._centres
        ones = sparse.csr_array(np.ones((values.shape[0], 1)))
        return (values - ones @ sparse.csr_array(self._centres[None])).sorted_indices()

    def _scaled(self, values: Any) -> Any:
        if self._rarities is None:
            return (dense(values) - self._centres).clip(-_LARGEST_Z_SCORE, _LARGEST_Z_SCORE)
        values = sparse.csr_array(self._centred(values))
        values.data *= self._rarities[values.indices]
        lengths = row_norms(values)
        values.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(values.indptr))
        return values


def _medians(values: Any) -> Floats:
    """Less these, a column that is mostly one value is mostly zero."""
    if isinstance(values, np.ndarray):
        return np.asarray(np.median(values, axis=0))
    n_nodes, n_features = values.shape
    full = np.flatnonzero(2 * np.bincount(values.indices, minlength=n_features) >= n_nodes)
    medians = np.zeros(n_features)
    medians[full] = np.median(values[:, full].toarray(), axis=0)
    return medians
