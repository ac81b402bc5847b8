"""What one column can say of a pair: how alike its two nodes are, and how popular each is.

A column is reduced to a few hundred levels. However many features describe two levels, their
weighted sum is one table, so scoring a pair costs one look-up per column.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import Batch, PairList

_NUMBER_LEVELS = 256
_CATEGORY_LEVELS = 12
_LEVELS_THAT_MIX_FREELY = 4
_LEVELS_WITH_OWN_COHESION = 6


@dataclass(frozen=True, eq=False)
class Levels:
    """A column, ready to be fitted. Its cells are numbers, or a category's codes; NaN is a blank.

    Attributes
    ----------
    bounds, places : arrays
        A cell is at the level `places[k]`, if k of the `bounds` lie below it. Blanks have the last
        level, which is no more like itself than like another.
    pair_features : (levels, levels, k) array
    node_features : (levels, l) array
    is_category : bool
        Then having equal cells is a feature too, however rare their level.
    """

    bounds: Floats
    places: Integers
    pair_features: Floats
    node_features: Floats
    is_category: bool

    def codes(self, cells: Floats) -> Integers:
        places = self.places[np.searchsorted(self.bounds, cells)]
        return np.where(np.isnan(cells), len(self.node_features) - 1, places)

    def describe(self, cells: Floats, pairs: PairList, has_order: bool) -> tuple[Floats, Floats]:
        """The features of likeness and those of popularity, one row per pair."""
        codes = self.codes(cells)
        likeness = pairs.look_up(self.pair_features, codes)
        if self.is_category:
            likeness = np.column_stack(
                [likeness, 2.0 * (cells[pairs.first] == cells[pairs.second])]
            )
        first, second = (self.node_features[codes[end]] for end in (pairs.first, pairs.second))
        return likeness, np.hstack([first, second]) if has_order else first + second

    def weigh(self, likeness: Floats, popularity: Floats) -> "Term":
        """The term that gives these weights to the features of `describe`."""
        n_tabled = self.pair_features.shape[2]
        by_end = popularity.reshape(-1, self.node_features.shape[1])
        table = self.pair_features @ likeness[:n_tabled]
        return Term(
            self, table, 2 * likeness[n_tabled:].sum(), by_end[[0, -1]] @ self.node_features.T
        )


@dataclass(frozen=True, eq=False)
class Term:
    """A column's fitted part of the log-odds, by level. `by_end` has a row for each end."""

    levels: Levels
    table: Floats
    of_equals: float
    by_end: Floats

    def on(self, cells: Floats) -> "ColumnTerm":
        return ColumnTerm(self, cells, self.levels.codes(cells))


@dataclass(frozen=True, eq=False)
class ColumnTerm:
    """A term, for the nodes that have these cells."""

    term: Term
    cells: Floats
    codes: Integers

    @property
    def popularity(self) -> Floats:
        """Each node's, as a first end and as a second."""
        return self.term.by_end[:, self.codes]

    def likeness(self, pairs: Batch) -> Floats:
        likeness = pairs.look_up(self.term.table, self.codes)
        if self.term.of_equals:
            likeness += self.term.of_equals * (self.cells[pairs.first] == self.cells[pairs.second])
        return likeness


def number_levels(cells: Floats, has_order: bool) -> Levels:
    """Distances and popularity on three scales: as given, by rank, and logarithmic."""
    # Rounding keeps the unit of measure from deciding which cells are equal.
    distinct, counts = np.unique(cells[~np.isnan(cells)].round(9), return_counts=True)
    level_of = np.arange(len(counts))
    if len(counts) > _NUMBER_LEVELS:
        quantile = (np.cumsum(counts) - counts) * _NUMBER_LEVELS // counts.sum()
        level_of = np.unique(quantile, return_inverse=True)[1]
    share = np.bincount(level_of, counts) / counts.sum()
    value = np.bincount(level_of, counts * distinct) / counts.sum() / share
    rank = np.cumsum(share) - share / 2 - 0.5
    bounds = (distinct[1:] + distinct[:-1])[np.diff(level_of) > 0] / 2

    gap = np.abs(value[:, None] - value)
    if len(value) <= 2:
        by_pair, by_node = 2.0 * (gap > 0)[..., None], 2.0 * np.arange(len(value))[:, None]
        by_pair, by_node = by_pair - by_pair.mean(), by_node - share @ by_node
    else:
        quartiles = value[np.searchsorted(np.cumsum(share), [0.25, 0.75])]
        small = 0.1 * (np.ptp(quartiles) or np.ptp(value))
        distances = [gap, np.abs(rank[:, None] - rank), np.log(gap + small), np.outer(rank, rank)]
        distances += [np.sign(rank[:, None] - rank)] * has_order
        by_pair = _z_scores(np.stack(distances, axis=-1), np.outer(share, share))
        by_node = _z_scores(np.column_stack([value, rank, np.log(value - value[0] + small)]), share)
    return _with_blank_level(cells, bounds, np.arange(len(value)), by_pair, by_node, False)


def category_levels(cells: Floats, n_codes: int) -> Levels:
    """Sharing a level, the popularity of the common levels, and how those levels mix."""
    counts = np.bincount(cells[~np.isnan(cells)].astype(np.int64), minlength=n_codes)
    n_levels = min(n_codes, _CATEGORY_LEVELS + 1)  # The rare ones share the last level.
    places = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), n_levels - 1)

    if n_levels <= 2:
        meetings = []
    elif n_levels <= _LEVELS_THAT_MIX_FREELY:
        meetings = list(combinations_with_replacement(range(n_levels), 2))
    else:
        meetings = [(level, level) for level in range(min(n_levels, _LEVELS_WITH_OWN_COHESION))]
    by_pair = np.zeros((n_levels, n_levels, len(meetings)))
    for feature, (one, other) in enumerate(meetings):
        by_pair[one, other, feature] = by_pair[other, one, feature] = 1
    bounds = np.arange(0.5, n_codes - 1, dtype=np.float64)
    return _with_blank_level(cells, bounds, places, by_pair, 1.5 * np.eye(n_levels), True)


def _z_scores(features: Floats, share: Floats) -> Floats:
    centred = features - np.tensordot(share, features, share.ndim)
    spread = np.sqrt(np.tensordot(share, centred**2, share.ndim))
    return np.asarray(centred / np.where(spread > 0, spread, 1))


def _with_blank_level(
    cells: Floats,
    bounds: Floats,
    places: Integers,
    by_pair: Floats,
    by_node: Floats,
    is_category: bool,
) -> Levels:
    has_blanks = bool(np.isnan(cells).any())
    by_pair = np.pad(by_pair, ((0, 1), (0, 1), (0, int(has_blanks))))
    if has_blanks:
        by_pair[-1, :, -1] = by_pair[:, -1, -1] = 2
    return Levels(bounds, places, by_pair, np.pad(by_node, ((0, 1), (0, 0))), is_category)
