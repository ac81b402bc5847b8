from libc.stdint cimport int32_t, int64_t, uint8_t

from _netinfer.matching.graph cimport Arc, Graph

# A label is the rate at which a node's dual changes with time.
cdef enum:
    INNER = -1
    IDLE = 0
    OUTER = 1


# A vertex or a blossom: the part that the search reads for every arc. Vertices come first.
cdef struct Node:
    # At time t the dual is `dual + label * t`. Only outermost nodes have a label.
    int64_t dual
    # For a vertex, the sum of the duals of the blossoms around it, less the `dual` of the
    # outermost, or 0. For a blossom, the `dual` at which its own dual is zero.
    int64_t offset
    int32_t top  # of a vertex: the outermost node that holds it
    int32_t base  # of a blossom: the arc by which it is matched differently; NONE for a root
    int32_t root  # of a labelled node: the vertex from which its tree grew
    int32_t label


# The rest of a node.
cdef struct Links:
    int32_t parent_arc  # from a labelled node toward its root
    int32_t visit
    # Its vertices are the first `size` of the list that `next_vertex` threads.
    int32_t size, first_vertex, last_vertex
    int32_t first_child, n_children
    int32_t heir  # the child that gave this blossom its number
    int32_t sibling, sibling_arc  # the next child round the cycle, and the arc to it


cdef class Blossoms:
    cdef list memory
    cdef Graph graph
    # The graph's vertices are followed by room for ports: see `ports.pyx`.
    cdef int32_t n_vertices, next_port
    # The graph's arcs until there are ports, and then those in `arc_memory`.
    cdef int32_t* start
    cdef const Arc* arcs
    cdef list arc_memory
    # Room for the arcs of any one vertex.
    cdef int32_t* listed_arcs
    cdef int64_t* listed_times
    cdef Node* nodes
    cdef Links* links
    cdef int32_t* next_vertex
    # One flag per arc. Those inside a blossom are brought up to date when it opens.
    cdef uint8_t* matched
    # Nodes from `n_nodes` on have never been used. Of the others, these are free again.
    cdef int32_t* unused
    cdef int32_t n_nodes, n_unused
    # The cycle to shrink, or the one just opened: cycle_arcs[i] leads from cycle[i] to the next.
    cdef int32_t* cycle
    cdef int32_t* cycle_arcs
    cdef int32_t cycle_length

    cdef int make_room_for_scans(self) except -1
    cdef int32_t new_blossom(self) noexcept nogil
    cdef int32_t shrink(self, int32_t base) noexcept nogil
    cdef int32_t open(self, int32_t blossom) noexcept nogil
    cdef void move_base(self, int32_t position, int32_t base) noexcept nogil
    cdef void assign(self, int32_t node, int32_t top, int64_t shift) noexcept nogil
    cdef tuple open_all(self)
    cdef tuple describe(self)


cdef inline int32_t tail_of(const Arc* arcs, int32_t arc) noexcept nogil:
    return arcs[arcs[arc].twin].head


cdef inline void flip(Blossoms blossoms, int32_t arc) noexcept nogil:
    blossoms.matched[arc] ^= 1
    blossoms.matched[blossoms.arcs[arc].twin] ^= 1
