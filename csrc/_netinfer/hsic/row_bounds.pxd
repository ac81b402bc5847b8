from libc.stdint cimport int64_t

from _netinfer.hsic.finder cimport Finder, Move


cdef class RowBounds(Finder):
    cdef list memory
    cdef Move* moves
    cdef double[::1] row_best
    cdef int[::1] listed, waiting
    cdef unsigned char[::1] is_waiting
    cdef int64_t[::1] changed_at, scanned_at
    cdef int64_t clock
    cdef int n_waiting
    # How many of the ceilings that `start_from` took have led, and so needed a scan.
    cdef int n_rescans

    # Rescan the last so many rows of `waiting`.
    cdef int scan_waiting(self, int count) except -1 nogil
    # Forget every scan. No open pair may gain more than the higher ceiling of its ends.
    cdef void start_from(self, const double[::1] ceilings) noexcept nogil

    cdef int find_leader(self, Move* best) except -2 nogil
    cdef int rescan(self, int u) except -1 nogil
    cdef void mark_changed(self, int u) noexcept nogil
