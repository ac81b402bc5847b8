"""Rows of a wide kernel, computed before they are needed.

One row takes a pass over all the features, and a product gives dozens in a few times that.
"""

import numpy as np

cimport cython

from _netinfer.hsic.kernel cimport Kernel

cdef enum:
    ROWS_PER_FETCH = 64
    NODES_PER_SLOT = 8
    MOST_ENTRIES = 1 << 25


@cython.final
cdef class RowsAhead:

    def __init__(self, Kernel kernel):
        n_slots = max(min(kernel.n_nodes // NODES_PER_SLOT, MOST_ENTRIES // kernel.n_nodes), 2)
        self.kernel, self.rows = kernel, np.empty((n_slots, kernel.n_nodes))
        self.owners = np.full(n_slots, -1, dtype=np.int64)
        self.slots = np.full(kernel.n_nodes, -1, dtype=np.int64)

    cdef int fetch(self, int u, hopes) except -1:
        owners, slots = np.asarray(self.owners), np.asarray(self.slots)
        count = min(ROWS_PER_FETCH, len(owners) // 2)
        freed = np.argpartition(np.where(owners < 0, -np.inf, hopes[owners]), count)[:count]
        slots[owners[freed][owners[freed] >= 0]] = -1
        hopes[u] = np.inf
        absent = np.flatnonzero(slots < 0)
        nodes = absent[np.argpartition(hopes[absent], -count)[-count:]]
        owners[freed], slots[nodes] = nodes, freed
        np.asarray(self.rows)[freed] = self.kernel.coordinate_rows(nodes)
        return 0
