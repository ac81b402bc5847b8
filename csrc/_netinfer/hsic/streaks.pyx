"""Finding the best move of `common_neighbors` while one hub takes edge after edge."""

import numpy as np

from libc.math cimport INFINITY, sqrt

from _netinfer.base.memory cimport reserve
from _netinfer.base.monitor cimport spend
from _netinfer.hsic.candidates cimport Candidates
from _netinfer.hsic.common_neighbors cimport LowRankNeighborScorer
from _netinfer.hsic.finder cimport Move, move_of, no_move, precedes
from _netinfer.hsic.kernel cimport node_rows, padded
from _netinfer.hsic.loops cimport combine, largest, list_at_least
from _netinfer.hsic.row_bounds cimport RowBounds
from _netinfer.hsic.rows_ahead cimport RowsAhead
from _netinfer.hsic.scorer cimport ADD

cdef enum:
    NO_HUB = -1
    SHORTEST_STREAK = 4
    # The nodes that stand out, such as hubs, are taken to be fewer than this.
    N_OUTLIERS = 32
    # Up to this width, or a larger one in a long table, lengths are good bounds.
    NARROW = 20
    # A product pays for more rows than this, and makes about so many entries.
    FEW_ROWS = 8
    ENTRIES_PER_PRODUCT = 1 << 22
    # The cost of a listing, in gains computed: a part for each node, and a fixed part.
    GAINS_PER_NODE = 8
    GAINS_PER_LISTING = 1 << 15


