from libc.stdint cimport int16_t

from _netinfer.paths.quad cimport Quad


# One thread's way through the targets of a node, in the order of a tour of the graph.
cdef struct Trip:
    int path, n_nodes, n_slabs
    # Each node's padded row of distances, to the nodes in that order.
    const int16_t* distances
    const int* tour
    # As in `PathScorer`, and the profiles likewise.
    const Quad* features
    const Quad* signs
    const Quad* profiles
    # By place in the tour: each source's detour to the last target, and room for those to the next.
    int16_t* detours
    int16_t* next_detours
    int* changed
    # [slab, j]: the sum of the features of the sources whose detour is j, and is under j.
    Quad* at_detour
    Quad* under_detour
    # [feature, j]: what the profile loses if a saves j steps. The square of that follows.
    double* losses
    # `under_detour` and `losses` are up to date for j <= n_valid.
    int n_valid
    double* weights
    double* by_saving
    double* gains
    char[128] keeps_threads_off_one_cache_line


cdef int allocate_trip(Trip* trip, list owner) except -1
# Add to each gains[b] `sign` times what the edge (a, b) gains from the targets that are nearer b.
# `targets` holds places in the tour.
cdef void add_shortcuts(
    Trip* trip, int a, const int* targets, int n_targets, double sign, double* gains
) noexcept nogil
