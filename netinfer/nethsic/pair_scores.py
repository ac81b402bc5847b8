"""Scores of pairs from which the local methods are built."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from netinfer.core.types import Floats
from netinfer.decoding.batches import Batch, PairGrid
from netinfer.decoding.scores import ROUNDING, Gravity, PairScores
from netinfer.nethsic.centred_kernel import CentredKernel, require_square_memory
from netinfer.nethsic.criterion import largest_size

# This share of the mean is added to each distance, so that equal rows do not outweigh size.
_NEAR = 0.05
_SAMPLED_NODES = 1024


class Distances(PairScores):
    """`sign` times the squared distance under an attribute kernel, without the kernel's scale."""

    def __init__(self, kernel: CentredKernel, sign: int) -> None:
        self.kernel, self.sign, self.n_nodes = kernel, sign, kernel.n_nodes
        self.points = kernel.dense if kernel.is_low_rank and sign < 0 else None
        self._compiled, self.width = kernel.compile(), kernel.dense.shape[1] or 1

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kernel, self.sign)  # A worker compiles its own kernel.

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
        return ROUNDING * (np.sqrt(np.abs(scores) * compiled.magnitude) + compiled.rest_magnitude)

    def gravity(self) -> Gravity | None:
        if self.points is None:
            return None
        return Gravity(self.points, np.zeros(self.n_nodes), np.negative)


class Likeness(PairScores):
    """Minus the logarithm of the distance, as in a gravity model."""

    def __init__(self, kernel: CentredKernel) -> None:
        self._distances, self.n_nodes = Distances(kernel, 1), kernel.n_nodes
        self.width, mean = self._distances.width, self._distances.mean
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
        return self._distances.rounding(self._near) / self._near + 16 * ROUNDING

    def gravity(self) -> Gravity | None:
        if not (kernel := self._distances.kernel).is_low_rank:
            return None
        return Gravity(
            kernel.dense, np.zeros(self.n_nodes), lambda level: np.exp(-level) - self._offset
        )


@dataclass(eq=False)
class Sums(PairScores):
    """The sum of a number for each end."""

    sizes: Floats

    def __post_init__(self) -> None:
        self.n_nodes, self._largest = len(self.sizes), largest_size(self.sizes)

    def score(self, pairs: Batch) -> Floats:
        return self.sizes[pairs.first] + self.sizes[pairs.second]

    def rounding(self, scores: Any) -> Any:
        return ROUNDING * self._largest

    def without_sizes(self) -> PairScores:
        return Sums(np.zeros(self.n_nodes))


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

    def without_sizes(self) -> PairScores:
        rest = copy(self)
        rest._terms = [(term.without_sizes(), weight) for term, weight in self._terms]
        return rest

    def gravity(self) -> Gravity | None:
        sizes, others = np.full(self.n_nodes, -self._mean / 2), []
        for term, weight in self._terms:
            if isinstance(term, Sums):
                sizes += weight * term.sizes
            else:
                others.append((term, weight))
        if not others:  # All the nodes are in one place.
            return Gravity(np.zeros((self.n_nodes, 1)), sizes, np.negative)
        (term, weight), *more = others
        if more or weight < 0 or (pull := term.gravity()) is None:
            return None
        return Gravity(pull.points, sizes, lambda level: pull.squared_reach(level / weight))


def as_kernel(scores: PairScores) -> CentredKernel:
    """The attribute kernel under which these are the gains of `random_walk`."""
    require_square_memory(scores.n_nodes, 4)
    gram = scores.matrix() / 2
    magnitude = largest_size(gram)
    gram += gram.T.copy()
    offsets = gram.mean(axis=1) - gram.mean() / 2
    gram -= offsets[:, None] + offsets
    return CentredKernel(gram[:, :0], gram=gram / 2, magnitude=magnitude)
