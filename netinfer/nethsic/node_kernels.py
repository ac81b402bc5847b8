"""The kernels that compare nodes by their place in a graph: their definitions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import aslinearoperator

from _netinfer.paths.betweenness import betweenness
from netinfer.core.forms import undirected_network
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats
from netinfer.core.validation import check_choice, check_count, check_number, check_parameters
from netinfer.nethsic.criterion import check_kernel_matrix

NodeKernelChoice: TypeAlias = str | Callable[..., Any]


def _gram_of(features: Any) -> Any:
    """F F', left unmultiplied."""
    operator = aslinearoperator(features.reshape(features.shape[0], -1))
    return operator @ operator.T


def _laplacian(adjacency: sparse.csr_array) -> Any:
    return sparse.diags_array(adjacency.sum(axis=1)) - adjacency


def _random_walk(adjacency: sparse.csr_array) -> Any:
    n_nodes = adjacency.shape[0]
    return (2 * n_nodes - 2) * sparse.eye_array(n_nodes) - _laplacian(adjacency)


def _degree_delta(adjacency: sparse.csr_array) -> Any:
    n_nodes = adjacency.shape[0]
    degrees = np.diff(adjacency.indptr)
    return _gram_of(sparse.csr_array((np.ones(n_nodes), (np.arange(n_nodes), degrees))))


def _distances(adjacency: sparse.csr_array) -> Floats:
    _require_square(adjacency.shape[0])
    return np.nan_to_num(csgraph.shortest_path(adjacency, "D", unweighted=True), posinf=0)


def _betweenness(adjacency: sparse.csr_array) -> Floats:
    centrality = betweenness(adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64))
    if not np.isfinite(centrality).all():
        raise ValueError("The graph has too many shortest paths to count in floating point.")
    return centrality


#: The kernels whose L is c c', with the function that gives c.
CENTRALITIES: dict[str, Callable[[sparse.csr_array], Floats]] = {
    "degree": lambda adjacency: adjacency.sum(axis=1),
    "closeness": lambda adjacency: _distances(adjacency).sum(axis=1) / (adjacency.shape[0] - 1),
    "betweenness": _betweenness,
}
_OPERATORS: dict[str, Callable[[sparse.csr_array], Any]] = {
    "laplacian": _laplacian,
    "random_walk": _random_walk,
    "common_neighbors": _gram_of,
    "degree": lambda adjacency: _gram_of(CENTRALITIES["degree"](adjacency)),
    "degree_delta": _degree_delta,
    "closeness": lambda adjacency: _gram_of(CENTRALITIES["closeness"](adjacency)),
    "betweenness": lambda adjacency: _gram_of(_betweenness(adjacency)),
    "shortest_path": lambda adjacency: _gram_of(_distances(adjacency)),
}

# Functions of the eigenvalues of the normalised Laplacian, and their default parameters.
_SPECTRAL_KERNELS: dict[str, tuple[Callable[..., Any], dict[str, float]]] = {
    "p_step": (lambda spectrum, a, p: (a - spectrum) ** p, {"a": 2.0, "p": 1}),
    "regularized_laplacian": (lambda spectrum, sigma: 1 / (1 + sigma**2 * spectrum), {"sigma": 1}),
    "diffusion": (lambda spectrum, sigma: np.exp(-(sigma**2) / 2 * spectrum), {"sigma": 1}),
    "inverse_cosine": (lambda spectrum: np.cos(np.pi / 4 * spectrum), {}),
}

PAPER_KERNELS = tuple(_OPERATORS)
NODE_KERNELS = (*PAPER_KERNELS, *_SPECTRAL_KERNELS)
_LARGEST_SIGMA = 1e3


@dataclass(frozen=True)
class NodeKernel:
    """A node kernel with its parameters, checked."""

    choice: NodeKernelChoice
    parameters: Mapping[str, Any]

    @classmethod
    def resolve(cls, choice: NodeKernelChoice, parameters: object) -> "NodeKernel":
        if callable(choice):
            return cls(choice, check_parameters("node_kernel_params", parameters, None))
        check_choice("node_kernel", choice, NODE_KERNELS)
        defaults = _SPECTRAL_KERNELS[choice][1] if choice in _SPECTRAL_KERNELS else {}
        values = defaults | check_parameters("node_kernel_params", parameters, defaults)
        if choice == "p_step":
            a = check_number("a", values["a"], minimum=2)
            if check_count("p", values["p"], minimum=1) * np.log10(a) > 100:
                raise ValueError("a ** p must be at most 1e100, or sums of it could overflow.")
        if "sigma" in values and not 0 < check_number("sigma", values["sigma"]) <= _LARGEST_SIGMA:
            raise ValueError(
                f"sigma must be above 0 and at most {_LARGEST_SIGMA:g}, not {values['sigma']}."
            )
        return cls(choice, values)

    @property
    def name(self) -> str:
        return self.choice if isinstance(self.choice, str) else "callable"

    @property
    def is_local(self) -> bool:
        """Whether each edge's gain is the same whatever the other edges are. L is then sparse."""
        return self.name in ("laplacian", "random_walk")

    @property
    def is_compact(self) -> bool:
        """Whether `operator` takes less than n × n."""
        return self.name in _OPERATORS and self.name != "shortest_path"

    def operator(self, adjacency: sparse.csr_array) -> Any:
        """L, as something that multiplies arrays and is no larger than it has to be."""
        if self.name in _OPERATORS:
            return _OPERATORS[self.name](adjacency)
        _require_square(adjacency.shape[0])
        return self.from_dense(adjacency.toarray())

    def matrix(self, adjacency: sparse.csr_array) -> Floats:
        """L, as an array."""
        _require_square(adjacency.shape[0])
        operator = self.operator(adjacency)
        if isinstance(operator, np.ndarray):
            return operator
        return np.asarray(operator @ np.eye(adjacency.shape[0]), dtype=np.float64)

    def from_dense(self, adjacency: Floats) -> Floats:
        """L for a callable or a spectral kernel."""
        if callable(self.choice):
            result = self.choice(adjacency, **self.parameters)
            matrix = check_kernel_matrix(result, "The node kernel's result", len(adjacency))
            return matrix.astype(np.float64, copy=False)
        degrees = adjacency.sum(axis=1)
        weights = 1 / np.sqrt(np.maximum(degrees, 1))
        normalised = np.diag(degrees > 0) - weights[:, None] * adjacency * weights
        spectrum, vectors = np.linalg.eigh(normalised)
        response = _SPECTRAL_KERNELS[self.name][0](spectrum, **self.parameters)
        return np.asarray((vectors * response) @ vectors.T)


def node_kernel_matrix(
    adjacency: Any, node_kernel: NodeKernelChoice, node_kernel_params: Any = None
) -> Floats:
    """The matrix L of a node kernel on a graph.

    Parameters
    ----------
    adjacency : a network in any form
        L follows the order of its nodes. Weights only say which pairs are edges: those above 0.
    node_kernel, node_kernel_params
        As for `NetHSIC`.
    """
    kernel = NodeKernel.resolve(node_kernel, node_kernel_params)
    graph = undirected_network(adjacency, "adjacency")
    if len(graph.nodes) < 2:
        raise ValueError(f"A network needs at least two nodes, but this has {len(graph.nodes)}.")
    return kernel.matrix(graph.adjacency)


def _require_square(n_nodes: int) -> None:
    require_memory(
        32 * n_nodes**2, f"A node kernel's matrix on {n_nodes:,} nodes", "Use fewer nodes."
    )
