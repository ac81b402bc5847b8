"""What the known pairs say of a node, and of two nodes' surroundings.

A feature leaves out the pair that it is about, so that a known pair is judged like an unknown one.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.utils.extmath import row_norms

from netinfer.completion.attributes import ColumnModel
from netinfer.completion.training import Sample
from netinfer.core.known import KnownRows
from netinfer.core.pairs import adjacency_of, degrees_of
from netinfer.core.types import Floats
from netinfer.decoding.batches import Batch, PairList

_PRIOR_PAIRS = 2.0
_MOST_TWO_STEP_PATHS = 20_000_000


class NeighborhoodModel:
    """The features that come from known edges. Those of paths need `with_paths`."""

    def __init__(
        self,
        known: KnownRows,
        sample: Sample,
        columns: ColumnModel,
        profiles: Any,
        *,
        with_paths: bool,
    ) -> None:
        n_nodes = known.n_nodes
        self._adjacency = adjacency = adjacency_of(known.edges, n_nodes)
        self._degree = degree = degrees_of(known.edges, n_nodes)
        n_known = known.count_partners()
        self._usual_degree = n_known * degree.sum() / max(n_known.sum(), 1)

        chance = expit(columns.logits(PairList(*sample.pairs.T))).clip(1e-300)
        self._tallies = _tally(sample, chance, n_nodes)
        one_way = sparse.csr_array((chance, tuple(sample.pairs.T)), shape=(n_nodes, n_nodes))
        self._sampled_chance = one_way + one_way.T

        self._profiles = profiles
        self._profile_norms = row_norms(profiles, squared=True)
        self._neighbor_profiles = adjacency @ profiles
        if with_paths:
            self._damping = 1 / np.sqrt(np.maximum(degree, 1))
            self._one_step = sparse.csr_array(adjacency * self._damping)
            self._reach = adjacency @ self._damping
            is_affordable = min(int(degree @ degree), n_nodes**2) <= _MOST_TWO_STEP_PATHS
            self._two_steps = self._one_step @ self._one_step if is_affordable else None

    def node_features(self, pairs: Batch) -> tuple[list[Floats], list[Floats]]:
        """For each end: its effect (see `node_effects`), and its degree against the usual one."""
        linked, chance = pairs.own_entry(self._adjacency), pairs.own_entry(self._sampled_chance)
        own = (chance > 0, linked, chance)
        first, second = (
            [
                _effect(
                    *(tally[end] - part for tally, part in zip(self._tallies, own, strict=True))
                ),
                np.log((self._degree[end] - linked + 1) / (self._usual_degree[end] + 1)),
            ]
            for end in (pairs.first, pairs.second)
        )
        return first, second

    def resemblance(self, pairs: Batch) -> Floats:
        """The mean cosine between each first node and the second node's neighbours."""
        total = pairs.inner(self._profiles, self._neighbor_profiles)
        if np.any(linked := pairs.own_entry(self._adjacency)):
            total -= linked * self._profile_norms[pairs.first]
        total *= 1 / (self._degree[pairs.second] - linked + 0.5)
        return total

    def path_features(self, pairs: Batch) -> list[Floats]:
        """Paths of two and of three edges between the nodes. Those through hubs count for less."""
        shared = pairs.inner(self._one_step, self._one_step)
        features = [np.sign(shared), np.sqrt(shared, out=shared)]
        if self._two_steps is not None:
            paths = pairs.inner(self._two_steps, self._adjacency)
            if np.any(linked := pairs.own_entry(self._adjacency)):
                first, second = self._damping[pairs.first], self._damping[pairs.second]
                out_and_back = first * self._reach[pairs.first] + second * self._reach[pairs.second]
                paths -= linked * (out_and_back - first * second)
                paths[paths < 1e-9] = 0
            features.append(np.sqrt(paths, out=paths))
        return features


def node_effects(columns: ColumnModel, sample: Sample) -> Floats:
    """How much more often each node links than its attributes predict, in shrunken log-odds."""
    chance = expit(columns.logits(PairList(*sample.pairs.T)))
    return _effect(*_tally(sample, chance, len(columns.popularity)))


def _tally(sample: Sample, chance: Floats, n_nodes: int) -> list[Any]:
    """For each node: its pairs in the sample, its edges, and the edges expected of it."""
    ends = sample.pairs.ravel()
    by_pair = (np.ones(len(sample)), sample.linked, chance)
    return [np.bincount(ends, values.repeat(2), n_nodes) for values in by_pair]


def _effect(n_pairs: Floats, n_edges: Floats, expected: Floats) -> Floats:
    def odds(count: Floats) -> Floats:
        return (count + _PRIOR_PAIRS) / (n_pairs - count + _PRIOR_PAIRS)

    return np.log(odds(n_edges) / odds(expected))
