"""Taking pairs in order of score, so that those which tie spread over the nodes."""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, int64_t
from libc.stdlib cimport qsort

from _netinfer.base.monitor cimport Monitor, spend

cdef enum:
    # After this many looks, a partner as good as the last one chosen will do.
    PATIENCE = 32


def take_in_order(const int64_t[:, ::1] pairs, const int64_t[::1] run_stops, int64_t[::1] degrees,
                  int64_t[::1] room, int64_t n_wanted):
    """The places of up to `n_wanted` pairs, passing over those at a node that has no `room`.

    The pairs come best first, in runs that tie. Within a run the nodes take turns, from the lowest
    degree up, and each takes a partner of low degree. `degrees` and `room` are kept up to date.
    """
    cdef Taker taker = Taker(pairs, degrees, room, min(n_wanted, pairs.shape[0]))
    cdef int64_t run, start = 0
    with nogil:
        for run in range(run_stops.shape[0]):
            if taker.n_taken == taker.n_wanted:
                break
            if run_stops[run] > start + 1:
                taker.take_run(start, run_stops[run])
            elif room[pairs[start, 0]] > 0 and room[pairs[start, 1]] > 0:
                taker.take(start)
            start = run_stops[run]
    return np.asarray(taker.taken)[:taker.n_taken]


cdef int compare(const void* first, const void* second) noexcept nogil:
    return (<const int*>first)[0] - (<const int*>second)[0]


@cython.final
cdef class Taker:
    """An end is twice a pair's place, plus 0 or 1. Each node has a ring of its ends in the run."""

    cdef const int64_t[:, ::1] pairs
    cdef int64_t[::1] degrees, room, taken
    cdef int64_t n_taken, n_wanted, last_degree
    # By node, the end where its last look stopped, or -1. By end, the next one in its ring.
    cdef int64_t[::1] cursor, successor
    cdef unsigned char[::1] is_taken
    cdef int[::1] active
    cdef int n_active
    cdef Monitor monitor

    def __init__(self, pairs, degrees, room, n_wanted):
        self.pairs, self.degrees, self.room, self.n_wanted = pairs, degrees, room, n_wanted
        self.taken = np.empty(n_wanted, dtype=np.int64)
        self.cursor = np.full(len(degrees), -1, dtype=np.int64)
        self.successor = np.empty(2 * len(pairs), dtype=np.int64)
        self.is_taken = np.zeros(len(pairs), dtype=np.uint8)
        self.active = np.empty(len(degrees), dtype=np.intc)
        self.monitor = Monitor()

    cdef void take(self, int64_t place) noexcept nogil:
        cdef int side
        self.is_taken[place], self.taken[self.n_taken] = True, place
        self.n_taken += 1
        for side in range(2):
            self.degrees[self.pairs[place, side]] += 1
            self.room[self.pairs[place, side]] -= 1

    cdef int take_run(self, int64_t start, int64_t stop) except -1 nogil:
        cdef int64_t place, level
        cdef int side, index, n_kept, node
        self.n_active, self.last_degree = 0, -1
        for side in range(2):
            for place in range(start, stop):
                self.link(2 * place + side)
        qsort(&self.active[0], self.n_active, sizeof(int), compare)
        while self.n_active and self.n_taken < self.n_wanted:
            level, n_kept = INT64_MAX, 0
            for index in range(self.n_active):
                level = min(level, self.degrees[self.active[index]])
            for index in range(self.n_active):
                node = self.active[index]
                if self.degrees[node] == level and self.n_taken < self.n_wanted:
                    self.take_turn(node, level)
                self.active[n_kept] = node
                n_kept += self.cursor[node] >= 0
            self.n_active = n_kept
            spend(self.monitor, 16 * self.n_active)
        return 0

    cdef void link(self, int64_t end) noexcept nogil:
        cdef int64_t node = self.pairs[end >> 1, end & 1], last = self.cursor[node]
        if last < 0:
            self.active[self.n_active], self.successor[end] = <int>node, end
            self.n_active += 1
        else:
            self.successor[end], self.successor[last] = self.successor[last], end
        self.cursor[node] = end

    cdef void take_turn(self, int node, int64_t level) noexcept nogil:
        """Go round the node's ring for a partner, dropping the pairs that are gone."""
        cdef int64_t last = self.cursor[node], before = last, end = -1, partner, n_looks = 0
        cdef int64_t best = -1, lowest = INT64_MAX
        while self.room[node] > 0 and end != last:
            end = self.successor[before]
            partner = self.pairs[end >> 1, 1 - (end & 1)]
            if self.is_taken[end >> 1] or self.room[partner] <= 0:
                self.successor[before] = self.successor[end]
                continue
            if self.degrees[partner] < lowest:
                best, lowest = end, self.degrees[partner]
            before, n_looks = end, n_looks + 1
            if lowest <= level or (n_looks >= PATIENCE and lowest <= self.last_degree):
                break
        self.cursor[node] = best
        if best >= 0:
            self.last_degree = lowest
            self.take(best >> 1)
