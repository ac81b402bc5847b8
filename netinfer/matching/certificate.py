"""The proof of optimality that comes with every b-matching."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from netinfer.core.types import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class Certificate:
    """Duals that prove `edges` a b-matching of least cost, once costs are rounded to `unit`.

    A cost is a distance or a weight, negated if the most weight was asked for. All duals are
    whole numbers of half units. With s = +1 for an unmatched pair and -1 for a matched one, no
    pair (u, v) has a negative slack:

        s (cost - vertex_duals[u] - vertex_duals[v])
          - the duals of the blossoms that it leaves + twice the duals of those whose base it is

    Node n is a spare, whose edges stand for the degree that a node leaves unused. In a directed
    matching of n / 2 nodes, the first half are those nodes as sources, and the rest as targets.

    Attributes
    ----------
    edges : (m, 2) array
        The edges that were not forced.
    unit : float
        A power of two.
    vertex_duals, innermost : (n + 1,) arrays
        Each node's dual, and the smallest blossom that holds it.
    parents, blossom_duals, bases, base_is_matched : arrays
        One entry for each blossom, in depth-first order. Blossom 0 is the whole graph, with a
        dual of zero. A base is a pair of nodes, the first of them inside the blossom.
    exclusions : tuple of Exclusion
        Pairs that were ruled out first, because their weights would have dwarfed the rest.
    penalties : (n,) array, or None
        The cost of each node's spare edges, which is otherwise nothing. Only a partial matching
        has them, and they add up to the same for any rival of its size.
    maximality : Certificate or None
        For a partial matching, the proof that none has more edges. Only penalties count in it.
    is_on_grid : bool
        The points' coordinates were rounded to `unit`, and the costs are the distances of those.
    """

    edges: Integers
    unit: float
    vertex_duals: Integers
    innermost: Integers
    parents: Integers
    blossom_duals: Integers
    bases: Integers
    base_is_matched: Booleans
    exclusions: tuple["Exclusion", ...] = ()
    penalties: Floats | None = None
    maximality: "Certificate | None" = None
    is_on_grid: bool = False

    def renumbered(self, numbers: Integers) -> Self:
        """The same proof, with node v called numbers[v]."""
        new = np.concatenate([numbers, [len(numbers)]], dtype=np.int64)
        old = np.empty_like(new)
        old[new] = np.arange(len(new))
        return replace(
            self,
            edges=new[self.edges],
            vertex_duals=self.vertex_duals[old],
            innermost=self.innermost[old],
            bases=new[self.bases],
            exclusions=tuple(
                Exclusion(new[each.pairs], each.bonus, each.proof.renumbered(numbers))
                for each in self.exclusions
            ),
            penalties=None if self.penalties is None else self.penalties[old[:-1]],
            maximality=self.maximality and self.maximality.renumbered(numbers),
        )


@dataclass(frozen=True, eq=False)
class Exclusion:
    """No optimum has any of `pairs`: they lose even with a `bonus` above all rounding error."""

    pairs: Integers
    bonus: float
    proof: Certificate
