"""Every node has its degree, as far as the known pairs allow."""

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.types import Integers
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.degrees import near_degrees
from netinfer.decoding.family import Family


class BMatching(Family):
    """With a direction, each node has two counters: its edges out, and its edges in."""

    def counters(self, links: Integers) -> Integers:
        return 2 * links + np.arange(2) if self.directed else links

    def totals(self, known: KnownRows, degrees: Integers) -> Integers:
        ways = (False, True) if self.directed else (False,)
        clipped = [degrees.clip(*known.degree_range(incoming=way)) for way in ways]
        return np.column_stack(clipped).ravel()

    def best(self, decoder: Decoder, totals: Integers) -> Integers:
        return near_degrees(decoder, totals.reshape(-1, 2) if self.directed else totals)


FAMILY = BMatching
