"""L = A A, which counts common neighbours.

With M = K A, a move gains K[u, u] + K[v, v] + 2 * direction * (M[u, v] + M[v, u]), and changes
only the gains that touch its ends. The three scorers differ in how they hold M.
"""

import numpy as np

from libc.stdint cimport int64_t

from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.hsic.kernel cimport Kernel, SparseRows, node_rows, padded
from _netinfer.hsic.loops cimport combine
from _netinfer.hsic.scorer cimport Scorer, rounding


cdef class NeighborScorer(Scorer):

    def __init__(self, Kernel kernel, Monitor monitor):
        super().__init__(kernel, monitor)
        self.neighbors = np.empty(self.n_nodes, dtype=np.intc)
        # A move adds a term to only two of the n sums, so their errors grow slowly.
        self.moves_between_rebuilds *= 64

    cdef double overlap(self, int u, int v) except? -1 nogil:
        raise NotImplementedError

    cdef int absorb(self, int u, int v, int direction) except -1 nogil:
        raise NotImplementedError

    cdef void clear(self) noexcept nogil:
        pass

    cdef int list_neighbors(self, int u) noexcept nogil:
        return self.edges.partners(u, &self.neighbors[0]) if self.degrees[u] > 0 else 0

    cdef double trace(self) except? -1 nogil:
        cdef double total = 0
        cdef int u, index
        for u in range(self.n_nodes):
            for index in range(self.list_neighbors(u)):
                total += self.overlap(u, self.neighbors[index]) / 2
        return total

    cdef double score_pair(self, int u, int v, int direction) except? -1 nogil:
        return (self.kernel.diagonal[u] + self.kernel.diagonal[v]
                + 2 * direction * self.overlap(u, v))

    cdef double tolerance(self, double gain) noexcept nogil:
        return rounding(4 * self.kernel.magnitude * (self.peak_degree + 1))

    cdef int update(self, int u, int v, int direction) except -1 nogil:
        self.peak_degree = max(self.peak_degree, self.degrees[u], self.degrees[v])
        self.absorb(u, v, direction)
        return self.absorb(v, u, direction)

    cdef int rebuild(self) except -1 nogil:
        cdef int u, index
        self.clear()
        self.peak_degree = 0
        for u in range(self.n_nodes):
            self.peak_degree = max(self.peak_degree, self.degrees[u])
            for index in range(self.list_neighbors(u)):
                self.absorb(u, self.neighbors[index], 1)
        return 0


