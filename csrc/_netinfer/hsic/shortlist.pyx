"""Finding the best move when a gain is two potentials plus a small term."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int64_t

from _netinfer.base.bits cimport has_bit
from _netinfer.base.memory cimport reserve
from _netinfer.base.monitor cimport spend
from _netinfer.hsic.candidates cimport Candidates
from _netinfer.hsic.finder cimport move_of, no_move, precedes
from _netinfer.hsic.kernel cimport node_rows, padded
from _netinfer.hsic.loops cimport combine, keep_marked, largest, list_at_least


cdef class Shortlist(Finder):
    """Lists the best pairs, and picks from the list.

    No gain exceeds the sum of its ends' ceilings (potential plus slack), so from the highest
    ceiling down, few pairs need a look.
    """

    def __init__(self, SeparableScorer scorer, Candidates candidates, int direction,
                 const int64_t[::1] twin_of):
        super().__init__(scorer, candidates, direction)
        self.separable, self.by_degree = scorer, True
        self.groups = TwinGroups(twin_of, candidates, scorer.degrees, direction)
        allowances = node_rows(2, self.n_nodes)
        allowances[0] = np.multiply(scorer.kernel.extent, scorer.largest_coupling / 2)
        allowances[1, self.n_nodes:] = -INFINITY
        self.allowances = allowances
        self.patience = <int64_t>self.n_nodes * self.n_nodes // 32
        self.ceilings = node_rows(1, self.n_nodes)[0]
        self.nodes, self.latest, self.earlier = np.full((3, self.n_nodes), -1, dtype=np.intc)
        self.memory, self.capacity = [], padded(max(8192, self.n_nodes // 16))
        self.entries = <Entry*>reserve(self.memory, self.capacity, sizeof(Entry))
        self.gains = node_rows(1, self.capacity)[0]
        self.leading = np.empty(self.capacity, dtype=np.intc)

    cdef int find(self, Move* best) except -1 nogil:
        self.scorer.prepare(self.direction)
        self.list_pairs()
        self.pick(best)
        return 0

    cdef void notice(self, int u, int v, bint reopened) noexcept nogil:
        self.groups.reorder(u)
        self.groups.reorder(v)
        if reopened:
            self.allowances[1, :self.n_nodes] = 0
        else:
            if self.candidates.room[u] == 0:
                self.allowances[1, u] = -INFINITY
            if self.candidates.room[v] == 0:
                self.allowances[1, v] = -INFINITY

    cdef void pick(self, Move* best) noexcept nogil:
        cdef int at, index, stop, n_before = -1
        cdef Entry entry
        cdef Move move
        cdef Pair pair
        while n_before != self.n_entries:
            n_before, best[0], stop = self.n_entries, no_move(), padded(self.n_entries)
            for index in range(self.n_entries, stop):
                self.gains[index] = -INFINITY
            self.top = largest(self.path, &self.gains[0], 0, stop)
            for at in reversed(range(list_at_least(
                    self.path, &self.gains[0], self.top - self.scorer.tolerance(self.top), 0, stop,
                    &self.leading[0], self.n_entries))):
                index = self.leading[at]
                entry = self.entries[index]
                if not self.groups.first_open(entry.leaders.u, entry.leaders.v, &pair):
                    self.drop(index)
                    continue
                move = move_of(self.scorer, pair.u, pair.v, self.direction, self.gains[index])
                if precedes(move, best[0]):
                    best[0], self.winner = move, entry

    cdef void drop(self, int index) noexcept nogil:
        self.n_entries -= 1
        self.entries[index] = self.entries[self.n_entries]
        self.gains[index] = self.gains[self.n_entries]

    cdef int list_pairs(self) except -1 nogil:
        cdef double[2] weights = [1, 1]
        cdef double highest, known_gain = -INFINITY
        self.separable.settle()
        self.n_entries = 0
        while known_gain == -INFINITY:
            combine(self.path, &self.ceilings[0], &self.separable.potentials[0], 0,
                    &self.allowances[0, 0], self.n_padded, weights, 2, 0, self.n_padded)
            highest = self.highest_ceiling = largest(self.path, &self.ceilings[0], 0, self.n_padded)
            if highest == -INFINITY:
                return 0
            known_gain = self.probe(self.first_at_least(&self.ceilings[0], highest))
        self.start_list(known_gain)
        self.list_pairs_among(list_at_least(self.path, &self.ceilings[0], self.floor - highest, 0,
                                            self.n_padded, &self.nodes[0], self.n_nodes))
        if self.patience < 0:
            with gil:
                self.measure_slack()
            return Shortlist.list_pairs(self)
        return spend(self.scorer.monitor, self.scorer.kernel.row_work)

    cdef void start_list(self, double known_gain) noexcept nogil:
        self.n_entries, self.n_visited, self.top, self.has_overflowed = 0, 0, -INFINITY, False
        self.floor = known_gain - self.depth - self.scorer.tolerance(known_gain)

    cdef int measure_slack(self) except -1:
        """In many dimensions, rows are nearly orthogonal, and their norms make a poor bound."""
        cdef int start, stop, height = max((1 << 22) // self.n_nodes, 16)
        slack, measured = np.asarray(self.allowances[0, :self.n_nodes]), np.empty(self.n_nodes)
        for start in range(0, self.n_nodes, height):
            stop = min(start + height, self.n_nodes)
            measured[start:stop] = self.scorer.kernel.largest_entries(start, stop)
            self.scorer.monitor.poll()
        measured *= self.separable.largest_coupling / 2
        if measured.sum() < slack.sum():  # The two kinds of bound do not mix.
            slack[:] = measured
        self.patience = INT64_MAX
        return 0

    cdef double probe(self, int u) except? -1 nogil:
        """The gain of a good open pair at u. If it has none, retire u and return -inf."""
        cdef double highest
        if not self.candidates.open_words(u, 0, &self.words[0]):
            self.allowances[1, u] = -INFINITY
            spend(self.scorer.monitor, self.n_nodes)
            return -INFINITY
        combine(self.path, &self.row[0], &self.separable.potentials[0], 0, NULL, 0, NULL, 0, 0,
                self.n_padded)
        keep_marked(self.path, &self.row[0], &self.words[0], 0, self.n_padded)
        highest = largest(self.path, &self.row[0], 0, self.n_padded)
        return self.scorer.score_pair(u, self.first_at_least(&self.row[0], highest), self.direction)

    cdef int list_pairs_among(self, int n_nodes) except -1 nogil:
        """The user's groups are listed one by one, since each has its own highest ceiling."""
        cdef int index, count, group, at
        self.groups.gather(&self.nodes[0], n_nodes, self.by_degree)
        for index in range(self.groups.n_groups):
            group = self.candidates.group(self.groups.leaders[index])
            self.earlier[index], self.latest[group] = self.latest[group], index
        for index in range(self.groups.n_groups):
            group, count = self.candidates.group(self.groups.leaders[index]), 0
            at, self.latest[group] = self.latest[group], -1
            while at >= 0:
                self.nodes[count], at = self.groups.leaders[at], self.earlier[at]
                count += 1
            if count:
                self.list_pairs_within(&self.nodes[0], count)
        self.drop_below_floor()
        return 0

    cdef int list_pairs_within(self, int* others, int n_others) except -1 nogil:
        """Pair the twins of the highest ceiling with all the others, set them aside, and repeat."""
        cdef const double* ceilings = &self.ceilings[0]
        cdef int index, n_kept, u, v
        cdef double highest
        while n_others and self.patience >= 0:
            u, highest = others[0], -INFINITY
            for index in range(n_others):
                if ceilings[others[index]] > highest:
                    u, highest = others[index], ceilings[others[index]]
            if 2 * highest < self.floor:
                break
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
        # Most of a hub's pairs with leading nodes are taken. For nodes without twins a bit tells.
        cdef bint has_bits = (self.is_single(u) and self.scorer.degrees[u] > n_others / 4.0
                              and 8 * n_others > self.candidates.n_words)
        cdef double coupled, gain
        cdef Pair pair
        self.n_visited += n_others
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
            coupled = self.separable.coupling(u, v) * (
                self.row[v] if n_entries_used >= row_price else self.scorer.kernel.entry(u, v))
            gain = potentials[u] + potentials[v] + coupled
            if gain >= self.floor:
                self.append(Entry(Pair(u, v), coupled), gain)
        self.patience -= n_entries_used
        return spend(self.scorer.monitor, 8 * n_others + (
            self.scorer.kernel.row_work * min(n_entries_used, row_price) // row_price))

    cdef void append(self, Entry entry, double gain) noexcept nogil:
        cdef Move best
        self.entries[self.n_entries], self.gains[self.n_entries] = entry, gain
        self.n_entries += 1
        if gain > self.top:
            self.top = gain
            self.raise_floor()
        if self.n_entries < self.capacity:
            return
        self.drop_below_floor()
        while self.n_entries > self.capacity // 2 and self.depth > 0:
            self.depth = self.depth / 2 if self.depth > self.scorer.tolerance(self.top) else 0
            self.raise_floor()
            self.drop_below_floor()
        if self.n_entries > self.capacity // 2:
            # So many tie that only the winner among them can be kept.
            self.pick(&best)
            self.entries[0], self.gains[0] = self.winner, best.gain
            self.n_entries, self.has_overflowed = 1, True

    cdef void drop_below_floor(self) noexcept nogil:
        cdef int index, n_kept = 0
        for index in range(self.n_entries):
            self.entries[n_kept], self.gains[n_kept] = self.entries[index], self.gains[index]
            n_kept += self.gains[index] >= self.floor
        self.n_entries = n_kept

    cdef int first_at_least(self, const double* values, double floor) noexcept nogil:
        cdef int node = 0
        list_at_least(self.path, values, floor, 0, self.n_padded, &node, 1)
        return node
