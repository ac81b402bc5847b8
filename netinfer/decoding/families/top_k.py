"""Only the number of edges is fixed."""

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.types import Integers
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.family import Family
from netinfer.decoding.top_pairs import top_pairs


class TopPairs(Family):
    """There are as many edges as a b-matching would have."""

    def counters(self, links: Integers) -> Integers:
        return np.zeros_like(links[:, :1])

    def totals(self, known: KnownRows, degrees: Integers) -> Integers:
        return np.array([max(degrees.sum() // (1 if self.directed else 2), len(known.edges))])

    def best(self, decoder: Decoder, totals: Integers) -> Integers:
        return top_pairs(decoder, int(totals[0]) - len(decoder.known.edges))


FAMILY = TopPairs
