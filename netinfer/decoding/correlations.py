"""Scores of pairs from the correlation of two rows."""

from typing import Any

import numpy as np
from scipy import sparse

from netinfer.core.known import KnownRows
from netinfer.core.pair_space import PairSpace
from netinfer.core.threads import one_blas_thread
from netinfer.core.types import Floats
from netinfer.decoding.batches import Batch, PairGrid
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.scores import ROUNDING, PairScores

# Each node's variance is shrunk toward the mean variance, which weighs as much as this many pairs.
_PRIOR_PAIRS = 30


class Products(PairScores):
    """The inner product of two rows, less that of their `offsets`, to the given power."""

    def __init__(self, rows: Any, offsets: Floats | None = None, power: int = 1) -> None:
        self.rows, self._offsets, self._power = rows, offsets, power
        self.n_nodes, self.width = rows.shape[0], max(rows.size // rows.shape[0], 1)

    def score(self, pairs: Batch) -> Floats:
        with one_blas_thread:
            products = pairs.inner(self.rows, self.rows)
        if self._offsets is not None:
            products -= self._offsets[pairs.first] * self._offsets[pairs.second]
        return products if self._power == 1 else np.power(products, self._power, out=products)

    def rounding(self, scores: Any) -> Any:
        return 1e-12


class Relatedness(PairScores):
    """How far two rows' squared correlation stands out among those of each with all the others.

    This is the context likelihood of relatedness, with the sign of each z-score kept.
    """

    def __init__(self, squares: Products, n_threads: int, progress: bool) -> None:
        self._squares, self.n_nodes, self.width = squares, squares.n_nodes, squares.width

        def sum_powers(grid: PairGrid, block: Floats) -> tuple[PairGrid, list[Floats]]:
            first = np.maximum(block, 0, out=block)
            second = first * first
            return grid, [np.array([first.sum(axis), second.sum(axis)]) for axis in (1, 0)]

        sums = np.zeros((2, self.n_nodes))
        decoder = Decoder(squares, KnownRows.of(PairSpace.of(self.n_nodes)), n_threads, progress)
        for grid, (by_row, by_column) in decoder.scan(sum_powers):
            sums[:, grid.rows] += by_row
            sums[:, grid.columns] += by_column
        self._means, mean_squares = sums / (self.n_nodes - 1)
        variances = np.maximum(mean_squares - self._means**2, 0)
        pull = _PRIOR_PAIRS / (_PRIOR_PAIRS + self.n_nodes)
        self._weights = 1 / np.maximum((1 - pull) * variances + pull * variances.mean(), 1e-12)

    def score(self, pairs: Batch) -> Floats:
        squares = self._squares.score(pairs)
        first, second = squares - self._means[pairs.first], squares
        second -= self._means[pairs.second]
        for gaps, ends in (first, pairs.first), (second, pairs.second):
            gaps *= np.abs(gaps)
            gaps *= self._weights[ends]
        first += second
        return np.asarray(first)

    def rounding(self, scores: Any) -> Any:
        return ROUNDING * 4 * float(np.median(self._weights))


def correlations(values: Any, observed: Any = None, *, power: int = 1) -> Products:
    """Pearson's correlation of two rows. `observed` marks the cells that are not blank, if any is.

    A blank adds to no product, and varies as its row does. Its column's variance would swamp a row
    of small values, such as a rare gene's counts.
    """
    scale = float(max(values.max(), -values.min())) or 1.0  # Keeps the squares in range.
    values, width = values / scale, values.shape[1]
    is_sparse: bool = sparse.issparse(values)
    if is_sparse and observed is None and values.nnz < values.shape[0] * width / 20:
        offsets, squares = values.sum(axis=1) / np.sqrt(width), values.power(2).sum(axis=1)
        norms = np.sqrt(np.maximum(squares - offsets**2, 0))
        weights = 1 / np.where(norms <= 1e-7 * np.sqrt(squares), np.inf, norms)
        return Products(sparse.diags_array(weights) @ values, offsets * weights, power)
    values = values.toarray() if is_sparse else values
    is_observed = True if observed is None else observed
    sizes = np.linalg.norm(values, axis=1)
    counts = width if observed is None else np.maximum(observed.sum(axis=1), 1)
    values -= (values.sum(axis=1, where=is_observed) / counts)[:, None]
    values *= is_observed
    norms = np.linalg.norm(values, axis=1) * np.sqrt(width / counts)
    values /= np.where(norms <= 1e-14 * sizes, np.inf, norms)[:, None]
    return Products(values, power=power)