cdef class Streaks(RowBounds):
    """Follows a hub with a list of its best partners, and touches no other row meanwhile.

    Write K as products of features f, and let s[u] sum those of u's neighbours. A pair gains
    |f[u]|² + |f[v]|² + 2 f[u]·s[v] + 2 f[v]·s[u]. A streak adds the hub's f to the s of each new
    partner, which raises the pairs without the hub by little. It adds their sum c to the hub's s.
    Most of c is a multiple of that s, which scales the hub's gains alike.

    In many dimensions, lengths bound too little. All the partners are then listed, and rows come
    from matrix products.
    """

    cdef LowRankNeighborScorer sums
    # Each node's |f|, and the greatest.
    cdef double[::1] lengths
    cdef double longest
    # What c has added to the hub's gains: as weights of `width` coordinates, and the rest by node.
    cdef double[::1] pending, rises
    cdef int width
    cdef bint is_wide
    cdef RowsAhead ahead
    # The partner whose row has yet to be added to `rises`, or -1.
    cdef int newest
    # The ends of the last move, and how many moves in a row each has been in.
    cdef int ends[2]
    cdef int runs[2]
    # The bounds suit forward selection only.
    cdef bint is_forward
    cdef int hub, winner, n_members
    # The listed partners. The table has their coordinates, and then their gains at listing.
    cdef int[::1] members
    cdef double[:, ::1] table
    cdef double[::1] gains
    # Their keys for breaking ties, once they have been needed.
    cdef Move* keys
    cdef unsigned char[::1] is_keyed
    # Bounds on the gains of the pairs without the hub, and of the hub's unlisted ones at listing.
    cdef double rival, floor
    # |s|² of the hub at listing; |c|²; and the cap on the multiple of s that is taken out of c.
    cdef double listed_square, added_square, largest_multiple
    # How many partners to list, and how many of their gains have been computed since listing.
    cdef double size, upkeep

    def __init__(self, LowRankNeighborScorer scorer, Candidates candidates, int direction):
        super().__init__(scorer, candidates, direction)
        self.sums, self.hub, self.is_forward = scorer, NO_HUB, direction == ADD
        self.is_wide = scorer.width > max(NARROW, sqrt(self.n_nodes) / 2)
        self.width = 0 if self.is_wide else scorer.width
        self.ahead = RowsAhead(scorer.kernel) if self.is_wide else None
        self.lengths = np.sqrt(np.maximum(scorer.kernel.diagonal[:self.n_nodes], 0)
                               + 1e-12 * scorer.kernel.magnitude)
        self.longest, self.members, self.size = np.max(self.lengths), None, 8 * sqrt(self.n_nodes)
        self.rises, self.pending = np.zeros(self.n_nodes), np.zeros(scorer.width + 1)
        self.keys = <Move*>reserve(self.memory, self.n_nodes, sizeof(Move))
        self.is_keyed = np.zeros(self.n_nodes, dtype=np.uint8)

    cdef int find(self, Move* best) except -1 nogil:
        if self.hub != NO_HUB:
            if self.is_wide and self.newest >= 0:
                self.add_row_ahead(self.newest)
                self.newest = -1
            if self.pick(best) or self.list_and_pick(best):
                return 0
        self.hub = NO_HUB
        if self.is_wide:
            self.scan_by_products()
        elif self.is_forward and self.n_waiting > 4 + self.n_rescans:
            # After a long streak, bounds on the rows should save most of the scans that are due.
            with gil:
                self.start_from(self.row_ceilings())
        RowBounds.find(self, best)
        cdef int side = self.runs[1] > self.runs[0], run = self.runs[side]
        # Trying again only as the run doubles keeps failures cheap.
        if self.is_forward and run >= SHORTEST_STREAK and run & (run - 1) == 0:
            self.try_streak(self.ends[side], best)
        return 0

    cdef void notice(self, int u, int v, bint reopened) noexcept nogil:
        RowBounds.notice(self, u, v, reopened)
        self.runs[0], self.runs[1] = self.run_of(u) + 1, self.run_of(v) + 1
        self.ends[0], self.ends[1] = u, v
        self.is_forward &= not reopened
        if self.hub == NO_HUB:
            return
        cdef int k, partner = self.members[self.winner], width = self.width
        if reopened or u != min(self.hub, partner) or v != max(self.hub, partner):
            self.hub = NO_HUB
            return
        self.added_square += (self.gains[self.winner] - self.table[width, self.winner]
                              + self.scorer.kernel.diagonal[partner])
        self.table[width, self.winner], self.newest = -INFINITY, partner
        for k in range(width):
            self.pending[k] += 2 * self.scorer.kernel.weight(k, partner)
        self.scorer.kernel.add_rest_row(partner, 2, &self.rises[0])

    cdef int scan_by_products(self) except -1 nogil:
        cdef int count
        while self.n_waiting > FEW_ROWS and self.sums.peak_degree:
            count = min(self.n_waiting, max(ENTRIES_PER_PRODUCT // self.n_nodes, FEW_ROWS))
            with gil:
                self.sums.foresee(np.asarray(self.waiting[self.n_waiting - count:self.n_waiting]))
            self.scan_waiting(count)
        return 0

    cdef int add_row_ahead(self, int partner) except -1 nogil:
        cdef double weight = 2
        if self.ahead.row(partner) == NULL:
            with gil:
                hopes = np.full(self.n_nodes, -np.inf)
                hopes[self.members] = self.gains[:self.n_members]
                self.ahead.fetch(partner, hopes)
        combine(self.path, &self.rises[0], &self.rises[0], 0, self.ahead.row(partner), 0, &weight,
                1, 0, self.n_nodes)
        return spend(self.scorer.monitor, self.scorer.kernel.row_work // 8)

    cdef inline int run_of(self, int u) noexcept nogil:
        return self.runs[0] if u == self.ends[0] else self.runs[1] if u == self.ends[1] else 0

    cdef int try_streak(self, int hub, Move* best) except -1 nogil:
        cdef double own = self.row_best[hub]
        self.row_best[hub] = -INFINITY
        self.rival = largest(self.path, &self.row_best[0], 0, self.n_padded)
        self.row_best[hub] = own
        # Each end of a pair may become the hub's neighbour, which adds twice the other's K with it.
        self.scorer.kernel.row(hub, &self.row[0])
        self.row[hub], self.row[self.n_nodes:] = 0, 0
        self.rival += 4 * largest(self.path, &self.row[0], 0, self.n_padded)
        if best.gain > self.rival:
            self.hub = hub
            if not self.list_and_pick(best):
                self.hub = NO_HUB
        return 0

    cdef bint list_and_pick(self, Move* best) except -1 nogil:
        if self.scan_row(self.hub, 0) <= self.rival:
            return False
        with gil:
            self.list_partners()
        return self.pick(best)

    cdef int list_partners(self) except -1:
        """List the hub's best partners. The list's size balances upkeep against listing again."""
        cdef double listing = GAINS_PER_NODE * self.n_nodes + GAINS_PER_LISTING
        if self.members is not None:
            self.size *= min(max(sqrt(listing / (self.upkeep + 1)), 0.5), 2)
            self.size = min(max(self.size, 64), self.n_nodes)
        cdef int size = self.n_nodes if self.is_wide else <int>self.size, width = self.width
        self.largest_multiple = min(size / self.scorer.degrees[self.hub], 1)
        gains = np.asarray(self.row)[:self.n_nodes]
        # The term in a partner's own s does not scale with the others, and may be negative.
        hopes = gains + 2 * self.largest_multiple * self.lengths[self.hub] * self.sum_lengths()
        rank = self.n_nodes - size
        self.floor = np.partition(hopes, rank)[rank] if rank > 0 else -INFINITY
        # Many may tie there, and the best of them has to be listed.
        self.floor = min(self.floor, gains.max() - self.longest**2)
        members = np.flatnonzero(hopes > self.floor)
        self.members, self.n_members = members.astype(np.intc), len(members)
        self.is_keyed[:self.n_members] = False
        table = node_rows(width + 2, self.n_members)
        table[:width, :self.n_members] = np.asarray(self.scorer.kernel.coordinates)[:width, members]
        table[width] = -INFINITY
        table[width, :self.n_members] = gains[members]
        self.table, self.gains = table, table[width + 1]
        self.listed_square, self.added_square, self.upkeep = self.sums.squares[self.hub], 0, 0
        self.pending[:] = 0
        self.rises[:], self.newest = 0, -1
        return 0

    cdef bint pick(self, Move* best) except -1 nogil:
        """Take the best of the listed partners, if it is sure to be the best move."""
        cdef int at, index, width = self.width, stop = padded(self.n_members)
        combine(self.path, &self.gains[0], &self.table[width, 0], 0, &self.table[0, 0],
                self.table.shape[1], &self.pending[0], width, 0, stop)
        for index in range(self.n_members if self.is_wide or self.scorer.kernel.has_rest else 0):
            self.gains[index] += self.rises[self.members[index]]
        self.upkeep += stop
        spend(self.scorer.monitor, (width + 2) * <Py_ssize_t>stop)
        cdef double top = largest(self.path, &self.gains[0], 0, stop)
        cdef double error = self.scorer.tolerance(top)
        if (top - 4 * error <= max(self.rival, self.unlisted_bound())
                or self.candidates.room[self.hub] <= 0):
            return False
        best[0] = no_move()
        for at in range(list_at_least(self.path, &self.gains[0], top - error, 0, stop,
                                      &self.tied[0], self.n_members)):
            index = self.tied[at]
            if not self.is_keyed[index]:
                self.keys[index] = move_of(self.scorer, self.hub, self.members[index], ADD, 0)
                self.is_keyed[index] = True
            if precedes(self.keys[index], best[0]):
                best[0], self.winner = self.keys[index], index
        best.gain = self.gains[self.winner]
        return True

    cdef double unlisted_bound(self) noexcept nogil:
        """The part of c that is no multiple of s adds to a gain at most its length times 2 |f|."""
        cdef double square = self.sums.squares[self.hub]
        cdef double product = (square - self.listed_square - self.added_square) / 2
        cdef double multiple = product / self.listed_square if self.listed_square > 0 else 0
        multiple = min(max(multiple, 0), self.largest_multiple)
        cdef double left = self.added_square - multiple * (
            2 * product - multiple * self.listed_square)
        # The square of s has gathered a rounding error with each edge.
        left += multiple * 1e-15 * self.scorer.kernel.magnitude * self.scorer.degrees[self.hub]**3
        return (1 + multiple) * self.floor + 2 * self.longest * sqrt(max(left, 0))

    cdef object sum_lengths(self):
        """A bound on the length of each node's s."""
        squares = np.asarray(self.sums.squares)
        degrees = np.asarray(self.scorer.degrees)[:self.n_nodes]
        return np.sqrt(np.maximum(squares, 0) + 1e-9 * self.scorer.kernel.magnitude * degrees**2)

    cdef object row_ceilings(self):
        """For any r > 0, a pair gains at most the sum over its ends of (1 + r) |f|² + |s|² / r."""
        lengths, sum_lengths = np.asarray(self.lengths), self.sum_lengths()
        rank = max(self.n_nodes - N_OUTLIERS, 0)
        ratio = max(np.partition(sum_lengths, rank)[rank] / self.longest, 2.0**-10)
        return 2 * ((1 + ratio) * lengths**2 + sum_lengths**2 / ratio)
