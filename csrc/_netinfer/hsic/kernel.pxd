cimport cython
from libc.stdint cimport int64_t


# Rows of values over the nodes, zeroed, padded to whole words of 64 and aligned for vector loads.
cdef object node_rows(int n_rows, int n_nodes)


cdef inline int padded(int n_nodes) noexcept nogil:
    return (n_nodes + 63) & ~63


cdef struct SparseRows:
    const int64_t* starts
    const int64_t* indices
    const double* values


@cython.final
cdef class Kernel:
    cdef readonly int n_nodes
    cdef int path
    cdef double[::1] diagonal
    # |K[u, v]| <= (extent[u] + extent[v]) / 2, for u != v.
    cdef double[::1] extent
    # Bounds the terms that make up an entry, and so its rounding error.
    cdef readonly double magnitude
    cdef double levels_per_unit
    # About how many operations `row` takes.
    cdef int64_t row_work

    # K[u, v] is the sum over k of weight(k, u) * coordinates[k, v], plus a stored rest. The first
    # `rank` coordinates are the dense features. Two more centre any sparse ones.
    cdef int rank, n_coordinates
    cdef double[:, ::1] coordinates
    cdef bint has_rest
    cdef readonly double rest_magnitude
    cdef double[::1] rest_diagonal
    cdef const double[:, ::1] gram
    cdef bint has_gram
    cdef SparseRows by_node, by_feature
    cdef list sparse_arrays
    cdef double[::1] zeros, weights, sparse_totals
    cdef int64_t[::1] touched
    cdef unsigned char[::1] is_touched
    cdef int64_t n_touched

    cdef inline double weight(self, int k, int u) noexcept nogil:
        if k < self.rank:
            return self.coordinates[k, u]
        return -self.coordinates[2 * self.rank + 1 - k, u]

    cdef double entry(self, int u, int v) noexcept nogil
    # K[u, v] for every v.
    cdef void row(self, int u, double* out) noexcept nogil
    # The rows of K at these nodes, without the stored rest.
    cdef object coordinate_rows(self, nodes)
    # For each u in a range, a bound on |K[u, v]| for v != u.
    cdef object largest_entries(self, int start, int stop)
    # Add a multiple of a row of the stored rest. Return the work.
    cdef int64_t add_rest_row(self, int u, double weight, double* out) noexcept nogil
    # List the terms of such a row; a node may repeat. Return their number, or -1 if there are
    # more than `limit` or the rest is a dense `gram`.
    cdef int list_rest_row(self, int u, int* nodes, double* terms, int limit) noexcept nogil
    # To add many rows, gather each, and then add them all.
    cdef void gather_rest_row(self, int u, double weight, double* out) noexcept nogil
    cdef int64_t add_gathered(self, double* out) noexcept nogil
    # K times a vector.
    cdef void multiply(self, const double* vector, double* out) noexcept nogil
    # K[u, u] + K[v, v] - 2 K[u, v], from differences of the features, which cannot cancel.
    cdef double distance(self, int u, int v) noexcept nogil
    cdef void distance_row(self, int u, int start, double weight, double* out) noexcept nogil
    cdef void rest_distances(self, int u, double* out) noexcept nogil

    # Round a distance to a coarse grid, so that rounding errors seldom break a tie.
    cdef inline double level(self, double distance) noexcept nogil:
        return <double><int64_t>(distance * self.levels_per_unit + 0.5)

    cdef double rest_entry(self, int u, int v) noexcept nogil
    cdef void weigh_coordinates(self, double* out) noexcept nogil
