from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t


# The values of rank r and r + 1 in a list. Past its ends, they are INT64_MIN and INT64_MAX.
cdef struct Gap:
    int64_t below, above


cdef inline Gap select_gap(int64_t* values, int32_t count, int32_t rank) noexcept nogil:
    """Quickselect without branches. `values` has room for twice `count`, and is spoilt."""
    cdef int64_t* larger = values + count
    cdef int64_t pivot, value
    cdef int32_t index, n_smaller, n_larger
    cdef unsigned int draw = 1
    cdef Gap gap = Gap(INT64_MIN, INT64_MAX)
    while count > 0:
        draw = draw * 1664525u + 1013904223u
        pivot = values[(<int64_t>draw * count) >> 32]
        n_smaller = n_larger = 0
        for index in range(count):
            value = values[index]
            values[n_smaller] = larger[n_larger] = value
            n_smaller += value < pivot
            n_larger += value > pivot
        if rank <= n_smaller:
            gap.above, count = pivot, n_smaller
        elif rank < count - n_larger:
            return Gap(pivot, pivot)
        else:
            gap.below = pivot
            rank -= count - n_larger
            values, larger, count = larger, values, n_larger
    return gap
