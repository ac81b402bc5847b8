"""The centred attribute kernel K, in the cheapest form that the data allow."""

import numpy as np

cimport cython
from libc.string cimport memcpy

from _netinfer.base.cpu cimport current_path
from _netinfer.hsic.loops cimport add_distances, combine

cdef enum:
    TILE = 256


cdef object node_rows(int n_rows, int n_nodes):
    cdef Py_ssize_t size = <Py_ssize_t>n_rows * padded(n_nodes)
    memory = np.zeros(size + 8)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip:skip + size].reshape(n_rows, padded(n_nodes))


cdef SparseRows sparse_rows(matrix, list owner):
    # One spare element gives an empty array an address.
    cdef int64_t[::1] starts = matrix.indptr.astype(np.int64)
    cdef int64_t[::1] indices = np.append(matrix.indices.astype(np.int64), 0)
    cdef double[::1] values = np.append(matrix.data, 0.0)
    owner += [starts, indices, values]
    return SparseRows(&starts[0], &indices[0], &values[0])


@cython.final
cdef class Kernel:
    """K = F F' + the rest, for centred dense features F.

    The rest is nothing; the Gram matrix of `sparse` features (CSR with sorted indices), which is
    centred here so that they stay sparse; or, with no F, a centred `gram` matrix. `magnitude` is
    the size of the numbers that `gram` came from, where centring has made it smaller.
    """

    def __init__(self, features, sparse=None, gram=None, double magnitude=0):
        self.n_nodes, self.rank = features.shape
        self.path = current_path()
        self.n_coordinates = self.rank + 2 * (sparse is not None)
        columns = node_rows(max(self.n_coordinates, 1), self.n_nodes)
        columns[:self.rank, :self.n_nodes] = features.T
        self.coordinates, self.weights = columns, np.zeros(self.n_coordinates + 1)
        zeros, diagonal, extent, rest_diagonal = node_rows(4, self.n_nodes)
        self.row_work = <int64_t>self.n_nodes * (self.n_coordinates + 1)
        self.has_gram, self.has_rest = gram is not None, gram is not None or sparse is not None
        if gram is not None:
            self.gram = gram
            diagonal[:self.n_nodes] = rest_diagonal[:self.n_nodes] = np.diagonal(gram)
            extent[:self.n_nodes] = np.maximum(gram.max(axis=1), -gram.min(axis=1))
        elif sparse is not None:
            self.sparse_arrays = []
            self.by_node = sparse_rows(sparse, self.sparse_arrays)
            self.by_feature = sparse_rows(sparse.tocsc(), self.sparse_arrays)
            self.sparse_totals = np.zeros(sparse.shape[1] + 1)
            self.touched = np.empty(sparse.shape[1] + 1, dtype=np.int64)
            self.is_touched = np.zeros(sparse.shape[1] + 1, dtype=np.uint8)
            # Centring takes each end's offset from an entry.
            mean = sparse.mean(axis=0)
            offset = sparse @ mean - np.square(mean).sum() / 2
            columns[self.rank, :self.n_nodes], columns[self.rank + 1, :self.n_nodes] = offset, 1
            rest_diagonal[:self.n_nodes] = norms = sparse.multiply(sparse).sum(axis=1)
            diagonal[:self.n_nodes] = norms - 2 * offset
            # A feature that only one node has, such as a blank's, adds to no other entry.
            is_shared = np.bincount(sparse.indices, minlength=sparse.shape[1]) > 1
            of_shared = sparse.multiply(sparse) @ is_shared + 2 * np.abs(offset)
            extent[:self.n_nodes] = min(of_shared, norms - 2 * offset, key=np.sum)
            self.row_work += sparse.nnz
        self.rest_magnitude = max(magnitude, diagonal.max(), extent.max(),
                                  np.abs(rest_diagonal).max())
        norms = np.square(columns[:self.rank]).sum(axis=0)
        diagonal += norms
        extent += norms
        self.magnitude = self.rest_magnitude + norms.max()
        self.levels_per_unit = 2.0**32 / self.magnitude if self.magnitude > 1e-290 else 0
        self.zeros, self.diagonal, self.extent = zeros, diagonal, extent
        self.rest_diagonal = rest_diagonal

    def to_array(self):
        """K itself."""
        cdef double[:, ::1] matrix = np.empty((self.n_nodes, self.n_nodes))
        cdef int u
        for u in range(self.n_nodes):
            self.row(u, &matrix[u, 0])
        return np.asarray(matrix)

    def times(self, const double[::1] vector):
        """K times a vector."""
        cdef double[::1] product = np.empty(self.n_nodes)
        self.multiply(&vector[0], &product[0])
        return np.asarray(product)

    def trace(self):
        return np.sum(self.diagonal)

    def distances(self, const int64_t[:] first, const int64_t[:] second):
        """The squared distance of each pair."""
        cdef double[::1] result = np.empty(first.shape[0])
        cdef Py_ssize_t at
        with nogil:
            for at in range(first.shape[0]):
                result[at] = self.distance(<int>first[at], <int>second[at])
        return np.asarray(result)

    def distance_grid(self, const int64_t[::1] rows, const int64_t[::1] columns, double weight):
        """`weight` times the squared distance of each row from each of the rising columns."""
        cdef Py_ssize_t down, across, first = 0, width = columns.shape[0]
        cdef double[:, ::1] grid = np.empty((rows.shape[0], width))
        cdef double[::1] row = node_rows(1, self.n_nodes * self.has_rest + 1)[0]
        cdef double[:, ::1] tile = node_rows(self.rank + 1, TILE)
        cdef bint is_run = width > 0 and columns[width - 1] - columns[0] == width - 1
        cdef Py_ssize_t stride = self.coordinates.shape[1]
        cdef int k, n_tiled
        with nogil:
            for down in range(rows.shape[0] if self.has_rest else 0):
                self.rest_distances(<int>rows[down], &row[0])
                if is_run:
                    memcpy(&grid[down, 0], &row[columns[0]], width * sizeof(double))
                for across in range(0 if is_run else width):
                    grid[down, across] = row[columns[across]]
            # Every row meets a tile of the columns while that is in the cache.
            while first < width:
                n_tiled = <int>min(TILE, width - first)
                for k in range(0 if is_run else self.rank):
                    for across in range(n_tiled):
                        tile[k, across] = self.coordinates[k, columns[first + across]]
                for down in range(rows.shape[0]):
                    add_distances(self.path, &grid[down, first],
                                  &grid[down, first] if self.has_rest else &tile[self.rank, 0],
                                  weight,
                                  &self.coordinates[0, columns[first]] if is_run else &tile[0, 0],
                                  stride if is_run else TILE, &self.coordinates[0, rows[down]],
                                  stride, self.rank, 0, n_tiled)
                first += TILE
        return np.asarray(grid)

    cdef object coordinate_rows(self, nodes):
        cdef double[:, ::1] weights = np.empty((len(nodes), self.n_coordinates))
        cdef int index, k, u
        for index, u in enumerate(nodes):
            for k in range(self.n_coordinates):
                weights[index, k] = self.weight(k, u)
        coordinates = np.asarray(self.coordinates)[:self.n_coordinates, :self.n_nodes]
        return np.asarray(weights) @ coordinates

    cdef object largest_entries(self, int start, int stop):
        cdef double[:, ::1] rows = self.coordinate_rows(range(start, stop))
        cdef int u
        for u in range(start, stop):
            self.add_rest_row(u, 1, &rows[u - start, 0])
            rows[u - start, u] = 0
        # The margin covers the rounding of a matrix product, which differs from that of `entry`.
        return np.maximum(np.max(rows, axis=1), -np.min(rows, axis=1)) + 1e-9 * self.magnitude

    cdef double entry(self, int u, int v) noexcept nogil:
        cdef double total = 0
        cdef int k
        for k in range(self.rank):
            total += self.coordinates[k, u] * self.coordinates[k, v]
        if self.n_coordinates > self.rank:
            total -= self.coordinates[self.rank, u] + self.coordinates[self.rank, v]
        return total + self.rest_entry(u, v) if self.has_rest else total

    cdef void row(self, int u, double* out) noexcept nogil:
        cdef int k
        for k in range(self.n_coordinates):
            self.weights[k] = self.weight(k, u)
        self.weigh_coordinates(out)
        self.add_rest_row(u, 1, out)

    cdef int64_t add_rest_row(self, int u, double weight, double* out) noexcept nogil:
        cdef int64_t i, work = 0
        if self.has_gram:
            combine(self.path, out, out, 0, &self.gram[u, 0], 0, &weight, 1, 0, self.n_nodes)
            return self.n_nodes
        if self.has_rest:
            for i in range(self.by_node.starts[u], self.by_node.starts[u + 1]):
                work += scatter(self.by_feature, self.by_node.indices[i],
                                weight * self.by_node.values[i], out)
        return work

    cdef int list_rest_row(self, int u, int* nodes, double* terms, int limit) noexcept nogil:
        cdef SparseRows by_node = self.by_node, by_feature = self.by_feature
        cdef int64_t i, j, feature
        cdef int count = 0
        if self.has_gram or not self.has_rest:
            return -self.has_gram
        for i in range(by_node.starts[u], by_node.starts[u + 1]):
            feature = by_node.indices[i]
            if count + by_feature.starts[feature + 1] - by_feature.starts[feature] > limit:
                return -1
            for j in range(by_feature.starts[feature], by_feature.starts[feature + 1]):
                nodes[count] = <int>by_feature.indices[j]
                terms[count] = by_node.values[i] * by_feature.values[j]
                count += 1
        return count

    cdef void gather_rest_row(self, int u, double weight, double* out) noexcept nogil:
        cdef int64_t i, feature
        if self.has_gram:
            self.add_rest_row(u, weight, out)
        elif self.has_rest:
            for i in range(self.by_node.starts[u], self.by_node.starts[u + 1]):
                feature = self.by_node.indices[i]
                self.sparse_totals[feature] += weight * self.by_node.values[i]
                if not self.is_touched[feature]:
                    self.is_touched[feature], self.touched[self.n_touched] = True, feature
                    self.n_touched += 1

    cdef int64_t add_gathered(self, double* out) noexcept nogil:
        cdef int64_t index, feature, work = 0
        for index in range(self.n_touched):
            feature = self.touched[index]
            work += scatter(self.by_feature, feature, self.sparse_totals[feature], out)
            self.sparse_totals[feature], self.is_touched[feature] = 0, False
        self.n_touched = 0
        return work

    cdef void multiply(self, const double* vector, double* out) noexcept nogil:
        cdef int k, u
        cdef double total
        for k in range(self.n_coordinates):
            total = 0
            for u in range(self.n_nodes):
                total += self.weight(k, u) * vector[u]
            self.weights[k] = total
        self.weigh_coordinates(out)
        for u in range(self.n_nodes if self.has_rest else 0):
            if vector[u] != 0:
                self.gather_rest_row(u, vector[u], out)
        self.add_gathered(out)

    cdef double distance(self, int u, int v) noexcept nogil:
        cdef double total = 0, difference
        cdef int k
        if self.has_rest:
            total = self.rest_diagonal[u] + self.rest_diagonal[v] - 2 * self.rest_entry(u, v)
        for k in range(self.rank):
            difference = self.coordinates[k, u] - self.coordinates[k, v]
            total += difference * difference
        return total

    cdef void distance_row(self, int u, int start, double weight, double* out) noexcept nogil:
        cdef Py_ssize_t stride = self.coordinates.shape[1]
        if self.has_rest:
            self.rest_distances(u, out)
        add_distances(self.path, out, out if self.has_rest else &self.zeros[0], weight,
                      &self.coordinates[0, 0], stride, &self.coordinates[0, u], stride, self.rank,
                      start, self.n_nodes)

    cdef void rest_distances(self, int u, double* out) noexcept nogil:
        combine(self.path, out, &self.rest_diagonal[0], self.rest_diagonal[u], NULL, 0, NULL, 0, 0,
                self.n_nodes)
        self.add_rest_row(u, -2, out)

    cdef void weigh_coordinates(self, double* out) noexcept nogil:
        combine(self.path, out, &self.zeros[0], 0, &self.coordinates[0, 0],
                self.coordinates.shape[1], &self.weights[0], self.n_coordinates, 0, self.n_nodes)

    cdef double rest_entry(self, int u, int v) noexcept nogil:
        if self.has_gram:
            return self.gram[u, v]
        cdef SparseRows rows = self.by_node
        cdef int64_t i = rows.starts[u], j = rows.starts[v], left, right
        cdef double total = 0
        while i < rows.starts[u + 1] and j < rows.starts[v + 1]:
            left, right = rows.indices[i], rows.indices[j]
            if left == right:
                total += rows.values[i] * rows.values[j]
            i += left <= right
            j += right <= left
        return total


cdef inline int64_t scatter(
    SparseRows rows, int64_t row, double weight, double* out
) noexcept nogil:
    cdef int64_t i
    for i in range(rows.starts[row], rows.starts[row + 1]):
        out[rows.indices[i]] += weight * rows.values[i]
    return rows.starts[row + 1] - rows.starts[row]
