"""Networks and rankings from a fixed metric."""

import numpy as np

from netinfer.core.known import resolve_known
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import are_among, count_pairs
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats, Integers, Labels, Table
from netinfer.core.validation import check_choice
from netinfer.learning.metric.conditioning import Conditioning
from netinfer.learning.metric.geometry import Geometry
from netinfer.learning.metric.inputs import Reader
from netinfer.learning.metric.interruptible import awaited
from netinfer.learning.metric.structures import STRUCTURES
from netinfer.tables import ColumnTypes


class Predictor:
    """The predictor named `structure`, on nodes among which the metric is Euclidean."""

    def __init__(
        self,
        labels: Labels,
        geometry: Geometry,
        structure: str,
        degree: int,
        y: object = None,
        progress: bool = False,
    ) -> None:
        self._labels, self._geometry = labels, geometry
        family = STRUCTURES[check_choice("structure", structure, STRUCTURES)]
        self._structure = family(resolve_known(y, PairSpace(labels)).listed(), degree, progress)

    def network(self) -> Network:
        """The predicted edges, scored by minus their squared distance."""
        edges = self._structure.predict(self._geometry)
        distances = self._geometry.distances(edges)
        order = np.argsort(distances, kind="stable")
        return Network(edges[order], 0 - distances[order], self._labels)

    def ranking(self) -> Network:
        """All pairs: the predicted edges, the other open pairs, then the known non-edges."""
        n_nodes = len(self._labels)
        require_memory(
            150 * count_pairs(n_nodes),
            f"Ranking all pairs of {n_nodes:,} nodes",
            "Predict only the edges.",
        )
        edges = self._structure.predict(self._geometry)
        pairs = np.column_stack(np.triu_indices(n_nodes, 1))
        distances = self._geometry.distances(pairs)
        return awaited(lambda: self._ranked(pairs, distances, edges), uses_blas=False)

    def _ranked(self, pairs: Integers, distances: Floats, edges: Integers) -> Network:
        is_edge = are_among(pairs, edges, len(self._labels))
        tiers = 1.0 * is_edge - (self._structure.loss.signs(pairs) > 0)
        # Distances far below the largest vanish from the score, but must still set the order.
        order = np.lexsort((distances, -tiers))
        scores = tiers - distances / (2 * distances.max() or 1)
        return Network(pairs[order], scores[order], self._labels)


def euclidean_predictor(
    X: Table, structure: str, degree: int, *, standardize: bool, column_types: ColumnTypes = None
) -> Predictor:
    """The predictor with no learning, to compare a learned metric with."""
    reader = Reader([X], column_types)
    nodes = reader.nodes(X)
    geometry = nodes.geometry
    if standardize:
        geometry = Conditioning([geometry], reader.is_indicator, diagonal=True).apply(geometry)
    return Predictor(nodes.labels, geometry, structure, degree)
