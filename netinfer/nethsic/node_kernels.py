"""The kernels that compare nodes by their place in a graph: one record for each.

A `NodeKernel` with only a name and a definition works, by computing L afresh for each candidate.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from _netinfer.base.monitor import Monitor
from _netinfer.hsic.betweenness import BetweennessScorer
from _netinfer.hsic.closeness import ClosenessScorer
from _netinfer.hsic.degree import DegreeScorer
from _netinfer.hsic.degree_delta import DegreeDeltaScorer
from _netinfer.hsic.finder import Finder
from _netinfer.hsic.local import LaplacianScorer, RandomWalkScorer
from _netinfer.hsic.one_step import OneStepScorer
from _netinfer.hsic.row_bounds import RowBounds
from _netinfer.hsic.scorer import Scorer
from _netinfer.hsic.shortest_path import ShortestPathScorer
from netinfer.core.errors import option
from netinfer.core.forms import undirected_network
from netinfer.core.pairs import count_pairs
from netinfer.core.types import Floats, Integers
from netinfer.core.validation import check_choice, check_count, check_number, check_parameters
from netinfer.nethsic import graph_matrices as graphs
from netinfer.nethsic import scorers
from netinfer.nethsic.centred_kernel import CentredKernel
from netinfer.nethsic.criterion import check_kernel_matrix
from netinfer.nethsic.partial_fractions import partial_fractions

NodeKernelChoice: TypeAlias = str | Callable[..., Any]

_LARGEST_SIGMA = 1e3


@dataclass(frozen=True)
class NodeKernel:
    """All that netinfer knows of a node kernel.

    Attributes
    ----------
    name : str
    operator, centrality, dense, response : callable or None
        One of these defines L. From a sparse adjacency matrix, `operator` gives something that
        multiplies arrays, and `centrality` the c for which L = c c'. From a dense one and the
        `parameters`, `dense` gives an array. `response` maps the normalised Laplacian's eigenvalues
        to those of L.
    parameters : mapping
    scorer : callable or None
        Makes the compiled scorer from a `CentredKernel`, a monitor, a thread count and the
        parameters. None computes L afresh for each candidate.
    finder : type
        How to search the scorer's gains.
    most_nodes, most_nodes_backward : int
    work : callable
        The nanoseconds of one forward step on one core, given the nodes and the size of K.
    crowding : float
        How many times that is added, on average, in a search that takes every pair.
    is_on_paths : bool
        Such a scorer uses threads, and takes all of K as dense features.
    is_local : bool
        Whether each edge's gain is the same whatever the other edges are. L is then sparse.
    is_compact : bool
        Whether L can be applied in less than n × n memory.
    has_two_branches : bool
        Whether the objective is a sum of squares, so that either end of an attribute may win.
    """

    name: str
    operator: Callable[[sparse.csr_array], Any] | None = None
    centrality: Callable[[sparse.csr_array], Floats] | None = None
    dense: Callable[..., Any] | None = None
    response: Callable[..., Any] | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    scorer: Callable[..., Scorer] | None = None
    finder: type[Finder] = Finder
    most_nodes: int = 300
    most_nodes_backward: int = 150
    work: Callable[[int, int], float] = lambda n, rank: n**4 * (50 + n / 2)
    crowding: float = 0
    is_on_paths: bool = False
    is_local: bool = False
    is_compact: bool = False
    has_two_branches: bool = False

    def make_scorer(
        self, kernel: CentredKernel, monitor: Monitor, n_threads: int, **more: Any
    ) -> Scorer:
        """A scorer that holds the empty graph."""
        if self.scorer is None:
            return scorers.recomputed(kernel, monitor, self._from_dense)
        return self.scorer(kernel, monitor, n_threads, **self.parameters, **more)

    def apply(self, adjacency: sparse.csr_array) -> Any:
        """L, as something that multiplies arrays and is no larger than it has to be."""
        if self.centrality is not None:
            return graphs.gram_of(self.centrality(adjacency))
        if self.operator is not None:
            return self.operator(adjacency)
        graphs.require_square(adjacency.shape[0])
        return self._from_dense(adjacency.toarray())

    def matrix(self, adjacency: sparse.csr_array) -> Floats:
        """L, as an array."""
        graphs.require_square(adjacency.shape[0])
        operator = self.apply(adjacency)
        if isinstance(operator, np.ndarray):
            return operator
        return np.asarray(operator @ np.eye(adjacency.shape[0]), dtype=np.float64)

    @property
    def has_quick_steps(self) -> bool:
        """Whether a gain has only a few terms, so that many steps cost less than setting up."""
        return self.is_compact and not self.is_on_paths

    def search_work(self, n_nodes: int, n_steps: float, rank: int, width: int) -> float:
        """The nanoseconds of so many steps on one core, under a K of this rank and width."""
        step = self.work(n_nodes, min(rank if self.is_on_paths else width, n_nodes))
        return n_steps * step * (1 + self.crowding * n_steps / count_pairs(n_nodes))

    def check_size(self, n_nodes: int, search: str) -> None:
        """Refuse a table with more nodes than the scorer is made for."""
        is_backward = search == "backward"
        if n_nodes > (limit := self.most_nodes_backward if is_backward else self.most_nodes):
            other = f"{option('search', 'forward')} or " if n_nodes <= self.most_nodes else ""
            raise ValueError(
                f"With the {self.name} node kernel, {search} search takes at most {limit:,} nodes, "
                f"and the table has {n_nodes:,}. Try {other}a sample of the nodes; the auto, "
                "degree, common_neighbors and random_walk kernels scale furthest."
            )

    def _from_dense(self, adjacency: Floats) -> Floats:
        if self.response is not None:
            return graphs.of_spectrum(self.response, adjacency, **self.parameters)
        if self.dense is None:
            return self.matrix(sparse.csr_array(adjacency))
        return np.asarray(self.dense(adjacency, **self.parameters), dtype=np.float64)


def _large(name: str, **facts: Any) -> NodeKernel:
    """A kernel whose memory is in proportion to the nodes and edges."""
    return NodeKernel(name, most_nodes=10**6, most_nodes_backward=5_000, is_compact=True, **facts)


def _local(name: str, operator: Callable[..., Any], scorer: type[Scorer]) -> NodeKernel:
    return _large(
        name,
        operator=operator,
        scorer=partial(scorers.plain, scorer),
        finder=RowBounds,
        work=lambda n, rank: 300,
        is_local=True,
    )


def _on_paths(name: str, scorer: type[Scorer], n_tables: int, **facts: Any) -> NodeKernel:
    return NodeKernel(
        name,
        scorer=partial(scorers.on_paths, scorer, n_tables),
        most_nodes=5_000,
        most_nodes_backward=500,
        is_on_paths=True,
        is_compact="centrality" in facts,
        has_two_branches=True,
        **facts,
    )


def _spectral(name: str, response: Callable[..., Any], **facts: Any) -> NodeKernel:
    return NodeKernel(name, response=response, **facts)


def _by_resolvents(kernel: NodeKernel, response: Callable[..., Any]) -> NodeKernel:
    """With an incremental scorer, unless the response is too steep for one."""
    if (terms := partial_fractions(partial(response, **kernel.parameters))) is None:
        return kernel
    return replace(
        kernel,
        scorer=partial(scorers.resolvents, terms),
        most_nodes=1_000,
        most_nodes_backward=300,
        work=lambda n, rank: len(terms.weights) * 60 * n**2,
    )


_RANDOM_WALK = _local("random_walk", graphs.random_walk, RandomWalkScorer)
_PAPER = [
    _local("laplacian", graphs.laplacian, LaplacianScorer),
    _RANDOM_WALK,
    _large(
        "common_neighbors",
        operator=graphs.gram_of,
        scorer=scorers.common_neighbors,
        finder=RowBounds,
        work=lambda n, rank: n * (1 + min(rank / 3, 3 + rank / 10)),
        crowding=4,
        has_two_branches=True,
    ),
    _large(
        "degree",
        centrality=lambda adjacency: adjacency.sum(axis=1),
        scorer=partial(scorers.plain, DegreeScorer),
        work=lambda n, rank: min(20 * n**0.5 * max(rank / 30, 1) ** 2, n * rank / 4),
        crowding=3,
        has_two_branches=True,
    ),
    _large(
        "degree_delta",
        operator=graphs.equal_degrees,
        scorer=partial(scorers.plain, DegreeDeltaScorer),
        work=lambda n, rank: n * (0.2 + rank / 6),
        crowding=250,
    ),
    _on_paths(
        "closeness",
        ClosenessScorer,
        1,
        centrality=lambda adjacency: graphs.distances(adjacency).sum(1) / (adjacency.shape[0] - 1),
        work=lambda n, rank: n**2 * (1 + n / 500) * (9 + rank),
    ),
    _on_paths(
        "betweenness",
        BetweennessScorer,
        4,
        centrality=graphs.betweenness,
        work=lambda n, rank: n**2 * (1 + n / 500) * (30 + 8 * rank),
    ),
    _on_paths(
        "shortest_path",
        ShortestPathScorer,
        0,
        operator=lambda adjacency: graphs.gram_of(graphs.distances(adjacency)),
        work=lambda n, rank: n**3 * (0.2 + rank / 20),
    ),
]
_OTHERS = [
    _spectral(
        "p_step",
        lambda spectrum, a, p: (a - spectrum) ** p,
        parameters={"a": 2.0, "p": 1},
        scorer=lambda kernel, monitor, _, a, p: OneStepScorer(kernel.compile(), monitor, a),
        finder=RowBounds,
        most_nodes=100_000,
        most_nodes_backward=1_000,
        work=lambda n, rank: 200 * n,
    ),
    _spectral(
        "regularized_laplacian",
        lambda spectrum, sigma: 1 / (1 + sigma**2 * spectrum),
        parameters={"sigma": 1},
        scorer=scorers.regularized_laplacian,
        most_nodes=3_000,
        most_nodes_backward=1_000,
        work=lambda n, rank: 20 * n**2 + n**3 / 5,
    ),
    _spectral(
        "diffusion",
        lambda spectrum, sigma: np.exp(-(sigma**2) / 2 * spectrum),
        parameters={"sigma": 1},
    ),
    _spectral("inverse_cosine", lambda spectrum: np.cos(np.pi / 4 * spectrum)),
]

#: "auto" is `random_walk`, under an attribute kernel that `roles` makes from the columns.
NODE_KERNELS = {each.name: each for each in [replace(_RANDOM_WALK, name="auto"), *_PAPER, *_OTHERS]}
PAPER_KERNELS = tuple(each.name for each in _PAPER)


def resolve_node_kernel(
    choice: NodeKernelChoice, parameters: object, order: Integers | None = None
) -> NodeKernel:
    """The kernel with its parameters, checked. A function gets the nodes with `order` undone."""
    if callable(choice):
        return NodeKernel(
            "callable",
            dense=partial(_call, choice, order),
            parameters=check_parameters("node_kernel_params", parameters, None),
            work=lambda n, rank: n**4,
        )
    kernel = NODE_KERNELS[check_choice("node_kernel", choice, NODE_KERNELS)]
    given = check_parameters("node_kernel_params", parameters, kernel.parameters)
    values = {**kernel.parameters, **given}
    if "sigma" in values and not 0 < check_number("sigma", values["sigma"]) <= _LARGEST_SIGMA:
        raise ValueError(
            f"sigma must be above 0 and at most {_LARGEST_SIGMA:g}, not {values['sigma']}."
        )
    if "p" in values:
        a = check_number("a", values["a"], minimum=2)
        if check_count("p", values["p"], minimum=1) * np.log10(a) > 100:
            raise ValueError("a ** p must be at most 1e100, or sums of it could overflow.")
        if values["p"] > 1:
            kernel = NodeKernel(kernel.name, response=kernel.response)
    kernel = replace(kernel, parameters=values)
    if kernel.scorer is None and kernel.response is not None:
        return _by_resolvents(kernel, kernel.response)
    return kernel


def _call(
    function: Callable[..., Any], order: Integers | None, adjacency: Floats, /, **parameters: Any
) -> Any:
    rows = np.arange(len(adjacency)) if order is None else order
    given = np.argsort(rows)
    result = function(adjacency[given][:, given], **parameters)
    return check_kernel_matrix(result, "The node kernel's result", len(rows))[rows][:, rows]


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

    Examples
    --------
    >>> node_kernel_matrix(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), "degree").tolist()
    [[1.0, 2.0, 1.0], [2.0, 4.0, 2.0], [1.0, 2.0, 1.0]]
    """
    kernel = resolve_node_kernel(node_kernel, node_kernel_params)
    graph = undirected_network(adjacency, "adjacency")
    if len(graph.nodes) < 2:
        raise ValueError(f"A network needs at least two nodes, but this has {len(graph.nodes)}.")
    return kernel.matrix(graph.adjacency)
