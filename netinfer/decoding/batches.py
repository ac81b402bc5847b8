"""Pairs to be scored, as a list or as a grid. A formula written once serves both.

`first` and `second` are row numbers that broadcast against each other, so `values[pairs.first]`
costs a grid one look-up per node, and inner products become matrix products.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from _netinfer.decoding.products import dense_products, sparse_products, sparse_times_sparse
from netinfer.core.types import Floats, Integers


@dataclass(frozen=True, eq=False)
class PairList:
    """The pairs (first[k], second[k])."""

    first: Integers
    second: Integers

    def inner(self, left: Any, right: Any) -> Floats:
        """The product of each first node's row of `left` with its partner's row of `right`."""
        ends = self.first.astype(np.int64, copy=False), self.second.astype(np.int64, copy=False)
        if not isinstance(left, np.ndarray):
            return sparse_products(*_by_rows(left), *_by_rows(right), left.shape[1], *ends)
        kind = np.result_type(left, right, np.float32)
        return dense_products(np.asarray(left, kind, "C"), np.asarray(right, kind, "C"), *ends)

    def look_up(self, table: Floats, codes: Integers) -> Floats:
        """The entry of `table` at the two nodes' codes."""
        cells = codes[self.first] * np.int64(table.shape[1]) + codes[self.second]
        return table.reshape(table.shape[0] * table.shape[1], *table.shape[2:]).take(cells, axis=0)

    def entry(self, matrix: Any) -> Any:
        """What a dense or sparse matrix holds for each pair."""
        return matrix[self.first, self.second] if len(self.first) else np.empty(0, matrix.dtype)


@dataclass(frozen=True, eq=False)
class PairGrid:
    """Each of `rows` with each of `columns`."""

    rows: Integers
    columns: Integers

    @property
    def first(self) -> Integers:
        return self.rows[:, None]

    @property
    def second(self) -> Integers:
        return self.columns[None, :]

    def inner(self, left: Any, right: Any) -> Floats:
        # A run of columns, the usual case, needs no copy.
        is_run = len(self.columns) and (np.diff(self.columns) == 1).all()
        across = slice(self.columns[0], self.columns[-1] + 1) if is_run else self.columns
        left, right = left[self.rows], right[across].T
        if not isinstance(left, np.ndarray):
            return sparse_times_sparse(*_by_rows(left), *_by_rows(right), right.shape[1])
        return np.asarray(left.astype(np.float64, copy=False) @ right)

    def look_up(self, table: Floats, codes: Integers) -> Floats:
        return table[codes[self.rows]].take(codes[self.columns], axis=1)

    def entry(self, matrix: Any) -> Any:
        return dense(matrix[self.rows][:, self.columns])


Batch: TypeAlias = PairList | PairGrid


def _by_rows(matrix: Any) -> tuple[Any, Any, Floats]:
    matrix = matrix.tocsr()
    return matrix.indptr, matrix.indices, matrix.data.astype(np.float64, copy=False)


def dense(values: Any) -> Floats:
    return np.asarray(values if isinstance(values, np.ndarray) else values.toarray())


def in_pieces(items: Integers, size: int) -> list[Integers]:
    """Consecutive pieces of at most `size` items."""
    return [items[start : start + size] for start in range(0, len(items), size)]
