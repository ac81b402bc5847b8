"""The listed edges, as sorted adjacency lists with integer costs."""

from _netinfer.matching.edges import count_ends, put_in_order

from _netinfer.base.memory cimport allocate, reserve
from _netinfer.base.monitor cimport Monitor, spend


cdef class Graph:
    """A graph on `n_vertices`, from a list of (int32 pairs, costs) in any order, with repeats.

    `pairs` and `costs` are then sorted, lower vertex first. Only edges to the spare vertex repeat.
    """

    def __init__(self, int32_t n_vertices, list edge_lists, double unit):
        self.memory = []
        self.n_vertices, self.per_unit = n_vertices, 1 / unit
        self.pairs, self.costs = put_in_order(n_vertices, edge_lists)
        self.start = <int32_t*>allocate(self.memory, n_vertices + 1, sizeof(int32_t))
        self.arcs = <Arc*>reserve(self.memory, 2 * len(self.costs), sizeof(Arc))
        link_arcs(self, self.pairs, self.costs)


cdef int link_arcs(Graph graph, const int32_t[:, ::1] pairs, const double[::1] costs) except -1:
    """The edges are in order, so the arcs of each vertex come out sorted."""
    cdef int32_t[::1] cursor = count_ends(graph.n_vertices, pairs)
    cdef Monitor monitor = Monitor()
    cdef Arc* arcs = graph.arcs
    cdef int32_t* start = graph.start
    cdef int32_t lower, upper, upward, downward, edge
    cdef int64_t cost
    for lower in range(graph.n_vertices):
        start[lower + 1], cursor[lower] = start[lower] + cursor[lower], start[lower]
    for edge in range(pairs.shape[0]):
        lower, upper, cost = pairs[edge, 0], pairs[edge, 1], quantize(costs[edge], graph.per_unit)
        upward, downward = cursor[lower], cursor[upper]
        cursor[lower], cursor[upper] = upward + 1, downward + 1
        arcs[upward], arcs[downward] = Arc(cost, upper, downward), Arc(cost, lower, upward)
        spend(monitor, 8)
    return 0
