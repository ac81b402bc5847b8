"""The ways to look through all pairs for those that a `Selection` wants."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from _netinfer.base.monitor import Monitor
from _netinfer.matching.rows import BitRows, DenseRows, Rows, SparseRows
from _netinfer.matching.schedule import scan_points
from _netinfer.matching.selection import Selection
from _netinfer.matching.tree import PointTree
from netinfer.core.progress import progress_bar
from netinfer.core.resources import row_blocks, thread_count
from netinfer.core.types import Floats, Indices, Integers
from netinfer.matching.costs import ArcCosts, BlockCosts, MatrixCosts, PairCosts, PointCosts
from netinfer.matching.problem import EXACT_LIMIT
from netinfer.matching.wide_costs import BitCosts, DenseCosts, SparseCosts

Report: TypeAlias = Callable[[int], object]
WideCosts: TypeAlias = BitCosts | DenseCosts | SparseCosts

# Below this many pairs, waking a second thread takes longer than it saves.
_PAIRS_FOR_THREADS = 2**18
# From here on, central points are among the nearest neighbours of very many others.
_FEATURES_FOR_HUBS = 6
_SAMPLE_SIZE, _FEW_SAMPLES = 256, 32
# No tree spares a thinned problem the columns that it leaves out, so it takes many scans more.
_SCANS_TO_THIN_BLOCKS = 6


class Scanner(ABC):
    """A scanner numbers the nodes in its own `order`, which moves none out of its cell."""

    order: Integers
    #: No cost is lower, and few are higher.
    lowest: float
    highest: float
    #: A guess at each node's dual over the mean of them all, if there is one.
    remoteness: Floats | None = None
    #: Half of what each node would pay for a pair with its like.
    surcharges: Floats | float = 0.0
    #: After so many scans of every node that settle nothing, it is quicker to find duals afresh.
    patience: float

    def __init__(self, costs: PairCosts, n_jobs: int | None, progress: bool) -> None:
        self.vertices, self.n_nodes = costs.vertices, len(costs.vertices)
        self.n_jobs, self.progress = n_jobs, progress
        # Within one set, each point has near partners, so the duals vary only locally.
        # Between two, scans settle them sooner in more dimensions.
        self.patience = max(costs.work - 1, 2) / 2 if self.vertices.has_sides else np.inf

    def scan(self, selection: Selection, rows: Indices, unit: float) -> None:
        """Fill the selection, whose rows these are."""
        is_long = len(rows) * self.n_nodes >= _PAIRS_FOR_THREADS
        n_threads = thread_count(self.n_jobs) if is_long else 1
        with progress_bar(self.progress, len(rows), "Scanning pairs", "node") as report:
            self._scan(selection, rows, unit, n_threads, report)

    def _guess_duals(self, means: Floats) -> None:
        """If costs were sums of duals, a node's mean cost would be its dual plus the mean dual."""
        if (mean := (means / len(means)).sum()) > 0:
            self.remoteness = 2 * (means / mean) - 1

    @abstractmethod
    def costs(self, pairs: Indices) -> Floats:
        """The cost of each pair, before any loss."""

    @abstractmethod
    def _scan(
        self, selection: Selection, rows: Indices, unit: float, n_threads: int, report: Report
    ) -> None: ...


