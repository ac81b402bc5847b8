"""The attributes of one network, as the two linear operators that learning needs.

With f the difference of a pair's attributes, `distances` gives |f|² and `scatter` sums w·ffᵀ. So
`mapped(P).distances` is linear in Q = PᵀP, and `scatter` is its adjoint: the gradient in Q.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse

from netinfer.core.resources import row_blocks
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.metric.cone import map_rows, sum_outer
from netinfer.metric.interruptible import product
from netinfer.tables import Category

_LANDMARKS, _MOST_SCALE = 256, 2


@dataclass(frozen=True, eq=False)
class NodeGeometry:
    """Centred attributes of nodes.

    A blank cell is a random draw, and distances are expectations: node i has the
    covariance Σ blank_weights[i, k] · ssᵀ over the rows s of `blank_axes`.

    Each of the `categories` is one feature, which is 0 in `points` and mixes with no other. A pair
    differs along its row of `category_axes` by as much as its 0/1 columns differ.
    """

    points: Floats
    blank_axes: Floats
    blank_weights: sparse.csr_array
    category_axes: Floats
    categories: Sequence[Category] = ()

    @property
    def n_nodes(self) -> int:
        return len(self.points)

    @property
    def n_features(self) -> int:
        return int(self.points.shape[1])

    def mapped(self, factor: Floats) -> "NodeGeometry":
        """The geometry after a linear map."""
        return self._changed(lambda rows: map_rows(rows, factor))

    def features(self, kept: Booleans) -> "NodeGeometry":
        """The geometry of some features."""
        return self._changed(lambda rows: rows.compress(kept, -1))

    def subset(self, rows: Integers) -> "NodeGeometry":
        """The geometry of some nodes, numbered in the order given."""
        return replace(
            self,
            points=self.points[rows],
            blank_weights=self.blank_weights[rows],
            categories=[each.take(rows) for each in self.categories],
        )

    def distances(self, pairs: Integers) -> Floats:
        """The squared distance of each pair."""
        first, second = pairs.T
        if len(pairs) * self.n_features > 4 * self.n_nodes**2 and 8 * len(pairs) > self.n_nodes**2:
            return np.asarray(self.distance_rows(slice(None))[first, second])
        result: Floats = self._blank_terms[first] + self._blank_terms[second]
        for category in self.weighted_categories:
            result += category.distances(first, second)
        for block in row_blocks(len(pairs), self.n_features):
            result[block] += _squared_norms(self.points[first[block]] - self.points[second[block]])
        return result

    def differences_of(self, pairs: Integers, features: slice) -> Floats:
        """Each pair's difference in some features."""
        gaps: Floats = self.points[pairs[:, 0], features] - self.points[pairs[:, 1], features]
        for category, axis in zip(self.categories, self.category_axes, strict=True):
            gaps += np.sqrt(category.distances(*pairs.T))[:, None] * axis[features]
        return gaps

    def distance_rows(self, rows: slice | Integers) -> Floats:
        """The squared distances from some nodes to all."""
        result: Floats = product(-2 * self.points[rows], self.points.T)
        result += self._own_terms
        result += self._own_terms[rows, None]
        for category in self.weighted_categories:
            nodes = np.arange(self.n_nodes)
            result += category.distances(nodes[rows, None], nodes)
        return np.maximum(result, 0, out=result)

    def scatter(self, pairs: Integers, weights: Floats, diagonal: bool) -> Floats:
        """The weighted sum of the outer products of the pairs' differences."""
        used = np.flatnonzero(weights)
        (first, second), weights = pairs[used].T, weights[used]
        shape = (self.n_nodes, self.n_nodes)
        links = sparse.coo_array(
            (np.tile(weights, 2), (np.r_[first, second], np.r_[second, first])), shape
        )
        degrees = np.bincount(links.row, links.data, self.n_nodes)
        laplacian_product = degrees[:, None] * self.points - links @ self.points
        total = sum_outer(self.points, laplacian_product, diagonal)
        if len(self.blank_axes):
            blank_totals = degrees @ self.blank_weights
            total += sum_outer(self.blank_axes, blank_totals[:, None] * self.blank_axes, diagonal)
        for category, axis in zip(self.categories, self.category_axes[:, None], strict=True):
            total += sum_outer(
                axis, (weights * category.distances(first, second)).sum() * axis, diagonal
            )
        return total

    @cached_property
    def weighted_categories(self) -> list[Category]:
        weights = _squared_norms(self.category_axes).tolist()
        return [
            each._replace(weight=own) for each, own in zip(self.categories, weights, strict=True)
        ]

    def _changed(self, change: Callable[[Floats], Floats]) -> "NodeGeometry":
        return replace(
            self,
            points=change(self.points),
            blank_axes=change(self.blank_axes),
            category_axes=change(self.category_axes),
        )

    @cached_property
    def _blank_terms(self) -> Floats:
        if not len(self.blank_axes):
            return np.zeros(self.n_nodes)
        return np.asarray(self.blank_weights @ _squared_norms(self.blank_axes))

    @cached_property
    def _own_terms(self) -> Floats:
        return _squared_norms(self.points) + self._blank_terms


