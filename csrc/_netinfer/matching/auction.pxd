from libc.stdint cimport int32_t, int64_t

from _netinfer.base.monitor cimport Monitor

cdef enum:
    LONGEST_SHORTLIST = 16


cdef struct Held:
    double cost
    int32_t partner


cdef struct Copy:
    Held* held
    int32_t n_held, n_spared
    int32_t lack


# The lowest prices so far, in order.
cdef struct Shortlist:
    int count, room
    double bar
    double prices[LONGEST_SHORTLIST]
    Held edges[LONGEST_SHORTLIST]


cdef inline void enlist(Shortlist* best, double price, double cost, int32_t partner) noexcept nogil:
    if not price < best.bar:
        return
    cdef int place = min(best.count, best.room - 1)
    best.count = place + 1
    while place > 0 and best.prices[place - 1] > price:
        best.prices[place], best.edges[place] = best.prices[place - 1], best.edges[place - 1]
        place -= 1
    best.prices[place], best.edges[place] = price, Held(cost, partner)
    if best.count == best.room:
        best.bar = best.prices[best.count - 1]


cdef class Auction:
    cdef list memory
    cdef const int32_t[:, ::1] degrees
    cdef const int32_t[::1] n_spare
    cdef const double[::1] penalties
    cdef double[:, ::1] duals
    cdef Copy* copies[2]
    cdef double* hidden
    # A ring of the copies that lack edges, all on the side that is bidding.
    cdef int32_t* queue
    cdef int32_t n_vertices, front, n_queued
    cdef double epsilon
    cdef Monitor monitor

    cdef int64_t read_row(self, int32_t vertex, const double* duals, Shortlist* best) noexcept nogil
