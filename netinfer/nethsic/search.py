"""The searches. Each returns the free edges, best first."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed

from _netinfer.base.monitor import Monitor
from _netinfer.hsic.anneal import anneal_edges
from _netinfer.hsic.finder import Finder
from _netinfer.hsic.greedy import make_best_moves, rank_pairs
from _netinfer.hsic.scorer import Scorer
from _netinfer.hsic.swap import add_and_delete, swap_edges
from netinfer.core.pairs import NO_PAIRS, count_pairs, unique_pairs
from netinfer.core.progress import progress_bar
from netinfer.core.resources import require_memory, require_time, worker_count
from netinfer.core.types import Floats, Integers
from netinfer.nethsic.constraints import Constraints
from netinfer.nethsic.degree_limits import make_room, within_limits
from netinfer.nethsic.objective import ADD, REMOVE, Objective

SEARCHES = ("forward", "backward", "stepwise", "swap", "anneal")
_BYTES_PER_EDGE = 250
# About how often swapping tries each edge.
_SWAP_PASSES = 3


@dataclass(frozen=True, eq=False)
class Search:
    """An objective to maximise under constraints.

    Where degree limits leave no way to reach `n_free` edges, a search returns as many as fit.
    """

    objective: Objective
    constraints: Constraints
    progress: bool = False

    @property
    def scale(self) -> float:
        """What one unit of `trace_path` is worth."""
        return self.objective.kernel.scale

    def forward(self, n_free: int) -> Integers:
        """Add the best edge, again and again."""
        self._require_resources(n_free, n_free, "fewer edges")
        with self._monitor("Adding edges", n_free, "edge") as monitor:
            free = make_best_moves(self._finder(self._scorer(monitor), ADD), n_free)
        return self._complete(free, n_free)

    def backward(self, n_free: int) -> Integers:
        """Start with every edge, remove the worst until none is left, and reverse that order."""
        n_pairs = self.constraints.n_unknown_pairs
        self._require_resources(n_pairs, n_pairs / 2, "forward search")
        unlimited = replace(self, constraints=self.constraints.without_degree_limits())
        pairs = self.constraints.known.space.pairs()
        with self._monitor("Removing edges", n_pairs, "edge") as monitor:
            scorer = self._scorer(monitor, pairs[np.isnan(self.constraints.known.status(pairs))])
            ranking = make_best_moves(unlimited._finder(scorer, REMOVE), n_pairs)[::-1]
        if not self.constraints.limits_degrees:
            return ranking[:n_free]
        return self._complete(within_limits(ranking, self.constraints, n_free), n_free)

    def stepwise(self, free: Integers) -> Integers:
        """The better of `free`, and of as many edges from a search that both adds and deletes."""
        # After each step, every edge so far is tried for deletion.
        work = len(free) * (self._step_work + len(free) / 2 * self._proposal_work)
        self._require_time(work, "forward search")
        with self._monitor("Adding and deleting", len(free), "edge") as monitor:
            found = add_and_delete(self._finder(self._scorer(monitor), ADD), len(free))
        return self.rank(found) if len(found) == len(free) and self._beats(found, free) else free

    def swap(self, free: Integers) -> Integers:
        """Exchange edges, one at a time, until that cannot improve the objective."""
        if len(free) == self.constraints.n_unknown_pairs:
            return free
        self._require_time(self._refining_work(len(free)), "forward search")
        return self._swapped(free)

    def anneal(self, free: Integers, n_steps: int, seeds: Integers, n_jobs: int | None) -> Integers:
        """The best of `free` and of one annealing run from it per seed, all polished by `swap`."""
        if len(free) == self.constraints.n_unknown_pairs:
            return free
        work = self._refining_work(len(free), n_steps, len(seeds))
        self._require_time(work, "fewer steps or restarts")
        is_long = n_steps * self.constraints.n_nodes > 1e8 or (
            self.objective.node_kernel.scorer is None and self.constraints.n_nodes > 30
        )
        runs = Parallel(n_jobs=worker_count(n_jobs, is_long))(
            delayed(self._anneal_once)(free, n_steps, int(seed)) for seed in seeds
        )
        best = self._swapped(free)
        for run in runs:
            best = run if self._beats(run, best) else best
        return self.rank(best) if any(best is run for run in runs) else best

    def rank(self, free: Integers) -> Integers:
        """Put given edges in the order in which forward selection among them would add them."""
        pairs = unique_pairs(free, self.constraints.n_nodes)
        if self.objective.node_kernel.is_local:  # `LocalSearch` has only to sort them.
            return pairs
        with self._monitor("Ranking edges", len(pairs), "edge") as monitor:
            return rank_pairs(self._scorer(monitor), pairs)

    def trace_path(self, free: Integers) -> tuple[float, Floats]:
        """tr(K L) for no edges, and the gain of each forced edge and then each free one."""
        edges = np.ascontiguousarray(np.vstack([self.constraints.forced, free]))
        with self._monitor("Scoring edges", len(edges), "edge") as monitor:
            scorer = self.objective.scorer(monitor)
            return scorer.value(), scorer.play(edges)

    def _require_resources(self, n_edges: int, n_steps: float, remedy: str) -> None:
        require_memory(
            _BYTES_PER_EDGE * n_edges,
            f"Ranking {n_edges:,} pairs",
            "Ask for fewer edges, going forward.",
        )
        kernel, node_kernel = self.objective.kernel, self.objective.node_kernel
        work = node_kernel.search_work(kernel.n_nodes, n_steps, kernel.most_rank, kernel.width)
        self._require_time(work, remedy)

    def _refining_work(self, n_edges: int, n_proposals: int = 0, n_runs: int = 0) -> float:
        """The nanoseconds of swapping, and of so many annealing runs that each end with that."""
        kernel = self.objective.kernel
        # After an edge is taken back, every finder passes over all the nodes.
        step = max(self._step_work, kernel.n_nodes * (1 + kernel.width / 4))
        swapping = _SWAP_PASSES * n_edges * step
        return swapping + n_runs * (n_proposals * self._proposal_work + swapping)

    @property
    def _step_work(self) -> float:
        kernel, node_kernel = self.objective.kernel, self.objective.node_kernel
        return node_kernel.search_work(kernel.n_nodes, 1, kernel.most_rank, kernel.width)

    @property
    def _proposal_work(self) -> float:
        """The nanoseconds to score one pair."""
        if self.objective.node_kernel.has_quick_steps:
            return 100 * self.objective.kernel.width
        return self._step_work / 5

    def _require_time(self, work: float, remedy: str) -> None:
        kernel, node_kernel = self.objective.kernel, self.objective.node_kernel
        if node_kernel.is_on_paths:  # Paths stay within the groups.
            share = self.constraints.known.space.n_pairs / count_pairs(kernel.n_nodes)
            work *= share / self.objective.n_threads
        require_time(
            work,
            f"With the {node_kernel.name} node kernel, this search on {kernel.n_nodes:,} nodes",
            f"Try {remedy}, a sample of the nodes, or the auto or random_walk kernel.",
        )

    def _anneal_once(self, free: Integers, n_steps: int, seed: int) -> Integers:
        with self._monitor("Annealing", n_steps, "step") as monitor:
            scorer, candidates = self._scorer(monitor, free), self.constraints.candidates(free)
            annealed = anneal_edges(scorer, candidates, np.ascontiguousarray(free), n_steps, seed)
        return self._exchange(annealed)

    def _swapped(self, free: Integers) -> Integers:
        swapped = self._exchange(free)
        return free if np.array_equal(swapped, free) else self.rank(swapped)

    def _exchange(self, free: Integers) -> Integers:
        with self._monitor("Trying exchanges", None, "edge") as monitor:
            finder = self._finder(self._scorer(monitor, free), ADD, free)
            return swap_edges(finder, np.ascontiguousarray(free))

    def _complete(self, free: Integers, n_free: int) -> Integers:
        return free if len(free) == n_free else make_room(free, self.constraints, n_free)

    def _beats(self, free: Integers, rival: Integers) -> bool:
        value, other = (self._scorer(Monitor(), each).value() for each in (free, rival))
        return value > other + 1e-12 * abs(other)

    def _scorer(self, monitor: Monitor, free: Integers = NO_PAIRS) -> Scorer:
        scorer = self.objective.scorer(monitor)
        if len(edges := np.vstack([self.constraints.forced, free])):
            scorer.load(np.ascontiguousarray(edges))
        return scorer

    def _finder(self, scorer: Scorer, direction: int, taken: Integers = NO_PAIRS) -> Finder:
        candidates, known = self.constraints.candidates(taken), self.constraints.known
        return self.objective.finder(scorer, candidates, direction, known)

    @contextmanager
    def _monitor(self, description: str, total: int | None, unit: str) -> Iterator[Monitor]:
        with progress_bar(self.progress, total, description, unit) as report:
            yield Monitor(report)
