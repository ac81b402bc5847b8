from libc.math cimport asin, sqrt
from libc.stdint cimport int16_t, int32_t, int64_t

cdef extern from "matching/filter.h":
    enum:
        LEAF_SIZE
        WHOLE_LENGTH

cdef extern from "matching/distance.h" nogil:
    enum:
        CHEBYSHEV
        CITYBLOCK
        EUCLIDEAN
    double squared_distance(int norm, const double* first, const double* second, int n_features)
    void squared_distances(
        int path, int norm, const double* points, size_t stride, int n_features,
        const int32_t* rows, const int32_t* columns, int count, double* squares
    )
    double gap_along(const double* first, const double* second, int stride)
    double squared_gap(
        int norm, const double* first, const double* second, int stride, int n_features
    )


# A branch of the tree holds the leaves first:last. Branches are numbered in depth-first order.
cdef struct Branch:
    int32_t number, first, last


cdef class PointTree:
    cdef list memory
    # The features are numbers, and then codes of categories.
    cdef int32_t n_points, n_features, n_numbers, n_leaves
    cdef int norm
    cdef bint take_root, on_sphere
    # The original row of each point. Everything else is in this order, LEAF_SIZE to a leaf.
    cdef readonly object order
    cdef const int64_t[::1] cells
    cdef double* points
    cdef double* spreads
    # For each point and category, what it adds to a pair with a blank. For each category, what
    # it adds to unequal levels, and the least that it adds to a pair whose codes differ.
    cdef const double[:, ::1] beside_blank
    cdef const double[::1] mismatch, least_mismatch
    # For each branch, its lower corner and then its upper corner.
    cdef double* boxes
    # For each leaf, in single precision: (point - centre) * scale, by feature, and its box.
    cdef double scale
    cdef float* panels
    cdef float* panel_boxes
    # For each point, the length of that scaled vector, on which its rounding error depends.
    cdef float* lengths
    cdef float* scaled_mismatch
    # For wide points, their directions as whole numbers, and the most by which a cosine errs.
    cdef int16_t* directions
    cdef float cosine_error


cdef inline Branch lower_half(Branch branch) noexcept nogil:
    return Branch(branch.number + 1, branch.first, (branch.first + branch.last) >> 1)


cdef inline Branch upper_half(Branch branch) noexcept nogil:
    cdef int32_t middle = (branch.first + branch.last) >> 1
    return Branch(branch.number + 2 * (middle - branch.first), middle, branch.last)


cdef inline double* box_of(PointTree tree, Branch branch) noexcept nogil:
    return tree.boxes + 2 * <size_t>branch.number * tree.n_features


cdef inline double* point_at(PointTree tree, size_t position) noexcept nogil:
    return tree.points + position * tree.n_features


cdef inline double cost_from_square(
    PointTree tree, int32_t first, int32_t second, double square
) noexcept nogil:
    """The cost of a pair, from the squared distance between its numbers."""
    cdef int32_t category
    cdef double one, other
    for category in range(tree.n_features - tree.n_numbers):
        one = point_at(tree, first)[tree.n_numbers + category]
        other = point_at(tree, second)[tree.n_numbers + category]
        if one < 0 or other < 0:
            square += tree.beside_blank[second if one < 0 else first, category]
        else:
            square += tree.mismatch[category] * (one != other)
    if tree.spreads != NULL:
        square += tree.spreads[first] + tree.spreads[second]
    if not tree.take_root:
        return square
    cdef double chord = sqrt(square)
    # The tree prunes by chords, so not even rounding may make an arc the shorter.
    return max(chord, 2 * asin(min(chord / 2, 1))) if tree.on_sphere else chord


cdef inline double least_square(
    PointTree tree, const double* first, const double* second
) noexcept nogil:
    """A bound on the squared distance between any points in two boxes."""
    cdef double square = squared_gap(tree.norm, first, second, tree.n_features, tree.n_numbers)
    cdef int32_t feature
    for feature in range(tree.n_numbers, tree.n_features):
        if gap_along(first + feature, second + feature, tree.n_features) > 0:
            square += tree.least_mismatch[feature - tree.n_numbers]
    return square


cdef inline void clear_box(double* box, int32_t n_features) noexcept nogil:
    cdef int32_t feature
    for feature in range(n_features):
        box[feature], box[n_features + feature] = 1e308, -1e308


cdef inline void widen_box(double* box, const double* point, int32_t n_features) noexcept nogil:
    cdef int32_t feature
    for feature in range(n_features):
        box[feature] = min(box[feature], point[feature])
        box[n_features + feature] = max(box[n_features + feature], point[feature])
