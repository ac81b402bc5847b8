"""L = D D', the linear kernel on rows of distances."""

import numpy as np

from libc.stdint cimport int16_t, int64_t
from libc.string cimport memset

from _netinfer.base.memory cimport allocate
from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.hsic.kernel cimport Kernel, node_rows, padded
from _netinfer.hsic.loops cimport combine
from _netinfer.hsic.path_scorer cimport PathScorer, Workspace
from _netinfer.hsic.scorer cimport ADD
from _netinfer.hsic.shortcuts cimport Trip, add_shortcuts, allocate_trip
from _netinfer.paths.edit cimport Change
from _netinfer.paths.quad cimport Quad, dot, plus, plus_scaled, square_gain, zero
from _netinfer.paths.state cimport UNREACHABLE, distances_from, finite

cdef enum:
    # Mending the table for one changed node takes about as long as filling so many of its rows.
    ROWS_PER_CHANGE = 16
    # The rows of `reaches` before those of profiles.
    N_COUNTS = 3


cdef class ShortestPathScorer(PathScorer):
    """The trace sums, over targets t, the square of the profile P[t] = sum of D[s, t] F[s].

    The table of gains is kept between steps. An entry sums a term for each target, which stays the
    same until the distances of that target, or of the entry's row, change.
    """

    cdef Quad* profiles
    cdef Trip* trips
    # `all_nodes` is the tour. toured[u, p] is the distance from u to the node at place p.
    cdef int16_t[:, ::1] toured
    cdef int[::1] places, every_place
    # [a, b] is the part of the gain of (a, b) from the targets nearer b.
    cdef double[:, ::1] half_gains
    # The places of the nodes whose rows are out of date, and whose terms the other rows lack.
    cdef int[::1] changed
    cdef unsigned char[::1] is_changed
    cdef int n_changed
    cdef bint is_stale
    # For each b, sums over the targets t that it reaches: of 1, D[b, t] and D[b, t]², and then for
    # each feature of P[t] and D[b, t] P[t].
    cdef double[:, ::1] reaches
    cdef double[:, ::1] bridge_weights

    def __init__(self, Kernel kernel, Monitor monitor, signs, int n_threads):
        super().__init__(kernel, monitor, signs, n_threads, False)
        cdef Trip* trip
        self.profiles = <Quad*>allocate(self.memory, self.n_slabs * self.n_nodes, sizeof(Quad))
        self.trips = <Trip*>allocate(self.memory, n_threads, sizeof(Trip))
        self.toured = np.full((self.n_nodes, padded(self.n_nodes)), UNREACHABLE, dtype=np.int16)
        self.places, self.every_place = np.tile(np.arange(self.n_nodes, dtype=np.intc), (2, 1))
        for thread in range(n_threads):
            trip = &self.trips[thread]
            trip.path, trip.n_nodes, trip.n_slabs = self.path, self.n_nodes, self.n_slabs
            trip.distances, trip.tour = &self.toured[0, 0], &self.all_nodes[0]
            trip.features, trip.signs, trip.profiles = self.features, self.signs, self.profiles
            allocate_trip(trip, self.memory)
        self.half_gains = node_rows(self.n_nodes, self.n_nodes)
        self.changed = np.empty(self.n_nodes, dtype=np.intc)
        self.is_changed = np.zeros(self.n_nodes, dtype=np.uint8)
        self.reaches = node_rows(N_COUNTS + 8 * self.n_slabs, self.n_nodes)
        self.bridge_weights = node_rows(n_threads, N_COUNTS + 8 * self.n_slabs)

    cdef double trace(self) except? -1 nogil:
        cdef double total = 0
        cdef int index
        for index in range(self.n_slabs * self.n_nodes):
            total += dot(self.signs[index // self.n_nodes], self.profiles[index],
                         self.profiles[index])
        return total

    cdef double path_magnitude(self) noexcept nogil:
        cdef double total = 0
        cdef int u
        for u in range(self.n_nodes):
            total += self.distance_sums[u] * self.distance_sums[u]
        return total

    cdef void sum_paths(self) noexcept nogil:
        cdef int slab, s, t
        cdef Quad total
        self.is_stale = True
        for slab in range(self.n_slabs):
            for t in range(self.n_nodes):
                total = zero()
                for s in range(self.n_nodes):
                    total = plus_scaled(total, finite(distances_from(self.paths, t)[s]),
                                        self.features[slab * self.n_nodes + s])
                self.profiles[slab * self.n_nodes + t] = total

    cdef void add_changes(self, Workspace* workspace, int slab, Quad* profiles) noexcept nogil:
        cdef const Quad* features = self.features + slab * self.n_nodes
        cdef Py_ssize_t index
        cdef Change change
        cdef int s, t, growth
        for index in range(workspace.edit.n_changes):
            change = workspace.edit.changes[index]
            s, t = change.source, change.target
            growth = finite(change.distance) - finite(distances_from(self.paths, s)[t])
            profiles[s] = plus_scaled(profiles[s], growth, features[t])
            profiles[t] = plus_scaled(profiles[t], growth, features[s])

    cdef double gain_of(self, Workspace* workspace) noexcept nogil:
        cdef double gain = 0
        cdef int slab, t
        for slab in range(self.n_slabs):
            memset(workspace.quads, 0, self.n_nodes * sizeof(Quad))
            self.add_changes(workspace, slab, workspace.quads)
            for t in range(self.n_nodes):
                gain += square_gain(self.signs[slab], self.profiles[slab * self.n_nodes + t],
                                    workspace.quads[t])
        return gain

    cdef void absorb(self, Workspace* workspace) noexcept nogil:
        cdef int slab
        if not self.is_stale:
            self.take_out_changes(workspace)
        for slab in range(self.n_slabs):
            self.add_changes(workspace, slab, self.profiles + slab * self.n_nodes)

    cdef void take_out_changes(self, Workspace* workspace) noexcept nogil:
        cdef int a, side, node, n_before = self.n_changed
        cdef Py_ssize_t index
        cdef Change change
        for index in range(workspace.edit.n_changes):
            change = workspace.edit.changes[index]
            if change.distance == distances_from(self.paths, change.source)[change.target]:
                continue
            for side in range(2):
                node = change.target if side else change.source
                if not self.is_changed[node]:
                    self.is_changed[node], self.changed[self.n_changed] = True, self.places[node]
                    self.n_changed += 1
        self.is_stale = ROWS_PER_CHANGE * (self.n_changed - 2) > self.n_nodes
        for a in range(0 if self.is_stale else self.n_nodes):
            if not self.is_changed[a]:
                add_shortcuts(self.trips, a, &self.changed[0] + n_before,
                              self.n_changed - n_before, -1, &self.half_gains[a, 0])

    cdef int prepare_insertions(self) except -1 nogil:
        cdef const int* tour = &self.all_nodes[0]
        cdef const int16_t* distances
        cdef int16_t* row
        cdef int place, u
        cdef int64_t n_targets = self.n_nodes if self.is_stale else ROWS_PER_CHANGE * self.n_changed
        if self.is_stale:
            self.order_as_tour()
        for u in range(self.n_nodes):
            if self.is_stale or self.is_changed[u]:
                distances, row = distances_from(self.paths, u), &self.toured[u, 0]
                for place in range(self.n_nodes):
                    row[place] = distances[tour[place]]
        self.state.list_components(&self.all_nodes[0])
        if self.paths.last[0] - self.paths.first[0] < self.n_nodes:
            self.sum_reaches()
        self.for_each_row(ADD, (n_targets + 1) * self.n_nodes * self.n_slabs)
        self.is_changed[:] = False
        self.n_changed, self.is_stale = 0, False
        return 0

    cdef int order_as_tour(self) except -1 nogil:
        """Follow each of `all_nodes` with the nearest that is left."""
        cdef int* nodes = &self.all_nodes[0]
        cdef const int16_t* distances
        cdef int place, other, nearest
        for place in range(1, self.n_nodes):
            distances, nearest = distances_from(self.paths, nodes[place - 1]), place
            for other in range(place + 1, self.n_nodes):
                if distances[nodes[nearest]] == 1:
                    break
                nearest = other if distances[nodes[other]] < distances[nodes[nearest]] else nearest
            nodes[place], nodes[nearest] = nodes[nearest], nodes[place]
            self.places[nodes[place]] = place
        return spend(self.monitor, <int64_t>self.n_nodes * self.n_nodes)

    cdef int sum_reaches(self) except -1 nogil:
        cdef int b, index, k, slab, t
        cdef double distance, squares = 0
        cdef Quad[2] sums
        for b in range(self.n_nodes):
            for slab in range(self.n_slabs):
                sums[0], sums[1], squares = zero(), zero(), 0
                for index in range(self.paths.first[b], self.paths.last[b]):
                    t = self.paths.members[index]
                    distance = distances_from(self.paths, b)[t]
                    sums[0] = plus(sums[0], self.profiles[slab * self.n_nodes + t])
                    sums[1] = plus_scaled(sums[1], distance, self.profiles[slab * self.n_nodes + t])
                    squares += distance * distance
                for k in range(8):
                    self.reaches[N_COUNTS + 8 * slab + k, b] = (<double*>sums)[k]
            self.reaches[0, b] = self.paths.last[b] - self.paths.first[b]
            self.reaches[1, b], self.reaches[2, b] = self.distance_sums[b], squares
            spend(self.monitor, 8 * <int64_t>self.n_nodes * self.n_slabs)
        return 0

    cdef void read_insertion_row(self, int u, int start, double* gains) noexcept nogil:
        cdef int v
        for v in range(start, self.n_nodes):
            gains[v] = self.half_gains[u, v] + self.half_gains[v, u]

    cdef void fill_insertion_row(self, int a, Workspace* workspace) noexcept nogil:
        cdef Py_ssize_t thread = workspace - self.workspaces
        cdef double* gains = &self.half_gains[a, 0]
        if self.is_stale or self.is_changed[a]:
            memset(gains, 0, self.n_nodes * sizeof(double))
            add_shortcuts(&self.trips[thread], a, &self.every_place[0], self.n_nodes, 1, gains)
        else:
            add_shortcuts(&self.trips[thread], a, &self.changed[0], self.n_changed, 1, gains)
        if self.paths.last[a] - self.paths.first[a] < self.n_nodes:
            self.fill_bridges(a, &self.bridge_weights[thread, 0], workspace.numbers)

    cdef void fill_bridges(self, int a, double* weights, double* row) noexcept nogil:
        """Each target that b reaches gains paths to all of a's component.

        Its profile grows by P[a] + (1 + D[b, t]) S, where S sums that component's features.
        """
        cdef int b, index, k, slab
        cdef const double* signs = <const double*>self.signs
        # What a profile gains at b itself, and for each step beyond.
        cdef Quad[2] growth
        weights[0] = weights[1] = weights[2] = 0
        for slab in range(self.n_slabs):
            growth[1] = zero()
            for index in range(self.paths.first[a], self.paths.last[a]):
                growth[1] = plus(
                    growth[1], self.features[slab * self.n_nodes + self.paths.members[index]])
            growth[0] = plus(self.profiles[slab * self.n_nodes + a], growth[1])
            weights[0] += dot(self.signs[slab], growth[0], growth[0])
            weights[1] += 2 * dot(self.signs[slab], growth[0], growth[1])
            weights[2] += dot(self.signs[slab], growth[1], growth[1])
            for k in range(8):
                weights[N_COUNTS + 8 * slab + k] = (
                    2 * signs[4 * slab + k % 4] * (<double*>growth)[k])
        combine(self.path, row, &self.kernel.zeros[0], 0, &self.reaches[0, 0],
                self.reaches.shape[1], weights, self.reaches.shape[0], 0, self.n_nodes)
        for b in range(self.n_nodes):
            if distances_from(self.paths, a)[b] == UNREACHABLE:
                self.half_gains[a, b] = row[b]
