cimport cython
from libc.stdint cimport int64_t, uint64_t

cdef struct Slot:
    int64_t key  # row and word of the bit matrix, plus 1; 0 marks an empty slot
    uint64_t bits


@cython.final
cdef class PairSet:
    cdef int n_nodes, n_words
    cdef Slot* slots
    cdef int64_t n_used
    cdef int log_capacity
    # By node: its whole row, or NULL while it is hashed; and its count of non-zero hashed words.
    cdef uint64_t** rows
    cdef int[::1] n_slots

    cdef int put(self, int u, int v, bint present) except -1 nogil
    cdef bint contains(self, int u, int v) noexcept nogil
    # Write u's partners as `n_words` words of bits.
    cdef void row_words(self, int u, uint64_t* words) noexcept nogil
    # List u's partners in increasing order, and return their number.
    cdef int partners(self, int u, int* nodes) noexcept nogil

    cdef inline uint64_t word_at(self, int u, int word) noexcept nogil:
        return self.rows[u][word] if self.rows[u] else self.find(u, word).bits

    cdef Slot* find(self, int u, int word) noexcept nogil
    cdef int unhash(self, int u) except -1 nogil
    cdef int put_bit(self, int u, int v, bint present) except -1 nogil
    cdef int rehash(self) except -1 nogil
