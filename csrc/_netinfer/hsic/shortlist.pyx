"""Finding the best move when a gain is two potentials plus a small term."""

import numpy as np

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t

from _netinfer.base.bits cimport has_bit
from _netinfer.base.monitor cimport spend
from _netinfer.hsic.candidates cimport Candidates
from _netinfer.hsic.finder cimport Finder, Move, move_of, no_move, precedes
from _netinfer.hsic.kernel cimport node_rows
from _netinfer.hsic.loops cimport combine, keep_marked, largest, list_at_least
from _netinfer.hsic.scorer cimport SeparableScorer
from _netinfer.hsic.twins cimport Pair, TwinGroups

cdef enum:
    CAPACITY = 8192

cdef struct Entry:
    Pair leaders
    double coupled  # the pair's coupling times its kernel value
    double gain


cdef class Shortlist(Finder):
    """Lists the pairs whose gain is within `depth` of the best, and picks from the list.

    No gain exceeds the sum of its ends' ceilings (potential plus slack), so from the highest
    ceiling down, few pairs need a look. For a steady scorer the list serves many steps: until its
    best no longer beats a bound on what any unlisted pair can have gained since.
    """

    cdef SeparableScorer separable
    cdef TwinGroups groups
    # Rows: potentials at listing, slack, and 0 for nodes with an open pair or else -inf.
    cdef double[:, ::1] columns
    cdef double[::1] ceilings
    cdef int[::1] nodes
    cdef Entry[CAPACITY] entries
    cdef int n_entries
    cdef Entry winner
    # The nodes with the extreme potentials at listing.
    cdef int highest, lowest
    # Every unlisted pair's gain was below `floor`.
    cdef double floor, depth, top
    cdef bint is_reusable, was_undone

    def __init__(self, SeparableScorer scorer, Candidates candidates, int direction,
                 const int64_t[::1] twin_of):
        super().__init__(scorer, candidates, direction)
        self.separable = scorer
        self.groups = TwinGroups(twin_of, candidates, scorer.degrees, direction)
        columns = node_rows(3, self.n_nodes)
        columns[1] = np.multiply(scorer.kernel.extent, scorer.largest_coupling / 2)
        columns[2, self.n_nodes:] = -INFINITY
        self.columns = columns
        self.ceilings = node_rows(1, self.n_nodes)[0]
        self.nodes = np.empty(self.n_nodes, dtype=np.intc)

    cdef int find(self, Move* best) except -1 nogil:
        self.scorer.prepare(self.direction)
        if self.is_reusable:
            self.pick(best)
            if best.u >= 0 and self.top - self.scorer.tolerance(self.top) > self.unlisted_bound():
                return 0
        self.list_pairs()
        self.pick(best)
        self.is_reusable &= best.u >= 0
        return 0

    cdef void notice(self, int u, int v, bint reopened) noexcept nogil:
        self.groups.reorder(u)
        self.groups.reorder(v)
        if reopened:
            self.is_reusable, self.was_undone = False, True
            self.columns[2, :self.n_nodes] = 0
        else:
            if self.candidates.room[u] == 0:
                self.columns[2, u] = -INFINITY
            if self.candidates.room[v] == 0:
                self.columns[2, v] = -INFINITY

    cdef void pick(self, Move* best) noexcept nogil:
        """Choose from the list, dropping the entries that turn out to have no open pair left."""
        cdef const double* potentials = &self.separable.potentials[0]
        cdef Entry* entry
        cdef double top, tied
        cdef int index, n_before = -1
        cdef Move move
        cdef Pair pair
        while n_before != self.n_entries:
            n_before, best[0], top = self.n_entries, no_move(), -INFINITY
            for index in range(self.n_entries):
                entry = &self.entries[index]
                entry.gain = (potentials[entry.leaders.u] + potentials[entry.leaders.v]
                              + entry.coupled)
                top = max(top, entry.gain)
            self.top, tied = top, top - self.scorer.tolerance(top)
            for index in range(self.n_entries - 1, -1, -1):
                entry = &self.entries[index]
                if entry.gain < tied:
                    continue
                if self.groups.first_open(entry.leaders.u, entry.leaders.v, &pair):
                    move = move_of(self.scorer, pair.u, pair.v, self.direction, entry.gain)
                    if precedes(move, best[0]):
                        best[0], self.winner = move, entry[0]
                else:
                    self.n_entries -= 1
                    entry[0] = self.entries[self.n_entries]

    cdef double unlisted_bound(self) noexcept nogil:
        # The potentials mostly grow in proportion. Any positive `growth` gives a valid bound, and
        # one near the true rate leaves only a small remainder to allow for.
        cdef const double* potentials = &self.separable.potentials[0]
        cdef double span = self.columns[0, self.highest] - self.columns[0, self.lowest]
        cdef double growth = 1
        if span > 0:
            growth = min(max((potentials[self.highest] - potentials[self.lowest]) / span, 0.5), 2)
        return (growth * self.floor + 2 * self.set_ceilings(-growth, fabs(growth - 1))
                + self.scorer.tolerance(self.top))

    cdef double set_ceilings(self, double listed_weight, double slack_weight) noexcept nogil:
        cdef double[3] weights = [listed_weight, slack_weight, 1]
        cdef int skip = listed_weight == 0
        combine(self.path, &self.ceilings[0], &self.separable.potentials[0], 0,
                &self.columns[skip, 0], self.n_padded, &weights[skip], 3 - skip, 0, self.n_padded)
        return largest(self.path, &self.ceilings[0], 0, self.n_padded)

    cdef int list_pairs(self) except -1 nogil:
        cdef double highest, known_gain
        # An exchange undoes a move before each search, so a deep list would be wasted on it.
        self.is_reusable, self.was_undone = self.separable.is_steady and not self.was_undone, False
        self.set_depth()
        self.n_entries, self.top = 0, -INFINITY
        while True:
            highest = self.set_ceilings(0, 1)
            if highest == -INFINITY:
                return 0
            known_gain = self.probe(self.first_at_least(&self.ceilings[0], highest))
            if known_gain > -INFINITY:
                break
        self.floor = known_gain - self.depth - self.scorer.tolerance(known_gain)
        self.groups.gather(
            &self.nodes[0],
            list_at_least(self.path, &self.ceilings[0], self.floor - highest, 0, self.n_padded,
                          &self.nodes[0], self.n_nodes),
            not self.separable.is_steady)
        self.list_group_pairs()
        self.drop_below_floor()
        if self.is_reusable:
            self.remember_potentials()
        return 0

    cdef void set_depth(self) noexcept nogil:
        """Aim for a list whose upkeep balances the cost of making it."""
        cdef double wanted = 0
        cdef int u
        if not self.is_reusable:
            self.depth = 0
            return
        for u in range(self.n_nodes):
            wanted += 1 + min(self.scorer.degrees[u], self.n_nodes - self.scorer.degrees[u])
        wanted = min(3 * sqrt(wanted), CAPACITY / 4)
        self.depth *= min(max(wanted / (self.n_entries + 1), 0.5), 2)
        self.depth = min(max(self.depth, self.scorer.kernel.magnitude / 1024),
                         self.scorer.kernel.magnitude * 1024)

    cdef double probe(self, int u) except? -1 nogil:
        """The gain of a good open pair at u. If it has none, retire u and return -inf."""
        cdef double highest
        if not self.candidates.open_words(u, 0, &self.words[0]):
            self.columns[2, u] = -INFINITY
            spend(self.scorer.monitor, self.n_nodes)
            return -INFINITY
        combine(self.path, &self.row[0], &self.separable.potentials[0], 0, NULL, 0, NULL, 0, 0,
                self.n_padded)
        keep_marked(self.path, &self.row[0], &self.words[0], 0, self.n_padded)
        highest = largest(self.path, &self.row[0], 0, self.n_padded)
        return self.scorer.score_pair(u, self.first_at_least(&self.row[0], highest), self.direction)

    cdef int list_group_pairs(self) except -1 nogil:
        """Pair the group of the highest ceiling with all the others, set it aside, and repeat."""
        cdef const double* ceilings = &self.ceilings[0]
        cdef int* others = &self.nodes[0]
        cdef int n_others = self.groups.n_groups, index, n_kept, u, v
        cdef double highest
        for index in range(n_others):
            others[index] = self.groups.leaders[index]
        while n_others:
            u, highest = others[0], -INFINITY
            for index in range(n_others):
                if ceilings[others[index]] > highest:
                    u, highest = others[index], ceilings[others[index]]
            self.list_pairs_of(u, others, n_others)
            n_kept = 0
            for index in range(n_others):
                v = others[n_kept] = others[index]
                n_kept += (v != u) & (highest + ceilings[v] >= self.floor)
            n_others = n_kept
        return 0

    cdef int list_pairs_of(self, int u, const int* others, int n_others) except -1 nogil:
        cdef const double* potentials = &self.separable.potentials[0]
        # Past this many single entries, a whole row of the kernel is the cheaper source.
        cdef int row_price = 16 + self.n_nodes // 16, n_entries_used = 0, index, v
        # Most pairs between the leading nodes are taken, and for nodes without twins a bit tells.
        cdef bint has_bits = self.is_single(u) and 8 * n_others > self.candidates.n_words
        cdef Entry entry
        cdef Pair pair
        has_bits = has_bits and self.candidates.open_words(u, 0, &self.words[0])
        for index in range(n_others):
            v = others[index]
            if has_bits and self.is_single(v) and not has_bit(&self.words[0], v):
                continue
            if (self.ceilings[u] + self.ceilings[v] < self.floor
                    or not self.groups.first_open(u, v, &pair)):
                continue
            n_entries_used += 1
            if n_entries_used == row_price:
                self.scorer.kernel.row(u, &self.row[0])
            entry.coupled = self.separable.coupling(u, v) * (
                self.row[v] if n_entries_used >= row_price else self.scorer.kernel.entry(u, v))
            entry.gain = potentials[u] + potentials[v] + entry.coupled
            if entry.gain >= self.floor:
                entry.leaders = Pair(u, v)
                self.append(entry)
        return spend(self.scorer.monitor, 8 * n_others + (
            self.scorer.kernel.row_work * min(n_entries_used, row_price) // row_price))

    cdef void append(self, Entry entry) noexcept nogil:
        cdef Move best
        self.entries[self.n_entries] = entry
        self.n_entries += 1
        self.top = max(self.top, entry.gain)
        self.raise_floor()
        if self.n_entries < CAPACITY:
            return
        self.drop_below_floor()
        while self.n_entries > CAPACITY // 2 and self.depth > 0:
            self.depth = self.depth / 2 if self.depth > self.scorer.tolerance(self.top) else 0
            self.raise_floor()
            self.drop_below_floor()
        if self.n_entries > CAPACITY // 2:
            # So many tie that only the winner among them can be kept.
            self.pick(&best)
            self.entries[0], self.n_entries, self.is_reusable = self.winner, 1, False

    cdef inline bint is_single(self, int leader) noexcept nogil:
        return self.groups.stop[leader] == self.groups.start[leader] + 1

    cdef int first_at_least(self, const double* values, double floor) noexcept nogil:
        cdef int node = 0
        list_at_least(self.path, values, floor, 0, self.n_padded, &node, 1)
        return node

    cdef inline void raise_floor(self) noexcept nogil:
        self.floor = max(self.floor, self.top - self.depth - self.scorer.tolerance(self.top))

    cdef void drop_below_floor(self) noexcept nogil:
        cdef int index, n_kept = 0
        for index in range(self.n_entries):
            self.entries[n_kept] = self.entries[index]
            n_kept += self.entries[index].gain >= self.floor
        self.n_entries = n_kept

    cdef void remember_potentials(self) noexcept nogil:
        cdef int u
        for u in range(self.n_nodes):
            self.columns[0, u] = self.separable.potentials[u]
        self.highest = self.lowest = 0
        for u in range(self.n_nodes):
            if self.columns[0, u] > self.columns[0, self.highest]:
                self.highest = u
            if self.columns[0, u] < self.columns[0, self.lowest]:
                self.lowest = u
