"""The order in which the leaves of a tree are scanned, and on which threads.

Each leaf's rows descend the tree on their own. But in many dimensions that prunes next to nothing,
and each pair would be filtered from both ends. The leaves then meet in the rounds of a tournament.
Either way, a row gets its offers in an order that does not depend on the threads.
"""

cimport cython
from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t

import numpy as np

from _netinfer.base.memory cimport allocate
from _netinfer.base.monitor cimport Monitor
from _netinfer.matching.scan cimport Party, Scan
from _netinfer.matching.selection cimport Selection
from _netinfer.matching.tree cimport LEAF_SIZE, PointTree

cdef enum:
    # So many leaves descend first, to show how much the tree prunes.
    N_TRIALS = 4

# A tournament filters every pair once, which pays if descents would see this share of them.
cdef double SHARE_FOR_TOURNAMENT = 0.7
# Multiply-adds between two looks at Ctrl-C, if nothing is pruned.
cdef double WORK_PER_BATCH = 2.0**30


def scan_points(PointTree tree, Selection selection, int n_threads, Monitor monitor):
    """Offer `selection` every pair that could matter. `monitor` hears of the rows done."""
    rows = np.asarray(selection.rows)
    is_first = np.diff(rows // LEAF_SIZE + np.asarray(tree.cells)[rows], prepend=-1) != 0
    starts = np.append(np.flatnonzero(is_first), len(rows))
    spans = np.column_stack([starts[:len(starts) - 1], starts[1:]])
    cdef Schedule schedule = Schedule(Scan(tree, selection), n_threads, monitor)
    cdef double share = len(rows) / <double>tree.n_points
    cdef bint is_one_set = schedule.scan.n_views == 1 and np.ptp(tree.cells) == 0
    if tree.directions != NULL and is_one_set and share > SHARE_FOR_TOURNAMENT and len(spans) > 16:
        trials = np.arange(1, 2 * N_TRIALS, 2) * len(spans) // (2 * N_TRIALS)
        share *= schedule.descend(spans[trials]) / <double>(N_TRIALS * tree.n_leaves)
        spans = np.delete(spans, trials, axis=0)
        if share > SHARE_FOR_TOURNAMENT:
            schedule.hold_tournament(spans)
            return
    schedule.descend(spans)


@cython.final
cdef class Schedule:
    """Each of the `spans` is a range of the selection's rows, all in one leaf and cell."""

    cdef list memory
    cdef Scan scan
    cdef int n_threads
    cdef Monitor monitor
    cdef size_t box_size

    def __init__(self, Scan scan, int n_threads, Monitor monitor):
        self.memory, self.scan, self.n_threads, self.monitor = [], scan, n_threads, monitor
        self.box_size = 2 * scan.tree.n_features

    cdef int64_t descend(self, const int64_t[:, ::1] spans) except -1:
        """Returns how many pairs of leaves were filtered."""
        cdef PointTree tree = self.scan.tree
        cdef double work = <double>LEAF_SIZE * tree.n_points * (tree.n_features + 8)
        cdef int64_t job, stop, done = 0, n_seen = 0
        cdef int64_t batch = min(
            spans.shape[0], max(4 * self.n_threads, <int64_t>(WORK_PER_BATCH / work))
        )
        cdef double* boxes = <double*>allocate(self.memory, batch * self.box_size, sizeof(double))
        with nogil:
            while done < spans.shape[0]:
                stop = min(done + batch, spans.shape[0])
                for job in prange(done, stop, num_threads=self.n_threads, schedule="dynamic"):
                    n_seen += self.descend_span(
                        spans[job, 0], spans[job, 1], boxes + (job - done) * self.box_size
                    )
                for job in range(done, stop):
                    self.monitor.done += spans[job, 1] - spans[job, 0]
                done = stop
                self.monitor.poll()
        return n_seen

    cdef int64_t descend_span(self, int32_t first, int32_t last, double* box) noexcept nogil:
        cdef Party party
        cdef int64_t n_seen = 0
        cdef int view
        for view in range(self.scan.n_views):
            self.scan.gather(&party, first, last, view, box)
            self.scan.search(&party)
            n_seen += party.n_leaves_seen
        return n_seen

    cdef int hold_tournament(self, const int64_t[:, ::1] spans) except -1:
        """In round r, leaf i meets leaf i ^ r. So the leaves nearest in the tree meet first."""
        cdef int32_t leaf, turn, n_leaves = self.scan.tree.n_leaves
        cdef int64_t job, n_rounds = 1 << (n_leaves - 1).bit_length(), done = self.monitor.done
        cdef Party* parties = <Party*>allocate(self.memory, n_leaves, sizeof(Party))
        cdef double* box = <double*>allocate(self.memory, self.box_size, sizeof(double))
        for leaf in range(n_leaves):
            parties[leaf].leaf = leaf
        for job in range(spans.shape[0]):
            leaf = self.scan.selection.rows[spans[job, 0]] // LEAF_SIZE
            self.scan.gather(&parties[leaf], spans[job, 0], spans[job, 1], 0, box)
        with nogil:
            for turn in range(n_rounds):
                for leaf in prange(n_leaves, num_threads=self.n_threads, schedule="dynamic"):
                    if leaf <= leaf ^ turn < n_leaves:
                        self.scan.meet(&parties[leaf], &parties[leaf ^ turn])
                self.monitor.done = done + (
                    (self.scan.selection.rows.shape[0] - done) * (turn + 1) // n_rounds
                )
                self.monitor.poll()
        return 0
