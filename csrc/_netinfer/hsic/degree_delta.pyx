"""The kernel that is 1 for two nodes of equal degree."""

import numpy as np

cimport cython
from libc.math cimport INFINITY, fabs

from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.hsic.kernel cimport Kernel, node_rows, padded
from _netinfer.hsic.loops cimport add_by_degree, sum_by_degree
from _netinfer.hsic.scorer cimport SeparableScorer, rounding

cdef enum:
    # In place of a count of listed entries.
    WHOLE_ROW = -1


@cython.final
cdef class DegreeDeltaScorer(SeparableScorer):
    """tr(K L) sums K over each class of nodes with one degree.

    A potential is the gain if that node alone changed class. No offset is kept until a direction
    has been prepared.
    """

    def __init__(self, Kernel kernel, Monitor monitor):
        super().__init__(kernel, monitor)
        self.largest_coupling, self.width = 4, (kernel.coordinates.shape[0] + 3) & ~3
        points = np.zeros((self.n_nodes, self.width))
        points.T[:kernel.coordinates.shape[0]] = kernel.coordinates[:, :self.n_nodes]
        self.points, self.sums = points, np.zeros((self.n_nodes + 2, self.width))
        self.offsets, self.settled_offsets, self.row, self.members = node_rows(4, self.n_nodes)
        # With more entries than this, vector loops over a whole row are quicker than a list.
        self.alike = np.empty(self.n_nodes // 8 + 1, dtype=np.intc)
        self.degree_occurs = np.zeros(self.n_nodes, dtype=np.uint8)
        self.rebuild()

    cdef double trace(self) except? -1 nogil:
        cdef double total = 0
        cdef int degree, u
        self.find_degrees()
        for degree in range(self.n_nodes):
            if self.degree_occurs[degree]:
                self.sum_class(degree)
                for u in range(self.n_nodes):
                    total += self.members[u] * self.row[u]
        return total

    cdef double coupling(self, int u, int v) noexcept nogil:
        cdef double gap = fabs(self.degrees[u] - self.degrees[v])
        return 4 if gap == 0 else -2 if gap == 1 else 0

    cdef double score_pair(self, int u, int v, int direction) except? -1 nogil:
        cdef double gain = (self.low_rank_part(u, direction) + self.low_rank_part(v, direction)
                            + self.coupling(u, v) * self.kernel.entry(u, v))
        if direction == self.direction:
            return gain + self.offsets[u] + self.offsets[v]
        gain += self.offset(u, direction, self.read_rest(u))
        return gain + self.offset(v, direction, self.read_rest(v))

    cdef int prepare(self, int direction) except -1 nogil:
        if direction != self.direction:
            self.direction = direction
            self.refresh()
        return 0

    cdef double tolerance(self, double gain) noexcept nogil:
        return rounding(4 * self.kernel.magnitude * self.n_nodes)

    cdef void settle(self) noexcept nogil:
        cdef int u
        for u in range(self.n_nodes):
            self.potentials[u] = self.offsets[u] + self.low_rank_part(u, self.direction)
            self.settled_offsets[u] = self.offsets[u]
        self.highest_rise = 0

    cdef int update(self, int u, int v, int direction) except -1 nogil:
        # One end at a time, so that each sees the classes as they then are.
        self.degrees[v] -= direction
        self.change_class(u, direction)
        self.degrees[v] += direction
        return self.change_class(v, direction)

    cdef int change_class(self, int u, int direction) except -1 nogil:
        cdef int index, k, v, step, joined = <int>self.degrees[u], left = joined - direction
        for k in range(self.kernel.n_coordinates):
            self.sums[1 + joined, k] += self.kernel.weight(k, u)
            self.sums[1 + left, k] -= self.kernel.weight(k, u)
        if self.direction == 0 or not self.kernel.has_rest:
            return spend(self.monitor, 8 * self.width)
        # The move matters to the nodes in both classes, and to those that would move into them:
        # three neighbouring degrees in all.
        cdef int lowest = min(joined, left, joined - self.direction, left - self.direction)
        cdef double[3] weights = [0, 0, 0]
        weights[joined - self.direction - lowest] += 2
        weights[joined - lowest] -= 2
        weights[left - self.direction - lowest] -= 2
        weights[left - lowest] += 2
        cdef int n_alike = self.read_rest(u)
        if n_alike == WHOLE_ROW:
            self.highest_rise = INFINITY
            add_by_degree(self.path, &self.offsets[0], &self.row[0], &self.degrees[0], lowest,
                          weights, self.n_nodes)
        for index in range(n_alike):
            v = self.alike[index]
            step = <int>self.degrees[v] - lowest
            if 0 <= step < 3 and v != u:
                self.offsets[v] += weights[step] * self.row[index]
                self.highest_rise = max(self.highest_rise,
                                        self.offsets[v] - self.settled_offsets[v])
        self.offsets[u] = self.settled_offsets[u] = self.offset(u, self.direction, n_alike)
        return 0

    cdef int read_rest(self, int u) except -2 nogil:
        """Put u's row of the stored rest in `row`: either whole, or its terms for those `alike`."""
        cdef int n_alike = self.kernel.list_rest_row(u, &self.alike[0], &self.row[0],
                                                     self.alike.shape[0])
        if n_alike == WHOLE_ROW:
            self.row[:] = 0
            spend(self.monitor, self.n_nodes + self.kernel.add_rest_row(u, 1, &self.row[0]))
        else:
            spend(self.monitor, 8 * (self.width + n_alike))
        return n_alike

    cdef double offset(self, int u, int direction, int n_alike) noexcept nogil:
        cdef double degree, own = self.degrees[u], total = self.kernel.diagonal[u]
        cdef int index
        if n_alike == WHOLE_ROW:
            total += sum_by_degree(self.path, &self.row[0], &self.degrees[0], own + direction, own,
                                   padded(self.n_nodes))
        for index in range(n_alike):
            degree = self.degrees[self.alike[index]]
            total += self.row[index] * ((degree == own + direction) - (degree == own))
        return 2 * total

    cdef int rebuild(self) except -1 nogil:
        cdef int degree, k, u
        self.sums[:, :] = 0
        for u in range(self.n_nodes):
            self.offsets[u] = 2 * self.kernel.diagonal[u]
            for k in range(self.kernel.n_coordinates):
                self.sums[1 + <int>self.degrees[u], k] += self.kernel.weight(k, u)
        self.highest_rise = INFINITY
        if self.direction == 0 or not self.kernel.has_rest:
            return 0
        for u in range(self.n_nodes):
            self.offsets[u] -= self.low_rank_part(u, self.direction)
        self.find_degrees()
        for degree in range(self.n_nodes):
            if self.degree_occurs[degree]:
                self.sum_class(degree)
                for u in range(self.n_nodes):
                    self.offsets[u] += 2 * self.row[u] * (
                        (self.degrees[u] + self.direction == degree) - self.members[u])
        return 0

    cdef void find_degrees(self) noexcept nogil:
        cdef int u
        self.degree_occurs[:] = False
        for u in range(self.n_nodes):
            self.degree_occurs[<int>self.degrees[u]] = True

    cdef int sum_class(self, int degree) except -1 nogil:
        """Mark the class in `members`, and leave the sum of its rows of K in `row`."""
        cdef int u
        for u in range(self.n_nodes):
            self.members[u] = self.degrees[u] == degree
        self.kernel.multiply(&self.members[0], &self.row[0])
        return spend(self.monitor, 4 * self.kernel.row_work)
