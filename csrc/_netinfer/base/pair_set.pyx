"""A set of unordered pairs of nodes."""

import numpy as np

cimport cython
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from _netinfer.base.bits cimport bit_of, count_words, lowest_bit, set_bit

cdef enum:
    # A row is held whole once about 1 / WORDS_PER_SLOT of its words are non-zero.
    WORDS_PER_SLOT = 16


@cython.final
cdef class PairSet:
    """A symmetric bit matrix that hashes the non-zero words of a row while they are few.

    It takes O(n + m) memory while sparse, and two bits a pair when full.
    """

    def __cinit__(self, int n_nodes):
        self.n_words, self.n_slots = count_words(n_nodes), np.zeros(n_nodes, dtype=np.intc)
        self.rows = <uint64_t**>zeroed(n_nodes, sizeof(uint64_t*))
        self.n_nodes = n_nodes
        self.rehash()

    def __dealloc__(self):
        cdef int u
        for u in range(self.n_nodes):
            free(self.rows[u])
        free(self.rows)
        free(self.slots)

    cdef int put(self, int u, int v, bint present) except -1 nogil:
        self.put_bit(u, v, present)
        return self.put_bit(v, u, present)

    cdef bint contains(self, int u, int v) noexcept nogil:
        return (self.word_at(u, v >> 6) & bit_of(v)) != 0

    cdef void row_words(self, int u, uint64_t* words) noexcept nogil:
        cdef int word
        if self.rows[u]:
            memcpy(words, self.rows[u], self.n_words * sizeof(uint64_t))
            return
        for word in range(self.n_words):
            words[word] = self.find(u, word).bits if self.n_slots[u] else 0

    cdef int partners(self, int u, int* nodes) noexcept nogil:
        cdef int word, count = 0
        cdef uint64_t bits
        for word in range(self.n_words):
            bits = self.word_at(u, word)
            while bits:
                nodes[count] = 64 * word + lowest_bit(bits)
                count += 1
                bits &= bits - 1
        return count

    cdef Slot* find(self, int u, int word) noexcept nogil:
        return probe(self.slots, self.log_capacity, <int64_t>u * self.n_words + word + 1)

    cdef int put_bit(self, int u, int v, bint present) except -1 nogil:
        if not self.rows[u] and self.n_slots[u] >= self.n_words // WORDS_PER_SLOT:
            self.unhash(u)
        if self.rows[u]:
            set_bit(self.rows[u], v, present)
            return 0
        if 2 * self.n_used >= (<int64_t>1) << self.log_capacity:
            self.rehash()
        cdef Slot* slot = self.find(u, v >> 6)
        self.n_used += slot.key == 0
        self.n_slots[u] += (slot.bits == 0) & present
        self.n_slots[u] -= (slot.bits == bit_of(v)) & (not present)
        slot.key = <int64_t>u * self.n_words + (v >> 6) + 1
        set_bit(&slot.bits, v & 63, present)
        return 0

    cdef int unhash(self, int u) except -1 nogil:
        cdef Slot* slot
        cdef int word
        self.rows[u] = <uint64_t*>zeroed(self.n_words, sizeof(uint64_t))
        for word in range(self.n_words):
            slot = self.find(u, word)
            self.rows[u][word], slot.bits = slot.bits, 0
        return 0

    cdef int rehash(self) except -1 nogil:
        """Move to a table that is at most a quarter full, dropping the emptied words."""
        cdef int64_t index, n_live = 0
        cdef int64_t capacity = (<int64_t>1) << self.log_capacity if self.slots else 0
        cdef int log_capacity = 6
        for index in range(capacity):
            n_live += self.slots[index].bits != 0
        while (<int64_t>1) << log_capacity < 4 * n_live:
            log_capacity += 1
        cdef Slot* slots = <Slot*>zeroed((<size_t>1) << log_capacity, sizeof(Slot))
        for index in range(capacity):
            if self.slots[index].bits:
                probe(slots, log_capacity, self.slots[index].key)[0] = self.slots[index]
        free(self.slots)
        self.slots, self.log_capacity, self.n_used = slots, log_capacity, n_live
        return 0


cdef void* zeroed(size_t count, size_t item_size) except NULL nogil:
    cdef void* memory = calloc(max(count, 1), item_size)
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef inline Slot* probe(Slot* slots, int log_capacity, int64_t key) noexcept nogil:
    """The slot that holds `key`, or the empty one where it belongs."""
    cdef uint64_t index = (<uint64_t>key * 0x9E3779B97F4A7C15ULL) >> (64 - log_capacity)
    while slots[index].key != key and slots[index].key != 0:
        index = (index + 1) & (((<uint64_t>1) << log_capacity) - 1)
    return &slots[index]
