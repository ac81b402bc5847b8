"""Choosing which unlisted pairs become candidates.

The price of a pair, seen from one row, is its integer cost less the potential of the other end,
plus twice the duals of the blossoms that hold both. Prices are exact and the first offer wins a
tie, so the choice is the same however a scan filters its offers, and on any number of threads.
"""

from cython.parallel cimport prange
from libc.math cimport fabs
from libc.stdint cimport uint64_t

import numpy as np

from _netinfer.base.bits cimport lowest_bit
from _netinfer.base.cpu cimport current_path
from _netinfer.base.memory cimport allocate
from _netinfer.base.monitor cimport Monitor, spend
from _netinfer.matching.graph cimport LARGEST_COST

cdef extern from "matching/bargains.h" nogil:
    enum: RUN_LENGTH

    ctypedef struct Prices:
        const double* costs
        const double* potentials
        double scale, ceiling

    int next_bargain(int path, Prices prices, double bar, int column, int stop, uint64_t* lanes)

# Several times the relative error of a double.
cdef double ROUNDING = 2.0**-50

CLOSED_POTENTIAL = CLOSED
HIGHEST_LIMIT = NO_LIMIT


cdef class Rules:
    """What holds for a whole problem.

    Vertex v pairs only with those from partners[v, 0] to before partners[v, 1]. The edges of
    `skipped` are never selected, nor is a pair that costs more than `caliper`.

    `coverage` is 1 for a surveyed vertex and 2 for a respondent. A pair that they cover costs
    `cover_cost` more, which is at most zero, or else infinite to forbid the pair.
    """

    def __init__(
        self, Graph skipped, partners, coverage, double cover_cost, double caliper, double unit
    ):
        self.skipped, self.partners, self.caliper = skipped, partners, caliper
        self.coverage, self.cover_cost = coverage, cover_cost
        self.per_unit = 1 / unit


cdef class Selection:
    """For each of the sorted `rows`, its quota of the cheapest unlisted pairs under its limit.

    A scan fills it, and lowers `limits` in place to a bound on the prices that were passed over.
    """

    def __init__(self, Rules rules, Graph listed, rows, quotas, limits, potentials):
        self.memory = []
        self.rules, self.listed = rules, listed
        self.rows, self.quotas, self.limits, self.potentials = rows, quotas, limits, potentials
        rough = potentials.astype(np.float64)
        self.rough_potentials = np.nextafter(rough, np.inf, out=rough, where=np.abs(rough) >= 2**53)
        self.path = current_path()
        cdef Py_ssize_t index, count = len(rows)
        self.n_offers = <int32_t*>allocate(self.memory, count, sizeof(int32_t))
        self.n_echoes = <int32_t*>allocate(self.memory, count, sizeof(int32_t))
        self.first_offer = <int64_t*>allocate(self.memory, count + 1, sizeof(int64_t))
        for index in range(count):
            self.first_offer[index + 1] = self.first_offer[index] + self.quotas[index]
        self.offers = <Offer*>allocate(self.memory, self.first_offer[count], sizeof(Offer))
        self.winners = <int32_t*>allocate(self.memory, 2 * self.first_offer[count], sizeof(int32_t))

    def allow_for_blossoms(self, Nesting nesting):
        """Add to each price twice the duals of the blossoms that hold both ends."""
        self.nesting, self.has_blossoms = nesting, nesting.has_blossoms

    def scan_block(
        self, int32_t first, const double[:, ::1] costs, const int32_t[::1] lines,
        int32_t first_column, int n_threads
    ):
        """Offer costs[lines[i]], which starts at `first_column`, to rows[first + i], for each i."""
        cdef int32_t i
        if costs.shape[1] == 0:  # These rows' groups have no partners.
            return
        for i in prange(lines.shape[0], nogil=True, num_threads=n_threads, schedule="static"):
            scan_row(self, first + i, &costs[lines[i], 0], first_column, costs.shape[1])

    def found(self):
        """The selected pairs and their costs."""
        cdef int32_t index, entry
        cdef Py_ssize_t count = 0
        cdef const Offer* offers
        for index in range(self.rows.shape[0]):
            count += self.n_offers[index]
        cdef int32_t[:, ::1] pairs = np.empty((count, 2), dtype=np.int32)
        cdef double[::1] costs = np.empty(count)
        count = 0
        for index in range(self.rows.shape[0]):
            offers = self.offers + self.first_offer[index]
            for entry in range(self.n_offers[index]):
                pairs[count, 0], pairs[count, 1] = self.rows[index], offers[entry].column
                costs[count] = offers[entry].cost
                count += 1
        return np.asarray(pairs), np.asarray(costs)


