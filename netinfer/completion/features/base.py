"""The kinds of feature, and the known edges in the forms that features need."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import row_norms

from netinfer.core.known import KnownRows
from netinfer.core.types import Floats
from netinfer.decoding.batches import Batch

#: A few numbers for each node, in single or double precision.
Rows: TypeAlias = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Feature(ABC):
    """A number for each pair. `topic` is what an explanation calls it."""

    topic: Any
    #: How much more than others its weights are drawn towards 0.
    doubt: ClassVar[float] = 1

    @property
    def n_views(self) -> int:
        return 1

    @abstractmethod
    def views(self, pairs: Batch) -> list[Floats]:
        """The number or, if it depends on which end comes first and a pair does not, both."""


@dataclass(frozen=True, eq=False)
class Ends(Feature):
    """A number for each node, read at these ends of a pair."""

    values: Floats
    ends: tuple[int, ...]
    # A node is in many pairs, so its own features have less evidence than those pairs suggest.
    doubt: ClassVar[float] = 50

    @property
    def n_views(self) -> int:
        return len(self.ends)

    def views(self, pairs: Batch) -> list[Floats]:
        return [self.values[(pairs.first, pairs.second)[end]] for end in self.ends]


@dataclass(frozen=True, eq=False)
class Product(Feature):
    """The first node's row of `left` times the second's of `right`.

    With a `floor`, it is the logarithm of 1 plus the product over that floor.
    """

    left: Any
    right: Any
    _: KW_ONLY
    floor: float = 0.0
    both_ways: bool = False

    @property
    def n_views(self) -> int:
        return 1 + self.both_ways

    def views(self, pairs: Batch) -> list[Floats]:
        factors = [(self.left, self.right), (self.right, self.left)][: 1 + self.both_ways]
        products = [pairs.inner(*each) for each in factors]
        for product in products if self.floor else ():
            product *= 1 / self.floor
            product += 1
            np.log(product, out=product)
        return products


@dataclass(frozen=True, eq=False)
class Computed(Feature):
    """Any function of a batch of pairs."""

    function: Callable[[Batch], Floats]

    def views(self, pairs: Batch) -> list[Floats]:
        return [self.function(pairs)]


class Graph:
    """The known edges. `links` lacks their directions, which `arcs` has, but adds any guesses.

    A fold leaves each node only one of the `shares` of its edges. Counts are divided by them, to be
    as they will be in use. A count that is not one node's goes by the largest, `share`.
    """

    def __init__(
        self,
        known: KnownRows,
        guesses: sparse.csr_array | None = None,
        shares: Floats | float = 1.0,
    ) -> None:
        self.known, self.space, self.share = known, known.space, float(np.max(shares))
        self.has_order = self.space.directed or self.space.n_first is not None
        self.arcs = self.links = self.space.adjacency(known.edges)
        if self.space.directed:
            self.links = sparse.csr_array(self.arcs.maximum(self.arcs.T))
        self.degrees = np.diff(self.links.indptr).astype(np.float64)
        self.whole_degrees = self.degrees / shares
        if guesses is not None:
            self.links = sparse.csr_array(self.links + guesses)
        self.strengths = self.links.sum(axis=1)
        #: How many of each node's pairs are known, outgoing and incoming.
        self.n_known = [known.count_partners(incoming=way) for way in (False, True)]

    def of_ends(self, topic: Any, values: Floats) -> list[Feature]:
        """A number for each node, with one curve for both ends if they are alike."""
        return [
            Ends(topic, values, ends) for ends in ([(0,), (1,)] if self.has_order else [(0, 1)])
        ]

    def of_ways(self, topic: Any, ways: list[tuple[Any, Any]], floor: float = 0.0) -> list[Feature]:
        """Two products, of which the second mirrors the first if the ends are alike."""
        if self.has_order:
            return [Product(topic, *way, floor=floor) for way in ways]
        return [Product(topic, *ways[0], floor=floor, both_ways=True)]


def entry(matrix: Any, pairs: Batch) -> Floats:
    """`pairs.entry`, in the order of arguments that `Computed` needs."""
    return np.asarray(pairs.entry(matrix))


def scaled(matrix: sparse.csr_array, rows: Any = 1.0, columns: Any = 1.0) -> sparse.csr_array:
    """A copy with each row and each column multiplied by a number."""
    data = matrix.data * (np.repeat(rows, np.diff(matrix.indptr)) if np.ndim(rows) else rows)
    data *= columns.take(matrix.indices) if np.ndim(columns) else columns
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(rows: Rows, floor: float = 0.0) -> Rows:
    """Rows of length 1. That share of the mean squared length is first added to each."""
    squares = row_norms(rows, squared=True)
    lengths = np.sqrt(squares + floor * squares.mean())
    return np.asarray(rows / np.where(lengths > 0, lengths, 1)[:, None])
