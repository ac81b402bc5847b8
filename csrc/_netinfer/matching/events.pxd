# A queue of events, at most one per node, for a clock that never runs backward.
#
# It is a hierarchy of wheels. Times are written in base 64, and an event waits on the wheel of the
# highest digit in which its time differs from the clock's. Most events are moved or cancelled long
# before they are due, and both take constant time. Equal times are served in order of arrival, so
# ties are searched breadth first.

from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint64_t

from _netinfer.base.bits cimport highest_bit, lowest_bit
from _netinfer.base.memory cimport reserve
from _netinfer.matching.graph cimport NONE

cdef enum:
    DIGIT_BITS = 6
    N_SLOTS = 64
    N_WHEELS = 11
    MOST_UPCOMING = 1024


# Each slot has a ring of bookings, which starts at a booking that belongs to no node.
cdef struct Booking:
    int32_t previous, next
    int32_t arc  # it leaves the node


cdef struct EventQueue:
    int64_t now
    int64_t* times  # INT64_MAX for a node with no event
    Booking* bookings
    int32_t first_slot
    uint64_t used[N_WHEELS]  # a bit for each slot that may hold events
    # A ring of the nodes with events up to `horizon`, as a hint for prefetching.
    int32_t upcoming[MOST_UPCOMING]
    uint64_t n_upcoming
    int64_t horizon


cdef inline int open_queue(EventQueue* queue, list owner, int32_t n_nodes) except -1:
    cdef int32_t node, n_bookings = n_nodes + N_WHEELS * N_SLOTS
    queue.times = <int64_t*>reserve(owner, n_nodes, sizeof(int64_t))
    queue.bookings = <Booking*>reserve(owner, n_bookings, sizeof(Booking))
    queue.first_slot = n_nodes
    for node in range(n_nodes):
        queue.times[node] = INT64_MAX
    for node in range(n_nodes, n_bookings):
        queue.bookings[node].previous = queue.bookings[node].next = node
    return 0


cdef inline void link(EventQueue* queue, int32_t node) noexcept nogil:
    cdef int64_t time = queue.times[node]
    cdef unsigned int wheel = <unsigned int>highest_bit((time ^ queue.now) | 1) // DIGIT_BITS
    cdef int32_t digit = (time >> (wheel * DIGIT_BITS)) & (N_SLOTS - 1)
    cdef int32_t slot = queue.first_slot + wheel * N_SLOTS + digit
    cdef int32_t last = queue.bookings[slot].previous
    queue.bookings[node].previous, queue.bookings[node].next = last, slot
    queue.bookings[last].next = queue.bookings[slot].previous = node
    queue.used[wheel] |= <uint64_t>1 << digit


cdef inline void announce(EventQueue* queue, int32_t node, bint is_soon) noexcept nogil:
    queue.upcoming[queue.n_upcoming % MOST_UPCOMING] = node
    queue.n_upcoming += is_soon


cdef inline void cancel(EventQueue* queue, int32_t node) noexcept nogil:
    """Drop the event of `node`, if it has one."""
    cdef Booking* bookings = queue.bookings
    if queue.times[node] != INT64_MAX:
        queue.times[node] = INT64_MAX
        bookings[bookings[node].previous].next = bookings[node].next
        bookings[bookings[node].next].previous = bookings[node].previous


cdef inline void book(EventQueue* queue, int32_t node, int64_t time, int32_t arc) noexcept nogil:
    """Give `node` this event, unless it has one that is no later."""
    if time < queue.times[node]:
        cancel(queue, node)
        queue.times[node], queue.bookings[node].arc = time, arc
        link(queue, node)
        announce(queue, node, time <= max(queue.horizon, queue.now))


cdef inline int32_t advance(EventQueue* queue) noexcept nogil:
    """Move the clock to the next event, remove it, and return its node; NONE if there is none."""
    cdef int32_t node, slot, wheel = 0
    while wheel < N_WHEELS:
        if queue.used[wheel] == 0:
            wheel += 1
            continue
        slot = queue.first_slot + wheel * N_SLOTS + lowest_bit(queue.used[wheel])
        node = queue.bookings[slot].next
        if node == queue.bookings[slot].previous or wheel > 0:
            queue.used[wheel] &= queue.used[wheel] - 1
        if node == slot:
            continue
        if node == queue.bookings[slot].previous or wheel == 0:
            queue.now = queue.times[node]
            cancel(queue, node)
            return node
        spill(queue, slot, wheel)
        wheel = 0
    return NONE


cdef inline void spill(EventQueue* queue, int32_t slot, int wheel) noexcept nogil:
    """Move the clock to the first event in `slot`, which sends them all to finer wheels."""
    cdef int32_t following, first = queue.bookings[slot].next, node = first, count = 0
    queue.now = INT64_MAX
    while node != slot:
        queue.now = min(queue.now, queue.times[node])
        count += 1
        node = queue.bookings[node].next
    cdef bint is_news = count <= MOST_UPCOMING // 2 and queue.now > queue.horizon
    if is_news:
        queue.horizon = queue.now | ((<int64_t>1 << (wheel * DIGIT_BITS)) - 1)
    queue.bookings[slot].previous = queue.bookings[slot].next = slot
    node = first
    while node != slot:
        following = queue.bookings[node].next
        link(queue, node)
        announce(queue, node, is_news)
        node = following
