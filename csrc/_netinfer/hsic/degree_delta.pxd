cimport cython

from _netinfer.hsic.scorer cimport SeparableScorer


@cython.final
cdef class DegreeDeltaScorer(SeparableScorer):
    cdef int width
    # The kernel's coordinates, by node. Row 1 + d of `sums` adds up the weights of class d.
    cdef double[:, ::1] points, sums
    # What the diagonal and the stored rest add to each potential.
    cdef double[::1] offsets
    # No offset has risen by more since `settle`, except those of the nodes that moved.
    cdef double highest_rise
    cdef double[::1] settled_offsets, row, members
    cdef int[::1] alike
    cdef unsigned char[::1] degree_occurs

    # The weight of coordinate k in the potentials of a class.
    cdef inline double slope(self, int degree, int direction, int k) noexcept nogil:
        return 2 * (self.sums[1 + degree + direction, k] - self.sums[1 + degree, k])

    cdef inline double low_rank_part(self, int u, int direction) noexcept nogil:
        cdef int k, degree = <int>self.degrees[u]
        cdef double total = 0
        for k in range(self.width):
            total += self.points[u, k] * self.slope(degree, direction, k)
        return total

    cdef double offset(self, int u, int direction, int n_alike) noexcept nogil
    cdef int read_rest(self, int u) except -2 nogil
    cdef int change_class(self, int u, int direction) except -1 nogil
    cdef void find_degrees(self) noexcept nogil
    cdef int sum_class(self, int degree) except -1 nogil
