"""The nodes to learn from. A squared distance lets one far-out value outweigh all the others."""

from dataclasses import dataclass, replace

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.metric.geometry import Geometry, NodeGeometry, centred

# Up to one value in so many, at either end of a column, may be a slip or a code such as -999.
_ONE_IN = 20
# A value is far out beyond this many spans of the rest: 5.8 deviations, if those are normal.
_FAR_OUT = 1.25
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
        is_far_out = _is_far_out(geometry.points[:, ~is_indicator])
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


def _is_far_out(numbers: Floats) -> Booleans:
    """Which rows hold such a value. A skewed column has wider limits, to take in its tail."""
    ranks = [len(numbers) // _ONE_IN, len(numbers) // 2, -1 - len(numbers) // _ONE_IN]
    low, median, high = np.partition(numbers, ranks, axis=0)[ranks]
    short, long = np.sort([median - low, high - median], axis=0)
    skew = np.divide(long, short, out=np.ones_like(long), where=short > 0)
    reach = np.where(short > 0, _FAR_OUT * (high - low) * skew, np.inf)
    return np.asarray(((numbers < low - reach) | (numbers > high + reach)).any(axis=1))