class PointScanner(Scanner):
    """The compiled scan, which keeps nearby points together in memory."""

    def __init__(self, costs: PointCosts, n_jobs: int | None, progress: bool) -> None:
        super().__init__(costs, n_jobs, progress)
        on_sphere, cells = isinstance(costs, ArcCosts), costs.vertices.cells
        mismatch = np.array([2.0 * each.weight for each in costs.categories])
        codes = [np.sqrt(4 * each.weight) * each.codes for each in costs.categories]
        beside_blank = np.empty((self.n_nodes, len(codes)))
        for at, each in enumerate(costs.categories):
            beside_blank[:, at] = each.beside_blank(slice(None))
        points = np.column_stack([costs.points, *codes]) if codes else costs.points
        self.tree = PointTree(
            points,
            cells,
            costs.spreads,
            mismatch,
            beside_blank,
            costs.norm,
            costs.take_root,
            on_sphere,
        )
        self.order = self.tree.order
        if costs.spreads is not None:
            spreads = costs.spreads[self.order]
            self.surcharges = np.sqrt(spreads / 2) if costs.take_root else spreads
        loss = 0.0 if costs.loss is None else costs.loss.amount
        self.lowest, self.highest = -loss, self.tree.largest_cost + loss
        if costs.loss is not None:
            self.patience = np.inf
        if costs.points.shape[1] >= _FEATURES_FOR_HUBS:
            self._guess_duals(self._mean_costs(costs))

    def costs(self, pairs: Indices) -> Floats:
        return self.tree.costs(pairs)

    def _mean_costs(self, costs: PointCosts) -> Floats:
        if costs.norm != 2:
            sample = np.arange(0, self.n_nodes, self.n_nodes // _FEW_SAMPLES + 1)
            pairs = np.stack(np.meshgrid(sample, np.arange(self.n_nodes)), axis=-1, dtype=np.int32)
            means: Floats = self.costs(pairs.reshape(-1, 2)).reshape(self.n_nodes, -1).mean(axis=1)
            return means
        centred = costs.points - costs.points[0]
        centred -= centred.mean(axis=0)
        squares: Floats = np.einsum("ij,ij->i", centred, centred)[self.order]
        squares += (squares / len(squares)).sum()
        return np.sqrt(squares) if costs.take_root else squares

    def _scan(
        self, selection: Selection, rows: Indices, unit: float, n_threads: int, report: Report
    ) -> None:
        scan_points(self.tree, selection, n_threads, Monitor(report))


class WideScanner(Scanner):
    """Computes each row of costs in compiled code, as it reads it."""

    def __init__(self, costs: WideCosts, n_jobs: int | None, progress: bool) -> None:
        super().__init__(costs, n_jobs, progress)
        self.order, self.lowest, self.highest = np.arange(self.n_nodes), 0.0, 1.0
        if isinstance(costs, BitCosts):
            self.rows: Rows = BitRows(costs.bits, costs.weights)
        elif isinstance(costs, DenseCosts):
            self.rows = DenseRows(costs.points, costs.metric)
            self.highest = costs.work if costs.metric == "canberra" else 1.0
        else:
            self.rows = SparseRows(costs.full, costs.rest, costs.lengths, costs.take_root)
            square = 4 * costs.lengths.max() + np.square(np.ptp(costs.full, axis=0)).sum()
            self.highest = float(np.sqrt(square) if costs.take_root else square)
        sample = np.arange(0, self.n_nodes, self.n_nodes // _SAMPLE_SIZE + 1, dtype=np.int32)
        self._guess_duals(self.rows.mean_costs(sample, self.n_nodes))

    def costs(self, pairs: Indices) -> Floats:
        return self.rows.costs(np.ascontiguousarray(pairs))

    def _scan(
        self, selection: Selection, rows: Indices, unit: float, n_threads: int, report: Report
    ) -> None:
        self.rows.scan(selection, n_threads, Monitor(report))


class RowScanner(Scanner):
    """Reads whole rows of a matrix, or of blocks whose range it learns as it goes."""

    def __init__(self, costs: PairCosts, n_jobs: int | None, progress: bool) -> None:
        super().__init__(costs, n_jobs, progress)
        self.source, self.order = costs, np.arange(self.n_nodes)
        self.lowest = self.highest = 0.0
        if isinstance(costs, BlockCosts):
            self.highest = 256 * costs.typical_size
            self.patience += _SCANS_TO_THIN_BLOCKS
        else:
            assert isinstance(costs, MatrixCosts)
            self.patience = 2
            for span in row_blocks(*costs.matrix.shape):
                self._note_range(costs.matrix[span])

    def costs(self, pairs: Indices) -> Floats:
        return self.source.of(pairs.astype(np.int64))

    def _scan(
        self, selection: Selection, rows: Indices, unit: float, n_threads: int, report: Report
    ) -> None:
        source = self.source
        n_first = source.vertices.space.sides[0].stop
        own, across = np.split(rows, [np.searchsorted(rows, n_first)])
        # The second side's costs are columns, so they take a pass over all of the first.
        read = np.arange(n_first, dtype=np.int32) if len(across) else own
        for span, columns in source.blocks(read):
            if isinstance(source, MatrixCosts):
                block, places, left = source.matrix, read[span], source.offset
            else:
                block, left = source.block(read[span].astype(np.int64), columns), columns.start
                places = np.arange(len(block), dtype=np.int32)
                self._note_range(block)
                if self.lowest < -unit * EXACT_LIMIT:
                    raise OverflowError("A cost is too low for the unit.")
            first, last = np.searchsorted(own, [read[span.start], read[span.stop - 1] + 1])
            lines = places[np.searchsorted(read[span], own[first:last])]
            selection.scan_block(first, block, lines, left, n_threads)
            first, last = np.searchsorted(across, [columns.start, columns.stop])
            if first < last:
                turned = block[places[0] : places[-1] + 1].T[across[first:last] - left]
                turned, lines = np.ascontiguousarray(turned), np.arange(len(turned), dtype=np.int32)
                selection.scan_block(len(own) + first, turned, lines, span.start, n_threads)
            report(len(rows) * span.stop // len(read))

    def _note_range(self, block: Floats) -> None:
        self.lowest = min(self.lowest, float(block.min(initial=0)))
        if (highest := float(block.max(initial=0))) == np.inf:
            highest = float(block[block < np.inf].max(initial=0))
        self.highest = max(self.highest, highest)


def scanner_for(costs: PairCosts, n_jobs: int | None, progress: bool) -> Scanner:
    """The quickest scanner for these costs."""
    if isinstance(costs, PointCosts):
        return PointScanner(costs, n_jobs, progress)
    if isinstance(costs, WideCosts):
        return WideScanner(costs, n_jobs, progress)
    return RowScanner(costs, n_jobs, progress)
