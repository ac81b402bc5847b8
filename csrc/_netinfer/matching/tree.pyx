"""A k-d tree whose leaves are laid out for the vector filter."""

from libc.math cimport INFINITY, frexp, ldexp, lrint
from libc.stdint cimport int64_t
from libc.string cimport memcpy

import numpy as np

from _netinfer.base.memory cimport allocate
from _netinfer.base.monitor cimport Monitor, spend

cdef enum:
    SAMPLE_SIZE = 48
    SHORTEST_RUN = 4
    # From so many numbers on, the filter starts with dot products.
    WIDE = 40


cdef struct Keyed:
    double key
    int32_t row


cdef class PointTree:
    """Points whose cost is `squared distance + spreads[u] + spreads[v]`, or the root of that.

    The distance is in the `norm` of order 1, 2 or infinity. Codes need that of order 2.
    `on_sphere` turns that root, a chord of the unit sphere, into its arc.
    A point ends with a code for each column of `beside_blank`, which is negative for a blank.
    Unequal codes add their `mismatch` to the square, which the square of their difference exceeds.
    A blank adds the other point's `beside_blank`.
    The points come sorted by their `cells`, and each cell keeps its positions.
    """

    def __init__(
        self, const double[:, ::1] points, cells, spreads, mismatch, beside_blank,
        double norm, bint take_root, bint on_sphere
    ):
        cdef list scratch = []
        cdef Monitor monitor = Monitor()
        cdef int32_t position
        self.memory = []
        self.n_points, self.n_features = points.shape[0], points.shape[1]
        self.n_numbers = self.n_features - beside_blank.shape[1]
        has_blanks = (np.asarray(points)[:, self.n_numbers:] < 0).any(axis=0)
        self.mismatch = mismatch
        self.least_mismatch = np.where(has_blanks, beside_blank.min(axis=0), mismatch)
        self.n_leaves = (self.n_points + LEAF_SIZE - 1) // LEAF_SIZE
        self.cells, self.take_root, self.on_sphere = cells, take_root, on_sphere
        self.norm = {1: CITYBLOCK, 2: EUCLIDEAN, INFINITY: CHEBYSHEV}[norm]
        cdef size_t width = self.n_features
        self.points = <double*>allocate(self.memory, self.n_points * width, sizeof(double))
        self.boxes = <double*>allocate(self.memory, 4 * self.n_leaves * width, sizeof(double))

        cdef Keyed* entries = <Keyed*>allocate(scratch, self.n_points, sizeof(Keyed))
        for position in range(self.n_points):
            entries[position].row = position
        with nogil:
            build(self, Branch(0, 0, self.n_leaves), &points[0, 0], entries, monitor)
        cdef int64_t[::1] order = np.empty(self.n_points, dtype=np.int64)
        for position in range(self.n_points):
            order[position] = entries[position].row
        self.order = np.asarray(order)
        self.beside_blank = beside_blank[self.order]

        cdef double[::1] ordered_spreads
        if spreads is not None:
            ordered_spreads = spreads[self.order]
            self.memory.append(ordered_spreads)
            self.spreads = &ordered_spreads[0]
        # A median, so that an outlier does not cost the other points their precision.
        sample = np.sort(np.asarray(points)[::self.n_points // SAMPLE_SIZE + 1], axis=0)
        fill_panels(self, sample[len(sample) // 2], monitor)
        if self.n_numbers >= WIDE and self.norm == EUCLIDEAN:
            fill_directions(self, monitor)

    @property
    def largest_cost(self):
        """A bound on the cost of any pair."""
        cdef double square = squared_distance(
            self.norm, self.boxes, self.boxes + self.n_features, self.n_numbers
        ) + np.sum(self.mismatch)
        cdef double spread = 0
        cdef int32_t position
        if self.spreads != NULL:
            for position in range(self.n_points):
                spread = max(spread, self.spreads[position])
        if self.on_sphere:
            return 2 * sqrt(square)
        return sqrt(square + 2 * spread) if self.take_root else square + 2 * spread

    def costs(self, const int32_t[:, ::1] pairs):
        """The cost of each pair of positions."""
        cdef double[::1] costs = np.empty(pairs.shape[0])
        cdef Monitor monitor = Monitor()
        cdef Py_ssize_t index
        cdef int32_t first, second
        cdef double square
        with nogil:
            for index in range(pairs.shape[0]):
                first, second = pairs[index, 0], pairs[index, 1]
                square = squared_distance(
                    self.norm, point_at(self, first), point_at(self, second), self.n_numbers
                )
                costs[index] = cost_from_square(self, first, second, square)
                spend(monitor, 16 + self.n_features)
        return np.asarray(costs)


cdef int build(
    PointTree tree, Branch branch, const double* points, Keyed* entries, Monitor monitor
) except -1 nogil:
    cdef int32_t first = branch.first * LEAF_SIZE
    cdef int32_t last = min(branch.last * LEAF_SIZE, tree.n_points)
    cdef size_t width = tree.n_features
    cdef double* box = box_of(tree, branch)
    cdef int32_t position, cut = upper_half(branch).first * LEAF_SIZE
    if branch.last - branch.first == 1:
        arrange(tree, points, entries, first, last, box)
        clear_box(box, width)
        for position in range(first, last):
            memcpy(
                point_at(tree, position),
                points + entries[position].row * width,
                width * sizeof(double),
            )
            widen_box(box, point_at(tree, position), width)
        return spend(monitor, 4 * LEAF_SIZE * width)

    split(tree, points, entries, first, last, cut, box)
    spend(monitor, 32 * <int64_t>(last - first))
    build(tree, lower_half(branch), points, entries, monitor)
    build(tree, upper_half(branch), points, entries, monitor)
    memcpy(box, box_of(tree, lower_half(branch)), 2 * width * sizeof(double))
    widen_box(box, box_of(tree, upper_half(branch)), width)
    widen_box(box, box_of(tree, upper_half(branch)) + width, width)
    return 0


cdef void arrange(
    PointTree tree, const double* points, Keyed* entries, int32_t first, int32_t last,
    double* scratch
) noexcept nogil:
    """Keep near points together within a leaf too, down to the runs that thinning takes for one."""
    cdef int32_t cut = (first + last) // 2
    if last - first > SHORTEST_RUN:
        split(tree, points, entries, first, last, cut, scratch)
        arrange(tree, points, entries, first, cut, scratch)
        arrange(tree, points, entries, cut, last, scratch)


cdef void split(
    PointTree tree, const double* points, Keyed* entries, int32_t first, int32_t last, int32_t cut,
    double* scratch
) noexcept nogil:
    """Part the points at `cut` by their widest feature. Only the cell there is rearranged."""
    while tree.cells[first] != tree.cells[cut]:
        first += 1
    while tree.cells[last - 1] != tree.cells[cut]:
        last -= 1
    cdef size_t feature = widest_feature(tree, points, entries + first, last - first, scratch)
    cdef int32_t position
    for position in range(first, last):
        entries[position].key = points[entries[position].row * <size_t>tree.n_features + feature]
    partition(entries, first, last, cut)


cdef int32_t widest_feature(
    PointTree tree, const double* points, const Keyed* entries, int64_t count, double* variation
) noexcept nogil:
    """The feature that varies most in a sample. `variation` is scratch space."""
    cdef size_t feature, widest = 0, width = tree.n_features
    cdef const double* point
    cdef const double* previous = points + entries[count - 1].row * width
    cdef int32_t step, size = min(count, <int64_t>SAMPLE_SIZE)
    for feature in range(width):
        variation[feature] = 0
    for step in range(size):
        # Neighbouring entries may be sorted. A prime stride above the size jumps, and misses none.
        point = points + entries[(step * 67 % size) * count // size].row * width
        for feature in range(<size_t>tree.n_numbers):
            variation[feature] += (point[feature] - previous[feature]) ** 2
        for feature in range(<size_t>tree.n_numbers, width):
            variation[feature] += 2 * (point[feature] != previous[feature])
        previous = point
    for feature in range(width):
        if variation[feature] > variation[widest]:
            widest = feature
    return widest


cdef void partition(Keyed* entries, int32_t first, int32_t last, int32_t cut) noexcept nogil:
    """Reorder first:last so that no key before `cut` exceeds a key from `cut` on."""
    cdef unsigned int draw = first
    cdef int32_t boundary
    cdef double pivot
    while first < cut < last:
        draw = draw * 1664525u + 1013904223u
        pivot = entries[first + ((<int64_t>draw * (last - first)) >> 32)].key
        boundary = move_to_front(entries, first, last, pivot, False)
        if boundary == first:
            first = move_to_front(entries, first, last, pivot, True)
        elif cut <= boundary:
            last = boundary
        else:
            first = boundary


cdef inline int32_t move_to_front(
    Keyed* entries, int32_t first, int32_t last, double pivot, bint equal_too
) noexcept nogil:
    """Gather the keys below `pivot` without branching, and return where they end."""
    cdef int32_t position, boundary = first
    cdef Keyed entry
    for position in range(first, last):
        entry = entries[position]
        entries[position] = entries[boundary]
        entries[boundary] = entry
        boundary += entry.key <= pivot if equal_too else entry.key < pivot
    return boundary


cdef int fill_panels(PointTree tree, const double[::1] centre, Monitor monitor) except -1:
    cdef size_t leaf, feature, lane, position, width = tree.n_features
    cdef double value, square, extent = 0
    cdef int exponent
    cdef float* panel
    cdef float* box
    for feature in range(width):
        extent = max(extent, tree.boxes[width + feature] - tree.boxes[feature])
    frexp(extent, &exponent)
    tree.scale = ldexp(1, -exponent)
    tree.panels = <float*>allocate(tree.memory, tree.n_leaves * width * LEAF_SIZE, sizeof(float))
    tree.panel_boxes = <float*>allocate(tree.memory, tree.n_leaves * width * 2, sizeof(float))
    tree.lengths = <float*>allocate(tree.memory, tree.n_leaves * LEAF_SIZE, sizeof(float))
    tree.scaled_mismatch = <float*>allocate(tree.memory, width, sizeof(float))
    for feature in range(width - tree.n_numbers):
        tree.scaled_mismatch[feature] = <float>(tree.least_mismatch[feature] * tree.scale**2)
    for position in range(<size_t>tree.n_points):
        leaf, lane = position // LEAF_SIZE, position % LEAF_SIZE
        panel = tree.panels + leaf * width * LEAF_SIZE + lane
        box = tree.panel_boxes + leaf * width * 2
        for feature in range(width):
            value = (point_at(tree, position)[feature] - centre[feature]) * tree.scale
            panel[feature * LEAF_SIZE] = <float>value
            if lane == 0:
                box[feature] = box[width + feature] = <float>value
            box[feature] = min(box[feature], <float>value)
            box[width + feature] = max(box[width + feature], <float>value)
        square = squared_distance(tree.norm, point_at(tree, position), &centre[0], tree.n_numbers)
        tree.lengths[position] = <float>(sqrt(square) * tree.scale)
        spend(monitor, 8 * width)
    return 0


cdef int fill_directions(PointTree tree, Monitor monitor) except -1:
    """Stretch each point of the panels to one length, and round it. See `filter.h`."""
    cdef size_t leaf, feature, lane, n_pairs = (tree.n_numbers + 1) // 2
    cdef float stretches[LEAF_SIZE]
    cdef float errors[LEAF_SIZE]
    cdef float value, largest = 0
    cdef const float* values
    cdef int16_t* rounded
    tree.directions = <int16_t*>allocate(
        tree.memory, tree.n_leaves * n_pairs * 2 * LEAF_SIZE, sizeof(int16_t)
    )
    for leaf in range(<size_t>tree.n_leaves):
        for lane in range(LEAF_SIZE):
            value, errors[lane] = tree.lengths[leaf * LEAF_SIZE + lane], 0
            # A shorter point is as good as at the centre, given the scan's padding.
            stretches[lane] = WHOLE_LENGTH / value if value > 2.0**-100 else 0
        for feature in range(<size_t>tree.n_numbers):
            values = tree.panels + (leaf * tree.n_features + feature) * LEAF_SIZE
            rounded = tree.directions + (leaf * n_pairs + feature // 2) * 2 * LEAF_SIZE
            for lane in range(LEAF_SIZE):
                value = values[lane] * stretches[lane]
                rounded[2 * lane + feature % 2] = <int16_t>lrint(value)
                errors[lane] += (value - rounded[2 * lane + feature % 2]) ** 2
        for lane in range(LEAF_SIZE):
            largest = max(largest, errors[lane])
        spend(monitor, 4 * LEAF_SIZE * tree.n_numbers)
    # Either direction may be off by the root of that. The rest covers single precision.
    tree.cosine_error = <float>(2.5 * sqrt(largest) / WHOLE_LENGTH + 2.0**-18)
    return 0
