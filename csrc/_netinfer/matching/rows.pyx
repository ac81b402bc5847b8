"""Costs that are computed a row at a time: between sets of bits, or sparse or dense rows."""

cimport cython
from cython.parallel cimport prange, threadid
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

import numpy as np

from _netinfer.base.cpu cimport current_path
from _netinfer.base.memory cimport allocate
from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.matching.selection cimport Selection, scan_row

cdef extern from "matching/planes.h" nogil:
    enum: BLOCK, PLANE_BYTES

    ctypedef struct BitTable:
        const uint64_t* planes
        const int64_t* starts
        const int32_t* features
        const double* sizes
        size_t n_features
        double d_weight, t_weight, base

    void bit_distances(
        int path, BitTable table, int32_t row, int32_t first, int32_t last, double* costs
    )

cdef extern from "matching/overlap.h" nogil:
    enum: PANEL

    ctypedef struct SparseTable:
        const double* full
        const double* lengths
        int n_full, take_root

    void finish_distances(
        int path, SparseTable table, int32_t row, int32_t first, int32_t last, double* costs
    )

    enum: BRAY_CURTIS, CANBERRA, HAMMING

    ctypedef struct DenseTable:
        const double* values
        int width, metric

    void dense_distances(
        int path, DenseTable table, int32_t row, int32_t first, int32_t last, double* costs
    )

cdef enum:
    # Pairs between two looks at Ctrl-C.
    PAIRS_PER_BATCH = 1 << 22
    ROWS_AT_ONCE = 4


def in_panels(rows):
    """Flat and padded with zeros, in the layout of `overlap.h`."""
    n_panels, width = (len(rows) + PANEL - 1) // PANEL, rows[0].size
    padded = np.pad(rows.reshape(len(rows), width), [(0, n_panels * PANEL - len(rows)), (0, 0)])
    panels = padded.reshape(n_panels, PANEL, width).transpose(0, 2, 1)
    # A vector that straddles two lines of the cache takes twice as long to load.
    room = np.zeros(panels.size + PANEL, rows.dtype)
    room = room[-room.ctypes.data % 64 // rows.itemsize:]
    room[:panels.size] = panels.ravel()
    return room


cdef class Rows:
    """A pair's cost is the same to the last bit from either end, and alone or in a row."""

    cdef int path
    # Costs are computed for whole panels of so many columns.
    cdef int32_t panel
    # Several rows read this many columns in turn, while those are in the cache.
    cdef int32_t run_length
    # Roughly what a pair takes, where a plain one takes 1.
    cdef int32_t work

    cdef void fill(self, int32_t row, int32_t first, int32_t last, double* costs) noexcept nogil:
        """Write the costs from `row` to first:last, which are whole panels."""

    cdef double cost(self, int32_t row, int32_t column) noexcept nogil:
        """What `fill` gives for one pair."""
        cdef double costs[BLOCK]
        cdef int32_t first = column - column % self.panel
        self.fill(row, first, first + self.panel, costs)
        return costs[column - first]

    def __cinit__(self):
        self.work = 1

    cdef inline int32_t rounded_up(self, int32_t column) noexcept nogil:
        return (column + self.panel - 1) // self.panel * self.panel

    def costs(self, const int32_t[:, ::1] pairs):
        """The cost of each pair."""
        cdef double[::1] costs = np.empty(pairs.shape[0])
        cdef Monitor monitor = Monitor()
        cdef Py_ssize_t index
        with nogil:
            for index in range(pairs.shape[0]):
                costs[index] = self.cost(pairs[index, 0], pairs[index, 1])
                spend(monitor, 256 * <int64_t>self.work)
        return np.asarray(costs)

    def mean_costs(self, const int32_t[::1] rows, int32_t n_columns):
        """Each node's mean cost to these rows."""
        cdef int32_t row, last = self.rounded_up(n_columns)
        cdef double[::1] costs = np.empty(last)
        means = np.zeros(n_columns)
        for row in rows:
            self.fill(row, 0, last, &costs[0])
            means += np.asarray(costs[:n_columns]) / len(rows)
        return means

    def scan(self, Selection selection, int n_threads, Monitor monitor):
        """Offer `selection` every pair of its rows. `monitor` hears of the rows done."""
        cdef int32_t n_columns = selection.rules.partners.shape[0]
        cdef double[:, :, ::1] buffers = np.empty((n_threads, ROWS_AT_ONCE, n_columns + self.panel))
        cdef int32_t batch = max(
            ROWS_AT_ONCE * n_threads, PAIRS_PER_BATCH // self.work // n_columns
        )
        cdef int32_t index, stop, done = 0
        with nogil:
            while done < selection.rows.shape[0]:
                stop = min(done + batch, selection.rows.shape[0])
                for index in prange(
                    done, stop, ROWS_AT_ONCE, num_threads=n_threads, schedule="dynamic"
                ):
                    self.scan_together(
                        selection, index, min(ROWS_AT_ONCE, stop - index),
                        &buffers[threadid(), 0, 0], buffers.shape[2],
                    )
                monitor.done = done = stop
                monitor.poll()

    cdef void scan_together(
        self, Selection selection, int32_t index, int count, double* buffers, size_t stride
    ) noexcept nogil:
        """Scan `count` of the selection's rows, from `index` on."""
        cdef const int32_t* rows = &selection.rows[index]
        cdef int32_t firsts[ROWS_AT_ONCE]
        cdef int32_t lasts[ROWS_AT_ONCE]
        cdef int32_t at, start, done = 0, longest = 0
        for at in range(count):
            firsts[at] = selection.rules.partners[rows[at], 0] // self.panel * self.panel
            lasts[at] = self.rounded_up(selection.rules.partners[rows[at], 1])
            longest = max(longest, lasts[at] - firsts[at])
        while done < longest:
            for at in range(count):
                start = firsts[at] + done
                if start < lasts[at]:
                    self.fill(
                        rows[at], start, min(start + self.run_length, lasts[at]),
                        buffers + at * stride + done,
                    )
            done += self.run_length
        for at in range(count):
            scan_row(
                selection, index + at, buffers + at * stride, firsts[at], lasts[at] - firsts[at]
            )


@cython.final
cdef class BitRows(Rows):
    """`bits` is a CSR array that stores only ones. `planes.h` explains the three `weights`."""

    cdef list memory
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] features
    cdef const double[::1] sizes
    cdef BitTable table

    def __init__(self, bits, weights):
        cdef size_t row, entry, n_rows = bits.shape[0], width = bits.shape[1]
        cdef size_t n_blocks = (n_rows + BLOCK - 1) // BLOCK
        self.memory, self.path, self.panel, self.run_length = [], current_path(), BLOCK, BLOCK
        self.starts = bits.indptr.astype(np.int64)
        self.features = np.pad(bits.indices.astype(np.int32), (0, 1))
        self.sizes = np.pad(np.diff(self.starts).astype(float), (0, n_blocks * BLOCK - n_rows))
        cdef uint8_t* planes = <uint8_t*>allocate(self.memory, n_blocks * width, PLANE_BYTES)
        cdef uint8_t* own
        for row in range(n_rows):
            own = planes + row // BLOCK * width * PLANE_BYTES + row % PLANE_BYTES
            for entry in range(<size_t>self.starts[row], <size_t>self.starts[row + 1]):
                own[<size_t>self.features[entry] * PLANE_BYTES] |= 1 << row % BLOCK // PLANE_BYTES
        self.table = BitTable(
            <uint64_t*>planes, &self.starts[0], &self.features[0], &self.sizes[0], width,
            weights[0], weights[1], weights[2],
        )

    cdef void fill(self, int32_t row, int32_t first, int32_t last, double* costs) noexcept nogil:
        bit_distances(self.path, self.table, row, first, last, costs)


