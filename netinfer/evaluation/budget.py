"""How many pairs each method can rank in a comparison, which may have hundreds of cells.

Work is estimated from sizes, never from a clock, so that a table is the same on every machine.
"""

from collections.abc import Iterable

from netinfer.core.pairs import count_pairs
from netinfer.evaluation.reference import Reference
from netinfer.nethsic.node_kernels import NODE_KERNELS

_WORK_PER_CELL = 5e9
_WORK_TO_START_PROCESSES = 3e9
_MOST_EDGES = 4_000_000


def work_per_edge(method: str, n_nodes: int, n_features: int) -> float:
    """One step of forward selection. A baseline sorts the pairs, as the auto kernel does."""
    return NODE_KERNELS.get(method, NODE_KERNELS["auto"]).work(n_nodes, min(n_features, n_nodes))


def affordable_edges(method: str, n_features: int, known: Reference) -> int:
    """All pairs if that is quick; else just enough to give the precision; else none."""
    n_pairs, n_true = count_pairs(known.space.n_nodes), len(known.edges)
    work = work_per_edge(method, known.space.n_nodes, n_features)
    if n_pairs <= _MOST_EDGES and n_pairs * work <= _WORK_PER_CELL:
        return n_pairs
    n_top = n_true * n_pairs // known.n_pairs  # Unknown pairs are passed over.
    return n_top if n_top * work <= _WORK_PER_CELL else 0


def is_long(cells: Iterable[tuple[str, int, int]], known: Reference, n_permutations: int) -> bool:
    """Whether these (method, features, edges) are worth starting processes for."""
    n_listed = len(known.edges) + len(known.exceptions[0])
    overhead = 10 * known.space.n_nodes**2 + 50 * n_permutations * n_listed
    work = sum(
        overhead + n_edges * work_per_edge(method, known.space.n_nodes, n_features)
        for method, n_features, n_edges in cells
    )
    return work > _WORK_TO_START_PROCESSES
