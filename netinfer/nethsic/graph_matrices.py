"""The matrices and centralities of a graph from which the node kernels are defined."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import aslinearoperator

from _netinfer.paths import betweenness as compiled
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats


def gram_of(features: Any) -> Any:
    """F F', left unmultiplied."""
    operator = aslinearoperator(features.reshape(features.shape[0], -1))
    return operator @ operator.T


def laplacian(adjacency: sparse.csr_array) -> Any:
    return sparse.diags_array(adjacency.sum(axis=1)) - adjacency


def random_walk(adjacency: sparse.csr_array) -> Any:
    n_nodes = adjacency.shape[0]
    return (2 * n_nodes - 2) * sparse.eye_array(n_nodes) - laplacian(adjacency)


def equal_degrees(adjacency: sparse.csr_array) -> Any:
    n_nodes = adjacency.shape[0]
    degrees = np.diff(adjacency.indptr)
    return gram_of(sparse.csr_array((np.ones(n_nodes), (np.arange(n_nodes), degrees))))


def distances(adjacency: sparse.csr_array) -> Floats:
    """The lengths of the shortest paths, with 0 where there is none."""
    require_square(adjacency.shape[0])
    return np.nan_to_num(csgraph.shortest_path(adjacency, "D", unweighted=True), posinf=0)


def betweenness(adjacency: sparse.csr_array) -> Floats:
    rows = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)
    if not np.isfinite(centrality := compiled.betweenness(*rows)).all():
        raise ValueError("The graph has too many shortest paths to count in floating point.")
    return centrality


def of_spectrum(response: Callable[..., Any], adjacency: Floats, **parameters: Any) -> Floats:
    """A function of the normalised Laplacian, which has a zero row for an isolated node."""
    degrees = adjacency.sum(axis=1)
    weights = 1 / np.sqrt(np.maximum(degrees, 1))
    normalised = np.diag(degrees > 0) - weights[:, None] * adjacency * weights
    spectrum, vectors = np.linalg.eigh(normalised)
    return np.asarray((vectors * response(spectrum, **parameters)) @ vectors.T)


def require_square(n_nodes: int) -> None:
    require_memory(
        32 * n_nodes**2, f"A node kernel's matrix on {n_nodes:,} nodes", "Use fewer nodes."
    )
