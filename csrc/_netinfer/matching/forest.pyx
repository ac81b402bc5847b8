"""The primal-dual search: alternating trees that all grow at once.

Every vertex with too few edges is the outer root of a tree, and every vertex with too many is an
inner root. As the clock runs, outer duals rise and inner duals fall, which uses up the slack of:

    outer vertex     its unmatched edges        outer blossom    every edge but its base
    inner vertex     its matched edges          inner blossom    its base

and gives slack back to their other edges. When an edge runs out of slack, a tree grows, a cycle
shrinks to a blossom, or two trees augment. When an inner blossom's dual reaches zero, it expands.

Each edge that is losing slack is covered by an event, at one of its ends, that comes no later
than the edge is tight. Events can go stale, so each is checked when its time comes.
"""

cimport cython
from libc.stdint cimport UINT64_MAX, int32_t, int64_t, uint8_t

import numpy as np

from _netinfer.base.memory cimport allocate
from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.matching.blossoms cimport IDLE, INNER, OUTER, Blossoms, flip, tail_of
from _netinfer.matching.events cimport MOST_UPCOMING, EventQueue, advance, book, cancel, open_queue
from _netinfer.matching.graph cimport LATEST_TIME, NONE, Graph
from _netinfer.matching.ports cimport add_through_ports
from _netinfer.matching.prefetching cimport MANY_ARCS, Fetched, prefetch_scans
from _netinfer.matching.scanning cimport (
    Charge,
    charge,
    cover_from_outside,
    cover_from_tree,
    list_arcs_to_trees,
)

cdef enum:
    LOOK_AHEAD = 4
    # Reading the labels of so many vertices takes about as long as one scan.
    LABELS_PER_SCAN = 32


cdef struct Counts:
    int64_t shrinks, nested_shrinks, expansions, augmentations, blossoms_augmented


