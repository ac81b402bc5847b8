"""Finding the best move when each move changes the gains of only a few nodes."""

import numpy as np

from libc.math cimport INFINITY

from _netinfer.base.memory cimport allocate
from _netinfer.base.monitor cimport spend
from _netinfer.hsic.candidates cimport Candidates
from _netinfer.hsic.finder cimport Finder, Move, no_move, precedes
from _netinfer.hsic.kernel cimport node_rows
from _netinfer.hsic.loops cimport largest, list_at_least
from _netinfer.hsic.scorer cimport Scorer


cdef class RowBounds(Finder):
    """Remembers each row's best pair, and rescans a row when its own node changes.

    Every open pair was scored at its present gain in the row of the end that changed last, so the
    largest remembered gain bounds them all. A row whose best partner has changed since is only
    rescanned if it leads.
    """

    def __init__(self, Scorer scorer, Candidates candidates, int direction):
        super().__init__(scorer, candidates, direction)
        self.memory = []
        self.moves = <Move*>allocate(self.memory, self.n_nodes, sizeof(Move))
        self.row_best = node_rows(1, self.n_nodes)[0]
        self.row_best[:] = -INFINITY
        self.listed = np.zeros(2 * self.n_nodes, dtype=np.intc)
        self.waiting = np.arange(self.n_nodes, dtype=np.intc)
        self.n_waiting, self.is_waiting = self.n_nodes, np.ones(self.n_nodes, dtype=np.uint8)
        self.changed_at = np.zeros(self.n_nodes, dtype=np.int64)
        self.scanned_at = np.full(self.n_nodes, -1, dtype=np.int64)

    cdef int find(self, Move* best) except -1 nogil:
        cdef int leader
        self.scorer.prepare(self.direction)
        self.scan_waiting(self.n_waiting)
        while True:
            leader = self.find_leader(best)
            if leader < 0 or self.changed_at[best.u + best.v - leader] <= self.scanned_at[leader]:
                return 0
            self.n_rescans += self.scanned_at[leader] < 0
            self.rescan(leader)

    cdef int scan_waiting(self, int count) except -1 nogil:
        for _ in range(count):
            self.n_waiting -= 1
            self.is_waiting[self.waiting[self.n_waiting]] = False
            self.rescan(self.waiting[self.n_waiting])
        return 0

    cdef void start_from(self, const double[::1] ceilings) noexcept nogil:
        cdef int u
        self.clock += 1
        self.n_waiting = self.n_rescans = 0
        for u in range(self.n_nodes):
            self.row_best[u] = ceilings[u]
            self.moves[u] = Move(u, u, ceilings[u], -INFINITY, -INFINITY)
            self.changed_at[u], self.scanned_at[u], self.is_waiting[u] = self.clock, -1, False

    cdef int find_leader(self, Move* best) except -2 nogil:
        """The row whose remembered pair would win, or -1."""
        cdef double top = largest(self.path, &self.row_best[0], 0, self.n_padded)
        cdef int index, u, n_tied, leader = -1
        best[0] = no_move()
        if top == -INFINITY:
            return -1
        n_tied = list_at_least(self.path, &self.row_best[0], top - self.scorer.tolerance(top), 0,
                               self.n_padded, &self.listed[0], self.n_nodes)
        for index in range(n_tied):
            u = self.listed[index]
            if precedes(self.moves[u], best[0]):
                best[0], leader = self.moves[u], u
        spend(self.scorer.monitor, self.n_nodes)
        return leader

    cdef int rescan(self, int u) except -1 nogil:
        # Until a node changes, the rows of lower nodes answer for its pairs with them.
        cdef int start = 0 if self.changed_at[u] else u + 1
        cdef double top = self.scan_row(u, start)
        self.row_best[u], self.scanned_at[u] = top, self.clock
        if top > -INFINITY:
            self.moves[u] = self.best_in_row(u, start, top - self.scorer.tolerance(top))
        return 0

    cdef void notice(self, int u, int v, bint reopened) noexcept nogil:
        cdef int index
        self.clock += 1
        self.mark_changed(u)
        self.mark_changed(v)
        for index in range(self.scorer.disturbed(u, v, &self.listed[0])):
            self.mark_changed(self.listed[index])

    cdef void mark_changed(self, int u) noexcept nogil:
        if not self.is_waiting[u]:
            self.waiting[self.n_waiting], self.is_waiting[u] = u, True
            self.n_waiting += 1
        self.changed_at[u] = self.clock
