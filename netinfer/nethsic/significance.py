"""Permutation tests of the dependence between attributes and a graph.

A graph that was fitted to some attributes depends on them by construction, even on pure noise. So
the graph is fitted to half of the columns, and the other half is permuted against it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from netinfer.core.known import KnownRows
from netinfer.core.pairs import adjacency_of
from netinfer.core.progress import progress_bar
from netinfer.core.resources import require_memory, row_blocks, worker_count
from netinfer.core.types import Floats, Integers
from netinfer.decoding.scores import PairScores
from netinfer.nethsic.centred_kernel import CentredKernel
from netinfer.nethsic.constraints import Constraints
from netinfer.nethsic.inference import Inference
from netinfer.nethsic.local_search import LocalSearch
from netinfer.nethsic.node_kernels import NodeKernel

_MOST_SIZES = 24
_PERMUTATIONS_PER_JOB = 125
_CELLS_PER_JOB = 2**20
_CELLS_PER_BATCH = 2**21


class _Form(NamedTuple):
    """`traces(attributes, graphs, orders)` takes about `work` operations for each order."""

    traces: Callable[[Any, Any, Integers], Floats]
    attributes: Any
    graphs: Any
    work: float


@dataclass(frozen=True)
class DependenceResult:
    """The outcome of a permutation test.

    Attributes
    ----------
    statistic : float
        The HSIC between the network and the attributes that were tested.
    pvalue : float
    n_edges : int
        The size of that network.
    """

    statistic: float
    pvalue: float
    n_edges: int


def split_columns(inference: Inference) -> tuple[Integers, Integers]:
    """Half of the columns to fit a graph to, and the rest to test it on."""
    columns = inference.random.permutation(inference.table.used_columns)
    if len(columns) < 2:
        have = "a single attribute" if len(columns) else "a precomputed kernel"
        raise ValueError(
            f"There is no valid test with {have}: it takes at least two columns, some to fit the "
            "network to and some to test it on."
        )
    middle = (len(columns) + 1) // 2
    return np.sort(columns[:middle]), np.sort(columns[middle:])


def held_out_test(
    inference: Inference, n_edges: int, n_permutations: int, *, along_path: bool
) -> DependenceResult:
    """Test a graph of `n_edges` or, `along_path`, the best of its prefixes.

    Known pairs are set aside, or their own dependence would pass for that of the inferred edges.
    """
    fitting, held_out = split_columns(inference)
    # Ties follow row numbers, which would leak a held-out column that an array is sorted by.
    rows = inference.random.permutation(inference.constraints.n_nodes)
    table, given = inference.table.reordered(rows), inference.constraints
    constraints = Constraints(KnownRows.of(given.known.space), given.max_degree).take(rows)
    inference = replace(inference, table=table, constraints=constraints)
    if along_path and inference.search != "backward":
        inference = replace(inference, search="forward")
    if inference.roles is None and not table.sum_of_numbers(fitting).any():
        inference = replace(inference, hubs="auto")
    edges = inference.free_edges(inference.search_on(fitting), n_edges, fitting)
    sizes = [len(edges)]
    if along_path and len(edges):
        sizes = sorted(set(np.geomspace(1, len(edges), _MOST_SIZES).round().astype(int).tolist()))
    graphs = [edges[:size] for size in sizes]
    return permutation_test(inference, held_out, graphs, n_permutations)


def permutation_test(
    inference: Inference, columns: Integers | None, graphs: Sequence[Integers], n_permutations: int
) -> DependenceResult:
    """Test the graph that depends most on the columns, allowing for having tried them all."""
    search, n_nodes = inference.search_on(columns), inference.constraints.n_nodes
    if isinstance(search, LocalSearch):
        form = _local_form(search, graphs)
        empty_trace, magnitude = search.empty_trace, 1e12 * search.scores.rounding(0.0)
    else:
        form = _cheapest_form(search.objective.kernel, inference.node_kernel, graphs)
        empty_trace, magnitude = 0, search.objective.kernel.compile().magnitude
    traces = _permuted_traces(inference, form, n_permutations)
    # Row 0, the observed order, is standardised together with the others, so that under
    # independence it stays exchangeable with them and the test is exact.
    spread = traces.std(axis=0)
    varies = spread > 1e-12 * (np.abs(traces).max(axis=0) + 10 * magnitude)
    scores = (traces - traces.mean(axis=0)) / np.where(varies, spread, np.inf)
    peaks, best = scores.max(axis=1), int(scores[0].argmax())
    return DependenceResult(
        statistic=float((empty_trace + traces[0, best]) * search.scale / (n_nodes - 1) ** 2),
        pvalue=float(np.mean(peaks >= peaks[0] - 1e-9)),
        n_edges=len(graphs[best]),
    )


def _permuted_traces(inference: Inference, form: _Form, n_permutations: int) -> Floats:
    """tr(K L), with a row per order of the nodes (the true one first) and a column per graph."""
    n_workers = worker_count(inference.n_jobs, n_permutations * form.work > 1e10)
    orders = _orders(inference.random, inference.constraints.known.space.strata(), n_permutations)
    jobs = (delayed(form.traces)(form.attributes, form.graphs, block) for block in orders)
    parts: list[Floats] = []
    with progress_bar(inference.progress, n_permutations + 1, "Permuting", "order") as report:
        for part in Parallel(n_workers, return_as="generator")(jobs):
            parts.append(part)
            report(sum(map(len, parts)))
    return np.vstack(parts)


def _local_form(search: LocalSearch, graphs: Sequence[Integers]) -> _Form:
    """Each graph is a prefix of the last, so one pass over its edges serves them all."""
    work = len(graphs[-1]) * (20 + search.scores.width)
    return _Form(_local_traces, search.scores, (graphs[-1], [len(each) for each in graphs]), work)


def _cheapest_form(
    kernel: CentredKernel, node_kernel: NodeKernel, graphs: Sequence[Integers]
) -> _Form:
    n_nodes = kernel.n_nodes
    is_thin = kernel.is_low_rank and node_kernel.is_compact
    work = len(graphs) * n_nodes * (kernel.dense.shape[1] if is_thin else n_nodes)
    adjacencies = (adjacency_of(edges, n_nodes) for edges in graphs)
    if node_kernel.centrality is not None:
        centralities = np.array([node_kernel.centrality(each) for each in adjacencies])
        centralities -= centralities.mean(axis=1, keepdims=True)
        return _Form(_centrality_traces, kernel, centralities, work)
    if not is_thin:
        require_memory(
            8 * (len(graphs) + 4) * n_nodes**2,
            f"A permutation test on {n_nodes:,} nodes",
            "With a linear attribute kernel, the degree kernel needs no n × n matrix.",
        )
    if kernel.is_low_rank:
        operators = [node_kernel.apply(each) for each in adjacencies]
        return _Form(_low_rank_traces, kernel.dense, operators, work)
    flat_matrices = np.empty((len(graphs), n_nodes**2))
    for row, adjacency in zip(flat_matrices, adjacencies, strict=True):
        row[:] = node_kernel.matrix(adjacency).ravel()
    return _Form(_full_rank_traces, kernel.to_array(), flat_matrices, work)


def _orders(random: np.random.Generator, strata: Integers, n_orders: int) -> Iterator[Integers]:
    """The true order, then blocks of random ones that keep each node within its group."""
    n_nodes, listing = len(strata), np.argsort(strata, kind="stable")
    yield np.arange(n_nodes)[None]
    step = min(_PERMUTATIONS_PER_JOB, -(-_CELLS_PER_JOB // n_nodes))
    for done in range(0, n_orders, step):
        draws = strata + random.random((min(step, n_orders - done), n_nodes))
        yield np.argsort(draws, axis=1)[:, np.argsort(listing)]


def _centrality_traces(kernel: CentredKernel, centralities: Floats, orders: Integers) -> Floats:
    places = np.argsort(orders, axis=1)
    return np.column_stack([kernel.quadratic_forms(each[places]) for each in centralities])


def _local_traces(scores: PairScores, path: tuple[Integers, list[int]], orders: Integers) -> Floats:
    edges, sizes = path
    traces = []
    for span in row_blocks(len(orders), len(edges)):
        gains = scores.of(orders[span][:, edges].reshape(-1, 2)).reshape(len(orders[span]), -1)
        traces.append(np.pad(gains.cumsum(axis=1), [(0, 0), (1, 0)])[:, sizes])
    return np.vstack(traces)


def _low_rank_traces(features: Floats, operators: Sequence[Any], orders: Integers) -> Floats:
    n_nodes = len(features)
    traces = []
    for batch in np.array_split(orders, -(-len(orders) * features.size // _CELLS_PER_BATCH)):
        permuted = features[batch.T].reshape(n_nodes, -1)
        by_feature = [np.einsum("ij,ij->j", permuted, matrix @ permuted) for matrix in operators]
        traces.append(
            np.reshape(by_feature, (len(operators), len(batch), features.shape[1])).sum(2).T
        )
    return np.vstack(traces)


def _full_rank_traces(gram: Floats, flat_matrices: Floats, orders: Integers) -> Floats:
    return np.array([flat_matrices @ gram[order][:, order].ravel() for order in orders])
