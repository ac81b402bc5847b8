"""Bertsekas's auction for b-matching, which finds duals that vary over a long range.

Each vertex has a copy on either side, and an edge joins each end's copy to the other's. That
bipartite problem is the linear relaxation. A copy that lacks edges raises its dual to ε past its
next best price, and takes those below. One that then has too many drops its dearest, and lowers its
dual to ε under the dearest left. So no held edge has a reduced cost above ε, and no other below -ε.
"""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from _netinfer.base.memory cimport allocate, reserve
from _netinfer.base.monitor cimport Monitor, spend

cdef enum:
    # What a bid costs besides reading its row, in arcs.
    BID_WORK = 16


cdef class Auction:
    """degrees[side, v] is what that copy of v must hold, and `duals` are updated in place.

    Up to n_spare[v] of them may be spare edges, which cost penalties[v].
    """

    def __init__(self, degrees, n_spare, penalties, duals):
        self.memory, self.monitor, self.n_vertices = [], Monitor(), len(n_spare)
        self.degrees, self.n_spare, self.penalties, self.duals = degrees, n_spare, penalties, duals
        self.queue = <int32_t*>reserve(self.memory, self.n_vertices, sizeof(int32_t))
        self.hidden = <double*>reserve(self.memory, degrees.max(), sizeof(double))
        # A copy holds one edge too many until it has dropped its dearest.
        cdef Held* held = <Held*>reserve(self.memory, (degrees + np.int64(1)).sum(), sizeof(Held))
        cdef int32_t side, vertex
        for side in range(2):
            self.copies[side] = <Copy*>allocate(self.memory, self.n_vertices, sizeof(Copy))
            for vertex in range(self.n_vertices):
                self.copies[side][vertex].held = held
                held += self.degrees[side, vertex] + 1

    def run(self, double epsilon, int64_t most_work):
        """Give up every edge and bid again, until no copy lacks one. Returns the work, in arcs.

        It stops at `most_work`, since bidding never ends if no matching exists.
        """
        cdef int64_t work = 0
        cdef int32_t side, vertex
        cdef Copy* copy
        self.epsilon = epsilon
        with nogil:
            for side in range(2):
                for vertex in range(self.n_vertices):
                    copy = &self.copies[side][vertex]
                    copy.n_held = copy.n_spared = 0
                    if side == 1 and self.duals[1, vertex] >= self.penalties[vertex] - epsilon:
                        copy.n_spared = min(self.n_spare[vertex], self.degrees[1, vertex])
                    copy.lack = self.degrees[side, vertex] - copy.n_spared
                    if self.degrees[side, vertex] == 0:
                        self.duals[side, vertex] = -INFINITY
            # The second side bids only for what spare edges and unequal totals leave it short of.
            for side in range(2):
                self.front = self.n_queued = 0
                for vertex in range(self.n_vertices):
                    if self.copies[side][vertex].lack > 0:
                        push(self, vertex)
                while self.n_queued > 0 and work < most_work:
                    work += bid(self, side, pop(self))
        return work

    def held(self):
        """The pairs that the first side holds, and their costs."""
        cdef int32_t vertex, index
        cdef Py_ssize_t count = 0
        cdef const Copy* copies = self.copies[0]
        for vertex in range(self.n_vertices):
            count += copies[vertex].n_held
        cdef int32_t[:, ::1] pairs = np.empty((count, 2), dtype=np.int32)
        cdef double[::1] costs = np.empty(count)
        count = 0
        for vertex in range(self.n_vertices):
            for index in range(copies[vertex].n_held):
                pairs[count, 0], pairs[count, 1] = vertex, copies[vertex].held[index].partner
                costs[count] = copies[vertex].held[index].cost
                count += 1
        return np.asarray(pairs), np.asarray(costs)

    cdef int64_t read_row(
        self, int32_t vertex, const double* duals, Shortlist* best
    ) noexcept nogil:
        """Shortlist the lowest prices (cost minus the far end's dual). Return the work done."""
        return 0


cdef inline void push(Auction auction, int32_t vertex) noexcept nogil:
    cdef int64_t back = <int64_t>auction.front + auction.n_queued
    auction.queue[back - auction.n_vertices if back >= auction.n_vertices else back] = vertex
    auction.n_queued += 1


cdef inline int32_t pop(Auction auction) noexcept nogil:
    cdef int32_t vertex = auction.queue[auction.front]
    auction.front = auction.front + 1 if auction.front + 1 < auction.n_vertices else 0
    auction.n_queued -= 1
    return vertex


