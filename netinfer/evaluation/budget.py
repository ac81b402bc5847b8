"""How many pairs each method can rank in a comparison, which may have hundreds of cells.

Work is estimated from sizes, never from a clock, so that a table is the same on every machine.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from netinfer.core.pairs import count_pairs
from netinfer.evaluation.reference import Reference
from netinfer.nethsic.centred_kernel import dense_equivalent
from netinfer.nethsic.node_kernels import NODE_KERNELS
from netinfer.tables import Attributes

_WORK_PER_CELL = 5e9
_WORK_TO_START_PROCESSES = 3e9
_MOST_EDGES = 4_000_000
# Mutual information counts each feature of each pair.
_WORK_PER_COUNT = 1


class Size(NamedTuple):
    """The rank of an attribute kernel, and how many dense features would cost as much."""

    rank: int
    width: int

    @classmethod
    def of(cls, table: Attributes) -> "Size":
        # Each node with a blank has a dimension of its own, but those and levels are sparse.
        n_nodes, n_features = table.values.shape
        n_blank = np.count_nonzero(table.blank_variance.sum(axis=1))
        rank, n_cells = int(n_features + n_blank), int((table.values != 0).sum() + n_blank)
        return cls(rank, min(rank, dense_equivalent(n_cells, n_nodes)))


def affordable_edges(method: str, size: Size, reference: Reference) -> int:
    """All pairs if that is quick; else just enough to give the precision; else none."""
    n_pairs = count_pairs(reference.space.n_nodes)
    if n_pairs <= _MOST_EDGES and _work(method, size, n_pairs, reference) <= _WORK_PER_CELL:
        return n_pairs
    n_top = len(reference.edges) * n_pairs // reference.n_pairs  # Not all are scored.
    return n_top if _work(method, size, n_top, reference) <= _WORK_PER_CELL else 0


def is_long(
    cells: Iterable[tuple[str, Size, int]], reference: Reference, n_permutations: int
) -> bool:
    """Whether these (method, size, edges) are worth starting processes for."""
    n_listed = len(reference.edges) + len(reference.exceptions[0])
    overhead = 10 * reference.space.n_nodes**2 + 50 * n_permutations * n_listed
    work = sum(overhead + _work(*cell, reference) for cell in cells)
    return work > _WORK_TO_START_PROCESSES


def _work(method: str, size: Size, n_edges: int, reference: Reference) -> float:
    """The nanoseconds to rank `n_edges`. A baseline sorts the pairs, so it costs as auto does."""
    kernel = NODE_KERNELS.get(method, NODE_KERNELS["auto"])
    counting = _WORK_PER_COUNT * size.rank * (method == "mutual_information")
    n_nodes = reference.space.n_nodes
    return kernel.search_work(n_nodes, n_edges, *size) + counting * count_pairs(n_nodes)
