"""The nested blossoms of a b-matching.

A blossom is a cycle of tight edges through vertices and smaller blossoms, and a base edge that
leaves its first child. A trail that enters by the base can leave by any other edge, which then
becomes the base. Every child but the first is either a vertex with one matched and one unmatched
cycle edge, or a blossom whose base is a cycle edge.

Two things keep deep nesting cheap. An augmentation changes only the base of an outermost blossom,
and the inside catches up when the blossom opens. And a blossom takes over the number of its
largest child, so that only the vertices of the smaller children learn of a new `top`.
"""

from libc.string cimport memcpy, memset

import numpy as np

from _netinfer.base.memory cimport allocate, reserve
from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.matching.graph cimport NONE


cdef class Blossoms:
    def __init__(self, Graph graph, int32_t n_ports):
        cdef int32_t vertex, count = graph.n_vertices + n_ports
        self.memory, self.arc_memory = [], []
        self.graph = graph
        self.arcs = graph.arcs
        self.n_vertices, self.next_port = count, graph.n_vertices
        self.start = <int32_t*>allocate(self.memory, count + 1, sizeof(int32_t))
        for vertex in range(count + 1):
            self.start[vertex] = graph.start[min(vertex, graph.n_vertices)]
        self.make_room_for_scans()
        self.nodes = <Node*>reserve(self.memory, 2 * count, sizeof(Node))
        self.links = <Links*>reserve(self.memory, 2 * count, sizeof(Links))
        self.matched = <uint8_t*>allocate(self.arc_memory, self.start[count], sizeof(uint8_t))
        self.next_vertex = <int32_t*>allocate(self.memory, count, sizeof(int32_t))
        self.unused = <int32_t*>reserve(self.memory, count, sizeof(int32_t))
        self.cycle = <int32_t*>reserve(self.memory, count, sizeof(int32_t))
        self.cycle_arcs = <int32_t*>reserve(self.memory, count, sizeof(int32_t))
        self.n_nodes = count
        memset(self.nodes, 0, count * sizeof(Node))
        memset(self.links, 0, count * sizeof(Links))
        for vertex in range(count):
            self.nodes[vertex].top = vertex
            self.links[vertex].size = 1
            self.links[vertex].first_vertex = self.links[vertex].last_vertex = vertex

    cdef int make_room_for_scans(self) except -1:
        cdef int32_t vertex, longest = 0
        for vertex in range(self.n_vertices):
            longest = max(longest, self.start[vertex + 1] - self.start[vertex])
        self.listed_arcs = <int32_t*>allocate(self.arc_memory, longest, sizeof(int32_t))
        self.listed_times = <int64_t*>allocate(self.arc_memory, longest, sizeof(int64_t))
        return 0

    cdef int32_t new_blossom(self) noexcept nogil:
        if self.n_unused > 0:
            self.n_unused -= 1
            return self.unused[self.n_unused]
        memset(self.links + self.n_nodes, 0, sizeof(Links))
        self.n_nodes += 1
        return self.n_nodes - 1

    cdef int32_t shrink(self, int32_t base) noexcept nogil:
        """Make a blossom of `cycle`, whose nodes are idle, and return it."""
        cdef int32_t position, child, previous, heir = NONE, largest = 1, size = 0
        cdef int32_t length = self.cycle_length
        for position in range(length):
            if self.links[self.cycle[position]].size > largest:
                heir, largest = position, self.links[self.cycle[position]].size

        cdef int32_t blossom = self.new_blossom()
        cdef int64_t dual = 0
        if heir != NONE:
            blossom, self.cycle[heir] = self.cycle[heir], blossom
            heir = self.cycle[heir]
            self.nodes[heir], self.links[heir] = self.nodes[blossom], self.links[blossom]
            dual = self.nodes[heir].dual

        previous = self.cycle[length - 1]
        for position in range(length):
            child = self.cycle[position]
            self.links[previous].sibling = child
            self.links[child].sibling_arc = self.cycle_arcs[position]
            self.next_vertex[self.links[previous].last_vertex] = self.links[child].first_vertex
            size += self.links[child].size
            if child != heir:
                self.assign(child, blossom, blossom_dual(self, child) - dual)
            previous = child

        self.nodes[blossom] = Node(
            dual=dual, offset=dual, top=NONE, base=base, root=NONE, label=IDLE
        )
        cdef Links* links = &self.links[blossom]
        links.size, links.heir = size, heir
        links.first_child, links.n_children = self.cycle[0], length
        links.first_vertex = self.links[self.cycle[0]].first_vertex
        links.last_vertex = self.links[previous].last_vertex
        return blossom

    cdef int32_t open(self, int32_t blossom) noexcept nogil:
        """Undo `shrink`, into `cycle`. Return the position of the child that has the base."""
        cdef Links links = self.links[blossom]
        cdef int32_t base = self.nodes[blossom].base
        cdef int64_t dual = self.nodes[blossom].offset
        cdef int32_t position, child = links.first_child
        self.cycle_length = links.n_children
        for position in range(links.n_children):
            self.cycle_arcs[position] = self.links[child].sibling_arc
            if child == links.heir:
                self.cycle[position] = blossom
                self.nodes[blossom], self.links[blossom] = self.nodes[child], self.links[child]
            else:
                self.cycle[position] = child
                self.assign(child, child, dual - blossom_dual(self, child))
            child = self.links[child].sibling
        self.unused[self.n_unused] = blossom if links.heir == NONE else links.heir
        self.n_unused += 1

        position = 0
        while self.cycle[position] != self.nodes[tail_of(self.arcs, base)].top:
            position += 1
        self.move_base(position, base)
        return position

    cdef void move_base(self, int32_t position, int32_t base) noexcept nogil:
        """Flip the trail round `cycle` from its first child to the one that `base` leaves."""
        cdef int32_t length = self.cycle_length, target = self.cycle[position]
        cdef int32_t arrival = self.arcs[self.cycle_arcs[(position + length - 1) % length]].twin
        cdef int32_t step, first, last
        cdef Node* child
        cdef bint forward
        if target < self.n_vertices:
            # `base` is flipped already, so the edge that alternated with it is now like it.
            forward = self.matched[arrival] == self.matched[base]
        else:
            forward = position != 0 and self.nodes[target].base == arrival

        if position == 0:
            first, last = 0, length if forward else 0
        elif forward:
            first, last = 0, position
            self.nodes[self.cycle[0]].base = self.cycle_arcs[0]
        else:
            first, last = position, length
            self.nodes[self.cycle[0]].base = self.arcs[self.cycle_arcs[length - 1]].twin
        for step in range(first, last):
            flip(self, self.cycle_arcs[step])
        for step in range(first + 1, last):
            child = &self.nodes[self.cycle[step]]
            if child.base == self.cycle_arcs[step]:
                child.base = self.arcs[self.cycle_arcs[step - 1]].twin
            else:
                child.base = self.cycle_arcs[step]
        self.nodes[target].base = base

    cdef void assign(self, int32_t node, int32_t top, int64_t shift) noexcept nogil:
        """Give the vertices of `node` a new outermost node, and shift their offsets to suit."""
        cdef int32_t _, vertex = self.links[node].first_vertex
        for _ in range(self.links[node].size):
            self.nodes[vertex].top = top
            self.nodes[vertex].offset += shift
            vertex = self.next_vertex[vertex]

    cdef tuple open_all(self):
        """Open every blossom, which completes `matched`, and list those with a positive dual.

        Returns each vertex's innermost blossom, and a row for each blossom in depth-first
        order: its parent, its dual, the two ends of its base, and whether the base is matched.
        Row 0 stands for the whole graph.
        """
        cdef int64_t[::1] innermost = np.zeros(self.n_vertices, dtype=np.int64)
        cdef int64_t[:, ::1] table = np.zeros((self.n_nodes - self.n_vertices + 1, 5), np.int64)
        cdef int32_t[:, ::1] stack = np.empty((self.n_vertices, 2), dtype=np.int32)
        cdef int32_t vertex, node, parent, position, depth, n_rows = 1
        cdef Monitor monitor = Monitor()
        cdef Node blossom
        for vertex in range(self.n_vertices):
            if self.nodes[vertex].top == vertex:
                continue
            stack[0, 0], stack[0, 1], depth = self.nodes[vertex].top, 0, 1
            while depth > 0:
                depth -= 1
                node, parent = stack[depth, 0], stack[depth, 1]
                if node < self.n_vertices:
                    innermost[node] = parent
                    continue
                blossom = self.nodes[node]
                if blossom.dual > blossom.offset:
                    table[n_rows, 0] = parent
                    table[n_rows, 1] = blossom.dual - blossom.offset
                    table[n_rows, 2] = tail_of(self.arcs, blossom.base)
                    table[n_rows, 3] = self.arcs[blossom.base].head
                    table[n_rows, 4] = self.matched[blossom.base]
                    parent = n_rows
                    n_rows += 1
                self.open(node)
                for position in range(self.cycle_length):
                    stack[depth, 0], stack[depth, 1] = self.cycle[position], parent
                    depth += 1
                spend(monitor, 32 * self.cycle_length)
        return np.asarray(innermost), np.array(table[:n_rows])

    cdef tuple describe(self):
        """The true flag of every arc, and the results of `open_all`, which is then undone."""
        cdef list scratch = []
        cdef size_t count = self.n_vertices, n_blossoms = self.n_nodes - self.n_vertices
        cdef int32_t n_unused = self.n_unused
        cdef Node* nodes = self.nodes
        cdef uint8_t* matched = self.matched
        cdef void* links = copy(scratch, self.links + count, n_blossoms * sizeof(Links))
        cdef uint8_t[::1] flags = np.empty(self.start[count] + 1, dtype=np.uint8)
        try:
            self.nodes = <Node*>copy(scratch, nodes, self.n_nodes * sizeof(Node))
            self.matched = <uint8_t*>memcpy(&flags[0], matched, self.start[count])
            return (flags, *self.open_all())
        finally:
            self.nodes, self.matched, self.n_unused = nodes, matched, n_unused
            memcpy(self.links + count, links, n_blossoms * sizeof(Links))


cdef inline void* copy(list owner, const void* source, size_t n_bytes) except NULL:
    return memcpy(reserve(owner, n_bytes, 1), source, n_bytes)


cdef inline int64_t blossom_dual(Blossoms blossoms, int32_t node) noexcept nogil:
    """What the offsets of the vertices in an idle outermost node are relative to."""
    return blossoms.nodes[node].dual if node >= blossoms.n_vertices else 0
