cimport cython
from libc.stdint cimport int64_t

from _netinfer.hsic.candidates cimport Candidates


cdef struct Pair:
    int u, v


@cython.final
cdef class TwinGroups:
    cdef const int64_t[::1] twin_of
    cdef Candidates candidates
    cdef const double[::1] degrees
    cdef int direction
    # All nodes, by twin, then by turn, then by row; and each one's place among them.
    cdef int[::1] members, place
    # A node's degree, negated for removals, or infinity once it has no room.
    cdef double[::1] turns
    cdef int n_groups
    # One node stands for each group, whose places run from its `start` to its `stop`.
    cdef int[::1] leaders, start, stop
    cdef int64_t[::1] gathered_at
    cdef int64_t clock

    cdef void reorder(self, int node) noexcept nogil
    cdef void gather(self, const int* nodes, int n_nodes, bint by_degree) noexcept nogil
    cdef bint first_open(self, int leader, int other, Pair* pair) noexcept nogil