cdef int64_t bid(Auction auction, int side, int32_t vertex) except -1 nogil:
    cdef Copy* copy = &auction.copies[side][vertex]
    cdef Shortlist best
    cdef int32_t index, n_spared = 0, n_wanted = min(copy.lack, LONGEST_SHORTLIST - 1)
    best.count, best.room, best.bar = 0, n_wanted + 1, INFINITY
    cdef int64_t work = shortlist(auction, side, vertex, &best)

    cdef int32_t n_taken = min(n_wanted, best.count)
    cdef int32_t n_spare = auction.n_spare[vertex] - copy.n_spared
    cdef double penalty = auction.penalties[vertex]
    if n_spare > 0:
        while n_taken > 0 and best.prices[n_taken - 1] >= penalty:
            n_taken -= 1
        if n_taken < n_wanted:
            n_spared = min(n_spare, copy.lack - n_taken)
    if n_taken + n_spared == 0:
        return work  # It has run out of neighbours, which is for the search to report.
    cdef double price = best.prices[n_taken] if n_taken < best.count else INFINITY
    if n_spare > n_spared:
        price = min(price, penalty)
    if price == INFINITY:
        price = penalty if n_spared > 0 else best.prices[n_taken - 1]
    auction.duals[side, vertex] = price + auction.epsilon

    copy.n_spared += n_spared
    copy.lack -= n_taken + n_spared
    if copy.lack > 0:
        push(auction, vertex)
    for index in range(n_taken):
        copy.held[copy.n_held] = best.edges[index]
        copy.n_held += 1
        work += auction.degrees[1 - side, best.edges[index].partner]
        accept(auction, 1 - side, best.edges[index].partner, Held(best.edges[index].cost, vertex))
    spend(auction.monitor, 4 * work)
    return work


cdef inline int64_t shortlist(
    Auction auction, int side, int32_t vertex, Shortlist* best
) noexcept nogil:
    """Read a row. Its own vertex and present partners are hidden by a dual of -inf meanwhile."""
    cdef Copy* copy = &auction.copies[side][vertex]
    cdef double* duals = &auction.duals[1 - side, 0]
    cdef double twin = duals[vertex]
    cdef int32_t index
    duals[vertex] = -INFINITY
    for index in range(copy.n_held):
        auction.hidden[index] = duals[copy.held[index].partner]
        duals[copy.held[index].partner] = -INFINITY
    cdef int64_t work = auction.read_row(vertex, duals, best) + copy.n_held + BID_WORK
    for index in range(copy.n_held):
        duals[copy.held[index].partner] = auction.hidden[index]
    duals[vertex] = twin
    return work


cdef inline void accept(Auction auction, int side, int32_t vertex, Held edge) noexcept nogil:
    """Give a copy the edge that was bid for, in place of its dearest if it is full."""
    cdef Copy* copy = &auction.copies[side][vertex]
    copy.held[copy.n_held] = edge
    copy.n_held += 1
    copy.lack -= 1
    if copy.lack > 0:
        return
    cdef const double* duals = &auction.duals[1 - side, 0]
    cdef double penalty = auction.penalties[vertex], price
    cdef double highest = penalty if copy.n_spared > 0 else -INFINITY
    cdef double second = penalty if copy.n_spared > 1 else -INFINITY
    cdef int32_t index, dearest = -1 if copy.n_spared > 0 else 0
    for index in range(copy.n_held):
        price = copy.held[index].cost - duals[copy.held[index].partner]
        second = max(second, min(highest, price))
        dearest = index if price > highest else dearest
        highest = max(highest, price)
    auction.duals[side, vertex] = (second if copy.lack < 0 else highest) - auction.epsilon
    if copy.lack == 0:
        return
    copy.lack = 0
    if dearest < 0:
        copy.n_spared -= 1
        return
    release(auction, 1 - side, copy.held[dearest].partner, vertex)
    copy.n_held -= 1
    copy.held[dearest] = copy.held[copy.n_held]


cdef inline void release(Auction auction, int side, int32_t vertex, int32_t partner) noexcept nogil:
    cdef Copy* copy = &auction.copies[side][vertex]
    cdef int32_t index = 0
    while copy.held[index].partner != partner:
        index += 1
    copy.n_held -= 1
    copy.held[index] = copy.held[copy.n_held]
    copy.lack += 1
    if copy.lack == 1:
        push(auction, vertex)
