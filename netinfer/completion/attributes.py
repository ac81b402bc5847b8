"""The first stage: what the table alone says of a pair."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from netinfer.completion.columns import Levels, Term, category_levels, number_levels
from netinfer.completion.geometry import (
    Distance,
    Geometry,
    learn_distance,
    neighborhood_radius,
)
from netinfer.completion.logistic import fit_logistic
from netinfer.completion.training import Sample
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import Batch, PairList, dense
from netinfer.tables import Attributes

#: The penalties to try, on likeness and on popularity. The nodes are far fewer than the pairs, so
#: popularity has less evidence than its pairs suggest.
PENALTIES = [(each, each * ratio) for each, ratio in product((1000, 100, 10, 1), (100, 10, 1))]

_MOST_COLUMNS = 24
_COLUMNS_OF_A_WIDE_TABLE = 12
_COMPONENTS_AS_COLUMNS = 4
_MOST_PAIRS = 50_000
_MOST_LEVELS_IN_DISTANCE = 12
_FREE = 0.01
_FEW_PAIRS = 10


@dataclass(frozen=True, eq=False)
class ColumnModel:
    """Log-odds of an edge in the training sample, as a sum over columns.

    `terms` is keyed by a column's position. Principal components have negative keys.
    """

    terms: dict[int, Term]
    popularity: Floats

    def likeness(self, pairs: Batch) -> Floats:
        first, *others = self.terms.values()
        total = first.likeness(pairs)
        for term in others:
            total += term.likeness(pairs)
        return total

    def logits(self, pairs: Batch) -> Floats:
        return self.likeness(pairs) + self.popularity[pairs.first] + self.popularity[pairs.second]


@dataclass(frozen=True, eq=False)
class AttributeModel:
    """The features that need no known edge of either node.

    The distance and the radius of each node's neighbourhood enter as logarithms, kept finite by
    `floor`. Their weights can thus measure a distance against how crowded its two ends are.
    """

    columns: ColumnModel
    distance: Distance
    floor: float
    log_radius: Floats
    profiles: Any

    def pair_features(self, pairs: Batch) -> list[Floats]:
        return [
            self.columns.likeness(pairs),
            np.log(self.distance(pairs) + self.floor),
            pairs.inner(self.profiles, self.profiles),
        ]

    def node_features(self, nodes: Integers) -> list[Floats]:
        return [self.columns.popularity[nodes], self.log_radius[nodes]]


class AttributeLearner:
    """Fits `AttributeModel`s to samples of known pairs, sharing what depends on the table alone."""

    def __init__(self, attributes: Attributes, rng: np.random.Generator) -> None:
        self.geometry = Geometry(attributes, rng)
        self._attributes = attributes
        self._levels: dict[int, Levels] = {}
        widths = [column.features.stop - column.features.start for column in attributes.columns]
        self._column_of_feature = np.repeat(np.arange(len(widths)), widths)

    def fit(self, sample: Sample, penalty: tuple[int, int]) -> AttributeModel:
        (columns,) = self.fit_columns(sample, [penalty])
        edges = sample[sample.linked].at_most(_MOST_PAIRS).pairs
        distance = learn_distance(*self._coordinates(list(columns.terms)), edges)
        radius = neighborhood_radius(distance, self.geometry.landmarks)
        floor = 0.1 * np.median(radius) + 1e-3 * np.mean(radius) + 1e-6
        return AttributeModel(
            columns, distance, floor, np.log(radius + floor), self.geometry.profiles
        )

    def fit_columns(self, sample: Sample, penalties: list[tuple[int, int]]) -> list[ColumnModel]:
        """One model per penalty."""
        levels = {at: self._levels_of(at) for at in self._choose_columns(sample)}
        sample = sample.at_most(_MOST_PAIRS)
        pairs = PairList(*sample.pairs.T)
        blocks = [block for column in levels.values() for block in column.describe(pairs)]
        features = np.hstack([*blocks, np.ones((len(sample), 1))])
        widths = [block.shape[1] for block in blocks]
        # A handful of pairs must not drive the intercept to an extreme.
        on_intercept = _FREE + _FEW_PAIRS / (len(sample) + 1)
        models, weights = [], None
        for penalty in penalties:
            by_weight = np.append(np.repeat(penalty * len(levels), widths), on_intercept)
            weights = fit_logistic(features, sample.linked, by_weight, start=weights)
            *parts, intercept = np.split(weights, np.cumsum(widths))
            terms = {
                at: column.weigh(likeness, popularity)
                for (at, column), likeness, popularity in zip(
                    levels.items(), parts[::2], parts[1::2], strict=True
                )
            }
            models.append(
                ColumnModel(terms, sum(term.popularity for term in terms.values()) + intercept / 2)
            )
        return models

    def _choose_columns(self, sample: Sample) -> list[int]:
        """Every column or, of too many, the most promising and the leading components."""
        in_use = np.unique(self._column_of_feature)
        if len(in_use) <= _MOST_COLUMNS:
            return list(map(int, in_use))
        promise = np.zeros(len(self._attributes.columns))
        np.maximum.at(promise, self._column_of_feature, _promise(self.geometry.values, sample))
        n_components = min(_COMPONENTS_AS_COLUMNS, self.geometry.components.shape[1])
        count = _COLUMNS_OF_A_WIDE_TABLE if n_components else _MOST_COLUMNS
        best = in_use[np.argsort(-promise[in_use], kind="stable")[:count]]
        return [*np.sort(best).tolist(), *range(-1, -1 - n_components, -1)]

    def _levels_of(self, at: int) -> Levels:
        if at not in self._levels:
            self._levels[at] = self._make_levels(at)
        return self._levels[at]

    def _make_levels(self, at: int) -> Levels:
        if at < 0:
            component = self.geometry.components[:, -1 - at]
            return number_levels(component, np.zeros(len(component), dtype=bool))
        column = self._attributes.columns[at]
        values = self._attributes.values[:, column.features]
        blank = dense(self.geometry.variance[:, [at]]).ravel() > 0
        if column.kind == "category":
            return category_levels(values.argmax(axis=1), blank)
        return number_levels(dense(values).ravel(), blank)

    def _coordinates(self, chosen: list[int]) -> tuple[Floats, Floats]:
        """The features of the chosen columns, then any components; and their blanks' variance."""
        owner, geometry = self._column_of_feature, self.geometry
        width = np.bincount(owner)[owner]
        features = np.flatnonzero(np.isin(owner, chosen) & (width <= _MOST_LEVELS_IN_DISTANCE))
        if geometry.is_sparse:
            features = features[:0]
        elif not len(features):
            features = np.arange(0 if geometry.components.size else len(owner))
        points = np.hstack([dense(geometry.values[:, features]), geometry.components])
        variance = dense(geometry.variance[:, owner[features]]) / width[features]
        return points, np.pad(variance, ((0, 0), (0, geometry.components.shape[1])))


def _promise(values: Any, sample: Sample) -> Floats:
    """For each feature, a rough z-score of its bearing on likeness or on popularity."""
    n_nodes = values.shape[0]
    edges = sample.pairs[sample.linked]
    n_known = sample.totals(1, n_nodes)
    degree = np.bincount(edges.ravel(), minlength=n_nodes)
    excess = degree - n_known * degree.sum() / max(n_known.sum(), 1)
    squares = values * values
    mean, mean_square = (np.asarray(each.mean(axis=0)) for each in (values, squares))
    spread = np.sqrt(np.maximum(mean_square - mean**2, 1e-12))
    popularity = np.abs(excess @ values) / (spread * (np.linalg.norm(excess) or 1))

    links = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(n_nodes, n_nodes))
    n_edges = max(len(edges), 1)
    together = (values * (links @ values)).sum(axis=0) / n_edges
    likeness = np.abs(together - (degree @ values / (2 * n_edges)) ** 2) / spread**2
    # A rare feature reaches a large z-score by one lucky edge, and says nothing of most pairs.
    n_nonzero = (values != 0).sum(axis=0)
    return np.asarray(np.maximum(popularity, likeness * np.sqrt(n_edges)) * n_nonzero / n_nodes)
