"""The pairs that a search may still choose."""

import numpy as np

cimport cython

from _netinfer.base.bits cimport bit_of, count_words, has_bit, set_bit


@cython.final
cdef class Candidates:
    """The pairs within each group, except `closed` pairs and those of two `surveyed` nodes.

    Node u can be in `room[u]` more of the chosen pairs.
    """

    def __init__(self, const int64_t[:, ::1] closed, surveyed, room, groups=None):
        cdef Py_ssize_t index
        self.n_nodes = len(room)
        self.n_words = count_words(self.n_nodes)
        self.room = np.array(room, dtype=np.int64)
        self.has_room = pack(np.asarray(room) > 0, self.n_words)
        self.surveyed = pack(surveyed, self.n_words)
        self.group_of = None
        if groups is not None:
            self.group_of = groups = np.unique(groups, return_inverse=True)[1].astype(np.int64)
            self.members = np.argsort(groups)
            self.group_starts = np.append(0, np.bincount(groups).cumsum())
            large = np.flatnonzero(np.diff(self.group_starts) > self.n_words)
            self.mask_of = positions = np.full(len(self.group_starts), len(large), dtype=np.intc)
            positions[large] = np.arange(len(large))
            self.masks = np.array([pack(groups == each, self.n_words) for each in [*large, -1]])
        self.closed = PairSet(self.n_nodes)
        for index in range(closed.shape[0]):
            self.closed.put(<int>closed[index, 0], <int>closed[index, 1], True)

    cdef bint may_pair(self, int u, int v) noexcept nogil:
        return (not (has_bit(&self.surveyed[0], u) and has_bit(&self.surveyed[0], v))
                and (self.group_of is None or self.group_of[u] == self.group_of[v]))

    cdef bint is_open(self, int u, int v) noexcept nogil:
        return (u != v and self.room[u] > 0 and self.room[v] > 0 and self.may_pair(u, v)
                and not self.closed.contains(u, v))

    cdef bint open_words(self, int u, int start, uint64_t* words) noexcept nogil:
        cdef uint64_t any_open = 0, own_survey = -<uint64_t>has_bit(&self.surveyed[0], u)
        cdef const uint64_t* in_group
        cdef int64_t word
        if self.room[u] <= 0 or start >= self.n_nodes:
            return False
        self.closed.row_words(u, words)
        set_bit(words, u, True)
        words[start >> 6] |= bit_of(start) - 1
        if self.group_of is not None:
            in_group = self.mask(self.group_of[u])
            for word in range(start >> 6, self.n_words):
                words[word] |= ~in_group[word]
        for word in range(start >> 6, self.n_words):
            words[word] = self.has_room[word] & ~(words[word] | (self.surveyed[word] & own_survey))
            any_open |= words[word]
        return any_open != 0

    cdef const uint64_t* mask(self, int64_t group) noexcept nogil:
        cdef int64_t at, row = self.mask_of[group]
        if row == self.masks.shape[0] - 1:
            self.masks[row, :] = 0
            for at in range(self.group_starts[group], self.group_starts[group + 1]):
                set_bit(&self.masks[row, 0], <int>self.members[at], True)
        return &self.masks[row, 0]

    cdef int take(self, int u, int v) except -1 nogil:
        self.add_room(u, -1)
        self.add_room(v, -1)
        return self.closed.put(u, v, True)

    cdef int release(self, int u, int v) except -1 nogil:
        self.add_room(u, 1)
        self.add_room(v, 1)
        return self.closed.put(u, v, False)

    cdef void add_room(self, int u, int64_t change) noexcept nogil:
        self.room[u] += change
        set_bit(&self.has_room[0], u, self.room[u] > 0)


cdef pack(flags, int n_words):
    bits = np.zeros(64 * n_words, dtype=bool)
    bits[:len(flags)] = flags
    return np.packbits(bits, bitorder="little").view("<u8").astype(np.uint64)
