"""The dual extragradient method for the saddle point of the structured hinge loss.

    min over Q, max over z:  Σ over networks of  ⟨D(Q), y − z⟩ + margin · min(Hamming(z), max_loss)

D(Q) lists squared distances, y is the known network and z ranges over the predictor's polytope.
Nesterov's method keeps the sum of all past gradients. Its z part is linear in the sum of past
metrics, so nothing of the size of z is carried between iterations.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import TypeAlias

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.resources import require_memory
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.decoding.family import Family
from netinfer.metric import cone
from netinfer.metric.geometry import Geometry
from netinfer.metric.interruptible import awaited
from netinfer.metric.polytope import RelaxedPolytope
from netinfer.metric.supervision import contrasted_nodes, labelled_pairs
from netinfer.metric.training import Iterate, Training

# In units of 1 / ‖D‖. Convergence is proved only for a product of at most 1, which learns far
# more slowly.
_METRIC_STEP = 3.0
_NETWORK_STEP = 33.0
_BYTES_PER_PAIR = 250
#: Every iteration passes over all known pairs, in NumPy calls that Ctrl-C has to wait for.
MAX_PAIRS = 20_000_000

#: Maps one vector per example to the nearest point of that example's feasible set.
Projection: TypeAlias = Callable[[list[Floats]], list[Floats]]


@dataclass(frozen=True, eq=False)
class Example:
    """The known pairs of a network or subnetwork: the coordinates of its z."""

    geometry: Geometry
    pairs: Integers
    is_edge: Booleans

    @classmethod
    def of(cls, geometry: Geometry, known: KnownRows, family: Family) -> "Example":
        pairs, is_edge = labelled_pairs(known)
        edges, non_edges = family.links(pairs[is_edge]), family.links(pairs[~is_edge])
        rows, links = np.unique(np.vstack([edges, non_edges]), return_inverse=True)
        return cls(geometry.subset(rows), links.reshape(-1, 2), np.arange(len(links)) < len(edges))

    def distances(self, factor: Floats) -> Floats:
        return self.geometry.mapped(factor).distances(self.pairs)

    def hamming(self, z: Floats) -> float:
        return float(np.abs(z - self.is_edge).sum())


def solve(training: Training) -> Iterator[Iterate]:
    """Constant steps, and projection on the relaxed polytope of each network's known pairs."""
    n_pairs = sum(map(_count_pairs, training.known))
    advice = "The subgradient and subnetworks solvers need far less."
    if n_pairs > MAX_PAIRS:
        raise ValueError(
            f"The extragradient solver is limited to {MAX_PAIRS:,} known pairs, but there are "
            f"{n_pairs:,}, which would take {_BYTES_PER_PAIR * n_pairs / 1e9:,.1f} GB. {advice}"
        )
    require_memory(
        _BYTES_PER_PAIR * n_pairs,
        f"The extragradient solver, on {n_pairs:,} known pairs,",
        advice,
    )
    whitening = training.whitening()
    training = training.mapped(whitening)
    examples, polytopes = awaited(partial(_list_pairs, training), uses_blas=False)

    def project(points: list[Floats]) -> list[Floats]:
        return [polytope(point) for polytope, point in zip(polytopes, points, strict=True)]

    yield Iterate(whitening, training.identity)
    unit = training.step_size / operator_norm(examples, training.identity)
    steps = (_METRIC_STEP * unit, _NETWORK_STEP * unit)
    weights = np.ones(training.max_iter)
    for metric, loss in dual_extragradient(training, examples, project, steps, weights):
        yield Iterate(whitening, metric, loss)


def work(known: KnownRows, width: int) -> float:
    n_pairs = _count_pairs(known)
    return n_pairs * (120 + width) if n_pairs <= MAX_PAIRS else 0  # `solve` refuses more.


def _count_pairs(known: KnownRows) -> int:
    block = known.space.take(np.flatnonzero(contrasted_nodes(known)))
    return len(known.edges) + len(known.non_edges) + block.n_pairs


def _list_pairs(training: Training) -> tuple[list[Example], list[RelaxedPolytope]]:
    examples = [
        Example.of(geometry, known, training.family)
        for geometry, known in zip(training.geometries, training.known, strict=True)
        if len(known.edges)
    ]
    return examples, [
        RelaxedPolytope(training.family.counters(example.pairs), example.is_edge)
        for example in examples
    ]


def dual_extragradient(
    training: Training,
    examples: Sequence[Example],
    project: Projection,
    steps: tuple[float, float],
    weights: Iterable[float],
) -> Iterator[tuple[Floats, float]]:
    """Yield the weighted mean of the metrics so far, and the latest objective per edge.

    `steps` are for Q and for z. Each of `weights` scales the gradients of one iteration.
    """
    metric_step, network_step = steps
    margins = [training.margin * (1.0 - 2.0 * example.is_edge) for example in examples]
    centres = [example.is_edge.mean() for example in examples]
    n_edges = sum(int(example.is_edge.sum()) for example in examples)

    def loss_slopes(networks: list[Floats]) -> Floats:
        """0 where the loss is clamped, else 1."""
        losses = [example.hamming(z) for example, z in zip(examples, networks, strict=True)]
        return (np.array(losses) < training.max_loss).astype(np.float64)

    def ascend(
        starts: Sequence[Floats], step: float, slopes: Floats, factor: Floats
    ) -> list[Floats]:
        return project(
            [
                start + step * (slope * margin - example.distances(factor))
                for example, start, slope, margin in zip(
                    examples, starts, slopes, margins, strict=True
                )
            ]
        )

    descent_sum, metric_sum = 0 * training.identity, 0 * training.identity
    slope_sums, weight_sum = np.zeros(len(examples)), 0.0
    for weight in weights:
        # From the centre, along all past gradients; then one step along the gradient found there.
        lead_metric, lead_factor = training.project(training.identity + metric_step * descent_sum)
        leads = ascend(centres, network_step, slope_sums, cone.project(metric_sum)[1])
        lead_descent = descent(examples, leads, training.diagonal)
        metric, _ = training.project(lead_metric + weight * metric_step * lead_descent)
        networks = ascend(leads, weight * network_step, loss_slopes(leads), lead_factor)

        direction = descent(examples, networks, training.diagonal)
        descent_sum += weight * direction
        metric_sum += weight * metric
        slope_sums += weight * loss_slopes(networks)
        weight_sum += weight
        clamped_loss = sum(
            min(example.hamming(z), training.max_loss)
            for example, z in zip(examples, networks, strict=True)
        )
        objective = training.margin * clamped_loss - np.sum(metric * direction)
        yield metric_sum / weight_sum, float(objective) / n_edges


def descent(examples: Sequence[Example], networks: Sequence[Floats], diagonal: bool) -> Floats:
    """Minus the objective's gradient in Q."""
    parts = (
        example.geometry.scatter(example.pairs, z - example.is_edge, diagonal)
        for example, z in zip(examples, networks, strict=True)
    )
    return reduce(np.add, parts)


def operator_norm(examples: Sequence[Example], start: Floats) -> float:
    """The norm of Q ↦ D(Q), by power iteration. Every iterate is a metric, as `start` is."""
    image = start
    for _ in range(10):
        _, factor = cone.project(image / np.linalg.norm(image))
        parts = (
            example.geometry.scatter(example.pairs, example.distances(factor), start.ndim == 1)
            for example in examples
        )
        image = reduce(np.add, parts)
        if not image.any():
            return 1.0
    return float(np.sqrt(np.linalg.norm(image)))
