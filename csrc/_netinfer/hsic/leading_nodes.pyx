"""Finding the best move of `degree_delta` among a few nodes for many steps, touching no other."""

import numpy as np

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t

from _netinfer.base.memory cimport allocate
from _netinfer.base.monitor cimport spend
from _netinfer.hsic.candidates cimport Candidates
from _netinfer.hsic.degree_delta cimport DegreeDeltaScorer
from _netinfer.hsic.shortlist cimport Shortlist

cdef enum:
    # A pool that lasts fewer steps was not worth choosing.
    FEW_STEPS = 4
    LONGEST_PAUSE = 64
    # Choosing a pool takes about as long as so many steps over all the nodes.
    STEPS_PER_CHOICE = 3


# The nodes of one degree that were left out of the pool.
cdef struct Outsiders:
    int degree
    double highest_ceiling, largest_square
    # The range of what their ceilings hold besides the low-rank part.
    double least_offset, largest_offset


cdef class LeadingNodes(Shortlist):
    """Lists pairs from a pool of the highest ceilings, until an outsider might be needed.

    Within a class, ceilings are linear in the coordinates. Most of the change in the class's slopes
    is a multiple of them, which scales those ceilings alike. What is left adds to a ceiling at most
    its length times that of the node.
    """

    cdef DegreeDeltaScorer classes
    cdef int[::1] pool
    cdef int n_pooled, n_classes
    cdef Outsiders* outsiders
    # For each entry of `outsiders`, its slopes when the pool was chosen; and each degree's entry.
    cdef double[:, ::1] slopes
    cdef int[::1] entry_of
    # How far the pool reaches below the lowest ceiling that was needed when it was chosen.
    cdef double margin
    cdef int64_t n_steps, pause, n_skipped

    def __init__(self, DegreeDeltaScorer scorer, Candidates candidates, int direction,
                 const int64_t[::1] twin_of):
        super().__init__(scorer, candidates, direction, twin_of)
        self.classes, self.margin = scorer, scorer.kernel.magnitude
        self.pool, self.entry_of = np.zeros((2, self.n_nodes), dtype=np.intc)
        self.outsiders = <Outsiders*>allocate(self.memory, self.n_nodes, sizeof(Outsiders))
        self.slopes = np.zeros((self.n_nodes, scorer.width))

    cdef void notice(self, int u, int v, bint reopened) noexcept nogil:
        Shortlist.notice(self, u, v, reopened)
        if reopened:  # Its ends may be outsiders.
            self.end_pool()

    cdef int list_pairs(self) except -1 nogil:
        if self.n_pooled and self.list_from_pool():
            self.n_steps += 1
            return 0
        self.end_pool()
        Shortlist.list_pairs(self)
        self.n_skipped += 1
        if self.n_entries and self.n_skipped > self.pause:
            self.choose_pool()
        return 0

    cdef void end_pool(self) noexcept nogil:
        """Aim for a pool whose upkeep balances the cost of choosing it."""
        if self.n_pooled == 0:
            return
        cdef double magnitude = self.scorer.kernel.magnitude
        cdef double upkeep = self.n_pooled * (self.n_steps + 1.0)
        self.margin *= min(max(sqrt(STEPS_PER_CHOICE * self.n_nodes / upkeep), 0.5), 2)
        self.margin = min(max(self.margin, magnitude / 1024), magnitude * self.n_nodes)
        self.pause = min(2 * self.pause + 1, LONGEST_PAUSE) if self.n_steps < FEW_STEPS else 0
        self.n_pooled = self.n_skipped = self.n_steps = 0

    cdef int choose_pool(self) except -1 nogil:
        cdef double square, offset, least = self.floor - self.highest_ceiling - self.margin
        cdef Outsiders* outsiders
        cdef int k, u
        self.n_pooled = self.n_classes = 0
        for u in range(self.n_nodes):
            if self.ceilings[u] >= least:
                self.pool[self.n_pooled] = u
                self.n_pooled += 1
            elif self.ceilings[u] > -INFINITY:
                outsiders = self.outsiders_of(<int>self.scorer.degrees[u])
                square, offset = 0, self.classes.offsets[u] + self.allowances[0, u]
                for k in range(self.classes.width):
                    square += self.classes.points[u, k] ** 2
                outsiders.highest_ceiling = max(outsiders.highest_ceiling, self.ceilings[u])
                outsiders.largest_square = max(outsiders.largest_square, square)
                outsiders.least_offset = min(outsiders.least_offset, offset)
                outsiders.largest_offset = max(outsiders.largest_offset, offset)
        return spend(self.scorer.monitor, 4 * self.scorer.kernel.row_work)

    cdef inline Outsiders* outsiders_of(self, int degree) noexcept nogil:
        cdef int k, entry = self.entry_of[degree]
        if entry >= self.n_classes or self.outsiders[entry].degree != degree:
            entry = self.entry_of[degree] = self.n_classes
            self.n_classes += 1
            self.outsiders[entry] = Outsiders(degree, -INFINITY, 0, INFINITY, -INFINITY)
            for k in range(self.classes.width):
                self.slopes[entry, k] = self.classes.slope(degree, self.direction, k)
        return &self.outsiders[entry]

    cdef bint list_from_pool(self) except -1 nogil:
        """List the best pairs in the pool, and say whether they are the best of all."""
        cdef double* potentials = &self.classes.potentials[0]
        cdef double outside = self.outside_bound(), highest = -INFINITY
        cdef int index, u, leader = -1, partner = -1, n_listed = 0
        if outside == INFINITY or self.patience < 0:
            return False
        # Long past the balance of costs, a smaller pool is due.
        if self.n_pooled * self.n_steps > 16 * STEPS_PER_CHOICE * <int64_t>self.n_nodes:
            return False
        for index in range(self.n_pooled):
            u = self.pool[index]
            potentials[u] = self.classes.offsets[u] + self.classes.low_rank_part(u, self.direction)
            self.ceilings[u] = potentials[u] + self.allowances[0, u] + self.allowances[1, u]
            if self.ceilings[u] > highest:
                leader, highest = u, self.ceilings[u]
        cdef double potential = -INFINITY
        for index in range(self.n_pooled if highest > outside else 0):
            u = self.pool[index]
            if potentials[u] > potential and self.candidates.is_open(leader, u):
                partner, potential = u, potentials[u]
        if partner < 0:
            return False
        self.start_list(self.scorer.score_pair(leader, partner, self.direction))
        for index in range(self.n_pooled):
            u = self.nodes[n_listed] = self.pool[index]
            n_listed += self.ceilings[u] >= self.floor - highest
        self.list_pairs_among(n_listed)
        spend(self.scorer.monitor, self.n_pooled * (8 + 2 * <int64_t>self.classes.width))
        return self.patience >= 0 and highest + outside < self.floor

    cdef double outside_bound(self) noexcept nogil:
        """No outsider has a higher ceiling."""
        cdef double highest = -INFINITY, old, new, old_square, product, left_square, scale
        cdef const Outsiders* outsiders
        cdef int entry, k
        if self.classes.highest_rise == INFINITY:
            return INFINITY
        for entry in range(self.n_classes):
            outsiders, old_square, product, left_square = &self.outsiders[entry], 0, 0, 0
            for k in range(self.classes.width):
                old = self.slopes[entry, k]
                old_square += old * old
                product += old * self.classes.slope(outsiders.degree, self.direction, k)
            # Any scale from 0 up gives a valid bound, and the projection gives a low one.
            scale = min(max(product / old_square, 0), 2) if old_square > 0 else 1
            for k in range(self.classes.width):
                new = self.classes.slope(outsiders.degree, self.direction, k)
                left_square += (new - scale * self.slopes[entry, k]) ** 2
            highest = max(highest, (
                scale * outsiders.highest_ceiling + sqrt(left_square * outsiders.largest_square)
                + (1 - scale) * (outsiders.least_offset if scale > 1 else outsiders.largest_offset)
            ))
        return highest + self.classes.highest_rise + 4 * self.scorer.tolerance(0)