cdef class LowRankNeighborScorer(NeighborScorer):
    """For K without its stored rest. Each node sums its neighbours' weights: O(n r) memory."""

    def __init__(self, Kernel kernel, Monitor monitor):
        super().__init__(kernel, monitor)
        self.width = kernel.n_coordinates
        columns = node_rows(2 * self.width, self.n_nodes)
        columns[:self.width] = kernel.coordinates
        self.columns = columns
        self.weights, self.squares = np.empty(2 * self.width), np.zeros(self.n_nodes)
        self.foreseen = np.full(self.n_nodes, -1, dtype=np.intc)

    cdef double overlap(self, int u, int v) except? -1 nogil:
        return self.pull(u, v) + self.pull(v, u)

    cdef double pull(self, int u, int v) except? -1 nogil:
        cdef double total = 0
        cdef int k
        for k in range(self.width):
            total += self.columns[k, u] * self.columns[self.width + k, v]
        return total

    cdef int foresee(self, nodes) except -1:
        columns = np.asarray(self.columns)[:, :self.n_nodes]
        self.overlaps = np.roll(columns[:, nodes], self.width, axis=0).T @ columns
        self.has_foreseen, self.foreseen[:] = True, -1
        np.asarray(self.foreseen)[nodes] = np.arange(len(nodes))
        return 0

    cdef int score_row(self, int u, int start, int direction, double* gains) except -1 nogil:
        cdef const double* columns = &self.columns[0, 0]
        cdef int k, n_columns = 2 * self.width if self.peak_degree else 0
        if self.has_foreseen and self.foreseen[u] >= 0:
            columns, n_columns = &self.overlaps[self.foreseen[u], 0], 1
            self.weights[0] = 2 * direction
        for k in range(n_columns // 2):
            self.weights[k] = 2 * direction * self.columns[self.width + k, u]
            self.weights[self.width + k] = 2 * direction * self.columns[k, u]
        combine(self.path, gains, &self.kernel.diagonal[0], self.kernel.diagonal[u], columns,
                self.columns.shape[1], &self.weights[0], n_columns, start, self.n_nodes)
        return spend(self.monitor, 2 * self.width * <int64_t>self.n_nodes)

    cdef int absorb(self, int u, int v, int direction) except -1 nogil:
        cdef int k
        self.has_foreseen = False
        for k in range(self.width):
            self.columns[self.width + k, u] += direction * self.kernel.weight(k, v)
        return spend(self.monitor, self.width)

    cdef void clear(self) noexcept nogil:
        self.columns[self.width:, :], self.has_foreseen = 0, False

    cdef int update(self, int u, int v, int direction) except -1 nogil:
        NeighborScorer.update(self, u, v, direction)
        self.squares[u] += 2 * direction * self.pull(v, u) - self.kernel.diagonal[v]
        self.squares[v] += 2 * direction * self.pull(u, v) - self.kernel.diagonal[u]
        return 0

    cdef int rebuild(self) except -1 nogil:
        cdef int u, index
        NeighborScorer.rebuild(self)
        for u in range(self.n_nodes):
            self.squares[u] = 0
            for index in range(self.list_neighbors(u)):
                self.squares[u] += self.pull(self.neighbors[index], u)
        return 0


cdef class SparseNeighborScorer(LowRankNeighborScorer):
    """Adds the part of sparse features, from each node's list of neighbours."""

    # Node u's list is `lists[starts[u]:][:sizes[u]]`. One that outgrows its room moves to the end.
    cdef int[::1] lists
    cdef int64_t[::1] starts, sizes, rooms
    cdef int64_t n_used
    cdef int[::1] alike
    cdef double[::1] terms

    def __init__(self, Kernel kernel, Monitor monitor):
        super().__init__(kernel, monitor)
        self.lists, self.alike = np.empty((2, self.n_nodes), dtype=np.intc)
        self.terms = np.empty(self.n_nodes)
        self.starts, self.sizes, self.rooms = np.zeros((3, self.n_nodes), dtype=np.int64)

    cdef double pull(self, int u, int v) except? -1 nogil:
        cdef double total = LowRankNeighborScorer.pull(self, u, v)
        # Walk the shorter list: the nodes that share a feature with u, or v's neighbours.
        cdef int64_t at, n_terms = self.kernel.list_rest_row(u, &self.alike[0], &self.terms[0],
                                                             <int>self.sizes[v])
        for at in range(n_terms):
            total += self.terms[at] * self.edges.contains(v, self.alike[at])
        for at in range(self.starts[v], self.starts[v] + self.sizes[v] * (n_terms < 0)):
            total += self.kernel.rest_entry(u, self.lists[at])
        spend(self.monitor, 8 * (self.sizes[v] if n_terms < 0 else n_terms))
        return total

    cdef int score_row(self, int u, int start, int direction, double* gains) except -1 nogil:
        cdef SparseRows by_node = self.kernel.by_node, by_feature = self.kernel.by_feature
        cdef int64_t at, i, j, alike, work
        cdef double weight
        LowRankNeighborScorer.score_row(self, u, start, direction, gains)
        for at in range(self.starts[u], self.starts[u] + self.sizes[u]):
            self.kernel.gather_rest_row(self.lists[at], 2 * direction, gains)
        work = self.kernel.add_gathered(gains)
        # The other way round: to the neighbours of each node that shares a feature with u.
        for i in range(by_node.starts[u], by_node.starts[u + 1]):
            for j in range(by_feature.starts[by_node.indices[i]],
                           by_feature.starts[by_node.indices[i] + 1]):
                alike = by_feature.indices[j]
                weight = 2 * direction * by_node.values[i] * by_feature.values[j]
                for at in range(self.starts[alike], self.starts[alike] + self.sizes[alike]):
                    gains[self.lists[at]] += weight
                work += 1 + self.sizes[alike]
        return spend(self.monitor, work)

    cdef int absorb(self, int u, int v, int direction) except -1 nogil:
        cdef int64_t at, last
        if direction > 0 and self.sizes[u] == self.rooms[u]:
            self.enlarge(u)
        at = last = self.starts[u] + self.sizes[u] - (direction < 0)
        while direction < 0 and self.lists[at] != v:
            at -= 1
        self.lists[at] = v if direction > 0 else self.lists[last]
        self.sizes[u] += direction
        return LowRankNeighborScorer.absorb(self, u, v, direction)

    cdef int enlarge(self, int u) except -1 nogil:
        cdef int64_t at, start = self.n_used
        self.rooms[u] = 2 * self.rooms[u] + 2
        self.n_used += self.rooms[u]
        if self.n_used > self.lists.shape[0]:
            with gil:
                self.lists = np.resize(self.lists, 2 * self.n_used)
        for at in range(self.sizes[u]):
            self.lists[start + at] = self.lists[self.starts[u] + at]
        self.starts[u] = start
        return 0

    cdef void clear(self) noexcept nogil:
        LowRankNeighborScorer.clear(self)
        self.sizes[:] = 0


cdef class TabledNeighborScorer(NeighborScorer):
    """For a K that is held in full: each node sums its neighbours' rows of it, in O(n²) memory."""

    cdef double[:, ::1] sums

    def __init__(self, Kernel kernel, Monitor monitor):
        super().__init__(kernel, monitor)
        # The spare columns keep the rows from competing for one set of the cache.
        self.sums = node_rows(self.n_nodes, padded(self.n_nodes) | 64)

    cdef double overlap(self, int u, int v) except? -1 nogil:
        return self.sums[u, v] + self.sums[v, u]

    cdef int score_row(self, int u, int start, int direction, double* gains) except -1 nogil:
        cdef double weight = 2 * direction
        cdef int v
        combine(self.path, gains, &self.kernel.diagonal[0], self.kernel.diagonal[u],
                &self.sums[u, 0], 0, &weight, 1, start, self.n_nodes)
        for v in range(start, self.n_nodes if self.peak_degree else 0):
            gains[v] += weight * self.sums[v, u]
        return spend(self.monitor, 8 * self.n_nodes)

    cdef int absorb(self, int u, int v, int direction) except -1 nogil:
        return spend(self.monitor, self.kernel.add_rest_row(v, direction, &self.sums[u, 0]))

    cdef void clear(self) noexcept nogil:
        self.sums[:, :] = 0
