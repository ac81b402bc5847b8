"""The contract between the estimator and its solvers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.types import Floats, Integers
from netinfer.decoding.family import Family
from netinfer.metric import cone
from netinfer.metric.geometry import Geometry, NodeGeometry

#: Imputed edges weigh at most this many times as much as the known ones.
_MOST_IMPUTED = 2
#: The first step of `Descent`, as a share of the metric's norm.
_FIRST_STEP = 0.6


@dataclass(frozen=True, eq=False)
class Training:
    """Partly known networks, and the settings to learn from them with.

    `geometries`, `known` and `degrees` have one entry per network. The rest are the estimator's
    parameters, checked.
    """

    geometries: Sequence[Geometry]
    known: Sequence[KnownRows]
    degrees: Sequence[Integers]
    family: Family
    diagonal: bool
    max_iter: int
    step_size: float
    margin: float
    shrinkage: float
    max_loss: float
    max_norm: float
    subnetwork_size: int
    n_threads: int
    progress: bool
    seed: int

    @property
    def identity(self) -> Floats:
        return cone.identity(self.geometries[0].n_features, self.diagonal)

    def project(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The nearest allowed metric, and a factor of it."""
        return cone.project(matrix, self.max_norm * np.sqrt(len(matrix)))

    def mapped(self, factor: Floats) -> "Training":
        """The same networks, after a linear map of the attributes."""
        return replace(self, geometries=[geometry.mapped(factor) for geometry in self.geometries])

    def with_edges_only(self) -> "Training":
        """The networks that have a known edge."""
        kept = [at for at, known in enumerate(self.known) if len(known.edges)]
        return replace(
            self,
            geometries=[self.geometries[at] for at in kept],
            known=[self.known[at] for at in kept],
            degrees=[self.degrees[at] for at in kept],
        )

    def whitening(self, imputed: Sequence[Integers] = ()) -> Floats:
        """The factor under which linked pairs differ alike in all directions, and by 1 in all.

        Gradient steps stall in any other coordinates. `imputed` adds guessed edges to each
        network's known ones.
        """
        n_edges = sum(len(known.edges) for known in self.known)
        scatter = self._scatter([known.edges for known in self.known])
        # A clique of k nodes holds only k − 1 independent differences.
        n_samples = sum(min(len(known.edges), len(np.unique(known.edges))) for known in self.known)
        total_weight = float(n_edges)
        if n_imputed := sum(map(len, imputed)):
            # Guesses agree with the metric that made them, so they must not drown the facts.
            weight = min(1.0, _MOST_IMPUTED * n_edges / n_imputed)
            scatter += weight * self._scatter(imputed)
            total_weight += weight * n_imputed
        scatter, size = scatter / total_weight, len(scatter)
        mean_variance = np.sum(scatter * self.identity) / size
        variances, axes = cone.spectrum(scatter + self._unseen_scatter)
        # The more there is to estimate from each sample, the harder the pull to equal variances.
        prior = self.shrinkage * (1 if self.diagonal else size / 10) / n_samples
        # The floor keeps the weight finite where linked pairs never differ.
        variances = np.maximum(variances, 0) + prior * max(mean_variance, 1e-3) + 1e-9
        variances /= 1 + prior
        return cone.stretch(axes, 1 / np.sqrt(size * variances))

    @cached_property
    def _unseen_scatter(self) -> Floats | float:
        """The largest gap, along the directions in which only nodes with no known edge vary.

        All linked nodes agree there, so it is no evidence that the ends of known edges agree too.
        """
        linked = [np.unique(known.edges) for known in self.known]
        nodes = [each for each in self.geometries if isinstance(each, NodeGeometry)]
        # Few nodes leave directions out by chance.
        if not nodes or (not self.diagonal and sum(map(len, linked)) < 2 * nodes[0].n_features):
            return 0.0
        chains = [np.column_stack([rows[:-1], rows[1:]]) for rows in linked]
        variances, axes = cone.spectrum(self._scatter(chains))
        if not (is_unseen := variances <= 1e-9 * variances.max()).any():
            return 0.0
        # If edges keep within groups that their ends do differ in, these may be more such groups.
        along_edges = cone.spectrum(self._scatter([known.edges for known in self.known]))[0]
        if np.sum(along_edges <= 1e-9 * variances.max()) > is_unseen.sum():
            return 0.0
        unseen = cone.stretch(axes, 1.0 * is_unseen)
        reach = max(np.square(each.mapped(unseen).points).sum(axis=1).max() for each in nodes)
        return max(float(reach), 2) * cone.compose(unseen.T, unseen)

    def _scatter(self, links: Sequence[Integers]) -> Floats:
        return sum(
            (
                geometry.scatter(pairs, np.ones(len(pairs)), self.diagonal)
                for geometry, pairs in zip(self.geometries, links, strict=True)
            ),
            start=0 * self.identity,
        )


@dataclass(frozen=True, eq=False)
class Iterate:
    """A solver's answer so far: `metric`, in the coordinates that `whitening` maps to."""

    whitening: Floats
    metric: Floats
    loss: float = np.nan
    threshold: float | None = None

    @property
    def factor(self) -> Floats:
        """The whole map from the training's coordinates."""
        return cone.compose(cone.project(self.metric)[1], self.whitening)


class Descent:
    """Projected subgradient descent from the identity, with steps that adapt to the gradients.

    `factor` is where to take the next gradient. `average`, the answer, weighs the iterates 1, 2, ….
    """

    def __init__(self, training: Training) -> None:
        self._training = training
        self._metric = self.factor = self.average = training.identity
        self._reach = _FIRST_STEP * training.step_size * np.linalg.norm(self._metric)
        self._squared_norms, self._n_steps = 0.0, 0

    def step(self, gradient: Floats) -> bool:
        """Descend the gradient of a mean loss. Returns False if it shows the optimum is reached."""
        squared_norm = float(np.sum(gradient**2))
        if squared_norm < 1e-24:
            self.average = self._metric
            return False
        self._squared_norms += squared_norm
        self._n_steps += 1
        moved = self._metric - self._reach / np.sqrt(self._squared_norms) * gradient
        self._metric, self.factor = self._training.project(moved)
        self.average = self.average + 2 / (self._n_steps + 1) * (self._metric - self.average)
        return True


class Solver(Protocol):
    def __call__(self, training: Training) -> Iterator[Iterate]:
        """Yield the starting point, then up to `max_iter` improvements."""
