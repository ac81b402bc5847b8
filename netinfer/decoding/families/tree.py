"""A spanning tree, exactly, by Borůvka's method."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from netinfer.core.errors import InfeasibleError, list_some
from netinfer.core.pairs import NO_PAIRS, adjacency_of
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import PairGrid
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.family import Shape


class Tree(Shape):
    """Where groups or known non-edges keep parts from being joined, each part gets a tree."""

    def decode(self, decoder: Decoder, *, proves: bool = True) -> tuple[Integers, str]:
        known, added = decoder.known, NO_PAIRS
        while True:
            edges = np.vstack([known.edges, added])
            n_parts, parts = connected_components(adjacency_of(edges, known.n_nodes))
            if len(edges) > known.n_nodes - n_parts:
                is_cyclic = np.bincount(parts[edges[:, 0]], minlength=n_parts) >= np.bincount(parts)
                nodes = known.space.labels[is_cyclic[parts]]
                raise InfeasibleError(
                    f"No tree holds the known edges, which have a cycle among {list_some(nodes)}.",
                    nodes.tolist(),
                )
            if n_parts == 1 or not len(bridges := _best_bridges(decoder, parts.astype(np.int64))):
                apart = f"The known pairs and the groups keep {n_parts:,} trees apart."
                return added, apart * (n_parts > 1)
            added = np.vstack([added, bridges])


def _best_bridges(decoder: Decoder, parts: Integers) -> Integers:
    """Each part's best pair with another, less any that would close a cycle of equal scores."""

    def read(grid: PairGrid, scores: Floats) -> list[tuple[Integers, Integers, Floats]]:
        scores[parts[grid.first] == parts[grid.second]] = -np.inf
        across, down = scores.argmax(axis=1), scores.argmax(axis=0)
        return [
            (grid.rows, grid.columns[across], scores[np.arange(len(across)), across]),
            (grid.columns, grid.rows[down], scores[down, np.arange(len(down))]),
        ]

    best, partners = np.full(len(parts), -np.inf), np.zeros_like(parts)
    for ways in decoder.scan(read):
        for nodes, others, scores in ways:
            is_better = scores > best[nodes]
            best[nodes[is_better]] = scores[is_better]
            partners[nodes[is_better]] = others[is_better]
    order = np.argsort(-best, kind="stable")[: np.count_nonzero(best > -np.inf)]
    nodes = order[np.sort(np.unique(parts[order], return_index=True)[1])]
    ranks = np.arange(1.0, len(nodes) + 1)
    # SciPy 1.15's spanning tree takes only 32-bit indices.
    ends = parts[np.stack([nodes, partners[nodes]])].astype(np.int32)
    between = sparse.csr_array((ranks, tuple(ends)), (len(parts),) * 2)
    nodes = nodes[minimum_spanning_tree(between).data.astype(np.int64) - 1]
    return decoder.known.space.canonical(np.column_stack([nodes, partners[nodes]]))


FAMILY = Tree
