"""Vertex duals and prices that are read straight off the edges."""

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t

import numpy as np

from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.matching.graph cimport Arc, Graph, quantize
from _netinfer.matching.ranks cimport select_gap


def cheapest_duals(int32_t n_vertices, edges, double unit):
    """Half of each vertex's least cost, which leaves no reduced cost negative."""
    cdef const int32_t[:, ::1] pairs = edges[0]
    cdef const double[::1] costs = edges[1]
    cdef double[::1] least = np.full(n_vertices, INFINITY)
    cdef int64_t[::1] duals = np.zeros(n_vertices, dtype=np.int64)
    cdef Py_ssize_t index, edge, other, count = pairs.shape[0]
    # Work from both ends: consecutive edges share a vertex, so their updates wait on each other.
    for edge in range((count + 1) // 2):
        other = count - 1 - edge
        for index in range(2):
            least[pairs[edge, index]] = min(least[pairs[edge, index]], costs[edge])
            least[pairs[other, index]] = min(least[pairs[other, index]], costs[other])
    for index in range(n_vertices):
        if least[index] < INFINITY:
            duals[index] = (quantize(least[index], 1 / unit) >> 1) & ~1
    return np.asarray(duals)


def ranked_prices(
    Graph graph, const int32_t[::1] rows, const int32_t[::1] ranks, const int64_t[::1] duals
):
    """For each row, the value of that rank among `cost - dual of the far end` on its edges."""
    cdef int32_t index, arc, count, longest = 0
    for index in range(rows.shape[0]):
        longest = max(longest, graph.start[rows[index] + 1] - graph.start[rows[index]])
    cdef int64_t[::1] prices = np.empty(2 * longest + 1, dtype=np.int64)
    cdef int64_t[::1] result = np.empty(rows.shape[0], dtype=np.int64)
    cdef Monitor monitor = Monitor()
    cdef const Arc* arcs
    with nogil:
        for index in range(rows.shape[0]):
            arcs = graph.arcs + graph.start[rows[index]]
            count = graph.start[rows[index] + 1] - graph.start[rows[index]]
            result[index] = INT64_MAX
            if ranks[index] <= count:
                for arc in range(count):
                    prices[arc] = arcs[arc].cost - duals[arcs[arc].head]
                result[index] = select_gap(&prices[0], count, ranks[index]).below
            spend(monitor, 16 * count)
    return np.asarray(result)
