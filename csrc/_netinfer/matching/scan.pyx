"""Filling a selection from points.

The rows of one leaf search the tree together, nearest branch first. A branch is pruned if its box
and its highest potential rule out every row; a leaf goes through the single-precision filter; and
the few pairs that pass are offered at their true cost. In low dimension the pruning does most of
the work, and in high dimension the filter.
"""

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport INT64_MIN, int16_t, int32_t, int64_t, uint64_t
from libc.string cimport memset

from _netinfer.base.bits cimport lowest_bit
from _netinfer.base.cpu cimport current_path
from _netinfer.base.memory cimport allocate
from _netinfer.matching.graph cimport LARGEST_COST, neighbors_among, quantize
from _netinfer.matching.nesting cimport shared_dual
from _netinfer.matching.ranks cimport select_gap
from _netinfer.matching.selection cimport CLOSED, COVERED, Selection, offer
from _netinfer.matching.tree cimport (
    LEAF_SIZE,
    Branch,
    PointTree,
    box_of,
    clear_box,
    cost_from_square,
    least_square,
    lower_half,
    point_at,
    squared_distances,
    upper_half,
    widen_box,
)

cdef extern from "matching/filter.h" nogil:
    bint bound_squares(int path, const LeafPair* pair, float* squares)
    uint64_t filter_leaves(int path, const LeafPair* pair, uint64_t rows, uint64_t* passed)

cdef enum:
    PAIRS_PER_BATCH = 4 * LEAF_SIZE

cdef double FLOAT_ROUNDING = 2.0**-24


