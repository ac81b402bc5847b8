"""Long walks and low rank: the shape of the network, as a few numbers for each node.

Walks run in single precision, which halves their time and memory.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.linalg.blas import saxpy
from sklearn.utils.extmath import randomized_range_finder, randomized_svd

from _netinfer.decoding.products import sparse_times_dense
from netinfer.completion.features.base import Feature, Graph, Product, Rows, scaled, unit_rows

_SKETCH_WIDTH = 48
_STEPS = (6, 30, 200)
_REACH = 2.8
_RANKS, _LEAST_SQUARE = (4, 16, 48), 0.01


def smoothed(links: sparse.csr_array, rows: Rows, steps: Sequence[int]) -> Iterator[Rows]:
    """The rows, after so many rounds of averaging each with its neighbours'."""
    walk = _lazy_walk(links)
    for step in range(1, steps[-1] + 1):
        rows = _times(walk, rows)
        if step in steps:
            yield rows


def sketch(n_nodes: int) -> Rows:
    """Random rows. Once smoothed, two have about the cosine of the walks from their nodes."""
    return np.random.default_rng(0).standard_normal((n_nodes, _SKETCH_WIDTH)).astype(np.float32)


def long_walks(graph: Graph) -> Iterator[Feature]:
    """As `smoothed`. A sum of Chebyshev polynomials up to a few times √t stands in for t steps."""
    walk = 2 * _lazy_walk(graph.links)
    earlier: Rows = sketch(len(graph.degrees)) * (graph.strengths > 0)[:, None]
    rows, sums = _times(walk, earlier), [0.5 * earlier for _ in _STEPS]
    rows /= 2
    for degree in range(1, int(_REACH * np.sqrt(_STEPS[-1])) + 1):
        for total, steps in zip(sums, _STEPS, strict=True):
            if degree <= _REACH * np.sqrt(steps):
                saxpy(rows.ravel(), total.ravel(), a=np.exp(-(degree**2) / (2 * steps)))
        rows, earlier = np.subtract(_times(walk, rows), earlier, out=earlier), rows
    for rows in map(unit_rows, sums):
        yield Product("long walks", rows, rows)


def low_rank(graph: Graph) -> Iterator[Feature]:
    """The cosine of two nodes in the leading singular vectors of the adjacency matrix.

    Its rows and columns are damped by their degrees, or the hubs would take every vector.
    """
    first, second = graph.space.sides
    matrix, n_nodes = graph.arcs[first][:, second], len(graph.degrees)
    degrees = (matrix.sum(axis=axis) for axis in (1, 0))
    matrix = scaled(matrix, *(1 / np.sqrt(each + (each.mean() or 1)) for each in degrees))
    matrix = matrix.astype(np.float32)
    if graph.has_order:
        left, strengths, right = randomized_svd(matrix, _RANKS[-1], n_iter=2, random_state=0)
    else:  # The product must be the same from either end.
        left = randomized_range_finder(matrix, size=_RANKS[-1] + 10, n_iter=2, random_state=0)
        values, turn = np.linalg.eigh(left.T @ (matrix @ left))
        order = np.argsort(-np.abs(values))
        strengths, left = np.abs(values[order]), left @ turn[:, order]
        right = (left * np.sign(values[order])).T
    for rank in _RANKS:
        ends = np.zeros((2, n_nodes, len(strengths[:rank])), np.float32)
        for rows, side, vectors in zip(ends, (first, second), (left, right.T), strict=True):
            # A node that these vectors hardly reach must not have its noise blown up.
            rows[side] = unit_rows(vectors[:, :rank] * np.sqrt(strengths[:rank]), _LEAST_SQUARE)
        yield Product("low rank", *ends)


def _lazy_walk(links: sparse.csr_array) -> sparse.csr_array:
    links = sparse.csr_array(links + sparse.eye_array(links.shape[0]))
    damping = 1 / np.sqrt(links.sum(axis=1))
    return scaled(links, damping, damping)


def _times(walk: sparse.csr_array, rows: Rows) -> Rows:
    return sparse_times_dense(
        walk.indptr, walk.indices, walk.data, np.ascontiguousarray(rows, np.float32)
    )
