"""Which graphs a search may return: known pairs, and limits on degree."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from _netinfer.hsic.candidates import Candidates
from netinfer.core.degrees import degrees_per_node
from netinfer.core.errors import InfeasibleError, list_some, option
from netinfer.core.known import KnownRows, resolve_known
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import NO_PAIRS, degrees_of
from netinfer.core.types import Integers, Labels
from netinfer.core.validation import check_count


@dataclass(frozen=True, eq=False)
class Constraints:
    """The known edges are *forced*, and the edges that a search chooses are *free*."""

    known: KnownRows
    #: At most n - 1.
    max_degree: Integers

    @classmethod
    def resolve(cls, y: object, max_degree: Any, space: PairSpace) -> "Constraints":
        constraints = cls(resolve_known(y, space), _degree_limits(max_degree, space.labels))
        if len(over := space.labels[constraints.room() < 0]):
            raise InfeasibleError(
                f"The known edges already exceed {option('max_degree')} at {list_some(over)}.", over
            )
        return constraints

    def take(self, rows: Integers) -> "Constraints":
        """The same constraints, with the nodes numbered as listed."""
        return Constraints(self.known.take(rows), self.max_degree[rows])

    @property
    def n_nodes(self) -> int:
        return self.known.n_nodes

    @property
    def forced(self) -> Integers:
        return self.known.edges

    @property
    def limits_degrees(self) -> bool:
        return bool((self.max_degree < self.n_nodes - 1).any())

    @property
    def n_unknown_pairs(self) -> int:
        return self.known.space.n_pairs - len(self.forced) - self.known.n_non_edges

    @property
    def most_free_edges(self) -> int:
        """A bound, which degree limits may put out of reach."""
        return min(self.n_unknown_pairs, int(self.room().sum()) // 2)

    def room(self, free: Integers = NO_PAIRS) -> Integers:
        """How many more edges each node can take."""
        return self.max_degree - degrees_of(np.vstack([self.forced, free]), self.n_nodes)

    def candidates(self, free: Integers = NO_PAIRS) -> Candidates:
        """The pairs that can join the forced edges and `free`."""
        known = self.known
        closed = np.ascontiguousarray(np.vstack([self.forced, known.non_edges, free]))
        # A node whose pairs are all known, as a respondent's are, has no room either.
        room = self.room(free) - np.maximum(self.max_degree - known.degree_range()[1], 0)
        return Candidates(closed, known.surveyed, room, known.space.groups)

    def without_degree_limits(self) -> "Constraints":
        return Constraints(self.known, np.full(self.n_nodes, self.n_nodes - 1))


def _degree_limits(max_degree: Any, labels: Labels) -> Integers:
    n_nodes = len(labels)
    if max_degree is None:
        return np.full(n_nodes, n_nodes - 1)
    if np.isscalar(max_degree):
        check_count("max_degree", max_degree, minimum=1)
    return np.minimum(degrees_per_node("max_degree", max_degree, labels), n_nodes - 1)
