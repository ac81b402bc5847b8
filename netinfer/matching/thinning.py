"""A problem with a quarter of the edges, whose optimum shows how duals vary over a long range.

Picture one stub for each edge that a vertex may have, and all the stubs in a row. Every fourth stub
stays, and stands for itself and the three before it.
"""

import numpy as np

from netinfer.core.types import Indices, Integers
from netinfer.matching.degrees import Degrees
from netinfer.matching.vertices import Vertices

_STRIDE = 4


class Thinning:
    """The thinned `degrees` of two sides. It helps if their order keeps near ones together."""

    def __init__(self, degrees: Degrees, vertices: Vertices) -> None:
        # Room for more than the partners can offer would never be used.
        upper = np.minimum(degrees.upper, vertices.n_partners)
        self._stops = np.cumsum(upper)
        starts = self._stops - upper
        # Each cell counts its stubs from 0, so that two with equal totals keep them equal.
        self._origins = starts[np.searchsorted(vertices.cells, vertices.cells)]
        # The smaller side rounds up if it can, so that none of its stubs is left without pairs.
        own, offered = vertices.sum_by_side(upper)
        padding = np.where(own + -own % _STRIDE <= offered, -own % _STRIDE, 0)
        places = starts - self._origins + padding
        kept = (places + upper) // _STRIDE - places // _STRIDE
        self._first_stubs = starts - places % _STRIDE
        # The fractions of a lower bound are carried over to the next vertices.
        whole, fractions = np.divmod(kept * np.minimum(degrees.lower, upper), np.maximum(upper, 1))
        carried = np.cumsum(fractions / np.maximum(upper, 1)).astype(np.int64)
        lower = whole + np.diff(carried, prepend=0)
        self.degrees = Degrees(lower, kept, np.zeros(len(kept), bool), penalties=degrees.penalties)

    def spread(self, edges: Integers) -> Indices:
        """All the pairs that edges of the thinned problem stand for."""
        order = np.argsort(edges.ravel(), kind="stable")
        ends, stubs = edges.ravel()[order], np.empty_like(order)
        ranks = np.arange(len(ends)) - np.searchsorted(ends, ends)
        stubs[order] = self._first_stubs[ends] + _STRIDE * ranks
        offsets = np.indices((_STRIDE, _STRIDE)).reshape(2, -1).T
        runs = np.maximum(stubs.reshape(-1, 1, 2) + offsets, self._origins[edges][:, None])
        return np.asarray(np.searchsorted(self._stops, runs.reshape(-1, 2), "right"), np.int32)
