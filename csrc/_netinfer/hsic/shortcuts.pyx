"""What `shortest_path` gains from the edges at one node that stay within its component.

Let the edge (a, b) take j steps off a's way to a target t. A source whose way to t through a is a
detour of d steps then saves j - d, if that is positive. So the sources' features, summed by detour,
give the change in t's profile for every j. Nearby targets share nearly all their detours, so the
sums carry over from one target to the next, along a tour of the graph.
"""

from libc.string cimport memset

from _netinfer.base.memory cimport allocate
from _netinfer.hsic.kernel cimport padded
from _netinfer.hsic.loops cimport combine
from _netinfer.paths.quad cimport dot, minus, plus
from _netinfer.paths.state cimport UNREACHABLE

cdef extern from "hsic/shortcuts.h" nogil:
    enum: NO_DETOUR
    int find_detours(int path, const int16_t* from_a, const int16_t* from_t, int16_t span,
                     int n_nodes, const int16_t* old, int16_t* detours, int* changed)
    void add_by_saving(int path, double* gains, const double* by_saving, const int16_t* from_t,
                       int16_t span, int n_nodes)


cdef int allocate_trip(Trip* trip, list owner) except -1:
    cdef size_t n = trip.n_nodes, width = 4 * trip.n_slabs
    trip.detours = <int16_t*>allocate(owner, padded(n), sizeof(int16_t))
    trip.next_detours = <int16_t*>allocate(owner, padded(n), sizeof(int16_t))
    trip.changed = <int*>allocate(owner, n, sizeof(int))
    trip.at_detour = <Quad*>allocate(owner, trip.n_slabs * n, sizeof(Quad))
    trip.under_detour = <Quad*>allocate(owner, trip.n_slabs * n, sizeof(Quad))
    trip.losses = <double*>allocate(owner, (width + 1) * padded(n), sizeof(double))
    trip.weights = <double*>allocate(owner, width, sizeof(double))
    trip.by_saving = <double*>allocate(owner, padded(n), sizeof(double))
    trip.gains = <double*>allocate(owner, padded(n), sizeof(double))
    return 0


cdef void add_shortcuts(
    Trip* trip, int a, const int* targets, int n_targets, double sign, double* gains
) noexcept nogil:
    cdef int index, k, s, t, span, n = trip.n_nodes, width = 4 * trip.n_slabs
    cdef const int16_t* from_a = trip.distances + a * <size_t>padded(n)
    cdef const int16_t* from_t
    cdef const double* signs = <const double*>trip.signs
    cdef const double* profile
    for s in range(padded(n)):
        trip.detours[s], trip.gains[s] = NO_DETOUR, 0
    memset(trip.at_detour, 0, trip.n_slabs * <size_t>n * sizeof(Quad))
    trip.n_valid = 0
    for index in range(n_targets):
        t, span = trip.tour[targets[index]], from_a[targets[index]]
        if span < 2 or span == UNREACHABLE:
            continue
        from_t = trip.distances + t * <size_t>padded(n)
        move_sources(trip, from_a, from_t, span)
        sum_losses(trip, span - 1)
        for k in range(width):
            profile = <const double*>&trip.profiles[k // 4 * <size_t>n + t]
            trip.weights[k] = -2 * signs[k] * profile[k % 4]
        # Whole vectors, whose entries from `span` on are not read.
        combine(trip.path, trip.by_saving, trip.losses + width * <size_t>padded(n), 0,
                trip.losses, padded(n), trip.weights, width, 0, (span + 7) & ~7)
        add_by_saving(trip.path, trip.gains, trip.by_saving, from_t, <int16_t>span, n)
    for index in range(n):
        gains[trip.tour[index]] += sign * trip.gains[index]


cdef inline void move_sources(
    Trip* trip, const int16_t* from_a, const int16_t* from_t, int span
) noexcept nogil:
    """Bring `at_detour` to a new target."""
    cdef int index, slab, s, old, new, n = trip.n_nodes
    cdef Quad* sums
    for index in range(find_detours(trip.path, from_a, from_t, <int16_t>span, n, trip.detours,
                                    trip.next_detours, trip.changed)):
        s = trip.changed[index]
        old, new = trip.detours[s], trip.next_detours[s]
        s = trip.tour[s]
        for slab in range(trip.n_slabs):
            sums = trip.at_detour + slab * <size_t>n
            if old != NO_DETOUR:
                sums[old] = minus(sums[old], trip.features[slab * <size_t>n + s])
            if new != NO_DETOUR:
                sums[new] = plus(sums[new], trip.features[slab * <size_t>n + s])
        trip.n_valid = min(trip.n_valid, n if old == NO_DETOUR else old,
                           n if new == NO_DETOUR else new)
    trip.detours, trip.next_detours = trip.next_detours, trip.detours


cdef inline void sum_losses(Trip* trip, int most_saved) noexcept nogil:
    cdef size_t n = trip.n_nodes, stride = padded(n)
    cdef double* squares = trip.losses + 4 * trip.n_slabs * stride
    cdef double* row
    cdef Quad under, loss
    cdef int j, slab
    for slab in range(trip.n_slabs):
        row = trip.losses + 4 * slab * stride + trip.n_valid
        under = trip.under_detour[slab * n + trip.n_valid]
        loss = Quad(row[0], row[stride], row[2 * stride], row[3 * stride])
        for j in range(trip.n_valid + 1, most_saved + 1):
            under = plus(under, trip.at_detour[slab * n + j - 1])
            trip.under_detour[slab * n + j] = under
            loss, row = plus(loss, under), row + 1
            row[0], row[stride], row[2 * stride], row[3 * stride] = loss.a, loss.b, loss.c, loss.d
            squares[j] = dot(trip.signs[slab], loss, loss) + (squares[j] if slab else 0)
    trip.n_valid = max(trip.n_valid, most_saved)
