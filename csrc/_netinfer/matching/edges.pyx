"""Lists of edges: int32 pairs, and their costs.

A list is in order if it has each edge once, its lower vertex first, and is sorted by that vertex
and then by the other. Only the spare vertex, which is the last, keeps its parallel edges.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from _netinfer.base.memory cimport allocate, reserve
from _netinfer.base.monitor cimport Monitor, spend


cdef struct LowerEnd:
    double cost
    int32_t vertex


ctypedef fused sparse_index:
    int32_t
    int64_t


def pairs_of_rows(const sparse_index[::1] starts, const sparse_index[::1] columns):
    """The row and column of each entry of a square CSR matrix. Raises ValueError if malformed."""
    cdef Py_ssize_t row, entry, n_rows = starts.shape[0] - 1, count = columns.shape[0]
    cdef int32_t[:, ::1] pairs = np.zeros((count + 1, 2), dtype=np.int32)
    cdef bint is_wrong = starts[0] != 0 or starts[n_rows] != count
    for row in range(n_rows):
        is_wrong |= starts[row] > starts[row + 1]
    # Marks where rows start, summed: a loop over each row would mispredict its end.
    for row in range(1, 0 if is_wrong else n_rows):
        pairs[starts[row], 0] += 1
    row = 0
    for entry in range(count):
        row += pairs[entry, 0]
        pairs[entry, 0], pairs[entry, 1] = row, columns[entry]
        is_wrong |= <size_t>columns[entry] >= <size_t>n_rows
    if is_wrong:
        raise ValueError("The sparse matrix is malformed: its indices do not fit its shape.")
    return np.asarray(pairs)[:count]


def count_ends(int32_t n_vertices, const int32_t[:, ::1] pairs):
    """How many of the pairs each vertex is in."""
    cdef int32_t[::1] counts = np.zeros(n_vertices, dtype=np.int32)
    cdef Py_ssize_t edge
    for edge in range(pairs.shape[0]):
        counts[pairs[edge, 0]] += 1
        counts[pairs[edge, 1]] += 1
    return np.asarray(counts)


def join_components(int32_t[::1] components, const int32_t[:, ::1] pairs):
    """Merge in place the components that the pairs join. Each goes by its lowest vertex.

    Pairs with the spare vertex, which is past the last, join nothing.
    """
    cdef Py_ssize_t edge
    cdef int32_t one, other
    for edge in range(pairs.shape[0]):
        if pairs[edge, 1] < components.shape[0]:
            one = find_root(&components[0], pairs[edge, 0])
            other = find_root(&components[0], pairs[edge, 1])
            components[max(one, other)] = min(one, other)
    for one in range(components.shape[0]):
        components[one] = components[components[one]]


cdef inline int32_t find_root(int32_t* parents, int32_t vertex) noexcept:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex


def edges_around(int32_t n_vertices, edges, vertices):
    """The edges that have an end among `vertices`."""
    cdef const int32_t[:, ::1] pairs = edges[0]
    cdef uint8_t[::1] is_wanted = np.zeros(n_vertices, dtype=np.uint8)
    cdef uint8_t[::1] is_kept = np.empty(pairs.shape[0], dtype=np.uint8)
    cdef Py_ssize_t edge
    np.asarray(is_wanted)[vertices] = True
    for edge in range(pairs.shape[0]):
        is_kept[edge] = is_wanted[pairs[edge, 0]] | is_wanted[pairs[edge, 1]]
    return edges_where(pairs, edges[1], np.asarray(is_kept).view(bool))


def edges_where(const int32_t[:, ::1] pairs, const double[::1] costs, is_kept):
    """The edges for which `is_kept` is true."""
    cdef const Py_ssize_t[::1] kept = is_kept.nonzero()[0]
    cdef int32_t[:, ::1] kept_pairs = np.empty((kept.shape[0], 2), dtype=np.int32)
    cdef double[::1] kept_costs = np.empty(kept.shape[0])
    cdef Py_ssize_t index
    for index in range(kept.shape[0]):
        memcpy(&kept_pairs[index, 0], &pairs[kept[index], 0], 2 * sizeof(int32_t))
        kept_costs[index] = costs[kept[index]]
    return np.asarray(kept_pairs), np.asarray(kept_costs)


def are_in_order(const int32_t[:, ::1] pairs, int32_t spare):
    """Whether the pairs are in order already."""
    cdef Py_ssize_t edge, n_edges = pairs.shape[0]
    if n_edges == 0:
        return True
    # Flat and without a branch, so that it is vectorised.
    cdef const int32_t* ends = &pairs[0, 0]
    cdef int32_t lower, upper, is_wrong = ends[0] >= ends[1]
    for edge in range(1, n_edges):
        lower, upper = ends[2 * edge], ends[2 * edge + 1]
        is_wrong |= (lower >= upper) | (lower < ends[2 * edge - 2]) | (
            (lower == ends[2 * edge - 2]) & (upper <= ends[2 * edge - 1]) & (upper != spare)
        )
    return not is_wrong


def put_in_order(int32_t n_vertices, list edge_lists):
    """One list from several of (int32 pairs, costs). Of repeats, the first is kept.

    A first list that is in order is only merged with the others, or returned as it is.
    """
    edge_lists = [edges for edges in edge_lists if len(edges[1])]
    count_within_limit(edge_lists)
    if not edge_lists or not are_in_order(edge_lists[0][0], n_vertices - 1):
        return sort_edges(n_vertices, edge_lists, keep_repeats=False)
    if len(edge_lists) == 1:
        return edge_lists[0]
    return merge(edge_lists[0], put_in_order(n_vertices, edge_lists[1:]), n_vertices - 1)


def sort_edges(int32_t n_vertices, list edge_lists, *, bint keep_repeats):
    """Two counting sorts, by the upper end and then by the lower. Loops are dropped."""
    cdef Py_ssize_t n_listed = count_within_limit(edge_lists)
    cdef list scratch = []
    cdef Monitor monitor = Monitor()
    cdef int32_t* bucket = <int32_t*>allocate(scratch, n_vertices + 2, sizeof(int32_t))
    cdef int32_t* cursor = <int32_t*>allocate(scratch, n_vertices + 1, sizeof(int32_t))
    cdef LowerEnd* ends = <LowerEnd*>reserve(scratch, n_listed, sizeof(LowerEnd))
    bucket_by_upper_end(n_vertices, edge_lists, bucket, ends, monitor)
    close_up(n_vertices, 0 if keep_repeats else n_vertices - 1, bucket, ends, cursor, monitor)

    cdef int32_t[:, ::1] pairs = np.empty((bucket[n_vertices], 2), dtype=np.int32)
    cdef double[::1] costs = np.empty(bucket[n_vertices])
    cdef int32_t upper, lower, entry, edge
    for lower in range(n_vertices):
        cursor[lower + 1] += cursor[lower]
    for upper in range(n_vertices):
        for entry in range(bucket[upper], bucket[upper + 1]):
            lower = ends[entry].vertex
            edge = cursor[lower]
            cursor[lower] += 1
            pairs[edge, 0], pairs[edge, 1], costs[edge] = lower, upper, ends[entry].cost
        spend(monitor, 8 * (bucket[upper + 1] - bucket[upper]))
    return np.asarray(pairs), np.asarray(costs)


cdef Py_ssize_t count_within_limit(list edge_lists) except -1:
    n_listed = sum([len(costs) for _, costs in edge_lists])
    if n_listed >= 2**30:
        raise ValueError(f"{n_listed:,} candidate edges are too many: the limit is 2**30.")
    return n_listed


cdef inline int64_t key_of(const int32_t[:, ::1] pairs, Py_ssize_t edge) noexcept:
    return <int64_t>pairs[edge, 0] << 32 | pairs[edge, 1]


cdef tuple merge(first, second, int32_t spare):
    cdef const int32_t[:, ::1] old_pairs = first[0], new_pairs = second[0]
    cdef const double[::1] old_costs = first[1], new_costs = second[1]
    cdef int32_t[:, ::1] pairs = np.empty((len(old_costs) + len(new_costs), 2), dtype=np.int32)
    cdef double[::1] costs = np.empty(pairs.shape[0])
    cdef Monitor monitor = Monitor()
    cdef Py_ssize_t old = 0, new, count = 0
    cdef int64_t key
    for new in range(new_pairs.shape[0] + 1):
        key = key_of(new_pairs, new) if new < new_pairs.shape[0] else <int64_t>spare << 32
        while old < old_pairs.shape[0] and key_of(old_pairs, old) <= key:
            pairs[count, 0], pairs[count, 1] = old_pairs[old, 0], old_pairs[old, 1]
            costs[count] = old_costs[old]
            old, count = old + 1, count + 1
        if new < new_pairs.shape[0] and (
            old == 0 or key_of(old_pairs, old - 1) != key or new_pairs[new, 1] == spare
        ):
            pairs[count, 0], pairs[count, 1] = new_pairs[new, 0], new_pairs[new, 1]
            costs[count] = new_costs[new]
            count += 1
        spend(monitor, 16)
    return np.asarray(pairs)[:count], np.asarray(costs)[:count]


cdef int bucket_by_upper_end(
    int32_t n_vertices, list edge_lists, int32_t* bucket, LowerEnd* ends, Monitor monitor
) except -1:
    """Put the edges whose upper end is v in ends[bucket[v]:bucket[v + 1]]."""
    cdef const int32_t[:, ::1] pairs
    cdef const double[::1] costs
    cdef Py_ssize_t edge
    cdef int32_t upper, lower
    for pairs, _ in edge_lists:
        for edge in range(pairs.shape[0]):
            bucket[max(pairs[edge, 0], pairs[edge, 1]) + 2] += 1
    for upper in range(n_vertices):
        bucket[upper + 2] += bucket[upper + 1]
    for pairs, costs in edge_lists:
        for edge in range(pairs.shape[0]):
            upper = max(pairs[edge, 0], pairs[edge, 1])
            lower = pairs[edge, 0] ^ pairs[edge, 1] ^ upper
            ends[bucket[upper + 1]] = LowerEnd(costs[edge], lower)
            bucket[upper + 1] += 1
            spend(monitor, 4)
    return 0


cdef int close_up(
    int32_t n_vertices, int32_t first_parallel, int32_t* bucket, LowerEnd* ends, int32_t* counts,
    Monitor monitor
) except -1:
    """Drop the loops, and the repeats in the buckets before `first_parallel`.

    counts[v + 1] becomes the number of edges left whose lower end is v.
    """
    cdef int32_t[::1] last_upper = np.zeros(n_vertices, dtype=np.int32)
    cdef int32_t upper, lower, entry, first = 0, kept = 0
    cdef bint is_new
    for upper in range(n_vertices):
        for entry in range(first, bucket[upper + 1]):
            lower = ends[entry].vertex
            is_new = ((last_upper[lower] != upper) | (upper >= first_parallel)) & (lower != upper)
            last_upper[lower] = upper
            ends[kept] = ends[entry]
            kept += is_new
            counts[lower + 1] += is_new
        spend(monitor, 4 * (bucket[upper + 1] - first))
        first, bucket[upper + 1] = bucket[upper + 1], kept
    return 0
