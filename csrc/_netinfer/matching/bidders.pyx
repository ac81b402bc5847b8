"""How a bidder in the auction finds its lowest prices: in a graph, a matrix or a k-d tree."""

cimport cython
from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t

from _netinfer.base.bits cimport lowest_bit
from _netinfer.base.cpu cimport current_path
from _netinfer.base.memory cimport reserve
from _netinfer.matching.auction cimport Auction, Shortlist, enlist
from _netinfer.matching.graph cimport Arc, Graph
from _netinfer.matching.tree cimport (
    LEAF_SIZE,
    Branch,
    PointTree,
    box_of,
    cost_from_square,
    lower_half,
    point_at,
    squared_distance,
    upper_half,
)

cdef extern from "matching/lanes.h" nogil:
    enum: ROW_LANES
    void lane_minima(
        int path, const double* costs, const double* duals, int count, int n_wanted,
        double* minima, uint64_t* chosen
    )


@cython.final
cdef class GraphAuction(Auction):
    """Over the integer costs of a graph, without its spare vertex."""

    cdef Graph graph

    def __init__(self, Graph graph, *args):
        super().__init__(*args)
        self.graph = graph

    cdef int64_t read_row(
        self, int32_t vertex, const double* duals, Shortlist* best
    ) noexcept nogil:
        cdef const Arc* first = self.graph.arcs + self.graph.start[vertex]
        cdef const Arc* last = self.graph.arcs + self.graph.start[vertex + 1]
        cdef const Arc* arc = first
        while arc < last and arc.head < self.n_vertices:
            enlist(best, arc.cost - duals[arc.head], arc.cost, arc.head)
            arc += 1
        return arc - first


@cython.final
cdef class MatrixAuction(Auction):
    """Over all pairs: vertex v has the partners from partners[v, 0] to before partners[v, 1].

    Their costs are a row of `matrix`, whose columns are the last vertices. The vertices past its
    rows have theirs in `transposed`, or do not bid if that is empty.
    """

    cdef const double[:, ::1] matrix, transposed
    cdef const int32_t[:, ::1] partners
    cdef int path

    def __init__(self, matrix, transposed, partners, *args):
        super().__init__(*args)
        self.matrix, self.transposed, self.partners = matrix, transposed, partners
        self.path = current_path()

    cdef int64_t read_row(
        self, int32_t vertex, const double* duals, Shortlist* best
    ) noexcept nogil:
        cdef int32_t first = self.partners[vertex, 0], count = self.partners[vertex, 1] - first
        if count == 0 or vertex >= self.matrix.shape[0] + self.transposed.shape[0]:
            return 0
        cdef const double* costs = (
            &self.matrix[vertex, first + self.matrix.shape[1] - self.n_vertices]
            if vertex < self.matrix.shape[0]
            else &self.transposed[vertex - self.matrix.shape[0], first]
        )
        cdef double minima[ROW_LANES]
        cdef double last = -INFINITY
        cdef uint64_t lanes, left
        cdef int32_t column
        duals += first
        lane_minima(self.path, costs, duals, count, best.room, minima, &lanes)
        left = lanes
        while left:
            last = max(last, minima[lowest_bit(left)])
            left &= left - 1
        # Those minima alone would fill the shortlist, so a higher price need not enter it.
        best.bar = last + fabs(last) * DBL_EPSILON + DBL_MIN
        while lanes:
            column = lowest_bit(lanes) if minima[lowest_bit(lanes)] < best.bar else count
            lanes &= lanes - 1
            while column < count:
                enlist(best, costs[column] - duals[column], costs[column], first + column)
                column += ROW_LANES
        return count


@cython.final
cdef class PointAuction(Auction):
    """Over the pairs of a tree's points that are within `caliper`, with `partners` as above."""

    cdef PointTree tree
    cdef const int32_t[:, ::1] partners
    cdef double caliper
    # For each branch.
    cdef double* highest_duals

    def __init__(self, PointTree tree, partners, double caliper, *args):
        super().__init__(*args)
        self.tree, self.partners, self.caliper = tree, partners, caliper
        self.highest_duals = <double*>reserve(self.memory, 2 * tree.n_leaves, sizeof(double))

    cdef void note_duals(self, const double* duals, int32_t first, int32_t last) noexcept nogil:
        self.refresh(Branch(0, 0, self.tree.n_leaves), duals, first, last)

    cdef double refresh(
        self, Branch branch, const double* duals, int32_t first, int32_t last
    ) noexcept nogil:
        cdef int32_t vertex, start = branch.first * LEAF_SIZE
        cdef double highest = -INFINITY
        if start >= last or branch.last * LEAF_SIZE <= first:
            return self.highest_duals[branch.number]
        if branch.last - branch.first == 1:
            for vertex in range(start, min(start + LEAF_SIZE, self.n_vertices)):
                highest = max(highest, duals[vertex])
        else:
            highest = self.refresh(lower_half(branch), duals, first, last)
            highest = max(highest, self.refresh(upper_half(branch), duals, first, last))
        self.highest_duals[branch.number] = highest
        return highest

    cdef int64_t read_row(
        self, int32_t vertex, const double* duals, Shortlist* best
    ) noexcept nogil:
        return self.descend(Branch(0, 0, self.tree.n_leaves), vertex, duals, best)

    cdef int64_t descend(
        self, Branch branch, int32_t vertex, const double* duals, Shortlist* best
    ) noexcept nogil:
        if branch.last - branch.first == 1:
            return self.read_leaf(branch.first * LEAF_SIZE, vertex, duals, best)
        cdef Branch near = lower_half(branch), far = upper_half(branch)
        cdef double near_price = self.least_price(near, vertex)
        cdef double far_price = self.least_price(far, vertex)
        cdef int64_t work = 4 * self.tree.n_features
        if far_price < near_price:
            near, far, near_price, far_price = far, near, far_price, near_price
        if near_price < best.bar:
            work += self.descend(near, vertex, duals, best)
        if far_price < best.bar:
            work += self.descend(far, vertex, duals, best)
        return work

    cdef inline double least_price(self, Branch branch, int32_t vertex) noexcept nogil:
        if (
            branch.first * LEAF_SIZE >= self.partners[vertex, 1]
            or branch.last * LEAF_SIZE <= self.partners[vertex, 0]
        ):
            return INFINITY
        cdef const double* point = point_at(self.tree, vertex)
        cdef const double* box = box_of(self.tree, branch)
        cdef int32_t feature, width = self.tree.n_features
        cdef double gap, cost = 0
        for feature in range(self.tree.n_numbers):
            gap = point[feature] - min(max(point[feature], box[feature]), box[width + feature])
            cost += gap * gap
        cost = sqrt(cost) if self.tree.take_root else cost
        return INFINITY if cost > self.caliper else cost - self.highest_duals[branch.number]

    cdef inline int64_t read_leaf(
        self, int32_t first, int32_t vertex, const double* duals, Shortlist* best
    ) noexcept nogil:
        cdef const double* point = point_at(self.tree, vertex)
        cdef int32_t other, last = min(first + LEAF_SIZE, self.partners[vertex, 1])
        cdef double cost
        for other in range(max(first, self.partners[vertex, 0]), last):
            cost = squared_distance(point, point_at(self.tree, other), self.tree.n_numbers)
            cost = cost_from_square(self.tree, vertex, other, cost)
            if cost <= self.caliper:
                enlist(best, cost - duals[other], cost, other)
        return LEAF_SIZE * self.tree.n_features
