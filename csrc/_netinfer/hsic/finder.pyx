"""Finding the best move by scoring every candidate."""

import numpy as np

from libc.math cimport INFINITY

from _netinfer.hsic.kernel cimport node_rows, padded
from _netinfer.hsic.loops cimport keep_marked, largest, list_at_least


cdef class Finder:
    """Works for any scorer. Subclasses skip the pairs that cannot win."""

    def __init__(self, Scorer scorer not None, Candidates candidates not None, int direction):
        self.scorer, self.candidates, self.direction = scorer, candidates, direction
        self.n_nodes, self.n_padded = scorer.n_nodes, padded(scorer.n_nodes)
        self.path = scorer.path
        self.row, self.distances = node_rows(2, self.n_nodes)
        self.tied = np.empty(self.n_nodes, dtype=np.intc)
        self.words = np.zeros(candidates.n_words, dtype=np.uint64)

    cdef int find(self, Move* best) except -1 nogil:
        cdef double top, floor = -INFINITY
        cdef Move move
        cdef int u
        best[0] = no_move()
        self.scorer.prepare(self.direction)
        for u in range(self.n_nodes):
            top = self.scan_row(u, u + 1)
            if top > -INFINITY and top >= floor:
                floor = max(floor, top - self.scorer.tolerance(top))
                move = self.best_in_row(u, u + 1, floor)
                if best.gain < floor or precedes(move, best[0]):
                    best[0] = move
        return 0

    cdef int take(self, int u, int v) except -1 nogil:
        self.scorer.move(u, v, self.direction)
        self.candidates.take(u, v)
        self.notice(u, v, False)
        return 0

    cdef int undo(self, int u, int v) except -1 nogil:
        self.scorer.move(u, v, -self.direction)
        self.candidates.release(u, v)
        self.notice(u, v, True)
        return 0

    cdef void notice(self, int u, int v, bint reopened) noexcept nogil:
        pass

    cdef double scan_row(self, int u, int start) except? -1 nogil:
        """Fill `row` from `start` on, with -inf for the closed pairs, and return its best gain."""
        if not self.candidates.open_words(u, start, &self.words[0]):
            return -INFINITY
        self.scorer.score_row(u, start, self.direction, &self.row[0])
        keep_marked(self.path, &self.row[0], &self.words[0], start & ~63, self.n_padded)
        cdef double top = largest(self.path, &self.row[0], start & ~63, self.n_padded)
        if not -INFINITY < top < INFINITY:
            raise ValueError("The node kernel's values are too large for floating point.")
        return top

    cdef Move best_in_row(self, int u, int start, double floor) noexcept nogil:
        """The first in the order of ties, of the pairs in `row` that reach `floor`."""
        cdef int n_tied = list_at_least(self.path, &self.row[0], floor, start & ~63, self.n_padded,
                                        &self.tied[0], self.n_nodes)
        cdef bint is_crowded = n_tied > 4 + self.n_nodes // 16
        cdef double distance, degree, least_distance = INFINITY, least_degree = INFINITY
        cdef int index, v, best = -1
        if is_crowded:
            self.scorer.kernel.distance_row(u, start, 1, &self.distances[0])
        for index in range(n_tied):
            v = self.tied[index]
            distance = self.distances[v] if is_crowded else self.scorer.kernel.distance(u, v)
            distance = self.direction * self.scorer.kernel.level(distance)
            degree = self.direction * self.scorer.degrees[v]
            # Of equal partners, the next after u: if every row chose the lowest, one move would
            # outdate them all.
            if distance < least_distance or (distance == least_distance and (
                    degree < least_degree or (degree == least_degree and best < u < v))):
                best, least_distance, least_degree = v, distance, degree
        if best < 0:
            return no_move()
        return move_of(self.scorer, u, best, self.direction, self.row[best])
