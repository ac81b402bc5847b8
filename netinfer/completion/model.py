"""The log-odds of any pair: the evidence, weighed by the classifier for the pair's case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from netinfer.completion.classifier import Classifier, of_mean
from netinfer.completion.edge_lists import Shifts, as_missing
from netinfer.completion.evidence import Evidence
from netinfer.core.threads import thread_limits
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import Batch, PairGrid, PairList, in_pieces
from netinfer.decoding.scores import PairScores

#: The cases: two seen nodes; a new node; and nodes in a group or network with no known edge.
SEEN, NEW, BARE = range(3)

_LIST_SIZE = 2**14
# Trees need all the features of a tile at once, and lines only one.
_CELLS_FOR_TREES, _CELLS_FOR_LINES = 2**16, 2**18
_GRID_SPEEDUP = 3


@dataclass(frozen=True, eq=False)
class PairModel(PairScores):
    """Log-odds for unknown pairs. A pair's classifier goes by its two nodes' `kinds`."""

    evidence: Evidence
    classifiers: Sequence[Classifier]
    kinds: Integers
    shifts: Shifts
    directed: bool

    width = 64

    @property
    def n_nodes(self) -> int:  # type: ignore[override]
        return len(self.kinds)

    def score(self, pairs: Batch) -> Floats:
        if isinstance(pairs, PairGrid):
            return self._grid_logits(pairs.rows, pairs.columns)
        return self.of(np.column_stack([pairs.first, pairs.second]))

    def of(self, pairs: Integers) -> Floats:
        """The log-odds of listed pairs, by way of a grid if many of them fill enough of one."""
        pairs = pairs if self.directed else np.sort(pairs, axis=1)
        (down, rows), (across, columns) = (pd.factorize(each, sort=True) for each in pairs.T)
        with thread_limits(1):
            if len(pairs) > max(_LIST_SIZE, len(rows) * len(columns) / _GRID_SPEEDUP):
                return np.asarray(self._grid_logits(rows, columns)[down, across])
            logits, kinds = np.empty(len(pairs)), self.kinds[pairs] @ [3, 1]
            for both in product(range(3), repeat=2):
                for piece in in_pieces(np.flatnonzero(kinds == 3 * both[0] + both[1]), _LIST_SIZE):
                    logits[piece] = self._logits(PairList(*pairs[piece].T), *both)
        return logits

    def classifier_for(self, first_kind: int, second_kind: int) -> Classifier:
        """Most pairs that teach the case NEW have a seen end, whose edges outshine its attributes.

        So two new nodes are also judged by any curves of their attributes alone.
        """
        if first_kind == second_kind == NEW and self.evidence.has_curves:
            return replace(self.classifiers[NEW], partner=self.classifiers[BARE])
        return self.classifiers[max(first_kind, second_kind)]

    def calibrated(self, first_kind: int, second_kind: int, logits: Floats) -> Floats:
        """From a classifier's log-odds of a known edge to those of an unknown one."""
        logits = logits + self.shifts.by_new_ends[(first_kind != SEEN) + (second_kind != SEEN)]
        is_missing = self.shifts.is_edge_list and first_kind == second_kind == SEEN
        return as_missing(logits) if is_missing else logits

    def _logits(self, pairs: Batch, first_kind: int, second_kind: int) -> Floats:
        classifier = self.classifier_for(first_kind, second_kind)
        shape = np.broadcast_shapes(pairs.first.shape, pairs.second.shape)
        if classifier.trees is None:
            logits = self._by_lines(classifier, pairs, shape)
        else:
            logits = classifier.logits(self.evidence.describe_batch(pairs)).reshape(shape)
        return self.calibrated(first_kind, second_kind, logits)

    def _by_lines(self, classifier: Classifier, pairs: Batch, shape: tuple[int, ...]) -> Floats:
        """As `classifier.logits`, but each end's terms are summed before they fill a grid."""
        lines, sums = classifier.lines, {shape: np.zeros(shape)}
        for at, (feature, span) in enumerate(
            zip(self.evidence.features, lines.spans, strict=False)
        ):
            for view in feature.views(pairs) if span.start < span.stop else ():
                if view.shape not in sums:
                    sums[view.shape] = np.zeros(view.shape)
                lines.add(at, span, view, sums[view.shape])
        logits = classifier.bent(reduce(np.add, reversed(sums.values()), np.array(lines.intercept)))
        partner = classifier.partner
        return of_mean([logits, self._by_lines(partner, pairs, shape)]) if partner else logits

    def _grid_logits(self, rows: Integers, columns: Integers) -> Floats:
        logits = np.empty((len(rows), len(columns)))
        for (row_kind, down), (column_kind, across) in product(
            *map(self._by_kind, (rows, columns))
        ):
            has_trees = self.classifier_for(row_kind, column_kind).trees is not None
            n_cells = _CELLS_FOR_TREES if has_trees else _CELLS_FOR_LINES
            for some in in_pieces(down, 256):
                for piece in in_pieces(across, n_cells // len(some)):
                    tile = self._logits(PairGrid(rows[some], columns[piece]), row_kind, column_kind)
                    logits[_cells(some, piece)] = tile
        return logits

    def _by_kind(self, nodes: Integers) -> Iterator[tuple[int, Integers]]:
        for kind in SEEN, NEW, BARE:
            if len(places := np.flatnonzero(self.kinds[nodes] == kind)):
                yield kind, places


@dataclass(frozen=True, eq=False)
class Averaged(PairScores):
    """The mean chance under `models`, for the pairs with an end that `is_filled`."""

    models: Sequence[PairModel]
    is_filled: Booleans

    width = PairModel.width

    @property
    def n_nodes(self) -> int:  # type: ignore[override]
        return len(self.is_filled)

    def score(self, pairs: Batch) -> Floats:
        logits = self.models[0].score(pairs)
        ends = np.broadcast_arrays(pairs.first, pairs.second)
        first, second = (self.is_filled[end] for end in ends)
        for part in first, second & ~first:  # In a grid, each of these is a grid too.
            listed = np.column_stack([end[part] for end in ends])
            logits[part] = of_mean([logits[part], *(model.of(listed) for model in self.models[1:])])
        return logits

    def of(self, pairs: Integers) -> Floats:
        return self.score(PairList(*pairs.T))


def _cells(down: Integers, across: Integers) -> tuple[Integers | slice, Integers | slice]:
    """An index to a block. A run of columns, the usual case, is much quicker as a slice."""
    if across[-1] - across[0] == len(across) - 1:
        return down, slice(across[0], across[-1] + 1)
    return down[:, None], across
