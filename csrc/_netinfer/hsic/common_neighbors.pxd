from _netinfer.hsic.scorer cimport Scorer


cdef class NeighborScorer(Scorer):
    cdef int[::1] neighbors
    cdef double peak_degree

    # M[u, v] + M[v, u].
    cdef double overlap(self, int u, int v) except? -1 nogil
    # Account for v's joining or leaving the neighbours of u.
    cdef int absorb(self, int u, int v, int direction) except -1 nogil
    cdef void clear(self) noexcept nogil
    # Fill `neighbors`, and return their number.
    cdef int list_neighbors(self, int u) noexcept nogil


cdef class LowRankNeighborScorer(NeighborScorer):
    # The rows of the kernel's coordinates, then those of the sums.
    cdef double[:, ::1] columns
    cdef double[::1] weights
    cdef int width
    # The squared length of the sum of each node's neighbours, in the space of features.
    cdef double[::1] squares
    # Rows of M + M' that `foresee` has left, and each node's row among them, or -1.
    cdef double[:, ::1] overlaps
    cdef int[::1] foreseen
    cdef bint has_foreseen

    # Score these nodes' rows in one product, for `score_row` to read until the next move.
    cdef int foresee(self, nodes) except -1

    # M[u, v]: the sum of K between u and the neighbours of v.
    cdef double pull(self, int u, int v) except? -1 nogil
