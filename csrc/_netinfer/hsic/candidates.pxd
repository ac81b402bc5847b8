cimport cython
from libc.stdint cimport int64_t, uint64_t

from _netinfer.base.pair_set cimport PairSet


@cython.final
cdef class Candidates:
    cdef int n_nodes, n_words
    cdef PairSet closed
    cdef uint64_t[::1] has_room, surveyed
    cdef int64_t[::1] room
    # Each node's group, and the groups' members, with where each group's begin. None for no groups.
    cdef const int64_t[::1] group_of, members, group_starts
    # The members as bits. Each large group has its own row, and the small ones share the last.
    cdef uint64_t[:, ::1] masks
    cdef int[::1] mask_of

    cdef inline int group(self, int u) noexcept nogil:
        return 0 if self.group_of is None else <int>self.group_of[u]

    # Whether a survey and the groups leave the pair possible.
    cdef bint may_pair(self, int u, int v) noexcept nogil
    cdef bint is_open(self, int u, int v) noexcept nogil
    # Write the bits of the v >= start for which (u, v) is open; return whether there are any.
    cdef bint open_words(self, int u, int start, uint64_t* words) noexcept nogil
    # Close an open pair, or reopen one that was taken.
    cdef int take(self, int u, int v) except -1 nogil
    cdef int release(self, int u, int v) except -1 nogil

    cdef const uint64_t* mask(self, int64_t group) noexcept nogil
    cdef void add_room(self, int u, int64_t change) noexcept nogil
