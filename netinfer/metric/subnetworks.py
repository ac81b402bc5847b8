"""The dual extragradient on small overlapping subnetworks, each kept an exact 0–1 prediction."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from joblib import Parallel, delayed

from netinfer.core.known import KnownRows
from netinfer.core.pairs import adjacency_of
from netinfer.core.types import Floats, Integers
from netinfer.decoding.family import Family
from netinfer.metric.extragradient import Example, descent, dual_extragradient
from netinfer.metric.geometry import Geometry
from netinfer.metric.polytope import nearest_vertex
from netinfer.metric.training import Iterate, Training

#: About how many subnetworks each node lies in.
_OVERLAP = 5
#: How many of its known neighbours a node brings into a subnetwork.
_NEIGHBORS = 3
#: Subnetworks are solved as one disconnected graph of about this many pairs a job.
_PAIRS_PER_JOB = 10_000
_METRIC_STEP = 1.0
_NETWORK_STEP = 100.0


def solve(training: Training) -> Iterator[Iterate]:
    """Weights of 1/√t, as rounding to 0–1 makes the gradient jump.

    Every node keeps the degree that it has inside the subnetwork, where the truth is feasible.
    """
    whitening = training.whitening()
    training = training.mapped(whitening)
    rng = np.random.default_rng(training.seed)
    examples = [
        Example.of(geometry.subset(rows), known.take(rows), training.family)
        for geometry, known in zip(training.geometries, training.known, strict=True)
        for rows in sample_subnetworks(geometry, known, training.subnetwork_size, rng)
    ]
    # The batches do not depend on the number of workers, so neither do the answers to ties.
    size = ceil(_PAIRS_PER_JOB / max(len(example.pairs) for example in examples))
    batches = [slice(start, start + size) for start in range(0, len(examples), size)]
    unions = [_Union(examples[batch], training.family) for batch in batches]
    yield Iterate(whitening, training.identity)

    with Parallel(min(training.n_threads, len(batches)), prefer="threads") as parallel:

        def project(points: list[Floats]) -> list[Floats]:
            jobs = zip(unions, batches, strict=True)
            parts = parallel(delayed(union.round)(points[batch]) for union, batch in jobs)
            return [network for part in parts for network in part]

        negatives = project(
            [
                training.margin * (1.0 - 2.0 * example.is_edge)
                - example.distances(training.identity)
                for example in examples
            ]
        )
        first_descent = np.linalg.norm(descent(examples, negatives, training.diagonal))
        if first_descent == 0:
            return
        metric_step = (
            _METRIC_STEP * training.step_size * np.linalg.norm(training.identity) / first_descent
        )
        steps = (float(metric_step), _NETWORK_STEP)
        weights = 1 / np.sqrt(np.arange(1, training.max_iter + 1))
        for metric, loss in dual_extragradient(training, examples, project, steps, weights):
            yield Iterate(whitening, metric, loss)


def work(known: KnownRows, width: int) -> float:
    return int(known.has_known_pair().sum()) * (60_000 + 200 * width)


def sample_subnetworks(
    geometry: Geometry, known: KnownRows, size: int, rng: np.random.Generator
) -> Iterator[Integers]:
    """The rows of overlapping subnetworks, each with at least one known edge.

    A uniform sample of a large network would hold no edge, and no pair close enough to be taken
    for one. So each subnetwork is a node, the nodes nearest to it, and some neighbours of each.
    """
    candidates = np.flatnonzero(known.has_known_pair())
    linked = np.unique(known.edges)
    if len(candidates) <= size:
        yield from [candidates] if len(linked) else []
        return
    adjacency = adjacency_of(known.edges, known.n_nodes)
    for anchor in rng.permutation(linked)[: ceil(_OVERLAP * len(candidates) / size)]:
        distances = geometry.distance_rows(slice(anchor, anchor + 1))[0, candidates]
        chosen: dict[int, None] = {}
        for node in [anchor, *candidates[np.argsort(distances, kind="stable")[:size]]]:
            neighbours = adjacency.indices[adjacency.indptr[node] : adjacency.indptr[node + 1]]
            chosen |= dict.fromkeys([node, *rng.permutation(neighbours)[:_NEIGHBORS]])
            if len(chosen) >= size:
                break
        yield np.sort(list(chosen)[:size])


class _Union:
    """Several examples side by side, as one graph."""

    def __init__(self, examples: Sequence[Example], family: Family) -> None:
        groups = [family.counters(example.pairs) for example in examples]
        offsets = np.cumsum([0] + [own.max() + 1 for own in groups[:-1]])
        self._groups = np.vstack(
            [own + offset for own, offset in zip(groups, offsets, strict=True)]
        )
        self._is_edge = np.concatenate([example.is_edge for example in examples])
        self._ends = np.cumsum([len(own) for own in groups[:-1]], dtype=np.int64)

    def round(self, points: list[Floats]) -> list[Floats]:
        """For each example, the 0–1 prediction nearest to its point."""
        return np.split(
            nearest_vertex(self._groups, self._is_edge, np.concatenate(points)), self._ends
        )
