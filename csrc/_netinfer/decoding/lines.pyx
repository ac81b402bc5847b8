"""Lines with a few bends, ten times as fast as `numpy.interp`."""

from libc.stdint cimport int64_t

import numpy as np

from _netinfer.base.cpu cimport current_path


cdef extern from "decoding/lines.h" nogil:
    enum: N_STRETCHES

    ctypedef struct Line:
        double knots[N_STRETCHES + 1]
        double bends[N_STRETCHES]

    void add_heights(int path, Line line, const double* values, Py_ssize_t count, double* totals)


def add_line(
    const double[::1] knots, const double[::1] bends, const double[::1] values, double[::1] totals
):
    """Add to `totals` the line at `values`. It has up to four `bends`, and one knot more.

    It is 0 up to the first knot and level after the last. At `knots[k]` its slope gains `bends[k]`.
    """
    cdef Line line
    cdef int k, path = current_path(), count = bends.shape[0]
    if count > N_STRETCHES or knots.shape[0] != count + 1 or values.shape[0] != totals.shape[0]:
        raise ValueError("The shapes do not fit.")
    for k in range(N_STRETCHES):
        line.knots[k], line.bends[k] = knots[min(k, count)], bends[k] if k < count else 0
    line.knots[N_STRETCHES] = knots[count]
    if values.shape[0]:
        with nogil:
            add_heights(path, line, &values[0], values.shape[0], &totals[0])


def sum_ramps(
    const double[:, :] values, const int64_t[::1] sources, const int64_t[::1] targets,
    const double[::1] lows, const double[::1] highs, const double[::1] offsets
):
    """For each row of `values`, the `offsets` plus some ramps.

    Ramp k adds to column `targets[k]` how far column `sources[k]`, up to `highs[k]`, is past
    `lows[k]`.
    """
    cdef double[:, ::1] sums = np.empty((values.shape[0], offsets.shape[0]))
    cdef Py_ssize_t row, at
    cdef double value
    with nogil:
        for row in range(values.shape[0]):
            for at in range(offsets.shape[0]):
                sums[row, at] = offsets[at]
            for at in range(sources.shape[0]):
                value = min(values[row, sources[at]], highs[at])
                sums[row, targets[at]] += max(value, lows[at]) - lows[at]
    return np.asarray(sums)
