"""The first stage: curves for each column and a distance over them all, learned from edges."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import row_norms

from netinfer.completion.blanks import cells_of
from netinfer.completion.columns import ColumnTerm, Levels, Term, category_levels, number_levels
from netinfer.completion.geometry import Distance, Points
from netinfer.completion.logistic import fit_logistic
from netinfer.completion.sampling import Sample
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import Batch, PairList, dense

#: The penalties to try, on likeness and on popularity. The nodes are far fewer than the pairs, so
#: popularity has less evidence than its pairs suggest.
PENALTIES = [(1000, 10_000), (100, 10_000), (100, 1000), (10, 1000), (10, 100), (10, 10), (1, 10)]

_MOST_COLUMNS = 24
_COLUMNS_OF_A_WIDE_TABLE = 12
_COMPONENTS_AS_COLUMNS, _COMPONENTS_IN_DISTANCE = 4, 64
_MOST_LEVELS_IN_DISTANCE = 12
# A column that fewer of the nodes fill, such as a word's, says too little to get curves.
_LEAST_FILL = 0.5


class Curves:
    """Log-odds of an edge in the training sample, as a sum over columns.

    `terms` is keyed by a column's position. Principal components have negative keys.
    """

    def __init__(self, terms: dict[int, Term], intercept: float, points: Points) -> None:
        self.terms: dict[int, ColumnTerm] = {
            at: term.on(_cells(points, at)) for at, term in terms.items()
        }
        self.intercept = intercept
        self.popularity: Any = sum(term.popularity for term in self.terms.values())

    def likeness(self, pairs: Batch) -> Floats:
        first, *others = self.terms.values()
        total = first.likeness(pairs)
        for term in others:
            total += term.likeness(pairs)
        return total

    def logits(self, pairs: Batch) -> Floats:
        ends = self.popularity[0, pairs.first] + self.popularity[1, pairs.second]
        return np.asarray(self.likeness(pairs) + ends + self.intercept)


@dataclass(frozen=True, eq=False)
class AttributeModel:
    """What the first stage has learned, which holds for any table with these columns."""

    terms: dict[int, Term]
    intercept: float
    #: The features that, with any principal components, `transform` maps to the learned distance.
    features: Integers
    transform: Floats
    #: Where ends have an order, the same for a first end and for a second, with a row of offsets.
    by_end: tuple[Floats, ...] = ()

    def curves(self, points: Points) -> Curves:
        return Curves(self.terms, self.intercept, points)

    def distance(self, points: Points) -> Distance:
        coordinates, variance = _coordinates(points, self.features)
        return Distance(
            coordinates @ self.transform, variance @ row_norms(self.transform, squared=True)
        )

    def ends(self, points: Points) -> list[Floats]:
        """Each node's place as a first end, and as a second. An edge joins two that lie close."""
        coordinates = _coordinates(points, self.features)[0]
        return [coordinates @ each[:-1] + each[-1] for each in self.by_end]


class AttributeLearner:
    """Fits `AttributeModel`s to samples of known pairs, sharing what depends on the table alone.

    With `has_order`, the two ends of a pair are not alike: a source and a target, or two sides.
    """

    def __init__(self, points: Points, has_order: bool) -> None:
        self.points, self._has_order = points, has_order
        self._levels: dict[int, Levels] = {}
        self._owners = _owners(points)
        self._columns = np.unique(self._owners)
        if points.is_sparse:
            fill = np.bincount(self._owners[points.values.indices], minlength=self._owners[-1] + 1)
            is_used = fill >= _LEAST_FILL * points.values.shape[0]
            self._columns = np.union1d(
                np.flatnonzero(is_used), [*points.attributes.categories]
            ).astype(int)

    def fit(self, sample: Sample, penalty: tuple[int, int]) -> AttributeModel:
        ((terms, intercept),) = self.fit_terms(sample, [penalty])
        owners, points = self._owners, self.points
        is_narrow = np.bincount(owners)[owners] <= _MOST_LEVELS_IN_DISTANCE
        features = np.flatnonzero(np.isin(owners, [*terms]) & is_narrow)
        if not (len(features) or points.is_wide):
            features = np.arange(len(owners))
        coordinates = _coordinates(points, features)[0]
        by_end = _learn_ends(coordinates, sample) if self._has_order else ()
        transform = _learn_metric(coordinates, sample)
        return AttributeModel(terms, intercept, features, transform, by_end)

    def fit_terms(
        self, sample: Sample, penalties: list[tuple[int, int]]
    ) -> list[tuple[dict[int, Term], float]]:
        """The terms and the intercept under each penalty."""
        levels = {at: self._levels_of(at) for at in self._choose_columns(sample)}
        pairs = PairList(*sample.pairs.T)
        blocks = [
            block
            for at, column in levels.items()
            for block in column.describe(_cells(self.points, at), pairs, self._has_order)
        ]
        features, widths = np.hstack(blocks), [block.shape[1] for block in blocks]
        models, weights = [], None
        for penalty in penalties:
            by_weight = np.repeat(penalty * len(levels), widths)
            weights = fit_logistic(features, sample.linked, by_weight, start=weights)
            parts = np.split(weights[:-1], np.cumsum(widths)[:-1])
            terms = map(Levels.weigh, levels.values(), parts[::2], parts[1::2])
            models.append((dict(zip(levels, terms, strict=True)), weights[-1]))
        return models

    def _choose_columns(self, sample: Sample) -> list[int]:
        """Every column or, of too many, the most promising; and any leading components."""
        columns, n_components = self._columns, self.points.components.shape[1]
        if len(columns) > _MOST_COLUMNS:
            promise = np.zeros(self._owners[-1] + 1)
            np.maximum.at(promise, self._owners, _promise(self.points.values, sample))
            count = _COLUMNS_OF_A_WIDE_TABLE if n_components else _MOST_COLUMNS
            columns = np.sort(columns[np.argsort(-promise[columns], kind="stable")[:count]])
        is_whole = len(columns) == len(np.unique(self._owners))
        n_components = 0 if is_whole else min(n_components, _COMPONENTS_AS_COLUMNS)
        return [*columns.tolist(), *range(-1, -1 - n_components, -1)]

    def _levels_of(self, at: int) -> Levels:
        if at not in self._levels:
            cells, category = _cells(self.points, at), self.points.attributes.categories.get(at)
            self._levels[at] = (
                number_levels(cells, self._has_order)
                if category is None
                else category_levels(cells, len(category.shares))
            )
        return self._levels[at]


