"""What a family of networks must say of itself, to be decoded and trained for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from netinfer.core.known import KnownRows
from netinfer.core.types import Integers
from netinfer.decoding.decoder import Decoder


@dataclass(frozen=True)
class Family(ABC):
    """The networks in which some *counters*, such as the degrees, have given totals.

    A network is a list of *links*. A link is an edge, unless the family says otherwise.
    """

    directed: bool = False

    def links(self, pairs: Integers) -> Integers:
        """The links that stand for these pairs."""
        return pairs

    @abstractmethod
    def counters(self, links: Integers) -> Integers:
        """A row for each link, of the one or two counters that it adds to."""

    @abstractmethod
    def totals(self, known: KnownRows, degrees: Integers) -> Integers:
        """Each counter's total, known edges included, if the nodes are to have about `degrees`."""

    @abstractmethod
    def best(self, decoder: Decoder, totals: Integers) -> Integers:
        """The new links of highest score that reach the totals, or come nearest to them."""
