"""Reduced-cost fixing: setting aside the edges that are far from tight.

From good duals the search changes few edges, all nearly tight, but its time goes in reading the
others. So those of clearly negative reduced cost are taken as matched, and those of clearly
positive reduced cost as unmatched. The final duals then show whether any was misjudged.
"""

import numpy as np

from _netinfer.matching.edges import edges_where

cimport cython
from libc.math cimport INFINITY, fabsf
from libc.stdint cimport int8_t, int32_t, int64_t

from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.matching.graph cimport LARGEST_COST, quantize
from _netinfer.matching.nesting cimport Nesting, shared_dual

cdef extern from "matching/least.h" nogil:
    enum: N_LEAST
    void keep_if_least(float* least, float size)

cdef enum:
    BLOCK_SIZE = 512


def reach_of(edges, degrees, duals, double unit, int rank):
    """For each vertex, the `rank`-th least |reduced cost| on each side of zero, positive first.

    Also each vertex's degree violation: by how many negative edges it misses its degree.
    """
    cdef const int32_t[:, ::1] pairs = edges[0]
    cdef const double[::1] costs = edges[1], rough_duals = duals.astype(np.float64)
    cdef float[:, :, ::1] least = np.full((len(degrees), 2, N_LEAST), INFINITY, dtype=np.float32)
    cdef int32_t[::1] shortfalls = np.array(degrees, dtype=np.int32)
    cdef float* rows = &least[0, 0, 0]
    cdef float reduced[BLOCK_SIZE]
    cdef Monitor monitor = Monitor()
    cdef Py_ssize_t first, index, u, v, side
    for first in range(0, pairs.shape[0], BLOCK_SIZE):
        for index in range(reduce_block(pairs, costs, first, &rough_duals[0], unit, reduced)):
            u, v, side = pairs[first + index, 0], pairs[first + index, 1], reduced[index] < 0
            shortfalls[u] -= side
            shortfalls[v] -= side
            keep_if_least(rows + (2 * u + side) * N_LEAST, fabsf(reduced[index]))
            keep_if_least(rows + (2 * v + side) * N_LEAST, fabsf(reduced[index]))
        spend(monitor, 8 * BLOCK_SIZE)
    return np.asarray(least)[:, :, rank - 1].copy(), np.abs(shortfalls)


@cython.final
cdef class ReducedCostFixing:
    """Sets aside the edges whose reduced costs are beyond the `reach` of both ends."""

    cdef const int32_t[:, ::1] pairs
    cdef const double[::1] costs
    cdef double per_unit
    # The sign of an edge's slack: -1 if it is taken as matched, +1 as unmatched, 0 if searched.
    cdef int8_t[::1] signs

    def __init__(self, edges, duals, double unit, const float[:, ::1] reach):
        cdef const int32_t[:, ::1] pairs = edges[0]
        cdef const double[::1] costs = edges[1], rough_duals = duals.astype(np.float64)
        cdef int8_t[::1] signs = np.empty(pairs.shape[0], dtype=np.int8)
        cdef const float* sides = &reach[0, 0]
        cdef float reduced[BLOCK_SIZE]
        cdef Monitor monitor = Monitor()
        cdef Py_ssize_t first, index, u, v, side
        for first in range(0, pairs.shape[0], BLOCK_SIZE):
            for index in range(reduce_block(pairs, costs, first, &rough_duals[0], unit, reduced)):
                u, v, side = pairs[first + index, 0], pairs[first + index, 1], reduced[index] < 0
                signs[first + index] = (1 - 2 * side) * (
                    fabsf(reduced[index]) > max(sides[2 * u + side], sides[2 * v + side])
                )
            spend(monitor, 4 * BLOCK_SIZE)
        self.pairs, self.costs, self.signs, self.per_unit = pairs, costs, signs, 1 / unit

    def searched(self):
        """The edges that are not set aside."""
        return self.with_sign(0)

    def fixed(self):
        """The edges that are set aside as matched."""
        return self.with_sign(-1)

    def recall(self, duals, Nesting nesting):
        """Stop setting aside the edges of negative slack. Return the matched and the unmatched."""
        # What a vertex takes from an edge's slack, by its sign, if they share no blossom.
        by_sign = [nesting.totals - 2 * duals, np.zeros_like(duals), nesting.totals]
        cdef const int64_t[:, ::1] charges = np.stack(by_sign)
        cdef const int32_t[:, ::1] pairs = self.pairs
        cdef const double[::1] costs = self.costs
        cdef int8_t[::1] signs = self.signs
        cdef double per_unit = self.per_unit
        cdef int64_t slack, first, last
        cdef Py_ssize_t edge, u, v, sign
        cdef Monitor monitor = Monitor()
        cdef list misjudged = []
        for edge in range(pairs.shape[0]):
            u, v, sign = pairs[edge, 0], pairs[edge, 1], signs[edge]
            slack = sign * quantize(costs[edge], per_unit)
            slack -= charges[sign + 1, u] + charges[sign + 1, v]
            if slack < 0:
                first, last = nesting.innermost[u], nesting.innermost[v]
                if slack + 2 * shared_dual(nesting, min(first, last), max(first, last)) < 0:
                    misjudged.append(edge)
            if edge % BLOCK_SIZE == 0:
                spend(monitor, 4 * BLOCK_SIZE)
        indices = np.array(misjudged, dtype=np.intp)
        groups = [self.take(indices[np.asarray(signs)[indices] == each]) for each in (-1, 1)]
        np.asarray(signs)[indices] = 0
        return groups

    cdef tuple with_sign(self, int8_t sign):
        return edges_where(self.pairs, self.costs, np.asarray(self.signs) == sign)

    cdef tuple take(self, indices):
        return np.asarray(self.pairs).take(indices, axis=0), np.asarray(self.costs).take(indices)


cdef inline Py_ssize_t reduce_block(
    const int32_t[:, ::1] pairs, const double[::1] costs, Py_ssize_t first, const double* duals,
    double unit, float* reduced
) noexcept:
    """Find roughly the reduced costs of the block of edges from `first`, and return its size.

    A separate pass, since in the caller's loop each load would wait for the last store's address.
    """
    cdef Py_ssize_t index, count = min(<Py_ssize_t>BLOCK_SIZE, pairs.shape[0] - first)
    cdef const int32_t* ends = &pairs[first, 0]
    cdef double scale = 2 / unit, cap = LARGEST_COST
    for index in range(count):
        reduced[index] = (
            min(costs[first + index] * scale, cap)
            - duals[ends[2 * index]] - duals[ends[2 * index + 1]]
        )
    return count
