"""The baselines that NetHSIC is measured against. Each scores every pair on its own."""

from math import isqrt
from typing import Any

import numpy as np
from scipy.special import xlogy
from sklearn.covariance import ledoit_wolf_shrinkage

from netinfer.core.errors import option
from netinfer.core.known import KnownRows
from netinfer.core.labels import in_label_order
from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import count_pairs, usual_edge_count
from netinfer.core.resources import require_memory, thread_count
from netinfer.core.types import Booleans, Floats, Table
from netinfer.core.validation import check_choice, check_count
from netinfer.decoding.batches import Batch, dense
from netinfer.decoding.correlations import Products, correlations
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.scores import PairScores
from netinfer.decoding.top_pairs import top_pairs
from netinfer.nethsic.pair_scores import Sums
from netinfer.tables import Attributes, ColumnTypes, encode_table
from netinfer.tables.survey import as_table

METHODS = ("correlation", "mutual_information", "gaussian_graphical", "sum")
_MOST_BINS = 5
_SHRINKAGE_RANGE = (0.001, 0.999)  # At 0 the matrix is singular, and at 1 every pair ties.


def relevance_network(
    X: Table,
    n_edges: int | str | None = None,
    *,
    method: str,
    standardize: bool = True,
    column_types: ColumnTypes = None,
) -> Network:
    """Rank pairs of nodes by how closely their rows of `X` go together.

    The first three methods take each node as a variable and each attribute as one observation of
    it, so they suit tables with many attributes, such as gene expression. Time is O(n²d) for n
    nodes and d attributes, and memory O(nd + n_edges). Sparse input is made dense.

    Parameters
    ----------
    X : array, sparse matrix or data frame, one row per node
    n_edges : int, "all" or None
        None is 2n, and at most half of all pairs.
    method : str
        - "correlation": Pearson's, with its sign.
        - "mutual_information": in nats, with each row cut into two to five bins of equal width.
        - "gaussian_graphical": the partial correlation given all other nodes, with its sign, after
          Ledoit–Wolf shrinkage.
        - "sum": xᵢ + xⱼ, where x is the sum of a node's numbers. Large nodes become the hubs.
    standardize : bool
        Centre the columns, and scale those of numbers to variance 1.
    column_types : mapping, optional
        "number", "category", "date" or "ignored" for some columns.

    Returns
    -------
    Network
        Pairs with equal scores are spread over the nodes. A blank is evidence of nothing.

    Examples
    --------
    >>> X = [[1, 2, 3, 4], [4, 1, 3, 2], [2, 4, 6, 9]]
    >>> relevance_network(X, 1, method="correlation", standardize=False).edges.tolist()
    [[0, 2]]
    """
    check_choice("method", method, METHODS)
    X, order = in_label_order(as_table(X))
    attributes = encode_table(X, standardize=standardize, column_types=column_types)
    if reason := why_undefined(method, attributes):
        raise ValueError(f"The method {method!r} {reason}.")
    n_nodes, n_features = attributes.values.shape
    count = edge_count(n_edges, n_nodes)
    require_memory(
        64 * n_nodes * n_features + 100 * count,
        f"Ranking {count:,} pairs of {n_nodes:,} nodes on {n_features:,} features",
        "Ask for fewer edges, or use fewer columns.",
    )
    values = dense(attributes.values)
    if standardize:
        values -= values.mean(axis=0)

    observed = _is_observed(attributes)
    scores: PairScores
    if method == "sum":
        scores = Sums(values[:, _is_number(attributes)].sum(axis=1))
    elif method == "mutual_information":
        scores = _MutualInformation(values, observed)
    else:
        scores = correlations(values, observed)
        if method == "gaussian_graphical":
            scores = Products(_partial_factors(scores.rows))
    known = KnownRows.of(PairSpace(attributes.labels))
    edges = top_pairs(Decoder(scores, known, thread_count(None)), count)
    labels = attributes.labels[np.argsort(order)]
    return Network(order[edges], scores.levelled(scores.of(edges)), labels)


def why_undefined(method: str, attributes: Attributes) -> str:
    """What `method` needs that the table lacks, or "" if it applies."""
    if method == "sum":
        return "" if _is_number(attributes).any() else "needs a column of numbers"
    return "" if attributes.values.shape[1] > 1 else "needs more than one attribute"


def edge_count(n_edges: int | str | None, n_nodes: int) -> int:
    n_pairs = count_pairs(n_nodes)
    if n_edges is None:
        return usual_edge_count(n_nodes)
    if isinstance(n_edges, str):
        check_choice("n_edges", n_edges, ["all"])
        return n_pairs
    if check_count("n_edges", n_edges, minimum=1) > n_pairs:
        raise ValueError(
            f"{option('n_edges')} is {n_edges:,}, but {n_nodes:,} nodes have {n_pairs:,} pairs."
        )
    return int(n_edges)


def _is_number(attributes: Attributes) -> Booleans:
    """For each feature, whether it is a number or a date."""
    return np.repeat(attributes.columns.kinds != "category", np.diff(attributes.columns.bounds))


def _is_observed(attributes: Attributes) -> Booleans:
    """For each cell of `values`, whether it was in the table, not filled in."""
    widths = np.diff(attributes.columns.bounds)
    return np.repeat(attributes.blank_variance.toarray() == 0, widths, axis=1)


def _partial_factors(units: Floats) -> Floats:
    """Rows whose products are the partial correlations of (1 − s) U Uᵀ + s I.

    By Woodbury's identity the inverse is (I − W Wᵀ) / s, with W no wider than U.
    """
    shrinkage = np.clip(ledoit_wolf_shrinkage(units.T, assume_centered=True), *_SHRINKAGE_RANGE)
    directions, lengths, _ = np.linalg.svd(units, full_matrices=False)
    factors = directions * (lengths / np.sqrt(lengths**2 + shrinkage / (1 - shrinkage)))
    scaled: Floats = factors / np.sqrt(1 - (factors**2).sum(axis=1, keepdims=True))
    return scaled


class _MutualInformation(PairScores):
    """Counted over the attributes that both nodes have, and weighted by their share."""

    def __init__(self, values: Floats, observed: Booleans) -> None:
        self.n_nodes, n_features = values.shape
        n_bins = int(np.clip(isqrt(n_features // 5), 2, _MOST_BINS))  # Five counts to a joint bin.
        lowest = values.min(axis=1, where=observed, initial=values.max(), keepdims=True)
        span = values.max(axis=1, where=observed, initial=values.min(), keepdims=True) - lowest
        position = (values - lowest) / np.where(span > 0, span, 1)
        bins = np.minimum((n_bins * position).round(12) // 1, n_bins - 1)
        self._members = [((bins == each) & observed).astype(np.float32) for each in range(n_bins)]
        counts = np.arange(n_features + 1)
        self._k_log_k, self.width = xlogy(counts, counts) / n_features, n_features

    def score(self, pairs: Batch) -> Floats:
        members, k_log_k = self._members, self._k_log_k
        joint = np.array(
            [[pairs.inner(own, other) for other in members] for own in members], np.int32
        )
        own, other = joint.sum(axis=1), joint.sum(axis=0)
        information = -(k_log_k[own] + k_log_k[other]).sum(axis=0) + k_log_k[own.sum(axis=0)]
        return np.asarray(information + sum(k_log_k[counts].sum(axis=0) for counts in joint))

    def rounding(self, scores: Any) -> Any:
        return 1e-12
