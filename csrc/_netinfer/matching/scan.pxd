cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint64_t

from _netinfer.matching.selection cimport Selection
from _netinfer.matching.tree cimport LEAF_SIZE, Branch, PointTree

cdef extern from "matching/filter.h" nogil:
    ctypedef struct LeafPair:
        int n_features, n_numbers
        const float* least_mismatch
        int norm, take_root
        const float* row_panel
        const float* allowances
        const float* column_panel
        const float* potentials
        const float* column_box
        float highest_potential
        const int16_t* row_directions
        const int16_t* column_directions
        const float* row_lengths
        const float* column_lengths
        float cosine_error
        const float* squares
        int is_turned

cdef enum:
    # A row sees the potentials in one of these views, by its coverage.
    N_VIEWS = 3


cdef struct Summary:
    int64_t highest_potential[N_VIEWS]
    int64_t first_blossom, last_blossom


# Rows of one leaf that are scanned together. They have the same partners and the same coverage.
cdef struct Party:
    int32_t leaf
    int view
    int32_t first_partner, last_partner
    # Among equally near branches, the search starts at this leaf.
    int32_t home
    uint64_t lanes
    int32_t indices[LEAF_SIZE]  # into the selection
    float allowances[LEAF_SIZE]
    float calipers[LEAF_SIZE]
    int64_t highest_limit
    int64_t first_blossom, last_blossom
    double* box
    int32_t n_leaves_seen
    # While it meets another party: as in `LeafPair`.
    const float* squares
    bint is_turned


@cython.final
cdef class Scan:
    cdef list memory
    cdef PointTree tree
    cdef Selection selection
    cdef int path, n_views
    # For each branch, and the number of each leaf's branch.
    cdef Summary* summaries
    cdef int32_t* leaf_numbers
    # A typical blossom of each leaf, and the duals that each point shares with its leaf's.
    cdef int64_t* pivots
    cdef int64_t* with_pivot
    cdef float* potentials[N_VIEWS]
    cdef float no_potentials[LEAF_SIZE]
    # From integer prices to the filter's scale, enlarged to cover its relative error.
    cdef double to_filter, enlargement
    # On the filter's scale.
    cdef float caliper
    # What each point's spread surely adds to a squared cost. The bounds go by distances alone, so
    # they take it off potentials and limits, and leave room for it under the cap on costs.
    cdef int64_t* surcharges
    cdef int64_t largest_cost

    # Form the party of those of the selection's rows first:last, all in one leaf and cell, that
    # have this view. It has no lanes if they have nothing to scan. `box` is room for its own.
    cdef void gather(
        self, Party* party, int32_t first, int32_t last, int view, double* box
    ) noexcept nogil
    # Offer a party its pairs with the whole tree; or offer two those with each other's leaves.
    cdef void search(self, Party* party) noexcept nogil
    cdef void meet(self, Party* one, Party* other) noexcept nogil

    cdef void summarize(self, Branch branch) noexcept nogil
    cdef void summarize_leaf(self, int32_t leaf, Summary* summary) noexcept nogil
    cdef void choose_pivot(self, int32_t leaf) noexcept nogil
    cdef int64_t potential_of(self, int32_t column, int view) noexcept nogil
    cdef int64_t limit_of(self, const Party* party, int32_t lane) noexcept nogil
    cdef int64_t shared(self, int64_t one, int64_t other) noexcept nogil
    cdef int64_t blossom_of(self, int32_t vertex) noexcept nogil
    cdef float rounded_up(self, int64_t price) noexcept nogil
    cdef float allowance(self, int32_t row, int64_t limit) noexcept nogil
    cdef float padding(self, int32_t row) noexcept nogil
    cdef bint find_partners(self, Party* party, int32_t row) noexcept nogil
    cdef void update_highest_limit(self, Party* party) noexcept nogil
    cdef void descend(self, Party* party, Branch branch, double gap) noexcept nogil
    cdef void scan_leaf(self, Party* party, int32_t leaf, const Summary* summary) noexcept nogil
    cdef LeafPair pair_of(self, size_t row_leaf, size_t column_leaf) noexcept nogil
    cdef const int16_t* directions_of(self, size_t leaf) noexcept nogil
    cdef uint64_t within_caliper(
        self, Party* party, LeafPair pair, int64_t highest_potential, uint64_t lanes,
        uint64_t* passed
    ) noexcept nogil
    cdef float adjust(
        self, const Party* party, int32_t leaf, int64_t common, float* allowances, float* potentials
    ) noexcept nogil
    cdef void offer_passed(
        self, Party* party, int32_t leaf, uint64_t lanes, const uint64_t* passed
    ) noexcept nogil
    cdef void offer_batch(
        self, const Party* party, const int32_t* rows, const int32_t* columns, int32_t count
    ) noexcept nogil
