# Looking along a vertex's edges for the moments at which they become tight.
#
# These loops are the heart of the search. Whether an arc matters is as good as random, so each
# loop writes every arc to a list and moves on only if it does: a branch would be mispredicted.

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t

from _netinfer.matching.blossoms cimport IDLE, Blossoms, Node
from _netinfer.matching.events cimport EventQueue, book
from _netinfer.matching.graph cimport NONE, Arc


# What one end takes from the slack of an edge now, and how fast that grows.
cdef struct Charge:
    int64_t amount, rate


cdef inline Charge charge(
    const Node* nodes, int32_t vertex, int32_t arc, int64_t sign, int64_t now
) noexcept nogil:
    """The charge of `vertex` on an arc that leaves its outermost node; `sign` is -1 if matched."""
    cdef const Node* own = &nodes[vertex]
    cdef const Node* top = &nodes[own.top]
    cdef int64_t in_blossom = -<int64_t>(own.top != vertex)
    # The base of an outermost blossom is the base of every blossom that it leaves.
    cdef int64_t side = (sign & ~in_blossom) | ((-<int64_t>(top.base == arc) | 1) & in_blossom)
    return Charge(
        sign * (own.dual & in_blossom) + side * (own.offset + top.dual + top.label * now),
        side * top.label,
    )


cdef inline void cover_from_tree(
    Blossoms blossoms, EventQueue* events, int32_t vertex, int32_t free_vertex
) noexcept nogil:
    """Book events at the far ends, so that a hub is not scanned once for each of them."""
    cdef const Node* nodes = blossoms.nodes
    cdef const Arc* arcs = blossoms.arcs
    cdef const uint8_t* matched = blossoms.matched
    cdef int32_t* listed = blossoms.listed_arcs
    cdef int64_t* times = blossoms.listed_times
    cdef int32_t index, arc, head, n_listed = 0, n_sooner = 0, top = nodes[vertex].top
    cdef int32_t first = blossoms.start[vertex], last = blossoms.start[vertex + 1]
    cdef int32_t base = nodes[top].base, label = nodes[top].label
    cdef int64_t sign, slack, time, now = events.now
    cdef int64_t vertex_dual = 0, growing = nodes[top].dual + label * now + nodes[vertex].offset
    cdef Charge far
    if top == vertex:
        for arc in range(first, last):
            listed[n_listed] = arc
            n_listed += matched[arc] == (label < 0)
    elif label > 0:
        vertex_dual = nodes[vertex].dual
        for arc in range(first, last):
            listed[n_listed] = arc
            n_listed += (nodes[arcs[arc].head].top != top) & (arc != base)
    elif first <= base < last:
        vertex_dual, listed[0], n_listed = nodes[vertex].dual, base, 1

    for index in range(n_listed):
        arc = listed[index]
        head, sign = arcs[arc].head, 1 - 2 * matched[arc]
        far = charge(nodes, head, arcs[arc].twin, sign, now)
        slack = sign * (arcs[arc].cost - vertex_dual) - label * growing - far.amount
        time = now + (slack >> (far.rate & 1))
        listed[n_sooner], times[n_sooner] = arc, time
        n_sooner += (far.rate >= 0) & (time < events.times[head])
    for index in range(n_sooner):
        arc = listed[index]
        if arcs[arc].head == free_vertex:
            book(events, vertex, times[index], arc)
        else:
            book(events, arcs[arc].head, times[index], arcs[arc].twin)


cdef inline int32_t list_arcs_to_trees(Blossoms blossoms, int32_t vertex) noexcept nogil:
    cdef const Node* nodes = blossoms.nodes
    cdef const Arc* arcs = blossoms.arcs
    cdef int32_t* listed = blossoms.listed_arcs
    cdef int32_t arc, n_listed = 0
    for arc in range(blossoms.start[vertex], blossoms.start[vertex + 1]):
        listed[n_listed] = arc
        n_listed += nodes[nodes[arcs[arc].head].top].label != IDLE
    return n_listed


cdef inline void cover_from_outside(
    Blossoms blossoms, EventQueue* events, int32_t vertex, int32_t n_listed
) noexcept nogil:
    """Book the first arrival of a tree at an idle vertex, along one of the listed arcs."""
    cdef const Node* nodes = blossoms.nodes
    cdef const Arc* arcs = blossoms.arcs
    cdef int32_t index, arc, best_arc = NONE
    cdef int64_t sign, slack, gaining, least_slack = INT64_MAX, now = events.now
    cdef Charge far
    for index in range(n_listed):
        arc = blossoms.listed_arcs[index]
        sign = 1 - 2 * blossoms.matched[arc]
        far = charge(nodes, arcs[arc].head, arcs[arc].twin, sign, now)
        slack = sign * arcs[arc].cost - far.amount - charge(nodes, vertex, arc, sign, now).amount
        gaining = -<int64_t>(far.rate <= 0)
        slack = (slack & ~gaining) | (INT64_MAX & gaining)
        best_arc ^= (best_arc ^ arc) & -<int32_t>(slack < least_slack)
        least_slack = min(least_slack, slack)
    if best_arc != NONE:
        book(events, vertex, now + least_slack, best_arc)
