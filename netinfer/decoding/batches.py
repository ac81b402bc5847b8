"""Pairs to be scored, as a list or as a grid. A formula written once serves both.

`first` and `second` are row numbers that broadcast against each other, so `values[pairs.first]`
costs a grid one look-up per node, and inner products become matrix products.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from netinfer.core.types import Floats, Integers


@dataclass(frozen=True, eq=False)
class PairList:
    """The pairs (first[k], second[k])."""

    first: Integers
    second: Integers

    def swapped(self) -> "PairList":
        return PairList(self.second, self.first)

    def inner(self, left: Any, right: Any) -> Floats:
        """The product of each first node's row of `left` with its partner's row of `right`."""
        left, right = left[self.first], right[self.second]
        if isinstance(left, np.ndarray):
            return np.asarray(np.einsum("ij,ij->i", left, right))
        return np.asarray((left * right).sum(axis=1))

    def look_up(self, table: Floats, codes: Integers) -> Floats:
        """The entry of `table` at the two nodes' codes."""
        return table[codes[self.first], codes[self.second]]

    def own_entry(self, matrix: sparse.csr_array) -> Any:
        """What `matrix` records of each pair itself, which the pair's features must leave out."""
        return matrix[self.first, self.second] if len(self.first) else 0.0


@dataclass(frozen=True, eq=False)
class PairGrid:
    """Each of `rows` with each of `columns`. The scores of known pairs in it are not to be used."""

    rows: Integers
    columns: Integers

    @property
    def first(self) -> Integers:
        return self.rows[:, None]

    @property
    def second(self) -> Integers:
        return self.columns[None, :]

    def swapped(self) -> "PairGrid":
        return PairGrid(self.columns, self.rows)

    def inner(self, left: Any, right: Any) -> Floats:
        # A run of columns, the usual case, needs no copy.
        is_run = len(self.columns) and (np.diff(self.columns) == 1).all()
        across = slice(self.columns[0], self.columns[-1] + 1) if is_run else self.columns
        return dense(left[self.rows] @ right[across].T)

    def look_up(self, table: Floats, codes: Integers) -> Floats:
        return table[codes[self.rows]].take(codes[self.columns], axis=1)

    def own_entry(self, matrix: sparse.csr_array) -> Any:
        return 0.0


Batch: TypeAlias = PairList | PairGrid


def dense(values: Any) -> Floats:
    return np.asarray(values if isinstance(values, np.ndarray) else values.toarray())


def in_pieces(items: Integers, size: int) -> list[Integers]:
    """Consecutive pieces of at most `size` items."""
    return [items[start : start + size] for start in range(0, len(items), size)]
