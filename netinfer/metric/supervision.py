"""What the known pairs of one network say, in the forms that the solvers need."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.stats import chi2

from netinfer.core.known import KnownRows
from netinfer.core.pairs import degrees_of
from netinfer.core.resources import row_blocks
from netinfer.core.surveys import fair_sample
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.metric.geometry import Distances, Geometry

# Degrees have this ratio of variance to mean when 30% of a regular network's edges are known.
_EVEN_DISPERSION = 0.7
_SAMPLED_ROWS, _MOST_STRETCH, _SHORT_OF = 512, 4, 0.85


@dataclass(frozen=True, eq=False)
class HammingLoss:
    """The Hamming loss on known pairs, which is linear in the prediction z: n_edges + Σ c·z.

    The sign c is 1 on a known non-edge, −1 on a known edge and 0 on an unknown pair. It is held as
    1 on every surveyed pair, plus `corrections` on the `listed` pairs.
    """

    known: KnownRows

    @cached_property
    def listed(self) -> Integers:
        return np.vstack([self.known.edges, self.known.non_edges])

    @cached_property
    def corrections(self) -> Floats:
        is_surveyed = self.known.surveyed[self.known.edges].all(axis=1)
        return np.concatenate([-1.0 - is_surveyed, np.ones(len(self.known.non_edges))])

    @cached_property
    def _correction_matrix(self) -> sparse.csr_array:
        shape = (self.known.n_nodes, self.known.n_nodes)
        matrix = sparse.csr_array((self.corrections, tuple(self.listed.T)), shape)
        return matrix if self.known.space.directed else sparse.csr_array(matrix + matrix.T)

    def sign_rows(self, rows: Integers) -> Floats:
        """The signs from some nodes to all. The diagonal means nothing."""
        signs: Floats = self._correction_matrix[rows].toarray()
        signs += np.outer(self.known.surveyed[rows], self.known.surveyed)
        return signs

    def signs(self, pairs: Integers) -> Floats:
        """The sign of each pair."""
        if not len(pairs):
            return np.empty(0)
        first, second = pairs.T
        surveyed = self.known.surveyed
        return np.asarray(
            self._correction_matrix[first, second] + (surveyed[first] & surveyed[second])
        )


def typical_degree(known: KnownRows) -> float:
    """Estimate the degree, or the out-degree, of the whole network from its known part.

    If the known pairs are a fair sample, their density is the network's. They are not when whole
    communities were surveyed, or when non-edges were listed only as examples; then the known
    degrees are themselves the best guess.
    """
    degrees = known.degree_range()[0]
    observed = float(degrees[degrees > 0].mean()) if len(known.edges) else 0.0
    if not observed:
        return observed
    if not known.n_non_edges:
        return _degree_before_thinning(degrees[degrees > 0])
    if (sample := fair_sample(known)) is None:
        return observed
    known, degrees = sample, sample.degree_range()[0]
    density = len(known.edges) / (len(known.edges) + known.n_non_edges)
    extrapolated = density * (known.n_nodes - 1)
    shares = known.count_partners() / (known.n_nodes - 1)
    degrees, shares = degrees[shares > 0], shares[shares > 0]
    # A fair sample makes the known degrees vary at least as binomials do. The members of a clique
    # all lose the same neighbours, so they may count as only one observation.
    expected_variance = extrapolated * np.mean(shares * (1 - shares))
    if not expected_variance:
        return extrapolated
    freedom = max(1.0, len(degrees) / (observed + 1) - 1)
    chance = chi2.cdf(freedom * degrees.var() / expected_variance, freedom)
    return extrapolated if chance > 1e-3 else observed


def _degree_before_thinning(degrees: Integers) -> float:
    """The b of a binomial fit, if the degrees are as even as a thinned regular network's."""
    mean, variance = float(degrees.mean()), float(degrees.var())
    if variance > _EVEN_DISPERSION * mean:
        return mean
    fitted = mean**2 / (mean - variance)
    # The largest degree is the surer guide, unless it is far enough above the fit to be a hub's.
    return float(degrees.max()) if degrees.max() < 1.25 * fitted else fitted


def labelled_pairs(known: KnownRows) -> tuple[Integers, Booleans]:
    """Every known pair, and which are edges.

    With no known non-edge there would be nothing to tell the edges from. Networks are sparse, so
    the other pairs of linked nodes then stand in.
    """
    block = np.flatnonzero(contrasted_nodes(known))
    pairs = block[known.space.take(block).pairs()]
    non_edges = np.vstack([known.non_edges, pairs[HammingLoss(known).signs(pairs) >= 0]])
    is_edge = np.repeat([True, False], [len(known.edges), len(non_edges)])
    return np.vstack([known.edges, non_edges]), is_edge


def contrasted_nodes(known: KnownRows) -> Booleans:
    """The nodes whose unlisted pairs serve as non-edges; see `labelled_pairs`."""
    return known.surveyed if known.n_non_edges else degrees_of(known.edges, known.n_nodes) > 0


def mean_parting_distance(
    geometries: Sequence[Geometry], known: Sequence[KnownRows], factor: Floats
) -> float:
    """The `parting_distance` of several networks under `factor`, weighted by their known edges."""
    linked = [(each, own) for each, own in zip(geometries, known, strict=True) if len(own.edges)]
    distances = [parting_distance(geometry.mapped(factor), own) for geometry, own in linked]
    return float(np.average(distances, weights=[len(own.edges) for _, own in linked]))


def parting_distance(geometry: Distances, known: KnownRows) -> float:
    """The mean squared distance under which two cliques are better taken for one.

    It is set high, since new nodes lie farther from their own clique than known ones do: a little
    short of how near one node in ten is to the next known clique. Very tight cliques lower it.
    """
    if not len(known.edges):
        raise ValueError(
            "Cliques need a threshold, which takes known edges. Fit for cliques first."
        )
    is_contrasted = contrasted_nodes(known) | (degrees_of(known.non_edges, known.n_nodes) > 0)
    rows = np.unique(known.edges)
    rows = rows[:: len(rows) // _SAMPLED_ROWS + 1]
    cliques = connected_components(known.space.adjacency(known.edges))[1]
    inner, outer = [], []
    for span in row_blocks(len(rows), known.n_nodes):
        distances, is_own = geometry.distance_rows(rows[span]), cliques[rows[span], None] == cliques
        inner.append((distances * is_own).sum(axis=1) / (is_own.sum(axis=1) - 1))
        members = sparse.csr_array((1.0 * is_contrasted, (np.arange(len(cliques)), cliques)))
        sizes = np.bincount(cliques, is_contrasted)
        means = np.where(sizes > 0, distances @ members / np.maximum(sizes, 1), np.inf)
        means[np.arange(len(means)), cliques[rows[span]]] = np.inf
        outer.append(means.min(axis=1))
    near = np.quantile(np.concatenate(inner), 0.9)
    if np.isinf(outer[0]).any():  # Only one clique is known.
        return float(_MOST_STRETCH * near)
    far = _SHORT_OF * np.quantile(np.concatenate(outer), 0.1)
    return float(np.clip(_MOST_STRETCH * near, far / 10, far))
