"""What pairs cost: listed edges, a matrix, blocks of rows, or distances between points.

These classes define the problem, in NumPy and SciPy alone. The checker relies on them; the solver
has faster ways to the same numbers.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.pairs import ordered, pair_keys, positions_in
from netinfer.core.resources import row_blocks
from netinfer.core.types import AnyIntegers, Floats, Indices, Integers
from netinfer.matching.vertices import Vertices

if TYPE_CHECKING:
    from netinfer.tables import Category

#: Sorted vertices, and a run of others -> the costs from each of the first to each of the second.
CostBlock: TypeAlias = Callable[[Integers, slice], Floats]

_NAME_OF_NORM = {1: "cityblock", 2: "sqeuclidean", np.inf: "chebyshev"}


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


@dataclass(eq=False)
class PairCosts(ABC):
    """Every pair of the vertices' space has a cost. With two sides, rows are on the first."""

    vertices: Vertices

    @abstractmethod
    def block(self, rows: Integers, columns: slice) -> Floats:
        """The costs from these sorted rows to these columns. The diagonal means nothing."""

    @abstractmethod
    def of(self, pairs: Integers) -> Floats:
        """The cost of each pair."""

    @abstractmethod
    def rounding(self, costs: Floats) -> Floats:
        """By how much two computations of each of these costs may differ."""

    @property
    def work(self) -> int:
        """About how many operations a pair takes."""
        return 1

    def blocks(self, rows: AnyIntegers) -> Iterator[tuple[slice, slice]]:
        """Parts of the sorted `rows` for `block`, each with the columns that hold its partners."""
        partners, second = self.vertices.partners, self.vertices.space.sides[1]
        for span in row_blocks(len(rows), (second.stop - second.start) * (1 + self.work // 32)):
            yield span, slice(partners[rows[span.start], 0], partners[rows[span.stop - 1], 1])


@dataclass(eq=False)
class MatrixCosts(PairCosts):
    """A matrix of our own: symmetric with a zero diagonal, or else first side by second."""

    matrix: Floats

    @property
    def offset(self) -> int:
        """The vertex of the first column."""
        return self.vertices.space.n_first or 0

    def block(self, rows: Integers, columns: slice) -> Floats:
        return self.matrix[rows, columns.start - self.offset : columns.stop - self.offset]

    def of(self, pairs: Integers) -> Floats:
        first, second = ordered(pairs).T
        return np.asarray(self.matrix[first, second - self.offset])

    def rounding(self, costs: Floats) -> Floats:
        return np.zeros_like(costs)

    def below(self, threshold: float) -> Integers:
        """The pairs that cost less than `threshold`, which is negative."""
        pairs: Integers = np.argwhere(self.matrix < threshold) + np.array([0, self.offset])
        return pairs.compress(pairs[:, 0] < pairs[:, 1], axis=0)

    def replaced(self, pairs: Integers, values: Floats | float) -> Self:
        """A copy in which these pairs cost `values`."""
        changed, (first, second) = self.matrix.copy(), ordered(pairs).T
        changed[first, second - self.offset] = values
        if not self.vertices.has_sides:
            changed[second, first] = values
        return type(self)(self.vertices, changed)


@dataclass(eq=False)
class BlockCosts(PairCosts):
    """Finite costs that a function computes on demand."""

    cost_block: CostBlock
    n_features: int = 1

    @property
    def work(self) -> int:
        return self.n_features

    def block(self, rows: Integers, columns: slice) -> Floats:
        block = np.array(self.cost_block(rows, columns), dtype=np.float64, order="C")
        nodes = self.vertices.rows
        block[nodes[rows, None] == nodes[columns]] = 0
        if not np.isfinite(block).all():
            line, column = np.argwhere(~np.isfinite(block))[0]
            raise ValueError(
                f"The cost of {self.vertices.name((rows[line], columns.start + column))} is "
                f"{block[line, column]}, but must be finite."
            )
        return block

    def of(self, pairs: Integers) -> Floats:
        pairs = ordered(pairs) if self.vertices.has_sides else pairs
        rows, lines = np.unique(pairs[:, 0].astype(np.int64), return_inverse=True)
        by_line = np.argsort(lines)
        starts = np.searchsorted(lines[by_line], np.arange(len(rows) + 1))
        costs = np.empty(len(pairs))
        for span, columns in self.blocks(rows):
            at = by_line[starts[span.start] : starts[span.stop]]
            block = self.block(rows[span], columns)
            costs[at] = block[lines[at] - span.start, pairs[at, 1] - columns.start]
        return costs

    def rounding(self, costs: Floats) -> Floats:
        # A matrix product need not give (u, v) and (v, u) the same last bits.
        return 2.0**-42 * (np.abs(costs) + self.typical_size)

    @cached_property
    def typical_size(self) -> float:
        """The mean size of the costs in a few rows."""
        first, second = self.vertices.space.sides
        return float(
            np.abs(self.block(np.arange(0, first.stop, first.stop // 4 + 1), second)).mean()
        )


@dataclass(frozen=True, eq=False)
class Loss:
    """`amount` more for each known edge, and that much less for each known non-edge."""

    known: KnownRows
    amount: float

    def of(self, pairs: Integers) -> Floats:
        return self.amount * np.nan_to_num(2 * self.known.status(pairs) - 1)


@dataclass(eq=False)
class PointCosts(PairCosts):
    """The squared distance plus both points' `spreads`, or the root of that; then any `loss`.

    The distance is in the `norm` of order 1, 2 or infinity. Only 2 allows spreads and categories.
    Each of the `categories` adds to the square what its 0/1 columns would, on average for a blank.
    """

    points: Floats
    take_root: bool = False
    spreads: Floats | None = None
    loss: Loss | None = None
    categories: "tuple[Category, ...]" = ()
    norm: float = 2

    @property
    def work(self) -> int:
        return int(self.points.shape[1]) + len(self.categories)

    def block(self, rows: Integers, columns: slice) -> Floats:
        block = distances(self.points[rows], self.points[columns], _NAME_OF_NORM[self.norm])
        squares = block if self.norm == 2 else np.square(block)
        return self._from_squares(squares, rows[:, None], np.arange(columns.start, columns.stop))

    def of(self, pairs: Integers) -> Floats:
        return self._from_squares(squared_distances(self.points, pairs, self.norm), *pairs.T)

    def rounding(self, costs: Floats) -> Floats:
        size = np.abs(costs) + (0 if self.loss is None else 2 * self.loss.amount)
        return float(self.work + 4) * 2.0**-52 * size

    def _from_squares(self, squares: Floats, first: Integers, second: Integers) -> Floats:
        for category in self.categories:
            squares += category.distances(first, second)
        if self.spreads is not None:
            squares += self.spreads[first] + self.spreads[second]
        costs = np.sqrt(squares) if self.take_root else squares
        if self.loss is not None:
            pairs = np.stack(np.broadcast_arrays(first, second), axis=-1).reshape(-1, 2)
            costs += self.loss.of(pairs).reshape(costs.shape)
        return costs


@dataclass(eq=False)
class ArcCosts(PointCosts):
    """The angle between unit vectors."""

    take_root: bool = True

    def block(self, rows: Integers, columns: slice) -> Floats:
        return np.asarray(2 * np.arcsin(np.minimum(super().block(rows, columns) / 2, 1)))

    def of(self, pairs: Integers) -> Floats:
        """By the C library's arcsine, as in the scan. NumPy's may differ in the last bit."""
        chords = super().of(pairs)
        angles = np.fromiter(map(math.asin, np.minimum(chords / 2, 1).tolist()), np.float64)
        return np.maximum(chords, 2 * angles)

    def rounding(self, costs: Floats) -> Floats:
        # Towards the antipode, a chord says ever less of its arc.
        return 2 * super().rounding(costs) / np.maximum(np.cos(costs / 2), 2.0**-26)


Costs: TypeAlias = EdgeCosts | PairCosts


def squared_distances(points: Floats, pairs: Integers, norm: float) -> Floats:
    """In the order of addition of `distance.h`, so that both agree on a pair at the caliper."""
    squares, n_laned = np.empty(len(pairs)), points.shape[1] // 4 * 4
    for span in row_blocks(len(pairs), points.shape[1] + 1):
        terms = (np.square if norm == 2 else np.abs)(np.subtract(*points[pairs[span].T]))
        if norm == np.inf:
            squares[span] = terms.max(axis=1)
            continue
        lanes = np.zeros((4, len(terms)))
        if n_laned:
            lanes = terms[:, :n_laned].reshape(len(terms), -1, 4).cumsum(axis=1)[:, -1].T
        squares[span] = sum(terms.T[n_laned:], (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]))
    return squares if norm == 2 else np.square(squares)


def distances(first: Floats, second: Floats, metric: Any) -> Floats:
    """SciPy's `cdist`, imported late: that is slow, and the compiled scan does not need it."""
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(first, second, metric))
