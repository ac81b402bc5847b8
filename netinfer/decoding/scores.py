"""The interface between a method and the decoders."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.resources import row_blocks
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import Batch, PairGrid, PairList

#: The relative error to allow for in a score.
ROUNDING = 64 * float(np.finfo(np.float64).eps)
# A pair in a grid costs about this many times less than one in a list.
_GRID_SPEEDUP = 16


@dataclass(frozen=True, eq=False)
class Gravity:
    """Scores that are a size for each end, plus a term that falls with their distance."""

    points: Floats
    sizes: Floats
    #: The squared distance at which that term has fallen to a level.
    squared_reach: Callable[[Any], Any]

    def reach(self, level: Any) -> Any:
        """A distance beyond which the term is surely below `level`; negative if it always is."""
        with np.errstate(over="ignore"):
            squares = self.squared_reach(level - 1e-9 * np.abs(level))
        return np.sign(squares) * np.sqrt(np.abs(squares)) * (1 + 1e-9)


class PairScores(ABC):
    """A score for every pair of nodes, higher for a likelier edge.

    Attributes
    ----------
    points : (n, d) array or None
        Set if a score is minus the squared distance between these, plus a term for each end. The
        best network of given degrees is then found by a scan that skips most pairs.
    categories : sequence of Category
        With `points`: what else adds to that squared distance.
    loss : (KnownRows, float) or None
        With `points`: known non-edges score this much more than that, and known edges less.
    width : int
        About how many numbers go into the score of one pair.
    """

    n_nodes: int
    points: Floats | None = None
    categories: Sequence[Any] = ()
    loss: tuple[KnownRows, float] | None = None
    width = 1

    @abstractmethod
    def score(self, pairs: Batch) -> Floats:
        """A new array of the scores. A grid's columns rise, and its diagonal means nothing."""

    def rounding(self, scores: Any) -> Any:
        """How far below each of these scores another may be, and still tie with it."""
        return 0.0

    def gravity(self) -> Gravity | None:
        """These scores as a `Gravity`, if they are one. The best pairs then need no scan."""
        return None

    def without_sizes(self) -> "PairScores":
        """These scores, less any term for each end that they are known to hold."""
        return self

    def of(self, pairs: Integers) -> Floats:
        """The scores of a (k, 2) array of pairs."""
        scores, n_nodes = np.empty(len(pairs)), self.n_nodes
        if self.width < _GRID_SPEEDUP or _GRID_SPEEDUP * len(pairs) < n_nodes**2:
            for span in row_blocks(len(pairs), self.width):
                scores[span] = self.score(PairList(*pairs[span].T))
            return scores
        nodes, order = np.arange(n_nodes), np.argsort(pairs[:, 0])
        starts = np.searchsorted(pairs[order, 0], np.arange(n_nodes + 1))
        for rows in row_blocks(n_nodes, n_nodes):
            within = order[starts[rows.start] : starts[rows.stop]]
            grid = self.score(PairGrid(nodes[rows], nodes))
            scores[within] = grid[pairs[within, 0] - rows.start, pairs[within, 1]]
        return scores

    def matrix(self) -> Floats:
        """All the scores, with 0 on the diagonal."""
        nodes, matrix = np.arange(self.n_nodes), np.empty((self.n_nodes, self.n_nodes))
        for rows in row_blocks(self.n_nodes, self.n_nodes):
            matrix[rows] = self.score(PairGrid(nodes[rows], nodes))
        np.fill_diagonal(matrix, 0)
        return matrix

    def run_stops(self, scores: Floats) -> Integers:
        """Where each run of scores that tie ends."""
        is_step = np.abs(np.diff(scores)) > self.rounding(scores[:-1])
        return np.append(np.flatnonzero(is_step) + 1, len(scores))[: len(scores)]

    def levelled(self, scores: Floats) -> Floats:
        """Falling scores, with those that differ only by rounding made equal."""
        scores = np.minimum.accumulate(scores)
        sizes = np.diff(self.run_stops(scores), prepend=0)
        return np.asarray(np.repeat(scores[sizes.cumsum() - sizes], sizes) + 0.0)
