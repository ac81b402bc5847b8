"""The centred attribute kernel K, in the cheapest form that the data allow."""

import numpy as np

cimport cython
from libc.string cimport memcpy

from _netinfer.base.cpu cimport current_path
from _netinfer.hsic.loops cimport add_distances, combine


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


cdef object largest_off_diagonal(gram):
    sizes = np.empty(len(gram))
    for u, row in enumerate(gram):
        others = np.abs(row)
        others[u] = 0
        sizes[u] = others.max()
    return sizes


@cython.final
cdef class Kernel:
    """K = F F' + the rest, for centred dense features F.

    The rest is nothing, a centred `gram` matrix, or the Gram matrix of `sparse` features (CSR with
    sorted indices), which is centred here so that they stay sparse. `magnitude` is the size of the
    numbers that `gram` came from, where centring has made it smaller.
    """

    def __init__(self, features, sparse=None, gram=None, double magnitude=0):
        self.n_nodes, self.rank = features.shape
        self.path = current_path()
        columns = node_rows(max(self.rank, 1), self.n_nodes)
        columns[:self.rank, :self.n_nodes] = features.T
        self.features = columns
        self.coefficients = np.zeros(self.rank + 1)
        zeros, diagonal, extent, rest_diagonal = node_rows(4, self.n_nodes)
        self.row_work = <int64_t>self.n_nodes * (self.rank + 1)
        self.has_gram, self.has_rest = gram is not None, gram is not None or sparse is not None
        if gram is not None:
            self.gram = gram
            rest_diagonal[:self.n_nodes] = np.diagonal(gram)
            extent[:self.n_nodes] = largest_off_diagonal(gram)
        elif sparse is not None:
            self.sparse_arrays = []
            self.by_node = sparse_rows(sparse, self.sparse_arrays)
            self.by_feature = sparse_rows(sparse.tocsc(), self.sparse_arrays)
            self.sparse_totals = np.zeros(sparse.shape[1] + 1)
            mean = sparse.mean(axis=0)
            offset = sparse @ mean - np.square(mean).sum() / 2
            self.sparse_offset = offset
            norms = sparse.multiply(sparse).sum(axis=1)
            magnitude = norms.max()
            rest_diagonal[:self.n_nodes] = extent[:self.n_nodes] = norms - 2 * offset
            self.row_work += sparse.nnz
        self.rest_magnitude = max(magnitude, extent.max(), np.abs(rest_diagonal).max())
        norms = np.square(columns).sum(axis=0)
        diagonal += rest_diagonal + norms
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
        cdef Py_ssize_t down, across, width = columns.shape[0]
        cdef double[:, ::1] grid = np.empty((rows.shape[0], width))
        cdef double[::1] row = node_rows(1, self.n_nodes)[0]
        cdef int start = <int>columns[0] if width else 0
        with nogil:
            for down in range(rows.shape[0] if width else 0):
                self.distance_row(<int>rows[down], start, weight, &row[0])
                if columns[width - 1] == start + width - 1:
                    memcpy(&grid[down, 0], &row[start], width * sizeof(double))
                else:
                    for across in range(width):
                        grid[down, across] = row[columns[across]]
        return np.asarray(grid)

    cdef double entry(self, int u, int v) noexcept nogil:
        cdef double total = 0
        cdef int k
        for k in range(self.rank):
            total += self.features[k, u] * self.features[k, v]
        return total + self.rest_entry(u, v) if self.has_rest else total

    cdef void row(self, int u, double* out) noexcept nogil:
        cdef int k
        for k in range(self.rank):
            self.coefficients[k] = self.features[k, u]
        self.add_features(&self.zeros[0], out)
        self.add_rest_row(u, 1, out)

    cdef void add_two_rows(self, int u, int v, double weight, double* out) noexcept nogil:
        cdef int k
        for k in range(self.rank):
            self.coefficients[k] = weight * (self.features[k, u] + self.features[k, v])
        self.add_features(out, out)
        self.add_rest_row(u, weight, out)
        self.add_rest_row(v, weight, out)

    cdef void multiply(self, const double* vector, double* out) noexcept nogil:
        cdef int k, u
        cdef double total
        for k in range(self.rank):
            total = 0
            for u in range(self.n_nodes):
                total += self.features[k, u] * vector[u]
            self.coefficients[k] = total
        self.add_features(&self.zeros[0], out)
        if self.has_gram:
            for u in range(self.n_nodes):
                if vector[u] != 0:
                    self.add_rest_row(u, vector[u], out)
        elif self.has_rest:
            self.add_sparse_product(vector, out)

    cdef double distance(self, int u, int v) noexcept nogil:
        cdef double total = 0, difference
        cdef int k
        if self.has_rest:
            total = self.rest_diagonal[u] + self.rest_diagonal[v] - 2 * self.rest_entry(u, v)
        for k in range(self.rank):
            difference = self.features[k, u] - self.features[k, v]
            total += difference * difference
        return total

    cdef void distance_row(self, int u, int start, double weight, double* out) noexcept nogil:
        cdef const double* base = &self.zeros[0]
        if self.has_rest:
            combine(self.path, out, &self.rest_diagonal[0], self.rest_diagonal[u], NULL, 0, NULL, 0,
                    0, self.n_nodes)
            self.add_rest_row(u, -2, out)
            base = out
        add_distances(self.path, out, base, weight, &self.features[0, 0], self.features.shape[1],
                      self.rank, u, start, self.n_nodes)

    cdef void add_features(self, const double* base, double* out) noexcept nogil:
        combine(self.path, out, base, 0, &self.features[0, 0], self.features.shape[1],
                &self.coefficients[0], self.rank, 0, self.n_nodes)

    cdef double rest_entry(self, int u, int v) noexcept nogil:
        if self.has_gram:
            return self.gram[u, v]
        cdef SparseRows rows = self.by_node
        cdef int64_t i = rows.starts[u], j = rows.starts[v], left, right
        cdef double total = -self.sparse_offset[u] - self.sparse_offset[v]
        while i < rows.starts[u + 1] and j < rows.starts[v + 1]:
            left, right = rows.indices[i], rows.indices[j]
            if left == right:
                total += rows.values[i] * rows.values[j]
            i += left <= right
            j += right <= left
        return total

    cdef void add_rest_row(self, int u, double weight, double* out) noexcept nogil:
        cdef double negated = -weight
        cdef int64_t i
        if self.has_gram:
            combine(self.path, out, out, 0, &self.gram[u, 0], 0, &weight, 1, 0, self.n_nodes)
        elif self.has_rest:
            combine(self.path, out, out, negated * self.sparse_offset[u], &self.sparse_offset[0], 0,
                    &negated, 1, 0, self.n_nodes)
            for i in range(self.by_node.starts[u], self.by_node.starts[u + 1]):
                scatter(self.by_feature, self.by_node.indices[i], weight * self.by_node.values[i],
                        out)

    cdef void add_sparse_product(self, const double* vector, double* out) noexcept nogil:
        cdef double total = 0, offset = 0
        cdef int64_t i, feature
        cdef int u
        for u in range(self.n_nodes):
            if vector[u] != 0:
                total -= vector[u]
                offset -= vector[u] * self.sparse_offset[u]
                scatter(self.by_node, u, vector[u], &self.sparse_totals[0])
        combine(self.path, out, out, offset, &self.sparse_offset[0], 0, &total, 1, 0, self.n_nodes)
        for u in range(self.n_nodes):
            if vector[u] != 0:
                for i in range(self.by_node.starts[u], self.by_node.starts[u + 1]):
                    feature = self.by_node.indices[i]
                    if self.sparse_totals[feature] != 0:
                        scatter(self.by_feature, feature, self.sparse_totals[feature], out)
                        self.sparse_totals[feature] = 0


cdef inline void scatter(SparseRows rows, int64_t row, double weight, double* out) noexcept nogil:
    cdef int64_t i
    for i in range(rows.starts[row], rows.starts[row + 1]):
        out[rows.indices[i]] += weight * rows.values[i]
