"""Groups of nodes that a scorer cannot tell apart.

All pairs between two groups tie, so the first open one can stand for them all. Without this, a
table of categories would make every step visit a fixed share of all n² pairs.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY


@cython.final
cdef class TwinGroups:
    """`twin_of` gives equal numbers to nodes with equal attributes, surveyed and grouped alike."""

    def __init__(self, const int64_t[::1] twin_of, Candidates candidates,
                 const double[::1] degrees, int direction):
        n_nodes = len(twin_of)
        self.twin_of, self.candidates = twin_of, candidates
        self.degrees, self.direction = degrees, direction
        turns = np.multiply(degrees[:n_nodes], direction)
        turns[np.less_equal(candidates.room, 0)] = INFINITY
        members = np.lexsort((turns, twin_of))
        self.turns, self.members = turns, members.astype(np.intc)
        self.place = np.argsort(members).astype(np.intc)
        self.leaders, self.start, self.stop = np.zeros((3, n_nodes), dtype=np.intc)
        self.gathered_at = np.zeros(n_nodes, dtype=np.int64)

    cdef void reorder(self, int node) noexcept nogil:
        """Move a node whose degree has changed to its new place among its twins."""
        cdef double turn = self.direction * self.degrees[node]
        cdef int at = self.place[node], step, other
        if self.candidates.room[node] <= 0:
            turn = INFINITY
        step = 1 if turn > self.turns[node] else -1
        self.turns[node] = turn
        while 0 <= at + step < self.members.shape[0]:
            other = self.members[at + step]
            if self.twin_of[other] != self.twin_of[node] or (step > 0) != (
                    self.turns[other] < turn or (self.turns[other] == turn and other < node)):
                break
            self.members[at], self.place[other] = other, at
            at += step
        self.members[at], self.place[node] = node, at

    cdef void gather(self, const int* nodes, int n_nodes, bint by_degree) noexcept nogil:
        """List the groups that hold these nodes. Those `by_degree` last only until a move."""
        cdef int index, node, other, at, step
        self.n_groups, self.clock = 0, self.clock + 1
        for index in range(n_nodes):
            node = nodes[index]
            if self.gathered_at[node] == self.clock:
                continue
            self.leaders[self.n_groups] = node
            self.n_groups += 1
            for step in range(-1, 2, 2):
                at = self.place[node] + step
                while 0 <= at < self.members.shape[0]:
                    other = self.members[at]
                    if self.twin_of[other] != self.twin_of[node] or (
                            by_degree and self.turns[other] != self.turns[node]):
                        break
                    self.gathered_at[other] = self.clock
                    at += step
                if step < 0:
                    self.start[node] = at + 1
                else:
                    self.stop[node] = at

    cdef bint first_open(self, int leader, int other, Pair* pair) noexcept nogil:
        """The open pair of lowest degrees between two groups, which may be one; False if none."""
        cdef const double* turns = &self.turns[0]
        cdef double least = INFINITY
        cdef int down, across, first, u, v
        if not self.candidates.may_pair(leader, other):
            return False
        for down in range(self.start[leader], self.stop[leader]):
            u, first = self.members[down], down + 1 if leader == other else self.start[other]
            if first == self.stop[other] or turns[u] + turns[self.members[first]] >= least:
                break
            for across in range(first, self.stop[other]):
                v = self.members[across]
                if turns[u] + turns[v] >= least:
                    break
                if not self.candidates.closed.contains(u, v):
                    least, pair.u, pair.v = turns[u] + turns[v], u, v
        return least < INFINITY
