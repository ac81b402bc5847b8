"""The searches where each pair has a gain of its own, so that a sort finds the best network."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from netinfer.core.errors import InfeasibleError
from netinfer.core.types import Floats, Integers
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.degrees import with_degrees
from netinfer.decoding.scores import PairScores
from netinfer.decoding.top_pairs import top_pairs
from netinfer.nethsic.constraints import Constraints
from netinfer.nethsic.degree_limits import make_room
from netinfer.nethsic.node_kernels import NODE_KERNELS
from netinfer.nethsic.objective import Objective
from netinfer.nethsic.pair_scores import Distances, as_kernel
from netinfer.nethsic.search import Search


@dataclass(frozen=True, eq=False)
class LocalSearch:
    """As `Search`, with no backward pass. Refining can help only under degree limits."""

    scores: PairScores
    constraints: Constraints
    n_threads: int = 1
    progress: bool = False
    #: tr(K L) for no edges, and what one unit of it or of a score is worth.
    empty_trace: float = 0.0
    scale: float = 1.0

    def forward(self, n_free: int) -> Integers:
        constraints = self.constraints
        decoder = Decoder(self.scores, constraints.known, self.n_threads, self.progress)
        if not constraints.limits_degrees:
            return top_pairs(decoder, n_free)
        if n_free == (room := constraints.room().sum()) // 2:
            # If every node is full, sizes add the same to any network, and only slow the search.
            full = decoder if room % 2 else replace(decoder, scores=self.scores.without_sizes())
            with suppress(InfeasibleError):
                return self._ranked(with_degrees(full, constraints.max_degree))
        free = top_pairs(decoder, n_free, constraints.room())
        return free if len(free) == n_free else self._ranked(make_room(free, constraints, n_free))

    def stepwise(self, free: Integers) -> Integers:
        return free  # The weakest edge is always the last one added.

    def swap(self, free: Integers) -> Integers:
        if not self.constraints.limits_degrees:
            return free
        return self._ranked(self._general.swap(free))

    def anneal(self, free: Integers, n_steps: int, seeds: Integers, n_jobs: int | None) -> Integers:
        if not self.constraints.limits_degrees:
            return free
        return self._ranked(self._general.anneal(free, n_steps, seeds, n_jobs))

    def trace_path(self, free: Integers) -> tuple[float, Floats]:
        known, gains = (self.scores.of(pairs) for pairs in (self.constraints.forced, free))
        return self.empty_trace, np.append(known, self.scores.levelled(gains))

    def _ranked(self, free: Integers) -> Integers:
        gains = self.scores.of(free)
        order = np.argsort(-gains, kind="stable")
        return free[order[np.lexsort((order, -self.scores.levelled(gains[order])))]]

    @cached_property
    def _general(self) -> Search:
        scores = self.scores
        if isinstance(scores, Distances):
            kernel, name = scores.kernel, "random_walk" if scores.sign < 0 else "laplacian"
        else:
            kernel, name = as_kernel(scores), "random_walk"
        return Search(Objective(kernel, NODE_KERNELS[name]), self.constraints, self.progress)
