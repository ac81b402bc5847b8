# The search hops about the graph, so on a large one it would mostly wait for memory. What a scan
# reads is therefore fetched beforehand, in two steps: the vertex's arcs, and later their heads.

from libc.stdint cimport int32_t, uint64_t

from _netinfer.base.bits cimport prefetch
from _netinfer.matching.blossoms cimport Blossoms
from _netinfer.matching.events cimport EventQueue

cdef enum:
    # With fewer arcs, the search stays in the cache, and prefetching only slows it.
    MANY_ARCS = 1 << 18
    # The processor follows a longer run of arcs by itself.
    LONGEST_FETCH = 32


# How many nodes of a list have had each step.
cdef struct Fetched:
    uint64_t arcs, heads


cdef inline void prefetch_scans(
    Blossoms blossoms, const EventQueue* events, const int32_t* nodes, uint64_t mask,
    Fetched* done, Fetched goal
) noexcept nogil:
    """Advance along `nodes` to the goal. Indices wrap round by `mask`, so it may be a ring."""
    cdef int32_t arc, first, node
    while done.arcs < goal.arcs:
        node = nodes[done.arcs & mask]
        done.arcs += 1
        if node < blossoms.n_vertices:
            first = blossoms.start[node]
            prefetch(blossoms.matched + first)
            prefetch(blossoms.nodes + node)
            prefetch(blossoms.links + node)
            for arc in range(first, min(blossoms.start[node + 1], first + LONGEST_FETCH) + 3, 4):
                prefetch(blossoms.arcs + arc)
    while done.heads < goal.heads:
        node = nodes[done.heads & mask]
        done.heads += 1
        if node < blossoms.n_vertices:
            first = blossoms.start[node]
            for arc in range(first, min(blossoms.start[node + 1], first + LONGEST_FETCH)):
                prefetch(blossoms.nodes + blossoms.arcs[arc].head)
                prefetch(events.times + blossoms.arcs[arc].head)
