"""Products that read rows in no order. Each fetches its rows ahead, since memory is the limit."""

from cython cimport floating
from libc.stdint cimport int32_t, int64_t

import numpy as np

from _netinfer.base.bits cimport prefetch
from _netinfer.base.cpu cimport current_path
from _netinfer.base.memory cimport reserve


cdef extern from "decoding/products.h" nogil:
    void add_rows(
        int path, const float** rows, const double* weights, Py_ssize_t count, Py_ssize_t width,
        float* total
    )

ctypedef fused LeftIndex:
    int32_t
    int64_t

ctypedef fused RightIndex:
    int32_t
    int64_t

cdef enum:
    LANES = 8
    AHEAD = 6
    CACHE_LINE = 64
    CACHED_CELLS = 1 << 19
    MOST_BYTES = 1024  # The processor follows a longer row by itself.


cdef inline void fetch(const void* start, Py_ssize_t n_bytes) noexcept nogil:
    cdef Py_ssize_t line
    for line in range((min(n_bytes, MOST_BYTES) + CACHE_LINE - 1) // CACHE_LINE):
        prefetch(<const char*>start + line * CACHE_LINE)


def dense_products(
    const floating[:, ::1] left, const floating[:, ::1] right, const int64_t[:] first,
    const int64_t[:] second
):
    """left[first[k]] · right[second[k]] for each k, in double precision."""
    cdef double[::1] products = np.zeros(first.shape[0])
    cdef Py_ssize_t pair, block, lane, column, width = left.shape[1]
    cdef const floating* one
    cdef const floating* other
    cdef double sums[LANES]
    with nogil:
        for pair in range(first.shape[0] if width else 0):
            if pair + AHEAD < first.shape[0]:
                fetch(&left[first[pair + AHEAD], 0], width * sizeof(floating))
                fetch(&right[second[pair + AHEAD], 0], width * sizeof(floating))
            one, other = &left[first[pair], 0], &right[second[pair], 0]
            for lane in range(LANES):
                sums[lane] = 0
            for block in range(width // LANES):
                for lane in range(LANES):
                    sums[lane] += <double>one[block * LANES + lane] * other[block * LANES + lane]
            for column in range(width - width % LANES, width):
                products[pair] += <double>one[column] * other[column]
            for lane in range(LANES):
                products[pair] += sums[lane]
    return np.asarray(products)


def sparse_products(
    const LeftIndex[::1] left_starts, const LeftIndex[::1] left_columns,
    const double[::1] left_values, const RightIndex[::1] right_starts,
    const RightIndex[::1] right_columns, const double[::1] right_values, Py_ssize_t width,
    const int64_t[:] first, const int64_t[:] second
):
    """As `dense_products`, for two CSR arrays. It is quickest if `first` comes in runs."""
    cdef double[::1] products = np.empty(first.shape[0]), row = np.zeros(width)
    cdef Py_ssize_t pair, entry, count
    cdef double total
    with nogil:
        for pair in range(first.shape[0]):
            if pair + AHEAD < first.shape[0]:
                entry = right_starts[second[pair + AHEAD]]
                count = right_starts[second[pair + AHEAD] + 1] - entry
                if count:
                    fetch(&right_columns[entry], count * sizeof(RightIndex))
                    fetch(&right_values[entry], count * sizeof(double))
            if pair == 0 or first[pair] != first[pair - 1]:
                for entry in range(left_starts[first[pair]], left_starts[first[pair] + 1]):
                    row[left_columns[entry]] += left_values[entry]
            total = 0
            for entry in range(right_starts[second[pair]], right_starts[second[pair] + 1]):
                total += row[right_columns[entry]] * right_values[entry]
            products[pair] = total
            if pair + 1 < first.shape[0] and first[pair] != first[pair + 1]:
                for entry in range(left_starts[first[pair]], left_starts[first[pair] + 1]):
                    row[left_columns[entry]] = 0
    return np.asarray(products)


def sparse_times_sparse(
    const LeftIndex[::1] left_starts, const LeftIndex[::1] left_columns,
    const double[::1] left_values, const RightIndex[::1] right_starts,
    const RightIndex[::1] right_columns, const double[::1] right_values, Py_ssize_t width
):
    """The product of two CSR arrays, summed straight into a dense one of that `width`."""
    cdef double[:, ::1] product = np.zeros((left_starts.shape[0] - 1, width))
    cdef Py_ssize_t row, entry, middle, other
    cdef double weight
    with nogil:
        for row in range(product.shape[0]):
            for entry in range(left_starts[row], left_starts[row + 1]):
                middle, weight = left_columns[entry], left_values[entry]
                for other in range(right_starts[middle], right_starts[middle + 1]):
                    product[row, right_columns[other]] += weight * right_values[other]
    return np.asarray(product)


def sparse_times_dense(
    const LeftIndex[::1] starts, const LeftIndex[::1] columns, const double[::1] values,
    const float[:, ::1] right
):
    """A CSR array times a dense one, in single precision."""
    cdef Py_ssize_t row, entry, first, count, width = right.shape[1]
    cdef float[:, ::1] product = np.zeros((starts.shape[0] - 1, width), np.float32)
    cdef list owner = []
    cdef const float** chosen = <const float**>reserve(
        owner, np.diff(starts).max(initial=0), sizeof(float*)
    )
    cdef int path = current_path()
    cdef bint is_large = right.shape[0] * width > CACHED_CELLS
    with nogil:
        for row in range(product.shape[0] if width else 0):
            first, count = starts[row], starts[row + 1] - starts[row]
            for entry in range(first, first + count):
                if is_large and entry + 2 * AHEAD < columns.shape[0]:
                    fetch(&right[columns[entry + 2 * AHEAD], 0], width * sizeof(float))
                chosen[entry - first] = &right[columns[entry], 0]
            if count:
                add_rows(path, chosen, &values[first], count, width, &product[row, 0])
    return np.asarray(product)
