"""A family of networks as a predictor for one partly known network, under any geometry."""

from dataclasses import replace

import numpy as np

from netinfer.core.known import KnownRows
from netinfer.core.resources import thread_count
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import Batch, PairGrid
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.family import Family
from netinfer.decoding.scores import PairScores
from netinfer.metric.geometry import Distances, Geometry, NodeGeometry
from netinfer.metric.supervision import HammingLoss, parting_distance


class Closeness(PairScores):
    """`threshold` less the squared distance, plus `margin` times the Hamming loss.

    Blanks add the same to every edge of a node, so with fixed degrees the points alone decide.
    """

    def __init__(
        self, geometry: Distances, hamming: HammingLoss, margin: float = 0, threshold: float = 0
    ) -> None:
        self._geometry, self._hamming, self._margin = geometry, hamming, margin
        self._threshold = threshold
        self.n_nodes, self.width = geometry.n_nodes, geometry.n_features
        if isinstance(geometry, NodeGeometry):
            self.points, self.categories = geometry.points, geometry.weighted_categories
        self.loss = (hamming.known, margin) if margin else None

    def score(self, pairs: Batch) -> Floats:
        if isinstance(pairs, PairGrid):
            scores = self._threshold - self._geometry.distance_rows(pairs.rows)
            if self._margin:
                scores += self._margin * self._hamming.sign_rows(pairs.rows)
            return scores[:, pairs.columns]
        listed = np.column_stack([pairs.first, pairs.second])
        return (
            self._threshold
            + self._margin * self._hamming.signs(listed)
            - self._geometry.distances(listed)
        )


class Structure:
    """The predictions that training and use both need.

    A family that needs a `threshold`, and is given none, gets it from the known pairs.
    """

    def __init__(
        self,
        family: Family,
        known: KnownRows,
        degrees: Integers,
        progress: bool = False,
        threshold: float | None = None,
    ) -> None:
        self._threshold = threshold
        self.family, self.known, self.progress = family, known, progress
        self.loss = HammingLoss(known)
        self.known_links = family.links(known.edges)
        self._totals = family.totals(known, degrees)

    def impute(self, geometry: Distances, share: float = 1) -> Integers:
        """The closest links that complete the known edges, under that `share` of any threshold."""
        links = self.family.best(self.decoder(geometry, share=share), self._totals)
        # Real networks are irregular. Settle once on totals that can be reached.
        reached = self._count(np.vstack([self.known_links, links]))
        if self._totals.sum() - reached.sum() > 1:
            self._totals = reached
        return links

    def hardest_negative(self, geometry: Geometry, target: Integers, margin: float) -> Integers:
        """The links, with the totals of `target`, of least distance − margin · Hamming loss."""
        decoder = self.decoder(geometry, margin)
        nothing = KnownRows.of(self.known.space)
        return self.family.best(replace(decoder, known=nothing), self._count(target))

    def predict(self, geometry: Geometry) -> Integers:
        """The known edges and the imputed ones, sorted."""
        return self.known.space.unique(np.vstack([self.known.edges, self.impute(geometry)]))

    def threshold(self, geometry: Distances) -> float:
        """The squared distance under which a pair favours an edge; 0 if the family needs none."""
        if not self.family.needs_threshold:
            return 0.0
        if self._threshold is None:
            return parting_distance(geometry, self.known)
        return self._threshold

    def decoder(self, geometry: Distances, margin: float = 0, share: float = 1) -> Decoder:
        scores = Closeness(geometry, self.loss, margin, share * self.threshold(geometry))
        return Decoder(scores, self.known, thread_count(None), self.progress)

    def _count(self, links: Integers) -> Integers:
        return np.bincount(self.family.counters(links).ravel(), minlength=len(self._totals))
