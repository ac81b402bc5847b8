cimport cython
from libc.stdint cimport int64_t

from _netinfer.hsic.kernel cimport Kernel


@cython.final
cdef class RowsAhead:
    cdef Kernel kernel
    cdef double[:, ::1] rows
    # The node in each slot of `rows`, and each node's slot. Either may be -1.
    cdef int64_t[::1] owners, slots

    # Hold u's row, and those of the nodes with the highest hopes of being asked for soon.
    cdef int fetch(self, int u, hopes) except -1

    # The part of u's row of K that the coordinates give, or NULL if it has to be fetched.
    cdef inline const double* row(self, int u) noexcept nogil:
        return &self.rows[self.slots[u], 0] if self.slots[u] >= 0 else NULL
