"""From log-odds to edges. No matrix of all pairs is ever held."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from netinfer.core.errors import InfeasibleError
from netinfer.core.known import KnownRows
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import adjacency_of, are_among, degrees_of, pair_keys, pairs_from_keys
from netinfer.core.progress import progress_bar
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats, Integers, Labels
from netinfer.decoding.batches import in_pieces
from netinfer.learning.completion.degrees import DegreeDistribution, possible_degrees
from netinfer.learning.completion.training import Sample
from netinfer.learning.completion.validation import Trial
from netinfer.matching import match_blocks, max_weight_b_matching

_BLOCK_CELLS = 2**21
_BLOCK_ROWS = 256
_BLOCK_COLUMNS = 4096
_LEADERS = 2**19
_BYTES_PER_EDGE = 200
_SURE = 1000.0  # Log-odds beyond this are cut to it.


@dataclass(frozen=True, eq=False)
class Outlook:
    """The unknown pairs in brief: each node's expected edges among them, and the likeliest."""

    expected: Floats
    leaders: Integers

    @property
    def n_edges(self) -> int:
        return round(float(self.expected.sum()) / 2)


class Decoder:
    """Chooses edges among the unknown pairs. `logits(rows, columns)` gives a block of log-odds."""

    def __init__(
        self,
        logits: Callable[[Integers, Integers], Floats],
        known: KnownRows,
        labels: Labels,
        n_threads: int = 1,
        progress: bool = False,
    ) -> None:
        self._logits = logits
        self._known = known
        self.labels = labels
        self._n_threads = n_threads
        self._progress = progress
        self._match_blocks = partial(match_blocks, n_jobs=n_threads, progress=progress)
        self._fewest, self._most = known.degree_range()

    def scan(self, n_leaders: int = _LEADERS) -> Outlook:
        """One pass over the unknown pairs."""
        known, n_nodes = self._known, self._known.n_nodes
        listed = adjacency_of(np.vstack([known.edges, known.non_edges]), n_nodes)
        # With the surveyed nodes last, the pairs that remain after the others are all known.
        order = np.argsort(known.surveyed, kind="stable")
        n_open = n_nodes - int(known.surveyed.sum())
        height = min(_BLOCK_ROWS, _BLOCK_CELLS // n_nodes + 1)
        blocks = [
            (order[start : min(start + height, n_open)], order[start:])
            for start in range(0, n_open, height)
        ]
        leaders = _Leaders(n_leaders)

        def scan_block(rows: Integers, columns: Integers) -> tuple[Any, ...]:
            logits = self._logits(rows, columns)
            logits[np.tril_indices(len(rows))] = -np.inf
            logits[listed[rows][:, columns].nonzero()] = -np.inf
            down, across = np.nonzero(logits > leaders.threshold)
            keys = pair_keys(np.column_stack([rows[down], columns[across]]), n_nodes)
            best = logits[down, across]
            chance = expit(logits, out=logits)
            return chance.sum(axis=1), chance.sum(axis=0), keys, best

        expected, done = np.zeros(n_nodes), 0
        total = sum(len(rows) * len(columns) for rows, columns in blocks)
        with progress_bar(self._progress, total, "Scoring", "pair") as report:
            for (rows, columns), (by_row, by_column, keys, logits) in zip(
                blocks, self._map(scan_block, blocks), strict=True
            ):
                expected[rows] += by_row
                expected[columns] += by_column
                leaders.add(keys, logits)
                report(done := done + len(rows) * len(columns))
        return Outlook(expected, pairs_from_keys(leaders.ranked(), n_nodes))

    def top_pairs(self, outlook: Outlook) -> Integers:
        """The likeliest pairs, as many as are expected to be edges."""
        if outlook.n_edges > len(outlook.leaders):
            require_memory(
                _BYTES_PER_EDGE * outlook.n_edges,
                f"Choosing {outlook.n_edges:,} edges",
                "Complete fewer nodes at a time.",
            )
            outlook = self.scan(outlook.n_edges)
        return outlook.leaders[: outlook.n_edges]

    def within_predicted_degrees(self, outlook: Outlook) -> Integers:
        """The most expected hits, if no node gains more edges than it is expected to."""
        most = self._fewest + _whole_numbers(outlook.expected)
        return self._match(lambda logits: -expit(logits), self._fewest, most)

    def with_degrees(self, degrees: Integers) -> Integers:
        """The likeliest network that has these degrees."""
        return self._match(np.negative, None, degrees)

    def hand_out(self, target: DegreeDistribution) -> Integers:
        """The target's quantiles, in order of predicted degree."""
        degrees = np.empty(self._known.n_nodes, dtype=np.int64)
        order = np.argsort(self._fewest + self.scan().expected, kind="stable")
        degrees[order] = target.quantiles(len(degrees))
        return degrees

    def near_degrees(self, degrees: Integers) -> Integers:
        """The likeliest network that has these degrees or, if none does, that falls least short."""
        degrees = degrees.clip(self._fewest, self._most)
        try:
            return self.with_degrees(degrees)
        except InfeasibleError:
            # One more edge is worth more than any exchange of edges along a trail.
            bonus = _SURE * len(degrees)
            return self._match(
                lambda logits: -logits.clip(-_SURE, _SURE) - bonus, self._fewest, degrees
            )

    def under_prior(self, prior: DegreeDistribution) -> Integers:
        """The network that maximises Σ log-odds + Σ log prior(degree).

        Every node gets the largest degree allowed. For each optional unit of degree there is an
        auxiliary vertex, and an edge to it gives that unit up, at the cost of the prior's step
        there. The steps fall, so a node gives up its highest units first.
        """
        n_nodes = self._known.n_nodes
        probabilities = possible_degrees(prior, n_nodes)
        steps = np.diff(np.log(probabilities[probabilities > 0]))
        n_all, highest = n_nodes + len(steps), len(probabilities) - 1

        def cost_rows(rows: Integers) -> Floats:
            n_real = np.searchsorted(rows, n_nodes)
            costs = np.ones((len(rows), n_all))  # Two auxiliary vertices gain nothing by an edge.
            costs[:n_real, :n_nodes] = -self._rows(rows[:n_real])
            costs[:n_real, n_nodes:] = steps
            costs[n_real:, :n_nodes] = steps[rows[n_real:] - n_nodes, None]
            return costs

        is_real = np.arange(n_all) < n_nodes
        known = self._known
        matching = self._match_blocks(
            cost_rows,
            [*self.labels.tolist(), *(_Auxiliary(unit) for unit in range(len(steps)))],
            np.where(is_real, highest, n_nodes),
            min_degree=np.where(is_real, highest, 0),
            known=KnownRows.of(
                PairSpace.of(n_all),
                known.edges,
                known.non_edges,
                np.pad(known.surveyed, (0, len(steps))),
            ),
        )
        return self._unknown(matching.edges[matching.edges[:, 1] < n_nodes])

    def degrees_with(self, edges: Integers) -> Integers:
        """Each node's degree, once `edges` join the known ones."""
        return self._fewest + degrees_of(edges, self._known.n_nodes)

    def _match(
        self, cost: Callable[[Floats], Floats], fewest: Integers | None, most: Integers
    ) -> Integers:
        matching = self._match_blocks(
            lambda rows: cost(self._rows(rows)),
            self.labels,
            most,
            min_degree=fewest,
            known=self._known,
        )
        return self._unknown(matching.edges)

    def _rows(self, rows: Integers) -> Floats:
        """The log-odds of some rows with every node; 0 for two surveyed nodes."""
        surveyed = self._known.surveyed
        blocks = [
            (down, across)
            for down, partners in (
                (surveyed[rows], ~surveyed),
                (~surveyed[rows], np.ones_like(surveyed)),
            )
            if down.any()
            for across in in_pieces(np.flatnonzero(partners), _BLOCK_COLUMNS)
        ]
        logits = np.zeros((len(rows), len(surveyed)))
        parts = self._map(lambda down, across: self._logits(rows[down], across), blocks)
        for (down, across), part in zip(blocks, parts, strict=True):
            logits[np.ix_(down, across)] = part
        return logits

    def _unknown(self, edges: Integers) -> Integers:
        return edges[np.isnan(self._known.status(edges))]

    def _map(self, work: Callable[..., Any], blocks: list[Any]) -> Iterator[Any]:
        if self._n_threads == 1 or self._known.n_nodes <= _BLOCK_ROWS:
            yield from starmap(work, blocks)
            return
        # A few blocks at a time, so that results do not pile up and Ctrl-C has little to wait for.
        size = 4 * self._n_threads
        with ThreadPoolExecutor(self._n_threads) as pool:
            for start in range(0, len(blocks), size):
                yield from pool.map(lambda block: work(*block), blocks[start : start + size])


@dataclass(frozen=True)
class _Auxiliary:
    """A label that no node has."""

    unit: int


class _Leaders:
    """The best of the pairs added so far. Of equal pairs, the first to be added wins."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._keys, self._logits = [np.empty(0, np.int64)], [np.empty(0)]
        self.threshold = -np.inf

    def add(self, keys: Integers, logits: Floats) -> None:
        self._keys.append(keys)
        self._logits.append(logits)
        if sum(map(len, self._keys)) > 2 * self._size:
            keys, logits = np.concatenate(self._keys), np.concatenate(self._logits)
            self.threshold = np.partition(logits, -self._size)[-self._size]
            keep = logits > self.threshold
            keep[np.flatnonzero(logits == self.threshold)[: self._size - keep.sum()]] = True
            self._keys, self._logits = [keys[keep]], [logits[keep]]

    def ranked(self) -> Integers:
        order = np.argsort(-np.concatenate(self._logits), kind="stable")
        return np.concatenate(self._keys)[order[: self._size]]


def compare_decoders(trials: list[Trial]) -> tuple[float, float]:
    """The held-out F1 scores of the top pairs, and of matching within predicted degrees.

    The trials are pooled, each pair once. A node that none of them hid has only a few of its pairs
    there, too few to predict a degree from, so it has no limit.
    """
    n_nodes = len(trials[0].hidden)
    hidden, samples, chances = np.zeros(n_nodes, dtype=bool), [], []
    for trial in trials:
        is_first = ~trial.sample.touches(hidden)
        samples.append(trial.sample[is_first])
        chances.append(expit(trial.logits[is_first]))
        hidden |= trial.hidden
    sample, chance = Sample.join(samples), np.concatenate(chances)

    expected = sample.totals(chance, n_nodes)
    order = np.argsort(-chance, kind="stable")
    top = order[np.cumsum(sample.counts[order]) <= round(expected.sum() / 2)]
    weights = sparse.csr_array((chance, tuple(sample.pairs.T)), shape=(n_nodes, n_nodes))
    most = np.where(hidden, _whole_numbers(expected * hidden), degrees_of(sample.pairs, n_nodes))
    matching = max_weight_b_matching(weights, most, min_degree=0)
    matched = are_among(sample.pairs, matching.edges, n_nodes)
    by_rank, by_degrees = (
        2 * chosen.linked.sum() / max(chosen.counts.sum() + sample.linked.sum(), 1)
        for chosen in (sample[top], sample[matched])
    )
    return by_rank, by_degrees


def _whole_numbers(expected: Floats) -> Integers:
    """Round so as to keep the sum: the largest remainders go up."""
    whole = np.floor(expected).astype(np.int64)
    n_short = 2 * round(expected.sum() / 2) - whole.sum()
    up = np.argsort(whole - expected, kind="stable")[: max(n_short, 0)]
    whole[up] += expected[up] > whole[up]
    return whole
