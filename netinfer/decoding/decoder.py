"""The scores of the pairs that are still unknown, a block at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from netinfer.core.known import KnownRows
from netinfer.core.pairs import adjacency_of
from netinfer.core.progress import progress_bar
from netinfer.core.resources import require_time
from netinfer.core.threads import in_workers
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.batches import PairGrid
from netinfer.decoding.scores import PairScores

Result = TypeVar("Result")

# Simple scores are quickest in blocks that fit the cache, and matrix products in tall ones.
_FEWEST_CELLS, _MOST_CELLS = 2**18, 2**21
_MOST_ROWS = 256


@dataclass(frozen=True, eq=False)
class Decoder:
    """Scores, and what is known already: the input of every way to choose edges."""

    scores: PairScores
    known: KnownRows
    n_threads: int = 1
    progress: bool = False

    def scan(
        self,
        work: Callable[[PairGrid, Floats], Result],
        among: Booleans | bool = True,
        *,
        whole_rows: bool = False,
    ) -> Iterator[Result]:
        """`work(grid, scores)` for blocks that hold each unknown pair `among` some nodes once.

        Other cells of a block hold -inf. With `whole_rows`, an undirected pair is in the rows of
        both its ends. The blocks, and the order of the results, do not depend on the threads.
        """
        known, space = self.known, self.known.space
        nodes = np.arange(space.n_nodes)
        is_active = among & (space.directed | ~known.respondents)
        rows, columns = (nodes[side][is_active[side]] for side in space.sides)
        is_halved = not (whole_rows or space.directed) and space.n_first is None
        if is_halved:
            rows = rows[~known.surveyed[rows]]
        parts = (
            [(rows, columns)] if space.groups is None else _by_group(rows, columns, space.groups)
        )
        n_pairs = sum(len(down) * len(across) for down, across in parts) // (1 + is_halved)
        require_time(
            n_pairs * (3 + self.scores.width / 15) / self.n_threads,
            f"Scoring {n_pairs:,} pairs",
            "Try fewer columns, or a sample of the nodes.",
        )
        has_survey = bool(known.surveyed.any())
        cells = np.clip(_FEWEST_CELLS * self.scores.width // 8, _FEWEST_CELLS, _MOST_CELLS)
        blocks = []
        for part, (rows, columns) in enumerate(parts):
            height = int(np.clip(cells // max(len(columns), 1), 1, _MOST_ROWS))
            starts = range(0, len(rows) if len(columns) else 0, height)
            blocks += [(part, start, start + height) for start in starts]

        def run(block: tuple[int, int, int]) -> Result:
            part, start, stop = block
            rows, columns = parts[part]
            down, across = rows[start:stop], columns
            if is_halved and has_survey:
                across = columns[(columns >= down[0]) | known.surveyed[columns]]
            elif is_halved:
                across = columns[start:]
            grid = PairGrid(down, across)
            scores = np.ascontiguousarray(self.scores.score(grid))
            self._close(grid, scores, is_halved)
            return work(grid, scores)

        are_shrinking = is_halved and len(parts) == 1
        with progress_bar(self.progress, 100, "Scoring pairs", "%") as report:
            for done, result in enumerate(in_workers(run, blocks, self.n_threads), 1):
                yield result
                report(round(100 - 100 * (1 - done / len(blocks)) ** (1 + are_shrinking)))

    def is_edge(self, grid: PairGrid) -> Booleans:
        """Which cells are known edges."""
        return np.asarray(grid.entry(self._edges) > 0)

    def is_open(self, grid: PairGrid) -> Booleans:
        """Which cells are unknown pairs."""
        cells = np.zeros((len(grid.rows), len(grid.columns)))
        self._close(grid, cells, is_halved=False)
        return np.asarray(cells == 0)

    def _close(self, grid: PairGrid, scores: Floats, is_halved: bool) -> None:
        """Set to -inf the cells that are known, that are no pair, or that another block holds."""
        known, space = self.known, self.known.space
        if is_halved:
            width = np.searchsorted(grid.columns, grid.rows[-1], side="right")
            near = grid.columns[:width]
            scores[:, :width][(near <= grid.first) & ~known.surveyed[near]] = -np.inf
        elif known.has_cover:
            scores[known.covers_ends(grid.first, grid.second)] = -np.inf
        if not is_halved or space.groups is not None:
            scores[~space.allows(grid.first, grid.second)] = -np.inf
        if self._listed.nnz:
            down, nodes = self._listed[grid.rows].nonzero()
            across: Any = np.minimum(np.searchsorted(grid.columns, nodes), len(grid.columns) - 1)
            is_here = grid.columns[across] == nodes
            scores[down[is_here], across[is_here]] = -np.inf

    @cached_property
    def _edges(self) -> sparse.csr_array:
        return self.known.space.adjacency(self.known.edges)

    @cached_property
    def _listed(self) -> sparse.csr_array:
        known = self.known
        listed = np.vstack([known.edges, known.non_edges])
        return adjacency_of(listed, known.n_nodes, directed=known.space.directed)


def _by_group(
    rows: Integers, columns: Integers, groups: Integers
) -> list[tuple[Integers, Integers]]:
    """The rows and the columns of each group, still rising. Small groups share, to fill a block."""
    sizes = np.bincount(groups)
    parts = np.unique((sizes.cumsum() - sizes) // _MOST_ROWS, return_inverse=True)[1][groups]

    def split(nodes: Integers) -> list[Integers]:
        stops = np.bincount(parts[nodes], minlength=parts.max() + 1).cumsum()
        return np.split(nodes[np.argsort(parts[nodes], kind="stable")], stops[:-1])

    return list(zip(split(rows), split(columns), strict=True))
