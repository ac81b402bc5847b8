"""Greedy search, which is forward selection or backward elimination by its finder's direction."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from _netinfer.base.monitor cimport spend
from _netinfer.hsic.finder cimport Finder, Move, move_of, no_move, precedes
from _netinfer.hsic.scorer cimport ADD, Scorer, SeparableScorer


def make_best_moves(Finder finder not None, int64_t n_moves):
    """Make up to `n_moves` moves, each the best one open. Return their pairs."""
    cdef int64_t[:, ::1] pairs = np.empty((n_moves, 2), dtype=np.int64)
    cdef int64_t n_made = 0
    cdef Move best
    with nogil:
        while n_made < n_moves:
            finder.find(&best)
            if best.u < 0:
                break
            finder.take(best.u, best.v)
            pairs[n_made, 0], pairs[n_made, 1] = best.u, best.v
            n_made += 1
            finder.scorer.monitor.done = n_made
    return np.asarray(pairs)[:n_made]


def rank_pairs(Scorer scorer not None, const int64_t[:, ::1] given):
    """Forward selection among the given pairs alone. Return them in its order."""
    cdef int64_t[:, ::1] pairs = np.array(given)
    cdef double[::1] gains = np.empty(pairs.shape[0])
    cdef Py_ssize_t rank, index, place, n_pairs = pairs.shape[0]
    cdef double top
    cdef Move move, best
    if isinstance(scorer, SeparableScorer):
        scorer.prepare(ADD)  # With its potentials kept, a pair costs O(1).
    with nogil:
        for rank in range(n_pairs):
            top = -INFINITY
            for index in range(rank, n_pairs):
                gains[index] = scorer.score_pair(<int>pairs[index, 0], <int>pairs[index, 1], ADD)
                top = max(top, gains[index])
            top -= scorer.tolerance(top)
            best, place = no_move(), rank
            for index in range(rank, n_pairs):
                if gains[index] >= top:
                    move = move_of(scorer, <int>pairs[index, 0], <int>pairs[index, 1], ADD, 0)
                    if precedes(move, best):
                        best, place = move, index
            for index in range(2):
                pairs[rank, index], pairs[place, index] = pairs[place, index], pairs[rank, index]
            scorer.move(<int>pairs[rank, 0], <int>pairs[rank, 1], ADD)
            scorer.monitor.done = rank + 1
            spend(scorer.monitor, 16 * (n_pairs - rank))
    return np.asarray(pairs)
