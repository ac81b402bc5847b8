from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from _netinfer.hsic.candidates cimport Candidates
from _netinfer.hsic.scorer cimport Scorer


cdef struct Move:
    # u < v; u is -1 when no pair is open.
    int u, v
    double gain
    # The keys that break ties. A removal negates both, to prefer far pairs and high degrees.
    double distance, degrees


cdef inline Move no_move() noexcept nogil:
    return Move(-1, -1, -INFINITY, INFINITY, INFINITY)


cdef inline Move move_of(Scorer scorer, int u, int v, int direction, double gain) noexcept nogil:
    return Move(min(u, v), max(u, v), gain,
                direction * scorer.kernel.level(scorer.kernel.distance(u, v)),
                direction * (scorer.degrees[u] + scorer.degrees[v]))


cdef inline bint precedes(Move move, Move other) noexcept nogil:
    """The order that breaks ties: the nearer pair, the ends of lower degree, the lower rows."""
    if move.distance != other.distance:
        return move.distance < other.distance
    if move.degrees != other.degrees:
        return move.degrees < other.degrees
    return move.u < other.u or (move.u == other.u and move.v < other.v)


cdef class Finder:
    cdef Scorer scorer
    cdef Candidates candidates
    cdef int direction, n_nodes, n_padded, path
    cdef double[::1] row, distances
    cdef int[::1] tied
    cdef uint64_t[::1] words

    # Find the open pair of greatest gain. Of those that tie with it, the nearest wins, and then
    # one whose ends have the lowest degrees.
    cdef int find(self, Move* best) except -1 nogil
    # Make a move and close its pair; or reverse one and reopen its pair.
    cdef int take(self, int u, int v) except -1 nogil
    cdef int undo(self, int u, int v) except -1 nogil

    cdef void notice(self, int u, int v, bint reopened) noexcept nogil
    cdef double scan_row(self, int u, int start) except? -1 nogil
    cdef Move best_in_row(self, int u, int start, double floor) noexcept nogil
