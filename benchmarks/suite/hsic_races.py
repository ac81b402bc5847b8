"""NetHSIC against its peers, on four Gaussian attributes.

Our time is a whole `fit`. igraph would take minutes or hours, so its time is scaled up from a
sample of its steps, whose results must agree with ours.
"""

from functools import partial
from itertools import combinations, islice
from time import perf_counter

import igraph
import numpy as np
from sklearn.neighbors import NearestNeighbors

from netinfer import NetHSIC
from netinfer.core.types import Floats
from netinfer.nethsic.graph_matrices import of_spectrum
from netinfer.nethsic.node_kernels import resolve_node_kernel

from .peers import cached_gains, igraph_paths
from .timing import Race, best_time

_STAGES, _CANDIDATES_PER_STAGE = 20, 40


def gaussian_table(n_nodes: int) -> Floats:
    table = np.random.default_rng(0).standard_normal((n_nodes, 4))
    return (table - table.mean(axis=0)) / table.std(axis=0)


def against_numpy(kernel: str, n_nodes: int = 2000, n_edges: int = 10_000) -> tuple[float, float]:
    table, model = gaussian_table(n_nodes), NetHSIC(n_edges, node_kernel=kernel)
    ours = best_time(lambda: model.fit(table))

    def by_numpy() -> list[tuple[int, int]]:
        return list(islice(getattr(cached_gains, kernel)(table @ table.T), n_edges))

    # Later on, two gains can be equal, and the peer has no rule for ties.
    np.testing.assert_array_equal(by_numpy()[:900], model.network_.edges[:900])
    return ours, best_time(by_numpy, budget=3)


def against_igraph(kernel: str, search: str, n_nodes: int, n_edges: int) -> tuple[float, float]:
    table, model = gaussian_table(n_nodes), NetHSIC(n_edges, node_kernel=kernel, search=search)
    ours = best_time(lambda: model.fit(table))

    edges = list(map(tuple, model.network_.edges.tolist()))
    random, theirs = np.random.default_rng(0), 0.0
    for stage in range(_STAGES):
        size = int((stage + 0.5) * n_edges / _STAGES)
        graph, present = igraph.Graph(n_nodes, edges[:size]), set(edges[:size])
        candidates = [
            pair
            for pair in combinations(range(n_nodes), 2)
            if (pair in present) == (search == "backward")
        ]
        sample = [candidates[at] for at in random.choice(len(candidates), _CANDIDATES_PER_STAGE)]
        start = perf_counter()
        best = max(igraph_paths.trace_with(graph, pair, table, kernel) for pair in sample)
        theirs += (perf_counter() - start) / len(sample) * len(candidates) * n_edges / _STAGES

        following = model.hsic_path_[size if search == "forward" else size - 2]
        np.testing.assert_allclose(
            igraph_paths.trace(graph, table, kernel),
            model.hsic_path_[size - 1] * (n_nodes - 1) ** 2,
        )
        assert best <= following * (n_nodes - 1) ** 2 * (1 + 1e-9)
    return ours, theirs


def against_neighbors(kernel: str) -> tuple[float, float]:
    table, model = gaussian_table(1_000_000), NetHSIC(node_kernel=kernel)
    peer = NearestNeighbors(n_neighbors=4, n_jobs=-1)
    ours = best_time(lambda: model.fit(table), budget=3)
    return ours, best_time(lambda: peer.fit(table).kneighbors_graph(), budget=3)


def against_correlations(n_genes: int = 20_000) -> tuple[float, float]:
    levels = np.random.default_rng(0).standard_normal((n_genes, 500))

    def by_numpy() -> Floats:
        sizes = np.abs(np.corrcoef(levels)).ravel()
        return np.argpartition(sizes, -5 * n_genes)[-5 * n_genes :]

    return best_time(lambda: NetHSIC().fit(levels), budget=3), best_time(by_numpy, budget=3)


def against_recomputation(kernel: str, parameters: dict[str, int]) -> tuple[float, float]:
    """The peer is NetHSIC itself, given only the kernel's definition, and timed on four edges."""
    table = gaussian_table(60)
    model = NetHSIC(node_kernel=kernel, node_kernel_params=parameters)
    ours = best_time(lambda: model.fit(table))
    record = resolve_node_kernel(kernel, parameters)
    definition = partial(of_spectrum, record.response, **record.parameters)
    peer = NetHSIC(4, node_kernel=definition)
    theirs = best_time(lambda: peer.fit(table), budget=1)
    np.testing.assert_array_equal(peer.network_.edges, model.network_.edges[:4])
    return ours, theirs * len(model.network_.edges) / 4


RACES = [
    *(
        Race(
            f"{kernel}; 1,000,000 × 4, 2n edges",
            "scikit-learn's kNN graph, k = 4",
            target,
            partial(against_neighbors, kernel),
        )
        for kernel, target in {"auto": 2, "random_walk": 2, "degree": 1 / 20}.items()
    ),
    Race(
        "auto; 20,000 genes × 500", "NumPy's corrcoef and a partial sort", 2, against_correlations
    ),
    *(
        Race(
            f"{kernel}{', p = 3' * bool(parameters)}; n = 60, 120 edges",
            "an eigendecomposition per candidate (extrapolated)",
            100,
            partial(against_recomputation, kernel, parameters),
        )
        for kernel, parameters in {
            "diffusion": {},
            "inverse_cosine": {},
            "p_step": {"p": 3},
        }.items()
    ),
    *(
        Race(
            f"{kernel}; n = 2,000, 10,000 edges",
            "NumPy, with cached gains and bounds",
            100,
            partial(against_numpy, kernel),
        )
        for kernel in ("degree", "degree_delta", "common_neighbors")
    ),
    *(
        Race(
            f"{kernel}; n = 200, 400 edges",
            "igraph, per candidate (extrapolated)",
            target,
            partial(against_igraph, kernel, "forward", 200, 400),
        )
        for kernel, target in [("closeness", 1000), ("shortest_path", 1000), ("betweenness", 300)]
    ),
    *(
        Race(
            f"{kernel}, backward; n = 60",
            "igraph, per candidate (extrapolated)",
            50,
            partial(against_igraph, kernel, "backward", 60, 60 * 59 // 2),
        )
        for kernel in ("closeness", "shortest_path", "betweenness")
    ),
]