@cython.final
cdef class Forest(Blossoms):
    """A search for the b-matching of least cost with these degrees, from any even duals.

    A negative degree for the spare vertex leaves it free to take any number of edges. Up to
    `room` edges can be added after solving.
    """

    cdef EventQueue events
    cdef Monitor monitor
    cdef int32_t free_vertex
    cdef int32_t* shortfall
    cdef int32_t n_roots
    # How many vertices the tree of each root has, and all the trees together.
    cdef int32_t* tree_sizes
    cdef int32_t n_labelled
    # Vertices whose label has changed, and whose edges have yet to be looked at.
    cdef int32_t* waiting
    cdef int32_t n_waiting
    cdef int32_t last_visit
    cdef uint8_t[::1] was_outer
    # The vertex whose event is being handled, until it has been scanned again.
    cdef int32_t uncovered
    # The roots of the trees that an augmentation is taking down, wholly or in part.
    cdef int32_t felled[2]
    cdef bint keeps_branches
    cdef readonly Counts counts
    cdef bint is_large

    def __init__(
        self, Graph graph, const int32_t[::1] degrees, const int64_t[::1] duals, int32_t room
    ):
        super().__init__(graph, 2 * room)
        cdef int32_t vertex, count = self.n_vertices, spare = graph.n_vertices - 1
        open_queue(&self.events, self.memory, 2 * count)
        self.free_vertex = spare if degrees[spare] < 0 else NONE
        self.shortfall = <int32_t*>allocate(self.memory, count, sizeof(int32_t))
        self.tree_sizes = <int32_t*>allocate(self.memory, count, sizeof(int32_t))
        self.waiting = <int32_t*>allocate(self.memory, count, sizeof(int32_t))
        self.was_outer = np.zeros(count, dtype=np.uint8)
        self.felled[0] = self.felled[1] = NONE
        self.is_large = self.start[count] > MANY_ARCS
        for vertex in range(graph.n_vertices):
            self.nodes[vertex].dual = duals[vertex]
            self.shortfall[vertex] = degrees[vertex]

    def solve(self, Monitor monitor):
        """Search, and say whether every degree was met. OverflowError asks for a coarser unit.

        `monitor` hears how many trees are left.
        """
        self.monitor = monitor
        with nogil:
            self.match_greedily()
            self.search()
        return self.n_roots == 0

    def add(self, Graph added, bint as_matched):
        """After success: take more edges, and then `resume`.

        Edges that come `as_matched` were counted as matched in the degrees.
        """
        cdef int32_t port, first_port = self.next_port, sign = -1 if as_matched else 1
        add_through_ports(self, added, sign, self.events.now)
        for port in range(first_port, self.next_port):
            self.shortfall[port] = sign

    def resume(self):
        """Find the optimum again.

        Returns which vertices have been outer since. An unmatched pair of two others has lost no
        slack.
        """
        cdef int32_t node
        for node in range(self.n_nodes):
            cancel(&self.events, node)
        self.was_outer[:] = False
        self.monitor = Monitor()
        with nogil:
            self.search()
        return np.array(self.was_outer[:self.graph.n_vertices], dtype=bool)

    def solution(self):
        """After success: the matched edges by number (added ones last), the duals and blossoms."""
        cdef uint8_t[::1] flags
        flags, innermost, blossoms = self.describe()
        cdef int32_t vertex, arc, edge = 0, n_chosen = 0, count = self.graph.n_vertices
        cdef int64_t[::1] chosen = np.empty(flags.shape[0] // 2 + 1, dtype=np.int64)
        cdef int64_t[::1] duals = np.empty(count, dtype=np.int64)
        cdef bint is_edge
        for vertex in range(count):
            duals[vertex] = self.nodes[vertex].dual
        for arc in range(self.start[count]):
            is_edge = (arc < self.arcs[arc].twin) & (self.arcs[arc].head < count)
            chosen[n_chosen] = edge
            n_chosen += is_edge & flags[arc]
            edge += is_edge
        for vertex in range(count, self.next_port, 2):
            chosen[n_chosen] = edge
            n_chosen += flags[self.start[vertex]]
            edge += 1
        return np.asarray(chosen)[:n_chosen], np.asarray(duals), innermost[:count], blossoms

    def obstacle(self):
        """After failure: each vertex's label and outermost node.

        Only a new edge from an outer vertex to an outer or idle one in another node can help.
        """
        cdef int32_t[:, ::1] state = np.empty((2, self.graph.n_vertices), dtype=np.int32)
        cdef int32_t vertex
        for vertex in range(self.graph.n_vertices):
            state[0, vertex] = self.nodes[self.nodes[vertex].top].label
            state[1, vertex] = self.nodes[vertex].top
        return tuple(np.asarray(state))

    cdef int match_greedily(self) except -1 nogil:
        """Match the edges of negative reduced cost, then the tight ones that both ends want."""
        cdef int32_t vertex, arc, head, count
        cdef const int32_t* start = self.start
        cdef int64_t dual
        cdef bint negative
        for vertex in range(self.n_vertices):
            dual, count = self.nodes[vertex].dual, 0
            for arc in range(start[vertex], start[vertex + 1]):
                negative = self.arcs[arc].cost < dual + self.nodes[self.arcs[arc].head].dual
                self.matched[arc] = negative
                count += negative
            self.shortfall[vertex] -= count
            spend(self.monitor, 4 * (start[vertex + 1] - start[vertex]))
        for vertex in range(self.graph.n_vertices - 1):
            for arc in range(start[vertex], start[vertex + 1]):
                if self.shortfall[vertex] <= 0:
                    break
                head = self.arcs[arc].head
                if (
                    self.arcs[arc].cost == self.nodes[vertex].dual + self.nodes[head].dual
                    and not self.matched[arc]
                    and (self.shortfall[head] > 0 or head == self.free_vertex)
                ):
                    flip(self, arc)
                    self.shortfall[vertex] -= 1
                    self.shortfall[head] -= 1
        return 0

    cdef int search(self) except -1 nogil:
        cdef Fetched fetched = Fetched(self.events.n_upcoming, self.events.n_upcoming)
        cdef int32_t node
        for node in range(self.n_vertices):
            if node != self.free_vertex:
                self.plant(node)
        self.scan_waiting()
        while self.n_roots > 0:
            self.monitor.done = self.n_roots
            node = advance(&self.events)
            if node == NONE:
                break
            if self.events.now > LATEST_TIME:
                with gil:
                    raise OverflowError("The duals have outgrown 64 bits.")
            if node >= self.n_vertices:
                self.expand(node)
                continue
            if self.is_large:
                prefetch_scans(
                    self, &self.events, self.events.upcoming, MOST_UPCOMING - 1, &fetched,
                    Fetched(self.events.n_upcoming, fetched.arcs),
                )
            self.uncovered = node
            self.use_if_tight(node, self.events.bookings[node].arc)
            if self.uncovered != NONE:
                self.scan(node)
        return 0

    cdef int use_if_tight(self, int32_t head, int32_t twin) except -1 nogil:
        """Handle the event of `head`: a tree may have reached it along the reverse of `twin`."""
        cdef int32_t arc = self.arcs[twin].twin, tail = self.arcs[twin].head
        if self.nodes[tail].top == self.nodes[head].top:
            return 0
        cdef int32_t sign = 1 - 2 * self.matched[twin]
        cdef int64_t cost = self.arcs[twin].cost
        if tail == self.free_vertex:  # It has no events of its own.
            tail, head, arc, twin = head, tail, twin, arc
        cdef Charge near = charge(self.nodes, tail, arc, sign, self.events.now)
        cdef Charge far = charge(self.nodes, head, twin, sign, self.events.now)
        if near.rate <= 0 or far.rate < 0 or sign * cost > near.amount + far.amount:
            return 0
        cdef int32_t root = self.nodes[self.nodes[tail].top].root
        if head == self.free_vertex:
            return self.augment(arc)
        if far.rate == 0:
            self.enter(self.nodes[head].top, twin, root)
            return self.scan_waiting()
        if self.nodes[self.nodes[head].top].root != root:
            return self.augment(arc)
        return self.close_cycle(arc)

    # Labels

    cdef inline void attach(
        self, int32_t node, int32_t label, int32_t root, int32_t parent_arc
    ) noexcept nogil:
        """Put an idle node in a tree."""
        self.nodes[node].dual -= label * self.events.now
        self.nodes[node].label, self.nodes[node].root = label, root
        self.links[node].parent_arc = parent_arc
        self.tree_sizes[root] += self.links[node].size
        self.n_labelled += self.links[node].size
        if node >= self.n_vertices and label == INNER:
            book(&self.events, node, self.nodes[node].dual - self.nodes[node].offset, NONE)

    cdef inline void detach(self, int32_t node) noexcept nogil:
        """Make a node of a tree idle."""
        self.nodes[node].dual += self.nodes[node].label * self.events.now
        self.nodes[node].label = IDLE
        self.tree_sizes[self.nodes[node].root] -= self.links[node].size
        self.n_labelled -= self.links[node].size
        if node >= self.n_vertices:
            cancel(&self.events, node)

    cdef inline void wait(self, int32_t node) noexcept nogil:
        """Have the vertices of `node` scanned."""
        if node < self.n_vertices:
            self.waiting[self.n_waiting] = node
            self.n_waiting += 1
            return
        cdef int32_t _, vertex = self.links[node].first_vertex
        for _ in range(self.links[node].size):
            self.waiting[self.n_waiting] = vertex
            self.n_waiting += 1
            vertex = self.next_vertex[vertex]

    cdef void plant(self, int32_t vertex) noexcept nogil:
        """Start a tree at `vertex` if its degree is wrong."""
        if self.shortfall[vertex] != 0:
            self.attach(vertex, OUTER if self.shortfall[vertex] > 0 else INNER, vertex, NONE)
            self.n_roots += 1
            self.wait(vertex)

    cdef void enter(self, int32_t node, int32_t parent_arc, int32_t root) noexcept nogil:
        """Grow a tree to an idle node."""
        cdef bint is_blossom = node >= self.n_vertices
        cdef bint is_outer = (
            self.nodes[node].base == parent_arc if is_blossom else self.matched[parent_arc]
        )
        self.attach(node, OUTER if is_outer else INNER, root, parent_arc)
        if is_blossom and not is_outer:
            self.wait(tail_of(self.arcs, self.nodes[node].base))
        else:
            self.wait(node)

    cdef inline int32_t parent_of(self, int32_t node) noexcept nogil:
        cdef int32_t arc = self.links[node].parent_arc
        return NONE if arc == NONE else self.nodes[self.arcs[arc].head].top

    # Events

    cdef int scan_waiting(self) except -1 nogil:
        cdef Fetched fetched = Fetched(0, 0)
        cdef int32_t index = 0
        while index < self.n_waiting:
            if self.is_large:
                prefetch_scans(self, &self.events, self.waiting, UINT64_MAX, &fetched, Fetched(
                    min(index + 3 * LOOK_AHEAD, self.n_waiting),
                    min(index + LOOK_AHEAD, self.n_waiting),
                ))
            self.scan(self.waiting[index])
            index += 1
        self.n_waiting = 0
        return 0

    cdef int scan(self, int32_t vertex) except -1 nogil:
        """Cover every edge of `vertex` that is losing slack."""
        cancel(&self.events, vertex)
        if vertex == self.uncovered:
            self.uncovered = NONE
        cdef int32_t n_listed, label = self.nodes[self.nodes[vertex].top].label
        if label != IDLE:
            self.was_outer[vertex] |= label == OUTER
            cover_from_tree(self, &self.events, vertex, self.free_vertex)
        else:
            n_listed = list_arcs_to_trees(self, vertex)
            if self.felled[0] != NONE:
                n_listed = self.free_felled(n_listed)
            cover_from_outside(self, &self.events, vertex, n_listed)
        return spend(self.monitor, 64 + 8 * (self.start[vertex + 1] - self.start[vertex]))

    cdef int32_t free_felled(self, int32_t n_listed) noexcept nogil:
        """Make idle the felled nodes that the listed arcs reach, and keep only the other arcs."""
        cdef int32_t index, top, n_kept = 0
        cdef bint is_felled
        for index in range(n_listed):
            top = self.nodes[self.arcs[self.listed_arcs[index]].head].top
            is_felled = self.is_felled(top)
            if self.keeps_branches and is_felled and self.shortfall[self.nodes[top].root] != 0:
                is_felled = self.nodes[top].label == IDLE or self.is_orphan(top)
            self.listed_arcs[n_kept] = self.listed_arcs[index]
            n_kept += not is_felled
            if is_felled & (self.nodes[top].label != IDLE):
                self.detach(top)
                self.wait(top)
        return n_kept

    # Augmenting, shrinking and expanding

    cdef int augment(self, int32_t arc) except -1 nogil:
        """Flip the trail through `arc` from root to root, and take down its trees.

        A root whose degree is still wrong loses only the branch that held the trail.
        """
        cdef int32_t side, root, n_felled = 0
        cdef int32_t[2] cuts = [NONE, NONE]
        self.counts.augmentations += 1
        flip(self, arc)
        self.felled[0] = self.flip_to_root(arc, &cuts[0])
        if self.arcs[arc].head != self.free_vertex:
            self.felled[1] = self.flip_to_root(self.arcs[arc].twin, &cuts[1])
        self.keeps_branches = False
        for side in range(2):
            root = self.felled[side]
            if root != NONE and self.shortfall[root] != 0:
                self.keeps_branches = True
            elif root != NONE and (side == 0 or root != self.felled[0]):
                cuts[side] = self.nodes[root].top
                n_felled += self.tree_sizes[root]
                self.n_roots -= 1
        # The edges by which other trees can reach the felled ones are found from the smaller side.
        if self.keeps_branches or (
            2 * n_felled <= self.n_labelled + self.n_vertices // LABELS_PER_SCAN
        ):
            for side in range(2):
                if cuts[side] != NONE:
                    self.detach(cuts[side])
                    self.wait(cuts[side])
        else:
            self.wait_for_other_trees()
        self.scan_waiting()
        self.felled[0] = self.felled[1] = NONE
        return 0

    cdef int wait_for_other_trees(self) except -1 nogil:
        """Make the felled trees idle without a scan, and have the other trees scanned instead."""
        cdef int32_t vertex, top
        for vertex in range(self.n_vertices):
            cancel(&self.events, vertex)
            top = self.nodes[vertex].top
            if self.nodes[top].label == IDLE:
                continue
            if self.is_felled(top):
                self.detach(top)
            else:
                self.wait(vertex)
        return spend(self.monitor, 4 * <int64_t>self.n_vertices)

    cdef inline bint is_felled(self, int32_t node) noexcept nogil:
        return (self.nodes[node].root == self.felled[0]) | (self.nodes[node].root == self.felled[1])

    cdef inline bint is_orphan(self, int32_t node) noexcept nogil:
        cdef int32_t parent = self.parent_of(node)
        return parent != NONE and self.nodes[parent].label == IDLE

    cdef int32_t flip_to_root(self, int32_t arc, int32_t* branch) noexcept nogil:
        """Flip the tree path above the tail of `arc`. Return its root, and name its branch."""
        cdef int32_t parent_arc, node = self.nodes[tail_of(self.arcs, arc)].top
        cdef int32_t root = self.nodes[node].root
        while True:
            parent_arc = self.links[node].parent_arc
            if node >= self.n_vertices:
                self.nodes[node].base = arc if self.nodes[node].label == OUTER else parent_arc
                self.counts.blossoms_augmented += 1
            if parent_arc == NONE:
                break
            flip(self, parent_arc)
            branch[0] = node
            node, arc = self.parent_of(node), self.arcs[parent_arc].twin
        self.shortfall[root] -= 1 if self.shortfall[root] > 0 else -1
        return root

    cdef int32_t common_ancestor(self, int32_t first, int32_t second) noexcept nogil:
        """Climb from both nodes in turn, so that the work is in proportion to their cycle."""
        self.last_visit += 1
        while True:
            if first != NONE:
                if self.links[first].visit == self.last_visit:
                    return first
                self.links[first].visit = self.last_visit
                first = self.parent_of(first)
            first, second = second, first

    cdef int close_cycle(self, int32_t arc) except -1 nogil:
        """Shrink the cycle that `arc` closes in a tree, or augment round it."""
        cdef int32_t near = self.nodes[tail_of(self.arcs, arc)].top
        cdef int32_t far = self.nodes[self.arcs[arc].head].top
        cdef int32_t apex = self.common_ancestor(near, far)
        cdef int32_t position, node, root = self.nodes[apex].root
        if apex == root and not -1 <= self.shortfall[root] <= 1:
            return self.augment(arc)

        self.trace_cycle(apex, near, arc, far)
        cdef bint nested = False
        for position in range(self.cycle_length):
            node = self.cycle[position]
            nested |= node >= self.n_vertices
            if node < self.n_vertices or self.nodes[node].label == INNER:
                self.wait(node)
            self.detach(node)
        cdef int32_t base = self.links[apex].parent_arc
        self.attach(self.shrink(base), OUTER, root, base)
        self.counts.shrinks += 1
        self.counts.nested_shrinks += nested
        return self.scan_waiting()

    cdef void trace_cycle(
        self, int32_t apex, int32_t near, int32_t arc, int32_t far
    ) noexcept nogil:
        """Fill `cycle`: down from `apex` to `near`, across `arc`, and up from `far`."""
        cdef int32_t position, depth = 0, node = near
        while node != apex:
            node = self.parent_of(node)
            depth += 1
        for position in range(depth, -1, -1):
            self.cycle[position], self.cycle_arcs[position] = near, arc
            if position > 0:
                near, arc = self.parent_of(near), self.arcs[self.links[near].parent_arc].twin
        position = depth + 1
        while far != apex:
            self.cycle[position], self.cycle_arcs[position] = far, self.links[far].parent_arc
            far = self.parent_of(far)
            position += 1
        self.cycle_length = position

    cdef int expand(self, int32_t blossom) except -1 nogil:
        """Open an inner blossom, and keep in the tree its children on the trail to the base."""
        cdef int32_t entry = self.links[blossom].parent_arc, base = self.nodes[blossom].base
        cdef int32_t root = self.nodes[blossom].root
        self.counts.expansions += 1
        self.detach(blossom)
        cdef int32_t goal = self.open(blossom), length = self.cycle_length, position = 0
        cdef int32_t node = self.nodes[tail_of(self.arcs, entry)].top
        while self.cycle[position] != node:
            position += 1

        cdef bint forward, loops = False
        if node >= self.n_vertices:
            forward = self.nodes[node].base == self.cycle_arcs[position]
        else:
            forward = self.matched[self.cycle_arcs[position]] != self.matched[entry]
            # The entry and the base meet at a vertex but do not alternate, so the trail goes
            # all the way round, and the cycle becomes an outer blossom.
            loops = position == goal and self.matched[entry] == self.matched[base]
        if loops:
            goal = (goal + length - 1) % length
        self.enter(node, entry, root)
        while position != goal:
            if forward:
                entry = self.arcs[self.cycle_arcs[position]].twin
                position = (position + 1) % length
            else:
                position = (position + length - 1) % length
                entry = self.cycle_arcs[position]
            self.enter(self.cycle[position], entry, root)
        for position in range(length):
            if self.nodes[self.cycle[position]].label == IDLE:
                self.wait(self.cycle[position])
        self.scan_waiting()
        return self.close_cycle(self.cycle_arcs[goal]) if loops else 0
