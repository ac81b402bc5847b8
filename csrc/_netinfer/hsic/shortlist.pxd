from libc.stdint cimport int64_t

from _netinfer.hsic.finder cimport Finder, Move
from _netinfer.hsic.scorer cimport SeparableScorer
from _netinfer.hsic.twins cimport Pair, TwinGroups


cdef struct Entry:
    Pair leaders
    double coupled  # the pair's coupling times its kernel value


cdef class Shortlist(Finder):
    cdef SeparableScorer separable
    cdef TwinGroups groups
    # Two rows: each node's slack; and 0 if it may have an open pair, or else -inf.
    cdef double[:, ::1] allowances
    cdef double[::1] ceilings
    cdef int[::1] nodes
    # Chains through the leaders of twins, one for each of the user's groups. They end at -1.
    cdef int[::1] latest, earlier

    cdef list memory
    cdef Entry* entries
    cdef double[::1] gains
    cdef int[::1] leading
    cdef int n_entries, capacity
    cdef Entry winner
    # Every unlisted pair's gain was below `floor`, unless ties overflowed the list.
    cdef double floor, depth, top, highest_ceiling
    cdef bint has_overflowed
    # Whether twins of unequal degree have unequal gains.
    cdef bint by_degree
    # How many pairs the last listing looked at.
    cdef int64_t n_visited
    # How many more entries of K may be read before it pays to measure each node's true slack.
    cdef int64_t patience

    # List the pairs whose gain is within `depth` of the best.
    cdef int list_pairs(self) except -1 nogil
    # Its two steps. Empty the list and set the floor from the gain of any open pair; then fill it
    # from the first `n_nodes` of `nodes`.
    cdef void start_list(self, double known_gain) noexcept nogil
    cdef int list_pairs_among(self, int n_nodes) except -1 nogil
    # Choose by `gains`, dropping the entries that turn out to have no open pair left.
    cdef void pick(self, Move* best) noexcept nogil
    # Put the last entry in the place of this one.
    cdef void drop(self, int index) noexcept nogil

    cdef int measure_slack(self) except -1
    cdef double probe(self, int u) except? -1 nogil
    cdef int list_pairs_within(self, int* others, int n_others) except -1 nogil
    cdef int list_pairs_of(self, int u, const int* others, int n_others) except -1 nogil
    cdef void append(self, Entry entry, double gain) noexcept nogil
    cdef void drop_below_floor(self) noexcept nogil
    cdef int first_at_least(self, const double* values, double floor) noexcept nogil

    cdef inline bint is_single(self, int leader) noexcept nogil:
        return self.groups.stop[leader] == self.groups.start[leader] + 1

    cdef inline void raise_floor(self) noexcept nogil:
        self.floor = max(self.floor, self.top - self.depth - self.scorer.tolerance(self.top))
