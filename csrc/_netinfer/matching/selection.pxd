from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from _netinfer.base.bits cimport highest_bit
from _netinfer.matching.graph cimport Graph, has_edge, quantize
from _netinfer.matching.nesting cimport Nesting, shared_dual

cdef extern from *:
    """
    #define NO_LIMIT (1LL << 60)
    #define CLOSED (-(1LL << 61))
    """
    # A limit that every price is under, and the potential that puts a price over every limit.
    const int64_t NO_LIMIT, CLOSED

cdef enum:
    # After this many echoes a row refuses their price, or many duplicates would take O(n²) time.
    MOST_ECHOES = 1024
    # A pair is covered if the coverage of its two ends adds up to at least this.
    COVERED = 2


cdef struct Offer:
    int64_t price
    double cost
    int32_t column


cdef class Rules:
    cdef Graph skipped
    cdef const int32_t[:, ::1] partners
    cdef const uint8_t[::1] coverage
    cdef double cover_cost
    cdef double caliper
    cdef double per_unit


cdef class Selection:
    cdef list memory
    cdef Rules rules
    cdef Graph listed
    cdef const int32_t[::1] rows
    cdef const int64_t[::1] potentials
    # The same, rounded up.
    cdef const double[::1] rough_potentials
    cdef int path
    # Per entry of `rows`: the price to beat, the best offers, and a tournament among them.
    cdef int64_t[::1] limits
    cdef Offer* offers
    cdef int32_t* winners
    cdef int32_t* n_offers
    cdef const int32_t[::1] quotas
    cdef int64_t* first_offer
    cdef int32_t* n_echoes
    cdef bint has_blossoms
    cdef Nesting nesting


cdef void scan_row(
    Selection selection, int32_t index, const double* costs, int32_t offset, int32_t n_columns
) noexcept nogil


cdef inline void offer(
    Selection selection, int32_t index, int32_t row, int32_t column, double cost, bint is_new
) noexcept nogil:
    """Keep this pair if it is among the best for `row`, which is rows[index].

    `column` must be among the row's partners. `is_new` promises that the pair is neither listed nor
    skipped.
    """
    if selection.rules.coverage[row] + selection.rules.coverage[column] >= COVERED:
        if selection.rules.cover_cost == INFINITY:
            return
        cost += selection.rules.cover_cost
    cdef int64_t first, last
    cdef int64_t price = quantize(cost, selection.rules.per_unit) - selection.potentials[column]
    if price >= selection.limits[index] or row == column or cost > selection.rules.caliper:
        return
    if selection.has_blossoms:
        first, last = selection.nesting.innermost[row], selection.nesting.innermost[column]
        price += 2 * shared_dual(selection.nesting, min(first, last), max(first, last))
        if price >= selection.limits[index]:
            return
    if not is_new and (
        has_edge(selection.listed, row, column) or has_edge(selection.rules.skipped, row, column)
    ):
        return
    if not (selection.has_blossoms and is_echo(selection, index, price, column)):
        keep(selection, index, Offer(price, cost, column))


cdef inline bint is_echo(
    Selection selection, int32_t index, int64_t price, int32_t column
) noexcept nogil:
    """Whether the row has an equal offer from the same blossom, which would serve as well.

    Duplicate points would otherwise fill the quota, and pricing would find one group per round.
    """
    cdef const Offer* offers = selection.offers + selection.first_offer[index]
    cdef const int64_t* innermost = &selection.nesting.innermost[0]
    cdef int64_t blossom = innermost[column]
    cdef int32_t entry
    for entry in range(selection.n_offers[index] if blossom != 0 else 0):
        if offers[entry].price == price and innermost[offers[entry].column] == blossom:
            selection.n_echoes[index] += 1
            if selection.n_echoes[index] >= MOST_ECHOES:
                selection.limits[index] = price
            return True
    return False


cdef inline void keep(Selection selection, int32_t index, Offer new) noexcept nogil:
    """Add an offer, in place of the dearest one if the quota is full.

    Match i of the tournament is between the winners of 2i and 2i + 1, and offer j is entrant
    quota + j. Unlike a heap's, its updates take a fixed number of steps and need no branch.
    """
    cdef Offer* offers = selection.offers + selection.first_offer[index]
    cdef int32_t* winners = selection.winners + 2 * selection.first_offer[index]
    cdef int32_t _, match, rival, dearest, quota = selection.quotas[index]
    cdef int64_t price
    if selection.n_offers[index] < quota:
        dearest = selection.n_offers[index]
        offers[dearest], winners[quota + dearest] = new, dearest
        selection.n_offers[index] += 1
        if dearest + 1 < quota:
            return
        for match in range(quota - 1, 0, -1):
            rival = winners[2 * match + 1]
            winners[match] = winners[
                2 * match + (offers[rival].price > offers[winners[2 * match]].price)
            ]
        price = offers[winners[1]].price
    else:
        dearest = winners[0] = winners[1]
        offers[dearest], price, match = new, new.price, quota + dearest
        for _ in range(highest_bit(2 * quota - 1)):
            rival = winners[match ^ 1]
            dearest ^= (dearest ^ rival) & -<int32_t>(offers[rival].price > price)
            price = max(price, offers[rival].price)
            match = max(match >> 1, 1)
            winners[match] = dearest
    selection.limits[index] = min(selection.limits[index], price)
