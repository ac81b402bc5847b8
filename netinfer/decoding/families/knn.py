"""Every node chooses its best partners."""

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.pairs import NO_PAIRS
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import PairGrid
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.family import Family


class NearestNeighbors(Family):
    """A link is a choice. Without a direction, a choice by either end makes an edge."""

    def links(self, pairs: Integers) -> Integers:
        return pairs if self.directed else np.vstack([pairs, pairs[:, ::-1]])

    def counters(self, links: Integers) -> Integers:
        return links[:, :1]

    def totals(self, known: KnownRows, degrees: Integers) -> Integers:
        return degrees.clip(*known.degree_range())

    def best(self, decoder: Decoder, totals: Integers) -> Integers:
        counts = totals - decoder.known.degree_range()[0]

        def choose(grid: PairGrid, scores: Floats) -> Integers:
            wanted = counts[grid.rows]
            if not (most := min(wanted.max(), len(grid.columns))):
                return NO_PAIRS
            cutoffs = np.partition(scores, -most, axis=1)[:, -most, None]
            down, across = np.nonzero(scores >= np.maximum(cutoffs, np.finfo(np.float64).min))
            links = np.column_stack([grid.rows[down], grid.columns[across]])
            # Of partners that tie, each node takes those that follow it, so that none is a hub.
            steps = np.diff(links)[:, 0] % len(counts)
            links = links[np.lexsort((steps, -scores[down, across], down))]
            return links[np.arange(len(down)) - np.searchsorted(down, down) < wanted[down]]

        return np.vstack([NO_PAIRS, *decoder.scan(choose, whole_rows=True)])


FAMILY = NearestNeighbors
