"""What pairs cost: listed edges, a matrix, blocks of rows, or distances between points.

These classes define the problem, in NumPy and SciPy alone. The checker relies on them; the solver
has faster ways to the same numbers.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from scipy.spatial.distance import cdist

from netinfer.core.known import KnownRows
from netinfer.core.pairs import pair_keys
from netinfer.core.resources import row_blocks
from netinfer.core.types import Floats, Indices, Integers

#: Sorted row numbers -> their costs to every node, of shape (len(rows), n).
CostRows: TypeAlias = Callable[[Integers], Floats]


def positions_in(sorted_keys: Integers, keys: Integers) -> Integers:
    """Where each key is among the sorted keys, or -1."""
    if len(sorted_keys) == 0:
        return np.full(len(keys), -1)
    positions = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[positions] == keys, positions, -1)


@dataclass(frozen=True, eq=False)
class EdgeCosts:
    """Only `pairs` can be edges. They are sorted and distinct, lower row first."""

    n_nodes: int
    pairs: Indices
    values: Floats

    def of(self, pairs: Integers) -> Floats:
        """The cost of each pair, or NaN if it is not listed."""
        return np.append(self.values, np.nan)[self._positions(pairs)]

    def rounding(self, costs: Floats) -> Floats:
        return np.zeros_like(costs)

    def below(self, threshold: float) -> Integers:
        """The pairs that cost less than `threshold`, which is negative."""
        return self.pairs[self.values < threshold].astype(np.int64)

    def replaced(self, pairs: Integers, values: Floats | float) -> Self:
        """A copy in which these pairs cost `values`."""
        changed = self.values.copy()
        changed[self._positions(pairs)] = values
        return type(self)(self.n_nodes, self.pairs, changed)

    def _positions(self, pairs: Integers) -> Integers:
        return positions_in(pair_keys(self.pairs, self.n_nodes), pair_keys(pairs, self.n_nodes))


class PairCosts(ABC):
    """Every pair can be an edge."""

    n_nodes: int

    @abstractmethod
    def block(self, rows: Integers) -> Floats:
        """The finite costs from these sorted rows to every node. The diagonal means nothing."""

    @abstractmethod
    def of(self, pairs: Integers) -> Floats:
        """The cost of each pair."""

    @abstractmethod
    def rounding(self, costs: Floats) -> Floats:
        """By how much two computations of each of these costs may differ."""

    def blocks(self, n_rows: int) -> Iterator[slice]:
        """How to divide that many rows among calls of `block`."""
        return row_blocks(n_rows, self.n_nodes)


class MatrixCosts(PairCosts):
    """A symmetric matrix of our own, with a zero diagonal."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        self.n_nodes = len(matrix)

    def block(self, rows: Integers) -> Floats:
        return self.matrix[rows]

    def of(self, pairs: Integers) -> Floats:
        return self.matrix[pairs[:, 0], pairs[:, 1]]

    def rounding(self, costs: Floats) -> Floats:
        return np.zeros_like(costs)

    def below(self, threshold: float) -> Integers:
        """The pairs that cost less than `threshold`, which is negative."""
        return np.argwhere(np.triu(self.matrix < threshold))

    def replaced(self, pairs: Integers, values: Floats | float) -> Self:
        """A copy in which these pairs cost `values`."""
        changed = self.matrix.copy()
        changed[pairs[:, 0], pairs[:, 1]] = changed[pairs[:, 1], pairs[:, 0]] = values
        return type(self)(changed)


class BlockCosts(PairCosts):
    """Costs that a function computes on demand, at about `work` operations for each pair."""

    def __init__(self, cost_rows: CostRows, n_nodes: int, work: int = 1) -> None:
        self.cost_rows = cost_rows
        self.n_nodes = n_nodes
        self.work = work

    def block(self, rows: Integers) -> Floats:
        block = np.array(self.cost_rows(rows), dtype=np.float64, order="C")
        if block.shape != (len(rows), self.n_nodes):
            raise ValueError(
                f"The costs of {len(rows)} rows have shape {block.shape}, "
                f"not {(len(rows), self.n_nodes)}."
            )
        block[np.arange(len(rows)), rows] = 0
        if not np.isfinite(block).all():
            line, column = np.argwhere(~np.isfinite(block))[0]
            raise ValueError(
                f"The cost between rows {rows[line]} and {column} is {block[line, column]}, "
                "but must be finite."
            )
        return block

    def blocks(self, n_rows: int) -> Iterator[slice]:
        return row_blocks(n_rows, self.n_nodes * (1 + self.work // 32))

    def of(self, pairs: Integers) -> Floats:
        rows, lines = np.unique(pairs[:, 0].astype(np.int64), return_inverse=True)
        by_line = np.argsort(lines)
        starts = np.searchsorted(lines[by_line], np.arange(len(rows) + 1))
        costs = np.empty(len(pairs))
        for span in self.blocks(len(rows)):
            within = by_line[starts[span.start] : starts[span.stop]]
            costs[within] = self.block(rows[span])[lines[within] - span.start, pairs[within, 1]]
        return costs

    def rounding(self, costs: Floats) -> Floats:
        # A matrix product need not give (u, v) and (v, u) the same last bits.
        return 2.0**-42 * (np.abs(costs) + self.typical_size)

    @cached_property
    def typical_size(self) -> float:
        """The mean size of the costs in a few rows."""
        return float(np.abs(self.block(np.arange(0, self.n_nodes, self.n_nodes // 4 + 1))).mean())


@dataclass(frozen=True, eq=False)
class Loss:
    """`amount` more for each known edge, and that much less for each known non-edge."""

    known: KnownRows
    amount: float

    def of(self, pairs: Integers) -> Floats:
        return self.amount * np.nan_to_num(2 * self.known.status(pairs) - 1)


@dataclass(eq=False)
class PointCosts(PairCosts):
    """The squared distance plus both points' `spreads`, or the root of that; then any `loss`."""

    points: Floats
    take_root: bool = False
    spreads: Floats | None = None
    loss: Loss | None = None

    def __post_init__(self) -> None:
        self.n_nodes = len(self.points)

    def block(self, rows: Integers) -> Floats:
        squares = cdist(self.points[rows], self.points, "sqeuclidean")
        return self._from_squares(squares, rows[:, None], np.arange(self.n_nodes))

    def blocks(self, n_rows: int) -> Iterator[slice]:
        return row_blocks(n_rows, self.n_nodes * (1 + self.points.shape[1] // 32))

    def of(self, pairs: Integers) -> Floats:
        squares = np.empty(len(pairs))
        for span in row_blocks(len(pairs), self.points.shape[1]):
            first, second = self.points[pairs[span].T]
            squares[span] = np.square(first - second).sum(axis=1)
        return self._from_squares(squares, *pairs.T)

    def rounding(self, costs: Floats) -> Floats:
        size = np.abs(costs) + (0 if self.loss is None else 2 * self.loss.amount)
        return float(self.points.shape[1] + 4) * 2.0**-52 * size

    def _from_squares(self, squares: Floats, first: Integers, second: Integers) -> Floats:
        if self.spreads is not None:
            squares += self.spreads[first] + self.spreads[second]
        costs = np.sqrt(squares) if self.take_root else squares
        if self.loss is not None:
            pairs = np.stack(np.broadcast_arrays(first, second), axis=-1).reshape(-1, 2)
            costs += self.loss.of(pairs).reshape(costs.shape)
        return costs


Costs: TypeAlias = EdgeCosts | PairCosts
