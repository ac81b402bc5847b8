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


cdef int allocate_sweep(Sweep* sweep, list owner) except -1:
    cdef size_t n = sweep.n_nodes, width = 4 * sweep.n_slabs
    sweep.detours = <int16_t*>allocate(owner, padded(n), sizeof(int16_t))
    sweep.next_detours = <int16_t*>allocate(owner, padded(n), sizeof(int16_t))
    sweep.changed = <int*>allocate(owner, n, sizeof(int))
    sweep.at_detour = <Quad*>allocate(owner, sweep.n_slabs * n, sizeof(Quad))
    sweep.under_detour = <Quad*>allocate(owner, sweep.n_slabs * n, sizeof(Quad))
    sweep.losses = <double*>allocate(owner, (width + 1) * padded(n), sizeof(double))
    sweep.weights = <double*>allocate(owner, width, sizeof(double))
    sweep.by_saving = <double*>allocate(owner, padded(n), sizeof(double))
    sweep.gains = <double*>allocate(owner, padded(n), sizeof(double))
    return 0


cdef void add_shortcuts(
    Sweep* sweep, int a, const int* targets, int n_targets, double sign, double* gains
) noexcept nogil:
    cdef int index, k, s, t, span, n = sweep.n_nodes, width = 4 * sweep.n_slabs
    cdef const int16_t* from_a = sweep.distances + a * <size_t>padded(n)
    cdef const int16_t* from_t
    cdef const double* signs = <const double*>sweep.signs
    cdef const double* profile
    for s in range(padded(n)):
        sweep.detours[s], sweep.gains[s] = NO_DETOUR, 0
    memset(sweep.at_detour, 0, sweep.n_slabs * <size_t>n * sizeof(Quad))
    sweep.n_valid = 0
    for index in range(n_targets):
        t, span = sweep.tour[targets[index]], from_a[targets[index]]
        if span < 2 or span == UNREACHABLE:
            continue
        from_t = sweep.distances + t * <size_t>padded(n)
        move_sources(sweep, from_a, from_t, span)
        sum_losses(sweep, span - 1)
        for k in range(width):
            profile = <const double*>&sweep.profiles[k // 4 * <size_t>n + t]
            sweep.weights[k] = -2 * signs[k] * profile[k % 4]
        # Whole vectors, whose entries from `span` on are not read.
        combine(sweep.path, sweep.by_saving, sweep.losses + width * <size_t>padded(n), 0,
                sweep.losses, padded(n), sweep.weights, width, 0, (span + 7) & ~7)
        add_by_saving(sweep.path, sweep.gains, sweep.by_saving, from_t, <int16_t>span, n)
    for index in range(n):
        gains[sweep.tour[index]] += sign * sweep.gains[index]


cdef inline void move_sources(
    Sweep* sweep, const int16_t* from_a, const int16_t* from_t, int span
) noexcept nogil:
    """Bring `at_detour` to a new target."""
    cdef int index, slab, s, old, new, n = sweep.n_nodes
    cdef Quad* sums
    for index in range(find_detours(sweep.path, from_a, from_t, <int16_t>span, n, sweep.detours,
                                    sweep.next_detours, sweep.changed)):
        s = sweep.changed[index]
        old, new = sweep.detours[s], sweep.next_detours[s]
        s = sweep.tour[s]
        for slab in range(sweep.n_slabs):
            sums = sweep.at_detour + slab * <size_t>n
            if old != NO_DETOUR:
                sums[old] = minus(sums[old], sweep.features[slab * <size_t>n + s])
            if new != NO_DETOUR:
                sums[new] = plus(sums[new], sweep.features[slab * <size_t>n + s])
        sweep.n_valid = min(sweep.n_valid, n if old == NO_DETOUR else old,
                            n if new == NO_DETOUR else new)
    sweep.detours, sweep.next_detours = sweep.next_detours, sweep.detours


cdef inline void sum_losses(Sweep* sweep, int most_saved) noexcept nogil:
    cdef size_t n = sweep.n_nodes, stride = padded(n)
    cdef double* squares = sweep.losses + 4 * sweep.n_slabs * stride
    cdef double* row
    cdef Quad under, loss
    cdef int j, slab
    for slab in range(sweep.n_slabs):
        row = sweep.losses + 4 * slab * stride + sweep.n_valid
        under = sweep.under_detour[slab * n + sweep.n_valid]
        loss = Quad(row[0], row[stride], row[2 * stride], row[3 * stride])
        for j in range(sweep.n_valid + 1, most_saved + 1):
            under = plus(under, sweep.at_detour[slab * n + j - 1])
            sweep.under_detour[slab * n + j] = under
            loss, row = plus(loss, under), row + 1
            row[0], row[stride], row[2 * stride], row[3 * stride] = loss.a, loss.b, loss.c, loss.d
            squares[j] = dot(sweep.signs[slab], loss, loss) + (squares[j] if slab else 0)
    sweep.n_valid = max(sweep.n_valid, most_saved)
