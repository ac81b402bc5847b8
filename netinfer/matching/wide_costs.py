"""What pairs of rows cost, where no tree can search them. See `costs`."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from netinfer.core.resources import row_blocks
from netinfer.core.types import Floats, Integers
from netinfer.matching.costs import PairCosts, distances

#: With weights (p, q, r), rows that differ in d of n bits and share t are d / (pd + qt + rn) apart.
BIT_WEIGHTS = {
    "dice": (1, 2, 0),
    "hamming": (0, 0, 1),
    "jaccard": (1, 1, 0),
    "rogerstanimoto": (0.5, 0, 0.5),
    "sokalsneath": (1, 0.5, 0),
}
DENSE_METRICS = ("braycurtis", "canberra", "hamming")
# Above this share of ones, a dense product is the quicker.
_DENSE_SHARE = 0.03


@dataclass(eq=False)
class BitCosts(PairCosts):
    """One of the distances in `BIT_WEIGHTS`. Two empty rows are equal.

    `bits` stores only ones, and may lack those of the `n_bits` columns that no row has.
    """

    bits: sparse.csr_array
    n_bits: int
    metric: str

    @property
    def weights(self) -> tuple[float, float, float]:
        of_differing, of_shared, of_all = BIT_WEIGHTS[self.metric]
        return of_differing, of_shared, of_all * self.n_bits

    @cached_property
    def sizes(self) -> Floats:
        return np.diff(self.bits.indptr).astype(np.float64)

    @cached_property
    def _numbers(self) -> Any:
        numbers = self.bits.astype(np.float32 if self.n_bits < 2**24 else np.float64)
        is_dense = numbers.nnz > _DENSE_SHARE * math.prod(numbers.shape)
        return numbers.toarray() if is_dense else numbers

    def block(self, rows: Integers, columns: slice) -> Floats:
        shared = self._numbers[columns] @ self._numbers[rows].T
        shared = shared if isinstance(shared, np.ndarray) else shared.toarray()
        return self._from_shared(shared.T.astype(np.float64, order="C"), rows[:, None], columns)

    def of(self, pairs: Integers) -> Floats:
        shared = np.empty(len(pairs))
        for span in row_blocks(len(pairs), self.bits.nnz // len(self.sizes) + 1):
            shared[span] = (self.bits[pairs[span, 0]] * self.bits[pairs[span, 1]]).sum(axis=1)
        return self._from_shared(shared, *pairs.T)

    def rounding(self, costs: Floats) -> Floats:
        return np.zeros_like(costs)

    def _from_shared(self, shared: Floats, first: Any, second: Any) -> Floats:
        of_differing, of_shared, base = self.weights
        differing = self.sizes[first] + self.sizes[second] - 2 * shared
        whole = of_differing * differing + of_shared * shared + base
        costs: Floats = differing / np.where(whole > 0, whole, 1)
        return costs


@dataclass(eq=False)
class DenseCosts(PairCosts):
    """One of the `DENSE_METRICS`. Under braycurtis no value is negative, and 0 / 0 is 0."""

    points: Floats
    metric: str

    @property
    def work(self) -> int:
        return int(self.points.shape[1])

    def block(self, rows: Integers, columns: slice) -> Floats:
        return np.nan_to_num(distances(self.points[rows], self.points[columns], self.metric))

    def of(self, pairs: Integers) -> Floats:
        """Summed in the scan's order, so that both agree on a pair at the caliper."""
        costs = np.empty(len(pairs))
        for span in row_blocks(len(pairs), 4 * self.work):
            one, other = self.points[pairs[span].T]
            if self.metric == "hamming":
                costs[span] = (one != other).mean(axis=1)
                continue
            gaps, sizes = np.abs(one - other), np.abs(one) + np.abs(other)
            if self.metric == "braycurtis":
                gaps, sizes = (each.cumsum(axis=1)[:, -1:] for each in (gaps, sizes))
            costs[span] = (gaps / (sizes + (sizes == 0))).cumsum(axis=1)[:, -1]
        return costs

    def rounding(self, costs: Floats) -> Floats:
        return float(self.work + 4) * 2.0**-51 * np.abs(costs)


@dataclass(eq=False)
class SparseCosts(PairCosts):
    """The squared distance in `full`, plus both `lengths`, less twice the product in `rest`.

    With `take_root`, it is the root of that. The indices of `rest` are sorted.
    """

    full: Floats
    rest: sparse.csr_array
    lengths: Floats
    take_root: bool

    @cached_property
    def _transposed(self) -> sparse.csr_array:
        return sparse.csr_array(self.rest[self.vertices.space.sides[1]].T)

    def block(self, rows: Integers, columns: slice) -> Floats:
        start = self.vertices.space.sides[1].start
        products = (self.rest[rows] @ self._transposed).toarray()
        products = products[:, columns.start - start : columns.stop - start]
        return self._from_products(products, rows[:, None], columns)

    def of(self, pairs: Integers) -> Floats:
        products = np.empty(len(pairs))
        for span in row_blocks(len(pairs), self.rest.nnz // len(self.lengths) + 1):
            terms = self.rest[pairs[span, 0]] * self.rest[pairs[span, 1]]
            products[span] = terms @ np.ones(terms.shape[1])
        return self._from_products(products, *pairs.T)

    def rounding(self, costs: Floats) -> Floats:
        # SciPy's sums may be in another order, and the lengths cancel against the product.
        size = float(np.median(self.lengths))
        return 2.0**-42 * (np.abs(costs) + (np.sqrt(size) if self.take_root else size))

    def _from_products(self, products: Floats, first: Any, second: Any) -> Floats:
        squares: Floats = np.maximum(self.lengths[first] + self.lengths[second] - 2 * products, 0)
        for column in self.full.T:  # In the scan's order, so that both agree at the caliper.
            squares += np.square(column[first] - column[second])
        return np.sqrt(squares) if self.take_root else squares
