"""What a search takes, and what it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from _netinfer.matching.nesting import Nesting
from netinfer.core.types import AnyIntegers, Booleans, Floats, Indices, Integers
from netinfer.matching.certificate import Certificate

EdgeList: TypeAlias = tuple[Indices, Floats]

NO_EDGES: EdgeList = np.empty((0, 2), dtype=np.int32), np.empty(0)


def edge_list(pairs: AnyIntegers, costs: Floats) -> EdgeList:
    """Edges as the compiled code takes them."""
    return np.ascontiguousarray(pairs, dtype=np.int32), np.ascontiguousarray(costs)


def joined(*lists: EdgeList) -> EdgeList:
    """One list of all these edges."""
    pairs, costs = zip(*lists, strict=True)
    return np.concatenate(pairs), np.concatenate(costs)


@dataclass(frozen=True, eq=False)
class Solution:
    """The free edges of a b-matching, their costs, and the certificate of its optimality."""

    edges: Integers
    costs: Floats
    certificate: Certificate

    @cached_property
    def nesting(self) -> Nesting:
        """The duals in the form that pricing needs."""
        proof = self.certificate
        return Nesting(proof.vertex_duals, proof.innermost, proof.parents, proof.blossom_duals)


class Stuck(Exception):
    """The listed edges hold no b-matching.

    Only an edge from a `wanting` node to a `willing` one in another of the `blossoms` could help.
    """

    def __init__(self, wanting: Booleans, willing: Booleans, blossoms: Indices) -> None:
        self.wanting, self.willing, self.blossoms = wanting, willing, blossoms