@cython.final
cdef class DenseRows(Rows):
    """The metric is braycurtis, if no value is negative, or canberra or hamming."""

    cdef const double[::1] values
    cdef DenseTable table

    def __init__(self, points, str metric):
        code = {"braycurtis": BRAY_CURTIS, "canberra": CANBERRA, "hamming": HAMMING}[metric]
        self.values, self.path = in_panels(points), current_path()
        self.panel = self.run_length = PANEL
        self.work = 1 + points.shape[1] // 16
        self.table = DenseTable(&self.values[0], points.shape[1], code)

    cdef void fill(self, int32_t row, int32_t first, int32_t last, double* costs) noexcept nogil:
        dense_distances(self.path, self.table, row, first, last, costs)


@cython.final
cdef class SparseRows(Rows):
    """The squared distance in `full`, plus both `lengths`, less twice the product in `rest`.

    `rest` is a CSR array with sorted indices, so products are always added in the same order.
    """

    cdef SparseTable table
    cdef const double[::1] full, lengths, row_values, column_values
    cdef const int64_t[::1] row_starts, column_starts
    cdef const int32_t[::1] features, owners

    def __init__(self, full, rest, lengths, bint take_root):
        self.full, self.lengths, self.path = in_panels(full), in_panels(lengths), current_path()
        self.table = SparseTable(&self.full[0], &self.lengths[0], full.shape[1], take_root)
        self.panel, self.run_length = PANEL, len(lengths) // PANEL * PANEL + PANEL
        by_column = rest.tocsc()
        self.row_values, self.column_values = rest.data, np.pad(by_column.data, (0, 1))
        self.row_starts, self.features = rest.indptr.astype(np.int64), rest.indices.astype(np.int32)
        self.column_starts = by_column.indptr.astype(np.int64)
        self.owners = np.pad(by_column.indices, (0, 1)).astype(np.int32)

    cdef void fill(self, int32_t row, int32_t first, int32_t last, double* costs) noexcept nogil:
        cdef int64_t entry, other, start, stop
        cdef int32_t column
        cdef const int32_t* owners = &self.owners[0]
        cdef const double* values = &self.column_values[0]
        cdef double value
        memset(costs, 0, (last - first) * sizeof(double))
        for entry in range(self.row_starts[row], self.row_starts[row + 1]):
            value, column = self.row_values[entry], self.features[entry]
            start, stop = self.find_owner(column, first), self.find_owner(column, last)
            for other in range(start, stop):
                costs[owners[other] - first] += value * values[other]
        finish_distances(self.path, self.table, row, first, last, costs)

    cdef double cost(self, int32_t row, int32_t column) noexcept nogil:
        cdef int64_t one = self.row_starts[row], other = self.row_starts[column]
        cdef int32_t lead, first = column - column % PANEL
        cdef double costs[PANEL]
        memset(costs, 0, sizeof(costs))
        while one < self.row_starts[row + 1] and other < self.row_starts[column + 1]:
            lead = self.features[one] - self.features[other]
            if lead == 0:
                costs[column - first] += self.row_values[one] * self.row_values[other]
            one += lead <= 0
            other += lead >= 0
        finish_distances(self.path, self.table, row, first, first + PANEL, costs)
        return costs[column - first]

    cdef inline int64_t find_owner(self, int32_t feature, int32_t row) noexcept nogil:
        """The first of a feature's entries that belongs to `row` or a later one."""
        cdef int64_t middle, low = self.column_starts[feature]
        cdef int64_t high = self.column_starts[feature + 1]
        while low < high:
            middle = (low + high) >> 1
            if self.owners[middle] < row:
                low = middle + 1
            else:
                high = middle
        return low
