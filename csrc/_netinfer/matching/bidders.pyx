"""How a bidder in the auction finds its lowest prices: in a graph or in a matrix."""

cimport cython
from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t, uint64_t

from _netinfer.base.bits cimport lowest_bit
from _netinfer.base.cpu cimport current_path
from _netinfer.matching.auction cimport Auction, Shortlist, enlist
from _netinfer.matching.graph cimport Arc, Graph

cdef extern from "matching/lanes.h" nogil:
    enum: ROW_LANES
    void lane_minima(
        int path, const double* costs, const double* duals, int count, int n_wanted,
        double* minima, uint64_t* chosen
    )


@cython.final
cdef class GraphAuction(Auction):
    """Over the integer costs of a graph, without its spare vertex."""

    cdef Graph graph

    def __init__(self, Graph graph, *args):
        super().__init__(*args)
        self.graph = graph

    cdef int64_t read_row(
        self, int32_t vertex, const double* duals, Shortlist* best
    ) noexcept nogil:
        cdef const Arc* first = self.graph.arcs + self.graph.start[vertex]
        cdef const Arc* last = self.graph.arcs + self.graph.start[vertex + 1]
        cdef const Arc* arc = first
        while arc < last and arc.head < self.n_vertices:
            enlist(best, arc.cost - duals[arc.head], arc.cost, arc.head)
            arc += 1
        return arc - first


@cython.final
cdef class MatrixAuction(Auction):
    """Over all pairs: vertex v has the partners from partners[v, 0] to before partners[v, 1].

    Their costs are a row of `matrix`, whose columns are the last vertices. The vertices past its
    rows have theirs in `transposed`, or do not bid if that is empty.
    """

    cdef const double[:, ::1] matrix, transposed
    cdef const int32_t[:, ::1] partners
    cdef int path

    def __init__(self, matrix, transposed, partners, *args):
        super().__init__(*args)
        self.matrix, self.transposed, self.partners = matrix, transposed, partners
        self.path = current_path()

    cdef int64_t read_row(
        self, int32_t vertex, const double* duals, Shortlist* best
    ) noexcept nogil:
        cdef int32_t first = self.partners[vertex, 0], count = self.partners[vertex, 1] - first
        if count == 0 or vertex >= self.matrix.shape[0] + self.transposed.shape[0]:
            return 0
        cdef const double* costs = (
            &self.matrix[vertex, first + self.matrix.shape[1] - self.n_vertices]
            if vertex < self.matrix.shape[0]
            else &self.transposed[vertex - self.matrix.shape[0], first]
        )
        cdef double minima[ROW_LANES]
        cdef double last = -INFINITY
        cdef uint64_t lanes, left
        cdef int32_t column
        duals += first
        lane_minima(self.path, costs, duals, count, best.room, minima, &lanes)
        left = lanes
        while left:
            last = max(last, minima[lowest_bit(left)])
            left &= left - 1
        # Those minima alone would fill the shortlist, so a higher price need not enter it.
        best.bar = last + fabs(last) * DBL_EPSILON + DBL_MIN
        while lanes:
            column = lowest_bit(lanes) if minima[lowest_bit(lanes)] < best.bar else count
            lanes &= lanes - 1
            while column < count:
                enlist(best, costs[column] - duals[column], costs[column], first + column)
                column += ROW_LANES
        return count
