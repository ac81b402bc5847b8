"""The pairs in a block of scores that may still be among the best."""

import numpy as np

from libc.stdint cimport int64_t, uint64_t

cdef enum:
    CHUNK = 16


cdef inline uint64_t lot_of(uint64_t key) noexcept nogil:
    """A pair's place in a fixed random order, by the finaliser of SplitMix64."""
    key = (key ^ (key >> 30)) * 0xBF58476D1CE4E5B9ULL
    key = (key ^ (key >> 27)) * 0x94D049BB133111EBULL
    return key ^ (key >> 31)


def draw_lots(const int64_t[::1] keys):
    """The lot of each pair's key."""
    cdef uint64_t[::1] lots = np.empty(keys.shape[0], dtype=np.uint64)
    cdef Py_ssize_t at
    for at in range(keys.shape[0]):
        lots[at] = lot_of(keys[at])
    return np.asarray(lots)


def above_floor(const double[:, ::1] block, const int64_t[::1] rows, const int64_t[::1] columns,
                int64_t n_nodes, bint directed, double low, double high, uint64_t last_lot):
    """The keys and scores of the pairs above `high`, and of those from `low` up with an early lot.

    Scores from `low` to `high` tie for the last place, and may be too many to keep.
    """
    cdef Py_ssize_t width = block.shape[1], down, across, start = 0, n_kept = 0
    cdef int64_t[::1] keys = np.empty(block.shape[0] * width + 1, dtype=np.int64)
    cdef double[::1] scores = np.empty(keys.shape[0])
    cdef const double* row
    cdef int64_t u, v, n_reaching
    with nogil:
        for down in range(block.shape[0] if width else 0):
            row, start = &block[down, 0], 0
            while start < width:
                # Counting has no branch, so most of a block is passed over in vector steps.
                n_reaching = 0
                if start + CHUNK <= width:
                    for across in range(CHUNK):
                        n_reaching += row[start + across] >= low
                if n_reaching or start + CHUNK > width:
                    for across in range(start, min(start + CHUNK, width)):
                        u, v = rows[down], columns[across]
                        keys[n_kept] = u * n_nodes + v if directed or u < v else v * n_nodes + u
                        scores[n_kept] = row[across]
                        n_kept += (row[across] > high) | (
                            (row[across] >= low) & (lot_of(keys[n_kept]) <= last_lot))
                start += CHUNK
    return np.array(keys[:n_kept]), np.array(scores[:n_kept])
