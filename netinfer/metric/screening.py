"""The nodes to learn from. A squared distance lets one far-out value outweigh all the others."""

from dataclasses import dataclass, replace

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.types import Booleans, Integers
from netinfer.metric.geometry import Geometry, NodeGeometry, centred
from netinfer.tables.scaling import fences

_MOST_LOST = 0.25


@dataclass(frozen=True, eq=False)
class PartlyKnown:
    """One network: its attributes, its known pairs, and the degree that each node should have."""

    geometry: Geometry
    known: KnownRows
    degrees: Integers

    def screened(self, is_indicator: Booleans) -> "PartlyKnown":
        """Without the nodes that have a far-out value, unless many nodes or edges would go."""
        geometry, edges = self.geometry, self.known.edges
        if not isinstance(geometry, NodeGeometry):
            return self
        numbers = geometry.points[:, ~is_indicator]
        low, high = fences(numbers, spares_tails=True)
        is_far_out = ((numbers < low) | (numbers > high)).any(axis=1)
        lost = edges[is_far_out[edges].any(axis=1)]
        if not 0 < is_far_out.mean() <= _MOST_LOST or len(lost) > _MOST_LOST * len(edges):
            return self
        rows = np.flatnonzero(~is_far_out)
        ends = lost[:, 0] if self.known.space.directed else lost.ravel()
        degrees = self.degrees - np.bincount(ends, minlength=geometry.n_nodes)
        return PartlyKnown(
            replace(geometry.subset(rows), points=centred(geometry.points[rows])),
            self.known.take(rows),
            degrees[rows].clip(0, len(rows) - 1),
        )
