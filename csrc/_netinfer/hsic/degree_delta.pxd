cimport cython

from _netinfer.hsic.scorer cimport SeparableScorer


@cython.final
cdef class DegreeDeltaScorer(SeparableScorer):
    # The number of coordinates, padded with zeros so that they can be summed four at a time.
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
        cdef const double* point = &self.points[u, 0]
        cdef const double* left = &self.sums[1 + <int>self.degrees[u], 0]
        cdef const double* joined = left + direction * self.width
        cdef double[4] totals = [0, 0, 0, 0]
        cdef int first, k
        for first in range(0, self.width, 4):
            for k in range(4):
                totals[k] += point[first + k] * (joined[first + k] - left[first + k])
        return 2 * ((totals[0] + totals[2]) + (totals[1] + totals[3]))

    cdef double offset(self, int u, int direction, int n_alike) noexcept nogil
    cdef int read_rest(self, int u) except -2 nogil
    cdef int change_class(self, int u, int direction) except -1 nogil
    cdef void find_degrees(self) noexcept nogil
    cdef int sum_class(self, int degree) except -1 nogil
