"""What one column can say of a pair: how alike its two nodes are, and how popular each is.

A column is reduced to a few hundred levels. However many features describe two levels, their
weighted sum is one table, so scoring a pair costs one look-up per column.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import Batch, PairList

_NUMBER_LEVELS = 256
_CATEGORY_LEVELS = 12
_LEVELS_THAT_MIX_FREELY = 4
_LEVELS_WITH_OWN_COHESION = 6


@dataclass(frozen=True, eq=False)
class Term:
    """A column's fitted part of the log-odds: `likeness(pairs)` plus each end's `popularity`."""

    codes: Integers
    table: Floats
    popularity: Floats
    groups: Floats | None
    group_weight: float

    def likeness(self, pairs: Batch) -> Floats:
        likeness = pairs.look_up(self.table, self.codes)
        if self.groups is not None:
            likeness += self.group_weight * (self.groups[pairs.first] == self.groups[pairs.second])
        return likeness


@dataclass(frozen=True, eq=False)
class Levels:
    """A column, ready to be fitted.

    Attributes
    ----------
    codes : (n,) array
        Each node's level. Blanks have the last one, which is no more like itself than like another.
    pair_features : (levels, levels, k) array
    node_features : (levels, l) array
    groups : (n,) array or None
        For a category, each node's own level, however rare. A blank is NaN, which equals nothing.
    """

    codes: Integers
    pair_features: Floats
    node_features: Floats
    groups: Floats | None = None

    def describe(self, pairs: PairList) -> tuple[Floats, Floats]:
        """The features of likeness and those of popularity, one row per pair."""
        likeness = pairs.look_up(self.pair_features, self.codes)
        if self.groups is not None:
            same = self.groups[pairs.first] == self.groups[pairs.second]
            likeness = np.column_stack([likeness, 2.0 * same])
        first, second = self.codes[pairs.first], self.codes[pairs.second]
        return likeness, self.node_features[first] + self.node_features[second]

    def weigh(self, likeness: Floats, popularity: Floats) -> Term:
        """The term that gives these weights to the features of `describe`."""
        n_tabled = self.pair_features.shape[2]
        table = np.einsum("abk,k->ab", self.pair_features, likeness[:n_tabled])
        by_node = (self.node_features @ popularity)[self.codes]
        return Term(self.codes, table, by_node, self.groups, 2 * likeness[n_tabled:].sum())


def number_levels(values: Floats, blank: Booleans) -> Levels:
    """Distances and popularity on three scales: as given, by rank, and logarithmic."""
    _, level_of, counts = np.unique(values[~blank], return_inverse=True, return_counts=True)
    if len(counts) > _NUMBER_LEVELS:
        quantile = (np.cumsum(counts) - counts) * _NUMBER_LEVELS // counts.sum()
        _, level_of, counts = np.unique(quantile[level_of], return_inverse=True, return_counts=True)
    value = np.bincount(level_of, values[~blank]) / counts
    share = counts / counts.sum()
    rank = np.cumsum(share) - share / 2 - 0.5
    codes = np.full(len(values), len(counts))
    codes[~blank] = level_of

    gap = np.abs(value[:, None] - value)
    if len(counts) <= 2:
        by_pair, by_node = 2.0 * (gap > 0)[..., None], 2.0 * (rank > 0)[:, None]
        by_pair, by_node = by_pair - by_pair.mean(), by_node - share @ by_node
    else:
        quartiles = value[np.searchsorted(np.cumsum(share), [0.25, 0.75])]
        small = 0.1 * (np.ptp(quartiles) or np.ptp(value))
        distances = [gap, np.abs(rank[:, None] - rank), np.log(gap + small), np.outer(rank, rank)]
        by_pair = _z_scores(np.stack(distances, axis=-1), np.outer(share, share))
        by_node = _z_scores(np.column_stack([value, rank, np.log(value - value[0] + small)]), share)
    return _with_blank_level(codes, by_pair, by_node)


def category_levels(groups: Integers, blank: Booleans) -> Levels:
    """Sharing a level, the popularity of the common levels, and how those levels mix."""
    counts = np.bincount(groups[~blank])
    place = np.argsort(np.argsort(-counts, kind="stable"))
    n_levels = min(len(counts), _CATEGORY_LEVELS + 1)  # The rare ones share the last level.
    codes = np.full(len(groups), n_levels)
    codes[~blank] = np.minimum(place[groups[~blank]], n_levels - 1)

    if n_levels <= 2:
        meetings = []
    elif n_levels <= _LEVELS_THAT_MIX_FREELY:
        meetings = list(combinations_with_replacement(range(n_levels), 2))
    else:
        meetings = [(level, level) for level in range(min(n_levels, _LEVELS_WITH_OWN_COHESION))]
    by_pair = np.zeros((n_levels, n_levels, len(meetings)))
    for feature, (one, other) in enumerate(meetings):
        by_pair[one, other, feature] = by_pair[other, one, feature] = 1
    return _with_blank_level(
        codes, by_pair, 1.5 * np.eye(n_levels), np.where(blank, np.nan, groups)
    )


def _z_scores(features: Floats, share: Floats) -> Floats:
    centred = features - np.tensordot(share, features, share.ndim)
    spread = np.sqrt(np.tensordot(share, centred**2, share.ndim))
    return np.asarray(centred / np.where(spread > 0, spread, 1))


def _with_blank_level(
    codes: Integers, by_pair: Floats, by_node: Floats, groups: Floats | None = None
) -> Levels:
    if (codes == len(by_node)).any():
        by_pair = np.pad(by_pair, ((0, 1), (0, 1), (0, 1)))
        by_pair[-1, :, -1] = by_pair[:, -1, -1] = 2
        by_node = np.pad(by_node, ((0, 1), (0, 0)))
    return Levels(codes, by_pair, by_node, groups)