@dataclass(frozen=True, eq=False)
class PairGeometry:
    """Attributes of pairs: `differences[i, j]` takes the place of xᵢ − xⱼ."""

    differences: Floats

    @property
    def n_nodes(self) -> int:
        return len(self.differences)

    @property
    def n_features(self) -> int:
        return int(self.differences.shape[2])

    def mapped(self, factor: Floats) -> "PairGeometry":
        return PairGeometry(map_rows(self.differences, factor))

    def features(self, kept: Booleans) -> "PairGeometry":
        return PairGeometry(self.differences.compress(kept, -1))

    def subset(self, rows: Integers) -> "PairGeometry":
        return PairGeometry(self.differences[np.ix_(rows, rows)])

    def distances(self, pairs: Integers) -> Floats:
        return _squared_norms(self.differences[pairs[:, 0], pairs[:, 1]])

    def differences_of(self, pairs: Integers, features: slice) -> Floats:
        return self.differences[pairs[:, 0], pairs[:, 1], features]

    def distance_rows(self, rows: slice | Integers) -> Floats:
        return _squared_norms(self.differences[rows])

    def scatter(self, pairs: Integers, weights: Floats, diagonal: bool) -> Floats:
        used = np.flatnonzero(weights)
        differences = self.differences[pairs[used, 0], pairs[used, 1]]
        return sum_outer(differences, weights[used, None] * differences, diagonal)


Geometry: TypeAlias = NodeGeometry | PairGeometry


class Relative:
    """Distances, divided by how far each end is from the other nodes.

    A node that the metric was not fitted to is farther from all others, its partners included.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry
        self.n_nodes, self.n_features = geometry.n_nodes, geometry.n_features
        landmarks = np.arange(0, self.n_nodes, self.n_nodes // _LANDMARKS + 1)
        blocks = (landmarks[span] for span in row_blocks(len(landmarks), self.n_nodes))
        sums = sum(geometry.distance_rows(rows).sum(axis=0) for rows in blocks)
        # Without limits, two outliers would be near each other.
        self._scales = 1 / np.clip(sums / (np.median(sums) or 1), 1 / _MOST_SCALE, _MOST_SCALE)

    def distances(self, pairs: Integers) -> Floats:
        return np.asarray(self._geometry.distances(pairs) * self._scales[pairs].prod(axis=1))

    def distance_rows(self, rows: slice | Integers) -> Floats:
        distances = self._geometry.distance_rows(rows)
        distances *= self._scales[rows, None]
        distances *= self._scales
        return distances


Distances: TypeAlias = Geometry | Relative


def centred(points: Floats) -> Floats:
    """The points less their mean. A constant column becomes exactly 0."""
    shifted: Floats = points - points[0]
    shifted -= shifted.mean(axis=0)
    return shifted


def _squared_norms(vectors: Floats) -> Floats:
    norms: Floats = np.einsum("...i,...i->...", vectors, vectors)
    return norms
