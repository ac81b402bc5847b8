"""From a table and the name of a metric to the costs of its pairs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from netinfer.core.errors import list_some, option
from netinfer.core.resources import require_memory
from netinfer.core.types import Floats, Integers, Labels
from netinfer.core.validation import check_choice
from netinfer.matching.costs import ArcCosts, BlockCosts, PairCosts, PointCosts, distances
from netinfer.matching.features import EUCLIDEAN, Features
from netinfer.matching.vertices import Vertices
from netinfer.matching.wide_costs import (
    BIT_WEIGHTS,
    DENSE_METRICS,
    BitCosts,
    DenseCosts,
    SparseCosts,
)

Metric: TypeAlias = str | Callable[[Floats, Floats], float]

_ALIASES = {
    "l1": "cityblock",
    "l2": "euclidean",
    "manhattan": "cityblock",
    "minkowski": "euclidean",
}
# Each of these is a Euclidean distance, or its square or arc, between transformed points.
_TRANSFORMED = ("cosine", "correlation", "seuclidean", "mahalanobis", "haversine")
_OTHER_NORMS = {"cityblock": 1, "chebyshev": np.inf}
_SCANNED = (*EUCLIDEAN, *_TRANSFORMED, *_OTHER_NORMS)
# These compare which values are present, so any but 0 counts as 1.
_BOOLEAN = ("dice", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
_BY_ROWS = (*DENSE_METRICS, "jensenshannon", *_BOOLEAN)
_SCALE_FREE = ("seuclidean", "mahalanobis", "canberra", "hamming", "haversine", *_BOOLEAN)
_NEED_ZEROS = ("braycurtis", "canberra", "haversine", "jensenshannon", *_BOOLEAN)
# Sparse rows stay sparse if they are wider, and emptier, than this.
_WIDE, _EMPTY = 512, 0.02
# The table, the tree's copy in its own order, and that in single precision.
_BYTES_PER_VALUE = 20
# The place of each set bit, in the forms that it goes through.
_BYTES_PER_ONE = 34
# A function's symmetry is checked on so many rows.
_N_PROBES = 16


def check_metric(metric: Metric) -> Metric:
    """The metric under the name that SciPy gives it."""
    if callable(metric):
        return metric
    name = check_choice("metric", metric, (*_SCANNED, *_BY_ROWS, *_ALIASES))
    return _ALIASES.get(name, name)


def point_costs(table: Features, metric: Metric, standardize: bool | None) -> PairCosts:
    """The distances between the rows of `table`.

    `standardize=None` takes the columns as given, unless one of them would decide alone.
    """
    metric, vertices = check_metric(metric), table.vertices
    if standardize and metric in _NEED_ZEROS:
        raise ValueError(
            f"The {metric} distance needs the values as they are: leave out "
            f"{option('standardize', True)}."
        )
    if standardize is None and metric not in _SCALE_FREE:
        table.refuse_dominant_column()
    if metric == "seuclidean":
        table, metric = table.standardized(categories=True, ddof=1), "euclidean"
    elif standardize:
        table = table.standardized()
    categories = [*table.categories.values()] if metric in EUCLIDEAN else []
    if categories and not _is_thin((numbers := table.without_categories()).values):
        table = numbers
    else:
        categories = []
    points, spreads, labels = table.values, _blank_spreads(table, metric), table.labels
    n_nodes, n_features = points.shape
    # The sources of a directed network stand for its targets too.
    copies = np.arange(len(vertices)) % n_nodes if vertices.nodes.directed else slice(None)
    if metric in BIT_WEIGHTS and (bits := _as_bits(points, metric)) is not None:
        return BitCosts(vertices, bits[copies], n_features, str(metric))
    if isinstance(points, sparse.csr_array):
        if _is_thin(points) and metric in (*EUCLIDEAN, "cosine"):
            return _sparse_costs(vertices, _in_used_columns(points), metric, spreads)
        points = _in_used_columns(points) if metric in (*EUCLIDEAN, *_OTHER_NORMS) else points
    require_memory(
        _BYTES_PER_VALUE * n_nodes * points.shape[1],
        f"Matching {n_nodes:,} points in {points.shape[1]:,} dimensions",
        "Reduce the dimension first.",
    )
    if isinstance(points, sparse.csr_array):
        points = points.toarray()
    if metric in DENSE_METRICS and _has_finite_costs(points, metric):
        return DenseCosts(vertices, points[copies], str(metric))
    if metric not in _SCANNED:
        points = points != 0 if metric in _BOOLEAN else points
        if metric == "jensenshannon":
            points = _as_shares(points, labels)
        if callable(metric) and not vertices.has_sides:
            _require_symmetry(points, metric)
        return BlockCosts(vertices, partial(_scipy_block, points[copies], metric), n_features)

    if metric == "haversine":
        return ArcCosts(vertices, checked_points(_unit_vectors(points, labels)[copies]))
    if metric == "correlation":
        _require_direction(np.ptp(points, axis=1), labels, metric)
        points = points - points.mean(axis=1, keepdims=True)
    if metric in ("cosine", "correlation"):
        largest = np.abs(points).max(axis=1, keepdims=True)
        _require_direction(largest[:, 0], labels, metric)
        points = points / largest
        points /= np.sqrt(2 * np.square(points).sum(axis=1, keepdims=True))
    elif metric == "mahalanobis":
        points = _decorrelated(
            replace(table, values=points).standardized(categories=True, ddof=1).values
        )
    take_root = metric in ("euclidean", "mahalanobis", *_OTHER_NORMS)
    coded = tuple(each.take(copies) for each in categories)
    points, norm = checked_points(points[copies]), _OTHER_NORMS.get(str(metric), 2)
    return PointCosts(vertices, points, take_root, spreads, categories=coded, norm=norm)


def checked_points(points: Floats) -> Floats:
    """Points as the scan takes them, if their squared distances fit in a float."""
    points = np.ascontiguousarray(points, dtype=np.float64)
    _check_extent(float(np.abs(points / 2 - points[0] / 2).max()))
    return points


def _as_bits(points: Any, metric: Metric) -> sparse.csr_array | None:
    """Where the rows are not zero, unless the metric tells one such value from another."""
    is_sparse: bool = sparse.issparse(points)
    points = _in_used_columns(points) if is_sparse else points
    values = points.data if is_sparse else points
    is_set = values != 0
    if metric not in _BOOLEAN and not np.array_equal(values, is_set):
        return None
    (n_rows, width), n_set = points.shape, np.count_nonzero(is_set)
    require_memory(
        _BYTES_PER_ONE * n_set + n_rows * width // 8,
        f"Matching {n_rows:,} rows with {n_set:,} bits set",
        "Use fewer columns.",
    )
    if is_sparse:
        bits: sparse.csr_array = points.astype(bool)
        bits.eliminate_zeros()
    else:  # SciPy's conversion takes several times as long.
        places = np.flatnonzero(is_set)
        starts = np.searchsorted(places, width * np.arange(n_rows + 1))
        bits = sparse.csr_array((np.ones(len(places), bool), places % width, starts), points.shape)
    return bits


def _has_finite_costs(points: Floats, metric: Metric) -> bool:
    """Whether no sum can overflow, nor cancel in a denominator."""
    least = 0 if metric == "braycurtis" else -1e290
    return bool(points.min() >= least and points.max() <= 1e290)


def _is_thin(points: Any) -> bool:
    n_nodes, width = points.shape
    return (
        isinstance(points, sparse.csr_array)
        and width > _WIDE
        and points.nnz < _EMPTY * n_nodes * width
    )


def _check_extent(extent: float) -> None:
    if not (extent == 0 or 1e-130 < extent < 1e130):
        raise ValueError(
            f"The points are about {extent:.0e} apart, so their squared distances do not fit in a "
            "float. Rescale them."
        )


def _blank_spreads(table: Features, metric: Metric) -> Floats | None:
    """What its blanks add to each vertex's expected squared distances."""
    if table.blank_variance.nnz == 0:
        return None
    if metric not in EUCLIDEAN:
        blank_rows = np.unique(table.blank_variance.tocoo().row)
        raise ValueError(
            f"These nodes have blanks: {list_some(table.labels[blank_rows])}. Only the metrics "
            "sqeuclidean, euclidean and seuclidean allow for them; fill them or drop the rows."
        )
    return np.resize(table.blank_variance.sum(axis=1), len(table.vertices))


