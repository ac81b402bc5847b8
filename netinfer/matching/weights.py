"""Reading weights: a matrix, a sparse matrix, a data frame, or a networkx or igraph graph."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from _netinfer.matching.edges import are_in_order, pairs_of_rows, sort_edges
from netinfer.core.labels import as_labels, find_rows
from netinfer.core.pair_space import name_pair
from netinfer.core.resources import require_memory
from netinfer.core.types import AnyIntegers, Booleans, Floats, Indices, Integers, Labels
from netinfer.matching.costs import Costs, EdgeCosts, MatrixCosts
from netinfer.matching.problem import EXACT_LIMIT, Scale
from netinfer.matching.solver import too_large_integers

#: Floats, machine integers, or Python integers of any size.
Numbers: TypeAlias = NDArray[Any]
Weights: TypeAlias = tuple[Labels, Costs, Scale]

_TILE = 256


def read_weights(weights: Any, sign: int, *, may_shift: bool) -> Weights:
    """The nodes, and `sign * weights` as costs.

    `may_shift` says that the number of edges is fixed, so that a constant may be taken off.
    """
    if sparse.issparse(weights):
        return read_edges(*_from_sparse(weights), sign, may_shift=may_shift)
    if hasattr(weights, "is_multigraph"):
        return read_edges(*_from_networkx(weights), sign, may_shift=may_shift)
    if hasattr(weights, "get_edgelist"):
        return read_edges(*_from_igraph(weights), sign, may_shift=may_shift)
    if isinstance(weights, pd.DataFrame):
        return _read_matrix(*_from_frame(weights), sign, may_shift)
    matrix = _as_numbers(weights)
    _check_square(matrix.shape)
    return _read_matrix(np.arange(len(matrix)), matrix, sign, may_shift)


def read_edges(
    labels: Labels, pairs: AnyIntegers, weights: Any, sign: int, *, may_shift: bool
) -> Weights:
    """As `read_weights`, for a list of edges. Loops are ignored, and repeats must agree."""
    values = _as_numbers(weights)
    if values.shape != (len(pairs),):
        raise TypeError("The weight of each edge must be one number.")
    ends = np.ascontiguousarray(pairs, dtype=np.int32)
    if not (is_in_order := are_in_order(ends, len(labels))):
        numbered = ends, np.arange(len(ends), dtype=np.float64)
        ends, numbers = sort_edges(len(labels), [numbered], keep_repeats=True)
        values = values.take(numbers.astype(np.intp))
    if values.dtype.kind == "f":
        for edge in np.flatnonzero(~np.isfinite(values))[:1]:
            _refuse_weight(labels, ends[edge], values[edge])
    if not is_in_order:
        ends, values = _without_repeats(labels, ends, values)
    costs, scale = _as_costs(values, sign, may_shift)
    return labels, EdgeCosts(len(labels), ends, costs), scale


def _without_repeats(labels: Labels, pairs: Indices, values: Numbers) -> tuple[Indices, Numbers]:
    """Each of the sorted pairs once, at the least of its weights, which must agree."""
    is_first = np.ones(len(pairs), dtype=bool)
    is_first[1:] = (pairs[1:, 0] != pairs[:-1, 0]) | (pairs[1:, 1] != pairs[:-1, 1])
    starts = np.flatnonzero(is_first)
    pairs = pairs.take(starts, axis=0)
    if (is_first[1:] | (values[1:] == values[:-1])).all():
        return pairs, values.take(starts)
    least, most = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    for edge in np.flatnonzero(_disagree(least, most))[:1]:
        _refuse_asymmetry(labels, pairs[edge], least[edge], most[edge])
    return pairs, least


def _read_matrix(labels: Labels, matrix: Numbers, sign: int, may_shift: bool) -> Weights:
    n_nodes = len(labels)
    require_memory(
        (8 + matrix.itemsize) * n_nodes**2,
        f"Matching on a matrix of {n_nodes:,} nodes",
        "Pass a sparse matrix or, if the weights are distances, give the points to match_points.",
    )
    # Tile by tile, because reading a large matrix down its columns is slow.
    symmetric = np.empty(
        (n_nodes, n_nodes), np.float64 if matrix.dtype.kind == "f" else matrix.dtype
    )
    for top in range(0, n_nodes, _TILE):
        for left in range(top, n_nodes, _TILE):
            rows, columns = slice(top, top + _TILE), slice(left, left + _TILE)
            tile = _agreed_tile(labels, matrix[rows, columns], matrix[columns, rows].T, top, left)
            symmetric[rows, columns], symmetric[columns, rows] = tile, tile.T
    if n_nodes > 1:
        np.fill_diagonal(symmetric, symmetric[0, 1])  # So that it cannot widen the range.
    costs, scale = _as_costs(symmetric, sign, may_shift)
    np.fill_diagonal(costs, 0)
    return labels, MatrixCosts(costs), scale


def _agreed_tile(labels: Labels, upper: Numbers, lower: Numbers, top: int, left: int) -> Numbers:
    """One tile above the diagonal, checked against its mirror image."""
    upper, lower = np.array(upper, order="C"), np.array(lower, order="C")
    if top == left:
        np.fill_diagonal(upper, 0)
        np.fill_diagonal(lower, 0)
    for tile in (upper, lower) if upper.dtype.kind == "f" else ():
        if not np.isfinite(tile).all():
            row, column = np.argwhere(~np.isfinite(tile))[0]
            _refuse_weight(labels, (top + row, left + column), tile[row, column])
    if (upper == lower).all():
        return upper
    for row, column in np.argwhere(_disagree(upper, lower))[:1]:
        pair = (top + row, left + column)
        _refuse_asymmetry(labels, pair, upper[row, column], lower[row, column])
    least: Numbers = np.minimum(upper, lower)
    return least


def _disagree(first: Numbers, second: Numbers) -> Booleans:
    """Where two weights differ by more than the arithmetic that made them could explain."""
    differ: Booleans = first != second
    if first.dtype.kind != "f" or not differ.any():
        return differ
    sizes = np.abs(first)
    tolerance = float(np.finfo(first.dtype).eps) ** 0.625
    allowed = tolerance * np.maximum(sizes, np.median(sizes))
    too_far: Booleans = np.abs(first / 2 - second / 2) > allowed
    return too_far


def _as_costs(values: Numbers, sign: int, may_shift: bool) -> tuple[Floats, Scale]:
    """`sign * values` as doubles that we own. A matrix of doubles is ours already."""
    is_integer, offset = values.dtype.kind != "f", 0
    if is_integer and values.size:
        low, high = sorted([sign * int(values.min()), sign * int(values.max())])
        if low <= -EXACT_LIMIT or high >= EXACT_LIMIT:
            offset = low if may_shift else 0
            if low - offset <= -EXACT_LIMIT or abs(offset) > 2**1000:
                raise too_large_integers()
            # What is still too high is capped, which does no harm unless it is chosen.
            exact = np.minimum(sign * values.astype(object) - offset, EXACT_LIMIT)
            return exact.astype(np.float64), Scale(sign, offset, is_integer)
    costs = values.astype(np.float64, copy=values.ndim == 1)
    return np.negative(costs, out=costs) if sign < 0 else costs, Scale(sign, offset, is_integer)


def _as_numbers(weights: Any) -> Numbers:
    if np.ma.is_masked(weights):
        raise TypeError("weights has masked entries. Pass a sparse matrix of the other ones.")
    try:
        values = np.asarray(weights)
        if values.dtype.kind == "f" and not isinstance(weights, np.ndarray):
            # NumPy makes floats of a list in which some integer overflows.
            values = np.array(weights, dtype=object) if (abs(values) >= 2**63).any() else values
        if values.dtype == object and not all(isinstance(each, Integral) for each in values.flat):
            if any(isinstance(each, str) for each in values.flat):
                raise ValueError
            values = values.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        values = np.array("")
    if values.dtype.kind not in "biufO":
        raise TypeError(
            "weights must be real numbers in a square matrix, a sparse matrix, or a networkx or "
            f"igraph graph, which this {type(weights).__name__} does not give."
        )
    return values.astype(np.float64) if values.itemsize > 8 else values


def _check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"weights must be a square matrix, but has shape {shape}. For points, use "
            "match_points; for a bipartite graph, "
            "scipy.sparse.block_array([[None, W], [W.T, None]])."
        )


def _from_sparse(matrix: Any) -> tuple[Labels, Indices, Numbers]:
    _check_square(matrix.shape)
    # Pairs are unordered, so columns serve as rows without being converted.
    entries = sparse.csr_array(matrix.T if matrix.format == "csc" else matrix)
    pairs = _pairs_of(entries)
    # SciPy sums repeated entries.
    if not (are_in_order(pairs, matrix.shape[0]) or entries.has_canonical_format):
        entries = entries.copy()
        entries.sum_duplicates()
        pairs = _pairs_of(entries)
    return np.arange(matrix.shape[0]), pairs, entries.data


def _pairs_of(matrix: sparse.csr_array) -> Indices:
    parts = matrix.indptr, matrix.indices
    return pairs_of_rows(
        *(np.require(part, np.result_type(*parts, np.int32), "C") for part in parts)
    )


def _from_frame(frame: pd.DataFrame) -> tuple[Labels, Numbers]:
    _check_square(frame.shape)
    columns = as_labels(frame.columns)
    labels = as_labels(frame.index)
    positions = find_rows(columns, labels)
    if (positions >= 0).all():
        frame = frame.iloc[:, positions]
    elif isinstance(frame.index, pd.RangeIndex):
        labels = columns
    elif not isinstance(frame.columns, pd.RangeIndex):
        raise ValueError("The rows and the columns of weights must have the same labels.")
    return labels, _as_numbers(frame.to_numpy())


def _from_networkx(graph: Any) -> tuple[Labels, Integers, list[Any]]:
    row_of = {node: row for row, node in enumerate(graph)}
    edges = list(graph.edges(data="weight", default=1))
    pairs = np.array([(row_of[first], row_of[second]) for first, second, _ in edges], np.int64)
    return as_labels(row_of), pairs.reshape(-1, 2), [weight for *_, weight in edges]


def _from_igraph(graph: Any) -> tuple[Labels, Integers, list[Any]]:
    labels = as_labels(graph.vs["name"] if graph.is_named() else graph.vcount())
    pairs = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)
    return labels, pairs, graph.es["weight"] if graph.is_weighted() else [1] * len(pairs)


def _refuse_weight(labels: Labels, pair: Iterable[int], weight: float) -> NoReturn:
    raise ValueError(
        f"The weight of {name_pair(labels, *sorted(pair))} is "
        f"{'NaN' if np.isnan(weight) else 'infinite'}, but weights must be finite. To rule out a "
        "pair, list it among the known non-edges, or leave it out of a sparse graph."
    )


def _refuse_asymmetry(labels: Labels, pair: Iterable[int], one: Any, other: Any) -> NoReturn:
    raise ValueError(
        f"The weights must be symmetric, but {name_pair(labels, *sorted(pair))} has both "
        f"{one} and {other}. Combine them first, by their mean for instance."
    )
