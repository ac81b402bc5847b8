"""The second stage: features weighed into the log-odds of an edge.

A pair has 0, 1 or 2 *new* nodes, of which no edge is known. Each case has its own features, and
its own `Calibrator` of them. With one new node, that node comes first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from netinfer.completion.attributes import AttributeModel
from netinfer.completion.calibration import Calibrator
from netinfer.completion.neighborhoods import NeighborhoodModel
from netinfer.core.pairs import ordered
from netinfer.core.threads import thread_limits
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import Batch, PairGrid, PairList, in_pieces
from netinfer.decoding.scores import PairScores

CASES = (0, 1, 2)

_LIST_SIZE = 4096
_TILE_CELLS = 2**17
_GRID_SPEEDUP = 10


class Features(NamedTuple):
    """What speaks for a batch of pairs, and for each of their two ends."""

    pair: list[Floats]
    first: list[Floats]
    second: list[Floats]

    def columns(self) -> list[Floats]:
        """One per weight. Two ends of the same kind share their weights."""
        if len(self.first) == len(self.second):
            return [*self.pair, *map(np.add, self.first, self.second)]
        return [*self.pair, *self.first, *self.second]

    def first_stage_weights(self) -> Floats:
        """The weights that add up likeness, popularity and node effects, and ignore the rest."""
        of_end = [1.0, 0.0, 1.0, 0.0]
        ends = [self.first] if len(self.first) == len(self.second) else [self.first, self.second]
        return np.concatenate([np.eye(len(self.pair))[0], *(of_end[: len(end)] for end in ends)])

    def weighted_sum(self, weights: Floats) -> Floats:
        """As `columns` would give, but the ends are summed before they are spread over a grid."""
        of_first = weights[len(self.pair) :][: len(self.first)]
        of_second = weights[-len(self.second) :]
        total = np.add(
            sum(map(np.multiply, of_first, self.first)),
            sum(map(np.multiply, of_second, self.second)),
        )
        for weight, feature in zip(weights, self.pair, strict=False):
            total += np.multiply(weight, feature, out=feature)
        return np.asarray(total)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Everything that the first stage has learned."""

    attributes: AttributeModel
    neighborhoods: NeighborhoodModel
    is_new: Booleans

    def features(self, pairs: Batch, n_new: int) -> Features:
        attributes, neighborhoods = self.attributes, self.neighborhoods
        pair = attributes.pair_features(pairs)
        first, second = (
            attributes.node_features(pairs.first),
            attributes.node_features(pairs.second),
        )
        if n_new < 2:
            ties_of_first, ties_of_second = neighborhoods.node_features(pairs)
            second += ties_of_second
            pair.append(neighborhoods.resemblance(pairs))
        if n_new == 0:
            first += ties_of_first
            pair[-1] += neighborhoods.resemblance(pairs.swapped()).T
            pair += neighborhoods.path_features(pairs)
        return Features(pair, first, second)

    def list_features(self, pairs: Integers, n_new: int) -> Iterator[Features]:
        """The features of listed pairs, as pairs with `n_new` new nodes, a piece at a time."""
        pairs = ordered(pairs)
        if n_new == 1:
            pairs = np.where(self.is_new[pairs[:, :1]], pairs, pairs[:, ::-1])
        for piece in in_pieces(pairs, _LIST_SIZE) or [pairs]:
            yield self.features(PairList(*piece.T), n_new)


@dataclass(frozen=True, eq=False)
class PairModel(PairScores):
    """Log-odds for any pair."""

    evidence: Evidence
    calibrators: Sequence[Calibrator]

    width = 64

    @property
    def n_nodes(self) -> int:  # type: ignore[override]
        return len(self.evidence.is_new)

    def score(self, pairs: Batch) -> Floats:
        if isinstance(pairs, PairGrid):
            return self.grid_logits(pairs.rows, pairs.columns)
        return self.list_logits(np.column_stack([pairs.first, pairs.second]))

    def list_logits(self, pairs: Integers) -> Floats:
        """The log-odds of listed pairs. A known pair is judged from the other pairs."""
        logits = np.empty(len(pairs))
        case = self.evidence.is_new[pairs].sum(axis=1)
        for n_new in np.unique(case):
            pieces = self.evidence.list_features(pairs[case == n_new], n_new)
            logits[case == n_new] = np.concatenate([self._weigh(each, n_new) for each in pieces])
        return logits

    def unknown_logits(self, pairs: Integers) -> Floats:
        """As `list_logits`, but by way of a grid if many pairs fill enough of one."""
        (down, rows), (across, columns) = map(pd.factorize, ordered(pairs).T)
        if len(pairs) <= max(_LIST_SIZE, len(rows) * len(columns) / _GRID_SPEEDUP):
            return self.list_logits(pairs)
        with thread_limits(1):
            return np.asarray(self.grid_logits(rows, columns)[down, across])

    def grid_logits(self, rows: Integers, columns: Integers) -> Floats:
        """The log-odds of each of `rows` with each of `columns`; meaningless for known pairs."""
        logits = np.empty((len(rows), len(columns)))
        for (row_is_new, down), (column_is_new, across) in product(
            self._by_kind(rows), self._by_kind(columns)
        ):
            n_new, is_swapped = row_is_new + column_is_new, column_is_new > row_is_new
            for piece in in_pieces(across, max(1, _TILE_CELLS // len(down))):
                tile = PairGrid(rows[down], columns[piece])
                features = self.evidence.features(tile.swapped() if is_swapped else tile, n_new)
                scores = self._weigh(features, n_new)
                logits[_cells(down, piece)] = scores.T if is_swapped else scores
        return logits

    def _by_kind(self, nodes: Integers) -> Iterator[tuple[int, Integers]]:
        for is_new in (0, 1):
            if len(places := np.flatnonzero(self.evidence.is_new[nodes] == is_new)):
                yield is_new, places

    def _weigh(self, features: Features, n_new: int) -> Floats:
        calibrator = self.calibrators[n_new]
        return calibrator.bend(features.weighted_sum(calibrator.weights))


def _cells(down: Integers, across: Integers) -> tuple[Integers | slice, Integers | slice]:
    """An index to a block. A run of columns, the usual case, is much quicker as a slice."""
    if across[-1] - across[0] == len(across) - 1:
        return down, slice(across[0], across[-1] + 1)
    return down[:, None], across