def _require_direction(sizes: Floats, labels: Labels, metric: Metric) -> None:
    if (sizes == 0).any():
        kind = "constant" if metric == "correlation" else "all zero"
        raise ValueError(
            f"The {metric} distance is undefined for these nodes, whose rows are {kind}: "
            f"{list_some(labels[sizes == 0])}."
        )


def _require_symmetry(points: Floats, metric: Metric) -> None:
    sample = points[:: len(points) // _N_PROBES + 1]
    block = distances(sample, sample, metric)
    size = np.abs(block[np.isfinite(block)]).max(initial=0)
    if not np.allclose(block, block.T, rtol=0, atol=1e-6 * size, equal_nan=True):
        raise ValueError(
            "The metric depends on the order of its two rows, but an undirected edge has one "
            "cost. Make it symmetric, as by adding its values in both orders."
        )


def _decorrelated(scores: Floats) -> Floats:
    """Unit variance in every direction that has any, so that dependent columns do no harm."""
    if not scores.any():
        return scores
    variances, axes = np.linalg.eigh(scores.T @ scores / (len(scores) - 1))
    kept = variances > 1e-12 * variances[-1]
    return np.asarray(scores @ (axes[:, kept] / np.sqrt(variances[kept])))


def _in_used_columns(points: sparse.csr_array) -> sparse.csr_array:
    """Indexing would take memory for every column, and hashed features have billions."""
    used, indices = np.unique(points.indices, return_inverse=True)
    shape = points.shape[0], max(len(used), 1)
    return sparse.csr_array((points.data, indices, points.indptr), shape)


def _scipy_block(points: Floats, metric: Any, rows: Integers, columns: slice) -> Floats:
    block = distances(points[rows], points[columns], metric)
    if metric == "braycurtis":  # Two empty rows are equal, not 0 / 0.
        block[np.ix_(~points[rows].any(axis=1), ~points[columns].any(axis=1))] = 0
    elif metric == "jensenshannon":  # Between equal shares, SciPy may take the root of -1e-17.
        block[np.isnan(block)] = 0
    return block


def _as_shares(points: Floats, labels: Labels) -> Floats:
    if (is_negative := points.min(axis=1) < 0).any():
        raise ValueError(
            f"The jensenshannon distance is undefined for these nodes, whose rows hold negative "
            f"numbers: {list_some(labels[is_negative])}."
        )
    largest = points.max(axis=1, keepdims=True)
    _require_direction(largest[:, 0], labels, "jensenshannon")
    shares: Floats = points / largest  # So that no sum overflows.
    return shares


def _sparse_costs(
    vertices: Vertices, points: sparse.csr_array, metric: Metric, spreads: Floats | None
) -> SparseCosts:
    points, labels = points[np.arange(len(vertices)) % points.shape[0]], vertices.space.labels
    _check_extent(float(np.abs(points.data).max(initial=0)))
    # A column that most rows fill may lie far from zero, where dot products would cancel.
    is_full = np.bincount(points.indices, minlength=points.shape[1]) > 0.5 * points.shape[0]
    if metric == "cosine":
        squares = np.asarray((points * points).sum(axis=1))
        _require_direction(squares, labels, metric)
        points = sparse.csr_array(sparse.diags_array(1 / np.sqrt(2 * squares)) @ points)
    full, rest = points[:, is_full].toarray(), points[:, ~is_full]
    rest.sort_indices()
    # Summed as the products are, so that equal rows are exactly 0 apart.
    lengths = rest.power(2) @ np.ones(rest.shape[1]) + (0 if spreads is None else spreads)
    return SparseCosts(vertices, np.ascontiguousarray(full), rest, lengths, metric == "euclidean")


def _unit_vectors(points: Floats, labels: Labels) -> Floats:
    if points.shape[1] != 2:
        raise ValueError("The haversine distance needs two columns: latitude, then longitude.")
    if (is_wrong := (np.abs(points) > [np.pi / 2 + 1e-6, 2 * np.pi + 1e-6]).any(axis=1)).any():
        raise ValueError(
            "The haversine distance needs latitude, then longitude, in radians. These nodes are "
            f"out of range: {list_some(labels[is_wrong])}. Multiply degrees by π / 180."
        )
    (cos_lat, cos_lon), (sin_lat, sin_lon) = np.cos(points.T), np.sin(points.T)
    return np.column_stack([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])
