"""Coordinate ascent on the dual of the linear relaxation.

It looks for vertex duals under which nearly every vertex has its degree in negative edges. The
search is exact from any start, so nothing here affects the optimum, and single precision will do.

Vertices with similar edge counts share a slice, and move together in the lanes of a vector.
"""

import numpy as np

from _netinfer.matching.edges import count_ends

cimport cython
from libc.math cimport INFINITY, llrintf
from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t
from libc.string cimport memset

from _netinfer.base.bits cimport lowest_bit
from _netinfer.base.cpu cimport current_path
from _netinfer.base.memory cimport allocate, reserve
from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.matching.graph cimport LARGEST_START, quantize
from _netinfer.matching.ranks cimport Gap, select_gap

cdef extern from "matching/slices.h" nogil:
    enum: N_LANES

    ctypedef struct Rung:
        float costs[N_LANES]
        int32_t heads[N_LANES]

    ctypedef struct Lanes:
        Rung** slices
        float* shifts
        float* longest_steps
        int32_t* degrees

    ctypedef struct Tally:
        int32_t n_violations[N_LANES]

    float moved(float shift, float step, float below, float above)
    int step_slices(int path, Lanes lanes, int* slice, int last, float step, Tally* tally)

cdef enum:
    # Vertices with close numbers are often neighbours, so they are dealt out to so many slices.
    SLICES_PER_DEAL = 32
    SLICES_PER_CALL = 256

# Neighbours in one slice do not see each other move, and would oscillate if they went all the way.
cdef float CAUTIOUS_STEP = 0.75


# Where a vertex is among the lanes.
cdef struct Seat:
    Rung* next_rung  # NULL if its degree cannot be met, so that it stays as it is
    int32_t slot
    int32_t n_arcs