@cython.final
cdef class Scan:

    def __init__(self, PointTree tree, Selection selection):
        self.memory = []
        self.tree, self.selection, self.path = tree, selection, current_path()
        self.summaries = <Summary*>allocate(self.memory, 2 * tree.n_leaves, sizeof(Summary))
        self.leaf_numbers = <int32_t*>allocate(self.memory, tree.n_leaves, sizeof(int32_t))
        self.n_views = 1 + selection.rules.coverage.base.max()
        self.pivots = <int64_t*>allocate(self.memory, tree.n_leaves, sizeof(int64_t))
        self.with_pivot = <int64_t*>allocate(self.memory, tree.n_points, sizeof(int64_t))
        for view in range(self.n_views):
            self.potentials[view] = <float*>allocate(
                self.memory, tree.n_leaves * LEAF_SIZE, sizeof(float)
            )
        # The sum of squares errs by a rounding per feature; `allowance` explains the 2**-9.
        self.enlargement = (1 + 2.0**-9) * (1 + 2 * FLOAT_ROUNDING) ** (tree.n_features + 4)
        cdef double scale = (tree.scale if tree.take_root else tree.scale**2) * self.enlargement
        self.to_filter = scale / selection.rules.per_unit / 2
        self.caliper = <float>(selection.rules.caliper * scale * (1 + 8 * FLOAT_ROUNDING))
        self.surcharges = <int64_t*>allocate(self.memory, tree.n_points, sizeof(int64_t))
        self.largest_cost = LARGEST_COST
        cdef int32_t point
        cdef int64_t spread
        for point in range(0 if tree.spreads == NULL or tree.take_root else tree.n_points):
            spread = min(quantize(tree.spreads[point], selection.rules.per_unit), LARGEST_COST // 4)
            self.surcharges[point] = max(0, spread - 8)
            self.largest_cost = min(self.largest_cost, LARGEST_COST - 2 * spread)
        self.summarize(Branch(0, 0, tree.n_leaves))

    cdef void summarize(self, Branch branch) noexcept nogil:
        cdef Summary* summary = &self.summaries[branch.number]
        cdef const Summary* other
        cdef int view
        if branch.last - branch.first == 1:
            self.leaf_numbers[branch.first] = branch.number
            self.summarize_leaf(branch.first, summary)
            return
        self.summarize(lower_half(branch))
        self.summarize(upper_half(branch))
        summary[0] = self.summaries[lower_half(branch).number]
        other = &self.summaries[upper_half(branch).number]
        for view in range(self.n_views):
            summary.highest_potential[view] = max(
                summary.highest_potential[view], other.highest_potential[view]
            )
        summary.first_blossom = min(summary.first_blossom, other.first_blossom)
        summary.last_blossom = max(summary.last_blossom, other.last_blossom)

    cdef void summarize_leaf(self, int32_t leaf, Summary* summary) noexcept nogil:
        cdef int32_t column, view, first = leaf * LEAF_SIZE
        cdef int64_t potential, blossom = 0
        for view in range(self.n_views):
            summary.highest_potential[view] = CLOSED
        for column in range(first, min(first + LEAF_SIZE, self.tree.n_points)):
            for view in range(self.n_views):
                potential = self.potential_of(column, view)
                self.potentials[view][column] = self.rounded_up(potential)
                summary.highest_potential[view] = max(summary.highest_potential[view], potential)
            blossom = self.blossom_of(column)
            if column == first or blossom < summary.first_blossom:
                summary.first_blossom = blossom
            summary.last_blossom = max(summary.last_blossom, blossom)
        if self.selection.has_blossoms:
            self.choose_pivot(leaf)

    cdef void choose_pivot(self, int32_t leaf) noexcept nogil:
        """A blossom that holds most of the leaf holds the median of their innermost ones."""
        cdef int64_t blossoms[2 * LEAF_SIZE]
        cdef int32_t lane, first = leaf * LEAF_SIZE
        cdef int32_t count = min(self.tree.n_points - first, <int32_t>LEAF_SIZE)
        for lane in range(count):
            blossoms[lane] = self.blossom_of(first + lane)
        self.pivots[leaf] = select_gap(blossoms, count, count // 2).above
        for lane in range(count):
            self.with_pivot[first + lane] = self.shared(
                self.blossom_of(first + lane), self.pivots[leaf]
            )

    cdef inline int64_t potential_of(self, int32_t column, int view) noexcept nogil:
        cdef double cover_cost = self.selection.rules.cover_cost
        cdef int64_t potential = self.selection.potentials[column] - self.surcharges[column]
        if view + self.selection.rules.coverage[column] < COVERED:
            return potential
        if cover_cost == INFINITY:
            return CLOSED
        # Rounding the sum may lose a few units against rounding its terms.
        return potential + 8 - quantize(cover_cost, self.selection.rules.per_unit)

    cdef inline int64_t limit_of(self, const Party* party, int32_t lane) noexcept nogil:
        cdef int64_t limit = self.selection.limits[party.indices[lane]]
        return limit - self.surcharges[party.leaf * LEAF_SIZE + lane]

    cdef inline int64_t shared(self, int64_t one, int64_t other) noexcept nogil:
        """The duals of the blossoms that hold two blossoms, and so all that lie between them."""
        if not self.selection.has_blossoms:
            return 0
        return shared_dual(self.selection.nesting, min(one, other), max(one, other))

    cdef inline int64_t blossom_of(self, int32_t vertex) noexcept nogil:
        return self.selection.nesting.innermost[vertex] if self.selection.has_blossoms else 0

    cdef inline float rounded_up(self, int64_t price) noexcept nogil:
        return <float>((price + 8 * FLOAT_ROUNDING * fabs(<double>price)) * self.to_filter)

    cdef inline float allowance(self, int32_t row, int64_t limit) noexcept nogil:
        """The filter's version of a row's limit, which no pair under that limit exceeds."""
        return self.rounded_up(limit + 2) + self.padding(row)

    cdef inline float padding(self, int32_t row) noexcept nogil:
        """What covers the filter's error in a row's distances.

        Rounding the coordinates moves a distance r by at most e, so its square by 2re + e², which
        is at most r² / 1024 + 1025 e². The constants keep clear of underflow.
        """
        cdef double error = 4 * FLOAT_ROUNDING * self.tree.lengths[row] + 2.0**-60
        if not self.tree.take_root:
            error *= 1025 * error
        return <float>(error * self.enlargement)

    cdef void gather(
        self, Party* party, int32_t first, int32_t last, int view, double* box
    ) noexcept nogil:
        cdef int32_t index, row, lane
        cdef int64_t blossom = 0
        party.lanes, party.view, party.box = 0, view, box
        party.n_leaves_seen, party.squares, party.is_turned = 0, NULL, False
        if not self.find_partners(party, self.selection.rows[first]):
            return
        party.last_blossom = 0
        for lane in range(LEAF_SIZE):
            party.allowances[lane] = party.calipers[lane] = 0
        clear_box(box, self.tree.n_features)
        for index in range(first, last):
            row = self.selection.rows[index]
            if self.selection.rules.coverage[row] != view:
                continue
            blossom = self.blossom_of(row)
            if party.lanes == 0 or blossom < party.first_blossom:
                party.first_blossom = blossom
            party.last_blossom = max(party.last_blossom, blossom)
            lane = row % LEAF_SIZE
            party.lanes |= <uint64_t>1 << lane
            party.indices[lane] = index
            party.allowances[lane] = self.allowance(row, self.limit_of(party, lane))
            party.calipers[lane] = self.caliper + self.padding(row)
            widen_box(box, point_at(self.tree, row), self.tree.n_features)
        if party.lanes != 0:
            self.update_highest_limit(party)

    cdef void search(self, Party* party) noexcept nogil:
        if party.lanes != 0:
            self.descend(party, Branch(0, 0, self.tree.n_leaves), 0)

    cdef void meet(self, Party* one, Party* other) noexcept nogil:
        cdef float squares[LEAF_SIZE * LEAF_SIZE]
        cdef LeafPair pair = self.pair_of(one.leaf, other.leaf)
        cdef bint is_shared = (
            one != other and one.lanes != 0 and other.lanes != 0
            and bound_squares(self.path, &pair, squares)
        )
        one.squares = other.squares = &squares[0] if is_shared else NULL
        one.is_turned, other.is_turned = False, is_shared
        if one.lanes != 0:
            self.descend(one, Branch(self.leaf_numbers[other.leaf], other.leaf, other.leaf + 1), 0)
        if other.lanes != 0 and one != other:
            self.descend(other, Branch(self.leaf_numbers[one.leaf], one.leaf, one.leaf + 1), 0)

    cdef bint find_partners(self, Party* party, int32_t row) noexcept nogil:
        """Note where the party of `row` may look, and say whether it has any partner."""
        cdef int32_t first = self.selection.rules.partners[row, 0]
        cdef int32_t last = self.selection.rules.partners[row, 1]
        if first == last:
            return False
        party.leaf, party.first_partner, party.last_partner = row // LEAF_SIZE, first, last
        # As far through its partners as the row is through its own cell, which is their partners.
        cdef int64_t own_first = self.selection.rules.partners[first, 0]
        cdef int64_t own_size = self.selection.rules.partners[first, 1] - own_first
        party.home = (first + (row - own_first) * (last - first) // own_size) // LEAF_SIZE
        return True

    cdef inline void update_highest_limit(self, Party* party) noexcept nogil:
        cdef uint64_t lanes = party.lanes
        cdef int64_t highest = INT64_MIN
        while lanes:
            highest = max(highest, self.limit_of(party, lowest_bit(lanes)))
            lanes &= lanes - 1
        party.highest_limit = highest

    cdef void descend(self, Party* party, Branch branch, double gap) noexcept nogil:
        """Search a branch whose box is at the squared distance `gap` from the party's."""
        cdef const Summary* summary = &self.summaries[branch.number]
        cdef double least_cost = sqrt(gap) if self.tree.take_root else gap
        if (
            least_cost > self.selection.rules.caliper
            or branch.first * LEAF_SIZE >= party.last_partner
            or branch.last * LEAF_SIZE <= party.first_partner
        ):
            return
        cdef int64_t least_price = quantize(least_cost, self.selection.rules.per_unit)
        least_price = min(least_price, self.largest_cost) - summary.highest_potential[party.view]
        least_price += 2 * self.shared(
            min(party.first_blossom, summary.first_blossom),
            max(party.last_blossom, summary.last_blossom),
        )
        if least_price >= party.highest_limit:
            return
        if branch.last - branch.first == 1:
            self.scan_leaf(party, branch.first, summary)
            return
        cdef Branch near = lower_half(branch), far = upper_half(branch)
        cdef double near_gap = least_square(self.tree, party.box, box_of(self.tree, near))
        cdef double far_gap = least_square(self.tree, party.box, box_of(self.tree, far))
        if far_gap < near_gap or (far_gap == near_gap and party.home >= far.first):
            near, far, near_gap, far_gap = far, near, far_gap, near_gap
        self.descend(party, near, near_gap)
        self.descend(party, far, far_gap)

    cdef void scan_leaf(self, Party* party, int32_t leaf, const Summary* summary) noexcept nogil:
        cdef int64_t highest_potential = summary.highest_potential[party.view]
        cdef float allowances[LEAF_SIZE]
        cdef float potentials[LEAF_SIZE]
        cdef uint64_t passed[LEAF_SIZE]
        cdef LeafPair pair = self.pair_of(party.leaf, leaf)
        pair.allowances = &party.allowances[0]
        pair.potentials = self.potentials[party.view] + leaf * LEAF_SIZE
        pair.highest_potential = self.rounded_up(highest_potential)
        pair.squares, pair.is_turned = party.squares, party.is_turned
        party.n_leaves_seen += 1
        cdef int64_t common = self.shared(self.pivots[party.leaf], self.pivots[leaf])
        if common > 0 or party.highest_limit + highest_potential > self.largest_cost:
            pair.highest_potential = self.adjust(party, leaf, common, allowances, potentials)
            pair.allowances, pair.potentials = allowances, potentials

        cdef uint64_t lanes = filter_leaves(self.path, &pair, party.lanes, passed)
        if lanes and self.caliper < INFINITY:
            lanes = self.within_caliper(party, pair, highest_potential, lanes, passed)
        if lanes:
            self.offer_passed(party, leaf, lanes, passed)

    cdef inline LeafPair pair_of(self, size_t row_leaf, size_t column_leaf) noexcept nogil:
        """Only what the tree knows of them is filled in."""
        cdef size_t width = self.tree.n_features
        cdef LeafPair pair
        memset(&pair, 0, sizeof(pair))
        pair.n_features, pair.n_numbers, pair.norm = width, self.tree.n_numbers, self.tree.norm
        pair.least_mismatch, pair.take_root = self.tree.scaled_mismatch, self.tree.take_root
        pair.row_panel = self.tree.panels + row_leaf * width * LEAF_SIZE
        pair.column_panel = self.tree.panels + column_leaf * width * LEAF_SIZE
        pair.column_box = self.tree.panel_boxes + column_leaf * width * 2
        pair.row_directions = self.directions_of(row_leaf)
        pair.column_directions = self.directions_of(column_leaf)
        pair.row_lengths = self.tree.lengths + row_leaf * LEAF_SIZE
        pair.column_lengths = self.tree.lengths + column_leaf * LEAF_SIZE
        pair.cosine_error = self.tree.cosine_error
        return pair

    cdef inline const int16_t* directions_of(self, size_t leaf) noexcept nogil:
        if self.tree.directions == NULL:
            return NULL
        return self.tree.directions + leaf * ((self.tree.n_numbers + 1) // 2) * 2 * LEAF_SIZE

    cdef uint64_t within_caliper(
        self, Party* party, LeafPair pair, int64_t highest_potential, uint64_t lanes,
        uint64_t* passed
    ) noexcept nogil:
        """Filter again by distance alone, since a row with few pairs in reach has no limit."""
        cdef uint64_t near[LEAF_SIZE]
        cdef int32_t lane
        pair.allowances, pair.potentials = &party.calipers[0], &self.no_potentials[0]
        pair.highest_potential = 0
        cdef uint64_t left = filter_leaves(self.path, &pair, lanes, near)
        lanes = 0
        while left:
            lane = lowest_bit(left)
            left &= left - 1
            passed[lane] &= near[lane]
            if passed[lane] and self.limit_of(party, lane) + highest_potential > 0:
                lanes |= <uint64_t>1 << lane
        return lanes

    cdef float adjust(
        self, const Party* party, int32_t leaf, int64_t common, float* allowances, float* potentials
    ) noexcept nogil:
        """Allow for shared blossoms and for capped costs. Returns the highest potential.

        The pivots of the two leaves share `common`. A pair shares at least that, less what either
        end lacks of it with its own pivot.
        """
        # Moved from potentials to limits, so that huge duals cancel before they become floats.
        cdef int64_t moved = self.shared(self.pivots[leaf], self.pivots[leaf]) - common
        cdef int64_t price, highest = CLOSED
        cdef int32_t lane, vertex
        for lane in range(LEAF_SIZE):
            vertex, price = leaf * LEAF_SIZE + lane, CLOSED
            if vertex < self.tree.n_points:
                price = self.potential_of(vertex, party.view) - moved
                price += common - 2 * min(self.with_pivot[vertex], common)
            potentials[lane], highest = self.rounded_up(price), max(highest, price)
        for lane in range(LEAF_SIZE):
            vertex, allowances[lane] = party.leaf * LEAF_SIZE + lane, INFINITY
            if party.lanes >> lane & 1:
                price = self.limit_of(party, lane) + moved
                price += common - 2 * min(self.with_pivot[vertex], common)
                if price + highest <= self.largest_cost:
                    allowances[lane] = self.allowance(vertex, price)
        return self.rounded_up(highest)

    cdef void offer_passed(
        self, Party* party, int32_t leaf, uint64_t lanes, const uint64_t* passed
    ) noexcept nogil:
        """Offer the new pairs among those that passed the filter, and tighten the allowances."""
        cdef int32_t rows[PAIRS_PER_BATCH]
        cdef int32_t columns[PAIRS_PER_BATCH]
        cdef int32_t lane, row, count = 0, first = leaf * LEAF_SIZE
        cdef uint64_t partners = ~<uint64_t>0 << max(0, party.first_partner - first)
        partners &= ~<uint64_t>0 >> max(0, first + LEAF_SIZE - party.last_partner)
        cdef uint64_t bits, left = lanes
        cdef bint stale = False
        while left:
            lane = lowest_bit(left)
            left &= left - 1
            row = party.leaf * LEAF_SIZE + lane
            stale |= self.limit_of(party, lane) == party.highest_limit
            bits = passed[lane] & partners
            bits &= ~neighbors_among(self.selection.listed, row, first)
            bits &= ~neighbors_among(self.selection.rules.skipped, row, first)
            # Start from the row's own lane, or among duplicates all would choose the same columns.
            bits = bits >> lane | bits << (-lane & (LEAF_SIZE - 1))
            while bits:
                rows[count] = row
                columns[count] = first + ((lane + lowest_bit(bits)) & (LEAF_SIZE - 1))
                count += 1
                bits &= bits - 1
            if left == 0 or count + LEAF_SIZE > PAIRS_PER_BATCH:
                self.offer_batch(party, rows, columns, count)
                count = 0
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            party.allowances[lane] = self.allowance(
                party.leaf * LEAF_SIZE + lane, self.limit_of(party, lane)
            )
        if stale:
            self.update_highest_limit(party)

    cdef inline void offer_batch(
        self, const Party* party, const int32_t* rows, const int32_t* columns, int32_t count
    ) noexcept nogil:
        cdef double squares[PAIRS_PER_BATCH]
        cdef double cost
        cdef int32_t pair, index
        squared_distances(
            self.path, self.tree.norm, self.tree.points, self.tree.n_features, self.tree.n_numbers,
            rows, columns, count, squares
        )
        for pair in range(count):
            index = party.indices[rows[pair] & (LEAF_SIZE - 1)]
            cost = cost_from_square(self.tree, rows[pair], columns[pair], squares[pair])
            offer(self.selection, index, rows[pair], columns[pair], cost, True)
