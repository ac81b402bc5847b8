"""Test rankings against a reference by shuffling nodes, and allow for how many were tried.

Pairs that share a node are not independent, so shuffling pairs is no null for a ranking with hubs
or groups: it calls noise significant. Shuffling nodes keeps the shape of both networks, and breaks
only the link between them.
"""

import numpy as np

from netinfer.core.network import Network
from netinfer.core.pairs import degrees_of
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.evaluation.hits import mean_places, number_runs
from netinfer.evaluation.reference import Reference

_BLOCK_CELLS = 2**18
_SLOTS_PER_KEY, _SHARED = 12, -2
_MOST_PAIRS = 100_000
_ROUNDING = 1e-9


def affordable_shuffles(reference: Reference) -> int:
    """9,999 shuffles or, for a large network, as few as 99."""
    work = max(len(reference.edges) + len(reference.exceptions[0]), reference.space.n_nodes)
    return int(np.clip(20_000_000 // work, 99, 9_999))


def agreement_scores(network: Network, reference: Reference, n_shuffles: int, seed: int) -> Floats:
    """Z-scores of agreement: first as the nodes are, then under each shuffle of them.

    Agreement is how far the true edges rank above the non-edges on average, which is the AUC on
    another scale. The same `seed` gives the same shuffles.
    """
    space, rng = reference.space, np.random.default_rng(seed)
    pairs, weights = _contrast(reference, rng)
    n_scored = _count_scored(reference)
    leads = _Leads(network, reference, n_scored)
    is_covered = reference.covers(pairs)

    # A node trades places only with nodes that have about as many scored pairs.
    shares = n_scored / np.maximum(n_scored.max(), 1)
    strata = space.strata(*reference.marks, shares > 0, shares > 0.75)
    listing = space.label_order()
    listing = listing[np.argsort(strata[listing], kind="stable")]
    ends = np.argsort(listing)[pairs]

    def agreement(orders: Integers) -> Floats:
        values, are_guessed = leads.of(orders.take(ends, axis=1), is_covered)
        noise = np.sqrt(leads.residual_variance * (are_guessed * weights**2).sum(axis=1))
        totals: Floats = (values * weights).sum(axis=1) + noise * rng.standard_normal(len(orders))
        return totals

    parts = [agreement(listing[None])]
    step = max(1, _BLOCK_CELLS // max(len(pairs), space.n_nodes))
    for done in range(0, n_shuffles, step):
        draws = strata[listing] + rng.random((min(step, n_shuffles - done), space.n_nodes)) / 2
        parts.append(agreement(listing[np.argsort(draws, axis=1)]))
    scores = np.concatenate(parts)
    if scores.std() <= _ROUNDING * np.abs(scores).max():
        return np.zeros(len(scores))
    return np.asarray((scores - scores.mean()) / scores.std())


def pvalues(observed: Floats, null: Floats) -> tuple[Floats, Floats]:
    """Each observed z-score's p-value against its own row of `null`, and against the best row's.

    The second bounds the chance of any false mark at all (Westfall and Young's maximum statistic).
    """
    bar = observed[:, None] - _ROUNDING
    return (null >= bar).mean(axis=1), (null.max(axis=0) >= bar).mean(axis=1)


def _contrast(reference: Reference, rng: np.random.Generator) -> tuple[Integers, Floats]:
    """Pairs and weights whose sum of leads is the agreement, but for a constant.

    A shuffle keeps the total over the covered pairs, so their non-edges need no listing.
    """
    edges, (exceptions, signs) = reference.edges, reference.exceptions
    n_non_edges = reference.n_pairs - len(edges)
    listed = np.vstack([edges, exceptions])
    weights = np.append(np.full(len(edges), 1 / len(edges) + 1 / n_non_edges), -signs / n_non_edges)
    _, firsts, repeats = np.unique(
        reference.space.keys(listed), return_index=True, return_inverse=True
    )
    kept = rng.permutation(len(firsts))[:_MOST_PAIRS]
    return listed[firsts[kept]], np.bincount(repeats, weights).astype(np.float64)[kept]


def _count_scored(reference: Reference) -> Floats:
    """How many scored pairs each node is in."""
    space, (exceptions, signs) = reference.space, reference.exceptions
    counts = space.count_by_node(reference.covers, *reference.marks)
    if space.directed:
        counts += space.count_by_node(
            lambda ends: reference.covers(ends[:, ::-1]), *reference.marks
        )
    return np.asarray(counts + np.bincount(exceptions.ravel(), signs.repeat(2), space.n_nodes))


class _Leads:
    """How many places each scored pair ranks above the mean.

    A shuffle can land on a pair that is not scored. That gets the usual leads of its two ends, and
    `residual_variance` is the spread that such a guess leaves out.
    """

    def __init__(self, network: Network, reference: Reference, n_scored: Floats) -> None:
        self._space = space = reference.space
        is_scored = ~np.isnan(reference.status(network.edges))
        ranked, runs = network.edges[is_scored], number_runs(network, is_scored)[is_scored]
        n_unranked, middle = reference.n_pairs - len(ranked), (reference.n_pairs - 1) / 2
        leads = middle - mean_places(np.bincount(runs))[runs]
        self._last = -len(ranked) / 2

        totals = self._last * (n_scored - degrees_of(ranked, space.n_nodes))
        totals += np.bincount(ranked.ravel(), leads.repeat(2), space.n_nodes)
        self._usual = totals / (n_scored + 1)
        variance = (np.sum(leads**2) + n_unranked * self._last**2) / reference.n_pairs
        explained = np.sum(n_scored * self._usual**2) / reference.n_pairs
        self.residual_variance = max(float(variance - explained), 0)

        exceptions, signs = reference.exceptions
        keys = np.append(space.keys(np.vstack([ranked, exceptions])), space.n_nodes**2)
        values = np.concatenate([leads, np.where(signs > 0, self._last, np.nan), [0]])
        self._keys, firsts = np.unique(keys, return_index=True)
        self._values = values[firsts]
        # A hash table of the keys' positions. Those that share a slot are found by bisection.
        size = min(space.n_nodes**2 + 1, _SLOTS_PER_KEY * len(keys) | 1)
        self._table, slots = np.full(size, -1, dtype=np.int32), self._keys % size
        self._table[slots] = np.arange(len(slots))
        self._table[slots[self._table[slots] != np.arange(len(slots))]] = _SHARED

    def of(self, pairs: Integers, is_covered: Booleans) -> tuple[Floats, Booleans]:
        """The leads of a (shuffles, k, 2) array of pairs, and which of them are guesses."""
        wanted = self._space.keys(pairs.reshape(-1, 2)).reshape(pairs.shape[:2])
        at = self._table.take(wanted % len(self._table))
        is_shared = at == _SHARED
        at[is_shared] = np.searchsorted(self._keys, wanted[is_shared])
        unlisted = np.where(is_covered, self._last, np.nan)
        leads = np.where(self._keys.take(at) == wanted, self._values.take(at), unlisted)
        are_guessed = np.isnan(leads)
        leads[are_guessed] = self._usual[pairs[are_guessed]].sum(axis=1)
        return leads, are_guessed