@cython.final
cdef class Ascent:
    """The ascent from these duals, over edges in any order."""

    cdef list memory
    cdef const int64_t[::1] start
    cdef Seat* seats
    cdef int32_t n_slices
    cdef Lanes lanes
    cdef int64_t* prices
    cdef Monitor monitor

    def __init__(self, edges, const int32_t[::1] degrees, const int64_t[::1] duals, double unit):
        cdef size_t n_slots = (degrees.shape[0] + N_LANES - 1) // N_LANES * N_LANES
        self.memory, self.monitor, self.start = [], Monitor(), duals
        self.n_slices = n_slots // N_LANES
        self.seats = <Seat*>allocate(self.memory, degrees.shape[0], sizeof(Seat))
        self.lanes.slices = <Rung**>allocate(self.memory, self.n_slices + 1, sizeof(Rung*))
        self.lanes.shifts = <float*>allocate(self.memory, n_slots, sizeof(float))
        self.lanes.longest_steps = <float*>allocate(self.memory, n_slots, sizeof(float))
        self.lanes.degrees = <int32_t*>allocate(self.memory, n_slots, sizeof(int32_t))
        self.choose_seats(edges[0], degrees)
        self.make_slices(degrees)
        self.fill_slices(edges[0], edges[1], 1 / unit)

    def sweep(self, float step):
        """Move each dual this share of the way to the middle of its best values.

        Returns how many were not at a best value.
        """
        cdef int first, last, missed, done = 0, path = current_path()
        cdef Rung** slices = self.lanes.slices
        cdef Tally tally
        memset(&tally, 0, sizeof(Tally))
        with nogil:
            while done < self.n_slices:
                first, last = done, min(done + SLICES_PER_CALL, self.n_slices)
                missed = step_slices(path, self.lanes, &done, last, step, &tally)
                while missed:
                    self.step_far((done - 1) * N_LANES + lowest_bit(missed), step, &tally)
                    missed &= missed - 1
                spend(self.monitor, 2 * N_LANES * (slices[done] - slices[first] + 2))
        return sum(tally.n_violations)

    def duals(self):
        """The duals so far, which are even."""
        cdef int64_t[::1] duals = np.empty(self.start.shape[0], dtype=np.int64)
        cdef int64_t dual
        cdef Py_ssize_t vertex
        for vertex in range(duals.shape[0]):
            dual = self.start[vertex] + llrintf(self.lanes.shifts[self.seats[vertex].slot])
            duals[vertex] = min(max(dual, -LARGEST_START), LARGEST_START) & ~1
        return np.asarray(duals)

    cdef int choose_seats(self, const int32_t[:, ::1] pairs, const int32_t[::1] degrees) except -1:
        """Sort the vertices by their number of arcs, and deal them out in that order."""
        cdef Seat* seats = self.seats
        cdef const int32_t[::1] counts = count_ends(degrees.shape[0], pairs)
        cdef int32_t vertex, count, place, first, width, longest = 0
        for vertex in range(degrees.shape[0]):
            seats[vertex].n_arcs = counts[vertex] if 0 <= degrees[vertex] <= counts[vertex] else 0
            longest = max(longest, seats[vertex].n_arcs)
        self.prices = <int64_t*>reserve(self.memory, 2 * longest, sizeof(int64_t))

        cdef int32_t[::1] n_shorter = np.zeros(longest + 2, dtype=np.int32)
        for vertex in range(degrees.shape[0]):
            n_shorter[seats[vertex].n_arcs + 1] += 1
        for count in range(longest):
            n_shorter[count + 1] += n_shorter[count]
        for vertex in range(degrees.shape[0]):
            place = n_shorter[seats[vertex].n_arcs]
            n_shorter[seats[vertex].n_arcs] += 1
            first = place // (N_LANES * SLICES_PER_DEAL) * SLICES_PER_DEAL
            place, width = place - first * N_LANES, min(SLICES_PER_DEAL, self.n_slices - first)
            seats[vertex].slot = (first + place % width) * N_LANES + place // width
        return 0

    cdef int make_slices(self, const int32_t[::1] degrees) except -1:
        """Give each slice as many empty rungs as its longest lane needs."""
        cdef int64_t[::1] starts = np.zeros(self.n_slices + 1, dtype=np.int64)
        cdef Py_ssize_t vertex, index
        cdef Seat* seat
        for vertex in range(degrees.shape[0]):
            index = self.seats[vertex].slot // N_LANES + 1
            starts[index] = max(starts[index], self.seats[vertex].n_arcs)
        for index in range(self.n_slices):
            starts[index + 1] += starts[index]
        cdef Rung* rungs = <Rung*>reserve(self.memory, starts[self.n_slices], sizeof(Rung))
        cdef Rung empty
        for index in range(N_LANES):
            empty.costs[index], empty.heads[index] = INFINITY, 0
        for index in range(starts[self.n_slices]):
            rungs[index] = empty
        for index in range(self.n_slices + 1):
            self.lanes.slices[index] = rungs + starts[index]
        for vertex in range(degrees.shape[0]):
            seat = &self.seats[vertex]
            if seat.n_arcs > 0:
                seat.next_rung = self.lanes.slices[seat.slot // N_LANES]
                self.lanes.degrees[seat.slot] = degrees[vertex]
                self.lanes.longest_steps[seat.slot] = INFINITY
        return 0

    cdef int fill_slices(
        self, const int32_t[:, ::1] pairs, const double[::1] costs, double per_unit
    ) except -1:
        cdef const int64_t[::1] duals = self.start
        cdef Py_ssize_t edge
        cdef Seat* one
        cdef Seat* other
        cdef float cost
        for edge in range(pairs.shape[0]):
            one, other = &self.seats[pairs[edge, 0]], &self.seats[pairs[edge, 1]]
            cost = quantize(costs[edge], per_unit) - duals[pairs[edge, 0]] - duals[pairs[edge, 1]]
            add_arc(one, other.slot, cost)
            add_arc(other, one.slot, cost)
            if one.slot // N_LANES == other.slot // N_LANES:
                self.lanes.longest_steps[one.slot] = CAUTIOUS_STEP
                self.lanes.longest_steps[other.slot] = CAUTIOUS_STEP
            spend(self.monitor, 8)
        return 0

    cdef void step_far(self, int32_t slot, float step, Tally* tally) noexcept nogil:
        """Move one dual that is many ranks from its best value."""
        cdef int32_t count = 0, lane = slot % N_LANES
        cdef const Rung* rung = self.lanes.slices[slot // N_LANES]
        cdef float* shifts = self.lanes.shifts
        cdef float shift = shifts[slot]
        while rung < self.lanes.slices[slot // N_LANES + 1] and rung.costs[lane] < INFINITY:
            self.prices[count] = <int64_t>(rung.costs[lane] - shift - shifts[rung.heads[lane]])
            count += 1
            rung += 1
        cdef Gap gap = select_gap(self.prices, count, self.lanes.degrees[slot])
        shifts[slot] = moved(
            shift,
            min(step, self.lanes.longest_steps[slot]),
            -INFINITY if gap.below == INT64_MIN else gap.below,
            INFINITY if gap.above == INT64_MAX else gap.above,
        )
        tally.n_violations[lane] += gap.below > 0 or gap.above < 0


cdef inline void add_arc(Seat* seat, int32_t head, float cost) noexcept nogil:
    if seat.next_rung != NULL:
        seat.next_rung.costs[seat.slot & (N_LANES - 1)] = cost
        seat.next_rung.heads[seat.slot & (N_LANES - 1)] = head
        seat.next_rung += 1