def _owners(points: Points) -> Integers:
    """The column that each feature belongs to."""
    bounds = points.attributes.columns.bounds
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def _cells(points: Points, at: int) -> Floats:
    return points.components[:, -1 - at] if at < 0 else cells_of(points.attributes, at)


def _coordinates(points: Points, features: Integers) -> tuple[Floats, Floats]:
    """These features, then any components; and what blanks leave uncertain of each."""
    owners, components = _owners(points), points.components[:, :_COMPONENTS_IN_DISTANCE]
    variance = dense(points.attributes.blank_variance[:, owners[features]])
    variance = variance / np.bincount(owners)[owners[features]]
    values = points.attributes.values if points.is_sparse else points.values
    coordinates = np.hstack([dense(values[:, features]), components])
    return coordinates, np.pad(variance, ((0, 0), (0, components.shape[1])))


def _learn_metric(points: Floats, sample: Sample) -> Floats:
    """The map under which distance best tells edges from random pairs, if both are Gaussian."""
    n_features, edges = points.shape[1], sample.pairs[sample.linked]
    # That no edge differs in some direction says nothing, if only nodes with no known pair do.
    shares = sample.totals(1, len(points))
    shares /= shares.sum() or 1
    points = points - shares @ points
    at_random = 2 * (points.T * shares) @ points
    # Both kinds of pair get the ridge. Else a direction in which no two points differ, such as the
    # sum of a category's indicators, would seem to tell them apart best, and a blank varies in it.
    ridge = (1e-3 * np.trace(at_random) / n_features or 1) * np.eye(n_features)
    at_random += ridge
    steps = points[edges[:, 0]] - points[edges[:, 1]]
    scatter = steps.T @ steps + len(edges) * ridge
    # Shrinking towards random pairs keeps a few edges from collapsing a direction.
    along_edges = (scatter + n_features * at_random) / (len(edges) + n_features)
    contraction, directions = linalg.eigh(along_edges, at_random)
    stretches = np.sqrt(np.maximum(1 / contraction - 1, 0))
    # They fall, and those of 0 would only slow every distance down.
    return np.asarray(directions * stretches)[:, : max(np.count_nonzero(stretches), 1)]


def _learn_ends(points: Floats, sample: Sample) -> tuple[Floats, ...]:
    """A map for each end, by canonical correlation, so one column can be matched with another."""
    edges, width = sample.pairs[sample.linked], points.shape[1]
    n_edges, ridge = len(edges) + width, 0.05 * (points.var(axis=0).mean() or 1) * np.eye(width)
    means = [points[end].sum(axis=0) / max(len(end), 1) for end in edges.T]
    ends = [points[end] - mean for end, mean in zip(edges.T, means, strict=True)]
    whiten = [np.linalg.inv(np.linalg.cholesky(end.T @ end / n_edges + ridge)).T for end in ends]
    left, strengths, right = np.linalg.svd(
        (ends[0] @ whiten[0]).T @ (ends[1] @ whiten[1]) / n_edges
    )
    weights = np.sqrt(strengths**2 / (1 - strengths**2))
    maps = whiten[0] @ left * weights, whiten[1] @ right.T * weights
    return tuple(np.vstack([each, -mean @ each]) for each, mean in zip(maps, means, strict=True))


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
