"""Scores of pairs from which the local methods are built."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from netinfer.core.known import KnownRows
from netinfer.core.pair_space import PairSpace
from netinfer.core.threads import one_blas_thread
from netinfer.core.types import Floats
from netinfer.decoding.batches import Batch, PairGrid
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.scores import PairScores
from netinfer.nethsic.centred_kernel import CentredKernel, require_square_memory
from netinfer.nethsic.criterion import largest_size

_ROUNDING = 64 * float(np.finfo(np.float64).eps)
# Distances well below this share of the mean count alike, so that equal rows do not outweigh size.
_NEAR = 0.05
# A node's spread of squared correlations is pulled to the usual one, as by this many more pairs.
_PRIOR_PAIRS = 30
_SAMPLED_NODES = 1024


class Distances(PairScores):
    """`sign` times the squared distance under an attribute kernel, without the kernel's scale."""

    def __init__(self, kernel: CentredKernel, sign: int) -> None:
        self.kernel, self.sign, self.n_nodes = kernel, sign, kernel.n_nodes
        self.points = kernel.dense if kernel.is_low_rank and sign < 0 else None
        self._compiled = kernel.compile()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kernel, self.sign)

    @property
    def mean(self) -> float:
        """The mean distance over the pairs."""
        return 2 * self._compiled.trace() / (self.n_nodes - 1)

    def score(self, pairs: Batch) -> Floats:
        if isinstance(pairs, PairGrid):
            return self._compiled.distance_grid(pairs.rows, pairs.columns, self.sign)
        return self.sign * self._compiled.distances(pairs.first, pairs.second)

    def rounding(self, scores: Any) -> Any:
        # A squared difference is as accurate as the difference, so that near nodes keep their
        # order even when far outliers set the scale.
        compiled = self._compiled
        return _ROUNDING * (np.sqrt(np.abs(scores) * compiled.magnitude) + compiled.rest_magnitude)


class Likeness(PairScores):
    """Minus the logarithm of the distance, as in a gravity model."""

    def __init__(self, kernel: CentredKernel) -> None:
        self._distances, self.n_nodes = Distances(kernel, 1), kernel.n_nodes
        mean = self._distances.mean
        self._near = _NEAR * (mean if mean > 0 else largest_size(kernel.to_array()))
        # Under a kernel that is not positive semidefinite, a squared distance can be negative.
        self._offset = self._near
        if kernel.gram is not None:
            self._offset -= min(float(self._distances.matrix().min()), 0)

    def score(self, pairs: Batch) -> Floats:
        distances = self._distances.score(pairs)
        distances += self._offset
        return np.negative(np.log(distances, out=distances), out=distances)

    def rounding(self, scores: Any) -> Any:
        return self._distances.rounding(self._near) / self._near + 16 * _ROUNDING


@dataclass(eq=False)
class Sums(PairScores):
    """The sum of a number for each end."""

    sizes: Floats

    def __post_init__(self) -> None:
        self.n_nodes, self._largest = len(self.sizes), largest_size(self.sizes)

    def score(self, pairs: Batch) -> Floats:
        return self.sizes[pairs.first] + self.sizes[pairs.second]

    def rounding(self, scores: Any) -> Any:
        return _ROUNDING * self._largest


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
        return _ROUNDING * 4 * float(np.median(self._weights))


class StandardSum(PairScores):
    """A sum of scores, each turned into z-scores over the pairs, and then given a sign."""

    def __init__(self, terms: Sequence[tuple[PairScores, int]]) -> None:
        self.n_nodes = terms[0][0].n_nodes
        self.width = max(term.width for term, _ in terms)
        nodes = np.sort(np.random.default_rng(0).permutation(self.n_nodes)[:_SAMPLED_NODES])
        is_pair = nodes[:, None] < nodes
        self._terms, self._mean, self._rounding = [], 0.0, 0.0
        for term, sign in terms:
            sample = term.score(PairGrid(nodes, nodes))[is_pair]
            spread, rounding = sample.std(), term.rounding(sample.mean())
            weight = sign / (spread if spread > 16 * rounding else 1)
            self._terms.append((term, weight))
            self._mean += weight * sample.mean()
            self._rounding += abs(weight) * rounding

    def score(self, pairs: Batch) -> Floats:
        total: Any = -self._mean
        for term, weight in self._terms:
            scores = term.score(pairs)
            scores *= weight
            total = np.add(scores, total, out=scores)
        return np.asarray(total)

    def rounding(self, scores: Any) -> Any:
        return self._rounding


def correlations(values: Any, observed: Any, unseen: Floats, *, power: int = 1) -> Products:
    """Pearson's correlation of two rows. A blank adds to its row's spread, but to no product.

    `observed` marks the cells that are not blank, or is None if none is. `unseen` is the variance
    that each row's blanks hide.
    """
    scale = largest_size(values) or 1.0  # Keeps the squares in range.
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
    norms = np.hypot(np.linalg.norm(values, axis=1), np.sqrt(unseen) / scale)
    values /= np.where(norms <= 1e-14 * sizes, np.inf, norms)[:, None]
    return Products(values, power=power)


def as_kernel(scores: PairScores) -> CentredKernel:
    """The attribute kernel under which these are the gains of `random_walk`."""
    require_square_memory(scores.n_nodes, 4)
    gram = scores.matrix() / 2
    magnitude = largest_size(gram)
    gram += gram.T.copy()
    offsets = gram.mean(axis=1) - gram.mean() / 2
    gram -= offsets[:, None] + offsets
    return CentredKernel(gram[:, :0], gram=gram / 2, magnitude=magnitude)
