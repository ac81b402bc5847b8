"""Where the true edges fall in a ranking. Every score and curve follows from that alone."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from netinfer.core.network import Network
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.evaluation.reference import Reference

# The sum of more places than this is drawn from its normal limit. The error in a p-value is then
# below 0.0004, a tenth of what drawing only 10,000 shuffles can leave.
_LONGEST_EXACT_SUM = 100


@dataclass(frozen=True, eq=False)
class Hits:
    """A ranking of the scored pairs, as runs of pairs that tie. The last run is the unranked.

    Attributes
    ----------
    sizes, hits : arrays of int
        How many pairs each run has, and how many of them are true edges.
    """

    sizes: Integers
    hits: Integers

    @classmethod
    def find(cls, network: Network, reference: Reference) -> Self:
        """Look up each edge of the network, passing over those that are not scored."""
        require_both_outcomes(reference)
        status = reference.status(network.edges)
        is_scored = ~np.isnan(status)
        runs = number_runs(network, is_scored)[is_scored]
        sizes, hits = np.bincount(runs), np.bincount(runs, status[is_scored]).astype(np.int64)
        unranked = reference.n_pairs - sizes.sum(), len(reference.edges) - hits.sum()
        return cls(np.append(sizes, unranked[0]), np.append(hits, unranked[1]))

    @property
    def n_pairs(self) -> int:
        return int(self.sizes.sum())

    @property
    def n_true(self) -> int:
        return int(self.hits.sum())

    @property
    def n_ranked(self) -> int:
        return int(self.sizes[:-1].sum())

    @property
    def n_hits(self) -> int:
        return int(self.hits[:-1].sum())

    @property
    def auc(self) -> float:
        return float(self._auc_of(self.hits @ mean_places(self.sizes)))

    @property
    def average_precision(self) -> float:
        """As in scikit-learn, each true edge has the precision at the end of its run."""
        precisions = self.hits.cumsum() / np.maximum(self.sizes.cumsum(), 1)
        return float(self.hits @ precisions) / self.n_true

    def precision_at(self, n_first: int) -> float:
        """The share of true edges among the first pairs, expected if that cuts through a run."""
        ends, found = (np.append(0, counts.cumsum()) for counts in (self.sizes, self.hits))
        return float(np.interp(n_first, ends, found)) / n_first if n_first else np.nan

    def shuffled_aucs(self, n_shuffles: int, rng: np.random.Generator) -> Floats:
        """The AUCs of random orders of all the pairs, each cut off where this ranking is.

        A shuffle matters only through how many true edges it ranks and the sum of their places.
        Those two are drawn, so the cost does not grow with the number of pairs.
        """
        n_hits = self._draw_hit_counts(n_shuffles, rng)
        places = np.repeat(mean_places(self.sizes[:-1]), self.sizes[:-1])
        last_place = (self.n_ranked + self.n_pairs - 1) / 2
        aucs: Floats = self._auc_of(
            _draw_sums(n_hits, places, rng) + (self.n_true - n_hits) * last_place
        )
        return aucs

    def _auc_of(self, place_sum: Any) -> Any:
        """The AUC if the places of the true edges have this sum (Mann–Whitney)."""
        inversions = place_sum - self.n_true * (self.n_true - 1) / 2
        return 1 - inversions / float(self.n_true * (self.n_pairs - self.n_true))

    def _draw_hit_counts(self, n_draws: int, rng: np.random.Generator) -> Integers:
        # NumPy's own hypergeometric stops at 10⁹ pairs, which is 45,000 nodes.
        slack = self.n_pairs - self.n_true - self.n_ranked
        counts = np.arange(max(0, -slack), min(self.n_true, self.n_ranked) + 1)
        k = counts[:-1].astype(np.float64)
        ratios = (self.n_true - k) * (self.n_ranked - k) / ((k + 1) * (slack + k + 1))
        log_mass = np.concatenate([[0.0], np.log(ratios).cumsum()])
        mass = np.exp(log_mass - log_mass.max())
        return rng.choice(counts, n_draws, p=mass / mass.sum())


def number_runs(network: Network, is_scored: Booleans) -> Integers:
    """A number for each edge that rises along the ranking, and is equal for those that tie.

    Equal scores tie if the scored edges are sorted by score. A greedy search's gains rise and
    fall, and then only their order ranks the edges.
    """
    steps = np.diff(network.scores[is_scored])
    runs = np.zeros(len(is_scored), dtype=np.int64)
    is_sorted = network.has_scores and ((steps <= 0).all() or (steps >= 0).all())
    runs[np.flatnonzero(is_scored)[1:]] = steps != 0 if is_sorted else 1
    return runs.cumsum()


def mean_places(sizes: Integers) -> Floats:
    """The mean position, from 0, of the pairs in each run."""
    return np.asarray(sizes.cumsum() - (sizes + 1) / 2)


def require_both_outcomes(reference: Reference) -> None:
    """Refuse a reference against which no ranking can be better than another."""
    if len(reference.edges) == 0:
        raise ValueError("The reference has no edge among the scored pairs, so there is no AUC.")
    if len(reference.edges) == reference.n_pairs:
        raise ValueError(
            "Every scored pair is an edge of the reference, so there is no AUC. If the reference "
            "is weighted, keep only its strong edges; if it is KnownPairs, give its non_edges or "
            "surveyed nodes."
        )


def _draw_sums(sizes: Integers, values: Floats, rng: np.random.Generator) -> Floats:
    """For each size, the sum of that many of the values, drawn without replacement."""
    n_values = len(values)
    if n_values < 2:
        return np.asarray(sizes * values.sum())
    smaller = np.minimum(sizes, n_values - sizes)  # A set's complement fixes its sum too.
    spread = np.sqrt(smaller * (n_values - smaller) * (values.var() / (n_values - 1)))
    sums = rng.normal(smaller * values.mean(), spread)
    exact = smaller <= _LONGEST_EXACT_SUM
    sums[exact] = np.append(values, 0)[_sample_distinct(smaller[exact], n_values, rng)].sum(axis=0)
    return np.asarray(np.where(smaller == sizes, sums, values.sum() - sums))


def _sample_distinct(sizes: Integers, n_places: int, rng: np.random.Generator) -> Integers:
    """Floyd's sampling without replacement, one sample a column, padded with -1."""
    chosen = np.zeros((sizes.max(initial=0), len(sizes)), dtype=np.int64)
    for step in range(len(chosen)):
        highest = n_places - sizes + step
        draw = rng.integers(highest + 1)
        taken = (chosen[:step] == draw).any(axis=0)
        chosen[step] = np.where(step < sizes, np.where(taken, highest, draw), -1)
    return chosen
