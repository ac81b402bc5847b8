"""Adding an edge to a finished search, without disturbing its blossoms or duals.

The edge u-v goes in as a path u-p-q-v through two new vertices of degree one, its ports. Either
they match each other and the edge is left out, or they match u and v and it is in. A port's dual is
free to give the path no negative slack, however cheap the edge. The two ports start unmatched, so
the search has only to grow their trees. For an edge that already counts as matched, everything is
mirrored: the whole path starts matched, and each port has one edge too many.

A port can be in a blossom only with all of the path, so the duals are those of the true graph once
a base that ends at a port is taken to end at the far node.
"""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

import numpy as np

from _netinfer.base.memory cimport allocate, reserve
from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.matching.blossoms cimport tail_of
from _netinfer.matching.graph cimport NONE, Arc, quantize
from _netinfer.matching.scanning cimport charge


cdef int add_through_ports(Blossoms blossoms, Graph added, int sign, int64_t now) except -1:
    """Lay out the arcs afresh, with a path for each edge. A port's first arc goes to its node.

    `sign` is -1 if the edges count as matched, and else +1.
    """
    cdef const int32_t[:, ::1] pairs = added.pairs
    cdef const double[::1] costs = added.costs
    cdef int64_t cost, dual
    cdef int32_t count = blossoms.n_vertices, first_port = blossoms.next_port
    if first_port + 2 * pairs.shape[0] > count:
        raise ValueError("The search has no room for so many more edges.")
    cdef int32_t[::1] shifts = np.zeros(count + 1, dtype=np.int32)
    cdef int32_t edge, side, vertex, port, arc, outward
    for edge in range(pairs.shape[0]):
        for side in range(2):
            shifts[pairs[edge, side] + 1] += 1
            shifts[first_port + 2 * edge + side + 1] += 2
    for vertex in range(count):
        shifts[vertex + 1] += shifts[vertex]
    cdef int32_t[::1] cursors = np.empty(count, dtype=np.int32)
    for vertex in range(count):
        cursors[vertex] = blossoms.start[vertex + 1] + shifts[vertex]
    cdef Arc* arcs = shift_arcs(blossoms, &shifts[0])

    for edge in range(pairs.shape[0]):
        for side in range(2):
            vertex, port = pairs[edge, side], first_port + 2 * edge + side
            arc, outward = blossoms.start[port], cursors[vertex]
            cursors[vertex] += 1
            cost = quantize(costs[edge], added.per_unit) if side == 0 else 0
            arcs[arc], arcs[outward] = Arc(cost, vertex, outward), Arc(cost, port, arc)
            blossoms.matched[arc] = blossoms.matched[arc + 1] = blossoms.matched[outward] = sign < 0
            dual = sign * cost - charge(blossoms.nodes, vertex, outward, sign, now).amount
            if side == 1:
                dual = min(dual, -sign * blossoms.nodes[port - 1].dual)
            # Like every root's, the dual has the clock's parity, so that trees meet at whole times.
            blossoms.nodes[port].dual = sign * (dual - ((dual ^ now) & 1))
            port += 1 - 2 * side
            arcs[arc + 1] = Arc(0, port, blossoms.start[port] + 1)
    blossoms.next_port += 2 * pairs.shape[0]
    return blossoms.make_room_for_scans()


cdef Arc* shift_arcs(Blossoms blossoms, const int32_t* shifts) except NULL:
    """Move the arcs of each vertex along by its shift, and renumber whatever refers to them."""
    cdef list memory = []
    cdef Monitor monitor = Monitor()
    cdef const Arc* old = blossoms.arcs
    cdef int32_t* start = blossoms.start
    cdef int32_t node, arc, count = blossoms.n_vertices
    cdef Arc* arcs = <Arc*>reserve(memory, start[count] + shifts[count], sizeof(Arc))
    cdef uint8_t* matched = <uint8_t*>allocate(memory, start[count] + shifts[count], 1)
    for node in range(count):
        for arc in range(start[node], start[node + 1]):
            arcs[arc + shifts[node]] = Arc(
                old[arc].cost, old[arc].head, old[arc].twin + shifts[old[arc].head]
            )
        arc = start[node]
        memcpy(matched + arc + shifts[node], blossoms.matched + arc, start[node + 1] - arc)
        spend(monitor, 4 * (start[node + 1] - arc))
    for node in range(blossoms.n_nodes if start[count] > 0 else 0):
        arc = blossoms.nodes[node].base
        if arc != NONE:
            blossoms.nodes[node].base += shifts[tail_of(old, arc)]
        blossoms.links[node].sibling_arc += shifts[tail_of(old, blossoms.links[node].sibling_arc)]
    for node in range(count + 1):
        start[node] += shifts[node]
    blossoms.arcs, blossoms.matched, blossoms.arc_memory = arcs, matched, memory
    return arcs