cdef void scan_row(
    Selection selection, int32_t index, const double* costs, int32_t offset, int32_t n_columns
) noexcept nogil:
    cdef int32_t row = selection.rows[index]
    cdef int32_t first = max(offset, selection.rules.partners[row, 0])
    cdef int32_t last = min(offset + n_columns, selection.rules.partners[row, 1])
    if first >= last:
        return
    # Each row starts somewhere else, or among equal costs all would choose the same columns.
    cdef int32_t start = first + (<int64_t>(<unsigned int>row * 2654435769u) * (last - first) >> 32)
    scan_columns(selection, index, costs + (start - offset), start, last - start)
    scan_columns(selection, index, costs + (first - offset), first, start - first)


cdef inline void scan_columns(
    Selection selection, int32_t index, const double* costs, int32_t first, int32_t count
) noexcept nogil:
    cdef int32_t at, start = 0, row = selection.rows[index]
    cdef double bar, margin = 0, scale = selection.rules.per_unit
    cdef uint64_t lanes = 0
    if selection.rules.cover_cost < 0:
        margin = 32 - 2 * selection.rules.cover_cost * scale * (1 + ROUNDING)
    cdef Prices prices = Prices(costs, &selection.rough_potentials[first], scale, LARGEST_COST // 2)
    while start < count:
        # Rounding keeps the order of two numbers. So no margin is needed, and ties stay out.
        bar = selection.limits[index] - 1
        if margin:
            bar += margin + ROUNDING * fabs(bar)
        start = next_bargain(selection.path, prices, bar, start, count, &lanes)
        while lanes:
            at = start + lowest_bit(lanes)
            lanes &= lanes - 1
            offer(selection, index, row, first + at, costs[at], False)
        start += RUN_LENGTH


def deal_partners(
    Rules rules, Graph listed, const int32_t[::1] rows, const int32_t[::1] columns,
    const int64_t[:, ::1] spans, const int32_t[::1] blossoms, int32_t quota
):
    """Deal `columns` round to `rows`, whatever they cost: `quota` each, from other blossoms.

    Row i takes from columns[spans[i, 0]:spans[i, 1]]. Listed and skipped pairs are passed over.
    The result is empty only if no pair qualifies.
    """
    cdef int32_t[:, ::1] pairs = np.empty((rows.shape[0] * <int64_t>quota, 2), dtype=np.int32)
    cdef Monitor monitor = Monitor()
    cdef Py_ssize_t index, tried, first, last, count = 0, cursor = 0
    cdef int32_t row, column, dealt
    with nogil:
        for index in range(rows.shape[0]):
            row, dealt, tried = rows[index], 0, 0
            first, last = spans[index, 0], spans[index, 1]
            while dealt < quota and tried < last - first:
                cursor = cursor if first <= cursor < last else first
                column = columns[cursor]
                cursor += 1
                tried += 1
                if not (
                    blossoms[row] == blossoms[column]
                    or has_edge(listed, row, column)
                    or has_edge(rules.skipped, row, column)
                ):
                    pairs[count, 0], pairs[count, 1] = row, column
                    count += 1
                    dealt += 1
            spend(monitor, 8 * tried)
    return np.asarray(pairs[:count])
