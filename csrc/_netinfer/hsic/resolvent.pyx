"""Rational functions of the normalised Laplacian N, under rank-one updates of their resolvents.

A term is (I + s N)⁻¹ = S G S, where S² = diag(max(degree, 1)) and G = (S² + s Lap)⁻¹. A move
changes S and G⁻¹ only at its ends, so Woodbury's identity gives its gain from 2 × 2 blocks of K, G,
K S G and G S K S G. For each term, scoring a pair is O(1), and a move O(n²).
"""

import numpy as np

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t

from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.hsic.kernel cimport Kernel
from _netinfer.hsic.loops cimport combine
from _netinfer.hsic.scorer cimport Scorer, rounding

ctypedef double complex complex_t

ctypedef fused number:
    double
    complex_t


cdef inline double mass_of(double degree) noexcept nogil:
    return max(degree, 1.0)


@cython.final
cdef class ResolventScorer(Scorer):
    """L is the real part of the sum of weight * (I + smoothing * N)⁻¹ over the terms."""

    cdef Py_ssize_t n_terms, term_size
    cdef bint is_complex
    cdef double amplification
    cdef double[:, ::1] gram, turned
    # By node: how much the move in `direction` would add to S² and to S.
    cdef double[::1] growths, stretches
    # By term: G, K S G and G S K S G. These and the next three hold real or complex numbers.
    cdef object tables
    cdef double[::1] cells, weights, smoothings, vectors

    def __init__(self, Kernel kernel, Monitor monitor, weights, smoothings, double amplification):
        """Rounding errors grow by about `amplification`."""
        super().__init__(kernel, monitor)
        n, dtype = self.n_nodes, smoothings.dtype
        self.n_terms, self.term_size = len(weights), 3 * <Py_ssize_t>n * n
        self.is_complex, self.amplification = dtype.kind == "c", amplification
        self.gram, self.tables = kernel.to_array(), np.empty((self.n_terms, 3, n, n), dtype)
        self.cells = self.tables.ravel().view(float)
        self.weights, self.smoothings = weights.view(float), smoothings.view(float)
        self.vectors = np.empty(3 * n, dtype).view(float)
        self.growths, self.stretches = np.empty((2, n))
        self.turned = np.empty((2, 2 * n))
        self.moves_between_rebuilds = max(64, n // 4)
        self.tables[:, 0], self.tables[:, 1:] = np.eye(n), self.gram

    cdef double trace(self) except? -1 nogil:
        with gil:
            roots = np.sqrt(np.maximum(self.degrees[:self.n_nodes], 1))
            weights = np.asarray(self.weights).view(self.tables.dtype)
            return (weights @ self.tables[:, 1].diagonal(0, 1, 2) @ roots).real

    cdef double score_pair(self, int u, int v, int direction) except? -1 nogil:
        cdef double gain
        self.score_run(u, v, v + 1, direction, &gain)
        return gain

    cdef int score_row(self, int u, int start, int direction, double* gains) except -1 nogil:
        self.score_run(u, start, self.n_nodes, direction, gains + start)
        return spend(self.monitor, 64 * self.n_nodes * self.n_terms)

    cdef void score_run(self, int u, int start, int stop, int direction,
                        double* gains) noexcept nogil:
        cdef int v
        self.foresee(u, direction)
        for v in range(start, stop):
            self.foresee(v, direction)
            gains[v - start] = 0
        if self.is_complex:
            add_gains(self, <complex_t*>&self.cells[0], u, start, stop, direction, gains)
        else:
            add_gains(self, &self.cells[0], u, start, stop, direction, gains)

    cdef inline void foresee(self, int u, int direction) noexcept nogil:
        cdef double before = mass_of(self.degrees[u]), after = mass_of(self.degrees[u] + direction)
        self.growths[u], self.stretches[u] = after - before, sqrt(after) - sqrt(before)

    cdef double tolerance(self, double gain) noexcept nogil:
        return rounding(8 * self.kernel.magnitude * self.n_nodes * self.amplification)

    cdef int update(self, int u, int v, int direction) except -1 nogil:
        self.foresee(u, -direction)
        self.foresee(v, -direction)
        if self.is_complex:
            return follow_move(self, <complex_t*>&self.cells[0], u, v, direction)
        return follow_move(self, &self.cells[0], u, v, direction)

    cdef int rebuild(self) except -1 nogil:
        with gil:
            self.invert()
        return 0

    cdef invert(self):
        cdef int[::1] neighbors = np.empty(self.n_nodes, dtype=np.intc)
        cdef int u
        laplacian = np.diag(self.degrees[:self.n_nodes])
        mass = np.maximum(laplacian.diagonal(), 1)
        for u in range(self.n_nodes):
            laplacian[u, neighbors[:self.edges.partners(u, &neighbors[0])]] = -1
        smoothings = np.asarray(self.smoothings).view(self.tables.dtype)
        for (inverse, half, whole), smoothing in zip(self.tables, smoothings):
            inverse[:] = np.linalg.inv(np.diag(mass) + smoothing * laplacian)
            stretched = np.sqrt(mass)[:, None] * inverse
            half[:] = np.asarray(self.gram) @ stretched
            whole[:] = stretched.T @ half
            self.monitor.poll()


cdef void add_gains(ResolventScorer self, number* cells, int u, int start, int stop, int direction,
                    double* gains) noexcept nogil:
    """G loses G U C U' G, where U selects the ends and C = (I + change G)⁻¹ change."""
    cdef Py_ssize_t term, v, uv, vv, n = self.n_nodes, uu = u * n + u
    cdef const double* K = &self.gram[0, 0]
    cdef number* G
    cdef number* half
    cdef number* whole
    cdef number weight, link, change_u, change_v, change_size, determinant, gain, loss
    cdef number b_uu, b_uv, b_vu, b_vv, y_uu, y_uv, y_vu, y_vv
    cdef double stretch_u = self.stretches[u], stretch_v
    for term in range(self.n_terms):
        G = cells + term * self.term_size
        half, whole = G + n * n, G + 2 * n * n
        weight = (<number*>&self.weights[0])[term]
        link = times(direction, (<number*>&self.smoothings[0])[term])
        change_u = link + self.growths[u]
        for v in range(start, stop):
            uv, vv, stretch_v = u * n + v, v * n + v, self.stretches[v]
            # B = stretch G, and Y = 2 K S G + K B.
            b_uu, b_uv = times(stretch_u, G[uu]), times(stretch_u, G[uv])
            b_vu, b_vv = times(stretch_v, G[uv]), times(stretch_v, G[vv])
            y_uu = times(2, half[uu]) + times(K[uu], b_uu) + times(K[uv], b_vu)
            y_uv = times(2, half[uv]) + times(K[uu], b_uv) + times(K[uv], b_vv)
            y_vu = times(2, half[v * n + u]) + times(K[uv], b_uu) + times(K[vv], b_vu)
            y_vv = times(2, half[vv]) + times(K[uv], b_uv) + times(K[vv], b_vv)

            change_v = link + self.growths[v]
            change_size = change_u * change_v - link * link
            determinant = (change_u * G[uu] + change_v * G[vv] - times(2, link * G[uv])
                           + change_size * (G[uu] * G[vv] - G[uv] * G[uv]) + 1.0)
            loss = ((change_u + change_size * G[vv]) * (whole[uu] + b_uu * y_uu + b_vu * y_vu)
                    + (change_v + change_size * G[uu]) * (whole[vv] + b_uv * y_uv + b_vv * y_vv)
                    - (link + change_size * G[uv]) * (times(2, whole[uv]) + b_uu * y_uv
                                                      + b_vu * y_vv + b_uv * y_uu + b_vv * y_vu))
            gain = weight * (times(stretch_u, y_uu) + times(stretch_v, y_vv)
                             - loss * reciprocal(determinant))
            gains[v - start] += (<double*>&gain)[0]


cdef int follow_move(ResolventScorer self, number* cells, int u, int v,
                     int direction) except -1 nogil:
    """The degrees already show the move, so call `foresee` with the reverse direction first."""
    cdef Py_ssize_t term
    cdef number* G
    cdef number link
    for term in range(self.n_terms):
        G = cells + term * self.term_size
        link = times(direction, (<number*>&self.smoothings[0])[term])
        add_spring(self, G, u, v, link)
        change_mass(self, G, u)
        change_mass(self, G, v)
    return 0


cdef int change_mass(ResolventScorer self, number* G, int u) except -1 nogil:
    cdef Py_ssize_t x, n = self.n_nodes
    cdef double stretch = -self.stretches[u]
    cdef number growth = -self.growths[u]
    cdef number* half = G + n * n
    cdef number* whole = half + n * n
    cdef number* spread = <number*>&self.vectors[0]
    cdef number* column = spread + n
    if stretch == 0:
        return 0
    for x in range(n):
        column[x] = stretch * self.gram[u, x]
        spread[x] = times(stretch, half[u * n + x]
                          + times(stretch / 2 * self.gram[u, u], G[u * n + x]))
    add_outer(self, whole, G + u * n, spread)
    add_outer(self, whole, spread, G + u * n)
    add_outer(self, half, column, G + u * n)
    return add_spring(self, G, u, -1, growth)


cdef int add_spring(ResolventScorer self, number* G, int u, int v, number strength) except -1 nogil:
    """Add strength * q q' to G⁻¹, where q = e[u] - e[v], or e[u] if v is -1."""
    cdef Py_ssize_t x, n = self.n_nodes
    cdef number* half = G + n * n
    cdef number* whole = half + n * n
    cdef number* G_q = <number*>&self.vectors[0]
    cdef number* half_q = G_q + n
    cdef number* whole_q = half_q + n
    cdef double second = v >= 0
    v = max(v, 0)
    for x in range(n):
        G_q[x] = G[u * n + x] - times(second, G[v * n + x])
        half_q[x] = half[x * n + u] - times(second, half[x * n + v])
        whole_q[x] = whole[u * n + x] - times(second, whole[v * n + x])
    cdef number pivot = strength * (G_q[u] - times(second, G_q[v])) + 1.0
    cdef number change = -strength * reciprocal(pivot)
    cdef number overlap = times(0.5, change) * (whole_q[u] - times(second, whole_q[v]))
    for x in range(n):
        half_q[x], whole_q[x] = change * half_q[x], change * (whole_q[x] + overlap * G_q[x])
    add_outer(self, half, half_q, G_q)
    add_outer(self, whole, whole_q, G_q)
    add_outer(self, whole, G_q, whole_q)
    for x in range(n):
        half_q[x] = change * G_q[x]
    return add_outer(self, G, half_q, G_q)


cdef int add_outer(ResolventScorer self, number* matrix, number* left,
                   number* right) except -1 nogil:
    cdef Py_ssize_t x, n = self.n_nodes
    cdef double* row
    cdef double* both = &self.turned[0, 0]
    if number is complex_t:
        # Multiplying by a + bi takes a times the row, and b times the row turned by i.
        for x in range(n):
            both[2 * x], both[2 * x + 1] = right[x].real, right[x].imag
            both[2 * (n + x)], both[2 * (n + x) + 1] = -right[x].imag, right[x].real
    for x in range(n):
        row = <double*>(matrix + x * n)
        if number is complex_t:
            combine(self.path, row, row, 0, both, 2 * n, <double*>(left + x), 2, 0, 2 * n)
        else:
            combine(self.path, row, row, 0, right, 0, left + x, 1, 0, n)
    return spend(self.monitor, <int64_t>n * n)


cdef inline number times(double factor, number value) noexcept nogil:
    """Scale by a real factor. With `*`, Cython would do a full complex product."""
    (<double*>&value)[0] *= factor
    if number is complex_t:
        (<double*>&value)[1] *= factor
    return value


cdef inline number reciprocal(number value) noexcept nogil:
    if number is complex_t:
        return times(1 / (value.real * value.real + value.imag * value.imag), value.conjugate())
    else:
        return 1 / value
